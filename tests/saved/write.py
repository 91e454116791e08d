"""Saves small agents, with their choices, in the format of the release that runs this.

Run it once for each new format version, and never again: `python tests/saved/write.py`.
The tests open every file here, and expect the same choices.
"""

import gzip
import json
import tempfile
from pathlib import Path

import numpy as np

from relrl_logic import Bias, FittedAgent, LookaheadAgent, TGAgent, UTreeAgent
from relrl_logic.agents.saving import VERSION
from relrl_logic.worlds import BlocksWorld, PDDLWorld, TMaze

HERE = Path(__file__).parent
COURIER = HERE.parent.parent / "examples" / "courier"


def slipping():
    return BlocksWorld(3, "stack", moves="all", slip=0.3, extra_steps=4)


CASES = {
    "fitted-slipping": (FittedAgent, "blocks", slipping, 200, {"merge_renamings": False}),
    "tg-slipping": (TGAgent, "blocks", slipping, 600, {"min_samples": 20}),
    "lookahead-slipping": (LookaheadAgent, "blocks", slipping, 150, {"depth": 1}),
    "lookahead-paper": (LookaheadAgent, "blocks", slipping, 150, {"preset": "paper"}),
    "utree-tmaze": (UTreeAgent, "tmaze", lambda: TMaze(2, 1), 400, {"history": 2, "warmup": 200}),
    "utree-paper": (UTreeAgent, "blocks", slipping, 300, {"preset": "paper", "history": 1}),
}


def choices(agent, world, episodes=6):
    """What the agent would do along random walks."""
    found, random = [], np.random.default_rng(0)
    for seed in range(episodes):
        state, _ = world.reset(seed=seed)
        agent.reset()
        for _ in range(4):
            actions = list(world.actions())
            for method in ("act", "plan"):
                if hasattr(agent, method):
                    found.append(actions.index(getattr(agent, method)(state, actions)))
            state, _, terminated, truncated, _ = world.step(actions[random.integers(len(actions))])
            if terminated or truncated:
                break
    return found


def including(name, folder):
    (folder / "règles.pl").write_text(Bias.builtin(name).text, encoding="utf-8")
    (folder / "bias.pl").write_text(":- include('règles.pl').", encoding="utf-8")
    return Bias.from_file(folder / "bias.pl")


def couriers():
    return PDDLWorld(COURIER / "domain.pddl", COURIER / "train")


def auctioneer():
    """Its one rule prefers the lot of the greatest value."""
    bias = "state(value(lot, money)). action(take(lot)). rmode((value(+X, V), V > #))."
    offer, random = [("take", lot) for lot in "abc"], np.random.default_rng(0)
    log = []
    for values in random.random((150, 3)).tolist():
        state, lot = (
            {("value", *each) for each in zip("abc", values, strict=True)},
            random.integers(3),
        )
        log.append((state, offer[lot], values[lot], set(), True, offer))
    return FittedAgent(Bias.from_text(bias)).fit(log)


def write(name, agent):
    with tempfile.TemporaryDirectory() as folder:
        agent.save(path := Path(folder, "agent"))
        packed = gzip.compress(path.read_bytes(), mtime=0)
    (HERE / f"v{VERSION}-{name}.json.gz").write_bytes(packed)


if __name__ == "__main__":
    write("goal-rules", FittedAgent(Bias.infer(couriers())).learn(couriers(), episodes=1000))
    write("preferences", auctioneer())
    made = {}
    for name, (cls, bias, world, steps, options) in CASES.items():
        with tempfile.TemporaryDirectory() as folder:
            agent = cls(including(bias, Path(folder)), **options).learn(world(), steps=steps)
            write(name, agent)
        made[name] = choices(agent, world())
    (HERE / f"choices-v{VERSION}.json").write_text(json.dumps(made) + "\n")
