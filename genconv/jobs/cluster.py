"""A Dask cluster as a pool."""

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import partial
from typing import Any

import genconv
from genconv.errors import GenconvError, UsageError
from genconv.kernels.spec import install_command

_CONNECT_SECONDS = 5
_WORKER_SECONDS = 60


@contextmanager
def connect(address: str) -> Iterator[tuple[Callable[..., Callable[[], Any]], int]]:
    """A function that starts a unit, and how many run at once. Dask reruns a lost worker's units."""
    try:
        import distributed
    except ImportError:
        raise UsageError(f"--scheduler needs Dask. Install it with: {install_command('dask')}") from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise UsageError(f"no Dask scheduler answers at {address}") from None
    with client:
        try:
            client.wait_for_workers(1, _WORKER_SECONDS)
        except TimeoutError:
            raise UsageError(f"the scheduler at {address} has no workers") from None
        # Another release would give other bytes.
        asked = "__import__('genconv').__version__"
        for worker, version in client.run(eval, asked, on_error="return").items():
            if version != genconv.__version__:
                raise UsageError(f"the worker {worker} needs genconv {genconv.__version__}, but: {version}")
        try:
            # In a partial, since Dask would take a unit's tuples apart.
            yield (
                lambda work, unit: client.submit(partial(work, unit), pure=False).result,
                sum(client.nthreads().values()),
            )
        except (CancelledError, distributed.KilledWorker) as error:
            raise GenconvError(f"the cluster at {address} gave up on a unit of work: {error}") from None
