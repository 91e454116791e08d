"""The one way to turn objects into JSON and back: by their type annotations, through pydantic.

Numbers, text, containers, dataclasses and named tuples need nothing. Nor do terms, atoms, states,
tests and arrays, whose forms are given below. Any other class has two choices:

- A `Stateful` object is made by its usual constructor, and then gets its `Kept` attributes back.
- `stored_as` turns an object into a simpler value, and makes a new one from that.

>>> class Counter(Stateful):
...     counts: Kept[Items[Atom, int]]
>>> counter, copy = Counter(), Counter()
>>> counter.counts = {("on", "a", "b"): 2}
>>> restore(copy, dump(counter))
>>> copy.counts
{('on', 'a', 'b'): 2}
"""

import json
from collections import deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, is_dataclass
from functools import cache
from types import GenericAlias
from typing import Annotated, Any, TypeVar, cast, get_args, get_origin, get_type_hints

import numpy as np

from relrl_logic.arrays import Floats
from relrl_logic.logic import terms
from relrl_logic.logic.query import Test
from relrl_logic.logic.terms import Atom, State, Term, atom_text
from relrl_logic.logic.theory import StoredState, Theory

_T = TypeVar("_T")
_Key = TypeVar("_Key")

Kept = Annotated[_T, "kept"]
"""Marks what is saved: an attribute in a class's body, or what a settable property returns."""


Added = Annotated[_T, "kept", "added"]
"""The same for an attribute that older files lack. There it stays as the constructor made it."""


class Stateful:
    """Attributes are restored in the order of their declaration, and then properties.

    One that is itself Stateful, or a list, tuple or dict of such, is filled in where it stands.
    """

    def _restored(self) -> None:
        """Checks what came back, raising ValueError, and rebuilds what follows from it."""


class DamagedError(ValueError):
    """Saved data is not what its annotations say."""


@dataclass
class _Document:
    theory: Theory | None = None
    tables: dict[str, list[Any]] = field(default_factory=dict)
    seen: dict[tuple[str, Hashable], Any] = field(default_factory=dict)
    """In writing, each tabled value's number. In reading, each number's value."""
    objects: dict[tuple[str, int], tuple[int, Any]] = field(default_factory=dict)
    """Numbers by `id`, which is quicker than by value. Holding the object keeps its id taken."""


_document: ContextVar[_Document] = ContextVar("document")


def theory() -> Theory:
    """While something is read, the theory that it is read into."""
    found = _document.get().theory
    assert found is not None
    return found


@dataclass(frozen=True)
class StoredAs:
    """For `Annotated`: values are saved as values of the type `form`."""

    form: Any
    write: Callable[[Any], Any]
    read: Callable[[Any], Any]

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        from pydantic_core import core_schema

        form = (
            self.form[get_args(source)] if getattr(self.form, "__parameters__", ()) else self.form
        )
        inner = handler.generate_schema(_prepared(form))
        written = core_schema.plain_serializer_function_ser_schema(self.write, return_schema=inner)
        return core_schema.no_info_after_validator_function(self.read, inner, serialization=written)


def stored_as(cls: Any, form: Any, write: Callable[[Any], Any], read: Callable[[Any], Any]) -> None:
    """Registers how a class is saved, as `copyreg.pickle` does for pickle."""
    cls.__get_pydantic_core_schema__ = StoredAs(form, write, read).__get_pydantic_core_schema__


def _tabled(
    name: str,
    form: Any,
    key: Callable[[Any], Hashable],
    write: Callable[[Any], Any],
    read: Callable[[Any], Any],
) -> tuple[Any, Callable[[Any], int], Callable[[Any], Any]]:
    """Each value is written once, in the table `name`, and elsewhere as its number there."""

    def number(value: Any) -> int:
        document, identity = _document.get(), (name, id(value))
        if identity not in document.objects:
            table = document.tables.setdefault(name, [])
            found = document.seen.setdefault((name, key(value)), len(table))
            if found == len(table):
                table.append(_written(form, write(value)))
            document.objects[identity] = found, value
        return document.objects[identity][0]

    def value(number: Any) -> Any:
        if isinstance(number, tuple | frozenset | Test):
            return number  # From a migration, which has no need of tables.
        document = _document.get()
        table = document.tables.get(name, [])
        if type(number) is not int or not 0 <= number < len(table):
            raise ValueError(f"it is not among the {name}")
        if (name, number) not in document.seen:
            document.seen[name, number] = read(_read(form, table[number], f"{name}.{number}"))
        return document.seen[name, number]

    return Any, number, value


def _texts(atoms: Sequence[Atom]) -> tuple[str, ...]:
    return tuple(map(atom_text, atoms))


def _state_key(state: State) -> Hashable:
    """1 and 1.0 are equal in Python, and differ in Prolog."""
    return frozenset(map(atom_text, state))


def _sorted(state: State) -> list[Atom]:
    return sorted(state, key=atom_text)


def _test_parts(test: Test) -> tuple[Any, ...]:
    return test.literals, test.binds, test.modes, test.cost


def _test_key(test: Test) -> Hashable:
    return test, test.modes, test.cost


_ARRAY = StoredAs(
    tuple[tuple[int, ...], list[float]],
    lambda array: (array.shape, array.ravel().tolist()),
    lambda saved: np.array(saved[1], np.float64).reshape(saved[0]),
)


_TestParts = tuple[tuple[Term, ...], tuple[str, ...], tuple[int, ...], float]

stored_as(terms.IsTerm, Any, terms.plain, terms.from_json)
stored_as(terms.IsAtom, *_tabled("atoms", Term, atom_text, tuple, terms.checked_atom))
stored_as(terms.IsState, *_tabled("states", list[Atom], _state_key, _sorted, frozenset))
stored_as(Test, *_tabled("tests", _TestParts, _test_key, _test_parts, lambda parts: Test(*parts)))
stored_as(StoredState, State, lambda state: state.facts, lambda facts: theory().store(facts))

Offer = Annotated[Sequence[Atom], StoredAs(*_tabled("offers", list[Atom], _texts, list, list))]
"""The actions of a state. Equal offers are written once, and come back as one list."""
Items = Annotated[dict[_Key, _T], StoredAs(list[tuple[_Key, _T]], lambda d: [*d.items()], dict)]
"""A dict whose keys are not text."""
FloatArray = Annotated[Floats, _ARRAY]


def dump(value: Any, form: Any = None) -> Any:
    """A document of JSON's own types, for a value of the type `form`, by default its class."""
    with _opened(_Document()) as document:
        content = _written(form or type(value), value)
    whole = {"content": content, "tables": document.tables}
    return json.loads(json.dumps(whole, default=_as_json))


def load(form: Any, document: Any, theory: Theory | None = None) -> Any:
    """The value in a document. States and trees need a `theory`."""
    with _opened(_Document(theory, document.get("tables", {}))):
        return _read(form, document["content"], "content")


def restore(target: Stateful, document: Any, theory: Theory | None = None) -> None:
    """Fills in a newly made object."""
    with _opened(_Document(theory, document.get("tables", {}))):
        _fill(target, document["content"], "content")


@contextmanager
def _opened(document: _Document) -> Iterator[_Document]:
    token = _document.set(document)
    try:
        yield document
    finally:
        _document.reset(token)


def _as_json(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    return sorted(value, key=repr) if isinstance(value, set | frozenset) else list(value)


@cache
def _adapter(form: Any) -> Any:
    from pydantic import TypeAdapter  # Here, since only saving and loading should wait for it.

    return TypeAdapter(_prepared(form))


def _prepared(form: Any) -> Any:
    """Registers the named tuples within a type: older pydantic ignores their fields' forms."""
    inner = get_args(form)
    if isinstance(form, type) and not hasattr(form, "__get_pydantic_core_schema__"):
        if is_dataclass(form) or hasattr(form, "_fields"):
            inner = tuple(get_type_hints(form, include_extras=True).values())
        if hasattr(form, "_make"):
            stored_as(form, GenericAlias(tuple, inner), tuple, form._make)
    for each in inner:
        _prepared(each)
    return form


@cache
def _kept(cls: Any) -> dict[str, Any]:
    hints = get_type_hints(cls, include_extras=True)
    for owner in reversed(cls.__mro__):
        for name, member in vars(owner).items():
            if isinstance(member, property) and member.fset is not None:
                hints[name] = get_type_hints(member.fget, include_extras=True).get("return")
    return {name: h for name, h in hints.items() if "kept" in getattr(h, "__metadata__", ())}


@cache
def _is_stateful(form: Any) -> bool:
    if get_origin(form) in (Annotated, list, tuple, dict):
        return any(map(_is_stateful, get_args(form)))
    return isinstance(form, type) and issubclass(form, Stateful)


def _written(form: Any, value: Any) -> Any:
    if not _is_stateful(form):
        return _adapter(form).dump_python(value, warnings=False)
    if isinstance(value, Stateful):
        return {
            name: _written(f, getattr(value, name))
            for name, f in _kept(cast(Any, type(value))).items()
        }
    return [_written(Stateful, part) for part in _parts(value)]


def _parts(container: Any) -> list[Any]:
    return list(container.values() if isinstance(container, dict) else container)


def _read(form: Any, data: Any, place: str) -> Any:
    from pydantic import ValidationError

    try:
        return _adapter(form).validate_python(data)
    except ValidationError as error:
        first = error.errors()[0]
        cause = first["msg"].removeprefix("Value error, ")
        raise DamagedError(f"{'.'.join([place, *map(str, first['loc'])])}: {cause}") from None


def _fill(target: Any, data: Any, place: str) -> None:
    if not isinstance(target, Stateful):
        parts = _parts(target)
        if not isinstance(data, list) or len(data) != len(parts):
            raise DamagedError(f"{place}: it should be a list of {len(parts)}")
        for number, part in enumerate(parts):
            _fill(part, data[number], f"{place}.{number}")
        return
    kept = _kept(cast(Any, type(target)))
    needed = {name for name, form in kept.items() if "added" not in form.__metadata__}
    if not isinstance(data, dict) or not needed <= data.keys() <= kept.keys():
        raise DamagedError(f"{place}: it should have just {', '.join(kept)}")
    for name, form in kept.items():
        if name not in data:
            continue
        if _is_stateful(form):
            _fill(getattr(target, name), data[name], f"{place}.{name}")
            continue
        value = _read(form, data[name], f"{place}.{name}")
        if isinstance(value, deque):
            value = deque(value, getattr(target, name).maxlen)
        setattr(target, name, value)
    target._restored()
