"""How small and how fast failures shrink, on the tuning faults.

python -m benchmarks.shrinking

The smallest possible case of a fault is not known, so the smallest that any run reaches stands for it.
"""

import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import islice
from statistics import mean, median

import numpy as np

from benchmarks.caught import genconv_corpus
from benchmarks.faults import FAULTS, make_kernel, switches
from genconv.findings.reduce import Reducer
from genconv.findings.trial import Trial
from genconv.kernels.reply import call
from genconv.verdict import Truth, judge

RUNS = 5  # for each fault, from different cases


def verdict(fault, truth):
    return judge(truth, call(partial(make_kernel(fault), truth.case)))


def shrunk(fault, cases):
    """For each run: MACs, seconds, kernel calls, and the share of values that are 0 or 1."""
    runs = []
    for truth in islice((t for t in map(Truth, cases) if verdict(fault, t).failed), RUNS):
        trial, start = Trial(truth, verdict(fault, truth).kind, partial(verdict, fault)), time.perf_counter()
        reducer = Reducer(trial)
        reducer.plainest()
        conv = reducer.finish()
        values = np.concatenate([conv.x.astype(float).ravel(), conv.w.astype(float).ravel()])
        runs.append((conv.macs, time.perf_counter() - start, trial.calls, np.isin(values, (0, 1)).mean()))
    return runs


def main():
    reaching = {fault: [] for fault in FAULTS}
    for case in genconv_corpus(0, 3000):
        for fault in switches(case) if "ERRORIF" not in case.name else ():
            reaching[fault].append(case)
    with ProcessPoolExecutor() as pool:
        faults = [runs for runs in pool.map(shrunk, reaching, reaching.values()) if len(runs) > 1]
    sizes, seconds, calls, plain = zip(*(run for runs in faults for run in runs), strict=True)
    near = mean(run[0] <= 2 * min(runs)[0] for runs in faults for run in runs)
    print(
        f"{len(sizes)} failures of {len(faults)} faults: {near:.0%} end within 2x of their fault's smallest"
    )
    print(f"median {median(sizes):g} MACs, {median(seconds):.2f} s and {median(calls):g} kernel calls")
    print(f"{mean(t < 1 for t in seconds):.0%} take under 1 s; {mean(plain):.0%} of the values are 0 or 1")


if __name__ == "__main__":
    main()
