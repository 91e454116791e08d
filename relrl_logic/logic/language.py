"""The candidate tests at a node, from the refinement operator in Prolog."""

import re
import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from typing import Any

from relrl_logic.errors import RelRLError, RelRLWarning
from relrl_logic.logic.constants import THRESHOLDS, fillings
from relrl_logic.logic.packs import solutions
from relrl_logic.logic.query import HOLE, LOCAL, VARIABLE, Head, Path, Test, subterms
from relrl_logic.logic.terms import Term, from_json, list_text, quote
from relrl_logic.logic.theory import Example, Theory

_MOST_SAMPLED = 1024
_MOST_SOLUTIONS = 64
_MOST_REMEMBERED = 256
_NUMERAL = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")


@dataclass(frozen=True)
class OpenTest:
    """A test that waits for data: for constants, or to see that its variables are numbers."""

    test: Test
    probe: Test
    kinds: tuple[str, ...]

    @property
    def has_threshold(self) -> bool:
        return any(kind in THRESHOLDS for kind in self.kinds)

    def filled(self, constants: Sequence[Term]) -> Test:
        test = self.test.mapped(HOLE, constants.__getitem__)
        return replace(test, cost=test.cost + 0.5 * len(constants))


@dataclass(frozen=True, eq=False)
class Candidates:
    ready: tuple[Test, ...]
    open: tuple[OpenTest, ...]


def _cost(literals: Sequence[Term], binds: Sequence[str], equalities: int) -> float:
    """Numbers, then named objects, are the least likely to carry over to larger worlds."""
    cost = 1 + 0.15 * (len(literals) - 1) + 0.1 * len(binds) - 0.04 * equalities
    for literal in literals:
        for part in list(subterms(literal))[1:]:
            if isinstance(part, int | float):
                cost += 1.0
            elif isinstance(part, str):
                cost += 0.02
            elif part[0] == LOCAL:
                cost += 0.01
    return cost


class Language:
    """Each mode is tried at every time offset of the head."""

    def __init__(self, theory: Theory) -> None:
        self.theory = theory
        self._remembered: dict[Any, Candidates] = {}
        self._checked: set[Any] = set()

    @cached_property
    def _root(self) -> Test | None:
        reply = self.theory.ask("relrl_refine:root_test")
        return Test(from_json(reply[0])[1:], tuple(reply[1]), cost=0.01) if reply else None

    def root(self, head: Head) -> Test | None:
        """The test that root/1 declares, with its variables numbered after the head's."""
        if self._root is None:
            return None
        return self._root.mapped(VARIABLE, lambda n: (VARIABLE, n + len(head.types)))

    def candidates(self, path: Path) -> Candidates:
        uses = Counter(mode for test in path.tests for mode in test.modes)
        modes = self.theory.bias.modes
        spent = tuple(m for m in sorted(uses) if uses[m] >= (modes[m].limit or float("inf")))
        key = (path.types, spent, path.head.offsets)
        if key not in self._remembered:
            if len(self._remembered) >= _MOST_REMEMBERED:
                del self._remembered[next(iter(self._remembered))]
            self._remembered[key] = self._refined(*key)
        return self._remembered[key]

    def _refined(
        self, types: tuple[str, ...], spent: tuple[int, ...], offsets: tuple[int, ...]
    ) -> Candidates:
        reply = self.theory.ask(
            "relrl_refine:refinements", list_text(map(quote, types)), list(spent)
        )
        ready: dict[Test, None] = {}
        waiting: dict[OpenTest, None] = {}
        for mode, body, binds, probe, kinds, equalities in reply:
            literals = from_json(body)[1:]
            test = Test(literals, tuple(binds), (mode,), _cost(literals, binds, equalities))
            for offset in offsets:
                if len(probe) > 1:
                    asked = Test(from_json(probe)[1:]).at(offset)
                    waiting.setdefault(OpenTest(test.at(offset), asked, tuple(kinds)))
                else:
                    ready.setdefault(test.at(offset))
        return Candidates(tuple(ready), tuple(waiting))

    def seen(
        self, path: Path, test: OpenTest, examples: Sequence[Example]
    ) -> list[tuple[Any, ...]]:
        """The constants that fit the holes, as often as they occur in a sample of the examples."""
        most = _MOST_SAMPLED if "constant" in test.kinds else _MOST_SAMPLED // 4
        # An odd stride seldom falls in step with the actions of consecutive states.
        sample = examples[:: (len(examples) // most) | 1]
        tests = [*path.context(test.probe.variables), test.probe]
        holes = [(HOLE, index) for index in range(len(test.kinds))]
        found = solutions(self.theory, path.head, tests, holes, sample, _MOST_SOLUTIONS)
        if not any(found):
            self._check_numerals(path, test, sample)
        return [constants for each in found for constants in each]

    def _may_name_objects(self, types: set[str], sample: Sequence[Example]) -> bool:
        """Whether actions act on things of these types, and the mode has real numbers besides."""
        bias = self.theory.bias
        acted_on = {kind for action in bias.actions for kind in action.types}
        facts = (fact for example in sample for state in example.states for fact in state.facts)
        return all(any(bias.compatible(a, b) for b in acted_on) for a in types) and any(
            isinstance(part, Real) for fact in facts for part in fact
        )

    def _check_numerals(self, path: Path, test: OpenTest, sample: Sequence[Example]) -> None:
        """A comparison skips variables that hold no numbers, but `"3"` is surely meant as one."""
        guards = [x for x in test.probe.literals if isinstance(x, tuple) and x[0] == "number"]
        compared = [guard[1] for guard in guards if guard[1][0] == VARIABLE]
        key = (test.test.modes, *(path.types[index] for _, index in compared))
        if not compared or key in self._checked:
            return
        tests = [*path.context(test.probe.variables), Test(())]
        found = solutions(self.theory, path.head, tests, compared, sample[:8], 1)
        values = [value for each in found for row in each for value in row]
        if values and all(isinstance(value, str) and _NUMERAL.fullmatch(value) for value in values):
            mode = self.theory.bias.modes[test.test.modes[0]]
            problem = (
                f"{mode.file}:{mode.line}: rmode({mode.text}) compares numbers, but is given the "
                f"text {values[0]!r}: in a fact, a number is an int or a float, not a str"
            )
            types = {path.types[index] for _, index in compared}
            if not (all(map(str.isdigit, values)) and self._may_name_objects(types, sample)):
                raise RelRLError(problem)
            warnings.warn(problem, RelRLWarning, stacklevel=2)
        if values:
            self._checked.add(key)

    def completed(self, path: Path, test: OpenTest, examples: Sequence[Example]) -> list[Test]:
        """An open candidate, with constants from the examples."""
        seen = self.seen(path, test, examples)
        return [test.filled(constants) for constants in fillings(test.kinds, seen)]
