"""A test as a file holds it: the case, and what the file says about it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from math import prod
from typing import Any, NamedTuple

from genconv import limits
from genconv.case import Case
from genconv.dtypes import Array
from genconv.errors import BadFile
from genconv.lowering import axes_of, kernel_shape, macs, out_channels, output_shape
from genconv.verdict import Tolerance, Truth, arbitrate, compare


class Claim(NamedTuple):
    """A part of a test that says whether it is valid."""

    by: str  # such as "its name" or "desc.json"
    invalid: bool
    rule: str | None = None


@dataclass(frozen=True)
class Stored:
    case: Case
    origin: str = ""  # the file that it came from
    expected: Array | None = None
    claims: tuple[Claim, ...] = ()
    tolerance: Tolerance = Tolerance()  # noqa: RUF009
    provenance: Mapping[str, Any] = field(default_factory=dict)
    seeded: tuple[str, ...] = ()  # operands that the file lacks, filled from a seed
    source: Any = None  # the parsed file, so that a rewrite keeps what genconv has no field for

    @cached_property
    def truth(self) -> Truth:
        return Truth(self.case, self.tolerance)

    @property
    def errorif(self) -> str | None:
        """The rule that a negative is about."""
        broken = self.truth.broken
        return next(
            (claim.rule for claim in self.claims if claim.rule in broken), broken[0] if broken else None
        )

    @property
    def output(self) -> Array | None:
        """What a writer stores: the file's own output, else the oracle's, else nothing."""
        if self.expected is not None or self.truth.broken or self.truth.unpredictable:
            return self.expected
        return self.truth.reference.output

    @property
    def misdeclared(self) -> str | None:
        """What is wrong with the output shape of a valid case. No kernel can be given such a case."""
        case = self.case
        if self.truth.broken or (shape := output_shape(case, axes_of(case))) == case.output_shape:
            return None
        return f"it declares the output shape {list(case.output_shape)}, but the formulas give {list(shape)}"

    def fault(self) -> str | None:
        """What is wrong with the test itself."""
        truth = self.truth
        if (wrong_shape := self.misdeclared) or truth.unpredictable:
            return wrong_shape
        found = f"breaks {', '.join(truth.broken)}" if truth.broken else "is valid"
        for claim in self.claims:
            if claim.invalid != bool(truth.broken) or (claim.rule and claim.rule not in truth.broken):
                said = f"breaks {claim.rule}" if claim.rule else "is invalid" if claim.invalid else "is valid"
                return f"{claim.by} says that it {said}, but it {found}"
        if self.expected is None or truth.broken:
            return None
        verdict = arbitrate(truth, compare(truth, self.expected))
        return f"the stored output is wrong: {verdict.message}" if verdict.failed else None


class Unread(NamedTuple):
    """Something found that gives no case."""

    why: str  # "error", "foreign" (JSON, but no test), "skipped" or "other" (not a convolution)
    origin: str
    message: str
    source: Any = None

    @property
    def bad(self) -> bool:
        return self.why in ("error", "foreign")


class Piece(NamedTuple):
    """One rendered test. Paths are relative to the output folder."""

    path: str
    files: dict[str, bytes]
    bundle: str = ""  # the file that it shares with other tests, if any
    entry: Any = None  # its part of that file


def safe_name(name: str) -> str:
    """A test's name as one harmless path component."""
    return re.sub(r"[^A-Za-z0-9_.+-]|^[.-]", "_", name)[:200] or "_"


def check_work(case: Case, place: str) -> None:
    """Refuse a case that would take the oracle minutes."""
    work = macs(case)
    if case.operator.transposed and case.w.ndim > 2:
        work = max(
            work,
            case.x.size * prod(kernel_shape(case)) * out_channels(case) // max(case.attrs.get("group", 1), 1),
        )
    if work > limits.MACS:
        raise BadFile(f"{place}: {work:,} multiply-accumulates are past the limit of {limits.MACS:,}")
    if prod(kernel_shape(case)) > limits.TAPS:
        raise BadFile(f"{place}: the kernel is past the limit of {limits.TAPS:,} positions")
