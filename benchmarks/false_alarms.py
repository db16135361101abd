"""Correct kernels, which sum and round in different ways, must pass every case.

python -m benchmarks.false_alarms [--count N] [--seed S]
"""

import argparse
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from benchmarks.faults.correct import CORRECT
from benchmarks.faults.kernel import make_kernel
from genconv.kernels.reply import call
from genconv.profile import Profile
from genconv.sampling import Sampler
from genconv.strategies.space import Space
from genconv.verdict import SKIP, Truth, judge

KERNELS = {"optimised": make_kernel(), **CORRECT}


def sweep(sampler, indices):
    """How many cases each kernel ran, and every verdict against one."""
    ran, alarms = Counter(), []
    for case in map(sampler.case, indices):
        truth = Truth(case)
        for name, kernel in KERNELS.items() if not case.has_wrong_lists else ():
            verdict = judge(truth, call(partial(kernel, case)))
            ran[name] += verdict.kind != SKIP
            if verdict.failed:
                alarms.append(f"{name} on {case.name} ({case.pattern}): {verdict.kind}: {verdict.message}")
    return ran, alarms


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--count", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    sampler = Sampler(Space.of(Profile(), 0.15), options.seed)
    units = [range(start, min(start + 250, options.count)) for start in range(0, options.count, 250)]
    ran, alarms = Counter(), []
    with ProcessPoolExecutor() as pool:
        for counts, found in pool.map(partial(sweep, sampler), units):
            ran += counts
            alarms += found
    print(*alarms, *(f"{name:30} {count:,} cases" for name, count in ran.items()), sep="\n")
    print(f"{len(alarms)} false alarms in {options.count:,} cases")
    sys.exit(bool(alarms))


if __name__ == "__main__":
    main()
