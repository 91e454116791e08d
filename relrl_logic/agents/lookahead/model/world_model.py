"""Opens a WorldModel that was pickled in format version 1."""

import json

from relrl_logic.agents.migrations import bias
from relrl_logic.agents.migrations.lookahead import network
from relrl_logic.logic.program import Program
from relrl_logic.model import world_model


def _rebuilt(content: str, trusted: bool) -> world_model.WorldModel:
    sources, options, learned = json.loads(content)
    document = {"content": network(learned, options["refit"])}
    program = Program.from_json(bias.upgraded(sources))
    return world_model.rebuilt(program, trusted, options, document)
