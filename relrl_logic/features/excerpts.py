"""A part of a large state, small enough to try every feature on."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from relrl_logic.logic.terms import Atom, Predicate, State, atom_text, predicate_of, show

MOST_OBJECTS = 50

_SEEDS_PER_PREDICATE = 2


class Sample(NamedTuple):
    facts: State
    actions: Sequence[Atom]


def excerpt(state: State, actions: Sequence[Atom], random: np.random.Generator) -> Sample:
    """A small state whole, or else all that a large one says of some related objects."""
    objects = {value for fact in state for value in fact[1:]}
    if len(objects) <= MOST_OBJECTS:
        return Sample(state, tuple(actions))
    kept = _neighbourhood(state, random)
    unmentioned = {value for action in actions for value in action[1:]} - objects
    kept.update(sorted(unmentioned, key=show)[:MOST_OBJECTS])
    return Sample(
        frozenset(fact for fact in state if kept.issuperset(fact[1:])),
        tuple(action for action in actions if kept.issuperset(action[1:])),
    )


def _neighbourhood(state: State, random: np.random.Generator) -> set[Any]:
    """The objects of a few facts of each predicate, and then others that share facts with them."""
    ordered = sorted(state, key=atom_text)
    of_predicate: defaultdict[Predicate, list[Atom]] = defaultdict(list)
    of_object: defaultdict[Any, list[Atom]] = defaultdict(list)
    for index in random.permutation(len(ordered)).tolist():
        fact = ordered[index]
        of_predicate[predicate_of(fact)].append(fact)
        for value in fact[1:]:
            of_object[value].append(fact)
    seeds = [fact for facts in of_predicate.values() for fact in facts[:_SEEDS_PER_PREDICATE]]
    queue = list(dict.fromkeys(value for fact in seeds for value in fact[1:]))
    kept = set(queue)
    # Objects take turns to bring in one fact, so that a hub does not fill the excerpt.
    for value in queue:
        if len(kept) >= MOST_OBJECTS:
            break
        if of_object[value]:
            new = [other for other in of_object[value].pop()[1:] if other not in kept]
            kept.update(new)
            queue += [*new, value]
    return kept
