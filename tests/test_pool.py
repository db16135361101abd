"""However a pool is left, nothing of it stays behind to hang or to complain when Python exits."""

import subprocess
import sys

import pytest

SCRIPT = """
import multiprocessing, os, threading, time
from genconv.errors import GenconvError
from genconv.jobs.pool import open_pool

for _ in range(10):
    try:
        with open_pool(2) as pool:
            {work}
    except GenconvError as error:
        print(error)
    assert threading.enumerate() == [threading.main_thread()], threading.enumerate()
    assert not multiprocessing.active_children()
"""
WAYS = {
    "finished": ("assert list(pool.map(abs, [-1, -2, -3])) == [1, 2, 3]", ""),
    "workers busy": ("next(pool.map(time.sleep, [0] + [600] * 20))", ""),
    "units on their way": ("next(pool.map(len, [bytes(20_000_000)] * 20))", ""),
    "results on their way": ("next(pool.map(bytes, [20_000_000] * 20))", ""),
    "a worker dies": ("list(pool.map(os._exit, [1]))", "a worker process was killed"),
}


@pytest.mark.parametrize("way", WAYS)
def test_a_pool_leaves_nothing_behind(way):
    work, message = WAYS[way]
    command = [sys.executable, "-c", SCRIPT.format(work=work)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.count(message) == 10 if message else not done.stdout
