"""Storing the large states that an agent acts in, one after another.

Most of such a state is the same as the last, so only the predicates that changed are sent again.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from relrl_logic.logic import engine
from relrl_logic.logic.terms import Atom, Predicate, State, as_state, list_text, predicate_of, quote
from relrl_logic.logic.theory import StoredState, Theory

_LARGE = 64


class Viewer:
    def __init__(self, theory: Theory) -> None:
        self._theory = theory
        self._last: StoredState | None = None
        self._stored: StoredState | None = None
        self._texts: dict[Predicate, dict[Atom, str]] = {}

    @contextmanager
    def showing(self, state: State) -> Iterator[StoredState]:
        """The result is good only inside the block."""
        state = as_state(state)
        # Tables are keyed by a state's id, so with them a stored state must never change.
        if len(state) < _LARGE or self._theory.bias.tabled:
            self._last = self._theory.store(state)  # kept, in case it is asked about again
            yield self._last
        else:
            with engine.lock:
                yield self._changed_to(state)

    def _changed_to(self, state: State) -> StoredState:
        theory = self._theory
        stored = self._stored or theory.blank_state()
        added = theory.declared_texts(state - stored.facts)
        removed = stored.facts - state
        # An interrupt must not leave Prolog and this record at odds.
        texts = self._texts if self._stored else {}
        self._stored = None
        changed = set(map(predicate_of, [*added, *removed]))
        for atom in removed:
            texts.get(predicate_of(atom), {}).pop(atom, None)
        for atom, text in added.items():
            texts.setdefault(predicate_of(atom), {})[atom] = text
        facts = [
            f"f({quote(name)},{arity},{list_text(sorted(texts[name, arity].values()))})"
            for name, arity in changed & texts.keys()
        ]
        theory.ask("relrl_store:replace", stored.id, list_text(facts))
        stored.facts, self._texts, self._stored = state, texts, stored
        return stored
