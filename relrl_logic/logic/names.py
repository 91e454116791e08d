"""Names for a world's predicates, for those who write a bias. See prolog/names.pl."""

from collections.abc import Iterable

from relrl_logic.logic import engine
from relrl_logic.logic.bias import Signature
from relrl_logic.logic.terms import Predicate, list_text, quote, show


def _indicator(predicate: Predicate) -> str:
    name, arity = predicate
    return f"({quote(name)})/{arity}"


def spellings(
    predicates: Iterable[Predicate], avoided: Iterable[Predicate] = ()
) -> dict[Predicate, str]:
    """What rules may call each predicate: its own name, unless that is taken or `avoided`."""
    listed = list(predicates)
    given, spared = (list_text(map(_indicator, each)) for each in (listed, avoided))
    names = engine.ask(f"relrl_names:free_names({given},{spared},[])")
    return dict(zip(listed, names, strict=True))


def state_declaration(signature: Signature, spelling: str) -> str:
    """Declares a state predicate that the rest of the bias calls `spelling`."""
    typed = show((spelling, *signature.types))
    if spelling == signature.name:
        return f"state({typed})."
    return f"state({_indicator(signature.predicate)} as {typed})."
