"""The kernel, clean or with one fault switched on."""

from contextlib import suppress

import numpy as np

from .case import Array, Case, Kernel
from .catalogue import FAULTS
from .dispatch import accumulate
from .epilogue import finish
from .lowering import in_layout_of, lower
from .switchboard import Switchboard


def make_kernel(fault: str | None = None) -> Kernel:
    if fault is not None and fault not in FAULTS:
        raise KeyError(f"no fault is called {fault!r}")
    return lambda case: _run(case, Switchboard(fault))


def switches(case: Case) -> set[str]:
    """The faults whose code this case reaches. Under any other, it runs exactly as on the clean kernel."""
    on = Switchboard()
    with suppress(ValueError):
        _run(case, on)
    return on.consulted


def _run(case: Case, on: Switchboard) -> Array:
    with np.errstate(all="ignore"):
        problem = lower(case, on)
        return in_layout_of(case, finish(accumulate(problem, on), problem, on))
