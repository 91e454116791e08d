"""Training and scoring behind a progress bar."""

from typing import TYPE_CHECKING, Any

from relrl_logic.cli.output import progress_bar

if TYPE_CHECKING:
    from relrl_logic.agents.base import Agent
    from relrl_logic.evaluation.scoring import Evaluation
    from relrl_logic.worlds.protocol import World


def train(
    agent: "Agent", world: "World", episodes: int | None, steps: int | None = None, **limits: Any
) -> None:
    with progress_bar("episodes" if steps is None else "steps", steps or episodes or 0) as advance:
        agent.learn(
            world,
            episodes,
            steps=steps,
            callback=lambda report: advance(1 if steps is None else report.steps),
            **limits,
        )


def score(agent: "Agent", world: "World", episodes: int, seed: int, **options: Any) -> "Evaluation":
    from relrl_logic.evaluation.scoring import evaluate

    with progress_bar("scoring", episodes) as advance:
        return evaluate(agent, world, episodes, seed, callback=lambda: advance(1), **options)


def as_json(result: "Evaluation") -> dict[str, Any]:
    scores = ("success_rate", "optimal_rate", "mean_return", "mean_steps", "reward_per_step")
    details = ("seed", "outcome", "steps", "total_reward")
    return {
        "episodes": result.episodes,
        **{name: getattr(result, name) for name in (*scores, "cut_off_rate")},
        "intervals": result.intervals,
        "outcomes": result.outcomes,
        "runs": [{name: getattr(run, name) for name in details} for run in result.runs],
    }
