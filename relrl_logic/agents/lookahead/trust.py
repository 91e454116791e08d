"""How far the model can be trusted to look ahead.

Each real step is compared with the nearest imagined outcome, in reward, value and ending. The mean
error over about 100 steps is `agent.trust.error`, and the depth is at most 0.1 divided by it. Noise
in the reward counts as error too.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from relrl_logic.agents.lookahead.sampler import ModelSampler
from relrl_logic.data.transitions import Transition
from relrl_logic.model.network import Forecast

TOLERANCE = 0.1
"""The error that may build up along a line of lookahead."""

_MEMORY = 100
_HARMLESS = 0.01
_WIDTH = 8


@dataclass
class Trust:
    error: float = 1.0
    """The mean of about the last hundred errors; see `errors_of`."""
    transitions: int = 0

    def add(self, errors: Sequence[float]) -> None:
        for error in errors:
            self.transitions += 1
            self.error += (error - self.error) / min(self.transitions + 1, _MEMORY)

    def depth(self, most: int) -> int:
        return most if self.error * most <= TOLERANCE else int(TOLERANCE / self.error)


def errors_of(
    sampler: ModelSampler,
    forecasts: Sequence[Forecast],
    steps: Sequence[Transition],
    scale: float,
) -> list[float]:
    """For each step, from 0 to 1: how far the nearest imagined outcome was from the real one.

    Gaps in reward and in value count as shares of `scale`, a wrong ending counts in full, and
    false atoms that change none of these count for little. An unlucky next state is no error.
    """
    frames = [(step.state, step.next_state) for step in steps]
    real = sampler.step_values(frames, [step.action for step in steps])
    errors = []
    for step, step_value, outcomes in zip(
        steps, real, sampler.outcomes(forecasts, _WIDTH), strict=True
    ):
        gaps = [
            (abs(seen.reward - step.reward) + abs(seen.value - step_value.value)) / scale
            + abs(seen.end - step.terminated)
            + _HARMLESS * (state.facts != step.next_state.facts)
            for _, state, seen in outcomes
        ]
        errors.append(min([1.0, *gaps]))
    return errors
