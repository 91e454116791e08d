import os
import re
import subprocess
import sysconfig

from support import ROOT, environment, python


def test_the_tutorial_does_what_it_says(tmp_path):
    text = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")

    def blocks(language):
        return "\n".join(re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL))

    (tmp_path / "blocks.pl").write_text(blocks("prolog"))
    learned = python("-c", blocks("python"), cwd=tmp_path)
    assert "optimal rate  100.0%" in learned.stdout, learned.stderr
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    shell = subprocess.run(
        ["sh", "-ec", blocks("sh")],
        cwd=tmp_path,
        env=environment(PATH=path),
        capture_output=True,
        encoding="utf-8",
    )
    assert shell.returncode == 0, shell.stderr
    assert "\nmove(b,floor)\n" in shell.stdout
    assert "optimal rate  100.0%" in shell.stdout
