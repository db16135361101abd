"""The functions that `genconv` exports."""

import warnings
from collections.abc import Callable
from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np

from genconv.case import Case
from genconv.dtypes import Array
from genconv.errors import BadFile
from genconv.formats.reading import read_all
from genconv.formats.stored import Stored
from genconv.kernels.adapter import HIDDEN_FAULT
from genconv.kernels.reply import call
from genconv.profile import Profile
from genconv.verdict import SKIP, Truth, Verdict, arbitrate, judge

__all__ = ["Case", "Profile", "assert_conforms", "expected", "load"]


def load(path: str | Path) -> list[Case]:
    """The convolution tests in a file, or anywhere below a folder.

    Raises `BadFile`, a `ValueError`, on a damaged file, and warns of cases whose data cannot be expanded.
    """
    cases = []
    for item in read_all([Path(path)]):
        if isinstance(item, Stored):
            cases.append(item.case)
        elif item.bad:
            raise BadFile(item.message)
        elif item.why == "skipped":
            warnings.warn(f"{item.origin}: a case was skipped: {item.message}", stacklevel=2)
    return cases


def expected(case: Case) -> Array:
    """The oracle's output. Raises `ValueError` if the case is invalid, or the spec leaves its result open."""
    return np.ascontiguousarray(Truth(as_case(case)).reference.output)


def assert_conforms(kernel: Callable[[Case], Any], case: Case, *, rounding_slack: int = 0) -> None:
    """Call `kernel` in this process, and raise `AssertionError` unless it does what the spec says.

    A case that the kernel does not support is discarded under `@given`. Elsewhere it gives a warning, since
    skipping the test would hide the failures of a loop's later cases.
    """
    __tracebackhide__ = True
    case, raised = as_case(case), list[Exception]()

    def run() -> Any:
        try:
            return kernel(deepcopy(case))  # with writable arrays, as in a kernel process
        except Exception as error:
            raised.append(error)
            raise

    test = Stored(case)
    if contradiction := test.misdeclared:
        raise ValueError(f"{case.name}: {contradiction}")
    truth = test.truth
    verdict = (
        Verdict(SKIP, HIDDEN_FAULT)
        if case.has_wrong_lists
        else arbitrate(truth, judge(truth, call(run), rounding_slack))
    )
    if verdict.failed:
        raise AssertionError(f"{verdict.kind} on {case.name}: {verdict.message}") from next(
            iter(raised), None
        )
    if verdict.kind == SKIP:
        import hypothesis

        if hypothesis.currently_in_test_context():
            hypothesis.reject()
        warnings.warn(f"the kernel skipped a case: {verdict.message}", stacklevel=2)


def as_case(case: Any) -> Case:
    """A `Case` from any object with the fields of the interface."""
    if isinstance(case, Case):
        return case
    inputs = {name: np.asarray(values) for name, values in case.inputs.items()}
    attrs = {key: tuple(value) if isinstance(value, list) else value for key, value in case.attrs.items()}
    return Case(getattr(case, "name", ""), case.op, inputs, attrs, case.dtypes, tuple(case.output_shape))
