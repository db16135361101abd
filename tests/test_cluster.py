"""A real Dask scheduler with two workers on loopback."""

import json
import os
import signal
import socket
import subprocess
import time
from contextlib import ExitStack, suppress

import pytest

from tests.helpers import KERNELS, contents

pytestmark = pytest.mark.external


def kill(process):
    """With its children, or a nanny would outlive its worker."""
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)


@pytest.fixture
def cluster(tmp_path_factory):
    """The address and the workers. Each has a folder of its own, so relative paths are not shared."""
    with ExitStack() as stack:

        def start(words):
            folder = tmp_path_factory.mktemp("dask")
            process = stack.enter_context(
                subprocess.Popen(words.split(), cwd=folder, stderr=subprocess.DEVNULL, process_group=0)
            )
            stack.callback(kill, process)
            return process, folder

        _, folder = start("dask scheduler --host 127.0.0.1 --port 0 --no-dashboard --scheduler-file at.json")
        while not ((folder / "at.json").exists() and (text := (folder / "at.json").read_text())):
            time.sleep(0.1)
        address = json.loads(text)["address"]
        worker = f"dask worker {address} --host 127.0.0.1 --nthreads 1 --no-dashboard"
        yield address, [start(worker)[0] for _ in range(2)]


def test_a_worker_that_dies_loses_and_doubles_nothing(genconv, tmp_path, cluster):
    address, workers = cluster
    genconv("--count", 1500, "--out", "local")
    command = ["genconv", "--count", "1500", "--out", "remote", "--scheduler", address]
    with subprocess.Popen(command, cwd=tmp_path) as run:
        while len(list(tmp_path.glob("remote/**/desc.json"))) < 200 and run.poll() is None:
            time.sleep(0.05)
        assert run.poll() is None
        kill(workers[0])
    assert run.returncode == 0
    assert contents(tmp_path / "remote") == contents(tmp_path / "local")


def test_check_and_fuzz_give_the_same_as_on_one_machine(genconv, tmp_path, cluster):
    (tmp_path / "mine.py").write_bytes((KERNELS / "misbehaving.py").read_bytes())
    kernel, remote = ("--kernel", "mine.py:last_channel_of_17"), ("--scheduler", cluster[0])
    genconv("--count", 100, "--kernel", "none", "--dtype", "INT8", "--out", "c")
    local = genconv("check", "c", *kernel, status=1)
    assert genconv("check", "c", *kernel, *remote, status=1)["failures"] == local["failures"]
    search = ("fuzz", *kernel, "--count", 150, "--seed", 0, "--op", "CONV2D")
    genconv(*search, "--out", "a", status=1)
    genconv(*search, "--out", "b", *remote, status=1)
    assert contents(tmp_path / "a") == contents(tmp_path / "b")


def test_an_unreachable_scheduler_is_a_clear_error(genconv):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        assert "no Dask scheduler answers" in genconv("--scheduler", address, status=2, text=True)
