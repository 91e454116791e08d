"""The design matrix of a linear model: the bias's tests and quantities on every pair."""

import itertools
import math
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from relrl_logic.arrays import Bools, Floats, Ints
from relrl_logic.data.experience import Experience
from relrl_logic.data.graph import StateGraph
from relrl_logic.logic.quantities import QuantityTable, quantities_in, quantity_in
from relrl_logic.logic.query import Path, Test
from relrl_logic.settings import Settings

_CUTS = 6
_PAIRS_AT_A_TIME = 2000


class Block(NamedTuple):
    """The features of one action predicate's pairs, or of the states themselves."""

    columns: Any
    """By row and feature, between 0 and 1. The first feature is always 1."""
    state: Ints
    size: Floats
    """How many actions each row stands for."""
    pairs: Ints | None


class _Group(NamedTuple):
    """The features that are tried on those rows of a table which pass `path`."""

    path: Path
    tests: list[Test]
    quantities: list[Test]


def design_of(experience: Experience, settings: Settings) -> list[Block]:
    graph = experience.graph
    state_of, counts = graph.state_of(), np.array(graph.sizes, np.float64)
    states = np.arange(len(graph.states))
    tables = [(t, p, list(_groups(t, settings))) for t, p in experience.tables() if len(p)]
    if experience.theory.bias.tabled:
        # All that is asked of a state is asked while Prolog still has that state's tables.
        for first in range(0, len(state_of), _PAIRS_AT_A_TIME):
            for table, pairs, groups in tables:
                rows = np.arange(*np.searchsorted(pairs, [first, first + _PAIRS_AT_A_TIME]))
                for group in groups:
                    _evaluated(table, group, rows)
    blocks = [Block(_distinct(_totals(graph), len(states)), states, np.ones(len(states)), None)]
    for table, pairs, groups in tables:
        columns = (column for group in groups for column in _features(table, group))
        blocks.append(Block(_distinct(columns, len(pairs)), state_of[pairs], counts[pairs], pairs))
    return blocks


def _distinct(columns: Iterator[Any], rows: int) -> Any:
    kept = {b"": np.ones(rows, np.bool_)}
    for column in columns:
        if (low := column.min()) < (high := column.max()):
            if column.dtype == np.bool_:
                kept.setdefault(np.packbits(column ^ column[0]).tobytes(), column)
            else:
                scaled = ((column - low) / (high - low)).astype(np.float32)
                kept.setdefault(scaled.tobytes(), scaled)
    return np.stack(list(kept.values()), axis=1, dtype=np.float32)


def _is_moderate(value: object) -> bool:
    return isinstance(value, int | float) and abs(value) < 1e100


def _totals(graph: StateGraph) -> Iterator[Any]:
    """How many facts each predicate has, and the sums of their numbers."""
    tallies = [Counter(fact[0] for fact in each.state.facts) for each in graph.states]
    some = graph.states[:: len(graph.states) // 100 + 1]
    numeric = {f[0] for each in some for f in each.state.facts if _is_moderate(f[-1])}
    for name in sorted(set().union(*tallies)):
        counts = np.array([tally[name] for tally in tallies])
        yield counts
        yield counts > 0
    for name in sorted(numeric):
        ends = ([f[-1] for f in each.state.facts if f[0] == name] for each in graph.states)
        yield np.array([math.fsum(filter(_is_moderate, own)) for own in ends])


def _groups(table: QuantityTable, settings: Settings) -> Iterator[_Group]:
    """The tests on an action's arguments, then those on the variables that these bind, and so on.

    Each depth is taken whole, or not at all.
    """
    top, root = Path(table.head), table.language.root(table.head)
    level, room = [top], settings.max_features
    if root:
        always = table.holds(top, root, np.arange(len(table))).all()
        level = [top.then(root)] if always else [top, top.then(root)]
    for depth in itertools.count():
        tests = {path: _new_tests(table, path, depth > 0) for path in level}
        room -= sum(map(len, tests.values()))
        if not tests or (depth and room < 0):
            return
        for path, own in tests.items():
            plain = [test for test in own if not quantity_in(test, len(path.types))]
            yield _Group(path, plain, quantities_in(own, path))
        level = [path.then(test) for path, own in tests.items() for test in own if test.binds]


def _new_tests(table: QuantityTable, path: Path, on_last_binder: bool) -> list[Test]:
    """One threshold stands for all those on its quantity."""
    language, size = table.language, len(path.types)
    candidates = language.candidates(path)
    new = range(size - len(path.tests[-1].binds), size) if on_last_binder else None
    tests = [t for t in candidates.ready if new is None or not t.variables.isdisjoint(new)]
    for each in candidates.open:
        if new is None or not each.test.variables.isdisjoint(new):
            tests += table.completed(path, each)
    return list({quantity_in(test, size) or test: test for test in tests}.values())


def _evaluated(table: QuantityTable, group: _Group, rows: Ints) -> tuple[Ints, Bools, Floats]:
    """The rows that pass the path, with the outcomes of the tests and the quantities' values."""
    path, tests, quantities = group
    rows = table.passing(path, rows)
    return (
        rows,
        table.outcomes(path, tests, rows).some,
        table.ranges(path, quantities, rows)[..., 0],
    )


def _features(table: QuantityTable, group: _Group) -> Iterator[Any]:
    rows, outcomes, numbers = _evaluated(table, group, np.arange(len(table)))
    for column in itertools.chain(outcomes.T, *map(_coded, numbers.T)):
        whole = np.zeros(len(table), column.dtype)
        whole[rows] = column
        yield whole


def _coded(values: Floats) -> Iterator[Any]:
    """Whether there is a number, the number, and whether it is above each of some quantiles."""
    known = np.isfinite(values)
    if known.any():
        yield known
        yield np.where(known, values, values[known].min())
        cuts = np.unique(values[known])[:-1]
        if len(cuts) > _CUTS:
            cuts = np.quantile(values[known], np.linspace(0, 1, _CUTS + 2)[1:-1], method="lower")
        yield from (values > cut for cut in cuts)
