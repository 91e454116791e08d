"""Version 1 of LookaheadAgent's learners of values."""

from typing import Any


def upgraded(values: Any, refit: bool) -> Any:
    return values
