"""Tests compiled into Prolog clauses, and run on many examples at once."""

import weakref
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from relrl_logic.arrays import Bools, Floats, Ints
from relrl_logic.logic import engine
from relrl_logic.logic.query import Head, Path, Test, listed
from relrl_logic.logic.terms import Term, from_json, list_text, to_text
from relrl_logic.logic.theory import Example, Pace, Theory


class Outcomes(NamedTuple):
    """Rows are examples and columns tests. The solutions are those of the tests' context."""

    some: Bools
    """The test holds under some solution."""
    every: Bools
    """It holds under every solution, so its negation holds under none."""
    unique: Bools
    """For each example, whether there was at most one solution."""


class _Compiled:
    def __init__(self, theory: Theory, goal: str, *arguments: str) -> None:
        self._theory = theory
        self._id = theory.new_id()
        self._pace = Pace()
        weakref.finalize(self, engine.postpone, theory.goal("relrl_evaluate:forget", self._id))
        theory.ask(goal, self._id, *arguments)


class Pack(_Compiled):
    """Tests that share a context, which runs once for all of them."""

    def __init__(
        self, theory: Theory, head: Head, context: Sequence[Test], tests: Sequence[Test]
    ) -> None:
        super().__init__(
            theory, "relrl_evaluate:compile_pack", head.text, listed(context), listed(tests)
        )
        self._width = len(tests)

    def run(self, examples: Sequence[Example]) -> Outcomes:
        parts = [
            self._reduced(raw) for raw in self._theory.batches(examples, self._request, self._pace)
        ]
        if len(parts) == 1:
            return parts[0]
        return Outcomes(*map(np.concatenate, zip(self._reduced(b""), *parts, strict=True)))

    def _request(self, batch: str) -> bytes:
        return engine.ask_bytes(self._theory.goal("relrl_evaluate:run_pack", self._id, batch))

    def _reduced(self, raw: bytes) -> Outcomes:
        rows = np.frombuffer(raw, np.uint8).reshape(-1, self._width + 1)
        bits = rows[:, 1:].view(np.bool_)
        starts = np.flatnonzero(rows[:, 0] != ord("m"))
        if len(starts) == len(rows):
            return Outcomes(bits, bits, np.ones(len(rows), np.bool_))
        return Outcomes(
            np.logical_or.reduceat(bits, starts),
            np.logical_and.reduceat(bits, starts),
            np.diff(starts, append=len(rows)) == 1,
        )


class Router(_Compiled):
    """A whole tree as one clause, which gives the number of an example's leaf."""

    def __init__(self, theory: Theory, head: Head, tree: str) -> None:
        super().__init__(theory, "relrl_evaluate:compile_router", head.text, tree)

    def run(self, examples: Sequence[Example]) -> Ints:
        batches = self._theory.batches(
            examples,
            lambda batch: self._theory.ask("relrl_evaluate:run_router", self._id, batch),
            self._pace,
        )
        return np.array([leaf for batch in batches for leaf in batch], np.intp)


class Meter(_Compiled):
    """Tests that each put a number in their hole."""

    def __init__(self, theory: Theory, head: Head, tests: Sequence[Test]) -> None:
        super().__init__(theory, "relrl_evaluate:compile_meter", head.text, listed(tests))
        self._width = len(tests)

    def run(self, examples: Sequence[Example]) -> Floats:
        """By example and test: the greatest number and the least, or NaN if there is none."""
        batches = self._theory.batches(
            examples,
            lambda batch: self._theory.ask("relrl_evaluate:run_router", self._id, batch),
            self._pace,
        )
        readings = [np.nan if each == "none" else each for batch in batches for each in batch]
        return np.array(readings, np.float64).reshape(len(examples), self._width, 2)


def solutions(
    theory: Theory,
    head: Head,
    tests: Sequence[Test],
    wanted: Sequence[Term],
    examples: Sequence[Example],
    most: int,
) -> list[list[tuple[Any, ...]]]:
    """For each example, distinct values of `wanted` among the joint solutions of `tests`."""
    arguments = (head.text, listed(tests), list_text(map(to_text, wanted)), most)
    batches = theory.batches(
        examples, lambda batch: theory.ask("relrl_evaluate:solutions", *arguments, batch), Pace()
    )
    return [[from_json(values)[1:] for values in each] for batch in batches for each in batch]


def grouped(
    path: Path, tests: Sequence[Test], settled: frozenset[int] = frozenset()
) -> dict[tuple[Test, ...], list[Test]]:
    """Tests by the part of the path that they have to be run with."""
    contexts: dict[frozenset[int], tuple[Test, ...]] = {}
    groups: dict[tuple[Test, ...], list[Test]] = {}
    inner = frozenset(path.binders)
    for test in tests:
        used = test.variables & inner
        if used not in contexts:
            contexts[used] = path.context(used, settled)
        groups.setdefault(contexts[used], []).append(test)
    return groups
