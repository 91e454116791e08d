"""A policy's program in a Prolog module of its own. See prolog/policy/."""

import warnings
from collections.abc import Iterable, Set
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from relrl_logic.errors import PrologError, RelRLError, RelRLWarning
from relrl_logic.logic import engine
from relrl_logic.logic.program import Program
from relrl_logic.logic.terms import Atom, Predicate, indicator, list_text, quote
from relrl_logic.policy.facts import Facts

MOST_INFERENCES = 100_000_000
"""For one decision: several seconds."""

_MOST_TRACED = 5_000_000


class Entry(NamedTuple):
    """A clause that can choose."""

    text: str
    place: str
    rule: int | None
    """Its position among the rules, or None for the last resort."""


def near_miss(predicate: Predicate, others: Iterable[Predicate]) -> Predicate | None:
    """One of `others` that differs in its arity alone, or by one letter."""
    name = predicate[0]
    for other in sorted(others):
        blocks = SequenceMatcher(None, name, other[0]).get_matching_blocks()
        slips = max(len(name), len(other[0])) - sum(block.size for block in blocks)
        # Short or numbered names are often one letter apart by design.
        wordy = len(name) > 3 and not any(map(str.isdigit, name))
        if slips == 0 or (slips == 1 and other[1] == predicate[1] and wordy):
            return other
    return None


class Runner:
    def __init__(self, program: Program, trusted: bool | None, *, traced: bool = False) -> None:
        self._program, self._trusted, self._traced = program, trusted, traced
        engine.load_part("policy/running")
        flags = ",".join("inert" if f is None else str(f).lower() for f in (trusted, traced))
        self._module, (entries, unknowns, defined, remembers, draws) = program.load(
            "policy",
            lambda module, sources: f"relrl_policy_loading:load_policy({module},{flags},{sources})",
        )
        self.module = self._module.name
        self.remembers, self.draws = bool(remembers), bool(draws)
        self.entries = [
            Entry(program.text_of(file)[start:end], f"{file}:{line}", rule)
            for number, (kind, file, line, start, end) in enumerate(entries)
            for rule in [None if kind == "last_resort" else number]
        ]
        self.unknowns = {(name, arity): f"{file}:{line}" for name, arity, file, line in unknowns}
        """Where the program first calls each predicate that it neither defines nor declares."""
        self._defined = [(name, arity) for name, arity in defined]
        self._facts = Facts(self._storage)
        self._in_step = False
        self._checked = False
        self._shown: object = None

    def _storage(self, predicate: Predicate) -> str:
        name, arity = predicate
        return str(engine.ask(f"relrl_policy_facts:storage({self.module},{quote(name)},{arity})"))

    def unsupplied(self) -> dict[Predicate, str]:
        stored = {(store, arity) for (_, arity), store in self._facts.stores.items()}
        return {each: place for each, place in self.unknowns.items() if each not in stored}

    def ask(
        self, state: Set[Atom], question: str, touched: Iterable[Atom] | None = None
    ) -> list[Any]:
        """`touched` has all that changed in this very set since it was last asked about."""
        if self._trusted is None:
            raise RelRLError("this policy was loaded only to be shown, so it cannot act")
        with engine.lock:
            reply = self._request(state, question, touched)
        if not self._checked:
            self._checked = True
            self._warn_of_misspellings()
        if reply[0] == "error":
            raise PrologError(self._located(state, question, *reply[1:3]))
        return reply

    def _request(
        self, state: Set[Atom], question: str, touched: Iterable[Atom] | None
    ) -> list[Any]:
        # After an interrupt, or a program that changes facts, Prolog's copy is unknown.
        fresh = not self._in_step or self.remembers
        self._in_step = False
        changes = [self._facts.clear()] if fresh else []
        changes += self._facts.become(state, None if fresh or state is not self._shown else touched)
        limit = _MOST_TRACED if self._traced else MOST_INFERENCES
        reply: list[Any] = engine.ask(
            f"relrl_policy_running:request({self.module},{limit},{list_text(changes)},{question})"
        )
        self._in_step, self._shown = True, state
        return reply

    def _located(self, state: Set[Atom], question: str, cause: str, rule: str) -> str:
        """Runs the question again, slowly, to find the very clause that went wrong."""
        traced = Runner(self._program, self._trusted, traced=True)
        match traced._request(state, question, None):
            case ["error", _, same, goal] if same == rule and goal and goal != rule:
                return f"{goal}: {cause} (reached from the rule at {rule})"
        return f"{rule or self.entries[0].place}: {cause}"

    def _warn_of_misspellings(self) -> None:
        for predicate, place in self.unsupplied().items():
            if other := near_miss(predicate, [*self._facts.stores, *self._defined]):
                warnings.warn(
                    f"{place}: {indicator(predicate)} has no clauses and no facts, so it is "
                    f"false. Did you mean {indicator(other)}? If not, declare it dynamic",
                    RelRLWarning,
                    stacklevel=4,
                )
