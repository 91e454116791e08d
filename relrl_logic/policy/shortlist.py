"""Following a policy when very many actions are on offer.

The tests of a rule that concern one argument are run once for each object, not for each action.
Only the actions whose arguments all pass are then tried in full.
"""

from collections.abc import Sequence
from functools import partial

from relrl_logic.logic.packs import Pack
from relrl_logic.logic.query import Head, Path, Test, joined
from relrl_logic.logic.terms import Atom
from relrl_logic.logic.theory import Example, StoredState, Theory
from relrl_logic.policy.offers import chunks, offers_of
from relrl_logic.policy.sieve import apart_from_others
from relrl_logic.policy.twins import Twins, worth_finding


def _about_one_argument(path: Path, argument: int) -> list[Test]:
    """Tests that the rule implies, and that need no other argument."""
    kept = apart_from_others(path, argument)
    return kept if any(argument in test.variables for test in kept) else []


class Shortlist:
    def __init__(self, theory: Theory, heads: Sequence[Head], rules: Sequence[Path]) -> None:
        def pack(head: Head, tests: Sequence[Test]) -> Pack:
            return Pack(theory, head, [], [joined(tests)])

        self._heads = {head.predicate: head for head in heads}
        self._twins, self._paths = Twins(theory.bias), rules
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
        offers = dict(offers_of(actions, self._heads, partial(Example.of, (state,))))
        if worth_finding(state.facts, actions):
            twins = self._twins.of([state.facts], self._paths)
            for offer in offers.values():
                offer.merge(twins)
        for head, filters, whole in self._rules:
            if head not in offers:
                continue
            offer, rows = offers[head], offers[head].rows
            for argument, pack in filters.items():
                rows = rows[offer.outcomes(pack, argument, rows)[0]]
            for chunk in chunks(rows):
                if len(found := chunk[whole.run(offer.examples(chunk)).some[:, 0]]):
                    return actions[int(found[0])]
        return actions[0]
