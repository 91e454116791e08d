"""How the tree is judged and revised."""

import math
from dataclasses import dataclass

from relrl_logic import checks
from relrl_logic.errors import RelRLError

MOST_HISTORY = 64
MOST_FRINGE_DEPTH = 4
MOST_SAMPLED = 100_000


@dataclass(frozen=True)
class Settings:
    significance: float
    sample_size: int
    """The distinctions drawn at a node, at each depth."""
    fringe_depth: int
    restructure: bool
    thinning: int | str
    """ "auto", or c to leave every cth instance out of the tests, or 0 to use them all."""
    trace: float
    paper: bool
    """Whether fringes are judged by the paper's equations."""


def sample_size(alpha: float, k: float) -> int:
    """The draws that include one of the best share `k`, with probability `alpha` (Srinivasan)."""
    alpha = checks.number("alpha", alpha, 0, 1, ends="()")
    k = checks.number("k", k, 0, 1, ends="()")
    draws = math.log1p(-alpha) / math.log1p(-k)
    if draws > MOST_SAMPLED:
        raise RelRLError(f"alpha and k ask for over {MOST_SAMPLED:,} distinctions a node: raise k")
    return math.ceil(draws)


def at_most(name: str, value: object, least: int, most: int) -> int:
    number = checks.whole(name, value, least)
    if number > most:
        raise RelRLError(f"{name} is {most} at most, not {number}")
    return number


def checked_thinning(value: object) -> int | str:
    if isinstance(value, str):
        return checks.one_of("thinning", value, ["auto"])
    if checks.whole("thinning", value) == 1:
        raise RelRLError("thinning=1 would leave every instance out: use 0, or 2 or more")
    return checks.whole("thinning", value)
