"""Conditions, goals and derived predicates, against their definitions."""

import itertools
import re

import networkx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pddl_support import atoms, world_of

from relrl_logic import RelRLError

OBJECTS = {"small": "ab", "thing": "abc", "object": "abcd", "none": ""}
VOCABULARY = """(:types small - thing none) (:constants a b - small c - thing d)
    (:predicates (p ?x) (q ?x ?y) (fixed ?x ?y) (derived ?x ?y) (marked ?x ?y))
    (:action set :parameters (?x ?y) :effect (and (p ?x) (q ?x ?y)))
    (:action clear :parameters (?x ?y) :effect (and (not (p ?x)) (not (q ?x ?y))))"""
PAIRS = list(itertools.product("abcd", repeat=2))
FACTS = st.sets(
    st.sampled_from(
        [("p", x) for x in "abcd"] + [(r, *xy) for r in ("q", "fixed") for xy in PAIRS]
    ),
    min_size=4,
)
STEPS = st.lists(st.tuples(st.sampled_from(["set", "clear"]), *[st.sampled_from("abcd")] * 2))


@st.composite
def formulas(draw, variables=(), depth=3, relations=("q", "fixed", "=")):
    def inner(names=variables, allowed=relations):
        return draw(formulas(names, depth - 1, allowed))

    kinds = ["and", "or", "exists", "forall", "not", "imply"] if depth else []
    kind = draw(st.sampled_from([*kinds, "p", *relations]))
    if kind in ("and", "or"):
        return (kind, *[inner() for _ in range(draw(st.integers(0, 3)))])
    if kind in ("not", "imply"):
        premise = inner(allowed=relations[:3])
        return (kind, premise) if kind == "not" else (kind, premise, inner())
    if kind in ("exists", "forall"):
        name = draw(st.sampled_from(["?x", "?z", "?w"]))
        return kind, (name, "-", draw(st.sampled_from(list(OBJECTS)))), inner((*variables, name))
    terms = st.sampled_from([*variables, *variables, "a", "c"])
    return (kind, draw(terms)) if kind == "p" else (kind, draw(terms), draw(terms))


def text(formula):
    return formula if isinstance(formula, str) else f"({' '.join(map(text, formula))})"


def holds(formula, facts, binding):
    kind, *parts = formula
    if kind in ("exists", "forall"):
        (name, _, among), body = parts
        truths = [holds(body, facts, binding | {name: value}) for value in OBJECTS[among]]
        return any(truths) if kind == "exists" else all(truths)
    if kind in ("and", "or", "not", "imply"):
        truths = [holds(part, facts, binding) for part in parts]
        if kind in ("and", "or"):
            return all(truths) if kind == "and" else any(truths)
        return not truths[0] or (kind == "imply" and truths[1])
    values = [binding.get(term, term) for term in parts]
    return values[0] == values[1] if kind == "=" else (kind, *values) in facts


def pairs_meeting(formula, facts):
    return [(x, y) for x, y in PAIRS if x != "d" and holds(formula, facts, {"?x": x, "?y": y})]


def init(facts):
    return f"(:init {' '.join(map(text, sorted(facts)))})"


def walk(world, steps):
    """Each state and its info, with the changes checked on the way."""
    state, info = world.reset(seed=0)
    yield state, info
    for action in steps[:4]:
        if info.get("is_success"):
            return
        foreseen = world.changes(action)
        added, deleted, *_, info = world.advance(action)
        assert (foreseen, added & state, deleted - state) == ((added, deleted), set(), set())
        state = state - deleted | added
        yield state, info


@given(formulas(("?x", "?y")), FACTS, STEPS)
def test_preconditions_and_conditional_effects(tmp_path, formula, facts, steps):
    actions = f"""(:action try :parameters (?x - thing ?y) :precondition {text(formula)})
        (:action mark :effect (forall (?x - thing ?y) (when {text(formula)} (marked ?x ?y))))"""
    world = world_of(tmp_path, VOCABULARY + actions, init(facts))
    for state, _ in walk(world, steps):
        expected = pairs_meeting(formula, state)
        assert [action[1:] for action in world.actions() if action[0] == "try"] == expected
        assert [pair for pair in PAIRS if world.offers(("try", *pair))] == expected
        assert sorted(atom[1:] for atom in world.changes(("mark",))[0]) == expected


@given(formulas(), FACTS, STEPS)
def test_goals(tmp_path, formula, facts, steps):
    world = world_of(tmp_path, VOCABULARY, f"{init(facts)} (:goal {text(formula)})")
    for state, info in walk(world, steps):
        assert info["is_success"] == holds(formula, state, {})
        for marker, (name, wanted) in world.goal_markers.items():
            met = [((name, *atom[1:]) in state) == wanted for atom in state if atom[0] == marker]
            assert all(met) or not info["is_success"]


@given(formulas(("?x", "?y"), relations=("q", "fixed", "=", "derived", "derived")), FACTS, STEPS)
def test_derived_facts_are_the_least_fixed_point(tmp_path, formula, facts, steps):
    formula = ("or", ("q", "?x", "?y"), formula)
    rule = f"(:derived (derived ?x - thing ?y) {text(formula)})"
    for state, _ in walk(world_of(tmp_path, VOCABULARY + rule, init(facts)), steps):
        expected = {atom for atom in state if atom[0] != "derived"}
        while new := {("derived", *pair) for pair in pairs_meeting(formula, expected)} - expected:
            expected |= new
        assert state == expected


@given(FACTS, STEPS)
def test_a_rule_may_negate_an_earlier_stratum(tmp_path, facts, steps):
    rules = """(:derived (marked ?x ?y) (not (derived ?x ?y))) (:derived (derived ?x ?y) (q ?x ?y))
        (:derived (derived ?x ?y) (exists (?z) (and (derived ?x ?z) (derived ?z ?y))))"""
    for state, _ in walk(world_of(tmp_path, VOCABULARY + rules, init(facts)), steps):
        graph = networkx.DiGraph([atom[1:] for atom in state if atom[0] == "q"])
        apart = set(PAIRS) - set(networkx.transitive_closure(graph).edges)
        assert {atom[1:] for atom in state if atom[0] == "marked"} == apart


@pytest.mark.parametrize(
    ("sections", "message"),
    [
        ("(:derived (marked ?x ?y) (not (marked ?y ?x)))", "marked depends on its negation"),
        ("(:derived (p ?x) (q ?x ?x))", "p is a derived predicate, so only its rules can set it"),
    ],
)
def test_rules_without_one_meaning_are_refused(tmp_path, sections, message):
    with pytest.raises(RelRLError, match=rf"domain\.pddl:\d: .*{re.escape(message)}"):
        world_of(tmp_path, VOCABULARY + sections, "")


@pytest.mark.parametrize(
    ("goal", "told"),
    [
        ("(forall (?x - small) (not (p ?x)))", "goal_not_p a, goal_not_p b"),
        ("(forall (?x ?y) (imply (fixed ?x ?y) (q ?y ?x)))", "goal_q b a, goal_q d c"),
        ("(forall (?y) (exists (?x) (and (fixed a ?x) (or (= ?y ?y) (p ?y)) (p ?x))))", "goal_p b"),
        ("(and (fixed a b) (p a))", "goal_fixed a b, goal_p a"),
        (
            "(or (and (p a) (p b)) (and (p a) (not (p c))))",
            "goal_p a, option_p b, option_not_p c",
        ),
        ("(exists (?x ?y) (and (fixed ?x ?y) (p ?y)))", "option_p b, option_p d"),
    ],
)
def test_what_a_state_tells_of_the_goal(tmp_path, goal, told):
    world = world_of(tmp_path, VOCABULARY, f"(:init (fixed a b) (fixed c d)) (:goal {goal})")
    shown = {atom for atom in world.reset()[0] if atom[0].startswith(("goal_", "option_"))}
    assert shown == atoms(told)
    assert {atom[0] for atom in shown} <= {signature.name for signature in world.state_signatures}


def test_a_goal_too_large_to_spell_out_is_still_judged(tmp_path, monkeypatch):
    monkeypatch.setattr("relrl_logic.worlds.pddl.goals.MOST_INSTANCES", 3)
    world = world_of(tmp_path, VOCABULARY, "(:goal (exists (?x ?y) (and (q ?x ?y) (p ?y))))")
    world.reset()
    assert [world.step(("set", *pair))[2] for pair in ("ab", "bc")] == [False, True]


def test_a_precondition_may_have_thousands_of_parts(tmp_path):
    parts = "(not (p ?x)) " * 2000 + "(not (q ?x ?x))"
    action = f"(:action try :parameters (?x) :precondition (and {parts}))"
    world = world_of(tmp_path, VOCABULARY + action, "(:init (p a) (p b) (q c c))")
    world.reset()
    assert [action for action in world.actions() if action[0] == "try"] == [("try", "d")]
