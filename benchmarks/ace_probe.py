"""Runs `relrl fit` as a user would, so its time includes starting Python and Prolog."""

import json
import os
import subprocess
import sys


def fitted(seed: int, settings: str, pairs: bool) -> dict[str, float]:
    """Induction draws nothing at random, so the seed varies the only thing left: hashing."""
    command = [sys.executable, "-m", "relrl_logic", "fit", settings, "--json"]
    before = os.times()
    done = subprocess.run(
        [*command, "--pairs" if pairs else "--no-pairs"],
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONHASHSEED": str(seed)},
        check=True,
    )
    after = os.times()
    report = json.loads(done.stdout)
    seconds = after.children_user + after.children_system
    seconds -= before.children_user + before.children_system
    return {name: report[name] for name in ("correct", "examples", "tests", "literals")} | {
        "fit_seconds": seconds
    }
