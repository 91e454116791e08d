"""The plain way to judge distinctions, which utree_expansion.py runs and times."""

import json
import sys
import time
from pathlib import Path

import numpy as np
from scipy.stats import ks_2samp


def main(folder, tests):
    from pyswip import Prolog

    Prolog.consult(str(folder / "leaf.pl"))
    targets = np.load(folder / "targets.npy")

    def each(test):
        return [n for n in range(len(targets)) if list(Prolog.query(f"test({test},{n})"))]

    def batched(test):
        return next(iter(list(Prolog.query(f"findall(N, test({test},N), Ns)"))))["Ns"]

    found = {}
    for ask in (each, batched):
        began, found["passed"] = time.process_time(), []
        for test in range(tests):
            holds = np.isin(np.arange(len(targets)), ask(test))
            found["passed"].append(int(holds.sum()))
            if holds.any() and not holds.all():
                ks_2samp(targets[holds], targets[~holds], method="asymp")
        found[ask.__name__] = time.process_time() - began
    print(json.dumps(found))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
