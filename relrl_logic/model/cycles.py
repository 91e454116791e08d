"""Relations that have never had a cycle. Recursive rules may loop in a state where one does."""

from relrl_logic.logic.bias import Bias
from relrl_logic.logic.terms import State, Term
from relrl_logic.serial import Kept, Stateful


class Acyclic(Stateful):
    names: Kept[list[str]]

    def __init__(self, bias: Bias) -> None:
        self.names = [
            fact.name
            for fact in bias.states
            if len(fact.types) == 2 and bias.compatible(*fact.types)
        ]

    def observe(self, facts: State) -> None:
        self.names = [name for name in self.names if not _has_cycle(name, facts, facts)]

    def allows(self, facts: State, before: State) -> bool:
        added = facts - before
        return not any(_has_cycle(name, facts, added) for name in self.names)


def _has_cycle(name: str, facts: State, through: State) -> bool:
    edges = [fact for fact in through if fact[0] == name and len(fact) == 3]
    onward: dict[Term, list[Term]] = {}
    for fact in facts if edges else ():
        if fact[0] == name and len(fact) == 3:
            onward.setdefault(fact[1], []).append(fact[2])
    for _, start, first in edges:
        seen, waiting = {first}, [first]
        while waiting:
            new = [other for other in onward.get(waiting.pop(), ()) if other not in seen]
            seen.update(new)
            waiting += new
        if start in seen:
            return True
    return False
