"""The main job, as a user runs it."""

import json
import os
import resource
import signal
import subprocess
import time

import psutil
import pytest

from tests.helpers import KERNELS, contents, manifest

QUICK = ("--kernel", "none")


def test_the_default_corpus_is_right_and_mostly_confirmed(genconv, tmp_path):
    result, corpus = genconv("--count", 1000), tmp_path / "generated/corpus"
    assert (result["cases"], result["negatives"]) == (1000, 150)
    assert result["verdicts"]["onnxruntime"]["pass"] >= 600
    assert sum(map(len, contents(corpus).values())) < 100e6
    lines = manifest(corpus)
    assert len({line["name"] for line in lines}) == 1000
    assert all((corpus / line["path"]).exists() for line in lines)
    checked = genconv("check", corpus)
    assert (checked["passed"], checked["negatives"]) == (1000, 150)


def test_the_bytes_do_not_depend_on_jobs_shards_or_folder(genconv, tmp_path):
    options = ("--count", 90, "--seed", 4, "--format", "tosa,onnx,c,mlir,onnx-model", *QUICK)
    genconv(*options, "--jobs", 1, "--out", "whole")
    (tmp_path / "elsewhere").mkdir()
    genconv(*options, "--jobs", 3, cwd=tmp_path / "elsewhere")
    for number in (1, 2, 3):
        genconv(*options, "--shard", f"{number}/3", "--out", number)
    assert "each shard is needed once" in genconv("merge", 1, 3, status=2, text=True)
    genconv("merge", 3, 1, 2, "--out", "merged")
    whole = contents(tmp_path / "whole")
    assert contents(tmp_path / "elsewhere/generated/corpus") == whole
    assert contents(tmp_path / "merged") == whole


def test_a_rerun_leaves_no_stale_case_and_spares_what_is_not_its_own(genconv, tmp_path):
    genconv("--count", 30, "--out", "out", *QUICK)
    edited, *others = sorted((tmp_path / "out").rglob("desc.json"))
    edited.write_text("my edit")
    (others[0].parent / "notes.txt").write_text("my notes")
    for out in ("out", "fresh"):
        genconv("--count", 5, "--seed", 1, "--out", out, *QUICK)
    left, fresh = contents(tmp_path / "out"), contents(tmp_path / "fresh")
    assert fresh.items() <= left.items()
    assert sorted(left[name] for name in left.keys() - fresh) == [b"my edit", b"my notes"]


def test_a_file_in_the_way_is_refused(genconv, tmp_path):
    (tmp_path / "manifest.jsonl").write_text("mine")
    assert "in the way" in genconv("--count", 5, "--out", ".", *QUICK, status=2, text=True)
    assert contents(tmp_path) == {"manifest.jsonl": b"mine"}


def test_a_write_that_fails_leaves_the_earlier_corpus_whole(genconv, tmp_path):
    def small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    genconv("--count", 5, *QUICK)
    before = contents(tmp_path)
    assert "too large" in genconv("--count", 200, *QUICK, status=2, text=True, preexec_fn=small_files)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_stopping_leaves_the_earlier_corpus_whole_and_no_worker(genconv, tmp_path, stop):
    genconv("--count", 5, *QUICK)
    before = contents(tmp_path)
    run = psutil.Popen(["genconv", "--count", "100000", "--jobs", "2"], cwd=tmp_path, start_new_session=True)
    while len(workers := run.children(recursive=True)) < 6 and run.poll() is None:
        time.sleep(0.05)
    (os.killpg if stop == signal.SIGINT else os.kill)(run.pid, stop)
    assert run.wait() in (130, -signal.SIGKILL)
    _, alive = psutil.wait_procs(workers, 5)
    assert [worker for worker in alive if worker.status() != psutil.STATUS_ZOMBIE] == []
    assert {name: data for name, data in contents(tmp_path).items() if "staging" not in name} == before


def test_a_wrong_kernel_is_a_finding_and_not_a_failure(genconv):
    result = genconv("--count", 40, "--kernel", f"{KERNELS}/misbehaving.py:segfaults")
    assert result["passed"] and {failure["kind"] for failure in result["failures"]} == {"crash"}


def test_filters_and_the_profile_steer_the_corpus(genconv, tmp_path):
    (tmp_path / "pyproject.toml").write_text("[tool.genconv]\nstride = 1\n")
    genconv("--count", 40, "--op", "conv2d,CONV3D", "--dtype", "int4", "--negatives", 0, "--out", "c", *QUICK)
    seen = {(x["op"], x["dtypes"]["weight"], x["features"]["stride"]) for x in manifest(tmp_path / "c")}
    assert seen == {("CONV2D", "INT4", "1"), ("CONV3D", "INT4", "1")}


@pytest.mark.parametrize(
    ("words", "help_"),
    [
        ("--op Conv --dtype INT4", "dtypes FP32, FP16, BF16"),
        ("--op conv2", "Did you mean CONV2D?"),
        ("--kernel onnxrutime", "Did you mean onnxruntime?"),
        ("--tosa-version 0.9", "0.80, 1.0"),
        ("--out=", "give a dot"),
        ("--shard 3/2", "such as 2/4"),
    ],
)
def test_a_bad_option_is_refused_with_the_choices(genconv, tmp_path, words, help_):
    assert help_ in genconv(*words.split(), status=2, text=True)
    assert not contents(tmp_path)


def test_the_shell_completes_names(genconv):
    env = {"_GENCONV_COMPLETE": "bash_complete", "COMP_WORDS": "genconv --op q", "COMP_CWORD": "2"}
    assert genconv(text=True, env=env).split() == ["plain,QLinearConv"]


def test_the_command_line_and_the_pytest_plugin_import_no_heavy_module(tmp_path):
    code = "import sys, json, genconv.cli, genconv.pytest_plugin; print(json.dumps(list(sys.modules)))"
    modules = json.loads(subprocess.check_output(["python", "-c", code], cwd=tmp_path))
    assert not {"numpy", "hypothesis", "onnxruntime"} & set(modules)


def test_show_gives_the_arithmetic_and_the_broken_rule(genconv, tmp_path):
    genconv("--count", 2, "--op", "CONV2D", "--negatives", 0.5, "--out", "c", *QUICK)
    valid, negative = manifest(tmp_path / "c")
    assert "/ stride" in genconv("show", "c", "--case", valid["name"], text=True)
    assert genconv("show", tmp_path / "c" / negative["path"])["broken"] == [negative["errorif"]]
