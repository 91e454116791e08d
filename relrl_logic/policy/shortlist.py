"""Following a policy when very many actions are on offer.

The tests of a rule that concern one argument are run once for each object, not for each action.
Only the actions whose arguments all pass are then tried in full.
"""

from collections.abc import Mapping, Sequence
from operator import itemgetter
from typing import Any

from relrl_logic.logic.packs import Pack
from relrl_logic.logic.query import Head, Path, Test, joined
from relrl_logic.logic.terms import Atom, Predicate
from relrl_logic.logic.theory import Example, StoredState, Theory
from relrl_logic.trees.forest import by_predicate

_CHUNK = 256


def _about_one_argument(path: Path, argument: int) -> list[Test]:
    """Tests that the rule implies, and that need no other argument."""
    unknown = set(range(len(path.head.types))) - {argument}
    kept = []
    for position, test in enumerate(path.tests):
        if test.variables & unknown:
            unknown.update(index for index, place in path.binders.items() if place == position)
        else:
            kept.append(test)
    return kept if any(argument in test.variables for test in kept) else []


class _Offer:
    """The actions of one predicate, and the distinct values of each argument."""

    def __init__(self, actions: Sequence[Atom]) -> None:
        self.actions = actions
        self._values: dict[int, list[Any]] = {}

    def values(self, argument: int) -> list[Any]:
        if argument not in self._values:
            self._values[argument] = list(
                dict.fromkeys(map(itemgetter(argument + 1), self.actions))
            )
        return self._values[argument]


class Shortlist:
    def __init__(self, theory: Theory, heads: Sequence[Head], rules: Sequence[Path]) -> None:
        def pack(head: Head, tests: Sequence[Test]) -> Pack:
            return Pack(theory, head, [], [joined(tests)])

        self._heads = {head.predicate: head for head in heads}
        self._rules = [
            (
                rule.head,
                {
                    argument: pack(rule.head, tests)
                    for argument in range(len(rule.head.types))
                    if (tests := _about_one_argument(rule, argument))
                },
                pack(rule.head, rule.tests),
            )
            for rule in rules
        ]

    def choose(self, state: StoredState, actions: Sequence[Atom]) -> Atom:
        offers = self._offers(actions)
        for head, filters, whole in self._rules:
            offer = offers.get(head.predicate, _Offer([]))
            for argument, pack in filters.items():
                values = offer.values(argument)
                probes = [(head.name, *[value] * len(head.types)) for value in values]
                passed = set(_passing(pack, state, probes, values))
                if len(passed) < len(values):
                    place = argument + 1
                    offer = _Offer(
                        [a for a in offer.actions if a[place] in passed] if passed else []
                    )
            for start in range(0, len(offer.actions), _CHUNK):
                chunk = offer.actions[start : start + _CHUNK]
                if found := _passing(whole, state, chunk, chunk):
                    chosen: Atom = found[0]
                    return chosen
        return actions[0]

    def _offers(self, actions: Sequence[Atom]) -> Mapping[Predicate, _Offer]:
        if set(map(type, actions)) == {tuple} and len(set(map(len, actions))) == 1:
            ((head, _),) = by_predicate(actions[:1], self._heads)
            if list(map(itemgetter(0), actions)).count(head.name) == len(actions):
                return {head.predicate: _Offer(actions)}
        return {
            head.predicate: _Offer([actions[position] for position in positions])
            for head, positions in by_predicate(actions, self._heads)
        }


def _passing(
    pack: Pack, state: StoredState, atoms: Sequence[Atom], items: Sequence[Any]
) -> list[Any]:
    holds = pack.run([Example.of((state,), atom) for atom in atoms]).some[:, 0]
    return [item for item, passed in zip(items, holds.tolist(), strict=True) if passed]
