"""Scoring a policy's greedy behaviour."""

from collections.abc import Callable
from typing import Any

from relrl_logic import checks
from relrl_logic.errors import RelRLError
from relrl_logic.evaluation.results import Evaluation as Evaluation
from relrl_logic.evaluation.runs import Player, SuccessTest
from relrl_logic.evaluation.walking import Actor as Actor
from relrl_logic.evaluation.walking import names_its_rules
from relrl_logic.worlds.protocol import Step, World, check_is_world, episode_seed

# Keeps evaluation episodes apart from the training episodes of an agent with the same seed.
_FIRST_EPISODE = 2**40


def evaluate(
    agent: Actor,
    world: World,
    episodes: int = 100,
    seed: int = 0,
    *,
    max_steps: int | None = None,
    method: str = "act",
    task: object = None,
    success: SuccessTest | None = None,
    record: Callable[[Step], object] | None = None,
    callback: Callable[[], object] | None = None,
) -> Evaluation:
    """Plays greedy episodes, on other seeds than any training episode's.

    `agent` is an agent, a `Policy`, or any object with `act(state, actions)`. Its `reset()`, if it
    has one, is called before each episode. If the world is `deterministic` and the agent is
    `memoryless`, a loop is not played out: its scores are worked out for the whole step limit.

    Args:
        max_steps: Cuts an episode off. By default the limit is the world's own, or fits its size.
        method: "act", or "plan" for a lookahead agent's search.
        task: One of the world's `tasks()`. By default the world chooses.
        success: Says from the last reward and `terminated` whether an episode succeeded, in place
            of the world's `info["is_success"]`.
        record: Is given every step.
        callback: Is called after each episode.
    """
    check_is_world(world)
    checks.whole("episodes", episodes, 1)
    checks.whole("seed", seed)
    if max_steps is not None:
        checks.whole("max_steps", max_steps, 1)
    for name, function in {"success": success, "record": record, "callback": callback}.items():
        if not (function is None or callable(function)):
            raise RelRLError(f"{name} must be a function, not {function!r}")
    if not callable(getattr(agent, checks.one_of("method", method, ("act", "plan")), None)):
        raise RelRLError(f"{agent!r} has no {method}() method to evaluate")
    player = Player(agent, world, max_steps, method, success, record)
    runs = []
    for number in range(episodes):
        runs.append(player.play(episode_seed(seed, _FIRST_EPISODE + number), task))
        if callback is not None:
            callback()
    return Evaluation(tuple(runs), _rule_texts(agent) if method == "act" else None)


def _rule_texts(agent: Any) -> tuple[str, ...] | None:
    return tuple(agent.rule_texts()) if names_its_rules(agent) else None
