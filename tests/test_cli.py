import json
import signal
import subprocess
import sys

import pytest
from support import environment, python, relrl

import relrl_logic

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
        (("show", "halts.pl"), "not a saved agent"),
    ],
)
def test_errors_have_no_traceback(arguments, message, tmp_path):
    (tmp_path / "halts.pl").write_text(":- halt.")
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


def test_ctrl_c_saves_the_agent(tmp_path):
    (tmp_path / "world.pl").write_text(
        "state(at(x)). start([at(a)]) :- writeln(started), flush_output. available(stay)."
    )
    (tmp_path / "bias.pl").write_text("state(at(x)). action(stay).")
    arguments = ["train", "world.pl", "--bias", "bias.pl", "--episodes", "1000000"]
    with subprocess.Popen(
        [sys.executable, "-m", "relrl_logic", *arguments],
        cwd=tmp_path,
        env=environment(),
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        process.stdout.readline()
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        process.communicate(timeout=60)
    assert process.returncode == 130
    assert relrl_logic.load(tmp_path / "agent.relrl").progress.steps >= 200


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
