"""The parts of version 1 that all kinds of agent share."""

from collections.abc import Iterable
from typing import Any

from relrl_logic.logic.query import Test
from relrl_logic.logic.terms import Atom, State, from_json


def test(data: Any) -> Test:
    literals, binds, modes, cost = data
    return Test(tuple(map(from_json, literals)), tuple(binds), tuple(modes), float(cost))


def nodes(data: Any) -> list[Any]:
    value, support, spread, *rest = data
    if not rest:
        return [[value, support, spread, None]]
    return [[value, support, spread, test(rest[0])], *nodes(rest[1]), *nodes(rest[2])]


def tree(data: Any) -> Any:
    head = dict(zip(("name", "types", "offsets"), data["head"], strict=True))
    return [head, nodes(data["root"])]


def forest(data: Any) -> Any:
    return list(map(tree, data))


def online_tree(data: Any) -> Any:
    tallies = [
        tally
        and {
            "shift": tally["shift"],
            "weight": tally["weight"],
            "harvested": [list(map(test, each)) for each in tally["harvested"]],
            "tests": list(map(test, tally["tests"])),
            "sums": [
                [2, 4, len(tally["tests"])],
                [x for side in tally["sums"] for row in side for x in row],
            ],
        }
        for tally in data["tallies"]
    ]
    return {"tree": tree(data["tree"]), "_tallies": tallies}


def online_forest(data: Any) -> Any:
    return {"_learners": list(map(online_tree, data))}


def restarts(agent: Any) -> Any:
    return {
        "steps": agent["progress"]["steps"],
        "terminates": agent["progress"]["terminations"] > 0,
    }


class Archive:
    """Numbered atoms, and the numbered states and offers made of them."""

    def __init__(self, atoms: Any, states: Any = (), offers: Any = ()) -> None:
        self.atoms: list[Atom] = list(map(from_json, atoms))
        self.states: list[State] = [frozenset(self.listed(numbers)) for numbers in states]
        self.offers = list(map(self.listed, offers))

    def listed(self, numbers: Iterable[int]) -> tuple[Atom, ...]:
        return tuple(self.atoms[number] for number in numbers)

    def example(self, numbers: list[int]) -> tuple[list[State], Atom]:
        return [self.states[number] for number in numbers[1:]], self.atoms[numbers[0]]

    def step(self, data: Any) -> list[Any]:
        """The fields of a Transition."""
        example, offer, onward, reward, ended = data
        (state, following), action = self.example(example)
        return [state, self.offers[offer], action, reward, following, self.offers[onward], ended]
