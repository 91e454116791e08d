"""Which choices lead on to a joint action that meets the preconditions."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from relrl_logic.worlds.rddl.formulas import Formula, Value, Variable, split

MOST_TRIES = 200_000

Conditions: TypeAlias = tuple[Formula, ...]


class TooHard(Exception):
    """The search for a legal joint action was given up."""


class _Partial(NamedTuple):
    conditions: Conditions
    choices: tuple[int, ...]
    ruled_out: frozenset[Variable]


@lru_cache(maxsize=1024)
def _given(condition: Formula, variable: Variable, choice: int) -> Value:
    return condition.given(variable, variable.choices[choice])


def after(conditions: Conditions, variable: Variable, choice: int) -> Conditions | None:
    """What is still asked once the choice is made; None if that cannot be met."""
    changed = split([_given(c, variable, choice) for c in conditions if variable in c.variables])
    if changed is None:
        return None
    return *[c for c in conditions if variable not in c.variables], *changed


def unmet(conditions: Conditions) -> list[Formula]:
    """Those that fail if nothing more is chosen."""
    return [condition for condition in conditions if not condition.span.default]


def viable(conditions: Conditions, free: Sequence[Variable], room: int) -> list[int]:
    """The choices of `free` that belong to some legal set of `room` choices at most."""
    hopeful = {choice for variable in free for choice in variable.choices}
    harmful: set[int] = set()
    # The small conditions rule out most choices, which the large ones then need not try.
    for condition in sorted(conditions, key=_size):
        effects = condition.effects(hopeful)
        hopeful -= effects.for_good
        harmful |= effects.for_now
    failing, search = unmet(conditions), _Search(hopeful)
    found = []
    for variable in free:
        mends = not failing or all(variable in condition.variables for condition in failing)
        for choice in variable.choices:
            if choice in hopeful and (
                (mends and choice not in harmful)
                or choice in search.used
                or (room > 1 and search.completes(after(conditions, variable, choice), room - 1))
            ):
                found.append(choice)
    return found


def _size(condition: Formula) -> int:
    return len(condition.variables)


class _Search:
    """Depth first: a condition that fails can only be mended through one of its own variables."""

    def __init__(self, hopeful: set[int]) -> None:
        self.used: set[int] = set()
        """The choices of the legal sets found so far, which need no search of their own."""
        self._hopeful = hopeful
        self._failed: set[Conditions] = set()
        self._tries = 0

    def completes(self, conditions: Conditions | None, room: int) -> bool:
        if conditions is None or conditions in self._failed:
            return False
        stack = [iter([_Partial(conditions, (), frozenset())])]
        while stack:
            partial = next(stack[-1], None)
            if partial is None:
                stack.pop()
                continue
            failing = sorted(unmet(partial.conditions), key=_size)
            if not failing:
                self.used.update(partial.choices)
                return True
            if len(partial.choices) + _fewest_choices(failing) <= room:
                stack.append(self._mendings(partial, failing[0]))
        self._failed.add(conditions)
        return False

    def _mendings(self, partial: _Partial, condition: Formula) -> Iterator[_Partial]:
        ruled_out = partial.ruled_out
        for variable in sorted(condition.variables, key=lambda v: self.used >= v.choices.keys()):
            if variable in ruled_out:
                continue
            for choice in variable.choices:
                if choice not in self._hopeful:
                    continue
                self._tries += 1
                if self._tries > MOST_TRIES:
                    raise TooHard
                if (rest := after(partial.conditions, variable, choice)) is not None:
                    yield _Partial(rest, (*partial.choices, choice), ruled_out)
            ruled_out |= {variable}


def _fewest_choices(failing: Sequence[Formula]) -> int:
    """Conditions that share no variable need a choice each."""
    seen: set[Variable] = set()
    count = 0
    for condition in failing:
        if seen.isdisjoint(condition.variables):
            seen.update(condition.variables)
            count += 1
    return count
