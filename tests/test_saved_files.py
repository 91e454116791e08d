"""What earlier releases wrote, by tests/saved/write.py, still opens."""

import gzip
import json
import pickle

import pytest
from saved.write import CASES, COURIER, HERE, choices, couriers

import relrl_logic
from relrl_logic import RelRLError
from relrl_logic.agents.saving import read_agent, write_agent
from relrl_logic.experiments import run_experiment

MADE = {
    f"{path.stem.removeprefix('choices-')}-{name}": made
    for path in sorted(HERE.glob("choices-*.json"))
    for name, made in json.loads(path.read_text()).items()
}


def unpacked(name, folder):
    (folder / name).write_bytes(gzip.decompress((HERE / f"{name}.json.gz").read_bytes()))
    return folder / name


@pytest.mark.parametrize("name", MADE)
def test_an_agent_chooses_as_it_did_and_learns_on(name, tmp_path):
    _, _, world, steps, options = CASES[name.partition("-")[2]]
    agent = relrl_logic.load(unpacked(name, tmp_path))
    assert agent.options.items() >= options.items()
    assert choices(agent, world()) == MADE[name]
    agent.save(tmp_path / "again")
    again = relrl_logic.load(tmp_path / "again")
    assert again.to_json() == agent.to_json()
    assert agent.learn(world(), steps=10).progress.steps == steps + 10


def test_a_preference_still_prefers(tmp_path):
    agent = relrl_logic.load(unpacked("v3-preferences", tmp_path))
    state = frozenset({("value", "a", 2), ("value", "b", 7), ("value", "c", 5)})
    assert agent.act(state, [("take", lot) for lot in "abc"]) == ("take", "b")


@pytest.mark.parametrize("version", [2, 3])
def test_goal_rules_still_solve_and_learn_on(version, tmp_path):
    agent = relrl_logic.load(unpacked(f"v{version}-goal-rules", tmp_path))
    assert "goal_action(" in agent.to_planner()
    town = COURIER / "domain.pddl", COURIER / "test" / "town.pddl"
    assert relrl_logic.solve(agent, *town, skip_visited=False).solved
    agent.learn(couriers(), episodes=5)
    assert relrl_logic.solve(agent, *town, skip_visited=False).solved


ODD = json.loads(gzip.decompress((HERE / "v1-odd-biases.json.gz").read_bytes()))


@pytest.mark.parametrize("name", ODD)
def test_a_bias_that_version_1_accepted_still_works(name, tmp_path):
    """Each of these agents learned to pick the one thing that has its marker."""
    case, path = ODD[name], tmp_path / "agent"
    path.write_text(case["file"])
    for _ in range(2):
        agent = relrl_logic.load(path, trust=case["trust"])
        for thing in "abc":
            state = frozenset({(case["marker"], thing)})
            assert agent.act(state, [("pick", each) for each in "abc"]) == ("pick", thing)
        agent.save(path)


def test_the_model_of_an_agent_still_knows_offers_and_endings(tmp_path):
    model = relrl_logic.load(unpacked("v1-lookahead-paper", tmp_path)).model
    state, _ = CASES["lookahead-paper"][2]().reset(seed=0)
    assert model.end_probability(state, model.actions(state)[0], state) < 0.5


def test_a_pickled_model_opens():
    model = pickle.loads((HERE / "v1-model.pickle").read_bytes())
    step = frozenset(), ("switch",), frozenset({("lit",)})
    assert model.probabilities(*step[:2]) == {("lit",): 1}
    assert (model.reward(*step), model.end_probability(*step), model.transitions) == (2, 1, 40)
    with pytest.raises(RelRLError, match="sixth field"):
        model.actions(frozenset())


def test_an_experiment_carries_on_from_its_checkpoints(tmp_path):
    files = json.loads(unpacked("v1-experiment", tmp_path).read_text())
    out, spec = tmp_path / "out", tmp_path / "spec.toml"
    (out / "runs").mkdir(parents=True)
    for name, text in files.items():
        (out / name).write_text(text)
    spec.write_text(files["spec.toml"])
    run_experiment(spec, out, jobs=1, report=False)
    for name in [name for name in files if name.startswith("runs")]:
        before, after = json.loads(files[name]), json.loads((out / name).read_text())
        assert 4 <= len(before["log"]) < len(after["log"]) == 8
        assert after["readings"][: len(before["readings"])] == before["readings"]
    assert [relrl_logic.load(path).progress.episodes for path in out.glob("agents/*")] == [8] * 4


@pytest.mark.parametrize("name", ["v1-tg-slipping", "v1-utree-tmaze", "v1-lookahead-slipping"])
def test_a_missing_or_mistyped_part_is_named(name, tmp_path):
    relrl_logic.load(unpacked(name, tmp_path)).save(path := tmp_path / "agent")
    content, _ = read_agent(path)
    learned = content["learned"]["content"]
    for key, value in list(learned.items()):
        learned[key] = "nonsense"
        write_agent(path, content)
        with pytest.raises(RelRLError, match=rf"agent is damaged: content\.{key}"):
            relrl_logic.load(path)
        learned[key] = value
