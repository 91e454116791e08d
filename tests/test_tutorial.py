import os
import re
import shutil
import subprocess
import sysconfig

from support import ROOT, environment, python


def blocks(page, language):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def shell(commands, folder):
    """What the commands print, on either stream."""
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    done = subprocess.run(
        ["sh", "-ec", "\n".join(commands)],
        cwd=folder,
        env=environment(PATH=path),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stdout
    return done.stdout


def test_the_tutorial_does_what_it_says(tmp_path):
    (tmp_path / "blocks.pl").write_text("\n".join(blocks("tutorial.md", "prolog")))
    learned = python("-c", "\n".join(blocks("tutorial.md", "python")), cwd=tmp_path)
    assert "optimal rate  100.0%" in learned.stdout, learned.stderr
    printed = shell(blocks("tutorial.md", "sh"), tmp_path)
    assert "\nmove(b,floor)\n" in printed
    assert "optimal rate  100.0%" in printed


def test_the_tutorial_on_logs_prints_what_it_shows(tmp_path):
    page = "tutorial_logs.md"
    shutil.copytree(ROOT / "examples" / "chores", tmp_path, dirs_exist_ok=True)
    (random, learned, edited), commands = blocks(page, "prolog"), blocks(page, "sh")
    (tmp_path / "random.pl").write_text(random)
    printed = shell(commands[:3], tmp_path)
    policy = (tmp_path / "policy.pl").read_text()
    assert learned in policy
    (tmp_path / "fixed.pl").write_text(policy.replace(learned, edited))
    printed += shell(commands[3:], tmp_path)
    assert set("".join(blocks(page, "text")).splitlines()) <= set(printed.splitlines())
