import itertools
import json
import signal
import subprocess
import sys
import time

import pytest
from support import environment, python, relrl

import relrl_logic
from relrl_logic.cli.keeping import Keeper
from relrl_logic.worlds import BlocksWorld

STACK = ("blocks", "-p", "goal=stack")


def test_train_eval_and_show(tmp_path):
    trained = relrl("train", *STACK, "-p", "blocks=3,4,5", "--episodes", 60, "--json", cwd=tmp_path)
    report = json.loads(trained.stdout)
    assert (report["saved"], report["episodes"], report["diagnosis"]) == ("agent.relrl", 60, None)
    scored = relrl(
        "eval", "agent.relrl", *STACK, "-p", "blocks=12", "--episodes", 5, "--json", cwd=tmp_path
    )
    assert json.loads(scored.stdout)["optimal_rate"] == 1
    agent = relrl_logic.load(tmp_path / "agent.relrl")
    assert relrl("show", "agent.relrl", cwd=tmp_path, LC_ALL="C").stdout == agent.to_prolog()
    assert relrl("show", "agent.relrl", "--tree", cwd=tmp_path).stdout == agent.draw() + "\n"


def test_a_second_run_keeps_the_first_and_says_why_it_learned_nothing(tmp_path):
    (tmp_path / "agent.relrl").write_text("earlier")
    done = relrl(
        "train", *STACK, "-p", "blocks=12", "--episodes", 1, "--max-steps", 2, cwd=tmp_path
    )
    assert "no reward was seen" in done.stderr
    assert (tmp_path / "agent.relrl").read_text() == "earlier"
    assert relrl_logic.load(tmp_path / "agent-2.relrl").progress.steps == 2


def test_demo(tmp_path):
    done = relrl("demo", "--goal", "unstack", "--blocks", 8, cwd=tmp_path)
    assert "best_action(Actions, move(Block, floor))" in done.stdout
    assert "relrl_in_state" not in done.stdout
    assert "optimal rate  100.0%" in done.stdout


def test_check_lists_tests_and_fails_on_a_mistake(tmp_path):
    text = "state(p(a)). state(q(b)). action(go(a)).\nrmode(p(+X)).\nrmode(q(+X))."
    (tmp_path / "b[1].pl").write_text(text)
    done = relrl("check", "b[1].pl", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (1, "go(A1): 1 candidate tests\n    p(A1)\n")
    assert "b[1].pl:3: rmode(q(+X)) can never apply" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("train", "blocks", "--bias", "halts.pl"), "halts.pl:1: halt is not allowed"),
        (("train", "blokcs"), "did you mean 'blocks'"),
        (("train", "blocks", "--set", "gama=1"), "did you mean 'gamma'"),
        (("train", "blocks", "--out", "halts.pl"), "not overwritten"),
        (("train", "blocks", "--out", "notes.txt"), "not overwritten"),
        (("show", "notes.txt"), "not a saved agent"),
        (("show", "halts.pl", "--tree"), "only a saved agent has trees"),
        (("eval", "halts.pl", "blocks", "--record", "notes.txt"), "not overwritten"),
        (("train",), "give a WORLD"),
        (("train", "log.jsonl"), "give a bias"),
        (("train", "log.jsonl", "--bias", "blocks"), "log.jsonl:1:"),
        (("train", "tmaze", "-p", f"length={10**30}"), "length is 1000000 at most"),
    ],
)
def test_errors_have_no_traceback(arguments, message, tmp_path):
    (tmp_path / "halts.pl").write_text(":- halt.")
    (tmp_path / "notes.txt").write_text('{"format":"relrl-logic agent" is how an agent starts')
    (tmp_path / "log.jsonl").write_text("{}")
    done = relrl(*arguments, cwd=tmp_path)
    assert done.returncode == 1
    assert message in done.stderr
    assert "Traceback" not in done.stderr


def test_doctor_names_the_install_command_when_prolog_is_missing(tmp_path):
    assert json.loads(relrl("doctor", "--json").stdout)["ok"]
    done = relrl("doctor", LIBSWIPL_PATH=str(tmp_path / "none.so"), SWI_HOME_DIR=str(tmp_path))
    assert done.returncode == 1
    assert "SWI-Prolog 9.0 or later is needed" in done.stderr
    assert "install" in done.stderr


def endless_training(folder, *arguments):
    (folder / "world.pl").write_text("state(at(x)). start([at(a)]). available(stay).")
    (folder / "bias.pl").write_text("state(at(x)). action(stay).")
    command = ["train", "world.pl", "--bias", "bias.pl", "--episodes", str(10**18), *arguments]
    return subprocess.Popen(
        [sys.executable, "-m", "relrl_logic", *command],
        cwd=folder,
        env=environment(),
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: [
            signal.signal(n, signal.SIG_DFL) for n in (signal.SIGINT, signal.SIGHUP)
        ],
    )


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP", "SIGKILL"])
def test_a_signal_does_not_lose_the_training(name, tmp_path):
    number = getattr(signal, name)
    with endless_training(tmp_path) as process:
        announcement = process.stderr.readline()
        process.send_signal(number)
        process.communicate(timeout=60)
    assert announcement == "Keeping a checkpoint in agent.relrl\n"
    assert process.returncode == (-number if name == "SIGKILL" else 128 + number)
    assert relrl_logic.load(tmp_path / "agent.relrl").progress.steps >= 200


@pytest.mark.parametrize("resumed", [False, True])
def test_unfinished_training_does_not_replace_an_agent(resumed, tmp_path, blocks_bias, monkeypatch):
    path, beside = tmp_path / "a.relrl", tmp_path / "a-2.relrl"
    relrl_logic.TGAgent(blocks_bias, seed=1).save(path)
    newer, clock = relrl_logic.TGAgent(blocks_bias, seed=2), itertools.count(step=100)
    monkeypatch.setattr(time, "monotonic", lambda: next(clock))

    def seeds():
        return [relrl_logic.load(each).seed for each in (path, beside) if each.exists()]

    for end, kept in [(Keeper.rescue, [1, 2]), (Keeper.finish, [2])]:
        beside.unlink(missing_ok=True)
        keeper = Keeper(path, path if resumed else None)
        keeper.checkpoint(newer)
        assert seeds() == ([2] if resumed else [1, 2])
        end(keeper, newer)
        assert seeds() == kept


def test_show_runs_nothing(tmp_path):
    mark = tmp_path / "mark"
    touch = f"open('{mark}', write, Out), close(Out)"
    (tmp_path / "more.pl").write_text(f"low(X) :- on(X, floor), {touch}.\n")
    text = f"""state(on(b, b)). state(clear(b)). action(move(b, b)). :- include(more).
        :- initialization(({touch})).
        rmode(low(+X)). rmode(+X = floor). rmode(exists_file(+X))."""
    (tmp_path / "bias.pl").write_text(text)
    agent = relrl_logic.FittedAgent(relrl_logic.Bias.from_file(tmp_path / "bias.pl"))
    agent.learn(BlocksWorld(3, "stack"), episodes=10).save(tmp_path / "a.relrl")
    program, tree = agent.to_prolog(), agent.draw()
    mark.unlink()
    shown = json.loads(relrl("show", "a.relrl", "--json", "--trust", cwd=tmp_path).stdout)
    assert (shown["program"], shown["tree"]) == (program, tree)
    bias = relrl("show", "a.relrl", "--bias", cwd=tmp_path).stdout
    assert bias.startswith(text)
    assert "low(X) :- on(X, floor)" in bias
    assert relrl("show", "bias.pl", cwd=tmp_path).stdout == text + "\n"
    assert not mark.exists()


def test_recorded_choices_are_imitated_around_a_kept_rule(tmp_path):
    rule = "best_action(Actions, move(X, floor)) :- member(move(X, floor), Actions), !."
    (tmp_path / "down.pl").write_text(rule)
    world = ("blocks", "-p", "goal=unstack", "-p", "blocks=4")
    recording = ("--episodes", 5, "--record", "r.jsonl", "--json")
    scored = json.loads(relrl("eval", "down.pl", *world, *recording, cwd=tmp_path).stdout)
    steps = len((tmp_path / "r.jsonl").read_text().splitlines())
    assert (scored["success_rate"], scored["rules"][0]["fired"]) == (1, steps)
    options = ("--imitate", "r.jsonl", "--keep", "down.pl", "--validate", "blocks=7", "-v")
    done = relrl("train", *world, *options, "--episodes", 3, "--json", cwd=tmp_path)
    report = json.loads(done.stdout)
    assert report["score"]["success_rate"] == report["validation"]["success_rate"] == 1
    assert report["validation"]["mean_steps"] > report["score"]["mean_steps"]
    assert "trial: success rate 100.0%" in done.stderr


def test_help_loads_nothing_heavy():
    code = (
        "import sys; from relrl_logic.cli.main import build_app;"
        "build_app()(['--help'], standalone_mode=False);"
        "print({'numpy', 'scipy', 'matplotlib', 'pyswip.core'} & set(sys.modules))"
    )
    assert python("-c", code).stdout.endswith("set()\n")


@pytest.mark.parametrize("first", [True, False])
def test_pyswip_itself_still_works_in_the_same_process(first):
    ours = "import relrl_logic; relrl_logic.Bias.builtin('blocks')"
    theirs = "import pyswip; print(list(pyswip.Prolog.query('X = 1')), pyswip.core.PL_STRING > 0)"
    done = python("-c", ";".join([ours, theirs] if first else [theirs, ours]))
    assert (done.returncode, done.stdout, done.stderr) == (0, "[{'X': 1}] True\n", "")
