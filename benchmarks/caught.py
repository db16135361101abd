"""How many planted faults each generator catches, and how soon.

python -m benchmarks.caught [--held-out] [--seeds N] [--count N]

Tune strategies on the default set only. The held-out set is for the final figure, so it is never named.
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from statistics import median

from benchmarks import faults, held_out
from benchmarks.faults.baselines import plain_hypothesis, uniform
from genconv.api import as_case
from genconv.kernels.reply import call
from genconv.profile import Profile
from genconv.sampling import Sampler
from genconv.strategies.space import Space
from genconv.verdict import Truth, judge


def genconv_corpus(seed, count):
    """The cases of `genconv --count N --seed S`."""
    return map(Sampler(Space.of(Profile.of(), 0.15), seed).case, range(count))


GENERATORS = {"genconv": genconv_corpus, "uniform": uniform, "plain-hypothesis": plain_hypothesis}


def first_catches(generator, blind, count, seed):
    """For each fault that is caught, the number of cases that it took."""
    caught, planted = {}, held_out if blind else faults
    for number, case in enumerate(map(as_case, GENERATORS[generator](seed, count)), 1):
        if case.has_wrong_lists:
            continue
        truth = Truth(case)
        for fault in planted.switches(case) - caught.keys():
            if judge(truth, call(partial(planted.make_kernel(fault), case))).failed:
                # Only the fault may be the reason.
                assert not judge(truth, call(partial(planted.make_kernel(), case))).failed, case
                caught[fault] = number
    return caught


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--held-out", action="store_true")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--generators", nargs="+", choices=GENERATORS, default=GENERATORS)
    options = parser.parse_args()
    names = (held_out if options.held_out else faults).FAULTS
    print(f"{len(names)} faults, {options.count} cases, {options.seeds} seeds")
    for generator in options.generators:
        with ProcessPoolExecutor() as pool:
            runs = list(
                pool.map(
                    partial(first_catches, generator, options.held_out, options.count), range(options.seeds)
                )
            )
        totals = [len(run) for run in runs]
        share = sum(totals) / len(runs) / len(names)
        first = median(run.get(fault, float("inf")) for run in runs for fault in names)
        spread = f"{min(totals)} to {max(totals)} caught, mean {share:.1%}"
        print(f"{generator:17} {spread}; median first catch at case {first:g}")
        if generator == "genconv" and not options.held_out:
            for fault in sorted(names):
                if missed := sum(fault not in run for run in runs):
                    print(f"    missed on {missed} seeds: {fault}")


if __name__ == "__main__":
    main()
