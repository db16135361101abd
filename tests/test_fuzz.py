"""Fuzz finds a fault and saves a fixture, on which pytest fails until the kernel is fixed."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.helpers import EXAMPLES, KERNELS, ROOT, contents, sample, store

SLOW = pytest.mark.slow
VALID = ("--negatives", 0, "--seed", 0)
INT8 = ("--op", "CONV2D", "--dtype", "INT8", *VALID)
FIRST_SMALL_ONE = ("--max-failures", 1, "--profile", "small.toml", "--jobs", 1, *INT8)  # for slow kernels


@pytest.fixture(autouse=True)
def kernels(tmp_path):
    (tmp_path / "small.toml").write_text("channels = 2\nkernel = 2\nbatch = 1\ndilation = 1\n")
    for folder in (EXAMPLES, KERNELS):
        shutil.copytree(folder, tmp_path, dirs_exist_ok=True)


def status_of(tmp_path, *words):
    return subprocess.run(words, cwd=tmp_path, capture_output=True).returncode


def assert_fixture_guards_the_fix(tmp_path, failure, fix):
    commands = (("pytest", "generated/regressions"), ("python", f"{failure['path']}/reproduce.py"))
    assert [bool(status_of(tmp_path, *command)) for command in commands] == [True, True]
    fix()
    assert [status_of(tmp_path, *command) for command in commands] == [0, 0]


@pytest.mark.parametrize(
    "kernel", ["my_kernel.py:conv", "./libmy_kernel.so", pytest.param("python my_simulator.py", marks=SLOW)]
)
def test_the_loop_for_each_kind_of_kernel(genconv, tmp_path, kernel):
    def build():
        words = ("cc", "-shared", "-fPIC", f"-I{ROOT}/templates", "my_kernel.c", "-o", "libmy_kernel.so")
        assert status_of(tmp_path, *words) == 0

    def fix():
        for path in tmp_path.glob("my_kernel.*"):
            path.write_text(path.read_text().replace("padding = 0", "padding = x_zp"))
        build()

    build()
    (failure,) = genconv("fuzz", "--kernel", kernel, *FIRST_SMALL_ONE, status=1)["failures"]
    assert failure["kind"] == "mismatch" and failure["macs"] <= 2
    assert "padding with 0 instead of the zero point" in failure["diagnosis"][0]
    assert_fixture_guards_the_fix(tmp_path, failure, fix)
    assert genconv("fuzz", "--kernel", kernel, "--count", 5, *INT8)["passed"] == 5


@pytest.mark.parametrize(
    ("name", "kind"), [("segfaults", "crash"), pytest.param("hangs", "timeout", marks=SLOW)]
)
def test_the_loop_for_a_kernel_that_dies_or_hangs(genconv, tmp_path, name, kind):
    (tmp_path / "pytest.ini").write_text("[pytest]\ngenconv_timeout = 1\n")
    kernel = ("--kernel", f"misbehaving.py:{name}", "--timeout", 1)
    (failure,) = genconv("fuzz", *kernel, *FIRST_SMALL_ONE, status=1)["failures"]
    assert (failure["kind"], failure["macs"]) == (kind, 1)
    assert_fixture_guards_the_fix(tmp_path, failure, (tmp_path / "fixed").touch)


@pytest.mark.external
def test_the_loop_for_a_large_published_case(genconv, tmp_path, shared):
    case = (shared / "examples/onnx", "--case", "dispatch_cliff_nchw2d_scalar_1x1")
    (failure,) = genconv("shrink", *case, "--kernel", "misbehaving.py:last_channel_of_17")["failures"]
    assert failure["macs"] == 17
    assert_fixture_guards_the_fix(tmp_path, failure, (tmp_path / "fixed").touch)


@SLOW
def test_each_bug_gives_one_fixture_whatever_the_jobs(genconv, tmp_path):
    search = ("fuzz", "--kernel", "misbehaving.py:two_bugs", "--count", 150, *INT8)
    failures = genconv(*search, "--jobs", 1, "--out", "a", status=1)["failures"]
    assert sorted(failure["macs"] for failure in failures) == [3, 17]
    assert any("output channels: fails with 17, passes with 16" in f["diagnosis"] for f in failures)
    genconv(*search, "--jobs", 3, "--out", "b", status=1)
    assert contents(tmp_path / "a") == contents(tmp_path / "b")


@pytest.mark.parametrize(("name", "filters", "macs"), [("index_in_8_bits", VALID, 257), ("clips", INT8, 3)])
@SLOW
def test_a_bug_that_many_shapes_reach_still_gives_one_fixture(genconv, name, filters, macs):
    (failure,) = genconv("fuzz", "--kernel", f"misbehaving.py:{name}", "--count", 100, *filters, status=1)[
        "failures"
    ]
    assert failure["macs"] <= macs


@SLOW
def test_a_bug_of_one_strided_column_gives_one_fixture_at_any_size(genconv):
    search = ("fuzz", "--kernel", "misbehaving.py:one_strided_column", "--count", 1000, *INT8)
    (failure,) = genconv(*search, status=1)["failures"]
    assert any("it passes with more" in line for line in failure["diagnosis"])


def test_finding_it_again_adds_nothing_and_keeps_an_edit(genconv, tmp_path):
    search = ("fuzz", "--kernel", "misbehaving.py:last_channel_of_17", "--count", 60, "--negatives", 0)
    (first,) = genconv(*search, "--seed", 1, status=1)["failures"]
    (tmp_path / first["path"] / "reproduce.py").write_text("mine")
    (again,) = genconv(*search, "--seed", 2, status=1)["failures"]
    assert (again["path"], again["new"]) == (first["path"], False)
    assert (tmp_path / first["path"] / "reproduce.py").read_text() == "mine"


def test_an_accepted_negative_shrinks_and_keeps_its_one_rule(genconv):
    search = ("--negatives", 1, "--op", "CONV2D", "--count", 60, "--seed", 0)
    (failure,) = genconv("fuzz", "--kernel", "misbehaving.py:no_bias_check", *search, status=1)["failures"]
    assert failure["kind"] == "accepted-invalid" and failure["macs"] <= 2
    assert genconv("show", failure["path"])["broken"] == ["ConvBiasShapeMismatch"]


def test_a_failure_that_does_not_repeat_is_kept_as_flaky(genconv):
    kernel = ("--kernel", "misbehaving.py:wrong_once", "--jobs", 1)
    (failure,) = genconv("fuzz", *kernel, "--max-failures", 1, *INT8, status=1)["failures"]
    assert failure["label"] == "flaky"


def test_fuzz_learns_what_a_kernel_supports(genconv):
    result = genconv("fuzz", "--kernel", "misbehaving.py:narrow", "--count", 1500, "--seed", 0)
    assert result["passed"] == 1500 > result["skipped"]  # one case in sixty would run without learning
    assert "operator Conv" in result["coverage"]["values"]["never_ran"]


def test_shrinking_stays_inside_the_profile(genconv, tmp_path):
    (tmp_path / "npu.toml").write_text("kernel = [3, 3]\nchannels = [4, 64]\n")
    search = ("--kernel", "misbehaving.py:last_channel_of_17", "--profile", "npu.toml", "--max-failures", 1)
    assert genconv("fuzz", *search, *INT8, status=1)["failures"][0]["macs"] == 17 * 3 * 3 * 4


@SLOW
def test_a_name_from_a_file_stays_text(genconv, tmp_path):
    name = "../../x\"\n*/ '); import os #\\ </script>"
    path = store(sample(1, ops="Conv", channels=[17, 17], finite=True)[0], tmp_path / "in") / "test.json"
    document = json.loads(path.read_text())
    document["cases"][0]["name"] = name
    path.write_text(json.dumps(document))
    (failure,) = genconv("shrink", path, "--kernel", "misbehaving.py:last_channel_of_17")["failures"]
    assert Path(failure["path"]).parent == Path("generated/regressions")
    assert_fixture_guards_the_fix(tmp_path, failure, (tmp_path / "fixed").touch)
    genconv("convert", path, "--format", "c,onnx-model", "--out", "out/c")
    assert {each.name for each in (tmp_path / "out").iterdir()} == {"c"}
    assert status_of(tmp_path, "cc", "-fsyntax-only", "out/c/c/runner.c") == 0


@SLOW
def test_pytest_collects_a_corpus_for_each_kernel(genconv, tmp_path):
    genconv("--count", 20, "--kernel", "none", *VALID)
    kernels = [f"--genconv-kernel=misbehaving.py:{name}" for name in ("right", "nothing")]
    for options, tail in (
        (["-n", "2"], "20 passed, 20 skipped"),
        (["-k", "right"], "20 passed, 20 deselected"),
    ):
        assert tail in subprocess.check_output(
            ["pytest", "generated", *kernels, *options], cwd=tmp_path, text=True
        )


def test_nightly_is_red_only_for_a_new_finding_and_says_when_one_is_fixed(genconv, tmp_path):
    job = ("nightly", "--kernel", "misbehaving.py:last_channel_of_17", "--count", 40, *INT8)
    out, stored = tmp_path / "generated/nightly", tmp_path / "generated/regressions"
    (new,) = genconv(*job, status=1)["new"]
    assert 'failures="1"' in (out / "junit.xml").read_text()
    (out / "fixtures").rename(stored)
    assert genconv(*job, status=1)["new"][0]["case"] == new["case"]
    (stored / "known.toml").write_text(f'{new["case"]} = "ticket 12"\n')
    assert [row["message"] for row in genconv(*job)["known"]] == ["ticket 12"]
    assert status_of(stored, "pytest") == 0
    (tmp_path / "fixed").touch()
    assert len(genconv(*job)["fixed"]) == 1
    assert re.search(r"### Fixed \(1\)", (out / "summary.md").read_text())


def test_a_killed_run_keeps_what_it_has_found(genconv, tmp_path):
    command = ["genconv", "fuzz", "--kernel", "my_kernel.py:conv", "--time", "1h", *map(str, INT8)]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as run:
        path = next(line.split()[1] for line in run.stderr if line.startswith("found"))
        run.kill()
    assert genconv("check", path, "--kernel", "my_kernel.py:conv", status=1)["failed"] == 1
