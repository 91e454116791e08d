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
