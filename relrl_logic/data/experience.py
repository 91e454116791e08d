"""An agent's log, with the state graph and the tables of tests that are derived from it.

Recording only appends to the log. The graph and the tables catch up when they are asked for, so
they are never saved, and a new `Experience` on the same log gives them for another language.
"""

from collections import OrderedDict
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from relrl_logic.arrays import Ints
from relrl_logic.data.graph import END, Located, StateGraph
from relrl_logic.data.log import Demonstration, Log, LoggedStep
from relrl_logic.data.records import Choice, Record
from relrl_logic.data.symmetry import Symmetry
from relrl_logic.data.transitions import Transition
from relrl_logic.interrupts import uninterrupted
from relrl_logic.logic.language import Language
from relrl_logic.logic.quantities import QuantityTable
from relrl_logic.logic.query import Head
from relrl_logic.logic.terms import Atom, State, predicate_of
from relrl_logic.logic.theory import Example, StoredState
from relrl_logic.serial import Kept, Stateful

BARRED = -1
"""Stands for the pair of an action that is passed over for an imposed one."""

_MOST_REMEMBERED = 2000
_FEW_REPEATS = 10
_SLIGHT_NOISE = 0.02
"""Of the variance of all rewards. A bonus for finishing early looks like that."""


class Experience(Stateful):
    """Where `imposed` gives an action, the graph has no other: nothing is left to learn there."""

    log: Kept[Log]

    def __init__(
        self,
        language: Language,
        heads: Sequence[Head],
        log: Log | None = None,
        *,
        merge: bool = True,
        imposed: Callable[[State, Sequence[Atom]], Atom | None] | None = None,
    ) -> None:
        self.theory, self.heads, self._language = language.theory, heads, language
        self._symmetry, self._imposed = Symmetry(self.theory.bias, merge=merge), imposed
        self._begin(log or Log())

    def _begin(self, log: Log) -> None:
        self.log = log
        self._recent: OrderedDict[StoredState, tuple[Sequence[Atom], int]] = OrderedDict()
        self._graph = StateGraph(self._symmetry)
        self._located: list[Located] = []
        self._tables = {head.predicate: QuantityTable(self._language, head) for head in self.heads}
        self._table_pairs: dict[QuantityTable, list[int]] = {t: [] for t in self._tables.values()}
        self._steps_pooled = self._demonstrations_pooled = self._states_tabled = 0

    def record(self, step: Transition) -> None:
        before = self._observe(step.state, step.actions)
        after = self._observe(step.next_state, [] if step.terminated else step.next_actions)
        self.log.steps.append(
            LoggedStep(before, step.actions.index(step.action), step.reward, after)
        )

    def add_records(self, records: Sequence[Record]) -> list[Record]:
        """Logs checked records, and returns those that could be used.

        A record need not say what its next state offers, if the log shows that elsewhere.
        """
        log, store = self.log, self.theory.store
        befores = [log.observe(store(r.state).facts, r.actions) for r in records]
        left_from = {record.state: number for record, number in zip(records, befores, strict=True)}
        alike: dict[int, int] = {}
        used = []
        for record, before in zip(records, befores, strict=True):
            facts, renamed = store(record.next_state).facts, False
            if record.terminated or record.next_actions is not None:
                after = log.observe(facts, [] if record.terminated else record.next_actions or [])
            elif (after := left_from.get(record.next_state, -1)) < 0:
                alike = alike or self._by_state_alone()
                after, renamed = alike.get(self._symmetry.keys(facts, [])[0], -1), True
            if after >= 0:
                action = record.actions.index(record.action)
                log.steps.append(LoggedStep(before, action, record.reward, after, renamed))
                used.append(record)
        return used

    def _by_state_alone(self) -> dict[int, int]:
        """An observation for each key that a state has without its offer."""
        states = self.graph.states
        examples = {at.state: number for number, at in enumerate(self._located) if at.pairs}
        return {self._symmetry.keys(states[s].state.facts, [])[0]: n for s, n in examples.items()}

    def add_choices(self, choices: Sequence[Choice]) -> None:
        for state, actions, action in choices:
            number = self.log.observe(self.theory.store(state).facts, actions)
            self.log.demonstrations.append(Demonstration(number, actions.index(action)))

    def locate(self, state: StoredState, actions: Sequence[Atom]) -> Located:
        """Logs the observation, and finds it in the graph."""
        number = self._observe(state, actions)
        self._catch_up()
        return self._located[number]

    def _observe(self, state: StoredState, actions: Sequence[Atom]) -> int:
        recent = self._recent.get(state)
        if recent is None or recent[0] != actions:
            recent = self._recent[state] = actions, self.log.observe(state.facts, actions)
            if len(self._recent) > _MOST_REMEMBERED:
                self._recent.popitem(last=False)
        return recent[1]

    @property
    def graph(self) -> StateGraph:
        self._catch_up()
        return self._graph

    @property
    def is_noisy(self) -> bool:
        """Whether chance plays a real part, or could hardly show: rewards vary, nothing recurs."""
        graph, steps = self.graph, self.log.steps
        repeats = len(steps) - len(graph.outcomes)
        if graph.has_chance_moves or not (graph.has_chance or repeats < _FEW_REPEATS < len(steps)):
            return graph.has_chance_moves
        rewards = [step.reward for step in steps]
        if repeats < _FEW_REPEATS:
            return len(set(rewards)) > 3
        noise = sum(each.squares for own in graph.outcomes.values() for each in own.values())
        return bool(noise / repeats > _SLIGHT_NOISE * np.var(rewards))

    def forget_beyond(self, pairs: int) -> bool:
        """If a noisy graph has more pairs, drops the older half of the steps, and says so."""
        if len(self.graph.tries) <= pairs or not self.is_noisy:
            return False
        log = self.log.later_half()
        with uninterrupted:
            self._begin(log)
        return True

    def _catch_up(self) -> None:
        log, graph, located = self.log, self._graph, self._located
        while len(located) < log.observation_count:
            with uninterrupted:
                located.append(self._placed(*log.observation(len(located))))
        with uninterrupted:
            for before, action, reward, after, _ in log.steps[self._steps_pooled :]:
                if (pair := located[before].pairs[action]) != BARRED:
                    graph.record(located[before].state, pair, reward, located[after].state)
            for number, action in log.demonstrations[self._demonstrations_pooled :]:
                if (pair := located[number].pairs[action]) != BARRED:
                    graph.demonstrated[pair] += 1
                    graph.passed_over.update(set(located[number].pairs[:action]) - {pair})
            self._steps_pooled = len(log.steps)
            self._demonstrations_pooled = len(log.demonstrations)

    def _placed(self, state: State, actions: list[Atom]) -> Located:
        if not actions:
            return Located(END, [])
        imposed = self._imposed and self._imposed(state, actions)
        if imposed is None:
            return self._graph.locate(self.theory.store(state), actions)
        number, (pair,) = self._graph.locate(self.theory.store(state), [imposed])
        return Located(number, [pair if action == imposed else BARRED for action in actions])

    def offers(self) -> Iterator[list[int]]:
        """For each distinct observation that has actions, their pairs in the order of its offer."""
        self._catch_up()
        for _, pairs in self._located:
            if pairs:
                yield [max(pairs)] if BARRED in pairs else pairs

    def tables(self) -> Iterator[tuple[QuantityTable, Ints]]:
        """A table of examples for each action predicate, with the pair that each row is."""
        for new in self.graph.states[self._states_tabled :]:
            frame = (new.state,)
            with uninterrupted:
                for action, pair in zip(new.actions, new.pairs, strict=True):
                    table = self._tables[predicate_of(action)]
                    table.add(Example.of(frame, action))
                    self._table_pairs[table].append(pair)
                self._states_tabled += 1
        for table, pairs in self._table_pairs.items():
            yield table, np.array(pairs, np.intp)
