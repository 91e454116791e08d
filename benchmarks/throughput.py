"""A probe for throughput.toml."""

import tempfile
import time
from pathlib import Path

from relrl_logic import RelRLError
from relrl_logic.experiments import run_experiment


def two_workers(seed: int, runs: int, episodes: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        spec = Path(folder, "spec.toml")
        spec.write_text(
            f"seeds = {list(range(seed * runs, (seed + 1) * runs))}\nepisodes = {episodes}\n"
            'world = "blocks"\nagent = "tg"\ntest = { episodes = 20, max_steps = 20 }'
        )
        seconds, rows = [], []
        for jobs in (1, 2):
            began = time.perf_counter()
            rows.append(run_experiment(spec, Path(folder, str(jobs)), jobs=jobs, report=False).rows)
            seconds.append(time.perf_counter() - began)
    if not rows[0] or rows[0] != rows[1]:
        raise RelRLError("the runs failed, or gave other results with two workers than with one")
    one, two = seconds
    return {"one_worker_seconds": one, "two_workers_seconds": two, "speedup": one / two}
