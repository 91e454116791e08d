"""The instance store: every remembered step, in order of time."""

from array import array
from collections.abc import Sequence
from functools import cache, partial, reduce
from typing import NamedTuple

import numpy as np

from relrl_logic.agents.utree.history import GROUND, LIFTED, HistoryLanguage, Window
from relrl_logic.agents.utree.pasts import START, Pasts
from relrl_logic.arrays import Floats, Ints
from relrl_logic.interrupts import uninterrupted
from relrl_logic.logic.terms import Atom, atom_text, plain
from relrl_logic.logic.theory import StoredState, Theory
from relrl_logic.serial import Offer

TERMINAL = -1

Decision = tuple[Window, Offer]
Record = tuple[int, int, float, int, int]
"""A decision, the place of the action taken, the reward, the next decision and the episode."""


class _Offer(NamedTuple):
    actions: tuple[Atom, ...]
    subjects: list[int]
    """The distinct things to route."""
    places: list[int]
    """For each action, the position of its subject."""
    columns: list[int]


class Arrays(NamedTuple):
    """The store at one moment."""

    row_decision: Ints
    row_subject: Ints
    first_choice: Ints
    """Where each decision's choices begin, and then where the last one's end."""
    choice_row: Ints
    choice_column: Ints
    chosen: Ints
    rewards: Floats
    following: Ints
    """For each instance, the next decision, or TERMINAL."""
    episodes: Ints

    @property
    def rows(self) -> Ints:
        return self.choice_row[self.chosen]

    @property
    def columns(self) -> Ints:
        return self.choice_column[self.chosen]


class Instances:
    """A *decision* is a window with its past and offer, stored once, and a *choice* an action.

    A choice has a *row*, which the tree sends to a leaf, and a *column* of that leaf's values.
    Ground actions share a row and have a column each; a lifted action has its own row.
    """

    def __init__(
        self, history_language: HistoryLanguage, prelude: Sequence[StoredState] = ()
    ) -> None:
        """The `prelude` has steps of the first episode that came before its first instance."""
        self.history_language, self.prelude = history_language, list(prelude)
        self.pasts = Pasts()
        self.past_of = array("i")
        """For each decision."""
        self._past_after = array("i")
        """For each instance."""
        self._first_past = reduce(self.pasts.after, prelude, START)
        self.windows: list[Window] = []
        self.subjects: list[Atom] = []
        self.columns: list[Atom] = [LIFTED]
        """The ground actions. Column 0 is for all lifted actions."""
        self._offer_of: list[_Offer] = []
        self._offers: dict[tuple[str, ...], _Offer] = {}
        self._decisions: dict[tuple[Window, int, int], int] = {}
        self._subject_numbers: dict[str, int] = {}
        self._column_numbers: dict[str, int] = {}
        self._row_decision, self._row_subject = array("q"), array("q")
        self._first_choice = array("q", [0])
        self._choice_row, self._choice_column = array("q"), array("q")
        self._chosen, self._following, self._episodes = array("q"), array("q"), array("q")
        self._rewards = array("d")

    def __len__(self) -> int:
        return len(self._chosen)

    @property
    def row_count(self) -> int:
        return len(self._row_decision)

    def decision(self, window: Window, actions: Sequence[Atom], episode: int) -> int:
        """The one that comes next, in this episode."""
        with uninterrupted:
            return self._decision(window, self._offer(actions), self._past_in(episode))

    def _past_in(self, episode: int) -> int:
        if not self._episodes:
            return self._first_past
        return self._past_after[-1] if self._episodes[-1] == episode else START

    def _offer(self, actions: Sequence[Atom]) -> _Offer:
        texts = tuple(map(atom_text, actions))
        if texts not in self._offers:
            self._offers[texts] = self._new_offer(actions)
        return self._offers[texts]

    def _new_offer(self, actions: Sequence[Atom]) -> _Offer:
        subjects = self.history_language.subjects(actions)
        numbers = [_interned(each, self.subjects, self._subject_numbers) for each in subjects]
        places = {number: place for place, number in enumerate(dict.fromkeys(numbers))}
        columns = [
            _interned(action, self.columns, self._column_numbers) if subject is GROUND else 0
            for action, subject in zip(actions, subjects, strict=True)
        ]
        kept = tuple(map(plain, actions))
        return _Offer(kept, list(places), [places[number] for number in numbers], columns)

    def _decision(self, window: Window, offer: _Offer, past: int) -> int:
        number = self._decisions.setdefault((window, id(offer), past), len(self.windows))
        if number == len(self.windows):
            self.windows.append(window)
            self._offer_of.append(offer)
            self.past_of.append(past)
            first_row = self.row_count
            self._row_decision.extend([number] * len(offer.subjects))
            self._row_subject.extend(offer.subjects)
            self._choice_row.extend([first_row + place for place in offer.places])
            self._choice_column.extend(offer.columns)
            self._first_choice.append(len(self._choice_row))
        return number

    def add(
        self,
        choice: tuple[int, int],
        step: StoredState,
        reward: float,
        following: Decision | None,
        episode: int,
    ) -> None:
        """`choice` is a decision and a position in its offer, and `step` how it is remembered."""
        decision, place = choice
        remembers = self.history_language.memory
        self._past_after.append(self.pasts.after(self.past_of[decision], step) if remembers else 0)
        self._chosen.append(self._first_choice[decision] + place)
        self._rewards.append(reward)
        self._episodes.append(episode)
        self._following.append(self.decision(*following, episode) if following else TERMINAL)

    def transition(self, instance: int) -> tuple[StoredState, Atom, StoredState | None]:
        """The state, the action, and the next state unless the episode terminated."""
        choice, following = self._chosen[instance], self._following[instance]
        decision = self._row_decision[self._choice_row[choice]]
        action = self._offer_of[decision].actions[choice - self._first_choice[decision]]
        after = None if following == TERMINAL else self.windows[following][0]
        return self.windows[decision][0], action, after

    def reward(self, instance: int) -> float:
        return self._rewards[instance]

    def rows_of(self, decision: int) -> Sequence[int]:
        """The row of each action on offer."""
        return self._choice_row[self._first_choice[decision] : self._first_choice[decision + 1]]

    def subject(self, row: int) -> Atom:
        return self.subjects[self._row_subject[row]]

    def decision_of(self, row: int) -> int:
        return self._row_decision[row]

    def arrays(self) -> Arrays:
        return Arrays(
            np.array(self._row_decision, np.intp),
            np.array(self._row_subject, np.intp),
            np.array(self._first_choice, np.intp),
            np.array(self._choice_row, np.intp),
            np.array(self._choice_column, np.intp),
            np.array(self._chosen, np.intp),
            np.array(self._rewards, np.float64),
            np.array(self._following, np.intp),
            np.array(self._episodes, np.intp),
        )

    def records(self, first: int = 0) -> list[Record]:
        data = self.arrays()
        decisions = data.row_decision[data.rows]
        places = data.chosen - data.first_choice[decisions]
        fields = (decisions, places, data.rewards, data.following, data.episodes)
        return list(zip(*(field[first:].tolist() for field in fields), strict=True))

    def since(self, first: int, theory: Theory) -> "Instances":
        """A store without the instances before the `first`. Each that stays keeps its past."""
        records = self.records(first)
        kept = Instances(self.history_language, self.pasts.summary(self.past_of[records[0][0]]))
        kept.extend(self.decisions(), records, theory)
        return kept

    def decisions(self) -> list[Decision]:
        return [(w, offer.actions) for w, offer in zip(self.windows, self._offer_of, strict=True)]

    def extend(
        self, decisions: Sequence[Decision], records: Sequence[Record], theory: Theory
    ) -> None:
        """The records' numbers are positions in `decisions`."""
        remembered = cache(partial(self.history_language.step, theory))
        number, last = TERMINAL, (TERMINAL, 0)
        for decision, place, reward, following, episode in records:
            window, actions = decisions[decision]
            if not 0 <= place < len(actions) or min(decision, following + 1) < 0:
                raise ValueError("an instance took an action that was not on offer")
            if (decision, episode) != last:
                number = self.decision(window, actions, episode)
            after = None if following == TERMINAL else decisions[following]
            self.add((number, place), remembered(window[0], actions[place]), reward, after, episode)
            number, last = self._following[-1], (following, episode)


def _interned(atom: Atom, atoms: list[Atom], numbers: dict[str, int]) -> int:
    number = numbers.setdefault(atom_text(atom), len(atoms))
    if number == len(atoms):
        atoms.append(plain(atom))
    return number
