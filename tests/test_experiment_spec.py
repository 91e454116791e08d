import pytest
from experiment_support import BLOCKS, CORRIDOR, run, write_spec

from relrl_logic import RelRLError
from relrl_logic.experiments import run_experiment, shipped
from relrl_logic.experiments.spec import read_spec

GRIDS = """
seeds = [7, 3]
episodes = 10
agent = "fitted"
quick = { seeds = 1 }

[[grid]]
name = "goals"
every = 4
[[grid.world]]
name = "blocks"
label = "{goal}"
parameters = { blocks = 4, slip = 0.1 }
vary = { goal = ["on", "stack"] }
quick = { parameters = { blocks = 3 }, vary = { goal = ["on"] } }
[[grid.agent]]
name = "tg"
vary = { gamma = [0.5, 0.9] }
seeds = [5]
steps = [6, 9]

[[grid]]
name = "plain"
world = "blocks"
quick = { skip = true }
"""


def test_grids_are_multiplied_out_and_the_innermost_key_wins(tmp_path):
    jobs = read_spec(write_spec(tmp_path, GRIDS)).jobs
    assert list(map(str, jobs)) == [
        "goals / on / tg gamma=0.5 / seed 5",
        "goals / on / tg gamma=0.9 / seed 5",
        "goals / stack / tg gamma=0.5 / seed 5",
        "goals / stack / tg gamma=0.9 / seed 5",
        "plain / blocks / fitted / seed 3",
        "plain / blocks / fitted / seed 7",
    ]
    assert (jobs[0].work.unit, jobs[0].work.points) == ("steps", (4, 6, 8, 9))
    assert (jobs[-1].work.unit, jobs[-1].work.points) == ("episodes", (10,))


def test_quick_values_beat_ordinary_ones_at_any_level(tmp_path):
    jobs = read_spec(write_spec(tmp_path, GRIDS), quick=True).jobs
    assert [(job.grid, job.seed) for job in jobs] == [("goals", 0)] * 2
    assert jobs[0].work.world.arguments == {"blocks": 3, "slip": 0.1, "goal": "on"}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("seeds =", "seedz =", "did you mean 'seeds'"),
        ("seeds = 1", "seeds = 0", "seeds must be a whole number of 1 or more"),
        ("seeds = 1", "seeds = [1, 1]", "different numbers"),
        ("seeds = 1", "seeds = ", "line 2"),
        ("seeds = 1", "steps = 5", "either episodes or steps"),
        ("seeds = 1", "quick = { episode = 1 }", "did you mean 'episodes'"),
        ("seeds = 1", 'bias = "block"', "did you mean 'blocks'"),
        ("seeds = 1", 'bias = "missing.pl"', "missing.pl"),
        ("seeds = 1", 'bias = "{data}/b.pl"', "--data"),
        ("seeds = 1", 'method = "plan"', r"TGAgent has no plan\(\)"),
        ("seeds = 1", 'measure = "own.py:eror"', "did you mean 'error'"),
        ("seeds = 1", 'measure = "onw.py:error"', "did you mean 'own.py'"),
        ("seeds = 1", 'probe = "own.py:squares"', "missing a required argument: 'top'"),
        ("seeds = 1", 'target = { metric = "optimal" }', "did you mean 'optimal_rate'"),
        ("seeds = 1", 'target = { metric = "leaves", agent = "tgg" }', "did you mean 'tg'"),
        ("seeds = 1", 'target = { metric = "leaves", point = 7 }', "choose from 5, 10"),
        ("seeds = 1", 'milestone = { name = "m", metric = "leafs", at_most = 1 }', "'leaves'"),
        ('"blocks"', '"blcks"', "did you mean 'blocks'"),
        ("{ blocks = 3 }", "{ block = 3 }", "did you mean 'blocks'"),
        ("{ blocks = 3 }", "3", "parameters must be a table"),
        ("parameters =", "vary =", "vary.blocks must list"),
        ('agent = "tg"', "", "agent is missing"),
        ('"tg"', '"fited"', "did you mean 'fitted'"),
        ('"tg"', '["tg", "tg"]', "label each differently"),
        ('"tg"', '{ name = "tg", settings = { gama = 1 } }', "did you mean 'gamma'"),
        ('"tg"', '{ name = "tg", vary = { gamma = [0.5, 2] } }', "gamma must be a number"),
        ('"tg"', '{ name = "tg", settings = { seed = 1 } }', "use the keys seeds"),
        ("episodes = 3,", 'parameters = { goal = "stak" },', "did you mean 'stack'"),
        ("episodes = 3,", 'label = "{block}", vary = { blocks = [4] },', "did you mean 'blocks'"),
    ],
)
def test_a_mistake_is_reported_before_anything_is_written(tmp_path, old, new, message):
    with pytest.raises(RelRLError, match=message) as caught:
        run(tmp_path, BLOCKS.replace(old, new))
    assert "spec.toml" in str(caught.value)
    assert not (tmp_path / "out").exists()


def test_a_spec_saved_on_windows_gives_the_same_results(tmp_path):
    text = f'title = "café"\n{CORRIDOR}'
    folder = tmp_path / "mes expériences [1]"
    folder.mkdir()
    spec = write_spec(folder, "", "my spec.toml")
    spec.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    odd, clean = run_experiment(spec, folder / "out", jobs=1, report=False), run(tmp_path, text)
    assert odd.rows == clean.rows != []
    assert odd.spec.title == "café"


@pytest.mark.parametrize("name", shipped.titles())
def test_each_shipped_spec_has_a_title_and_a_quick_version(name):
    full, quick = (read_spec(shipped.spec_path(name), quick) for quick in (False, True))
    assert shipped.titles()[name]
    assert quick.jobs != full.jobs
