"""What sampled states say of their predicates: sizes and keys."""

from collections.abc import Sequence

from relrl_logic.logic.terms import Predicate
from relrl_logic.queries.facts import Access, Facts, access


class Statistics:
    def __init__(self, states: Sequence[Facts]) -> None:
        self.states = states
        # Sizes matter where problems are large.
        self.largest = sorted(states, key=_size)[len(states) // 2 :]
        self.reach: dict[str, float] = {}
        """For each map, how many places one leads to."""
        self._fanouts: dict[Access, tuple[float, int]] = {}

    def fanout(self, predicate: Predicate, known: tuple[int, ...]) -> float:
        """How many facts to expect for given values at the `known` positions."""
        return self._fanout(access(predicate, known))[0]

    def is_key(self, predicate: Predicate, known: tuple[int, ...]) -> bool:
        """Whether the values at the `known` positions always determine the rest."""
        return self._fanout(access(predicate, known))[1] <= 1

    def _fanout(self, way: Access) -> tuple[float, int]:
        if way not in self._fanouts:
            rows = sum(len(state.rows(way.predicate)) for state in self.largest)
            keys = sum(max(len(state[way]), 1) for state in self.largest)
            indexes = {id(state[way]): state[way] for state in self.states}.values()
            most = max((len(each) for index in indexes for each in index.values()), default=0)
            self._fanouts[way] = rows / max(keys, 1), most
        return self._fanouts[way]


def _size(state: Facts) -> int:
    return len(state.atoms) + (0 if state.fixed is None else len(state.fixed.atoms))
