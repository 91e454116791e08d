"""From format version 1 to version 2: a module for each kind of agent, each with `upgraded`.

It takes the saved agent, and returns it with "learned" as `serial.restore` expects that. Where
there is an atom, a state, an offer or a test, it may give the value itself, as `v1` makes them.
Version 3 only added attributes that have defaults, so version 2 needs no migration.
"""

from importlib import import_module
from typing import Any

from relrl_logic import checks
from relrl_logic.agents.migrations import bias

_KINDS = ("fitted", "tg", "lookahead", "utree")


def upgraded(agent: Any, version: int) -> Any:
    """An agent that was saved in a format's `version`, as it would be saved now."""
    if version == 1:
        kind = checks.one_of("agent", agent["kind"], _KINDS)
        agent = import_module(f"{__name__}.{kind}").upgraded(agent)
        agent = agent | {"bias": bias.upgraded(agent["bias"])}
    return agent
