"""Running units of work in order: in this process, in local workers, or on a Dask cluster."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from genconv.errors import GenconvError
from genconv.kernels.runner import close_runners

U = TypeVar("U")
R = TypeVar("R")


@dataclass(frozen=True)
class Pool:
    """`start(work, unit)` returns a function that waits for the result."""

    start: Callable[..., Callable[[], Any]] = partial
    width: int = 1
    shares_disk: bool = True

    def map(
        self, work: Callable[[U], R], units: Iterable[U], window: Callable[[int], int] | None = None
    ) -> Iterator[R]:
        """The results, in order. `window(n)` units are taken ahead when n results have been handed out."""
        waiting, done = deque[Callable[[], R]](), 0
        for unit in units:
            waiting.append(self.start(work, unit))
            if len(waiting) >= (window(done) if window else 4 * self.width):
                yield waiting.popleft()()
                done += 1
        while waiting:
            yield waiting.popleft()()


@contextmanager
def open_pool(jobs: int | None = None, scheduler: str | None = None) -> Iterator[Pool]:
    """Leaving the block, in any way, ends every worker and kernel process."""
    jobs = jobs or _cores()
    try:
        if scheduler:
            from genconv.jobs.cluster import connect

            with connect(scheduler) as (start, width):
                yield Pool(start, width, shares_disk=False)
        elif jobs == 1:
            yield Pool()
        else:
            with _workers(jobs) as executor:
                yield Pool(lambda work, unit: executor.submit(work, unit).result, jobs)
    finally:
        close_runners()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def _workers(jobs: int) -> Iterator[ProcessPoolExecutor]:
    # Forking saves each worker a quarter of a second of imports. It is safe because runtimes, which start
    # threads, are only ever imported in kernel processes.
    others = set(multiprocessing.active_children())
    executor = ProcessPoolExecutor(jobs, multiprocessing.get_context("fork"), _follow_parent)
    try:
        yield executor
    except BrokenExecutor:
        raise GenconvError(
            "a worker process was killed, perhaps for lack of memory: try fewer --jobs"
        ) from None
    finally:
        workers = set(multiprocessing.active_children()) - others
        executor.shutdown(wait=False, cancel_futures=True)
        for worker in workers:
            worker.kill()  # its kernel processes follow by themselves
        for worker in workers:
            worker.join()


def _follow_parent() -> None:
    def watch() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=watch, daemon=True).start()
