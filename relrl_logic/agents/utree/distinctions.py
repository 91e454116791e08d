"""Stochastic sampling of the distinctions that a bias allows at a node."""

import itertools
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from operator import itemgetter

import numpy as np

from relrl_logic.agents.utree.outcomes import Outcomes
from relrl_logic.agents.utree.recalling import Recalling
from relrl_logic.arrays import Ints
from relrl_logic.logic.constants import MOST_CONSTANTS, fillings
from relrl_logic.logic.language import Language, OpenTest
from relrl_logic.logic.query import AT, LOCAL, VARIABLE, Path, Test, indices, joined, variable
from relrl_logic.logic.terms import Term, predicate_of, to_text

_VIEWS_FOR_CONSTANTS = 200
_NAMING_COST = 4.0
_WHOLE_UP_TO = 3

_Source = Callable[[Path], list[Test | OpenTest]]


class Sample:
    """Tests, in groups that tend to stay the same from node to node.

    One that is `shared` serves all the nodes with the same variables in scope.
    """

    def __init__(self, groups: list[list[Test]], *, shared: bool) -> None:
        self.groups, self.shared = groups, shared
        self._tests = set[Test]().union(*groups)

    def __len__(self) -> int:
        return len(self._tests)

    def __contains__(self, test: Test) -> bool:
        return test in self._tests


def _by_step(test: Test) -> Iterator[tuple[bool, tuple[Term, ...]]]:
    """Its runs of literals about one step, as if that were the present, and whether it is not."""
    steps = [x[1:] if isinstance(x, tuple) and x[0] == AT else (0, x) for x in test.literals]
    for offset, run in itertools.groupby(steps, key=itemgetter(0)):
        yield offset != 0, tuple(literal for _, literal in run)


def _test_of(template: Test | OpenTest) -> Test:
    return template if isinstance(template, Test) else template.test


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
        self._language, self._outcomes, self.rows = language, outcomes, rows
        self._size, self._random = size, random
        self._own_modes = outcomes.store.history_language.own_modes
        self._constants: dict[object, list[Test]] = {}
        self._facts = {signature.predicate for signature in language.theory.bias.states}
        self._unbound: dict[Test, list[tuple[Term, ...]]] = {}
        self._chains: dict[object, list[Test]] = {}
        self._linking: dict[object, list[Test | OpenTest]] = {}
        self._filled_links: dict[Test | OpenTest, list[Test]] = {}
        self._draws: dict[int, list[int]] = {}
        self._samples: dict[object, Sample] = {}
        self._recalling = Recalling(language, outcomes, size)
        self._names = self._naming_tests()

    def root(self, path: Path) -> Test | None:
        return self._language.root(path.head)

    def single(self, path: Path, rows: Ints) -> Sample:
        """Tests of one mode each.

        A space that is not much larger than a sample is taken whole: its outcomes are then
        remembered, which costs less than evaluating a new sample each time.
        """
        key = (self._language.candidates(path), tuple(test for test in path.tests if test.binds))
        if key in self._samples:
            return self._samples[key]
        templates = self._templates(path)
        ready = [template for template in templates if isinstance(template, Test)]
        waiting = [template for template in templates if isinstance(template, OpenTest)]
        groups = [ready, self._filled(path, waiting, rows), self._names]
        count = sum(map(len, groups))
        if count > _WHOLE_UP_TO * self._size:
            if count not in self._draws:
                self._draws[count] = sorted(self._random.choice(count, self._size, replace=False))
            tests = [test for group in groups for test in group]
            groups = [[tests[place] for place in self._draws[count]]]
        recalled = self._recalling.at(path)
        groups += [recalled.own, recalled.paired]
        sample = Sample(groups, shared=not any(template.has_threshold for template in waiting))
        if sample.shared:
            self._samples[key] = sample
        return sample

    def chained(self, path: Path, length: int) -> list[Test]:
        """Conjunctions in which each test asks about a variable that an earlier one brought in.

        They are drawn link by link, so the space of all chains is never built. Nodes with the
        same scope share a draw, and so share its compiled form.
        """
        key = (self._language.candidates(path), tuple(t for t in path.tests if t.binds), length)
        if key not in self._chains:
            scope = len(path.types)
            found = self._extended(self._templates, path, (), scope, length, self._size)
            if self._outcomes.recall.names:
                drawn = self._extended(self._lag_free, path, (), scope, length, self._size // 2)
                found += [chain for chain in drawn if self._outcomes.recall.registers([chain])]
            # Sorted, so that a space that is drawn whole compiles to the same packs each time.
            self._chains[key] = sorted(dict.fromkeys(found), key=lambda test: test.text)
        return self._chains[key]

    def without_lags(self, path: Path, chain: Test) -> list[Test]:
        """A test or chain, with tests about the whole past in place of those at a fixed lag."""
        if chain.steps_back == {0}:
            return []
        choices, types = [], path.then(chain).types
        for is_lagged, literals in _by_step(chain):
            end = max(indices(literals, VARIABLE), default=-1) + 1
            first = min(indices(literals, LOCAL), default=0)
            link = Test(literals, types[len(path.types) : end]).with_locals_from(-first)
            choices.append(self._recalling.forms(path, link) if is_lagged else [link])
            path = path.then(link)
        found = map(joined, itertools.islice(itertools.product(*choices), self._size))
        return [
            replace(test, modes=chain.modes, cost=max(test.cost, chain.cost))
            for test in dict.fromkeys(found)
        ]

    def allows(self, path: Path, test: Test) -> bool:
        """Whether no mode would be used more often than its limit."""
        modes = self._language.theory.bias.modes
        uses = Counter(mode for each in (*path.tests, test) for mode in each.modes)
        return all(uses[mode] <= (modes[mode].limit or uses[mode]) for mode in test.modes)

    def _extended(
        self,
        source: _Source,
        path: Path,
        chain: tuple[Test, ...],
        scope: int,
        length: int,
        draws: int,
    ) -> list[Test]:
        if len(chain) == length:
            return [joined(chain)]
        templates = list(self._next_links(source, path, scope))
        found: list[Test] = []
        # In turns, because a template may have no constants, and a link may lead nowhere.
        while templates and len(found) < draws:
            links: list[Test] = []
            while templates and len(links) < draws - len(found):
                template = templates.pop(self._random.integers(len(templates)))
                links += [link for link in self._links(path, template) if link not in chain]
            for done, place in enumerate(self._random.permutation(len(links)).tolist()):
                link, share = links[place], -(-(draws - len(found)) // (len(links) - done))
                if share:
                    found += self._extended(
                        source, path.then(link), (*chain, link), scope, length, share
                    )
        return found

    def _next_links(self, source: _Source, path: Path, scope: int) -> list[Test | OpenTest]:
        """Those that use a variable from `scope` on, or if there is none yet, bring one in."""
        key = source, self._language.candidates(path), scope
        if key not in self._linking:
            fresh = frozenset(range(scope, len(path.types)))
            self._linking[key] = [
                template
                for template in source(path)
                if (_test_of(template).variables & fresh if fresh else _test_of(template).binds)
            ]
        return self._linking[key]

    def _links(self, path: Path, template: Test | OpenTest) -> list[Test]:
        """Chains have too many contexts to seek constants in each, so none is used if possible."""
        if template in self._filled_links:
            return self._filled_links[template]
        if isinstance(template, Test) or not self._stands_alone(template.probe):
            return self._filled(path, [template], self.rows)
        probe = template.probe.unbound()
        if probe not in self._unbound:
            alone = replace(template, probe=probe)
            self._unbound[probe] = self._fillings(Path(path.head), alone, self.rows)
        return self._filled_links.setdefault(
            template, [*map(template.filled, self._unbound[probe])]
        )

    def _stands_alone(self, probe: Test) -> bool:
        """Whether a fact is the first to use each variable. A rule may need its value."""
        bound: set[int] = set()
        for literal in probe.literals:
            goal = literal[2] if isinstance(literal, tuple) and literal[0] == AT else literal
            if isinstance(goal, tuple) and predicate_of(goal) in self._facts:
                bound |= indices([goal], VARIABLE)
            elif not indices([goal], VARIABLE) <= bound:
                return False
        return True

    def _templates(self, path: Path) -> list[Test | OpenTest]:
        candidates = self._language.candidates(path)

        def possible(test: Test) -> bool:
            """No action has been taken in the present state yet."""
            return test.modes[0] < self._own_modes or 0 not in test.steps_back

        ready: list[Test | OpenTest] = [test for test in candidates.ready if possible(test)]
        return ready + [waiting for waiting in candidates.open if possible(waiting.test)]

    def _lag_free(self, path: Path) -> list[Test | OpenTest]:
        present = [
            template for template in self._templates(path) if _test_of(template).steps_back == {0}
        ]
        return [*present, *self._recalling.at(path).own]

    def _filled(self, path: Path, templates: Sequence[Test | OpenTest], rows: Ints) -> list[Test]:
        tests = []
        for template in templates:
            if isinstance(template, Test):
                tests.append(template)
            elif rows is not self.rows and template.has_threshold:
                tests += self._with_constants(path, template, rows)
            else:
                # Names are taken from all the rows, so that nodes share their compiled tests.
                binders = Path(path.head, tuple(test for test in path.tests if test.binds))
                key = (binders.context(template.probe.variables), template)
                if key not in self._constants:
                    self._constants[key] = self._with_constants(binders, template, self.rows)
                tests += self._constants[key]
        return tests

    def _with_constants(self, path: Path, template: OpenTest, rows: Ints) -> list[Test]:
        return [template.filled(constants) for constants in self._fillings(path, template, rows)]

    def _fillings(self, path: Path, template: OpenTest, rows: Ints) -> list[tuple[Term, ...]]:
        asked = [*path.context(template.probe.variables), template.probe]
        examples = self._outcomes.distinct_examples(asked, rows, _VIEWS_FOR_CONSTANTS, self._random)
        found = fillings(template.kinds, self._language.seen(path, template, examples))
        return sorted(found, key=lambda constants: to_text(("k", *constants)))

    def _naming_tests(self) -> list[Test]:
        """A lifted action's argument may matter by its name alone, as a direction does."""
        subjects, counts = np.unique(self._outcomes.data.row_subject[self.rows], return_counts=True)
        uses: Counter[Test] = Counter()
        for subject, count in zip(subjects.tolist(), counts.tolist(), strict=True):
            for place, name in enumerate(self._outcomes.store.subjects[subject][1:]):
                uses[Test((("=", variable(place), name),), cost=_NAMING_COST)] += count
        common = [test for test, count in uses.most_common(MOST_CONSTANTS) if count > 1]
        return sorted(common, key=lambda test: test.text)
