"""Attempts at PDDL problems, each in a process of its own with limits on CPU time and memory.

A fresh interpreter loads the agent once and is forked for each problem. Every attempt is charged
for that start as well, so its time is that of `relrl solve --no-skip-visited`. It needs Linux.
"""

import importlib.util
import json
import math
import os
import resource
import signal
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import NamedTuple

# An attempt that waits for ever uses no CPU time. This many times its limit, by the clock, ends it.
_PATIENCE = 30


class Attempt(NamedTuple):
    seconds: float
    megabytes: float
    plan: str | None
    failure: str | None


def fast_downward():
    """The path of its driver, if the package up-fast-downward is installed."""
    package = importlib.util.find_spec("up_fast_downward")
    return package and Path(package.origin).parent / "downward" / "fast-downward.py"


def attempts(agent, domain, problems, seconds, megabytes):
    """One for each problem, by a saved agent, or by LAMA-first if `agent` is None."""
    request = [agent and str(agent), str(domain), list(map(str, problems)), seconds, megabytes]
    done = subprocess.run(
        [sys.executable, __file__], input=json.dumps(request), capture_output=True, text=True
    )
    if done.returncode:
        raise RuntimeError(f"the attempts at {domain} broke off:\n{done.stderr}")
    return [Attempt(*json.loads(line)) for line in done.stdout.splitlines()]


def _policy(path):
    import relrl_logic.cli.main  # noqa: F401  (The command pays for this import.)
    from relrl_logic import load, solve

    agent = load(path)

    def follow(domain, problem):
        solution = solve(agent, domain, problem, skip_visited=False)
        if solution.solved:
            Path("plan").write_text(str(solution), encoding="utf-8")
        else:
            Path("failure").write_text(solution.failure.partition(", last")[0], encoding="utf-8")

    return follow


def _lama_first(domain, problem, seconds):
    # The driver shares the time out between its translator and its search.
    options = ["--overall-time-limit", f"{math.ceil(seconds) + 1}s", "--plan-file", "plan"]
    options += ["--alias", "lama-first"]
    os.execv(sys.executable, [sys.executable, fast_downward(), *options, domain, problem])


def _restrict(seconds, megabytes):
    """These only stop a runaway. The verdict is on the time and resident memory that it used."""
    for kind, most in (
        (resource.RLIMIT_CPU, math.ceil(seconds) + 2),
        (resource.RLIMIT_AS, (int(megabytes) + 2000) * 2**20),
        (resource.RLIMIT_CORE, 0),
    ):
        ceiling = resource.getrlimit(kind)[1]
        most = most if ceiling == resource.RLIM_INFINITY else min(most, ceiling)
        resource.setrlimit(kind, (most, most))
    signal.alarm(_PATIENCE * (math.ceil(seconds) + 2))


def limited(work, seconds, megabytes, start=0.0):
    """Forks to call `work`, which leaves a file `plan` or `failure` in its working folder."""
    with tempfile.TemporaryDirectory() as folder:
        plan, failure = Path(folder, "plan"), Path(folder, "failure")
        if not (child := os.fork()):
            try:
                os.chdir(folder)
                os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
                _restrict(seconds, megabytes)
                work()
            except Exception as error:
                failure.write_text(f"{type(error).__name__}: {error}", encoding="utf-8")
            finally:
                os._exit(0)
        _, status, usage = os.wait4(child, 0)
        used = start + usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
        if used[0] > seconds:
            return Attempt(*used, None, f"over {seconds} s")
        if used[1] > megabytes:
            return Attempt(*used, None, f"over {megabytes} MB")
        if failure.exists():
            return Attempt(*used, None, failure.read_text(encoding="utf-8"))
        if status or not plan.exists():
            return Attempt(*used, None, f"no plan, exit status {os.waitstatus_to_exitcode(status)}")
        return Attempt(*used, plan.read_text(encoding="utf-8"), None)


def _serve(agent, domain, problems, seconds, megabytes):
    solver = _policy(agent) if agent else partial(_lama_first, seconds=seconds)
    start = time.process_time() if agent else 0.0
    for problem in problems:
        work = partial(solver, os.path.abspath(domain), os.path.abspath(problem))
        print(json.dumps(limited(work, seconds, megabytes, start)), flush=True)


if __name__ == "__main__":
    _serve(*json.load(sys.stdin))
