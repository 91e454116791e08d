"""What an episode's past says to the tests that ask about all of it.

Each `earlier(Event)` or `when_last(Event, Goal)` reads a *register*, which is brought up to date
from one step's answers alone. So neither a step nor a test goes over the episode again.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from relrl_logic.agents.utree.events import Answers, Event, Events, Pattern, is_blank, readable
from relrl_logic.agents.utree.questions import Questions
from relrl_logic.logic.query import Test
from relrl_logic.logic.terms import Atom, State, Term, atom_text, list_text, quote, show
from relrl_logic.logic.theory import Example, StoredState, Theory

_SMALL_LAYER = 8
_MOST_STORED_LAYERS = 8192

Values = tuple[Term, ...]
Entries = dict[Values, frozenset[Values]]
"""The values for which an event has held, each with those of a goal when it last did."""

_NO_GOALS = frozenset[Values]()


class Register(NamedTuple):
    shape: str
    """What Prolog finds it by, among an example's registers."""
    key: Pattern
    value: Pattern | None = None
    """None for `earlier`."""
    shared: tuple[tuple[int, int], ...] = ()
    """Variables of the key and of the value that stand for the same."""

    @property
    def events(self) -> list[Event]:
        return [self.key.event] + ([self.value.event] if self.value else [])

    def entries(self, held: Answers, values: Answers = frozenset()) -> Entries:
        """For a step at which the events had these answers."""
        if self.value is None or not held:
            return dict.fromkeys(map(self.key.values, held), _NO_GOALS)
        if not self.shared and self.value.template == self.value.event:
            return dict.fromkeys(map(self.key.values, held), values)
        own, theirs = ([pair[side] for pair in self.shared] for side in (0, 1))
        found: dict[Values, list[Values]] = {}
        for answer in values:
            found.setdefault(_picked(answer, theirs), []).append(self.value.values(answer))
        goals = {joint: frozenset(each) for joint, each in found.items()}
        return {self.key.values(a): goals.get(_picked(a, own), _NO_GOALS) for a in held}

    def written(self, entries: Entries) -> list[tuple[str, list[str]]]:
        """As Prolog text, in a fixed order."""
        write = (self.value or self.key).written
        return sorted((self.key.written(k), sorted(map(write, v))) for k, v in entries.items())


def _picked(answer: Values, places: Sequence[int]) -> Values:
    return tuple([answer[place] for place in places])


class Layer:
    __slots__ = ("_hash", "entries")

    def __init__(self, entries: Entries) -> None:
        self.entries, self._hash = entries, hash(frozenset(entries.items()))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Layer) and self.entries == other.entries


Contents = tuple[Layer, ...]
"""Those of a register, latest first. Steps share the older layers, which are the larger."""

Memory = Mapping[Register, Contents]


def updated(contents: Contents, entries: Entries) -> Contents:
    """Layers of about one size are merged, so an entry is copied a logarithmic number of times."""
    new = {key: goals for key, goals in entries.items() if _found(contents, key) != goals}
    if not new:
        return contents
    while contents and len(contents[0].entries) <= max(_SMALL_LAYER, 2 * len(new)):
        new, contents = contents[0].entries | new, contents[1:]
    return (Layer(new), *contents)


def _found(contents: Contents, key: Values) -> frozenset[Values] | None:
    for layer in contents:
        if key in layer.entries:
            return layer.entries[key]
    return None


def _merged(contents: Contents) -> Entries:
    return {key: goals for layer in reversed(contents) for key, goals in layer.entries.items()}


def facts_of(contents: Contents) -> State:
    """Facts that say what a register says of each object."""
    entries = _merged(contents)
    goals = [("$then", *key, *goal) for key in entries for goal in entries[key]]
    return frozenset([*goals, *[("$held", *key) for key in entries]])


class Recall:
    """Finds the registers that tests read, and shows their contents to Prolog.

    `names` are what `earlier` and `when_last` are called, or none for an agent without them.
    """

    def __init__(self, theory: Theory, names: tuple[str, ...]) -> None:
        self.names, self.events = names, Events(theory)
        self.questions = Questions(self.events)
        self._registers: dict[str, Register] = {}
        theory.ask("relrl_memory:declare_memory")

        @lru_cache(_MOST_STORED_LAYERS)
        def stored(register: Register, layer: Layer) -> StoredState:
            entries = register.written(layer.entries)
            return theory.store_texts(f"'$entry'({key},{list_text(v)})" for key, v in entries)

        self._stored = stored

    def is_recall(self, literal: Term) -> bool:
        return isinstance(literal, tuple) and literal[0] in self.names

    def register(self, literal: Atom) -> Register:
        text = repr(literal)  # As keys, 1 and 1.0 would be the same.
        if text not in self._registers:
            key, keys = self.events.pattern(literal[1])
            shape = quote(self.events.theory.ask("relrl_memory:shape", show(literal)))
            register = Register(shape, key)
            if len(literal) > 2:
                value, values = self.events.pattern(literal[2])
                shared = [
                    (place, values.index(term))
                    for place, term in enumerate(keys)
                    if not is_blank(term) and term in values
                ]
                register = Register(shape, key, value, tuple(shared))
            self._registers[text] = register
        return self._registers[text]

    def registers(self, tests: Iterable[Test]) -> tuple[Register, ...]:
        literals = (literal for test in tests for literal in test.literals)
        found = [self.register(x) for x in literals if isinstance(x, tuple) and self.is_recall(x)]
        return tuple(dict.fromkeys(found))

    def after(self, memory: Memory, step: StoredState) -> Memory:
        """`step` is a state with the action that was taken in it."""
        events = dict.fromkeys(event for register in memory for event in register.events)
        answers = {event: self.events.answers(event, [step])[0] for event in events}
        return {
            register: updated(
                contents, register.entries(*map(answers.__getitem__, register.events))
            )
            for register, contents in memory.items()
        }

    def example(self, window: tuple[StoredState, ...], memory: Memory, subject: Atom) -> Example:
        if not self.names:
            return Example.of(window, subject)
        shapes: dict[str, list[list[int]]] = {}
        layers: list[StoredState] = []
        for register, contents in memory.items():
            if contents:
                layers += [self._stored(register, layer) for layer in contents]
                ids = [layer.id for layer in layers[-len(contents) :]]
                shapes.setdefault(register.shape, []).append(ids)
        states = ",".join([str(state.id) for state in window])
        registers = list_text([f"{shape}-{ids}" for shape, ids in shapes.items()])
        return Example(window, f"e({states},{registers},{atom_text(subject)})", tuple(layers))

    def statements(self, memory: Memory) -> Iterator[str]:
        """The ground goals that a memory makes true."""
        for register, contents in memory.items():
            for key, goals in register.written(_merged(contents)):
                if register.value is None:
                    yield readable(f"{self.names[0]}({key})")
                for goal in goals:
                    yield readable(f"{self.names[1]}({key}, {goal})")
