"""genconv beside Arm's generator and reference model, as whole processes in one run.

OMP_NUM_THREADS=1 python -m benchmarks.against_arm [--repeats N]
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files
from pathlib import Path
from statistics import median

import genconv
from genconv.lowering import macs

ARM = "--filter ^conv2d$ --target-dtype int8 --tosa-version 1.0 --test-type both --no-special-tests"
OURS = (
    "--count 1000 --format tosa --op CONV2D --dtype INT8 --kernel none",
    "--count 1000",
)
MODEL = str(files("tosa_tools") / "bin" / "tosa_reference_model")


def timed(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def timed_alone(work, folder):
    os.sync()  # or each side would share the cores with the writing out of the other's files
    return timed(work, folder)


def run_model(desc):
    subprocess.run([MODEL, "--test_desc", desc], capture_output=True, check=True)


def valid_tests(folder):
    return [
        path for path in folder.rglob("desc.json") if not json.loads(path.read_text())["expected_failure"]
    ]


def arm(out):
    subprocess.run(["tosa_verif_build_tests", *ARM.split(), "-o", out], capture_output=True, check=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(run_model, valid_tests(out)))


def ours(options):
    return lambda out: subprocess.run(
        ["genconv", *options.split(), "--out", out], capture_output=True, check=True
    )


def compare_oracle(folder):
    """One thread each. The model runs as its program, and also in this process, without its start-up."""
    from tosa_tools.tosa_reference_model import run

    tests = [(path, *genconv.load(path.parent)) for path in valid_tests(folder)]
    saved = os.dup(1)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # the model prints warnings
    library = sum(timed(run, path.with_name("test.tosa").read_bytes(), [case.x]) for path, case in tests)
    os.dup2(saved, 1)
    program = sum(timed(run_model, path) for path, _ in tests)
    oracle = sum(timed(genconv.expected, case) for _, case in tests)
    print(f"The oracle on Arm's {len(tests)} valid tests: {oracle:.2f} s")
    for name, took in (("program", program), ("library", library)):
        print(f"    the model as a {name}: {took:.2f} s, {took / oracle:.1f}x as long")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--repeats", type=int, default=5)
    repeats = range(parser.parse_args().repeats)
    sides = {"Arm": arm, **{f"genconv {options}": ours(options) for options in OURS}}
    with tempfile.TemporaryDirectory() as scratch:
        folders = [{name: Path(scratch, f"{n}-{i}") for i, name in enumerate(sides)} for n in repeats]
        seconds = [{name: timed_alone(work, each[name]) for name, work in sides.items()} for each in folders]
        baseline = None
        for name, folder in folders[0].items():
            cases, took = genconv.load(folder), median(each[name] for each in seconds)
            size = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
            baseline = baseline or took / len(cases)
            work = f"{len(cases)} tests, {sum(map(macs, cases)) / 1e6:,.0f} M MACs, {size / 1e6:.0f} MB"
            print(f"{name}\n    {work}, {took:.2f} s: {baseline * len(cases) / took:.1f}x Arm per test")
        compare_oracle(folders[0]["Arm"])


if __name__ == "__main__":
    main()
