"""Goal rules, as users meet them."""

import json
import subprocess

import numpy as np
import pytest
from goal_domains import training_world, write_domain, write_problem
from support import choice_query, python, relrl, swipl
from unified_planning.engines import SequentialPlanValidator
from unified_planning.io import PDDLReader

from relrl_logic import Bias, FittedAgent, Policy, RelRLError, evaluate, load, solve
from relrl_logic.agents.saving import read_agent, write_agent
from relrl_logic.model.operators.fitting import fit_model
from relrl_logic.queries.facts import Facts
from relrl_logic.queries.matching import Matcher, compiled
from relrl_logic.queries.statistics import Statistics
from relrl_logic.rules.regression.variants import variants_of
from relrl_logic.settings import RegressionSettings
from relrl_logic.worlds import BlocksWorld, PDDLWorld


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("goals")


@pytest.fixture(scope="module")
def trained(folder):
    agents = {}

    def agent(name):
        if name not in agents:
            world = training_world(folder, name)
            agents[name] = FittedAgent(Bias.infer(world)).learn(world, episodes=1000)
        return agents[name]

    return agent


def files(folder, name, size):
    return write_domain(folder, name), write_problem(folder, name, size)


def is_valid(domain, problem, plan):
    reader = PDDLReader()
    task = reader.parse_problem(str(domain), str(problem))
    return bool(SequentialPlanValidator().validate(task, reader.parse_plan_string(task, plan)))


def steps_of(agent, world):
    """The states and offers on the agent's own way to the goal."""
    state, done = world.reset(seed=0)[0], False
    while not done:
        yield state, world.actions()
        state, _, done, _, _ = world.step(agent.act(state, world.actions()))


@pytest.mark.parametrize("name", ["post", "well", "lens", "river", "case", "horse", "gates"])
def test_a_few_rules_from_tiny_problems_solve_a_large_one(trained, folder, name):
    agent = trained(name)
    assert solve(agent, *files(folder, name, 30), skip_visited=False).solved
    assert len(agent.rule_texts()) <= 8
    assert (agent.score.success_rate, agent.diagnosis()) == (1, None)
    assert agent.progress.episodes < 200


@pytest.mark.parametrize(
    ("name", "fewest"),
    [("river", 31 + 30 + 30), ("gates", 32 + 16)],  # every bank, log and fire; every yard and gate
)
def test_plans_waste_no_step_where_the_fewest_are_known(trained, folder, name, fewest):
    assert len(solve(trained(name), *files(folder, name, 30)).actions) == fewest


def test_goals_that_rest_on_each_other_are_met_from_the_bottom_up():
    small = BlocksWorld((3, 4, 5), "tower")
    agent = FittedAgent(Bias.infer(small)).learn(small, episodes=200)
    result = evaluate(agent, BlocksWorld(30, "tower"), episodes=3)
    assert (result.success_rate, agent.policy.rules) == (1, [])
    assert result.mean_steps <= 2 * 30


@pytest.mark.parametrize("name", ["post", "well", "gates"])
def test_the_model_the_agent_and_plain_swipl_choose_alike(trained, folder, name, tmp_path):
    agent = trained(name)
    walk = list(steps_of(agent, PDDLWorld(*files(folder, name, 8))))
    chosen = [agent.act(*step) for step in walk]

    program = agent._latest.goals
    matcher = Matcher(Statistics([Facts(walk[0][0])]), ())
    for title, plan in program.maps:
        matcher.add_map(title, plan.keys, plan.onward)
    queries = [
        (action[0], compiled((*clause.body, *condition), (), action[1:], matcher.graphs))
        for clause in program.clauses
        for action, condition in clause.choices
    ]
    imagined = [next((n, *row) for n, q in queries for row in q(Facts(s))) for s, _ in walk]
    assert imagined == chosen

    loaded = Policy.from_text(agent.to_prolog())
    assert [loaded.act(*step) for step in walk] == chosen
    if name != "post":  # whose facts have other names in Prolog
        positions = swipl(tmp_path, agent.to_prolog(), [choice_query(*step) for step in walk])
        assert [offer[int(n)] for n, (_, offer) in zip(positions, walk, strict=True)] == chosen


def test_solving_lists_no_actions_and_takes_the_steps_that_act_would(trained, folder, monkeypatch):
    agent, problem = trained("post"), files(folder, "post", 12)
    expected = tuple(agent.act(*step) for step in steps_of(agent, PDDLWorld(*problem)))
    monkeypatch.setattr(PDDLWorld, "actions", lambda _: pytest.fail("the actions were listed"))
    for policy in (agent, Policy.from_text(agent.to_prolog(values=False))):
        assert solve(policy, *problem, skip_visited=False).actions == expected
        assert evaluate(policy, PDDLWorld(*problem), episodes=1).mean_steps == len(expected)


def run_planner(program, problem):
    command = ["swipl", "-f", "none", program, problem]
    return subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)


@pytest.mark.parametrize("name", ["case", "gates"])
def test_the_planner_solves_a_problem_alone(trained, folder, name, tmp_path):
    (program := tmp_path / "a planner.pl").write_text(trained(name).to_planner())
    domain, problem = files(folder, name, 5)
    problem.write_bytes(b"\xef\xbb\xbf" + problem.read_bytes().upper().replace(b"\n", b"\r\n"))
    done = run_planner(program, problem)
    assert (done.returncode, done.stderr) == (0, "")
    assert is_valid(*files(folder, name, 5), done.stdout)
    assert not is_valid(domain, problem, done.stdout.partition("\n")[2])


def test_the_planner_says_when_it_has_no_plan(trained, folder, tmp_path):
    trained("river").save(tmp_path / "river.relrl")
    (program := tmp_path / "p.pl").write_text(
        relrl("show", tmp_path / "river.relrl", "--planner").stdout
    )
    problem = write_problem(tmp_path, "river", 3)
    problem.write_text(problem.read_text().replace("(boat b0)", "(boat b4)"))
    done = run_planner(program, problem)
    assert (done.returncode, done.stdout) == (1, "")
    assert "no plan" in done.stderr


def test_the_program_reads_well(trained):
    rules = trained("river").rule_texts()
    assert all(rule.startswith("% For lit(") for rule in rules)
    # Being a log follows from lying somewhere.
    assert not any(f"{kind}(" in rule for rule in rules for kind in ("log", "bank", "fire"))
    assert "nearest(drift, From, To," in rules[-1]


def test_explanations_and_pictures_show_the_rules(trained, folder):
    agent = trained("river")
    state, actions = next(steps_of(agent, PDDLWorld(*files(folder, "river", 4))))
    explanation = agent.explain(state, actions)
    assert explanation.action == agent.act(state, actions)
    assert explanation.clause in agent.rule_texts()[agent.decide(state, actions).rule]
    assert set(explanation.action[1:]) <= set(explanation.bindings.values())
    assert (
        agent.draw().count("goal_action(")
        == agent.to_svg().count("goal_action(")
        == agent.leaf_count
    )


def test_a_bias_without_the_declaration_gets_no_goal_rules(folder):
    world = training_world(folder, "lens")
    lines = Bias.infer(world).text.splitlines()
    bias = Bias.from_text("\n".join(line for line in lines if not line.startswith("regress(")))
    agent = FittedAgent(bias).learn(world, episodes=20)
    assert agent.progress.episodes == 20
    assert "goal_action" not in agent.to_prolog()
    with pytest.raises(RelRLError, match="no goal rules"):
        agent.to_planner()


def test_two_calls_equal_one_and_a_third_in_the_same_world_does_nothing(trained, folder, tmp_path):
    world = training_world(folder, "lens")
    agent = FittedAgent(trained("lens").bias)
    for episodes in (30, 25, 1000, 1000):
        agent.learn(world, episodes=episodes).save(tmp_path / "agent.relrl")
        assert agent.rule_texts()
        agent = load(tmp_path / "agent.relrl")
    assert agent.to_prolog() == trained("lens").to_prolog()


def test_variants_have_other_starts_and_goals_and_can_be_solved(trained, folder):
    learner = trained("post")._goals
    fitted = fit_model(learner.walks, trained("post").bias)
    problems = learner._problems(fitted)
    variants = list(variants_of(problems, RegressionSettings(), np.random.default_rng(0)))
    starts, goals = (
        {part(p.start.facts) for p in variants} - {part(p.start.facts) for p in problems}
        for part in (lambda facts: facts.atoms, lambda facts: facts.fixed.atoms)
    )
    assert len(starts) > 100
    assert len(goals) > 50
    assert not any(variant.lost_goals(variant.start) for variant in variants)


def test_the_seed_decides_the_program_in_any_process(trained, folder):
    script = (
        "import pathlib, sys; from goal_domains import training_world; from relrl_logic import *\n"
        "world = training_world(pathlib.Path(sys.argv[1]), 'case')\n"
        "print(FittedAgent(Bias.infer(world)).learn(world, episodes=1000).to_prolog(), end='')"
    )
    assert python("-c", script, folder, PYTHONHASHSEED="7").stdout == trained("case").to_prolog()


@pytest.mark.parametrize("how", ["learn on", "validate"])
def test_a_case_that_the_training_problems_lack_is_learned_where_it_shows(folder, how):
    domain = write_domain(folder, "river")
    easy = PDDLWorld(domain, [write_problem(folder, "river", 1, seed) for seed in range(4)])
    harder = PDDLWorld(domain, [write_problem(folder, "river", 4, seed) for seed in range(3)])
    agent = FittedAgent(Bias.infer(easy))
    if how == "validate":
        agent.learn(easy, episodes=1000, validate=harder)
    else:
        assert evaluate(agent.learn(easy, episodes=1000), harder, episodes=5).success_rate < 1
        agent.learn(harder, episodes=1000)
    assert solve(agent, *files(folder, "river", 20), skip_visited=False).solved


def test_kept_rules_come_before_goal_rules(trained, folder):
    keep = Policy.from_text(
        ":- dynamic aimed/1, seen/1.\n"
        "best_action(Actions, look(S)) :- member(look(S), Actions), \\+ seen(S), !."
    )
    agent = FittedAgent(trained("lens").bias, keep=keep)
    agent.learn(training_world(folder, "lens"), episodes=1000)
    world = PDDLWorld(*files(folder, "lens", 6))
    exported = Policy.from_text(agent.to_prolog())
    decisions = [(agent.decide(*step), exported.decide(*step)) for step in steps_of(agent, world)]
    assert all(own == other for own, other in decisions)
    assert {own.rule == 0 for own, _ in decisions if own.action[0] == "look"} == {True}


def test_a_saved_rule_cannot_call_anything_but_the_state(trained, tmp_path):
    trained("lens").save(path := tmp_path / "agent.relrl")
    content = json.dumps(read_agent(path)[0])
    assert '["aimed", ["$v"' in content
    write_agent(path, json.loads(content.replace('["aimed", ["$v"', '["shell", ["$v"')))
    with pytest.raises(RelRLError, match="shell"):
        load(path)


@pytest.mark.parametrize("flight", ["1000", "(fare ?a ?b)"])
def test_goal_rules_give_way_where_a_longer_plan_costs_less(tmp_path, flight):
    (path := tmp_path / "toll.pddl").write_text(f"""
        (define (domain toll) (:requirements :action-costs)
          (:predicates (at ?p) (road ?a ?b) (air ?a ?b)) (:functions (total-cost) (fare ?a ?b))
          (:action drive :parameters (?a ?b) :precondition (and (at ?a) (road ?a ?b))
            :effect (and (at ?b) (not (at ?a)) (increase (total-cost) 1)))
          (:action fly :parameters (?a ?b) :precondition (and (at ?a) (air ?a ?b))
            :effect (and (at ?b) (not (at ?a)) (increase (total-cost) {flight}))))
        (define (problem p) (:domain toll) (:objects a b c d)
          (:init (at a) (road a b) (road b c) (road c d) (air a d) (= (fare a d) 4))
          (:goal (at d)) (:metric minimize (total-cost)))""")
    world = PDDLWorld(path, path)
    agent = FittedAgent(Bias.infer(world)).learn(world, episodes=100)
    assert [action[0] for action in solve(agent, path, path).actions] == ["drive"] * 3
