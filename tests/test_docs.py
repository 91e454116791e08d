"""The manual's examples, and the notebook."""

import doctest
import os
import re
import shlex
import shutil
import subprocess
import tomllib
from importlib import import_module
from pathlib import Path

import nbformat
import pytest
import typer
from nbclient import NotebookClient
from support import ROOT, environment
from typer.testing import CliRunner

from relrl_logic.cli.main import build_app
from relrl_logic.experiments import sections
from relrl_logic.experiments.spec import read_spec

PAGES = [
    "../README.md",
    *sorted(str(p.relative_to(ROOT / "docs")) for p in ROOT.glob("docs/**/*.md")),
]


def blocks(page, language):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    found = re.findall(rf"(<!-- not run.*\n)?```{language}\n((?s:.*?))```", text)
    return [block for exempt, block in found if not exempt]


@pytest.fixture
def clone(tmp_path, monkeypatch):
    """A folder like the one that readers work in."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def run_python(page):
    names = {"__name__": "__main__"}
    for number, block in enumerate(blocks(page, "python"), 1):
        exec(compile(block, f"{page}, block {number}", "exec"), names)
    return names


def shell(commands):
    """What the commands print. `relrl` runs in this process, which spares starting it each time."""
    printed = ""
    for line in re.split(r"\n(?=\S)", "".join(commands).strip()):
        program, *words = shlex.split(line, comments=True)
        if program == "cd":
            os.chdir(*words)
        elif program == "relrl":
            *words, file = words if ">" in words else [*words, ">", None]
            done = CliRunner().invoke(build_app(), words[:-1], catch_exceptions=False)
            assert done.exit_code == 0, done.output
            if file:
                Path(file).write_text(done.stdout, encoding="utf-8")
            else:
                printed += done.output
        else:
            printed += subprocess.check_output([program, *words], encoding="utf-8")
    return printed


@pytest.mark.parametrize(
    "page",
    [p for p in PAGES if blocks(p, "python") and p not in ("tutorial.md", "experiments.md")],
)
def test_a_pages_python_runs(page, clone, capsys):
    run_python(page)
    printed = capsys.readouterr().out
    assert "Nothing was learned" not in printed
    assert "success rate  0.0%" not in printed


def test_every_command_has_the_options_that_it_is_given():
    commands = typer.main.get_command(build_app()).commands
    text = "".join(block for page in PAGES for block in blocks(page, "sh"))
    lines = re.findall(r"^relrl .*", text.replace("\\\n", " "), re.MULTILINE)
    assert len(lines) > 20
    for line in lines:
        _, name, *words = shlex.split(line, comments=True)
        known = {
            option for each in commands[name].params for option in each.opts + each.secondary_opts
        }
        assert {word for word in words if re.match(r"--?[a-z]", word)} <= known, line


def test_all_prolog_can_be_read(tmp_path):
    files = []
    for page in (page for page in PAGES if page != "gallery.md"):
        files.append(tmp_path / page.replace("/", "-"))
        files[-1].write_text("\n".join(blocks(page, "prolog")), encoding="utf-8")
    goal = (
        "op(200, fy, [#, +-]), op(700, xfx, as), current_prolog_flag(argv, Files), "
        "forall(member(File, Files), read_file_to_terms(File, _, [syntax_errors(error)]))"
    )
    command = ["swipl", "-q", "-g", goal, "-t", "halt", "--", *files]
    done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert (done.returncode, done.stderr) == (0, "")


def test_the_tables_of_the_spec_format_are_valid():
    kinds = {"world": sections.World, "milestone": sections.Milestone, "probe": sections.Probe}
    kinds |= {"published": sections.Published, "measure": sections.Measure}
    tables = [pair for block in blocks("specs.md", "toml") for pair in tomllib.loads(block).items()]
    assert {key for key, (table,) in tables if kinds[key].checked(table)} == set(kinds)


def test_the_guide_to_experiments_runs(clone):
    (clone / "goals.toml").write_text(blocks("experiments.md", "toml")[0])
    assert [len(read_spec("goals.toml", quick).jobs) for quick in (False, True)] == [60, 6]
    results = run_python("experiments.md")["results"]
    assert not results.failures
    assert {"20 blocks", "program_lines", "RRL-TG"} <= {
        *(label for row in results.rows for label in (row.test, row.metric)),
        *(each.published.by for each in results.comparisons),
    }


def test_the_guide_to_planning_gives_plans(clone):
    printed = shell(blocks("planning.md", "sh")[:2])
    assert "goal_action(unload(" in printed
    for plan in (printed, (clone / "examples" / "delivery" / "country.plan").read_text()):
        assert len(set(re.findall(r"^\(unload (x\d+)", plan, re.MULTILINE))) == 100


@pytest.mark.parametrize("module", ["policy.program", "worlds.pictures.canvas"])
def test_the_examples_in_the_reference_run(module):
    failed, tried = doctest.testmod(import_module(f"relrl_logic.{module}"))
    assert failed == 0 < tried


def test_the_notebook_trains_draws_and_steps_to_the_goal(tmp_path):
    notebook = nbformat.read(ROOT / "examples" / "tour.ipynb", 4)
    own = environment(IPYTHONDIR=str(tmp_path), JUPYTER_RUNTIME_DIR=str(tmp_path))
    NotebookClient(notebook, timeout=120).execute(cwd=tmp_path, env=own)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    printed = "".join(output.get("text", "") for output in outputs)
    pictures = [
        output.data["image/svg+xml"]
        for output in outputs
        if "image/svg+xml" in output.get("data", {})
    ]
    assert "Reached the goal: True" in printed
    assert "optimal rate  100.0%" in printed
    assert sum("Towers of blocks" in each for each in pictures) == printed.count(", by rule ") + 1
    assert any("1. best_action" in each for each in pictures) == bool(shutil.which("dot"))


def test_the_tutorial_does_what_it_says(clone, capsys):
    (clone / "blocks.pl").write_text("\n".join(blocks("tutorial.md", "prolog")))
    run_python("tutorial.md")
    assert "optimal rate  100.0%" in capsys.readouterr().out
    printed = shell(blocks("tutorial.md", "sh"))
    assert "\nmove(b,floor)\n" in printed
    assert "optimal rate  100.0%" in printed


def test_the_tutorial_on_logs_prints_what_it_shows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = "tutorial_logs.md"
    shutil.copytree(ROOT / "examples" / "chores", tmp_path, dirs_exist_ok=True)
    (random, learned, edited), commands = blocks(page, "prolog"), blocks(page, "sh")
    (tmp_path / "random.pl").write_text(random)
    printed = shell(commands[:3])
    policy = (tmp_path / "policy.pl").read_text()
    assert learned in policy
    (tmp_path / "fixed.pl").write_text(policy.replace(learned, edited))
    printed += shell(commands[3:])
    assert set("".join(blocks(page, "text")).splitlines()) <= set(printed.splitlines())
