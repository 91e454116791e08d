import doctest
import json
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pytest

from relrl_logic import Bias, serial
from relrl_logic.logic.query import Head, Path, Test
from relrl_logic.logic.terms import Atom, State, Term
from relrl_logic.logic.theory import StoredState, Theory
from relrl_logic.serial import FloatArray, Items, Kept, Offer, Stateful

TEST = Test((("on", ("$v", 0), ("$v", 1)),), ("block",), (2,), 1.5)


class Step(NamedTuple):
    state: StoredState
    offer: Offer
    actions: Sequence[Atom]
    action: Atom


@dataclass
class Bundle:
    path: Path
    names: set[tuple[str, Term]]
    counts: Items[tuple[int, Atom], float]
    facts: State


class Part(Stateful):
    recent: Kept[deque[int]]
    weights: Kept[FloatArray]

    def __init__(self):
        self.recent, self.weights = deque(maxlen=2), np.zeros((2, 0))


class Whole(Stateful):
    parts: Kept[list[Part]]

    def __init__(self):
        self.parts = [Part(), Part()]


def test_the_example_in_the_docstring():
    assert doctest.testmod(serial) == (0, 5)


def test_values_come_back_equal():
    atom = ("at", ("cell", 1, 2.0), "é")
    path = Path(Head("move", ("block",)), (TEST,))
    bundle = Bundle(path, {("n", 1), ("cell", atom[1])}, {(1, atom): np.inf}, frozenset([atom]))
    back = serial.load(Bundle, serial.dump(bundle))
    assert back == bundle
    assert repr(back.facts) == repr(bundle.facts)
    assert vars(back.path.tests[0]).items() >= {"modes": (2,), "cost": 1.5}.items()


def test_each_atom_state_and_offer_is_written_once():
    theory = Theory(Bias.builtin("blocks"))
    state, move = theory.store({("on", "a", "floor"), ("clear", "a")}), ("move", "a", "floor")
    steps = [Step(state, [move], [move], move)] * 3
    document = serial.dump(steps, list[Step])
    assert json.dumps(document).count('"floor"') == 2
    assert [len(document["tables"][name]) for name in ("states", "offers")] == [1, 1]
    assert serial.load(list[Step], document, theory) == steps


def test_parts_are_filled_in_where_they_stand():
    whole, copy = Whole(), Whole()
    whole.parts[1].recent.extend([1, 2, np.int64(3)])
    whole.parts[1].weights = np.array([[0.1], [1e300]])
    first, second = copy.parts
    serial.restore(copy, serial.dump(whole))
    second.recent.append(4)
    assert list(second.recent) == [3, 4]
    assert second.weights.tolist() == [[0.1], [1e300]]
    assert first.weights.shape == (2, 0)


def test_damage_is_reported_with_its_place():
    document = serial.dump(Whole())
    document["content"]["parts"][1]["recent"] = [1, "x"]
    with pytest.raises(ValueError, match=r"content\.parts\.1\.recent\.1: .*integer"):
        serial.restore(Whole(), document)
    with pytest.raises(ValueError, match="not among the atoms"):
        serial.load(Atom, {"content": -1, "tables": {"atoms": [["a"]]}})
