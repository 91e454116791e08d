"""Opens a WorldModel that was pickled in format version 1."""

import json

from relrl_logic.agents.migrations.lookahead import network
from relrl_logic.logic.program import Program, Source
from relrl_logic.model import world_model


def _rebuilt(content: str, trusted: bool) -> world_model.WorldModel:
    sources, options, learned = json.loads(content)
    document = {"content": network(learned, options["refit"])}
    return world_model.rebuilt(Program([Source(**s) for s in sources]), trusted, options, document)
