"""Small worlds for UTree's tests, and asking its exported programs."""

import numpy as np
from support import choice_query, swipl

from relrl_logic import Bias
from relrl_logic.logic.terms import atom_text

BITS = "state(bit(name)). action(yes). action(no). rmode(bit(#))."
SAMPLES = """
state(sample(colour)). state(colour(item, colour)). action(pick(item)). action(wait).
:- table painted/2.
type(painted(item, colour)).
painted(X, C) :- colour(X, C).
type(shown(colour)).
shown(C) :- call(sample, C).
rmode(shown(-C)). rmode(painted(+X, +C)).
"""


class Bits:
    """Random bits. `pays(bits, said_yes, random)` is the reward; `length=None` never ends."""

    bias = Bias.from_text(BITS)

    def __init__(self, pays, length=1):
        self.pays, self.length = pays, length

    def reset(self, seed=None):
        self.random, self.steps = np.random.default_rng(seed), 0
        return self.drawn(), {}

    def drawn(self):
        self.bits = self.random.random(4) < 0.5
        return frozenset(("bit", f"b{number}") for number in np.flatnonzero(self.bits))

    def actions(self):
        return [("yes",), ("no",)]

    def step(self, action):
        reward = float(self.pays(self.bits, action == ("yes",), self.random))
        self.steps += 1
        return self.drawn(), reward, self.steps == self.length, False, {}


def following(bit):
    return Bits(lambda bits, yes, _: yes == bits[bit])


class MatchToSample:
    """Two steps after a colour is shown, pick an item of that colour. Names are never reused."""

    bias = Bias.from_text(SAMPLES)

    def __init__(self, items=3):
        self.count = items

    def reset(self, seed=None):
        random, colours = np.random.default_rng(seed), [f"c{n}" for n in range(self.count)]
        self.items = {f"item{seed}_{n}": str(c) for n, c in enumerate(random.permutation(colours))}
        self.wanted, self.steps = str(random.choice(colours)), 0
        return frozenset({("sample", self.wanted)}), {}

    def actions(self):
        return [("pick", item) for item in self.items] if self.steps == 2 else [("wait",)]

    def step(self, action):
        self.steps += 1
        shown = {("colour", *pair) for pair in self.items.items() if self.steps == 2}
        right = action[0] == "pick" and self.items[action[1]] == self.wanted
        return frozenset(shown), float(right), self.steps == 3, False, {}


def nodes_with_tests(agent):
    return [node for tree in agent.trees()[0] for node, _ in tree.nodes() if node.test]


def choices_in_swipl(folder, agent, walk):
    """Each query passes the steps before it, with the actions that swipl itself chose."""
    queries = []
    for state, offer in walk:
        remember = (
            "( retract(past_steps(Past)) -> true ; Past = [] ), "
            f"assertz(past_steps([[{','.join(sorted(map(atom_text, state)))}]-Best|Past]))"
        )
        queries.append((state, f"{choice_query(state, offer)[1]}, {remember}"))
    return swipl(folder, agent.to_prolog(), queries)
