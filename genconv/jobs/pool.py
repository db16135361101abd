"""Running units of work in order: in this process, in local workers, or on a Dask cluster."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from genconv.jobs import workers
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
            with workers.fork(jobs) as start:
                yield Pool(start, jobs)
    finally:
        close_runners()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
