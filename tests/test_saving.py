import json

import pytest
from support import ROOT
from test_evaluation_of_tests import DECLARATIONS, RULES

import relrl_logic
from relrl_logic import Bias, FittedAgent, RelRLError
from relrl_logic.agents.registry import AGENTS
from relrl_logic.agents.saving import read_agent, write_agent
from relrl_logic.worlds import BlocksWorld


def saved(folder, text):
    FittedAgent(Bias.from_text(DECLARATIONS + text)).save(folder / "agent.relrl")
    return folder / "agent.relrl"


def test_ordinary_rules_pass_the_sandbox(tmp_path):
    modes = "rmode(counted(+X)). rmode(tabled(+X))."
    modes += " rmode(#(C: between(1, 3, C), (steps(+X, _, N), N < C)))."
    assert len(relrl_logic.load(saved(tmp_path, RULES + modes)).bias.modes) == 3


@pytest.mark.parametrize(
    "text",
    [
        ":- tell('{}'), told.",
        ":- initialization((tell('{}'), told)).",
        "p :- tell('{}'), told.",
        "p :- atom_to_term('tell(\\'{}\\')', Goal, _), call(Goal).",
        "run(G) :- call(G). rmode(run(tell('{}'))).",
        "rmode(#(C: (tell('{}'), told, C = a), mark(C))).",
        "rmode(mark(#(C: (tell('{}'), told, C = a), C))).",
        "root(tell('{}')).",
        ":- table p(_, lattice(open/3)). p(a, '{}').",
    ],
)
def test_a_bias_with_side_effects_needs_trust(text, tmp_path):
    trace = tmp_path / "trace"
    path = saved(tmp_path, text.format(trace))
    trace.unlink(missing_ok=True)
    with pytest.raises(RelRLError, match=r"sandbox.*trust=True"):
        relrl_logic.load(path)
    assert not trace.exists()
    assert relrl_logic.load(path, trust=True).bias.trusted


def test_an_error_term_cannot_run_a_goal(tmp_path):
    trace = tmp_path / "trace"
    with pytest.raises(RelRLError, match="uncaught exception"):
        Bias.from_text(f":- throw(error(format('~@', [(tell('{trace}'), told)]), _)).")
    assert not trace.exists()


def test_the_tests_in_a_saved_tree_are_sandboxed_too(tmp_path):
    content, _ = read_agent(path := saved(tmp_path, ""))
    unsafe = [[["tell", str(tmp_path / "trace")]], [], [], 1]
    content["learned"]["tables"]["tests"] = [unsafe]
    fit = content["learned"]["content"]["_latest"]
    fit["policy"] = [[{"head": fit["q"][0][0], "tests": [0]}, 1]]
    write_agent(path, content)
    with pytest.raises(RelRLError, match="sandbox"):
        relrl_logic.load(path)


def test_a_saved_file_holds_its_includes_and_no_folder_names(tmp_path):
    (tmp_path / "rules.pl").write_text(Bias.builtin("blocks").text)
    (tmp_path / "bias.pl").write_text(":- include(rules).")
    agent = FittedAgent(Bias.from_file(tmp_path / "bias.pl")).learn(BlocksWorld(3), episodes=10)
    agent.save(tmp_path / "agent.relrl")
    (tmp_path / "rules.pl").unlink()
    assert tmp_path.name not in (tmp_path / "agent.relrl").read_text()
    assert relrl_logic.load(tmp_path / "agent.relrl").to_prolog() == agent.to_prolog()


def test_a_failed_save_leaves_the_old_file(tmp_path, monkeypatch):
    before = (path := saved(tmp_path, "")).read_bytes()

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(RelRLError, match="No space left"):
        saved(tmp_path, "p.")
    assert path.read_bytes() == before
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("content", [b"", b"\x80\x04pickle", b"[1]", b"[" * 10**5])
def test_other_files_are_refused(content, tmp_path):
    (tmp_path / "other").write_bytes(content)
    with pytest.raises(RelRLError, match="not a saved agent"):
        relrl_logic.load(tmp_path / "other")


def test_a_reformatted_file_still_opens(tmp_path):
    path = saved(tmp_path, "% café")
    text = json.dumps(json.loads(path.read_text()), indent=1, ensure_ascii=False)
    path.write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert relrl_logic.load(path).bias.text.endswith("% café")


@pytest.mark.parametrize("kind", AGENTS)
def test_files_of_format_version_1_open_and_learn_on(kind):
    agent, world = relrl_logic.load(ROOT / f"tests/saved/v1-{kind}.json"), BlocksWorld(3, "unstack")
    assert relrl_logic.evaluate(agent, world, episodes=10).optimal_rate == 1
    episodes = agent.progress.episodes
    assert agent.learn(world, episodes=2).progress.episodes == episodes + 2
