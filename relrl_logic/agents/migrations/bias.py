"""Version 1 of a bias: it could hold mistakes that had no effect, and that are refused now."""

import re
from typing import Any

from relrl_logic.logic import engine
from relrl_logic.logic.program import Program


def upgraded(sources: Any) -> Any:
    """The same sources with those clauses commented out. Every line keeps its number."""
    engine.load_part("migration")
    program = Program.from_json(sources)
    spans, unknown = program.load(
        "migration", lambda module, texts: f"relrl_migration:tolerated({module},{texts})"
    )[1]
    for name, start, end in reversed(spans):
        source = next(source for source in program.sources if source.name == name)
        clause = re.sub(r"(?<=/)(?=\*)|(?<=\*)(?=/)", " ", source.text[start:end])
        source.text = f"{source.text[:start]}/* no effect: {clause} */{source.text[end:]}"
    program.sources[0].text += "".join(f"\n:- dynamic({each}).\n" for each in unknown)
    return program.to_json()
