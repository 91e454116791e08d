"""The types, predicates, actions and constants of a surveyed world."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

from relrl_logic.features.survey import Survey, is_single
from relrl_logic.logic import engine
from relrl_logic.logic.bias import Signature
from relrl_logic.logic.names import spellings
from relrl_logic.logic.terms import Predicate, predicate_of, quote

GOAL_PREFIX = "goal_"
NUMBER = "number"

_MOST_GUESSED_CONSTANTS = 12
_MOST_CONSTANTS = 100

# The inferred rules call the first, and modes give a meaning to the others.
_SPARED = [("aggregate_all", 3), ("dif", 2), ("not", 1), ("+", 1), ("-", 1), ("+-", 1)]

_Goals = dict[Predicate, tuple[Predicate, bool]]
"""For each goal predicate, the predicate that it is about, and whether that should hold."""

_Place = tuple[str, Predicate, int]
"""An argument of a "state" or an "action" predicate."""


@dataclass(frozen=True)
class Schema:
    states: list[Signature]
    actions: list[Signature]
    subtypes: list[tuple[str, str]]
    constants: dict[str, list[str]]
    numeric: set[str]
    """The types whose values are all numbers."""
    values: dict[_Place, set[Any]]
    """What each argument was ever seen to hold."""
    type_facts: set[Signature]
    """State predicates that only repeat what the signature says of every object of a type."""
    markers: set[Predicate]
    """The state predicates that state a goal."""
    targets: _Goals
    spellings: dict[Predicate, str]
    """What rules call each state predicate: its own name, unless Prolog needs that."""

    def name(self, signature: Signature) -> str:
        return self.spellings.get(signature.predicate, signature.name)

    def call(self, signature: Signature, arguments: Sequence[str]) -> str:
        return call(self.name(signature), arguments)

    def within(self, narrow: str, wide: str) -> bool:
        parents = [parent for child, parent in self.subtypes if child == narrow]
        return narrow == wide or any(self.within(parent, wide) for parent in parents)

    def compatible(self, first: str, second: str) -> bool:
        return self.within(first, second) or self.within(second, first)

    def holds_numbers(self, role: str, signature: Signature, place: int) -> bool:
        """An argument may hold only numbers though others of its type hold names too."""
        seen = self.values.get((role, signature.predicate, place))
        return signature.types[place] in self.numeric or (
            seen is not None and all(isinstance(value, Real) for value in seen)
        )

    def goals(self) -> Iterator[tuple[Signature, Signature, bool]]:
        """Each goal predicate, the predicate that it is about, and whether that should hold."""
        known = {signature.predicate: signature for signature in self.states}
        for goal, (target, wanted) in self.targets.items():
            yield known[goal], known[target], wanted


def call(name: str, arguments: Sequence[str]) -> str:
    return f"{quote(name)}({', '.join(arguments)})" if arguments else quote(name)


def identifier(name: str) -> str:
    return re.sub(r"\W+", "_", name)


def schema_of(world: Any, survey: Survey) -> Schema:
    declared = {
        (role, signature.predicate): signature
        for role in ("state", "action")
        for signature in getattr(world, f"{role}_signatures", ())
    }
    atoms = {"state": set().union(*survey.atoms), "action": set().union(*survey.offers)}
    seen = {(role, predicate_of(atom)) for role in atoms for atom in atoms[role]}
    kinds = {kind for signature in declared.values() for kind in signature.types}
    subtypes: list[tuple[str, str]] = []
    markers, targets = _goals(
        world, [p for role, p in [*declared, *sorted(seen)] if role == "state"]
    )
    typed = seen <= declared.keys() and bool(kinds - {"object"})
    if typed:
        subtypes = list(getattr(world, "subtypes", ()))
        tops = (kinds | {wide for _, wide in subtypes}) - {narrow for narrow, _ in subtypes}
        subtypes += [(top, "object") for top in sorted(tops - {"object"}) if "object" in kinds]
    else:
        declared = _inferred_signatures(survey, sorted(seen | declared.keys()), markers, targets)
    by_place: dict[_Place, set[Any]] = {}
    for role in atoms:
        for atom in atoms[role]:
            for index, value in enumerate(atom[1:]):
                by_place.setdefault((role, predicate_of(atom), index), set()).add(value)
    values: dict[str, set[Any]] = {}
    for (role, predicate, index), own in by_place.items():
        values.setdefault(declared[role, predicate].types[index], set()).update(own)
    states = [signature for (role, _), signature in declared.items() if role == "state"]
    given = hasattr(world, "constants")
    named = set(world.constants) if given else _attribute_values(survey, by_place)
    in_states = {kind for signature in states for kind in signature.types}
    # Where no fact speaks of a type's objects, their names are all that a test can go by.
    constants = {
        kind: sorted(named & own)
        for kind, own in sorted(values.items())
        if 0
        < len(named & own)
        <= (_MOST_CONSTANTS if given or kind not in in_states else _MOST_GUESSED_CONSTANTS)
    }
    return Schema(
        states,
        [signature for (role, _), signature in declared.items() if role == "action"],
        subtypes,
        constants,
        {kind for kind, own in values.items() if all(isinstance(value, Real) for value in own)},
        by_place,
        {s for s in states if typed and s.types in ((s.name,), (s.name.removeprefix("type_"),))},
        markers,
        targets,
        _spellings([signature.predicate for signature in states]),
    )


def _goals(world: Any, predicates: list[Predicate]) -> tuple[set[Predicate], _Goals]:
    """The world's own `goal_markers`, or else the predicates named goal_P and goal_not_P."""
    given = getattr(world, "goal_markers", None)
    markers, targets = set(), {}
    for name, arity in predicates:
        if given is not None:
            readings = [given[name]] if name in given else []
        else:
            prefixes = {GOAL_PREFIX: True, f"{GOAL_PREFIX}not_": False}
            readings = [(name[len(p) :], yes) for p, yes in prefixes.items() if name.startswith(p)]
        if readings:
            markers.add((name, arity))
        for target, wanted in reversed(readings):
            if (target, arity) in predicates:
                targets[name, arity] = (target, arity), wanted
    return markers, targets


def _spellings(predicates: list[Predicate]) -> dict[Predicate, str]:
    # Standing alone in a rule, an operator would need parentheses.
    operators = set(engine.ask("findall(Name, current_op(_, _, Name))")) | {"#", "+-"}
    alone = [(name, 0) for name, arity in predicates if not arity and name in operators]
    return spellings(predicates, _SPARED + alone)


def _inferred_signatures(
    survey: Survey, predicates: list[tuple[str, Predicate]], markers: set[Predicate], goals: _Goals
) -> dict[tuple[str, Predicate], Signature]:
    """Arguments that ever hold the same object have the same type."""
    from scipy.cluster.hierarchy import DisjointSet  # slow to import, and acting does not need it

    places = [(role, p, index) for role, p in predicates for index in range(p[1])]
    classes: Any = DisjointSet([NUMBER, *places])
    first_place: dict[tuple[int, Any], _Place] = {}
    for walk, by_role in enumerate(zip(survey.atoms, survey.offers, strict=True)):
        held = {
            ((role, predicate_of(atom), index), value)
            for role, atoms in zip(("state", "action"), by_role, strict=True)
            for atom in atoms
            for index, value in enumerate(atom[1:])
        }
        for pair in {
            (p, NUMBER if isinstance(value, Real) else first_place.setdefault((walk, value), p))
            for p, value in held
        }:
            classes.merge(*pair)
    for goal, (target, _) in goals.items():
        for index in range(goal[1]):
            classes.merge(("state", goal, index), ("state", target, index))
    names = {classes[NUMBER]: NUMBER}
    for place in places:
        if classes[place] not in names:
            own = classes.subset(place)
            objects = [value for (_, value), first in first_place.items() if first in own]
            names[classes[place]] = _type_name(survey, own, markers, objects, names.values())
    return {
        (role, p): Signature(p[0], tuple(names[classes[role, p, index]] for index in range(p[1])))
        for role, p in predicates
    }


def _type_name(
    survey: Survey,
    places: set[_Place],
    markers: set[Predicate],
    objects: list[Any],
    taken: Iterable[str],
) -> str:
    """A predicate that says what the objects are, or else the stem of their names."""
    unary = [p for role, p, _ in places if role == "state" and p[1] == 1]
    fixed = [p[0] for p in unary if p not in survey.changing and p not in markers]
    stems = Counter(re.sub(r"[\W\d_]+$", "", str(value)) for value in objects)
    stem = min(stems, key=lambda text: (-stems[text], text), default="")
    common = stem.isidentifier() and len(stem) > 2 and 2 * stems[stem] > len(objects)
    base = identifier(fixed[0] if len(fixed) == 1 else stem if common else "object")
    used, name, number = {*taken, "any"}, base, 1
    while name in used:
        number += 1
        name = f"{base}_{number}"
    return name


def _attribute_values(survey: Survey, values: dict[_Place, set[Any]]) -> set[str]:
    """Names such as `red` or `floor`: things are said to have them, but nothing is said of them."""
    names = {value for own in values.values() for value in own if isinstance(value, str)}
    for predicate, rows in survey.facts.items():
        if predicate[1] > 1 or (predicate[1] == 1 and not is_single(rows)):
            names -= values["state", predicate, 0]
        # What each thing has several of, such as the lines through a cell, are things too.
        owners = sum(len({row[0] for row in own}) for own in rows) if predicate[1] == 2 else 0
        if owners and sum(map(len, rows)) >= 2 * owners:
            names -= values["state", predicate, 1]
    return names
