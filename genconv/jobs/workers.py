"""Local worker processes, which can be stopped in the middle of their work."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing.connection import Connection
from typing import Any

from genconv.errors import GenconvError

# In a worker, held at all times but during a unit of work. A worker that ended while it sent a result would
# leave the executor waiting for the rest for ever.
_between_units = threading.Lock()


@contextmanager
def fork(jobs: int) -> Iterator[Callable[..., Callable[[], Any]]]:
    """Gives `start(work, unit)`. Leaving the block ends the workers, and their kernel processes follow."""
    # Forking saves each worker a quarter of a second of imports. It is safe because runtimes, which start
    # threads, are only ever imported in kernel processes.
    stopped, stop = multiprocessing.Pipe(duplex=False)
    executor = ProcessPoolExecutor(jobs, multiprocessing.get_context("fork"), _set_up, (stopped,))
    try:
        yield lambda work, unit: executor.submit(_run, work, unit).result
    except BrokenExecutor:
        raise GenconvError(
            "a worker process was killed, perhaps for lack of memory: try fewer --jobs"
        ) from None
    finally:
        with stopped, stop:
            stop.send_bytes(b"")
            executor.shutdown(cancel_futures=True)  # if not waited for, this races with Python's exit


def _set_up(stopped: Connection) -> None:
    def end_when_stopped() -> None:
        stopped.poll(None)
        _between_units.acquire()
        os._exit(1)

    def end_with_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    _between_units.acquire()
    for watch in (end_when_stopped, end_with_parent):
        threading.Thread(target=watch, daemon=True).start()


def _run(work: Callable[[Any], Any], unit: Any) -> Any:
    _between_units.release()
    try:
        return work(unit)
    finally:
        _between_units.acquire()
