"""The built-in kernels, against the real runtimes."""

import re
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest

from genconv.formats.reading import read_all
from genconv.jobs.tally import cross_check
from genconv.kernels.adapter import Setting
from genconv.kernels.runner import close_runners, runner_for
from genconv.kernels.spec import BUILT_IN, Kernel
from genconv.verdict import Truth
from tests.helpers import onnx_case

# The two that come with genconv are tested at their newest releases too, which the extras' pins hold back.
RUNTIMES = [pytest.param(name, marks=() if "onnx" in name else pytest.mark.external) for name in BUILT_IN]
TOSA = {"CONV2D", "CONV3D", "DEPTHWISE_CONV2D", "TRANSPOSE_CONV2D"}
ONNX = {"Conv", "ConvTranspose", "ConvInteger", "QLinearConv"}


@pytest.mark.external
def test_every_runtime_is_installed(genconv):
    assert [row["name"] for row in genconv("kernels")["kernels"] if row["version"]] == list(BUILT_IN)


@pytest.mark.parametrize("name", RUNTIMES)
def test_a_runtime_confirms_every_operator_and_refuses_negatives(genconv, tmp_path, name):
    """Its own bugs fail some cases, but a wrong adapter would fail nearly all of an operator's."""
    (tmp_path / "small.toml").write_text("channels = 12\nkernel = 3\nranks = [2, 3]\n")
    genconv("--count", 130, "--profile", "small.toml", "--kernel", "none", "--out", "c")
    tests = list(read_all([tmp_path / "c"]))
    kinds = [ruling[name].kind for ruling in cross_check(tests, [Kernel.parse(name)], every_path=True)]
    close_runners()
    passed = {
        "negative" if test.errorif else test.case.op
        for test, k in zip(tests, kinds, strict=True)
        if k == "pass"
    }
    assert passed >= (TOSA | ONNX | {"negative"}) - (
        {"QLinearConv"} if name in ("iree", "tosa-reference") else set()
    )
    counts = Counter(kinds)
    assert counts["pass"] > 0.65 * (len(tests) - counts["skip"])


@pytest.mark.external
@pytest.mark.parametrize("name", BUILT_IN)
def test_a_runtime_opens_no_connection_and_writes_only_to_temporary_folders(genconv, tmp_path, name):
    genconv("--count", 8, "--negatives", 0.25, "--kernel", "none", "--out", "c")
    (scratch := tmp_path / "scratch").mkdir()
    trace = "strace -f -qq --seccomp-bpf -o calls -e trace=connect,sendto,openat,mkdir,mkdirat"
    command = f"env TMPDIR={scratch} PYTHONDONTWRITEBYTECODE=1 {trace} genconv check c --kernel {name}"
    assert subprocess.run(command.split(), cwd=tmp_path, capture_output=True).returncode in (0, 1)
    calls = (tmp_path / "calls").read_text()
    assert "sa_family=AF_INET" not in calls
    written = re.findall(r'openat\(\w+, "(/[^"]*)", O_(?:WRONLY|RDWR)', calls)
    written += re.findall(r'mkdir(?:at)?\((?:\w+, )?"(/[^"]*)"', calls)
    assert {path.startswith((str(scratch), "/dev/")) for path in written} == {True}, set(written)
    assert list(scratch.iterdir()) == []


@pytest.mark.external
def test_threads_and_instruction_sets_are_further_settings(genconv):
    options = ("--kernel", "torch", "--threads", 2, "--isa", "avx2", "--path", "default")
    genconv("--count", 10, "--op", "CONV2D", "--negatives", 0, "--kernel", "none", "--out", "c")
    assert genconv("check", "c", *options)["passed"] == 10


@pytest.mark.external
def test_a_runtime_can_live_in_another_environment(genconv, tmp_path):
    python = tmp_path / "old/bin/python"
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "old"], check=True)
    subprocess.run([python, "-m", "pip", "install", "onnxruntime==1.22.*", "onnx", "ml_dtypes"], check=True)
    search = ("--op", "Conv", "--dtype", "FP32", "--count", 300, "--negatives", 0, "--seed", 0)
    result = genconv("fuzz", "--kernel", f"onnxruntime@{python}", *search, status=None)
    assert result["passed"] > 250
    assert runner_for(Kernel.parse(f"onnxruntime@{python}")).version().startswith("1.22.")
    close_runners()


@pytest.mark.external
def test_winograds_rounding_is_no_finding():
    """From a batch of 16, torch without oneDNN uses NNPACK's F(6x6, 3x3). This data is near its worst."""
    random = np.random.default_rng(0)
    x = random.choice([-1, 1], (64, 1, 26, 26)) * random.uniform(0.9, 1, (64, 1, 26, 26))
    w = random.normal(size=(64, 1, 3, 3)) * 2.0 ** random.integers(-12, 12, (64, 1, 3, 3))
    case = onnx_case("Conv", {}, ("FP32", (64, 64, 24, 24)), X=np.float32(x), W=np.float32(w))
    verdict = runner_for(Kernel.parse("torch")).run(Truth(case), Setting("no-onednn"))
    close_runners()
    assert (verdict.kind, verdict.message) == ("pass", "")
