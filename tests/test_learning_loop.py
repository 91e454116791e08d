"""Each stage of the learning loop on its own, and what each heuristic is for."""

import doctest
import itertools
import math
from dataclasses import replace

import numpy as np
import pytest
import zoo

from relrl_logic import Bias, FittedAgent, serial
from relrl_logic.agents.fitted import agent as fitted
from relrl_logic.data.costs import Costs
from relrl_logic.data.experience import Experience
from relrl_logic.data.log import Log
from relrl_logic.data.records import Choice, Record
from relrl_logic.rules.examples import examples_of
from relrl_logic.rules.objective import Objective
from relrl_logic.rules.selection import choose_rules
from relrl_logic.rules.teacher import describe_teacher
from relrl_logic.settings import Settings
from relrl_logic.training.exploration import Explorer
from relrl_logic.training.fit import Fit
from relrl_logic.training.improvement import by_return, short_list
from relrl_logic.training.loop import label
from relrl_logic.training.trials import believed
from relrl_logic.values.dynamics import Dynamics
from relrl_logic.values.fitted_q import Values, fit_values
from relrl_logic.values.forests import fit_no_ops
from relrl_logic.values.regrets import regrets

DEFAULTS = Settings(gamma=0.5)
A, B = OFFER = [("a",), ("b",)]
PLACES = "state(at(n)). action(a). action(b). "


def blank(bias):
    return FittedAgent(Bias.from_text(bias)).experience


def at(place):
    return frozenset({("at", place)})


def logged(steps, bias=PLACES):
    """From (place, action, reward, next place or None)."""
    experience = blank(bias)
    experience.add_records(
        [
            Record(at(here), action, reward, at(there or 0), there is None, OFFER, OFFER)
            for here, action, reward, there in steps
        ]
    )
    return experience


def pair(experience, place, action):
    return experience.locate(experience.theory.store(at(place)), OFFER).pairs[OFFER.index(action)]


def values_of(experience, **changes):
    settings = replace(DEFAULTS, **changes)
    dynamics = Dynamics(experience.graph, settings)
    no_ops = fit_no_ops(experience, dynamics, settings)
    values = fit_values(experience, dynamics, no_ops, None, settings)
    return values._replace(q=values.q + dynamics.baseline)


def test_the_example_in_the_docstring():
    assert doctest.testmod(fitted) == (0, 3)


# Experience.


def test_the_log_keeps_the_steps_as_they_were_and_serves_another_language():
    lamps = "state(lit(lamp)). action(a). action(b). "
    steps = [Record(frozenset({("lit", x)}), A, 1.0, frozenset(), True, OFFER) for x in "xyx"]
    experience = blank(lamps)
    experience.add_records(steps)
    serial.restore(log := Log(), serial.dump(experience.log))
    assert [log.observation(step.observation) for step in log.steps] == [
        (step.state, OFFER) for step in steps
    ]
    naming = FittedAgent(Bias.from_text(lamps + "rmode(lit(#))."))
    assert experience.graph.tries == [3, 0]
    assert Experience(naming.language, naming.heads, log).graph.tries == [2, 0, 1, 0]


class Ford(zoo.Toy):
    """Five slippery steps are cheaper than the ferry, but the last is hard to come by."""

    bias = "state(at(n)). action(wait). action(ferry). action(wade)."

    def start(self):
        self.at = 0

    def facts(self):
        return [("at", self.at)]

    def actions(self):
        return [("wait",), ("ferry",), ("wade",)]

    def apply(self, name):
        self.at += int(name == "wade" and self.random.random() < 0.5)
        done = name == "ferry" or self.at == 5
        return 52 * done - {"wait": 0, "ferry": 50, "wade": 2}[name], done


def test_under_chance_exploration_goes_back_to_what_was_tried_least():
    def wades(seed, **changes):
        agent = FittedAgent(Bias.from_text(Ford.bias), seed=seed)
        agent.settings = replace(agent.settings, trial_episodes=2, contest_episodes=2, **changes)
        return agent.learn(Ford(), 60).act(at(0), Ford().actions()) == ("wade",)

    seeds = range(100, 104)
    assert sum(wades(seed) for seed in seeds) > sum(wades(s, retrying=False) for s in seeds)


def test_a_route_is_sought_again_once_the_graph_has_grown():
    experience = logged([(1, A, 0, 1), (1, B, 0, 2), (2, A, 0, 1)])
    fit, settings = Fit.blank(experience.theory), replace(DEFAULTS, detour_rate=1)
    fit.exploration_weights[1] = [1.0, 0.1]  # in place 2, b is not thought worth a journey

    def choices():
        state = experience.theory.store(at(1))
        explorers = (
            Explorer(experience, fit, settings, np.random.default_rng(n)) for n in range(20)
        )
        return {explorer.choose(state, OFFER) for explorer in explorers}

    assert choices() == {A, B}
    experience.add_records([Record(at(2), B, 0, at(3), False, OFFER, OFFER)])
    assert choices() == {B}


# Values and costs.


def test_values_and_regrets_by_hand():
    experience = logged([(1, A, 0, 2), (1, B, 1, None), (2, A, 8, None), (2, B, 0, 1)] * 2)
    values = values_of(experience)
    assert values.q == pytest.approx([4, 1, 8, 2])

    def regret(**changes):
        return regrets(experience.graph, values, replace(DEFAULTS, **changes)).regret

    assert regret(undone_weight=1) == pytest.approx([0, 3, 0, 6])
    # After b in place 2, the best thing is to come back.
    assert regret() == pytest.approx([0, 3, 0, 36])


def timed_episodes(reward_of):
    """They wait in place 1 before ending by a, or go on to end in 2, which came late and fast."""
    steps = []
    for waits in range(20, 28):
        steps += [*[(1, B, 0, 3), (3, A, 0, 1)] * waits, (1, A, reward_of(2 * waits + 1), None)]
    return logged([*steps, (1, B, 0, 3), (3, B, 0, 2), (2, A, reward_of(3), None)])


def test_a_bonus_for_finishing_early_does_not_make_a_detour_best():
    experience = timed_episodes(lambda length: 1 - length / 100)
    direct, detour = (pair(experience, 1, action) for action in OFFER)
    untimed, averaged = (
        values_of(experience, gamma=0.9, untimed_endings=flag).q for flag in (True, False)
    )
    assert untimed[[direct, detour]] == pytest.approx([0.99, -0.01 - 0.9 * 0.01 + 0.81 * 0.99])
    assert averaged[[direct, detour]] == pytest.approx([0.52, 0.81 * 0.97])


def test_a_final_reward_of_minus_the_length_is_a_cost_for_each_step():
    experience = timed_episodes(lambda length: -length)
    pairs = [pair(experience, 1, action) for action in OFFER]
    assert values_of(experience, gamma=0.9).q[pairs] == pytest.approx([-1, -1 - 0.9 - 0.81])


def test_a_final_reward_that_is_not_linear_in_time_is_averaged():
    experience = timed_episodes(lambda length: length % 4)
    assert values_of(experience).q[pair(experience, 1, A)] == pytest.approx(2)


def test_a_regret_that_luck_could_remove_counts_little():
    graph = logged([(1, A, 1, None)]).graph
    values = Values(None, np.array([1.0, 0]), np.array([1, 0.6]), np.zeros(2))
    assert regrets(graph, values, DEFAULTS).regret == pytest.approx([0, 0.4 + 0.1 * 0.6])


def test_a_guess_does_not_outbid_a_known_route():
    experience = logged([(1, B, 10, None), (2, B, 0, None), (3, A, 4, None)] * 2)
    known, guess = pair(experience, 3, A), pair(experience, 3, B)
    careful, bold = values_of(experience).q, values_of(experience, pessimism=0).q
    assert careful[guess] < careful[known] == 4 < bold[guess]


def test_a_guess_does_not_condemn_an_action_either():
    experience = logged([(1, B, 0, None), (2, B, 0, None), (3, A, 4, None)] * 2)
    guess = pair(experience, 3, B)
    doubted, trusted = (
        regrets(experience.graph, values_of(experience, doubting_guesses=flag), DEFAULTS)
        for flag in (True, False)
    )
    assert (doubted.sure[guess], doubted.regret[guess]) == pytest.approx((0, 0.1 * 4))
    assert (trusted.sure[guess], trusted.regret[guess]) == pytest.approx((4, 4))


def test_an_action_that_never_changed_anything_is_seldom_tried():
    experience = logged([*[(n, B, 0, n) for n in range(1, 13)], (1, A, 1, None)])
    state = experience.theory.store(at(20))

    def tries(**changes):
        settings = replace(DEFAULTS, detour_rate=1, **changes)
        fit = label(experience, Fit.blank(experience.theory), settings)[0]
        explorers = (
            Explorer(experience, fit, settings, np.random.default_rng(n)) for n in range(60)
        )
        return sum(explorer.choose(state, OFFER) == B for explorer in explorers)

    assert tries() < 10 < 20 < tries(no_op_support=math.inf)


# Rules.

TRAITS = "pqrstu"
ITEMS = "state(id(item, n)). action(take(item)). " + "".join(
    f"state({trait}(item)). rmode({trait}(+X)). " for trait in TRAITS
)


def offer_of(items, number=0):
    """Each item is the text of its traits."""
    facts = {(trait, f"i{n}") for n, traits in enumerate(items) for trait in traits}
    facts |= {("id", f"i{n}", 100 * number + n) for n in range(len(items))}
    return frozenset(facts), [("take", f"i{n}") for n in range(len(items))]


def problem(states, variance=0.0):
    """Each state maps its items to their regrets."""
    experience = blank(ITEMS)
    for number, items in enumerate(states):
        state, offer = offer_of(items, number)
        experience.locate(experience.theory.store(state), offer)
    regret = np.array([each for items in states for each in items.values()], float)
    return experience, Costs(regret, np.full(len(regret), variance), regret, regret)


def chosen(experience, costs, **changes):
    settings = replace(DEFAULTS, **changes)
    rules = choose_rules(examples_of(experience, costs, settings), [], settings, 1e8)
    return [rule.path for rule in rules]


def words(rules):
    def word(literal):
        return f"-{literal[1][0]}" if literal[0] == "\\+" else literal[0]

    return ["".join(sorted(word(test.literals[0]) for test in rule.tests)) for rule in rules]


def test_the_objective_by_hand():
    experience, costs = problem([{"p": 0, "pq": 2, "": 4}, {"q": 0, "": 6}])
    objective = Objective(examples_of(experience, costs, DEFAULTS), DEFAULTS)
    (rule,) = chosen(*problem([{"p": 0, "": 1}]))
    floor, risk = 0.03 * (2 + 3), 1 / 2
    assert objective.loss([]) == pytest.approx(math.log(2 + 3 + floor))
    assert objective.loss([rule]) == pytest.approx(math.log(1 + 3 + floor) + 0.03 * (2 + 2 * risk))


def test_a_gain_within_the_noise_buys_no_rule():
    noisy = problem([{"p": 0, "": 1}] * 3, variance=9)
    assert (words(chosen(*noisy)), words(chosen(*noisy, standard_errors=0))) == ([], ["p"])


def test_rare_states_that_no_rule_covers_get_a_last_one():
    unexplained = [{"pr": 0, "rp": 8, "": 16}] * 20
    rare = problem([*unexplained, {"": 2, "q": 0}, {"": 2, "q": 0}])
    assert words(chosen(*rare)) == ["p", "q"]
    assert words(chosen(*rare, default_rule_penalty=0)) == ["p"]


def test_of_two_rules_that_tie_the_one_that_is_right_on_its_own_wins():
    tied = problem([{"p": 0, "q": 3, "": 3}] * 9 + [{"qr": 0, "": 1}] * 3)
    assert "r" in words(chosen(*tied))
    assert "q" in words(chosen(*tied, risk_cost=0))


def random_problem(seed):
    """Each trait, and each pair of them, adds to an item's worth or takes from it."""
    random = np.random.default_rng(seed)
    effects, states = np.triu(random.normal(size=(len(TRAITS), len(TRAITS)))), []
    for _ in range(40):
        rows = random.integers(2, size=(4, len(TRAITS)))
        worth = {"".join(itertools.compress(TRAITS, row)): row @ effects @ row for row in rows}
        states.append({item: max(worth.values()) - own for item, own in worth.items()})
    return problem(states)


@pytest.mark.parametrize("without", [{"polishing": False}, {"error_weights": (8,)}], ids=str)
def test_a_wider_search_finds_better_lists(without):
    def total_loss(**changes):
        return sum(
            Objective(examples_of(*each, DEFAULTS), DEFAULTS).loss(chosen(*each, **changes))
            for each in map(random_problem, range(3))
        )

    assert total_loss() < total_loss(**without)


@pytest.mark.parametrize("seed", range(3))
def test_no_single_rule_of_the_chosen_list_can_be_dropped_or_shortened_with_gain(seed):
    objective = Objective(examples_of(*(given := random_problem(seed)), DEFAULTS), DEFAULTS)
    rules = chosen(*given, default_rule_penalty=0)
    assert len(rules) > 1
    for position, rule in enumerate(rules):
        shorter = [[each] for n in range(len(rule.tests)) if (each := rule.without(n))]
        for other in [[], *shorter]:
            changed = [*rules[:position], *other, *rules[position + 1 :]]
            assert objective.loss(changed) > objective.loss(rules)


def test_a_preference_is_found_behind_a_test():
    """The heaviest item is best, unless it is marked p."""
    bias = ITEMS + "state(weight(item, kg)). rmode((weight(+X, W), W > #))."
    experience, random, regret = blank(bias), np.random.default_rng(0), []
    for number in range(40):
        weights = 10 * number + random.permutation(5)
        state, offer = offer_of(["p", "p", "", "", ""], number)
        state |= {("weight", f"i{n}", int(weight)) for n, weight in enumerate(weights)}
        experience.locate(experience.theory.store(state), offer)
        regret += [1.0, 1, *(weights[2:] < weights[2:].max())]
    costs = Costs.zero(experience.graph)._replace(regret=np.array(regret))
    objective = Objective(examples_of(experience, costs, DEFAULTS), DEFAULTS)
    rules = chosen(experience, costs)
    assert (len(rules), objective.outcome(rules).regret.sum()) == (1, 0)
    assert objective.outcome(chosen(experience, costs, preferring_rules=0)).regret.sum() > 10


def test_a_variable_that_pays_off_only_later_is_not_crowded_out():
    bias = ITEMS + "state(wire(item, lamp)). state(lit(lamp)). rmode(wire(+X, -L)). rmode(lit(+L))."
    experience, random, regret = blank(bias), np.random.default_rng(0), []
    for number in range(30):
        # The traits hint at the best item, but only its lamp tells.
        items = [[t for t in TRAITS if random.random() < chance] for chance in (0.9, 0.3, 0.3)]
        state, offer = offer_of(items, number)
        state |= {("lit", "l0"), *(("wire", f"i{n}", f"l{n}") for n in range(3))}
        experience.locate(experience.theory.store(state), offer)
        regret += [0.0, 1, 1]
    costs = Costs.zero(experience.graph)._replace(regret=np.array(regret))
    narrow = {"beam_width": 1, "max_rule_length": 2}
    assert words(chosen(experience, costs, **narrow)) == ["litwire"]
    assert words(chosen(experience, costs, **narrow, binding_lane=False)) != ["litwire"]


def test_the_policy_check_finds_a_list_that_arrives():
    """In a chain of named places a wrong step only wastes time. Elsewhere, b costs far more."""
    ways = {f"p{number}": way for number, way in enumerate([B, A] * 4)}
    steps = [(n, action, -9 * (action == B), None) for n in range(1, 9) for action in OFFER]
    for place, onward in itertools.pairwise([*ways, None]):
        steps += [(place, ways[place], int(not onward), onward)] * 20
        steps += [(place, A if ways[place] == B else B, 0, place)] * 20
    experience = logged(steps, PLACES + "rmode(at(#)).")

    def arrives(**changes):
        settings = Settings(**changes)
        fit, costs = label(experience, Fit.blank(experience.theory), settings)
        short = replace(fit, policy=short_list(experience, costs, [], settings))
        rivals = by_return(experience, costs, short, fit.policy, settings)
        choose, store = believed(rivals).fit.policy.choose, experience.theory.store
        return all(OFFER[choose(store(at(place)), OFFER)] == way for place, way in ways.items())

    assert arrives(loop_repairs=0)
    assert arrives(tolerated_loss=math.inf, loop_weight=20)
    assert not arrives(loop_repairs=0, tolerated_loss=math.inf)


def test_an_action_that_a_teacher_passed_over_need_not_be_bad():
    experience, random = blank(ITEMS), np.random.default_rng(0)
    offers = [offer_of(["p", "q", "r", ""], number) for number in range(20)]
    experience.add_choices([Choice(s, offer, offer[random.integers(2)]) for s, offer in offers])
    assert describe_teacher(experience, DEFAULTS)[1].tolist() == [True, True, False, False] * 20
