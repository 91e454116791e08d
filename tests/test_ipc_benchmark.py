import json
import random
import runpy
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from experiment_support import values
from pddl_support import written
from support import ROOT

from relrl_logic import load
from relrl_logic.cli.commands import train
from relrl_logic.experiments import shipped
from relrl_logic.experiments.places import Places
from relrl_logic.experiments.spec import read_spec

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the benchmark needs Linux")

BENCHMARKS = ROOT / "benchmarks"
COURIER = ROOT / "examples" / "courier"
strips = SimpleNamespace(**runpy.run_path(str(BENCHMARKS / "validator_strips.py")))
unified_objection = runpy.run_path(str(BENCHMARKS / "validator.py"))["objection"]

# It has subtypes, a constant, equality, negation, and an atom that is both deleted and added.
LAMPS = """(define (domain lamps) ; (a comment
  (:requirements :strips :typing :negative-preconditions :equality)
  (:types room thing - object lamp - thing) (:constants hall - room)
  (:predicates (in ?r - room) (at ?t - thing ?r - room) (lit ?t - thing))
  (:action GO :parameters (?a ?b - room) :precondition (in ?a) :effect (and (in ?b) (not (in ?a))))
  (:action light :parameters (?t - lamp ?r - room)
    :precondition (and (in ?r) (at ?t ?r) (not (lit ?t)) (not (= ?r hall))) :effect (lit ?t))
  (:action douse :parameters (?t - thing) :precondition (in hall) :effect (not (lit ?t))))"""
EVENING = """(define (problem evening) (:domain lamps)
  (:objects den - room a b - lamp rug - thing)
  (:init (in hall) (at a den) (at b hall) (at rug den) (lit rug))
  (:goal (and (lit a) (not (lit rug)))))"""
PLAN = ["(douse rug)", "(go hall hall)", "(Go hall den)", "(light a den)"]
STEPS = [*PLAN, "(light rug den)", "(light b hall)", "(go den hall)", "(douse a)", "(douse b)"]
STEPS += ["(douse den)", "(douse cat)", "(douse a b)", "(fly)"]


def test_the_quick_validator_agrees_with_unified_planning(tmp_path):
    files, chance = written(tmp_path, LAMPS, EVENING), random.Random(0)
    plans = [PLAN, *(PLAN[:n] + PLAN[n + 1 :] for n in range(len(PLAN)))]
    plans += [[step, *PLAN] for step in STEPS[4:]] + [[*PLAN, step] for step in STEPS[3:6]]
    plans += [chance.sample(PLAN, len(PLAN)) for _ in range(4)]
    verdicts = []
    for plan in map("\n".join, plans):
        verdicts.append(strips.objection(*files, plan) is None)
        assert verdicts[-1] == (unified_objection(*files, plan) is None), plan
    assert 3 <= sum(verdicts) < len(plans) / 2
    assert strips.objection(*files, PLAN[3]) == "step 1, (light a den), needs (in den)"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (":effect (lit ?t)", ":effect (when (in ?r) (lit ?t))"),
        (":precondition (in ?a)", ":precondition (not (and (in ?a) (in ?b)))"),
        ("(:action GO", "(:derived (lit ?t) (in hall)) (:action GO"),
    ],
)
def test_the_quick_validator_gives_no_verdict_beyond_strips(tmp_path, old, new):
    with pytest.raises(strips.BeyondStrips):
        strips.objection(*written(tmp_path, LAMPS.replace(old, new), EVENING), "\n".join(PLAN))


def test_an_attempt_over_a_limit_is_stopped_and_unsolved():
    script = """
import json, pathlib
from ipc_attempts import limited
def finish(size=0):
    held = b"x" * size
    pathlib.Path("plan").write_text("(a)")
def spin():
    while True: pass
print(json.dumps([
    limited(finish, 5, 100), limited(spin, 0, 100), limited(finish, 5, 100, start=5.1),
    limited(lambda: finish(150 * 2**20), 5, 100), limited(lambda: 1 / 0, 5, 100),
]))"""
    done = subprocess.run([sys.executable, "-Bc", script], cwd=BENCHMARKS, capture_output=True)
    assert [attempt[2:] for attempt in json.loads(done.stdout)] == [
        ["(a)", None],
        [None, "over 0 s"],
        [None, "over 5 s"],
        [None, "over 100 MB"],
        [None, "ZeroDivisionError: division by zero"],
    ]


def errand(start, parcel, goal):
    return f"""(define (problem p) (:domain courier) (:objects card - letter a b c - place)
      (:init (courier-at {start}) {parcel}) (:goal (at card {goal})))"""


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """The courier stands in for the domains of the quick run."""
    folder = tmp_path_factory.mktemp("data")
    for name in ("ipc2023/ferry", "classical/visitall"):
        domain = Path(shutil.copytree(COURIER, folder / name, ignore=lambda *_: ["town.pddl"]))
        (domain / "test/p1.pddl").write_text(errand("a", "(hands-free) (at card a)", "b"))
        (domain / "test/p2.pddl").write_text(errand("c", "(hands-free) (at card a)", "b"))
        (domain / "test/p3.pddl").write_text(errand("a", "(at card a)", "b"))
        lengths = {f"{domain.name}/test/p{n}.pddl": x for n, x in ((1, 3), (2, 2), (3, None))}
        (domain.parent / "reference-lengths.json").write_text(json.dumps(lengths))
    return folder


@pytest.fixture(scope="module")
def results(data):
    options = {"data": data, "jobs": 1, "only": ["ferry"], "report": False}
    return shipped.reproduce("ipc", data / "out", quick=True, **options)


def test_the_benchmark_counts_what_is_solved_and_names_the_rest(results):
    assert not results.failures
    found = {row.metric: row.value for row in results.timings if not row.test}
    expected = {"problems": 3, "solved": 2, "median_length": 1.5, "worst_length": 2}
    assert {name: found[name] for name in expected} == expected
    assert min(found[name] for name in ("rules", "slowest_seconds", "solve_memory_mb")) > 0
    assert [row.test[:3] for row in results.timings if row.metric == "unsolved"] == ["p3:"]
    assert "LAMA-first" in str(results)
    assert "arXiv 2508.18507" in str(results)


def test_the_benchmark_trains_as_the_command_does(results, data, tmp_path):
    [(task, _)] = results.finished
    folder, out = data / "ipc2023/ferry", tmp_path / "agent.relrl"
    train.command(str(folder / "domain.pddl"), [folder / "train"], seed=task.job.seed, out=out)
    assert load(out).to_json() == load(task.agent_path).to_json()
    budgets = {job.work.points for job in read_spec(shipped.spec_path("ipc")).jobs}
    assert budgets == {(train._EPISODES_WITH_TASKS,)}
    assert values(results.rows, "train_episodes")[0] < train._EPISODES_WITH_TASKS


def test_a_wrong_plan_is_unsolved_and_a_missing_lama_is_reported(results, data, monkeypatch):
    coverage = Places(BENCHMARKS, None).function("ipc_measures.py:coverage")
    module = sys.modules["ipc_attempts"]
    wrong = module.Attempt(1.0, 1.0, "(ride a b)", None)
    monkeypatch.setattr(module, "attempts", lambda *_: [wrong])
    monkeypatch.setattr(module, "fast_downward", lambda: None)
    run = SimpleNamespace(parameters={"problems": data / "ipc2023/ferry/train"})
    agent = load(results.finished[0][0].agent_path)
    totals, _, failure, lama = coverage(agent, run, first=1, lama_seconds=1)
    assert totals["solved"] == 0
    assert failure["problem"] == "p1: INVALID: the goal needs (at card b)"
    assert "needs the package up-fast-downward" in lama["why"]
