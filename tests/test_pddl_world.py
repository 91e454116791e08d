import pickle
import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pddl_support import world_of, written
from support import ROOT, python
from unified_planning.engines.sequential_simulator import UPSequentialSimulator
from unified_planning.io import PDDLReader

from relrl_logic import Bias, FittedAgent, RelRLError, evaluate
from relrl_logic.logic.bias import Signature
from relrl_logic.worlds import PDDLWorld

COURIER = ROOT / "examples" / "courier"
DOMAIN, SMALL = COURIER / "domain.pddl", COURIER / "train" / "one-item.pddl"

HOUSE = """
(define (domain house)
  (:requirements :adl)
  (:types lamp fan - device device room)
  (:constants hall - room)
  (:predicates (in ?d - device ?r - room) (on ?d - device) (here ?r - room)
               (door ?a ?b - room) (done))
  (:action walk :parameters (?a ?b - room)
    :precondition (and (here ?a) (not (= ?a ?b)) (or (door ?a ?b) (door ?b ?a))
                       (not (exists (?f - fan) (and (in ?f ?a) (on ?f)))))
    :effect (and (here ?b) (not (here ?a))))
  (:action toggle-all :parameters (?r - room)
    :precondition (here ?r)
    :effect (forall (?d - device)
              (and (when (and (in ?d ?r) (on ?d)) (not (on ?d)))
                   (when (and (in ?d ?r) (not (on ?d))) (on ?d)))))
  (:action carry :parameters (?l - lamp ?r - room)
    :precondition (and (in ?l hall) (here ?r)
                       (forall (?d - device) (imply (in ?d ?r) (on ?d))))
    :effect (and (not (in ?l hall)) (in ?l ?r)))
  (:action knock :parameters (?r - room) :precondition (door ?r ?r) :effect (here ?r)))
"""
HOME = """
(define (problem home) (:domain house)
  (:objects l1 l2 - lamp f1 f2 - fan den loft - room)
  (:init (here hall) (door hall den) (door loft den) (door loft loft)
         (in l1 hall) (in l2 hall) (in f1 den) (in f2 hall) (on l2))
  (:goal (done)))
"""


def tiny(folder, effect, init="", goal="(z)", precondition="()"):
    domain = f"""(define (domain d) (:predicates (a) (b) (c) (z))
        (:action go :precondition {precondition} :effect {effect}))"""
    problem = f"(define (problem p) (:domain d) (:init {init}) (:goal {goal}))"
    return PDDLWorld(*written(folder, domain, problem))


@pytest.fixture(scope="module")
def house(tmp_path_factory):
    paths = written(tmp_path_factory.mktemp("house"), HOUSE, HOME)
    task = PDDLReader().parse_problem(*map(str, paths))
    return PDDLWorld(*paths), task, UPSequentialSimulator(task)


@given(st.lists(st.integers(0, 99), min_size=6, max_size=6))
def test_walks_agree_with_another_simulator(house, choices):
    def named(symbol, arguments):
        return (symbol.name, *map(str, arguments))

    world, task, simulator = house
    state, _ = world.reset(seed=0)
    theirs = simulator.get_initial_state()
    for choice in choices:
        offered = {named(*each): each for each in simulator.get_applicable_actions(theirs)}
        assert sorted(world.actions()) == sorted(offered)
        action = world.actions()[choice % len(offered)]
        added, deleted = world.changes(action)
        foreseen, state = state - deleted | added, world.step(action)[0]
        theirs = simulator.apply(theirs, *offered[action])
        true = [atom for atom in task.initial_values if theirs.get_value(atom).is_true()]
        assert {atom for atom in state if task.has_fluent(atom[0])} == {
            named(atom.fluent(), atom.args) for atom in true
        }
        assert foreseen == state


def test_a_state_holds_facts_goal_and_every_type():
    world = PDDLWorld(DOMAIN, [SMALL])
    assert world.reset(seed=0)[0] == {
        ("courier-at", "depot"),
        ("hands-free",),
        ("at", "card", "mill"),
        ("goal_at", "card", "school"),
        ("letter", "card"),
        ("item", "card"),
        *(("place", name) for name in ("depot", "mill", "school")),
    }
    assert world.actions() == [("ride", "depot", "mill"), ("ride", "depot", "school")]
    assert Signature("goal_at", ("item", "place")) in world.state_signatures
    assert Signature("collect", ("item", "place")) in world.action_signatures
    assert {("letter", "item"), ("item", "object")} < set(world.subtypes)
    assert "(courier-at depot)" in world.render().splitlines()


def test_only_the_goal_pays_and_a_copy_carries_on():
    world = PDDLWorld(DOMAIN, SMALL)
    world.reset(seed=0)
    for action in ("ride depot mill", "collect card mill", "ride mill school"):
        assert world.step(tuple(action.split()))[1:] == (0, False, False, {"is_success": False})
    state, *rest = pickle.loads(pickle.dumps(world)).step(("deliver", "card", "school"))
    assert rest == [1, True, False, {"is_success": True}]
    assert {type(part) for atom in state for part in atom} == {str}
    with pytest.raises(RelRLError, match="not on offer"):
        world.step(("ride", "depot", "mill"))


def test_tasks_are_the_problems_smallest_first():
    world = PDDLWorld(DOMAIN, [COURIER / "test", COURIER / "train"])
    sizes = [
        sum(atom[0] == "item" for atom in world.reset(options={"task": task})[0])
        for task in world.tasks()
    ]
    assert sizes == [1, 2, 3, 8]
    assert {world.reset(seed=seed)[1]["task"] for seed in range(40)} == set(world.tasks())
    with pytest.raises(RelRLError, match="unknown task"):
        world.reset(options={"task": "other"})


@pytest.mark.parametrize(
    ("effect", "init", "expected"),
    [
        ("(and (a) (probabilistic 1/10 (when (c) (b))))", "(c)", {"ac": 0.9, "abc": 0.1}),
        ("(and (a) (probabilistic 1/10 (when (c) (b))))", "", {"a": 1}),
        ("(probabilistic 0.2 (a) .5 (b))", "", {"a": 0.2, "b": 0.5, "": 0.3}),
        (
            "(and (probabilistic 0.5 (a)) (probabilistic 0.2 (b)))",
            "",
            {"ab": 0.1, "a": 0.4, "b": 0.1, "": 0.4},
        ),
        (
            "(probabilistic 0.5 (and (a) (probabilistic 2/5 (b))))",
            "",
            {"ab": 0.2, "a": 0.3, "": 0.5},
        ),
        ("(and (a) (when (a) (b)))", "", {"a": 1}),
        ("(and (a) (not (a)) (increase (total-cost) 2))", "(= (total-cost) 0)", {"a": 1}),
        ("()", "(a)", {"a": 1}),
        ("(oneof (a) (a) (and) (oneof (b) (c)))", "", {"a": 0.5, "": 0.25, "b": 1 / 8, "c": 1 / 8}),
    ],
)
def test_effects_have_the_probabilities_worked_by_hand(tmp_path, effect, init, expected):
    world, counts = tiny(tmp_path, effect, init), Counter()
    world.reset(seed=0)
    for _ in range(2000):
        world.reset()
        counts["".join(sorted(a for (a,) in world.step(("go",))[0] if a != "goal_z"))] += 1
    assert {key: n / 2000 for key, n in counts.items()} == pytest.approx(expected, abs=0.03)


@pytest.mark.parametrize(
    ("goal", "precondition", "ending"),
    [
        ("(z)", "(a)", (0, True, False, {"is_success": False})),
        ("(not (a))", "()", (1, True, False, {"is_success": True})),
        ("(a)", "()", (1, True, False, {"is_success": True})),
    ],
    ids=["dead end", "negated goal", "goal that holds at the start"],
)
def test_endings(tmp_path, goal, precondition, ending):
    world = tiny(tmp_path, "(not (a))", "(a)", goal, precondition)
    world.reset(seed=0)
    assert world.step(("go",))[1:] == ending


def test_either_and_names_that_clash(tmp_path):
    domain = """(define (domain d) (:types cat dog fish - pet) (:predicates (cat ?x) (fed ?x))
        (:action assign :parameters (?p - (either cat dog)) :effect (fed ?p)))"""
    problem = """(define (problem p) (:domain d) (:objects c - cat d - dog f - fish)
        (:goal (fed f)))"""
    world = PDDLWorld(*written(tmp_path, domain, problem))
    state, _ = world.reset()
    assert world.actions() == [("assign", "c"), ("assign", "d")]
    assert world.action_signatures == (Signature("assign", ("pet",)),)
    assert state & {("type_cat", "c"), ("cat", "c")} == {("type_cat", "c")}


@pytest.mark.filterwarnings("ignore::relrl_logic.RelRLWarning")
def test_names_that_prolog_reserves_leave_a_domain_learnable(tmp_path):
    renamed = [
        re.sub(r"\bplace\b", "number", path.read_text()).replace("(:action ride", "(:action length")
        for path in (DOMAIN, SMALL)
    ]
    world = PDDLWorld(*written(tmp_path, *renamed))
    assert ("number", "mill") in world.reset()[0]
    assert evaluate(FittedAgent(Bias.infer(world)).learn(world, 20), world, 1).mean_steps == 4


def test_case_bom_and_line_ends_change_nothing(tmp_path):
    folder = tmp_path / "mes données [1]"
    folder.mkdir()
    for path in (DOMAIN, SMALL):
        text = "; café\n" + path.read_text().upper()
        (folder / path.name).write_text(text, encoding="utf-8-sig", newline="\r\n")
    messy, clean = PDDLWorld(folder / DOMAIN.name, folder), PDDLWorld(DOMAIN, SMALL)
    assert (messy.reset()[0], messy.actions()) == (clean.reset()[0], clean.actions())


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("(:domain courier)", "(:domain ferry)", "problem.pddl:2: the problem is for the domain"),
        ("(at card mill)", "(at card moon)", "problem.pddl:5: the object moon is not declared"),
        ("(at card mill)", "(at mill card)", "problem.pddl:5: mill has type place"),
        ("(at card mill)", "(at card)", "problem.pddl:5: at has arity 2, not 1"),
        ("(at card mill)", "(near card)", "problem.pddl:5: the predicate near is not in"),
        ("(at card mill)", "(at 5 (hands-free))", "problem.pddl:5: timed initial literals"),
        ("(at card mill)", "at card mill", "problem.pddl:5: at has arity 2, not 0"),
        ("card - letter", "card - note", "problem.pddl:3: the type note is not declared"),
        ("(at card school)))", "(at card school))", "problem.pddl:1: this '(' is never closed"),
        ("(at card school)))", "(at card school))))", "problem.pddl:6: unexpected ')'"),
        ("(at card school)", "(and " * 200 + ")" * 200, "problem.pddl:6: brackets nest 100"),
        ("(problem one-item)", "(domain x)", "problem.pddl:2: unexpected (:domain"),
        ("(:action ride", "(:durative-action ride", "domain.pddl:10: durative actions"),
        ("(:action ride", "(:action deliver", "domain.pddl:18: the action deliver is declared"),
        ("(and (courier-at ?to)", "(and (increase (fuel) 1)", "domain.pddl:13: the function fuel"),
        ("(not (courier-at ?to))", "(> (fuel) 1)", "domain.pddl:12: numeric fluents"),
        ("(not (courier-at ?to))", "(courier-at ?x)", "domain.pddl:12: the variable ?x is not"),
        ("(not (hands-free))", "(probabilistic 1.5 (and))", "domain.pddl:17: probabilities must"),
        ("item place)", "item - letter place)", "domain.pddl:5: the type item is its own"),
    ],
)
def test_bad_files_are_refused_with_place_and_cause(tmp_path, old, new, message):
    texts = [path.read_text().replace(old, new) for path in (DOMAIN, SMALL)]
    with pytest.raises(RelRLError, match=re.escape(message)):
        PDDLWorld(*written(tmp_path, *texts))


@given(st.data())
def test_a_lost_word_gives_a_world_or_a_clear_error(tmp_path, data):
    words = re.findall(r"[()]|[^\s()]+", HOUSE + HOME)
    start = data.draw(st.integers(0, len(words) - 1))
    del words[start : start + data.draw(st.integers(1, 4))]
    try:
        outcome = type(PDDLWorld(*written(tmp_path, *[" ".join(words)] * 2)).reset()[0]).__name__
    except RelRLError as error:
        outcome = str(error)
    assert outcome.startswith(("frozenset", str(tmp_path)))


def test_a_world_with_billions_of_actions_steps_without_listing_them(tmp_path):
    domain = """(:predicates (free ?x) (made ?x)) (:action make :parameters (?x ?y ?z)
        :precondition (and (free ?x) (free ?y) (free ?z))
        :effect (and (made ?x) (not (free ?x))))"""
    names = [f"o{number}" for number in range(2000)]
    facts = " ".join(f"(free {name})" for name in names)
    world = world_of(tmp_path, domain, f"(:objects {' '.join(names)}) (:init {facts})")
    world.reset()
    sample = world.some_actions(5)
    assert len(set(filter(world.offers, sample))) == 5
    assert not any(map(world.offers, [("make", "o1"), ("make", "o1", "o1", 7), ("mend",)]))
    ends = [world.advance(("make", name, name, name))[3] for name in names]
    assert ends == [False] * 1999 + [True]


def test_draws_and_samples_are_the_same_in_every_process(tmp_path, monkeypatch):
    domain = """(define (domain d) (:predicates (up ?x))
        (:action go :parameters (?a ?b) :effect (forall (?x) (probabilistic 0.5 (up ?x)))))"""
    paths = written(tmp_path, domain, "(define (problem p) (:objects a b c d e f g h i j))")
    world = PDDLWorld(*paths)
    script = f"""from relrl_logic.worlds import PDDLWorld
world = PDDLWorld(*{list(map(str, paths))}); world.reset(seed=3)
print((world.some_actions(4), sorted(world.step(("go", "a", "b"))[0])))"""
    monkeypatch.setenv("PYTHONHASHSEED", "12345")
    world.reset(seed=3)
    here = world.some_actions(4), sorted(world.step(("go", "a", "b"))[0])
    assert python("-c", script).stdout.strip() == str(here)
