"""Files as they are really written."""

import re
from collections import Counter

import pytest
from pddl_support import atoms, world_of

from relrl_logic import RelRLError
from relrl_logic.worlds import PDDLWorld

LAMPS = """(define (domain lamps) (:types lamp)
  (:predicates (lit ?l - lamp) (done))
  (:action light :parameters (?l - lamp) :precondition (not (lit ?l))
    :effect (and (lit ?l) (done))))
(define (problem two) (:domain lamps)
  (:objects a
            b - lamp)
  (:init)
  (:goal (and (lit a) (lit b))))"""


def lamps(folder, old="", new="", encoding="latin-1"):
    assert old in LAMPS
    (folder / "lamps.pddl").write_text(LAMPS.replace(old, new, 1), encoding=encoding)
    return PDDLWorld(folder / "lamps.pddl")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("(?l - lamp)", "(?l -lamp)"),
        ("(?l - lamp)", "(?l- lamp)"),
        ("b - lamp", "b- lamp"),
        ("b - lamp", "b - lamp a - object"),
        ("(not (lit ?l))", "(not(lit?l))"),
        ("(and (lit ?l) (done))", "(and (lit ?l) done)"),
        ("(and (lit ?l) (done))", "(and (lit ?l) (when (not done) done) (when (done) ()) ())"),
        ("(and (lit ?l) (done))", "(and (lit ?l) (oneof (done)))"),
        ("(and (lit ?l) (done))", "(and (lit ?l) (probabilistic 0.667 done 0.167 done .167 done))"),
        ("(and (lit ?l) (done))", "(and (lit ?l) (probabilistic (/ 1 2) done 5e-1 done))"),
        ("(:init)", ""),
        ("(:init)", "(:requirements :adl) (:init (and (not (lit a)))) (:length (:serial 2))"),
        ("(:init)", "; caf\xe9 (\n"),
        ("(define", '(in-package "PDDL") (define'),
        ("(and (lit a) (lit b))", "(forall (?l - lamp) (lit ?l))"),
    ],
)
def test_spellings_of_the_same_thing(tmp_path, old, new):
    def run(world):
        return world.reset(seed=0), world.actions(), world.step(("light", "a"))

    assert run(lamps(tmp_path, old, new)) == run(lamps(tmp_path))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("b - lamp", "b, c - lamp", "7: unexpected 'b,': expected a name"),
        ("b - lamp", "b caf\xe9 - lamp", "7: the file is not UTF-8"),
        ("b - lamp", "b -", "6: a type is missing"),
        ("(lit ?l) (done)", "(lit spare)", "4: the object spare is not declared, here or in"),
        (":effect", ":efect", "4: unexpected ':efect'"),
        ("(not (lit ?l))", "(not (lit ?l) (done))", "3: not takes 1 argument, not 2"),
        ("(:init)", "(:goal (done))", "9: a problem has one :goal at most"),
        ("(:init)", "(:init (when (done) (lit a)))", "8: unexpected (when ...)"),
        ("(:init)", "(:init (unknown (done)))", "8: unknown initial facts"),
    ],
)
def test_mistakes_are_refused_at_their_line(tmp_path, old, new, message):
    with pytest.raises(RelRLError, match=re.escape(f"lamps.pddl:{message}")):
        lamps(tmp_path, old, new)


def test_utf16_is_named(tmp_path):
    with pytest.raises(RelRLError, match="not UTF-8"):
        lamps(tmp_path, encoding="utf-16")


def test_types_objects_and_actions_as_public_domains_declare_them(tmp_path):
    domain = """(:types van - vehicle van - store) (:predicates (has ?x))
        (:action use :parameters (?s - store) :effect (has wrench))
        (:action use :parameters (?v - vehicle ?w - vehicle) :precondition (not (= ?v ?w)))"""
    world = world_of(tmp_path, domain, "(:objects v-1- - van 2 - vehicle wrench - store)")
    assert world.reset()[0] == atoms("van v-1-, vehicle v-1-, store v-1-, vehicle 2, store wrench")
    assert set(world.actions()) == atoms("use v-1-, use wrench, use v-1- 2, use 2 v-1-")
    assert world.constants == ("wrench",)


def test_a_domain_may_call_its_predicates_anything(tmp_path):
    domain = """(:types box) (:predicates (at ?x) (goal_at ?x) (not_at ?x) (box ?x) (type_box ?x)
        (when ?x) (increase ?x ?y)) (:action go :parameters (?x) :precondition (when ?x)
        :effect (and (at ?x) (increase ?x ?x)))"""
    problem = """(:objects a - box b) (:init (goal_at b) (when a))
        (:goal (and (at a) (not (at b)) (not_at a)))"""
    world = world_of(tmp_path, domain, problem)
    told = "goal_at_ a, goal_not_at a, goal_not_at_ b, type_box_ a"
    assert world.reset()[0] == atoms(f"goal_at b, when a, {told}")
    assert world.goal_markers == {
        "goal_at_": ("at", True),
        "goal_not_at": ("not_at", True),
        "goal_not_at_": ("at", False),
    }
    assert world.advance(("go", "a"))[0] == atoms("at a, increase a a")


def test_initial_facts_are_drawn_at_each_reset(tmp_path):
    domain = "(:predicates (a) (b) (c) (d)) (:derived (d) (and (a) (c)))"
    world = world_of(tmp_path, domain, "(:init (probabilistic 0.2 (a)) (oneof (b) (c)))")
    world.reset(seed=0)
    counts = Counter("".join(sorted(a for (a,) in world.reset()[0])) for _ in range(2000))
    expected = {"ab": 0.1, "acd": 0.1, "b": 0.4, "c": 0.4}
    assert {key: n / 2000 for key, n in counts.items()} == pytest.approx(expected, abs=0.03)
    assert not world.deterministic


def coin(folder, name, chance, problems=("p",), domain="coin"):
    text = f"""(define (domain {domain}) (:predicates (won))
        (:action toss :effect (probabilistic {chance} (won))))"""
    text += "".join(f"(define (problem {p}) (:domain {domain}) (:goal (won)))" for p in problems)
    (folder / name).write_text(text)
    return folder / name


def test_a_problem_keeps_its_own_domain(tmp_path):
    first, second = coin(tmp_path, "first.pddl", 1), coin(tmp_path, "second.pddl", 0, "pq")
    world, wins = PDDLWorld(first, tmp_path), {}
    for task in world.tasks():
        world.reset(options={"task": task})
        wins[task] = world.step(("toss",))[1]
    assert wins == {str(first): 1, f"{second}#p": 0, f"{second}#q": 0}


def test_domains_that_clash_are_reported(tmp_path):
    first = coin(tmp_path, "first.pddl", 1)
    coin(tmp_path, "other-domain.pddl", 0, problems=())
    with pytest.raises(RelRLError, match=r"other-domain\.pddl: .* found another domain"):
        PDDLWorld(first, tmp_path)
    with pytest.raises(RelRLError, match=r"die\.pddl:1: the file's own domain is die, not coin"):
        PDDLWorld(first, coin(tmp_path, "die.pddl", 1, domain="die"))
