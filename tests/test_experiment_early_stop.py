from experiment_support import write_spec
from support import ROOT

from relrl_logic.experiments.places import Places
from relrl_logic.experiments.records import Record
from relrl_logic.experiments.spec import read_spec
from relrl_logic.experiments.training import perform

SPEC = """
seeds = [100]
episodes = [500, 1000]
world = { name = "{data}/domain.pddl", parameters = { problems = "{data}/train" } }
agent = "fitted"
test = { episodes = 2 }
"""


def outcome(record):
    return [reading for reading in record.readings if not reading.timing], record.log, record.agent


def test_a_run_that_stops_early_ends_the_same_from_its_last_checkpoints(tmp_path):
    [job] = read_spec(write_spec(tmp_path, SPEC)).jobs
    places, kept = Places(tmp_path, ROOT / "examples" / "courier"), []
    whole = perform(job, places, None, lambda record: kept.append(record.to_text()), 0)
    trained = [reading.value for reading in whole.readings if reading.metric == "train_episodes"]
    assert trained == [len(whole.log)] * 2
    assert len(whole.log) < 500
    for text in kept[-3:-1]:
        resumed = perform(job, places, Record.from_text(text), lambda record: None, 1e9)
        assert outcome(resumed) == outcome(whole)
