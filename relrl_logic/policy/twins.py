"""Objects that no test can tell apart in a state, as the lone blocks on a floor are."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence, Sized

from relrl_logic.data.symmetry import Symmetry
from relrl_logic.logic.query import Path, subterms
from relrl_logic.logic.terms import State

_ACTIONS_PER_FACT = 2


def worth_finding(state: State, actions: Sized) -> bool:
    """Reading a fact to find twins costs about as much as trying an action."""
    return len(actions) > _ACTIONS_PER_FACT * len(state)


class Twins(Symmetry):
    """Two objects are twins if swapping them leaves all that the bias can see as it was."""

    def of(self, states: Sequence[State], paths: Iterable[Path]) -> dict[str, int]:
        """A number for each object that has a twin. Those that the paths name have none."""
        roles: defaultdict[str, set[Hashable]] = defaultdict(set)
        for moment, state in enumerate(states):
            ranks = self._ranks(state)
            for fact, shape in self._shapes_of("fact", state).items():
                kind, objects = (moment, shape.kind, *ranks.get(fact, ())), shape.objects
                for place, name in enumerate(objects):
                    roles[name].add((kind, objects[:place], objects[place + 1 :]))
        tests = {test for path in paths for test in path.tests}
        named = {part for test in tests for x in test.literals for part in subterms(x)}
        alike = defaultdict(list)
        for name in roles.keys() - named:
            alike[frozenset(roles[name])].append(name)
        families = [names for names in alike.values() if len(names) > 1]
        return {name: number for number, names in enumerate(families) for name in names}
