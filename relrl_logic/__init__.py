"""Relational reinforcement learning: from reward to a Prolog program."""

from typing import TYPE_CHECKING

from relrl_logic.errors import RelRLError, RelRLWarning
from relrl_logic.lazy import lazy_attributes

if TYPE_CHECKING:
    from relrl_logic.agents.fitted import FittedAgent
    from relrl_logic.agents.lookahead.agent import LookaheadAgent
    from relrl_logic.agents.registry import load
    from relrl_logic.agents.tg import TGAgent
    from relrl_logic.agents.utree.agent import UTreeAgent
    from relrl_logic.data.jsonl import read_choices, read_log, write_log
    from relrl_logic.evaluation.comparing import compare
    from relrl_logic.evaluation.scoring import evaluate
    from relrl_logic.evaluation.solving import solve
    from relrl_logic.features.bias import Bias
    from relrl_logic.model.world_model import Logged, WorldModel
    from relrl_logic.policy.program import Policy

# Imported on first use, so that `relrl --help` does not wait for NumPy and SciPy.
_HOMES = {
    "Bias": "features.bias",
    "FittedAgent": "agents.fitted",
    "Logged": "model.world_model",
    "LookaheadAgent": "agents.lookahead.agent",
    "Policy": "policy.program",
    "TGAgent": "agents.tg",
    "UTreeAgent": "agents.utree.agent",
    "WorldModel": "model.world_model",
    "compare": "evaluation.comparing",
    "evaluate": "evaluation.scoring",
    "load": "agents.registry",
    "read_choices": "data.jsonl",
    "read_log": "data.jsonl",
    "solve": "evaluation.solving",
    "write_log": "data.jsonl",
}

__all__ = [
    "Bias",
    "FittedAgent",
    "Logged",
    "LookaheadAgent",
    "Policy",
    "RelRLError",
    "RelRLWarning",
    "TGAgent",
    "UTreeAgent",
    "WorldModel",
    "compare",
    "evaluate",
    "load",
    "read_choices",
    "read_log",
    "solve",
    "write_log",
]


__getattr__ = lazy_attributes(__name__, _HOMES)


def __dir__() -> list[str]:
    return __all__
