import subprocess

import pytest
from support import ROOT


@pytest.mark.parametrize(
    "path", sorted(ROOT.glob("tests/prolog/*.plt")), ids=lambda path: path.name
)
def test_plunit(path):
    flags = ["--no-threads", "--on-warning=status", "--on-error=status", "-f", "none"]
    command = ["swipl", *flags, "-g", f"consult('{path.name}'), run_tests", "-t", "halt"]
    done = subprocess.run(command, cwd=path.parent, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "passed" in done.stdout + done.stderr
