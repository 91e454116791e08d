"""A small experiment, with a world and an agent whose results can be worked out by hand."""

import csv

from relrl_logic.experiments import run_experiment

FUNCTIONS = '''
class Corridor:
    """Each episode takes `length` steps, and the last pays `prize`."""

    def __init__(self, length=2, prize=1.0):
        self.length, self.prize = length, prize

    def reset(self, *, seed=None):
        self.at = 0
        return frozenset({("at", 0)}), {}

    def actions(self):
        return [("on",)]

    def step(self, action):
        self.at += 1
        done = self.at == self.length
        return frozenset({("at", self.at)}), self.prize * done, done, False, {}


class Walker:
    def __init__(self, bias, *, seed, fails_with=None):
        self.seed, self.fails_with, self.leaf_count = seed, fails_with, 0

    def learn(self, world, *, episodes, callback):
        if self.seed == self.fails_with:
            raise ValueError("no luck")
        for _ in range(episodes):
            self.leaf_count += 1 + self.seed
            callback((world.length, world.prize, True))

    def act(self, state, actions):
        return actions[0]


def error(agent, run, scale=1):
    return {"model_error": scale / run.episodes, "length": run.world(prize=0).length}


def squares(seed, top):
    return [{"case": f"n={n}", "square": n * n + seed, "took": 0.5} for n in range(1, top + 1)]


def sizes(seed, files):
    return {"characters": sum(len(open(file).read()) for file in files), "files": len(files)}
'''

CORRIDOR = """
seeds = 2
episodes = [2, 4]
bias = "none"
world = "own.py:Corridor"
agent = "own.py:Walker"
"""

BLOCKS = """
seeds = 1
episodes = [5, 10]
world = { name = "blocks", parameters = { blocks = 3 } }
agent = "tg"
test = { episodes = 3, max_steps = 5 }
"""


def write_spec(folder, text, name="spec.toml"):
    (folder / "own.py").write_text(FUNCTIONS)
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def run(folder, text, out="out", **options):
    options = {"jobs": 1, "report": False} | options
    return run_experiment(write_spec(folder, text), folder / out, **options)


def values(rows, metric, **labels):
    return [
        row.value
        for row in rows
        if row.metric == metric and all(getattr(row, k) == v for k, v in labels.items())
    ]


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
