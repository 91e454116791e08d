"""Whether a log or a set of demonstrations is enough for the policy that was fitted to it."""

from relrl_logic.data.experience import Experience
from relrl_logic.settings import Settings
from relrl_logic.training.fit import Fit


def gap(experience: Experience, fit: Fit, has_signal: bool, settings: Settings) -> str | None:
    return None
