"""Ground terms: tuples in Python, text on the way to Prolog, JSON on the way back.

A `str` is an atom, a number a number, and a tuple a compound term whose name comes first.
The name "[]" makes a list.
"""

import math
import re
from collections.abc import Iterable
from functools import lru_cache
from numbers import Integral, Real
from typing import Annotated, Any, TypeAlias

from relrl_logic.checks import shown
from relrl_logic.errors import RelRLError


class IsTerm:
    """This and the next two let `serial` tell terms, atoms and states from other containers."""


class IsAtom: ...


class IsState: ...


Term: TypeAlias = Annotated[str | int | float | tuple[Any, ...], IsTerm]
Atom: TypeAlias = Annotated[tuple[Any, ...], IsAtom]
State: TypeAlias = Annotated[frozenset[Atom], IsState]
Predicate: TypeAlias = tuple[str, int]

MAX_DEPTH = 100

_PLAIN = re.compile(r"[a-z][a-zA-Z0-9_]*")
_UNSAFE = re.compile(r"[\\'\"\x00-\x1f\x7f-\x9f]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_TOO_LARGE = 10**4000
_CACHE_SIZE = 100_000
_NAME, _NAME_OR_INTEGER = frozenset({str}), frozenset({str, int})
_texts: dict[Atom, str] = {}


def _escaped(text: str) -> str:
    if _SURROGATE.search(text):
        raise ValueError(f"{text!r} is not valid Unicode")
    return _UNSAFE.sub(
        lambda match: f"\\{match[0]}" if match[0] in "\\'\"" else f"\\x{ord(match[0]):x}\\", text
    )


def quote(name: str) -> str:
    return name if _PLAIN.fullmatch(name) else f"'{_escaped(name)}'"


def to_text(term: object, separator: str = ",", depth: int = 0) -> str:
    """Prolog text for a term. Raises ValueError if it is none."""
    if isinstance(term, str):
        return quote(term)
    if isinstance(term, tuple):
        if not term or not isinstance(term[0], str):
            raise ValueError("a tuple must start with a name, a str")
        if depth > MAX_DEPTH:
            raise ValueError(f"terms nest {MAX_DEPTH} deep at most")
        inner = separator.join([to_text(part, separator, depth + 1) for part in term[1:]])
        if term[0] == "[]":
            return f"[{inner}]"
        if term[0] == "$string" and len(term) == 2:
            return f'"{_escaped(str(term[1]))}"'
        return f"{quote(term[0])}({inner})" if inner else quote(term[0])
    if type(term) is int and abs(term) < _TOO_LARGE:
        return str(term)
    if isinstance(term, bool) or not isinstance(term, Real):
        raise ValueError(f"{term!r} is a {type(term).__name__}, not a str, a number or a tuple")
    if isinstance(term, Integral):
        if abs(int(term)) >= _TOO_LARGE:
            raise ValueError("an integer has 4,000 digits at most")
        return str(int(term))
    return _float_text(float(term))


def _float_text(value: float) -> str:
    if math.isnan(value):
        raise ValueError("NaN is not a number that tests can compare")
    if math.isinf(value):
        return "1.0Inf" if value > 0 else "-1.0Inf"
    text = repr(value)
    return text if "." in text else text.replace("e", ".0e")


def has_only_names(atom: Atom) -> bool:
    """Only such an atom's text may be remembered: as keys, 1, 1.0 and True are the same."""
    return _NAME.issuperset(map(type, atom))


def _is_flat(term: Any) -> bool:
    return type(term) is tuple and _NAME_OR_INTEGER.issuperset(map(type, term))


_flat_text = lru_cache(_CACHE_SIZE)(to_text)


def atom_text(atom: object) -> str:
    """Prolog text for a fact or an action, which is checked on the way."""
    try:
        return _texts[atom]  # type: ignore[index]
    except (KeyError, TypeError):
        pass
    try:
        if not isinstance(atom, tuple):
            raise ValueError('an atom is a tuple, as in ("on", "a", "b") or ("raining",)')
        text = _flat_text(atom) if _is_flat(atom) else to_text(atom)
    except ValueError as error:
        raise RelRLError(f"malformed atom {shown(atom)}: {error}") from None
    if has_only_names(atom):
        if len(_texts) >= _CACHE_SIZE:
            _texts.clear()
        _texts[atom] = text
    return text


def checked_atom(atom: Any) -> Any:
    atom_text(atom)
    return atom


def show(term: object) -> str:
    return to_text(term, ", ")


def list_text(items: Iterable[str]) -> str:
    return f"[{','.join(items)}]"


def string_text(text: str) -> str:
    return to_text(("$string", text))


def predicate_of(atom: Atom) -> Predicate:
    return atom[0], len(atom) - 1


def indicator(predicate: Predicate) -> str:
    return f"{quote(predicate[0])}/{predicate[1]}"


def as_state(state: object) -> State:
    if isinstance(state, frozenset):
        return state
    if not isinstance(state, set | list | tuple):
        raise RelRLError(f"a state is a frozenset of atoms, not {shown(state)}")
    for atom in state:
        atom_text(atom)
    return frozenset(state)


def plain(term: Any) -> Any:
    """The same term without NumPy's types, fit for JSON."""
    if type(term) in (str, int, float) or _is_flat(term):
        return term
    if isinstance(term, tuple):
        return tuple([plain(part) for part in term])
    if isinstance(term, str):
        return str(term)
    return int(term) if isinstance(term, Integral) else float(term)


def from_json(value: Any) -> Any:
    if type(value) is not list:
        return value
    return tuple([from_json(part) if type(part) is list else part for part in value])


def atom_from_json(value: Any) -> Atom:
    atom: Atom = from_json(value) if type(value) is list else (value,)
    return atom
