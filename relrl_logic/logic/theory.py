"""A bias at work: a Prolog module of its own, and the states stored in it."""

import itertools
import time
import warnings
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

from relrl_logic.errors import RelRLError, RelRLWarning
from relrl_logic.interrupts import uninterrupted
from relrl_logic.logic import engine
from relrl_logic.logic.bias import Bias
from relrl_logic.logic.terms import (
    Atom,
    Predicate,
    State,
    as_state,
    atom_text,
    has_only_names,
    indicator,
    list_text,
    predicate_of,
)

_Answer = TypeVar("_Answer")

_BATCH_SECONDS = 0.05
_MOST_IN_BATCH = 1024
_MOST_TEXTS = 100_000


class StoredState:
    """A state that tests can run on. Its facts leave Prolog when this object is collected."""

    __slots__ = ("__weakref__", "_dropped", "facts", "id", "unsent")

    def __init__(self, number: int, facts: State, text: str, dropped: deque[int]) -> None:
        self.id = number
        self.facts = facts
        self.unsent: str | None = text
        self._dropped = dropped

    def __del__(self) -> None:
        if self.unsent is None:
            self._dropped.append(self.id)


class Example(NamedTuple):
    """One state for each of a head's time offsets, and the head's arguments."""

    states: tuple[StoredState, ...]
    text: str
    others: tuple[StoredState, ...] = ()
    """Any more states that the text refers to."""

    @classmethod
    def of(cls, states: tuple[StoredState, ...], atom: Atom) -> "Example":
        """The atom has the name and the arity of the head."""
        ids = ",".join([str(state.id) for state in states])
        return cls(states, f"e({ids},{atom_text(atom)})")


class Pace:
    """How many examples one kind of request takes at a time, so that Ctrl-C never waits long."""

    size = 2

    def adjust(self, examples: int, seconds: float) -> None:
        fitting = int(examples * _BATCH_SECONDS / max(seconds, 1e-6))
        self.size = max(1, min(fitting, max(self.size, 16 * examples), _MOST_IN_BATCH))


class Theory:
    def __init__(self, bias: Bias) -> None:
        if not isinstance(bias, Bias):
            raise RelRLError(
                f"expected a Bias, such as Bias.from_file(path) or Bias.builtin(name), not {bias!r}"
            )
        self.bias = bias
        self._module, _ = bias.load()
        self.module = self._module.name
        self.ignored: set[Predicate] = set()
        """The predicates seen in states that the bias does not declare."""
        self._declared = {signature.predicate for signature in bias.states}
        self._stored: weakref.WeakValueDictionary[State, StoredState] = (
            weakref.WeakValueDictionary()
        )
        self._texts: dict[Atom, str] = {}
        self._numbers = itertools.count()
        self._dropped: deque[int] = deque()

    def new_id(self) -> int:
        return next(self._numbers)

    def store(self, state: State) -> StoredState:
        """Checks a state. Prolog gets its facts when a test first needs them."""
        state = as_state(state)
        stored = self._stored.get(state)
        if stored is None:
            try:
                facts, texts = state, list(map(self._texts.__getitem__, state))
            except KeyError:
                declared = self.declared_texts(state)
                facts, texts = frozenset(declared), list(declared.values())
            # Sorted, so that the order of solutions does not depend on Python's hashing.
            stored = StoredState(self.new_id(), facts, list_text(sorted(texts)), self._dropped)
            self._stored[state] = stored
        return stored

    def store_texts(self, facts: Iterable[str]) -> StoredState:
        """A state of the library's own making, whose facts are not checked."""
        return StoredState(self.new_id(), frozenset(), list_text(facts), self._dropped)

    def blank_state(self) -> StoredState:
        """A state with no facts, for a caller that fills it in Prolog."""
        stored = StoredState(self.new_id(), frozenset(), "[]", self._dropped)
        self._send([Example((stored,), "")])
        return stored

    def declared_texts(self, atoms: State) -> dict[Atom, str]:
        """Checks facts, and gives the text of those that the bias declares."""
        texts = {atom: self._texts.get(atom) or atom_text(atom) for atom in atoms}
        if undeclared := set(map(predicate_of, atoms)) - self._declared:
            self._ignore(undeclared)
            texts = {atom: texts[atom] for atom in atoms if predicate_of(atom) not in undeclared}
        if len(self._texts) > _MOST_TEXTS:
            self._texts.clear()
        for atom in texts:
            if atom not in self._texts and has_only_names(atom):
                self._texts[atom] = texts[atom]
        return texts

    def _ignore(self, predicates: set[Predicate]) -> None:
        first = not self.ignored
        self.ignored |= predicates
        if first:
            names = ", ".join(map(indicator, sorted(predicates)))
            warnings.warn(
                f"facts that {self.bias.name} does not declare with state/1 are ignored: {names}",
                RelRLWarning,
                stacklevel=2,
            )

    def ask(self, goal: str, *arguments: object) -> Any:
        return engine.ask(self.goal(goal, *arguments))

    def goal(self, name: str, *arguments: object) -> str:
        return f"{name}({','.join([self.module, *map(str, arguments)])})"

    def batches(
        self, examples: Sequence[Example], run: Callable[[str], _Answer], pace: Pace
    ) -> Iterator[_Answer]:
        """Runs a request on lists of examples."""
        start = 0
        while start < len(examples):
            batch = examples[start : start + pace.size]
            began = time.perf_counter()
            self._send(batch)
            answer = run(list_text([example.text for example in batch]))
            pace.adjust(len(batch), time.perf_counter() - began)
            yield answer
            start += len(batch)

    def _send(self, examples: Sequence[Example]) -> None:
        with engine.lock, uninterrupted:
            new = {s.id: s for e in examples for s in e.states + e.others if s.unsent is not None}
            if not new:
                return
            dropped = [self._dropped.popleft() for _ in range(len(self._dropped))]
            added = list_text([f"{number}-{state.unsent}" for number, state in new.items()])
            self.ask("relrl_store:update", dropped, added)
            for state in new.values():
                state.unsent = None
