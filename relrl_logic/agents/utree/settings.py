"""UTreeAgent's options, and the preset that follows the paper's equations."""

import math
from typing import Annotated, Any, Literal

from pydantic import Field

from relrl_logic.checks import LARGEST_WHOLE
from relrl_logic.errors import RelRLError
from relrl_logic.options import Options, number, whole

MOST_SAMPLED = 100_000


class Settings(Options):
    history: int = whole(4, 0, 64)
    recall: bool | None = None
    epsilon: float = number(0.1, 0, 1)
    warmup: int = whole(5000)
    lifted: bool | None = None
    memory: int = whole(50_000, 100)
    adapt: bool = True
    trace: float = number(0.8, 0, 1)
    optimism: int = whole(0)
    restructure: bool = True
    fringe_depth: int = whole(2, 1, 4)
    significance: float = number(0.01, 0, 1, "()")
    alpha: float = number(0.99, 0, 1, "()")
    k: float = number(0.01, 0, 1, "()")
    thinning: Literal["auto"] | Annotated[int, Field(ge=0, le=LARGEST_WHOLE)] = Field(
        "auto", description='"auto" or a whole number of 0 or more'
    )
    preset: str = "default"

    def model_post_init(self, context: Any) -> None:
        sample_size(self.alpha, self.k)
        if self.thinning == 1:
            raise RelRLError("thinning=1 would leave every instance out: use 0, or 2 or more")

    @property
    def recalls(self) -> bool:
        return bool(self.history) if self.recall is None else self.recall

    @property
    def paper(self) -> bool:
        return self.preset == "paper"


PRESETS: dict[str, dict[str, Any]] = {
    "default": {},
    "paper": {
        "recall": False,
        "warmup": 0,
        "lifted": False,
        "trace": 0,
        "memory": 1_000_000,
        "optimism": 25,
        "adapt": False,
        "significance": 0.001,
        "thinning": 10,
    },
}


def sample_size(alpha: float, k: float) -> int:
    """The draws that include one of the best share `k`, with probability `alpha` (Srinivasan)."""
    draws = math.log1p(-alpha) / math.log1p(-k)
    if draws > MOST_SAMPLED:
        raise RelRLError(f"alpha and k ask for over {MOST_SAMPLED:,} distinctions a node: raise k")
    return math.ceil(draws)
