"""Real processes, which these tests start and then interrupt or kill."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import dask
import psutil
import pytest
from support import environment

from relrl_logic import RelRLError
from relrl_logic.experiments import run_experiment

SPEC = """
seeds = 2
episodes = [15, 30]
bias = "rules/bias.pl"
world = "world.py:Watched"
agent = { name = "tg", settings = { min_samples = 10 } }
test = { name = "blocks", parameters = { blocks = 4 }, episodes = 5, max_steps = 6 }
"""

WORLD = """
import os, pathlib, time
from neighbour import SIZES
from relrl_logic.worlds import BlocksWorld

def is_first(folder):
    try:
        (folder / "hanging").symlink_to(str(os.getpid()))
    except FileExistsError:
        return False
    return True

class Watched(BlocksWorld):
    '''Under WATCH it logs each episode, and hangs in the twentieth until it is killed.'''

    def __init__(self):
        super().__init__(SIZES)

    def reset(self, **options):
        if "WATCH" in os.environ:
            folder = pathlib.Path(os.environ["WATCH"])
            with (folder / "log").open("a") as log:
                print(os.environ["OMP_NUM_THREADS"], __file__, file=log)
            if len((folder / "log").read_text().splitlines()) >= 20 and is_first(folder):
                time.sleep(200)
        return super().reset(**options)
"""

EPISODES = 2 * 30


@pytest.fixture(scope="module")
def spec(tmp_path_factory, blocks_bias):
    folder = tmp_path_factory.mktemp("spec")
    (folder / "rules").mkdir()
    files = {
        "spec.toml": SPEC,
        "world.py": WORLD,
        "neighbour.py": "SIZES = (3, 4)",
        "rules/bias.pl": ":- include('../common').",
        "common.pl": blocks_bias.text,
    }
    for name, text in files.items():
        (folder / name).write_text(text)
    return folder / "spec.toml"


@pytest.fixture(scope="module")
def undisturbed(spec):
    results = run_experiment(spec, spec.parent / "out", jobs=1, report=False)
    assert not results.failures
    return outputs(results.out)


def outputs(out):
    return {path.name: path.read_bytes() for path in [out / "results.csv", *out.glob("agents/*")]}


def wait_for(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)


@contextmanager
def started(*arguments, **changes):
    process = subprocess.Popen(
        [sys.executable, "-m", *map(str, arguments)],
        env=environment(**changes),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        # A test run that was started in the background would pass on an ignored Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    with process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def experiment(spec, folder, *options, hash_seed="1"):
    command = ["relrl_logic", "experiment", spec, "--out", folder / "out", "--no-report"]
    changes = {"WATCH": str(folder), "PYTHONHASHSEED": hash_seed}
    return started(*command, "--checkpoint-seconds", 0, *options, **changes)


def finish(process, status=0):
    errors = process.communicate(timeout=180)[1]
    assert process.returncode == status, errors
    return errors


def hanging(folder):
    wait_for((folder / "hanging").is_symlink)
    return psutil.Process(int(os.readlink(folder / "hanging")))


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def logged(folder):
    return (folder / "log").read_text().splitlines()


@pytest.mark.parametrize(("jobs", "way"), [(1, "ctrl-c"), (2, "ctrl-c"), (2, "kill -9")])
def test_the_same_command_resumes_to_the_same_results(spec, undisturbed, tmp_path, jobs, way):
    first_seed = spec.with_name("first.toml")
    first_seed.write_text(SPEC.replace("seeds = 2", "seeds = 1"))
    with experiment(first_seed, tmp_path, "--jobs", jobs) as process:
        worker = hanging(tmp_path)
        if way == "ctrl-c":
            os.killpg(process.pid, signal.SIGINT)
            errors = finish(process, 130)
            assert "carries on" in errors
            assert "Traceback" not in errors
        else:
            process.kill()
        wait_for(lambda: is_gone(worker))
    with experiment(spec, tmp_path, "--jobs", jobs, hash_seed="2") as process:
        finish(process)
    assert outputs(tmp_path / "out") == undisturbed
    # Only the episode that was interrupted is played twice, and BLAS has one thread throughout.
    assert [line[0] for line in logged(tmp_path)] == ["1"] * (EPISODES + 1)


def test_a_killed_worker_is_replaced(spec, undisturbed, tmp_path):
    one = spec.with_name("second.toml")
    one.write_text(SPEC.replace("seeds = 2", "seeds = [1]"))
    with experiment(one, tmp_path, "--jobs", 2) as process:
        hanging(tmp_path).kill()
        finish(process)
    (agent,) = (tmp_path / "out" / "agents").iterdir()
    assert agent.read_bytes() == undisturbed[agent.name]
    assert len(logged(tmp_path)) == EPISODES // 2 + 1


def test_a_run_that_always_kills_its_worker_costs_no_other(tmp_path):
    (tmp_path / "p.py").write_text("import os\ndef f(seed):\n    return {'x': seed or os._exit(9)}")
    (tmp_path / "spec.toml").write_text('seeds = 2\nprobe = "p.py:f"')
    results = run_experiment(tmp_path / "spec.toml", tmp_path / "out", jobs=2, report=False)
    assert "worker process died" in results.failures["f / seed 0"].message
    assert [(row.seed, row.value) for row in results.rows] == [(1, 1)]


def test_a_dask_cluster_gives_the_same_results_and_survives_a_killed_worker(
    spec, undisturbed, tmp_path
):
    contact = tmp_path / "scheduler.json"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    quiet = {"DASK_LOGGING__DISTRIBUTED": "error", "DASK_TEMPORARY_DIRECTORY": str(tmp_path)}
    shared = [*local, "--scheduler-file", contact]
    workers = ["--nworkers", 2, "--nthreads", 1]
    with (
        started("dask", "scheduler", "--port", 0, *shared, **quiet),
        started("dask", "worker", *workers, *shared, WATCH=str(tmp_path), **quiet),
    ):
        wait_for(lambda: contact.exists() and contact.read_text().endswith("}"))
        address = json.loads(contact.read_text())["address"]
        with experiment(spec, tmp_path, "--scheduler", address) as process:
            hanging(tmp_path).kill()
            finish(process)
    assert outputs(tmp_path / "out") == undisturbed
    assert len(logged(tmp_path)) > EPISODES
    assert not any(line.partition(" ")[2].startswith(str(spec.parent)) for line in logged(tmp_path))


def test_an_absent_scheduler_is_named(spec, tmp_path):
    with socket.socket() as reserved, dask.config.set({"distributed.comm.timeouts.connect": 0.2}):
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(RelRLError, match=f"cannot reach a Dask scheduler at {address}"):
            run_experiment(spec, tmp_path, scheduler=address)
