"""Probes of speed and memory. Times are CPU seconds."""

import gc
import json
import subprocess
import sys
import time
from pathlib import Path as FilePath

import numpy as np

from relrl_logic import Bias, FittedAgent
from relrl_logic.agents.registry import agent_class
from relrl_logic.logic.language import Language
from relrl_logic.logic.packs import Pack
from relrl_logic.logic.query import Head, Path
from relrl_logic.logic.terms import atom_text
from relrl_logic.logic.theory import Example, Theory
from relrl_logic.logic.writing import background_of, write_tests
from relrl_logic.worlds import BlocksWorld

TESTS = 50


def timed(work):
    began = time.process_time()
    result = work()
    return result, time.process_time() - began


def resident_mb():
    gc.collect()
    pages = int(FilePath("/proc/self/statm").read_text().split()[1])
    return pages * 4096 / 2**20


def offers(world, count, seed):
    return [(world.reset(seed=seed * 10**6 + n)[0], world.actions()) for n in range(count)]


def evaluating(seed, bias, states=2000, slow_states=200):
    """Fifty tests, drawn from a node's candidates, on distinct 10-block states."""
    random = np.random.default_rng(seed)
    theory = Theory(Bias.from_file(bias))
    language, head = Language(theory), Head("move", ("block", "block"))
    root = language.root(head)
    path = Path(head, (root,))
    ready = language.candidates(path).ready
    tests = [ready[index] for index in random.choice(len(ready), TESTS, replace=False)]
    cases = {
        s: offer[random.integers(len(offer))] for s, offer in offers(BlocksWorld(10), states, seed)
    }

    def store_and_run():
        examples = [Example.of((theory.store(state),), move) for state, move in cases.items()]
        pack = Pack(theory, head, [root], tests)
        return examples, pack, pack.run(examples).some

    (examples, pack, found), with_storing = timed(store_and_run)
    # A pack remembers no outcome, so this does all the work again.
    repeats = [timed(lambda: pack.run(examples).some) for _ in range(5)]
    again, stored = repeats[0][0], np.median([seconds for _, seconds in repeats])
    some = list(cases.items())[:slow_states]
    expected, slow = one_query_a_test(theory, path, tests, some)
    each = slow / len(some)
    return {
        "equal_answers": float((found == again).all() and (found[: len(some)] == expected).all()),
        "query_us": 1e6 * each / TESTS,
        "stored_us": 1e6 * stored / len(cases) / TESTS,
        "speedup": each * len(cases) / stored,
        "speedup_with_storing": each * len(cases) / with_storing,
    }


def one_query_a_test(theory, path, tests, cases):
    """The plain way: assert each state, and ask pyswip for one solution of each test."""
    from pyswip import Prolog

    def ask(goal):
        return bool(list(Prolog.query(goal, maxresult=1)))

    def answers(state, move):
        ask("retractall(on(_, _)), retractall(clear(_)), retractall(goal_on(_, _))")
        ask(", ".join(f"assertz({atom_text(fact)})" for fact in state))
        return [
            ask(
                f"goal_on(Block3, Block4), {text}".replace("Block1", move[1]).replace(
                    "Block2", move[2]
                )
            )
            for text in texts
        ]

    ask("retractall(above(_, _)), retractall(same(_, _)), assertz(same(X, X))")
    for rule in background_of(theory, [[test] for test in tests]).rules.split(".\n")[:-1]:
        ask(f"assertz(({rule}))")
    texts = write_tests(theory, path, tests)
    return timed(lambda: np.array([answers(*case) for case in cases]))


def trained(kind, seed, episodes):
    agent = agent_class(kind)(Bias.builtin("blocks"), seed=seed)
    return agent.learn(BlocksWorld((3, 4, 5)), episodes)


def acting(seed, agent="fitted", episodes=100, states=20):
    """`act` on fresh states, whose storing is included."""
    learner = trained(agent, seed, episodes)
    result = {}
    for blocks in (50, 500):
        cases = offers(BlocksWorld(blocks), states + 1, seed)
        learner.act(*cases.pop())
        _, seconds = timed(lambda cases=cases: [learner.act(*case) for case in cases])
        result[f"act_{blocks}_ms"] = 1000 * seconds / states
    flat = BlocksWorld(start=[[f"b{number}"] for number in range(500)])
    ((state, offer),) = offers(flat, 1, seed)
    result["act_500_flat_ms"] = 1000 * timed(lambda: learner.act(state, offer))[1]
    return result


def apart(function, *arguments):
    """Calls a function of this file in a new process, where no freed memory hides growth."""
    call = f"runpy.run_path({__file__!r})[{function!r}](*{arguments!r})"
    code = f"import json, runpy; print(json.dumps({call}))"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True)
    return json.loads(done.stdout)


def training_cost(agent, seed, episodes):
    trained(agent, seed, 1)
    before = resident_mb()
    _learner, seconds = timed(lambda: trained(agent, seed, episodes))
    return seconds, resident_mb() - before


def scaling(seed, agent="fitted", episodes=200):
    """Ten times the episodes. Memory is what training adds to the resident set."""
    short, long = (apart("training_cost", agent, seed, n) for n in (episodes, 10 * episodes))
    return {"time_ratio": long[0] / short[0], "memory_ratio": long[1] / max(short[1], 1)}


def leaks(seed, calls=10**6, agents=1000):
    return apart("growths", seed, calls, agents)


def growths(seed, calls, agents):
    """Growth of the resident set after the first tenth of the work."""
    agent = trained("fitted", seed, 50)
    cases = offers(BlocksWorld(5), 1000, seed)
    bias, world = Bias.builtin("blocks"), BlocksWorld(3, "stack")

    def growth(step, count):
        for number in range(count):
            if number == count // 10:
                before = resident_mb()
            step(number)
        return resident_mb() - before

    return {
        "acting_growth_mb": growth(lambda number: agent.act(*cases[number % len(cases)]), calls),
        "agents_growth_mb": growth(lambda n: FittedAgent(bias, seed=n).learn(world, 1), agents),
    }
