"""An episode of a trained agent, with what decided each move."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from relrl_logic.agents.base import Agent
from relrl_logic.experiments.report.scenes import FactRow, Scene, scenes, snapshot
from relrl_logic.logic.query import Path
from relrl_logic.logic.terms import Atom, State, show
from relrl_logic.policy.decision import RuleBased
from relrl_logic.policy.explanation import Explanation, Offer, rule_name
from relrl_logic.trees.clauses import counted
from relrl_logic.worlds.protocol import Episode, Step, World

MOST_MOVES = 50
_MOST_OFFERS = 30
_STARTS_TRIED = 10
_PRUNED = "left out: expected to change nothing"


class Choice(NamedTuple):
    action: Atom
    reason: str
    fired: Path | int | None
    """The way to a tree's leaf, or a position in the decision list, whose last resort is -1."""
    clause: str
    bindings: list[str]
    offers: list[tuple[str, list[str]]]
    """The actions on offer, grouped by what counted for them."""
    unlisted: int
    memory: list[str] | None
    """None for an agent that has none."""
    expected: list[str]
    """The moves that a search foresees, this one first."""


class Move(NamedTuple):
    scene: Scene
    choice: Choice
    reward: float


class Replay(NamedTuple):
    moves: list[Move]
    last: Scene
    ending: str
    fixed: list[FactRow]


def replay(agent: Agent, world: World, method: str = "act") -> Replay:
    episode = Episode(world, _long_start(world), MOST_MOVES)
    agent.reset()
    snapshots, choices, steps = [snapshot(world, episode.state)], [], []
    while not episode.over:
        choices.append(_choice(agent, episode.state, episode.actions, method))
        steps.append(episode.step(choices[-1].action))
        snapshots.append(snapshot(world, episode.state))
    (*before, last), fixed = scenes(snapshots)
    moves = list(map(Move, before, choices, (step.reward for step in steps)))
    return Replay(moves, last, _ending(steps), fixed)


def _long_start(world: World) -> int:
    """A seed whose episode takes more than a move or two, chosen without regard to the agent."""
    oracle = getattr(world, "optimal_steps", None)
    if oracle is None:
        return 0

    def distance(seed: int) -> int:
        world.reset(seed=seed)
        return oracle() or 0

    return max(range(_STARTS_TRIED), key=distance)


def _ending(steps: Sequence[Step]) -> str:
    last = steps[-1]
    if last.terminated:
        success = last.info.get("is_success") if isinstance(last.info, dict) else None
        how = (
            "The episode ends"
            + {None: "", True: " in success", False: " in failure"}[
                None if success is None else bool(success)
            ]
        )
    else:
        how = "The report stops here" if last.cut_off else "The world cuts the episode off"
    total = sum(step.reward for step in steps)
    return f"{how} after {counted(len(steps), 'move')}, with a return of {total:z.4g}."


def _choice(agent: Any, state: State, actions: Sequence[Atom], method: str) -> Choice:
    options = {} if method == "act" else {"method": method}
    why: Explanation = agent.explain(state, actions, **options)
    if not agent.memoryless:
        agent.act(state, actions)  # keeps its memory in step
    offers = [
        Offer(action, standing or _standing(agent, state, action, why))
        for action, standing in why.offers[:_MOST_OFFERS]
    ]
    weighed, searched = {each.action for each in why.offers}, getattr(why, "reason", "")
    left_out = "not searched" if searched else _PRUNED
    offers += [Offer(action, left_out) for action in actions if action not in weighed]
    groups: dict[str, list[str]] = {}
    for action, standing in offers[:_MOST_OFFERS]:
        groups.setdefault(standing, []).append(show(action))
    return Choice(
        action=why.action,
        reason=f"it is {searched}" if searched else _reason(why),
        fired=(-1 if why.rule is None else why.rule) if why.by_rules else why.path,
        clause=why.clause,
        bindings=[f"{name} = {show(value)}" for name, value in why.bindings.items()],
        offers=list(groups.items()),
        unlisted=max(0, len(actions) - _MOST_OFFERS),
        memory=getattr(why, "remembered", None),
        expected=list(map(show, getattr(why, "line", []))),
    )


def _reason(why: Explanation) -> str:
    if why.by_rules and why.rule is None:
        return "no rule holds for any action, so the first on offer is taken"
    if why.by_rules:
        return f"{rule_name(why.rule)} is the first that holds for an action on offer"
    best, *others = (offer.standing for offer in why.offers)
    if best in others:
        return f"it comes first of those with the highest score, {best}"
    return f"it has the highest score, {best}"


def _standing(agent: Agent, state: State, action: Atom, why: Explanation) -> str:
    """The rule that would choose this action if no other were on offer."""
    rule = why.rule
    if action != why.action and isinstance(agent, RuleBased):
        rule = agent.decide(state, [action]).rule
    return "no rule" if rule is None else rule_name(rule)
