"""Training and scoring behind a progress bar."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from relrl_logic.cli.output import complain, progress_bar

if TYPE_CHECKING:
    from relrl_logic.agents.base import Agent, EpisodeReport
    from relrl_logic.evaluation.runs import Run
    from relrl_logic.evaluation.scoring import Actor, Evaluation
    from relrl_logic.worlds.protocol import World


def train(
    agent: "Agent",
    world: "World",
    episodes: int | None,
    steps: int | None = None,
    after_episode: Callable[[], object] = lambda: None,
    **options: Any,
) -> None:
    with progress_bar("episodes" if steps is None else "steps", steps or episodes or 0) as advance:

        def callback(report: "EpisodeReport") -> None:
            advance(1 if steps is None else report.steps)
            after_episode()

        agent.learn(world, episodes, steps=steps, callback=callback, **options)


def score(agent: "Actor", world: "World", episodes: int, seed: int, **options: Any) -> "Evaluation":
    from relrl_logic.evaluation.scoring import evaluate

    with progress_bar("scoring", episodes) as advance:
        return evaluate(agent, world, episodes, seed, callback=lambda: advance(1), **options)


def as_json(result: "Evaluation") -> dict[str, Any]:
    from relrl_logic.evaluation.failures import worst_run

    scores = ("success_rate", "optimal_rate", "mean_return", "mean_steps", "reward_per_step")
    worst, texts = worst_run(result), result.rule_texts
    return {
        "episodes": result.episodes,
        **{name: getattr(result, name) for name in (*scores, "cut_off_rate")},
        "intervals": result.intervals,
        "outcomes": result.outcomes,
        "rules": texts and [{"text": t, "fired": result.firings[n]} for n, t in enumerate(texts)],
        "last_resort": None if texts is None else result.firings[None],
        "worst": worst and _run_json(worst) | _steps_json(worst),
        "runs": list(map(_run_json, result.runs)),
    }


def _run_json(run: "Run") -> dict[str, Any]:
    return {name: getattr(run, name) for name in ("seed", "outcome", "steps", "total_reward")}


def _steps_json(run: "Run") -> dict[str, Any]:
    from relrl_logic.logic.terms import plain

    decisions = [{"action": plain(action), "rule": rule} for action, rule in run.decisions]
    return {"loop_start": run.loop_start, "decisions": decisions}


def warn_of_unknown_facts(actor: object) -> None:
    """In a policy that was written by hand, such a predicate is likely to be misspelt."""
    for line in getattr(actor, "unsupplied", list)():
        complain(line, "warning")
