"""Logs to learn models from, and small worlds that no shipped bias knows."""

import functools

import numpy as np

from relrl_logic import Bias
from relrl_logic.model.world_model import WorldModel
from relrl_logic.worlds import BlocksWorld
from relrl_logic.worlds.protocol import Episode


def random_log(world, steps, seed=0, length=15):
    random, log = np.random.default_rng(seed), []
    while len(log) < steps:
        episode = Episode(world, int(random.integers(2**30)), length)
        while not episode.over:
            log.append(episode.step(episode.actions[random.integers(len(episode.actions))]))
    return log


def every_step(world, seed):
    """From one start state, the step that each action on offer makes."""
    return [Episode(world, seed, 9).step(action) for action in Episode(world, seed, 9).actions]


@functools.cache
def blocks_model(slip=0.0):
    world = BlocksWorld(4, slip=slip, moves="legal" if slip else "all")
    return WorldModel(Bias.builtin("blocks")).fit(random_log(world, 900))


class Scripted:
    """A world made of functions of the state: `rule` gives (state, reward, terminated)."""

    def __init__(self, start, offer, rule):
        self._start, self._offer, self._rule = start, offer, rule

    def reset(self, seed=None):
        self._random = np.random.default_rng(seed)
        self._state = frozenset(self._start(self._random))
        return self._state, {}

    def actions(self):
        return self._offer(self._state)

    def step(self, action):
        state, reward, terminated = self._rule(set(self._state), action, self._random)
        self._state = frozenset(state)
        return self._state, reward, terminated, False, {}


def argument(state, name):
    return next(fact[1] for fact in state if fact[0] == name)


CORRIDOR_BIAS = """
state(at(number)). state(lit). state(exit(number)).
action(go(direction)). action(switch).
rmode(lit).
rmode(+X = #).
rmode((at(X), exit(Y), X < Y)).
"""


def corridor():
    """Numbers, a static fact, predicates without arguments, and objects that only actions name.

    The agent can walk only while the light is on.
    """

    def start(random):
        here, there = random.permutation(5)[:2].tolist()
        return {("at", here), ("exit", there)}

    def rule(state, action, _):
        here = argument(state, "at")
        if action == ("switch",):
            return state ^ {("lit",)}, 0, False
        to = here + (1 if action[1] == "east" else -1)
        if ("lit",) not in state or not 0 <= to < 5:
            return state, 0, False
        out = ("exit", to) in state
        return state - {("at", here)} | {("at", to)}, int(out), out

    return Scripted(start, lambda _: [("go", "west"), ("go", "east"), ("switch",)], rule)


FLEET_BIAS = """
state(at(vehicle, place)). state(road(place, place)). state(wheels(truck)). state(muddy(truck)).
subtype(truck, vehicle).
action(travel(vehicle, place)).
"""


def fleet(size):
    """Subtypes, and no modes at all. Trucks keep to roads and get muddy; planes go anywhere."""
    places = [f"p{number}" for number in range(size)]

    def start(random):
        roads = {("road", a, b) for a, b in zip(places, np.roll(places, 1).tolist(), strict=True)}
        spots = {("at", name, places[random.integers(size)]) for name in ("t1", "t2", "jet")}
        return roads | spots | {("wheels", "t1"), ("wheels", "t2")}

    def where(state):
        return {fact[1]: fact[2] for fact in state if fact[0] == "at"}

    def offer(state):
        return [
            ("travel", name, to)
            for name, here in sorted(where(state).items())
            for to in places
            if (("road", here, to) in state if ("wheels", name) in state else to != here)
        ]

    def rule(state, action, _):
        _, name, to = action
        mud = {("muddy", name)} if ("wheels", name) in state else set()
        return state - {("at", name, where(state)[name])} | {("at", name, to)} | mud, 0, False

    return Scripted(start, offer, rule)
