import itertools
import re

import pytest
from pddl_support import world_of

from relrl_logic import Bias, FittedAgent, RelRLError

TOLL = """(:predicates (at ?p) (road ?a ?b) (air ?a ?b))
    (:functions (total-cost) (fuel ?p) (toll ?a ?b) (unused) - number)
    (:action fly :parameters (?a ?b) :precondition (and (at ?a) (air ?a ?b))
      :effect (and (at ?b) (not (at ?a)) (increase (total-cost) {fare}) (increase (fuel ?a) 5)))
    (:action drive :parameters (?a ?b) :precondition (and (at ?a) (road ?a ?b))
      :effect (and (at ?b) (not (at ?a)) (increase (total-cost) (toll ?a ?b))))"""
MAP = """(:objects a b c d) (:init (at a) (road a b) (road b c) (road a d) (air a c) (air c d)
    (= (toll a b) 1) (= (toll b c) 1.5) (= (total-cost) 0) (= (unused) 7))"""
CHEAPEST = "(:metric minimize (total-cost))"
WAIT = "(:action await)"
QUIT = "(:action abandon :parameters (?a) :precondition (at ?a) :effect (not (at ?a)))"


def toll(folder, fare=1000, goal="c", metric=CHEAPEST, extra=""):
    return world_of(folder, TOLL.format(fare=fare) + extra, f"{MAP} (:goal (at {goal})) {metric}")


@pytest.mark.parametrize(
    ("fare", "goal", "extra", "cheapest"),
    [
        (1000, "c", "", 2.5),
        (3, "c", WAIT, 2.5),
        (2, "c", "", 2),
        (1000, "d", WAIT, 1002.5),
        (1000, "d", QUIT, 1002.5),
    ],
    ids=["dear flight", "close call", "cheap flight", "free waiting", "free dead end"],
)
def test_the_default_agent_takes_the_cheapest_way_to_the_goal(
    tmp_path, fare, goal, extra, cheapest
):
    world = toll(tmp_path, fare, goal, extra=extra)
    agent = FittedAgent(Bias.infer(world)).learn(world, 60)
    (state, info), costs = world.reset(), []
    while not info["is_success"] and len(costs) < 5:
        state, *_, info = world.step(agent.act(state, world.actions()))
        costs.append(info["cost"])
    assert (info["is_success"], sum(costs)) == (True, cheapest)


@pytest.mark.parametrize(
    ("roads", "fare", "prize", "best"),
    [(2, 4, 500, 498), (2, 1000, 5000, 4998), (5, 7, 100, 95), (4, 2, 500, 498)],
)
def test_small_costs_count_beside_a_large_goal_reward(tmp_path, roads, fare, prize, best):
    domain = "(:predicates (at ?p) (road ?a ?b) (air ?a ?b))" + "".join(
        f"""(:action {name} :parameters (?a ?b) :precondition (and (at ?a) ({link} ?a ?b))
            :effect (and (at ?b) (not (at ?a)) (decrease (reward) {cost})))"""
        for name, link, cost in [("drive", "road", 1), ("fly", "air", fare)]
    )
    places = "abcdef"[: roads + 1]
    links = " ".join(f"(road {a} {b})" for a, b in itertools.pairwise(places))
    problem = f"""(:objects {" ".join(places)}) (:init (at a) {links} (air a {places[-1]}))
        (:goal (at {places[-1]})) (:goal-reward {prize}) (:metric maximize (reward))"""
    world = world_of(tmp_path, domain, problem)
    assert FittedAgent(Bias.infer(world)).learn(world, 60).score.mean_return == best


def test_a_cost_may_be_a_difference_of_functions(tmp_path):
    world = toll(tmp_path, "(- (toll b ?b) (toll ?a b))")
    world.reset()
    assert world.step(("fly", "a", "c"))[4] == {"is_success": True, "cost": 0.5}


def test_the_functions_that_costs_depend_on_are_facts(tmp_path):
    world = toll(tmp_path)
    numeric = {atom for atom in world.reset()[0] if not isinstance(atom[-1], str)}
    assert numeric == {("toll", "a", "b", 1), ("toll", "b", "c", 1.5)}
    assert world.state_signatures[-1].types == ("object", "object", "number")
    assert "(toll b c 1.5)" in world.render()


def test_an_action_whose_cost_has_no_value_applies_only_where_costs_do_not_count(tmp_path):
    for metric, offered in ((CHEAPEST, False), ("", True)):
        world = toll(tmp_path, metric=metric)
        world.reset()
        assert (("drive", "a", "d") in world.actions()) == offered


@pytest.mark.parametrize(
    ("metric", "cost"),
    [
        (CHEAPEST, 10),
        ("(:metric minimize total-cost)", 10),
        ("(:metric maximize (- 100 (total-cost)))", 10),
        ("(:metric minimize (+ (* 2 (fuel a)) (fuel b) (/ (total-cost) 4) (total-time)))", 13.5),
        ("(:metric minimize (total-time))", None),
        ("", None),
    ],
)
def test_the_metric_says_what_a_step_costs(tmp_path, metric, cost):
    world = toll(tmp_path, "(* 2 (- 6 1))", "d", metric)
    world.reset()
    _, reward, *_, info = world.step(("fly", "a", "c"))
    assert (reward, info.get("cost")) == (-(cost or 0), cost)


@pytest.mark.parametrize(
    ("effect", "sections", "rewards"),
    [
        ("(decrease reward 2)", "(:goal (b))", [-2, -2]),
        ("(decrease (reward) 2)", "(:goal (b)) (:goal-reward 100)", [-2, 98]),
        ("()", "(:goal (b)) (:goal-reward 100) (:metric maximize (reward))", [0, 100]),
        ("()", "(:goal (b)) (:metric maximize reward)", [0, 1]),
        ("(increase reward 3)", "(:goal (b)) (:metric maximize (goal-achieved))", [0, 1]),
        ("(forall (?x) (when (a) (increase reward 0.1)))", "(:objects x y z)", [0, 0.3]),
    ],
)
def test_rewards_are_paid_as_written(tmp_path, effect, sections, rewards):
    domain = f"(:predicates (a) (b)) (:action go :effect (and (a) (when (a) (b)) {effect}))"
    world = world_of(tmp_path, domain, sections)
    world.reset()
    steps = [world.step(("go",)) for _ in rewards]
    assert [step[1] for step in steps] == rewards
    assert steps[-1][2] == ("is_success" in steps[-1][4]) == (":goal" in sections)


@pytest.mark.parametrize(
    ("most_steps", "bonus"), [(100, 2 * 1000), (7, 4 * 2.5), (1, 2 * 1000 * 8)]
)
def test_the_goal_pays_what_was_worked_by_hand(tmp_path, monkeypatch, most_steps, bonus):
    monkeypatch.setattr("relrl_logic.worlds.pddl.finishing.MOST_STEPS", most_steps)
    # From d the only way is by air. The search comes to d after it has found the roads to c.
    problem = MAP.replace("(air c d)", "(air d c) (= (toll a d) 9)")
    domain = TOLL.format(fare=1000) + WAIT
    world = world_of(tmp_path, domain, f"{problem} (:goal (at c)) {CHEAPEST}")
    world.reset()
    assert world.step(("fly", "a", "c"))[1] == bonus - 1000


def test_a_long_slippery_road_beats_both_waiting_and_a_dear_flight(tmp_path):
    domain = f"""(:predicates (at ?p) (road ?a ?b) (won)) {WAIT}
        (:action fly :effect (and (increase (total-cost) 1000) (won)))
        (:action drive :parameters (?a ?b) :precondition (and (at ?a) (road ?a ?b))
          :effect (and (increase (total-cost) 2)
            (probabilistic 0.5 (and (not (at ?a)) (at ?b) (when (= ?b f) (won))))))"""
    roads = " ".join(f"(road {a} {b})" for a, b in itertools.pairwise("abcdef"))
    problem = f"(:objects a b c d e f) (:init (at a) {roads}) (:goal (won)) {CHEAPEST}"
    world = world_of(tmp_path, domain, problem)
    world.reset()
    flying = world.step(("fly",))[1]
    # The discounted values, back from the last stretch. Waiting is worth 0.
    driving = (flying + 1000) / 0.99
    for _ in range(5):
        driving = (-2 + 0.99 * 0.5 * driving) / (1 - 0.99 * 0.5)
    assert driving > 0 > flying


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            {"fare": "(fuel ?b)"},
            "domain.pddl:4: numeric fluents are not supported: an effect reads",
        ),
        ({"extra": "(:action a :effect (assign (unused) 1))"}, "domain.pddl:6: numeric fluents"),
        ({"metric": "(:metric minimize (* (fuel a) (fuel b)))"}, "problem.pddl:2: a metric must"),
        ({"metric": "(:metric minimize (toll c a))"}, "problem.pddl:2: (toll c a) has no value"),
        ({"metric": "(:metric least (total-cost))"}, "problem.pddl:2: unexpected 'least'"),
        ({"metric": "(:init (= (toll a b) 2))"}, "problem.pddl:2: (toll a b) is given two values"),
    ],
)
def test_what_cannot_be_honoured_is_refused(tmp_path, options, message):
    with pytest.raises(RelRLError, match=re.escape(message)):
        toll(tmp_path, **options)
