"""What each depth of search is worth, how good a model is, and what a Q tree does alone."""

from types import SimpleNamespace

from relrl_logic import evaluate
from relrl_logic.worlds.protocol import Episode, episode_seed

FRESH = 2**41
"""Episode numbers that neither training nor `evaluate` uses."""
SAMPLES = 20


def _success(choose, run, episodes, max_steps, changes):
    actor = SimpleNamespace(act=choose, memoryless=True)
    world = run.world(**changes)
    return evaluate(actor, world, episodes, run.seed, max_steps=max_steps).success_rate


def by_depth(agent, run, depths=(0, 1), episodes=20, max_steps=None, **changes):
    """The action that the search values most at each depth, with no caution."""
    found = []
    for depth in depths:

        def search(state, actions, depth=depth):
            values = agent.action_values(state, actions, depth)
            return max(values, key=values.get)

        rate = _success(search, run, episodes, max_steps, changes)
        found.append({"search": f"depth {depth}", "success_rate": rate})
    return found


def by_q(agent, run, episodes=20, max_steps=None, **changes):
    """A TGAgent as it is without its P-tree, which plays no part in learning Q."""

    def greedy(state, actions):
        return actions[agent.q.scores(agent.theory.store(state), actions).argmax()]

    rate = _success(greedy, run, episodes, max_steps, changes)
    return {"success_rate": rate, "q_leaves": agent.q.leaf_count}


def steps_from(world, seed):
    """Each action on offer in one start state, and the step that it makes."""
    offer = Episode(world, seed, 1).actions
    return {action: Episode(world, seed, 1).step(action) for action in offer}


def false_atoms(agent, run, states=20, **changes):
    """Over every action in fresh states. An atom is predicted if its chance is above a half."""
    world = run.world(**changes)
    seeds = [episode_seed(run.seed, FRESH + number) for number in range(states)]
    steps = [step for seed in seeds for step in steps_from(world, seed).values()]
    scores = agent.model.score(steps).values()
    positives = sum(score.false_positives for score in scores)
    negatives = sum(score.false_negatives for score in scores)
    return {
        "false_positive_errors": positives,
        "false_negative_errors": negatives,
        "atom_errors": positives + negatives,
        "exact_accuracy": float(positives + negatives == 0),
        "log_loss": sum(score.log_loss for score in scores) / len(steps),
    }


def slipped(steps, action):
    """Where a slip leads, from the steps of a world without slips."""
    step = steps[action]
    if ("move", action[1], "floor") in steps and step.next_state != step.state:
        return steps["move", action[1], "floor"].next_state
    return step.next_state if action[0] == "move" else step.state


def slips(agent, run, states=10):
    """The largest error in any atom's probability, and the share of samples that can happen."""
    world, slip = run.world(slip=0.0), run.parameters["slip"]
    errors, possible = [], []
    for number in range(states):
        steps = steps_from(world, episode_seed(run.seed, FRESH + number))
        for action, step in steps.items():
            meant, other = step.next_state, slipped(steps, action)
            chances = agent.model.probabilities(step.state, action)
            errors += [
                abs(chances.get(atom, 0) - (1 - slip) * (atom in meant) - slip * (atom in other))
                for atom in {*chances, *meant, *other}
            ]
            if meant != other:
                possible += [
                    agent.model.sample(step.state, action, len(possible) + draw) in (meant, other)
                    for draw in range(SAMPLES)
                ]
    return {"probability_error": max(errors), "possible_rate": sum(possible) / len(possible)}
