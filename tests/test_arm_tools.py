"""Arm's tools accept what genconv writes, and genconv what they write."""

import json
import subprocess

import numpy as np
import pytest

from genconv.formats.reading import read_all
from genconv.formats.tensors import npy, read_tensor
from genconv.verdict import Truth, compare
from tests.helpers import arm_tool

pytestmark = pytest.mark.external


@pytest.fixture(autouse=True)
def no_debugger(monkeypatch):
    monkeypatch.setenv("TOSA_MODEL_NO_BACKTRACE", "1")


def run(*words, **options):
    return subprocess.run(words, capture_output=True, text=True, errors="replace", **options)


def model(folder, *options):
    return run(arm_tool("tosa_reference_model"), "--test_desc", folder / "desc.json", *options)


def tools():
    names = {"ref-model-path": "tosa_reference_model", "schema-path": "tosa.fbs", "flatc-path": "flatc"}
    return [f"--{option}={arm_tool(name)}" for option, name in names.items()]


@pytest.fixture
def corpus(genconv, tmp_path):
    def make(count, *options):
        genconv("--count", count, "--format", "tosa", "--kernel", "none", "--out", "c", *options)
        return [(tmp_path / test.origin).parent for test in read_all([tmp_path / "c"])]

    return make


def test_the_model_refuses_every_negative_and_gives_our_outputs(corpus):
    for folder in corpus(600, "--negatives", 0.3):
        (test,), status = read_all([folder]), model(folder).returncode
        assert status == 0 or test.errorif, folder.name
        if test.errorif:
            assert status in (1, 2), folder.name
        else:
            result = read_tensor(
                folder / "ref-result-0.npy", test.case.signature.types.y, test.expected.shape
            )
            assert compare(test.truth, result).kind == "pass", folder.name


def test_flatc_turns_our_binary_into_our_text(corpus, tmp_path):
    for folder in corpus(120, "--negatives", 0.3):
        options = ("--json", "--defaults-json", "--raw-binary", "-o", tmp_path)
        run(arm_tool("flatc"), *options, arm_tool("tosa.fbs"), "--", folder / "test.tosa", check=True)
        assert (tmp_path / "test.json").read_bytes() == (folder / "test.json").read_bytes()


def test_arms_runner_accepts_our_folders(corpus, tmp_path):
    folders = corpus(150)
    done = run("tosa_verif_run_tests", "-t", *folders, *tools(), "-j", "2", cwd=tmp_path)
    assert "128 expected_pass, 22 expected_failure, 0 unexpected_pass" in done.stdout, done.stdout[-3000:]
    assert done.returncode == 0


def arm_accepts(folder, test, output):
    (folder / "ours.npy").write_bytes(npy(output, test.case.signature.types.y))
    results = {"imp": "ours.npy", "ref": "ref-result-0.npy", "bnd": "bounds_ref-result-0.npy"}
    words = [word for key, name in results.items() for word in (f"--{key}_result_file", folder / name)]
    return not run(arm_tool("tosa_verify"), "--test_desc", folder / "desc.json", *words).returncode


def test_tosa_verify_agrees_with_us_on_both_sides_of_the_limits(corpus):
    seen = set()
    for folder in corpus(500, "--dtype", "FP32,FP16,BF16,FP8E4M3,FP8E5M2", "--negatives", 0):
        (test,) = read_all([folder])
        assert model(folder, "--precise_mode=1").returncode == 0
        assert arm_accepts(folder, test, test.expected), folder.name
        ideal, bound = test.truth.reference.ideal, test.truth.reference.bound
        unit = np.broadcast_to(bound.unit, ideal.shape)
        last = np.arange(ideal.size).reshape(ideal.shape) == ideal.size - 1
        errors = {"one": last * bound.limit}
        if bound.variance:
            signs = (-1) ** np.arange(ideal.size).reshape(ideal.shape)
            errors |= {
                "variance": signs * bound.variance**0.5,
                "bias": (10 * bound.variance / ideal.size) ** 0.5,
            }
        for kind, error in errors.items() if np.isfinite(unit).all() else ():
            for factor in (0.7, 1.4):
                output = test.case.signature.types.y.round(ideal + factor * error * unit)
                ours = not compare(Truth(test.case), output).failed
                assert ours == arm_accepts(folder, test, output), (folder.name, kind, factor)
                seen.add((kind, ours))
    assert len(seen) == 6


def test_an_upgraded_test_runs_on_todays_model(genconv, corpus, tmp_path):
    corpus(60, "--tosa-version", "0.50", "--dtype", "INT8", "--negatives", 0)
    genconv("convert", "c", "--tosa-version", "1.0", "--out", "new")
    folders = [path.parent for path in tmp_path.glob("new/**/desc.json")]
    assert [model(folder).returncode for folder in folders] == [0] * 60
    for folder in folders:
        assert np.array_equal(np.load(folder / "ref-result-0.npy"), np.load(folder / "expected-0.npy"))


@pytest.mark.parametrize(
    ("op", "shape", "kernel"),
    [
        ("conv2d", "1,11,6,5", "2,3"),
        ("depthwise_conv2d", "2,8,5,3", "3,2"),
        ("transpose_conv2d", "1,4,7,2", "2,3"),
        ("conv3d", "1,5,4,7,2", "2,1,3"),
    ],
)
def test_a_fresh_batch_from_arms_generator_checks_clean(genconv, tmp_path, op, shape, kernel):
    common = f"--filter ^{op}$ --tosa-version 1.0 --test-selection-criteria default --seed 17 -o arm"
    for options in (f"positive --target-shape {shape} --conv-kernel {kernel}", "negative"):
        run("tosa_verif_build_tests", *f"{common} --test-type {options}".split(), cwd=tmp_path, check=True)
    folders = [path.parent for path in tmp_path.rglob("desc.json")]
    valid = [f for f in folders if not json.loads((f / "desc.json").read_text())["expected_failure"]]
    for folder in valid:
        assert model(folder).returncode == 0
        (folder / json.loads((folder / "desc.json").read_text())["ofm_file"][0]).rename(
            folder / "expected-0.npy"
        )
    result = genconv("check", "arm")
    assert result["passed"] + result.get("unpredictable", 0) == len(folders) > len(valid) > 10
