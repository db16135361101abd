"""Whatever a kernel does costs one case."""

import subprocess
from dataclasses import replace

import pytest

from genconv.kernels.runner import Runner
from genconv.kernels.spec import Kernel
from genconv.verdict import Truth
from tests.helpers import KERNELS, ROOT, sample, store

DRAWN = sample(12, ops="CONV2D", dtypes="INT4")
STRIDED = [case for case in DRAWN if max(case.attrs["stride"]) > 1][:2]
PLAIN = [case for case in DRAWN if max(case.attrs["stride"]) == 1][:2]


@pytest.fixture
def mixed(tmp_path):
    for number, case in enumerate((STRIDED[0], PLAIN[0], STRIDED[1], PLAIN[1])):
        store(case, tmp_path / str(number))
    return tmp_path


@pytest.mark.parametrize(
    ("name", "options", "kind", "words"),
    [
        ("segfaults", [], "crash", "SIGSEGV"),
        ("exits", [], "crash", "exited with status 0"),
        ("hangs", ["--timeout", 1], "timeout", "no answer in 1 s"),
        ("hoards", ["--memory", 0.3], "crash", "more than 0.3 GiB"),
    ],
)
def test_the_next_case_still_runs(genconv, mixed, name, options, kind, words):
    result = genconv("check", mixed, "--kernel", f"{KERNELS}/misbehaving.py:{name}", *options, status=1)
    assert result["passed"] == 2
    assert [(each["kind"], words in each["message"]) for each in result["failures"]] == [(kind, True)] * 2


@pytest.fixture
def steady():
    """A runner that has come to trust its kernel, and a maker of cases by name."""
    (negative,) = sample(1, negatives=1, ops="Conv")
    runner = Runner(Kernel.parse(f"{KERNELS}/misbehaving.py:obeys_its_name", timeout=2))
    for _ in range(300):
        runner.run_all(Truth(negative))
    runner.usual = 0  # however busy this machine is
    yield runner, lambda names: [replace(negative, name=name) for name in names.split()]
    runner.close()


@pytest.mark.parametrize(("kind", "words"), [("crash", "killed by SIGSEGV"), ("timeout", "no answer in 2 s")])
def test_running_ahead_blames_the_right_case(steady, kind, words):
    runner, named = steady
    cases = named(f"a b {kind} c")
    with runner.running_ahead(cases) as replies:
        pass
    assert [[reply.message for reply in each.values()] for each in replies] == [["a"], ["b"], [words], []]
    verdicts = [runner.run_all(Truth(c), ahead=r)[1] for c, r in zip(cases, replies, strict=True)]
    assert [verdict.kind for verdict in verdicts] == ["pass", "pass", kind, "pass"]


def test_no_reply_outlives_an_error(steady):
    runner, named = steady
    with pytest.raises(KeyError), runner.running_ahead(named("crash")):
        raise KeyError
    assert runner.run_all(Truth(*named("a")))[1].kind == "pass"


def test_noise_does_not_reach_the_json(genconv, mixed):
    assert genconv("check", mixed, "--kernel", f"{KERNELS}/misbehaving.py:noisy")["passed"] == 4


def test_a_run_of_nothing_but_skips_is_no_pass(genconv, mixed):
    assert genconv("check", mixed, "--kernel", f"{KERNELS}/misbehaving.py:nothing", status=2)["skipped"] == 4


def test_a_kernel_that_cannot_be_imported_shows_the_cause(genconv, mixed):
    (mixed / "broken.py").write_text("import no_such_module\n")
    said = genconv("check", mixed, "--kernel", "broken:conv", status=2, text=True)
    assert "No module named 'no_such_module'" in said and "broken.py, line 1" in said


@pytest.mark.parametrize(
    ("fault", "words"),
    list(enumerate(["was never written", "past the end of output", "before the start", "changed its input"])),
)
def test_a_c_kernel_is_guarded(genconv, mixed, fault, words):
    build = ["cc", "-shared", "-fPIC", f"-DFAULT={fault}", f"-I{ROOT}/templates", KERNELS / "unsafe.c"]
    subprocess.run([*build, "-o", mixed / "unsafe.so"], check=True)
    failures = genconv("check", mixed, "--kernel", "unsafe.so", status=1)["failures"]
    assert [words in failure["message"] for failure in failures] == [True] * 4


def test_a_missing_script_is_not_taken_for_a_refusal(genconv, mixed):
    assert "no file gone.py" in genconv("check", mixed, "--kernel", "python gone.py", status=2, text=True)


def test_junit_overwrites_no_test(genconv, mixed):
    genconv("check", mixed, "--junit", mixed / "0/test.json", status=2)
    assert genconv("check", mixed, "--junit", "new/results.xml")["passed"] == 4


def test_a_command_never_sees_the_expected_output(genconv, mixed):
    result = genconv("check", mixed, "--kernel", "cp {}/expected-0.npy {}/output.npy", status=1)
    assert [failure["kind"] for failure in result["failures"]] == ["crash"] * 4


def test_another_package_can_add_a_kernel(genconv, mixed):
    metadata = mixed / "vendor-1.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Name: vendor\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text("[genconv.kernels]\nnpu = misbehaving:right\n")
    env = {"PYTHONPATH": f"{mixed}:{KERNELS}"}
    assert genconv("check", mixed, "--kernel", "npu", env=env)["passed"] == 4
    assert genconv("kernels", env=env)["kernels"][-1]["name"] == "npu"
