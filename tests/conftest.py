import os
import signal

import pytest
from hypothesis import HealthCheck, settings

from relrl_logic import Bias

# Small matrices gain nothing from threads, and tests run side by side.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile(
    "quick",
    max_examples=40,
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("quick")


@pytest.fixture(autouse=True, scope="session")
def _ordinary_ctrl_c():
    """A shell ignores SIGINT in the jobs that it starts in the background."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def blocks_bias():
    return Bias.builtin("blocks")
