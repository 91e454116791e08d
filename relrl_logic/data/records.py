"""Logged transitions and demonstrations as users give them, and the checks on them."""

import reprlib
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from relrl_logic import checks
from relrl_logic.errors import RelRLError, located
from relrl_logic.logic.bias import Bias
from relrl_logic.logic.terms import Atom, State, as_state, atom_text, indicator, predicate_of, show

_Item = TypeVar("_Item")


class Record(NamedTuple):
    """A logged transition. Its first six fields are those that `WorldModel.fit` takes."""

    state: State
    action: Atom
    reward: float
    next_state: State
    terminated: bool
    actions: Sequence[Atom]
    next_actions: Sequence[Atom] | None = None


class Choice(NamedTuple):
    """What a teacher chose."""

    state: State
    actions: Sequence[Atom]
    action: Atom


def all_checked(
    given: object, noun: str, check: Callable[[Any, Bias], _Item], bias: Bias
) -> list[_Item]:
    """Checks the whole list first, so that nothing is learned from half of it."""
    if not isinstance(given, Iterable) or isinstance(given, str | bytes):
        raise RelRLError(
            f"expected a list of {noun}s, not {reprlib.repr(given)}; "
            "relrl_logic.read_log and read_choices read them from a file"
        )
    items = []
    for number, item in enumerate(given):
        with located(f"{noun} {number}"):
            items.append(check(item, bias))
    if not items:
        raise RelRLError(f"there are no {noun}s to learn from")
    return items


def checked_choice(given: Any, bias: Bias | None) -> Choice:
    if all(hasattr(given, field) for field in Choice._fields):
        given = [getattr(given, field) for field in Choice._fields]
    if not isinstance(given, tuple | list) or len(given) != len(Choice._fields):
        raise RelRLError(f"expected (state, actions, action), not {reprlib.repr(given)}")
    state, actions, action = _state(given[0]), _offer(given[1], bias), given[2]
    text = atom_text(action)
    if text not in map(atom_text, actions):
        raise RelRLError(f"{show(action)} is not among the actions on offer")
    return Choice(state, actions, action)


def checked_record(given: Any, bias: Bias | None) -> Record:
    if all(hasattr(given, field) for field in Record._fields[:-1]):
        given = [getattr(given, field, None) for field in Record._fields]
    if not isinstance(given, tuple | list) or len(given) not in (6, 7):
        raise RelRLError(
            "a policy cannot be learned without knowing where episodes end and what else was on "
            "offer: expected (state, action, reward, next_state, terminated, actions), "
            f"not {reprlib.repr(given)}"
        )
    state, action, reward, following, ended, actions, onward = Record(*given)
    state, actions, action = checked_choice((state, actions, action), bias)
    reward = checks.quantity("a reward", reward)
    if not isinstance(ended, bool | np.bool_):
        raise RelRLError(f"terminated must be True or False, not {reprlib.repr(ended)}")
    onward = None if onward is None else _offer(onward, bias)
    return Record(state, action, reward, _state(following), bool(ended), actions, onward)


def _state(given: object) -> State:
    state = as_state(given)
    for atom in state:
        atom_text(atom)
    return state


def _offer(given: object, bias: Bias | None) -> list[Atom]:
    if not isinstance(given, Iterable) or isinstance(given, str):
        raise RelRLError(f"the actions on offer must be a list, not {reprlib.repr(given)}")
    # A set's order changes from one process to the next.
    actions = sorted(given, key=atom_text) if isinstance(given, set | frozenset) else list(given)
    declared = bias and {signature.predicate for signature in bias.actions}
    for action in actions:
        atom_text(action)
        if declared and predicate_of(action) not in declared:
            raise RelRLError(
                f"undeclared action {show(action)}: "
                f"the bias has no action/1 for {indicator(predicate_of(action))}"
            )
    return actions
