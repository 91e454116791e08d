"""The agents by name, for saved files and the command line."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from relrl_logic import checks
from relrl_logic.errors import RelRLError
from relrl_logic.files import StrPath

if TYPE_CHECKING:
    from relrl_logic.agents.base import Agent

AGENTS = {
    "fitted": ("fitted", "FittedAgent"),
    "tg": ("tg", "TGAgent"),
    "lookahead": ("lookahead.agent", "LookaheadAgent"),
    "utree": ("utree.agent", "UTreeAgent"),
}


def agent_class(kind: str) -> "type[Agent]":
    module, name = AGENTS[checks.one_of("agent", kind, AGENTS)]
    found: type[Agent] = getattr(import_module(f"relrl_logic.agents.{module}"), name)
    return found


def load(path: StrPath, *, trust: bool = False) -> "Agent":
    """Reads a saved agent, ready to act or to learn on.

    The bias in it is a program. It runs only if it passes SWI-Prolog's sandbox, or with `trust`.
    """
    return _load(path, checks.flag("trust", trust))


def load_inert(path: StrPath) -> "Agent":
    """An agent to be shown: its bias is read, but none of it can run."""
    return _load(path, None)


def _load(path: StrPath, trust: Any) -> "Agent":
    from relrl_logic.agents.migrations import upgraded
    from relrl_logic.agents.saving import read_agent

    content, version = read_agent(path)
    try:
        return agent_class(content["kind"]).from_json(upgraded(content, version), trust=trust)
    except RelRLError as error:
        raise type(error)(f"cannot load {path}: {error}") from None
    except ValueError as error:
        raise RelRLError(f"{path} is damaged: {error}") from None
    except (LookupError, TypeError, AttributeError, ArithmeticError, RecursionError) as error:
        raise RelRLError(f"{path} is damaged: {type(error).__name__}: {error}") from None
