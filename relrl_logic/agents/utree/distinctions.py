"""Stochastic sampling of the distinctions that a bias allows at a node."""

from collections import Counter
from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from relrl_logic.agents.utree.outcomes import Outcomes, steps_back
from relrl_logic.arrays import Ints
from relrl_logic.logic.constants import MOST_CONSTANTS, fillings
from relrl_logic.logic.language import Language, OpenTest
from relrl_logic.logic.query import Path, Test, joined, variable

_Item = TypeVar("_Item")

_VIEWS_FOR_CONSTANTS = 200
_NAMING_COST = 4.0


class Distinctions:
    """The candidates of one revision of one tree, whose instances have these `rows`."""

    def __init__(
        self,
        language: Language,
        outcomes: Outcomes,
        rows: Ints,
        size: int,
        random: np.random.Generator,
    ) -> None:
        self._language, self._outcomes, self._rows = language, outcomes, rows
        self._size, self._random = size, random
        self._own_modes = outcomes.store.vocabulary.own_modes
        self._constants: dict[object, list[Test]] = {}
        self._chains: dict[object, list[Test]] = {}
        self._names = self._naming_tests()

    def single(self, path: Path, rows: Ints) -> list[Test]:
        """Tests of one mode each: all of them, if they are no more than the sample size."""
        tests = self._filled(path, self._templates(path), rows)
        return self._drawn(tests + self._names, self._size)

    def chained(self, path: Path, length: int) -> list[Test]:
        """Conjunctions in which each test asks about a variable that an earlier one brought in.

        They are drawn link by link, so the space of all chains is never built. Nodes with the
        same scope share a draw, and so share its compiled form.
        """
        key = (self._language.candidates(path), tuple(t for t in path.tests if t.binds), length)
        if key not in self._chains:
            found = self._extended(path, (), len(path.types), length, self._size)
            self._chains[key] = list(dict.fromkeys(found))
        return self._chains[key]

    def allows(self, path: Path, test: Test) -> bool:
        """Whether no mode would be used more often than its limit."""
        modes = self._language.theory.bias.modes
        uses = Counter(mode for each in (*path.tests, test) for mode in each.modes)
        return all(uses[mode] <= (modes[mode].limit or uses[mode]) for mode in test.modes)

    def _extended(
        self, path: Path, chain: tuple[Test, ...], scope: int, length: int, draws: int
    ) -> list[Test]:
        if len(chain) == length:
            return [joined(chain)]
        fresh = range(scope, len(path.types))
        templates = [
            template
            for template in self._templates(path)
            if (test := template if isinstance(template, Test) else template.test) not in chain
            and (test.variables.intersection(fresh) if chain else test.binds)
        ]
        links = self._filled(path, self._drawn(templates, draws), self._rows)
        links = self._drawn([link for link in links if link not in chain], draws)
        shares = np.bincount(np.arange(draws) % (len(links) or 1))
        return [
            test
            for link, share in zip(links, self._random.permutation(shares).tolist(), strict=False)
            for test in self._extended(path.then(link), (*chain, link), scope, length, share)
        ]

    def _templates(self, path: Path) -> list[Test | OpenTest]:
        candidates = self._language.candidates(path)

        def possible(test: Test) -> bool:
            """No action has been taken in the present state yet."""
            return test.modes[0] < self._own_modes or 0 not in steps_back(test)

        ready: list[Test | OpenTest] = [test for test in candidates.ready if possible(test)]
        return ready + [waiting for waiting in candidates.open if possible(waiting.test)]

    def _filled(self, path: Path, templates: Sequence[Test | OpenTest], rows: Ints) -> list[Test]:
        tests = []
        for template in templates:
            if isinstance(template, Test):
                tests.append(template)
            elif rows is not self._rows and {"lower", "upper"}.intersection(template.kinds):
                tests += self._with_constants(path, template, rows)
            else:
                # Names are taken from all the rows, so that nodes share their compiled tests.
                binders = Path(path.head, tuple(test for test in path.tests if test.binds))
                key = (binders.context(template.probe.variables), template)
                if key not in self._constants:
                    self._constants[key] = self._with_constants(binders, template, self._rows)
                tests += self._constants[key]
        return tests

    def _with_constants(self, path: Path, template: OpenTest, rows: Ints) -> list[Test]:
        asked = [*path.context(template.probe.variables), template.probe]
        examples = self._outcomes.distinct_examples(asked, rows, _VIEWS_FOR_CONSTANTS, self._random)
        found = fillings(template.kinds, self._language.seen(path, template, examples))
        return sorted(map(template.filled, found), key=lambda test: test.text)

    def _naming_tests(self) -> list[Test]:
        """A lifted action's argument may matter by its name alone, as a direction does."""
        subjects, counts = np.unique(
            self._outcomes.data.row_subject[self._rows], return_counts=True
        )
        uses: Counter[Test] = Counter()
        for subject, count in zip(subjects.tolist(), counts.tolist(), strict=True):
            for place, name in enumerate(self._outcomes.store.subjects[subject][1:]):
                uses[Test((("=", variable(place), name),), cost=_NAMING_COST)] += count
        common = [test for test, count in uses.most_common(MOST_CONSTANTS) if count > 1]
        return sorted(common, key=lambda test: test.text)

    def _drawn(self, items: list[_Item], count: int) -> list[_Item]:
        if len(items) <= count:
            return items
        return [items[i] for i in np.sort(self._random.choice(len(items), count, replace=False))]
