"""RDDLWorld: its facts, its steps beside pyRDDLGym's own, and the command line."""

import json
import runpy
from functools import cache
from pathlib import Path

import numpy as np
import pyRDDLGym
import pytest
import rddlrepository
from ply import yacc
from pyRDDLGym.core.parser.parser import RDDLParser
from support import ROOT, python, relrl

from relrl_logic import Bias, Policy, RelRLError, evaluate
from relrl_logic.worlds import RDDLWorld, check_world
from relrl_logic.worlds.rddl import repository
from relrl_logic.worlds.registry import make_world

GREENHOUSE = ROOT / "examples" / "rddl"
NOOP = ("noop",)

pytestmark = pytest.mark.filterwarnings("ignore:Action precondition:UserWarning")

DEPOT = """
domain depot {
    types { bay : object; pace : { @slow, @fast, @off }; };
    pvariables {
        OPEN(bay) : { non-fluent, bool, default = true };
        SIZE(bay) : { non-fluent, int, default = 3 };
        NEXT(bay) : { non-fluent, bay };
        RISK : { non-fluent, real, default = 0.25 };
        stock(bay) : { state-fluent, int, default = 1 };
        tidy(bay) : { state-fluent, bool, default = true };
        heat : { state-fluent, real, default = 0 };
        belt : { state-fluent, pace, default = @slow };
        spill(bay) : { interm-fluent, bool };
        order(bay) : { action-fluent, int, default = 0 };
        sweep(bay) : { action-fluent, bool, default = false };
        cool : { action-fluent, bool, default = true };
        drive : { action-fluent, pace, default = @slow };
    };
    cpfs {
        spill(?b) = Bernoulli(RISK);
        stock'(?b) = max[0, stock(?b) + order(?b) - Poisson(1.0)];
        tidy'(?b) = sweep(?b) | (tidy(?b) ^ ~spill(?b));
        heat' = if (cool) then 0 else heat + Uniform(0, 2);
        belt' = drive;
    };
    reward = (sum_{?b : bay} [ stock(?b) * tidy'(NEXT(?b)) - 0.5 * order(?b) ]) + (belt == @fast);
    action-preconditions {
        forall_{?b : bay} [ order(?b) >= 0 ^ order(?b) < SIZE(?b) ];
        forall_{?b : bay} [ sweep(?b) => OPEN(?b) ];
    };
    state-invariants { forall_{?b : bay} [ stock(?b) <= 5 ]; };
    termination { heat > 2; };
}
"""
BAYS = """
non-fluents bays {
    domain = depot;
    objects { bay : { a, b }; };
    non-fluents { ~OPEN(b); SIZE(b) = 2; NEXT(a) = b; NEXT(b) = a; };
}
instance day {
    domain = depot;
    non-fluents = bays;
    init-state { stock(a) = 0; ~tidy(b); };
    max-nondef-actions = MOST;
    horizon = 12;
    discount = 0.9;
}
"""
TIGER = """
domain tiger {
    pvariables {
        EAR : { non-fluent, real, default = 0.8 };
        left : { state-fluent, bool, default = true };
        growl : { observ-fluent, bool };
        loudness : { observ-fluent, real };
        open : { action-fluent, bool, default = false };
    };
    cpfs {
        left' = if (open) then Bernoulli(0.5) else left;
        growl = Bernoulli(if (left') then EAR else 1 - EAR);
        loudness = Normal(left', 1);
    };
    reward = open * (if (left) then -10 else 1);
}
"""
DOOR = """
non-fluents ears { domain = tiger; non-fluents { EAR = 0.9; }; }
instance door { domain = tiger; non-fluents = ears; horizon = 9; discount = 1.0; }
"""


def files(folder, domain, instance):
    paths = folder / "domain.rddl", folder / "instance.rddl"
    for path, text in zip(paths, (domain, instance), strict=True):
        path.write_text(text, encoding="utf-8")
    return paths


def depot(folder, most=3):
    return files(folder, DEPOT, BAYS.replace("MOST", str(most)))


@cache
def _tables():
    return yacc.yacc(
        module=RDDLParser(), debug=False, write_tables=False, errorlog=yacc.NullLogger()
    )


@pytest.fixture
def gym(monkeypatch):
    """pyRDDLGym's own environment, kept from writing its tables into site-packages."""
    monkeypatch.setattr(RDDLParser, "build", lambda self: setattr(self, "_parser", _tables()))
    return lambda *paths: pyRDDLGym.RDDLEnv(*map(str, paths), enforce_action_constraints=True)


def ground_action(model, action):
    name, *arguments = action
    if name.startswith("not_"):
        return {model.ground_var(name[4:], arguments): False}
    if model.action_ranges[name] == "bool":
        return {model.ground_var(name, arguments): True}
    return {model.ground_var(name, arguments[:-1]): arguments[-1]}


def facts_of(model, observation):
    facts = set()
    for ground, value in observation.items():
        name, arguments = model.parse_grounded(ground)
        if model.variable_ranges[name] != "bool" and value is not None:
            facts.add((name, *arguments, np.asarray(value).item()))
        elif value:
            facts.add((name, *arguments))
    return facts


def play_both(world, env, seed):
    """Random play, with every step compared. Returns how the episode ended."""
    random, model = np.random.default_rng(seed), env.model
    seen = model.observ_fluents or model.state_fluents
    state, _ = world.reset(seed=seed)
    observation, _ = env.reset(seed=seed)
    choices, joint = 0, {}
    assert {fact for fact in state if fact[0] in seen} == facts_of(model, observation)
    while not env.done:
        action = world.actions()[random.integers(len(world.actions()))]
        joint |= {} if action == NOOP else ground_action(model, action)
        state, *result, info = world.step(action)
        choices += 1
        if info["time"] == env.timestep:
            assert result == [0, False, False]
        else:
            observation, *expected, _ = env.step(joint)
            assert result == expected
            joint = {}
        assert {fact for fact in state if fact[0] in seen} == facts_of(model, observation)
    assert choices <= world.step_limit()
    return "terminated" if result[1] else "horizon" if env.timestep == env.horizon else "invariant"


def test_steps_are_pyrddlgyms_own_with_the_same_seed(tmp_path, gym):
    endings = set()
    for most in (1, 3, "pos-inf"):
        paths = depot(tmp_path, most)
        world, env = RDDLWorld(*paths), gym(*paths)
        endings |= {play_both(world, env, seed) for seed in range(12)}
    assert endings == {"terminated", "horizon", "invariant"}


@pytest.mark.parametrize(
    "name", ["SysAdmin_POMDP_ippc2011", "Tamarisk_MDP_ippc2014", "EarthObservation_ippc2018"]
)
def test_so_are_those_of_the_repositorys_domains(name, gym):
    domain = repository.domains()[name]
    env = gym(domain, domain.with_name("instance2.rddl"))
    assert play_both(RDDLWorld(name, "2"), env, seed=5) == "horizon"


def test_every_kind_of_fluent_is_a_fact(tmp_path):
    world = RDDLWorld(*depot(tmp_path))
    state, info = world.reset(seed=0)
    assert state == {
        *[("bay", "a"), ("bay", "b"), ("OPEN", "a"), ("SIZE", "a", 3), ("SIZE", "b", 2)],
        *[("NEXT", "a", "b"), ("NEXT", "b", "a"), ("RISK", 0.25), ("heat", 0.0)],
        *[("stock", "a", 0), ("stock", "b", 1), ("tidy", "a"), ("belt", "slow")],
    }
    assert (info["time"], info["discount"]) == (0, 0.9)
    assert world.actions() == [
        *[NOOP, ("order", "a", 1), ("order", "a", 2), ("order", "b", 1), ("sweep", "a")],
        *[("not_cool",), ("drive", "fast"), ("drive", "off")],
    ]
    kinds = {fact[0]: type(fact[-1]) for fact in world.step(NOOP)[0]}
    assert (kinds["heat"], kinds["stock"], kinds["belt"]) == (float, int, str)


def test_a_step_is_filled_one_action_at_a_time(tmp_path):
    world = RDDLWorld(*depot(tmp_path, most=3))
    start, _ = world.reset(seed=0)
    assert world.step_limit() == 12 * 3
    state, *rest = world.step(("order", "a", 2))
    assert (state, rest) == (start | {("chosen_order", "a", 2)}, [0, False, False, {"time": 0}])
    assert ("order", "a", 1) not in world.actions()
    assert world.step(("not_cool",))[0] == state | {("chosen_not_cool",)}
    assert world.render().splitlines()[:4] == [
        "time 0 of 12",
        "belt(slow)",
        "chosen_not_cool",
        "chosen_order(a, 2)",
    ]
    state, *_, info = world.step(("drive", "fast"))
    assert info["time"] == 1
    assert ("belt", "fast") in state
    assert not any(fact[0].startswith("chosen") for fact in state)
    world.step(("sweep", "a"))
    assert world.reset(seed=0)[0] == start


def test_an_action_must_be_on_offer_in_an_episode_under_way(tmp_path):
    world = RDDLWorld(*depot(tmp_path))
    with pytest.raises(RelRLError, match="call reset"):
        world.actions()
    world.reset(seed=0)
    with pytest.raises(RelRLError, match=r"sweep\(b\) is not on offer"):
        world.step(("sweep", "b"))
    with pytest.raises(RelRLError, match="malformed atom"):
        world.step(["sweep", "a"])
    assert [world.step(NOOP)[3] for _ in range(12)] == [False] * 11 + [True]
    with pytest.raises(RelRLError, match="the episode is over"):
        world.step(NOOP)


def test_a_pomdp_shows_its_observations_and_not_its_state(tmp_path, gym):
    paths = files(tmp_path, TIGER, DOOR)
    world = RDDLWorld(*paths)
    assert world.reset(seed=0)[0] == {("EAR", 0.9)}
    assert world.whole_state() == {("EAR", 0.9), ("left",)}
    assert {fact[0] for fact in world.step(NOOP)[0]} - {"growl"} == {"EAR", "loudness"}
    assert [each.name for each in world.state_signatures] == ["growl", "loudness", "EAR"]
    assert play_both(world, gym(*paths), seed=1) == "horizon"


@pytest.mark.parametrize("horizon", ["pos-inf;", "terminate-when (~left)"])
def test_a_horizon_need_not_be_a_number(tmp_path, horizon):
    world = RDDLWorld(*files(tmp_path, TIGER, DOOR.replace("9; disc", f"{horizon} disc")))
    (run,) = evaluate(Policy.from_text("best_action(_, open)."), world, 1, max_steps=30).runs
    assert world.step_limit() is None
    assert run.terminated == (("left",) not in world.whole_state() and horizon != "pos-inf;")
    assert (run.steps == 30) == (horizon == "pos-inf;")


def test_added_names_give_way_to_the_domains_own(tmp_path):
    domain = DEPOT.replace("cool", "noop").replace("tidy", "bay").replace("OPEN", "chosen_sweep")
    instance = BAYS.replace("tidy", "bay").replace("OPEN", "chosen_sweep").replace("MOST", "2")
    world = RDDLWorld(*files(tmp_path, domain, instance))
    state, _ = world.reset(seed=0)
    assert {("bay", "a"), ("type_bay", "b")} <= state
    assert ("bay", "b") not in state
    assert world.actions()[0] == ("noop_",)
    assert world.step(("sweep", "a"))[0] - state == {("chosen_sweep_", "a")}


def test_an_inferred_bias_has_the_domains_types_and_enumerations(tmp_path):
    world = RDDLWorld(*depot(tmp_path))
    check_world(world, episodes=4)
    lines = Bias.infer(world).text.splitlines()
    assert {
        "state('SIZE'(bay, number)).",
        "state(belt(pace)).",
        "state(chosen_order(bay, number)).",
        "action(noop).",
        "action(drive(pace)).",
    } <= set(lines)
    assert world.constants == ("slow", "fast", "off")


def test_tasks_are_in_order_of_size_and_drawn_apart_from_the_dynamics():
    world = RDDLWorld("SysAdmin_MDP_ippc2011", [10, "3", 1])
    assert world.tasks() == ["1", "3", "10"]
    drawn = set()
    for seed in range(12):
        task = world.reset(seed=seed)[1]["task"]
        after = world.step(NOOP)
        world.reset(seed=seed, options={"task": task})
        assert world.step(NOOP) == after
        drawn.add(task)
    assert drawn == {"1", "3", "10"}
    assert len(RDDLWorld("SysAdmin_MDP_ippc2011").tasks()) == 10


_FRESH_PROCESS = """
import sys
from relrl_logic.worlds import RDDLWorld

def watch(event, arguments):
    if event == "open" and set(str(arguments[1])) & set("wax"):
        if "matplotlib" not in str(arguments[0]):  # Its font cache, on a new machine.
            print("wrote", arguments[0], file=sys.stderr)

sys.addaudithook(watch)
world = RDDLWorld("CooperativeRecon_ippc2018", {"1", "2"})
world.reset(seed=3)
for number in range(30):
    world.step(world.actions()[number % len(world.actions())])
print(world.tasks(), world.actions(), repr(world.render()))
"""


def test_any_process_plays_the_same_and_prints_and_writes_nothing(tmp_path):
    first, second = (
        python("-B", "-c", _FRESH_PROCESS, cwd=tmp_path, PYTHONHASHSEED=seed) for seed in "12"
    )
    assert (second.returncode, second.stderr) == (0, "")
    assert first.stdout == second.stdout
    assert first.stdout.count("\n") == 1
    assert not list(tmp_path.iterdir())


def test_a_missing_extra_is_named_and_nothing_else_needs_it():
    done = python(
        "-c",
        """
import sys
sys.modules.update(pyRDDLGym=None, rddlrepository=None, ply=None)
from relrl_logic import RelRLError
from relrl_logic.worlds import *
from relrl_logic.worlds.registry import make_world
import relrl_logic.cli.options
make_world("tmaze")
for name in ("domain.rddl", "SysAdmin_MDP_ippc2011"):
    try:
        make_world(name)
    except RelRLError as error:
        print(error)
""",
    )
    assert done.stdout.count("pip install 'relrl-logic[rddl]'") == 2, done.stderr


def test_the_repositorys_names_are_those_of_its_own_manager(monkeypatch, tmp_path):
    monkeypatch.setattr("rddlrepository.core.manager.manifest", str(tmp_path / "manifest.csv"))
    manager = rddlrepository.RDDLRepoManager()
    for name in manager.list_problems():
        problem, domain = manager.get_problem(name), repository.domains()[name]
        assert Path(problem.get_domain()) == domain
        assert problem.list_instances() == list(repository.instances(domain))
    assert len(repository.domains()) == len(manager.list_problems())


def test_a_wrong_name_gets_a_hint():
    with pytest.raises(RelRLError, match="did you mean SysAdmin_MDP_ippc2011 or SysAdmin_POMDP"):
        make_world("sysadmin")
    with pytest.raises(RelRLError, match="did you mean Wildfire_MDP_ippc2014"):
        RDDLWorld("Wildfire_MDP_ippc2011", "1")
    with pytest.raises(RelRLError, match=r"unknown instance '12'.*choose from 1, 2"):
        RDDLWorld("Wildfire_MDP_ippc2014", 12)


def test_the_command_line_takes_files_and_names(tmp_path):
    domain, small = GREENHOUSE / "domain.rddl", GREENHOUSE / "small.rddl"
    trained = relrl("train", domain, small, "--episodes", 2, "--json", cwd=tmp_path)
    assert json.loads(trained.stdout)["episodes"] == 2, trained.stderr

    rule = ROOT / "benchmarks/rddl/sysadmin.pl"
    scored = relrl("eval", rule, "SysAdmin_MDP_ippc2011", 1, 2, "--episodes", 3, "--json")
    here = evaluate(Policy.from_file(rule), RDDLWorld("SysAdmin_MDP_ippc2011", ["1", "2"]), 3)
    assert json.loads(scored.stdout)["mean_return"] == here.mean_return
    assert (here.mean_steps, here.cut_off_rate) == (40, 0)


@pytest.mark.parametrize("name", ["SysAdmin_MDP_ippc2011", "Wildfire_MDP_ippc2014"])
def test_the_benchmarks_rules_beat_its_other_baselines(name):
    players = runpy.run_path(str(ROOT / "benchmarks/baselines.py"))
    rule = ROOT / f"benchmarks/rddl/{name.partition('_')[0].lower()}.pl"
    written, *others = (
        evaluate(players[kind](None, 0, *more), RDDLWorld(name, 1), 3).mean_return
        for kind, *more in (("WrittenRule", rule), ("RandomPlay",), ("DoingNothing",))
    )
    assert written > max(others)
