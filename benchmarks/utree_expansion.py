"""Expanding one large leaf, against a plain loop of pyswip queries and SciPy calls."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from relrl_logic import Bias, UTreeAgent
from relrl_logic.agents.utree.distinctions import Distinctions
from relrl_logic.agents.utree.fringe import FringeSearch
from relrl_logic.agents.utree.outcomes import Outcomes
from relrl_logic.agents.utree.settings import sample_size
from relrl_logic.agents.utree.significance import Place
from relrl_logic.logic.query import AT, LOCAL, VARIABLE
from relrl_logic.logic.query import Path as TestPath
from relrl_logic.logic.terms import to_text
from relrl_logic.worlds import DeicticBlocks
from relrl_logic.worlds.graphs import graph_bias

CHAIN = 3


def expansion(seed, instances=5000, ks=(0.01, 0.001), compared=6):
    """Draws chains of three tests, evaluates them with nothing cached, and picks the best.

    The loop is timed on `compared` of the chains, and scaled to the number drawn.
    """
    bias = graph_bias((name, *types) for name, types in Bias.builtin("deictic").actions)
    unsplit = {"fringe_depth": 1, "k": 0.9, "significance": 1e-300, "adapt": False, "recall": False}
    agent = UTreeAgent(bias, seed=seed, epsilon=1, warmup=0, **unsplit)
    learner = agent.learn(DeicticBlocks(), steps=instances).learner
    values, random = learner.values(), np.random.default_rng(seed)
    place = Place(TestPath(learner.q.trees[0].head), np.arange(instances))
    found = []
    for k in ks:
        began = time.process_time()
        learner.outcomes = outcomes = Outcomes(learner.outcomes.recall, learner.store)
        judge = learner.split_test(values, random)
        sampler = Distinctions(agent.language, outcomes, judge.rows, sample_size(0.99, k), random)
        tests, holds = outcomes.chain_matrix(
            place.path, sampler.chained(place.path, CHAIN), judge.rows
        )
        judge.pick(place, FringeSearch(judge, sampler).shortlist(place, tests, holds))
        seconds = time.process_time() - began
        if not found:
            some = random.choice(len(tests), compared, replace=False)
            loop = _loop(agent, judge, [tests[column] for column in some])
            if loop["passed"] != holds[:, some].sum(axis=0).tolist():
                raise AssertionError("the loop and the agent disagree on a test")
        each, batched = (loop[name] * len(tests) / compared for name in ("each", "batched"))
        found.append(
            {
                "k": f"k = {k}",
                "distinctions": len(tests),
                "expansion_seconds": seconds,
                "loop_seconds": each,
                "speedup": each / seconds,
                "findall_seconds": batched,
                "speedup_over_findall": batched / seconds,
            }
        )
    return found


def _goal(term, states, step=0):
    """A literal as plain Prolog, in which each fact begins with the number of its state."""
    if not isinstance(term, tuple) and term not in [name for name in states if not states[name]]:
        return to_text(term)
    name, *parts = term if isinstance(term, tuple) else (term,)
    if name in (VARIABLE, LOCAL):
        return f"{name[1].upper()}{parts[0]}"
    if name == AT:
        return _goal(parts[1], states, -parts[0])
    inner = [f"S{step}"] * (name in states) + [_goal(part, states, step) for part in parts]
    return f"{to_text(name)}({','.join(inner)})"


def _loop(agent, judge, tests):
    states = {name: len(t) for name, t in agent.theory.bias.states}
    windows = [judge.outcomes.example(row).states for row in judge.rows.tolist()]
    lines = [":- style_check(-singleton), style_check(-discontiguous), style_check(-no_effect)."]
    lines += [f":- dynamic {name}/{arity + 1}." for name, arity in states.items()]
    for state in {state for window in windows for state in window}:
        lines += [f"{to_text((name, state.id, *rest))}." for name, *rest in state.facts]
    lines += [f"window({n},{[state.id for state in window]})." for n, window in enumerate(windows)]
    steps = ",".join(f"S{step}" for step in range(len(windows[0])))
    for number, test in enumerate(tests):
        body = ",".join(_goal(literal, states) for literal in test.literals)
        lines.append(f"test({number},N) :- window(N,[{steps}]), once(({body})).")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "leaf.pl").write_text("\n".join(lines) + "\n")
        np.save(Path(folder, "targets.npy"), judge.targets)
        # pyswip starts a Prolog of its own, so it gets a process of its own.
        script = Path(__file__).with_name("utree_loop.py")
        command = [sys.executable, str(script), folder, str(len(tests))]
        return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
