import json
import math

import numpy as np
import pytest
from experiment_support import BLOCKS, CORRIDOR, read_csv, run, values, write_spec
from scipy import stats
from support import ROOT, relrl

from relrl_logic import RelRLError, TGAgent, evaluate, load
from relrl_logic.experiments import run_experiment
from relrl_logic.experiments.curves import mean_curve
from relrl_logic.experiments.spec import read_spec
from relrl_logic.experiments.summary import bootstrap
from relrl_logic.worlds import BlocksWorld


def test_a_run_equals_training_and_evaluating_by_hand(tmp_path, blocks_bias):
    results = run(tmp_path, BLOCKS.replace("seeds = 1", "seeds = [4]").replace("10]", "40]"))
    agent = TGAgent(blocks_bias, seed=4).learn(BlocksWorld(3), episodes=40)
    score = evaluate(agent, BlocksWorld(3), 3, 4, max_steps=5)
    assert values(results.rows, "mean_steps", point=40) == [score.mean_steps]
    assert values(results.rows, "train_steps", point=40) == [agent.progress.steps]
    (saved,) = (results.out / "agents").iterdir()
    assert load(saved).to_prolog() == agent.to_prolog()
    assert "above/2" in str(results)
    timed = {row["metric"] for row in read_csv(results.out / "timings.csv")}
    assert timed == {"train_seconds", "test_seconds", "peak_memory_mb"}
    assert not timed & {row["metric"] for row in read_csv(results.out / "results.csv")}
    assert json.loads((results.out / "experiment.json").read_text())["versions"]["numpy"] == (
        np.__version__
    )


def test_training_by_steps_stops_at_each_point(tmp_path):
    results = run(tmp_path, BLOCKS.replace("episodes = [5, 10]", "steps = 25\nevery = 10"))
    assert values(results.rows, "train_steps") == [10, 20, 25]


def test_a_changed_world_is_trained_on_tested_on_and_measured(tmp_path):
    change = "change = [{ after = 3, parameters = { length = 5, prize = 2 } }]"
    text = CORRIDOR.replace('"own.py:Corridor"', f'{{ name = "own.py:Corridor", {change} }}')
    text += 'measure = { name = "own.py:error", vary = { scale = [12] } }'
    rows = [row for row in run(tmp_path, text).rows if row.seed == 0]
    assert values(rows, "train_steps") == [4, 6, 11]
    assert values(rows, "online_return") == [1, 1, 2]
    assert values(rows, "mean_steps") == values(rows, "length") == [2, 2, 5]
    assert values(rows, "model_error", test="scale=12") == [6, 4, 3]


def test_a_milestone_stops_a_run_or_is_never_reached(tmp_path):
    text = CORRIDOR.replace("[2, 4]", "[2, 3, 4]") + (
        'milestone = { name = "big", metric = "leaves", at_least = 6, stop = true }\n'
        'test = { at = "end", episodes = 1 }\n'
        'target = { metric = "big_episodes", at_most = 100 }'
    )
    results = run(tmp_path, text)
    assert values(results.rows, "big_steps") == [math.inf, 6]
    assert [row.point for row in results.rows if row.metric == "mean_return"] == [4, 3]
    assert [line.met for line in results.summary if line.target] == [False]


def test_targets_and_published_figures_stand_beside_the_results(tmp_path):
    targets = """target = [
        { metric = "leaves", at_least = 6, published = 5.5, note = "Table 1" },
        { metric = "leaves", at_least = 6, every_seed = true },
        { metric = "leaves", at_most = 3, point = 2 },
        { metric = "model_eror", at_most = 1 },
    ]
    measure = "own.py:error"
    """
    results = run(tmp_path, CORRIDOR + targets)
    found = [(x.mean, x.worst, x.met) for x in results.summary if x.metric == "leaves"]
    assert found == [(6, 4, True), (6, 4, False), (3, 4, True)]
    for text in ("5.5", "Table 1", "MISSED", "leaves at 2", "did you mean 'model_error'"):
        assert text in str(results)


def test_each_published_figure_gets_a_verdict(tmp_path):
    published = """
    higher_is_better = ["length"]
    measure = "own.py:error"
    published = [
        { metric = "leaves", value = { Small = 5.5, Large = 7 } },
        { metric = "leaves", point = 2, value = 2.5, tolerance = 0.5, by = "Early" },
        { metric = "length", value = 3, by = "Long" },
        { metric = "model_error", value = "low", by = "Vague" },
    ]"""
    results = run(tmp_path, CORRIDOR + published)
    assert {each.published.by: each.matched for each in results.comparisons} == {
        "Small": False,
        "Large": True,
        "Early": True,
        "Long": False,
        "Vague": None,
    }
    assert "target" not in str(results)
    hurried = run(tmp_path, CORRIDOR + published, "quick", quick=True)
    assert {each.matched for each in hurried.comparisons} == {None}
    unsaid = run(tmp_path, CORRIDOR + published.replace('["length"]', "[]"))
    assert [each.matched for each in unsaid.comparisons if each.published.by == "Long"] == [None]


def test_no_shipped_spec_has_a_target():
    specs = [*ROOT.glob("benchmarks/*.toml"), *ROOT.glob("examples/*/*.toml")]
    assert len(specs) > 10
    assert [path.name for path in specs if read_spec(path).targets] == []


def test_the_spec_may_say_which_score_counts(tmp_path):
    plain = run(tmp_path, BLOCKS.replace("[5, 10]", "10"))
    chosen = run(tmp_path, 'headline = "success_rate"' + BLOCKS.replace("[5, 10]", "10"))
    assert [each.metric for each in plain.findings + chosen.findings] == [
        "optimal_rate",
        "success_rate",
    ]
    assert "success_rate" in str(chosen)


SCORES = """
def score(agent, run, values):
    return {"accuracy": values[run.seed], "program_lines": values[run.seed]}
"""


@pytest.mark.parametrize(
    ("ours", "theirs", "winner", "said"),
    [
        ([8, 9, 10], [1, 2, 3], "a", "a wins by 7: 9 against 2 for b."),
        ([1, 9, 20], [1, 2, 3], None, "a leads by 8: 10 against 2 for b. The seeds vary too much"),
        ([9], [2], None, "One seed cannot show"),
        ([1, 3], [2, 2], None, "a and b tie at 2."),
    ],
)
def test_a_winner_is_named_only_beyond_the_noise(tmp_path, ours, theirs, winner, said):
    (tmp_path / "scores.py").write_text(SCORES)
    agents = ", ".join(
        f'{{ name = "own.py:Walker", label = "{label}", '
        f'measure = {{ name = "scores.py:score", parameters = {{ values = {given} }} }} }}'
        for label, given in (("a", ours), ("b", theirs))
    )
    text = CORRIDOR.replace('"own.py:Walker"', f"[{agents}]") + "test = []"
    results = run(tmp_path, text.replace("seeds = 2", f"seeds = {len(ours)}"))
    accuracy, lines = results.findings
    assert (accuracy.winner, lines.winner) == (winner, winner and "b")
    assert said in accuracy.text
    if len(set(theirs)) > 1:
        assert (stats.ttest_ind(ours, theirs, equal_var=False).pvalue < 0.05) == bool(winner)
    worst = {line.metric: line.worst for line in results.summary if line.agent == "a"}
    assert (worst["accuracy"], worst["program_lines"]) == (min(ours), max(ours))
    assert [row[1:3] for row in results.table("")[-2:]] == [["program_lines", x] for x in "ab"]


def test_probes_give_labelled_rows_and_find_data(tmp_path):
    data = tmp_path / "data [set]"
    data.mkdir()
    for name, text in (("a.txt", "one"), ("b.txt", "three"), ("c.md", "no")):
        (data / name).write_text(text)
    text = """seeds = 2
    probe = [
        { name = "own.py:squares", parameters = { top = 3 }, timing = ["took"] },
        { name = "own.py:sizes", parameters = { files = "{data}/*.txt" } },
    ]"""
    results = run(tmp_path, text, data=data)
    assert values(results.rows, "square", test="n=3") == [9, 10]
    assert values(results.rows, "characters") == [8, 8]
    assert {row.metric for row in results.timings} == {"took"}


def test_one_failing_run_is_reported_and_the_rest_finish(tmp_path):
    agent = '{ name = "own.py:Walker", settings = { fails_with = 0 } }'
    text = CORRIDOR.replace('"own.py:Walker"', agent)
    spec = write_spec(tmp_path, text + 'target = { metric = "leaves", at_least = 1 }')
    done = relrl("experiment", spec, "--jobs", 1, "--no-report", "--json", cwd=tmp_path)
    printed, out = json.loads(done.stdout), tmp_path / "results" / "spec"
    assert done.returncode == 1
    assert printed["failures"] == {"Corridor / Walker / seed 0": "ValueError: no luck"}
    assert [line["met"] for line in printed["summary"] if line["target"]] == [None]
    assert {row["seed"] for row in read_csv(out / "results.csv")} == {"1"}
    assert "own.py" in (out / "failures.txt").read_text()


def test_an_experiment_can_be_run_in_parts_and_extended(tmp_path):
    agents = '[{ name = "own.py:Walker", label = "a" }, { name = "own.py:Walker", label = "b" }]'
    text = CORRIDOR.replace('"own.py:Walker"', agents)
    first = run(tmp_path, text, only=["b"])
    assert ({row.agent for row in first.rows}, first.unfinished) == ({"b"}, 2)
    longer = text.replace("seeds = 2", "seeds = 3")
    second = run(tmp_path, longer)
    assert second.rows == run(tmp_path, longer, "afresh").rows
    assert set(first.timings) < set(second.timings)


def test_other_results_and_files_are_never_overwritten(tmp_path):
    out = run(tmp_path, CORRIDOR).out
    before = {path: path.read_bytes() for path in out.rglob("*.*")}
    with pytest.raises(RelRLError, match="another experiment"):
        run(tmp_path, CORRIDOR.replace("[2, 4]", "[2, 5]"))
    spec = write_spec(tmp_path, CORRIDOR)
    (tmp_path / "own.py").write_text((tmp_path / "own.py").read_text().replace("1.0", "2.0"))
    with pytest.raises(RelRLError, match="another experiment"):
        run_experiment(spec, out)
    with pytest.raises(RelRLError, match="not an experiment's"):
        run_experiment(spec, tmp_path)
    assert {path: path.read_bytes() for path in out.rglob("*.*")} == before


def test_labels_stay_text_in_csv(tmp_path):
    agent = """{ name = "own.py:Walker", label = '=1+1, "é"' }"""
    out = run(tmp_path, CORRIDOR.replace('"own.py:Walker"', agent)).out
    assert {row["agent"] for row in read_csv(out / "results.csv")} == {'\'=1+1, "é"'}


def test_the_interval_agrees_with_scipy():
    sample = np.random.default_rng(1).exponential(size=30)
    theirs = stats.bootstrap([sample], np.mean, method="percentile", random_state=2)
    assert bootstrap(sample) == pytest.approx(tuple(theirs.confidence_interval), abs=0.04)


def test_a_mean_curve_interpolates_and_holds_a_stopped_run():
    curve = mean_curve([([0, 4], [0, 1]), ([2, 8], [0, 0.6])])
    assert curve.x.tolist() == [2, 4, 8]
    assert curve.mean == pytest.approx([0.25, 0.6, 0.8])


def test_reproduce_lists_the_shipped_specs_and_suggests_one():
    assert "MaskablePPO" in json.loads(relrl("reproduce", "--json").stdout)["peers"]
    assert "did you mean 'peers'" in relrl("reproduce", "pears").stderr


def test_background_predicates_are_stated_for_those_who_had_them(tmp_path):
    agents = """[
        { name = "own.py:Walker", label = "a", bias = "blocks" },
        { name = "own.py:Walker", label = "b" },
    ]"""
    (sentence,) = run(tmp_path, CORRIDOR.replace('"own.py:Walker"', agents)).footnotes("")
    assert sentence.startswith("Background predicates of a: above/2, ")
