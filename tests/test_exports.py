"""Each export compiles or loads with the real tool, and gives the expected output."""

import json
import shutil
import subprocess

import numpy as np
import onnx
import pytest
from onnx.numpy_helper import to_array

from tests.helpers import EXAMPLES, ROOT, arm_tool, manifest

QUICK = ("--kernel", "none", "--out", "out")


def run_vectors(tmp_path, *sources):
    build = [
        "cc",
        "-std=c99",
        "-O1",
        "-Wall",
        "-Wextra",
        "-Werror",
        "-Iout/c",
        "out/c/runner.c",
        *sources,
        "-lm",
    ]
    subprocess.run(build, cwd=tmp_path, check=True)
    return subprocess.run(["./a.out"], cwd=tmp_path, capture_output=True, text=True)


def test_c_vectors_of_every_type_pass_a_correct_kernel(genconv, tmp_path):
    genconv("--count", 80, "--format", "c", *QUICK)
    done = run_vectors(tmp_path, *(ROOT / "benchmarks/held_out/src").glob("*.c"))
    assert done.returncode == 0 and int(done.stdout.split()[0]) > 75, done.stdout


def test_c_vectors_fail_a_wrong_kernel(genconv, tmp_path):
    genconv("--count", 10, "--format", "c", "--op", "CONV2D", "--negatives", 0, *QUICK)
    done = run_vectors(tmp_path, shutil.copy(EXAMPLES / "my_kernel.c", tmp_path))
    assert done.returncode == 1 and "FAIL conv2d_" in done.stdout


def test_onnx_models_pass_the_checker_and_run(genconv, tmp_path, monkeypatch):
    monkeypatch.setenv("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    genconv("--count", 150, "--format", "onnx-model", "--negatives", 0, *QUICK)
    genconv("--count", 150, "--format", "onnx", "--negatives", 0, "--out", "checked")
    ran = 0
    for line, checked in zip(manifest(tmp_path / "out"), manifest(tmp_path / "checked"), strict=True):
        folder = tmp_path / "out" / line["path"]
        onnx.checker.check_model(folder / "model.onnx", full_check=True)
        if checked["verdicts"]["onnxruntime"] == "pass":
            feeds = {t.name: to_array(t) for t in map(onnx.load_tensor, folder.glob("*/input_*.pb"))}
            (got,) = onnxruntime.InferenceSession(folder / "model.onnx").run(None, feeds)
            want = to_array(onnx.load_tensor(folder / "test_data_set_0/output_0.pb"))
            np.testing.assert_allclose(got, want, **json.loads((folder / "data.json").read_text()))
            ran += 1
    assert ran > 80


@pytest.mark.external
def test_mlir_parses_and_runs_on_iree(genconv, tmp_path):
    genconv("--count", 60, "--format", "mlir", "--negatives", 0, *QUICK)
    for folder in (tmp_path / "out/mlir").iterdir():
        subprocess.run([arm_tool("tosa-opt"), "test.mlir"], cwd=folder, check=True, capture_output=True)
    genconv("--count", 12, "--format", "mlir", "--op", "CONV2D", "--dtype", "INT8", "--negatives", 0, *QUICK)
    plain = [line for line in manifest(tmp_path / "out") if line["features"]["dtypes"] == "INT8 x INT8"]
    assert plain
    for folder in (tmp_path / "out" / line["path"] for line in plain):
        target = "--iree-hal-target-device=local --iree-hal-local-target-device-backends=llvm-cpu"
        for command in (
            f"iree-compile test.mlir --iree-input-type=tosa {target} -o m.vmfb",
            "iree-run-module --module=m.vmfb --device=local-sync --input=@input-0.npy --output=@y.npy",
        ):
            subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
        assert np.array_equal(np.load(folder / "y.npy"), np.load(folder / "expected-0.npy"))
