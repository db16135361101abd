"""Holding what a kernel did against what the spec says."""

from dataclasses import dataclass
from functools import cached_property
from math import prod, sqrt
from typing import NamedTuple

import numpy as np

from genconv.case import Case
from genconv.conv import Conv
from genconv.dtypes import Array
from genconv.errors import OracleError, Unpredictable
from genconv.kernels.reply import Reply
from genconv.lowering import lower
from genconv.oracles import literal
from genconv.oracles.fast import Reference, reference
from genconv.oracles.integers import near_tie
from genconv.rules import broken_rules, open_corner

PASS, SKIP = "pass", "skip"
REFUSED = "refused a valid case: "
_ARBITRATED_TERMS = 1_000  # how much work the literal oracle does on one disagreement
_ELEMENT_TERMS = 20  # what an element costs it beside its terms


class Tolerance(NamedTuple):
    """What a case file or a profile allows beyond the spec's own bound."""

    absolute: float = 0.0
    relative: float = 0.0
    slack: int = 0  # steps by which a fixed-point requantiser may miss


class Verdict(NamedTuple):
    kind: str  # pass, skip, mismatch, crash, timeout, accepted-invalid, rejected-valid or bad-test
    message: str = ""
    output: Array | None = None  # of a mismatch
    wrong: Array | None = None  # which of its elements are

    @property
    def failed(self) -> bool:
        return self.kind not in (PASS, SKIP)


@dataclass(frozen=True)
class Truth:
    """What the spec says about a case. Each part is worked out when it is first needed."""

    case: Case
    tolerance: Tolerance = Tolerance()  # noqa: RUF009

    @cached_property
    def broken(self) -> tuple[str, ...]:
        return broken_rules(self.case)

    @cached_property
    def conv(self) -> Conv:
        return lower(self.case)

    @cached_property
    def _outcome(self) -> Reference | str | None:
        corner = open_corner(self.case, valid=not self.broken)
        if corner or self.broken:
            return corner
        try:
            return reference(self.conv)
        except Unpredictable as overflow:
            return str(overflow)

    @property
    def unpredictable(self) -> str | None:
        """Why any behaviour passes, if it does."""
        return self._outcome if isinstance(self._outcome, str) else None

    def require_defined(self) -> None:
        """For a generated case, which the strategies promise is not unpredictable."""
        if reason := self.unpredictable:
            name = self.case.name
            raise OracleError(f"internal error: {name} is unpredictable ({reason}). Please report this.")

    @property
    def reference(self) -> Reference:
        if isinstance(self._outcome, Reference):
            return self._outcome
        if self.unpredictable:
            raise Unpredictable(f"{self.case.name} has no defined output: {self.unpredictable}")
        raise ValueError(f"{self.case.name} has no output, since it breaks {', '.join(self.broken)}")


def judge(truth: Truth, reply: Reply, slack: int = 0) -> Verdict:
    if reply.status == "unsupported":
        return Verdict(SKIP, reply.message or "not supported")
    if truth.unpredictable:
        return Verdict(SKIP, f"unpredictable: {truth.unpredictable}")
    if reply.status == "invalid":
        if truth.broken:
            return Verdict(PASS)
        if not (truth.case.x.size and truth.case.w.size):  # ONNX does not say that empty tensors are legal
            return Verdict(SKIP, "refuses empty tensors")
        return Verdict("rejected-valid", REFUSED + reply.message)
    if reply.status in ("crash", "timeout"):
        return Verdict(reply.status, reply.message)
    if truth.broken:
        if truth.broken == ("OutputSizeNotPositive",) and reply.output is not None and not reply.output.size:
            return Verdict(PASS)
        return Verdict("accepted-invalid", f"ran a case that breaks {', '.join(truth.broken)}")
    if reply.output is None or reply.status == "unwritten":
        return Verdict("mismatch", reply.message)
    return compare(truth, reply.output, slack)


def compare(truth: Truth, output: Array, slack: int = 0) -> Verdict:
    """The verdict on an output of a valid, predictable case. Values count, not the array's type."""
    expected, y = truth.reference.output, truth.case.operator.y
    if output.shape != expected.shape:
        return Verdict("mismatch", f"{y} has shape {list(output.shape)}, expected {list(expected.shape)}")
    if output.dtype == expected.dtype and output.tobytes() == expected.tobytes():
        return Verdict(PASS)
    tolerance = truth.tolerance._replace(slack=max(slack, truth.tolerance.slack))
    wrong, statistics = _errors(truth.reference, output, tolerance, truth.conv)
    if not (statistics or wrong.any()):
        return Verdict(PASS)
    if _has_subnormals(truth.conv):
        flushed = _errors(reference(truth.conv, flush=True), output, tolerance, truth.conv)
        if not (flushed[1] or flushed[0].any()):
            return Verdict(PASS)
    if not wrong.any():
        return Verdict("mismatch", statistics, output, wrong)
    index = tuple(int(i) for i in np.unravel_index(wrong.argmax(), wrong.shape))
    message = f"{y}{list(index)} is {output[index].item():.15g}, expected {expected[index].item():.15g}"
    if truth.conv.types.y.is_float and np.isfinite(expected[index]):
        bound = truth.reference.bound
        message += f" ± {np.broadcast_to(bound.unit, wrong.shape)[index] * bound.limit:.3g}"
    return Verdict(
        "mismatch", f"{message} ({np.count_nonzero(wrong)} of {wrong.size} values differ)", output, wrong
    )


def _errors(expected: Reference, output: Array, tolerance: Tolerance, conv: Conv) -> tuple[Array, str]:
    """Which elements are out of bounds, and which of TOSA's statistical tests fails, if one does."""
    if expected.ideal is None:
        return output != expected.output, ""
    bound, ideal = expected.bound, expected.ideal
    with np.errstate(invalid="ignore", over="ignore"):
        got, want = output.astype(np.float64), expected.output.astype(np.float64)
        free = np.isinf(bound.unit)
        errors = np.where(free | ~np.isfinite(ideal), 0, (got - ideal) / bound.unit)
        right = np.where(np.isfinite(ideal), np.abs(errors) <= bound.limit, free | (got == want))
        right = np.where(np.isnan(ideal), np.isnan(got), right)
        stated = tolerance.slack if conv.requant else tolerance.absolute + tolerance.relative * np.abs(want)
        right |= (np.abs(got - want) <= stated) & np.isfinite(want)
        count = prod(errors.shape)
        if bound.variance is not None and (total := np.square(errors).sum()) > bound.variance * count:
            return (
                ~right,
                f"the mean squared error is {total / count:.3g} units, over TOSA's {bound.variance:.3g}",
            )
        if (
            bound.variance
            and bound.unbiased
            and abs(errors.sum()) > (most := sqrt(10 * bound.variance * count))
        ):
            return (
                ~right,
                f"the errors are biased: they sum to {errors.sum():.4g} units, over TOSA's {most:.4g}",
            )
    return ~right, ""


def allowance(truth: Truth, slack: int = 0) -> Array:
    """How far each element may be from the stored output, for a checker that has no oracle."""
    reference, dtype = truth.reference, truth.conv.types.y
    if reference.ideal is None:
        return np.zeros(())
    if not dtype.is_float:
        return np.maximum(near_tie(reference.ideal), slack)
    rounding = np.nan_to_num(np.abs(reference.output.astype(float)), posinf=0) * 2.0 ** (-1 - dtype.fraction)
    mantissa, exponent = np.frexp((reference.bound.unit * reference.bound.limit + rounding) * 1.0001)
    return np.ldexp(np.ceil(mantissa * 64) / 64, exponent)  # up to six bits, which are the same on any CPU


def _has_subnormals(conv: Conv) -> bool:
    dtype = conv.types.x
    if not dtype.may_flush:
        return False
    with np.errstate(invalid="ignore"):
        operands = (np.abs(a.astype(np.float64)) for a in (conv.x, conv.w, conv.bias) if a is not None)
        return any(((a > 0) & (a < dtype.min_normal)).any() for a in operands)


def arbitrate(truth: Truth, verdict: Verdict) -> Verdict:
    """Before a mismatch is reported, have the literal oracle recompute the elements that differ.

    Where they are many, it takes the first, which the message quotes, and others spread evenly.
    """
    if verdict.wrong is not None:
        places = np.flatnonzero(verdict.wrong)
        step = -(-len(places) * (truth.conv.taps + _ELEMENT_TERMS) // _ARBITRATED_TERMS) or 1
        for place in places[::step]:
            index = tuple(int(i) for i in np.unravel_index(place, verdict.wrong.shape))
            slow, fast = literal.element(truth.case, index), truth.reference.output[index].item()
            if slow != fast and not (np.isnan(slow) and np.isnan(fast)):
                raise OracleError(
                    f"internal error: genconv's oracles disagree on {truth.case.name} at {list(index)}: "
                    f"the literal one gives {slow}, the fast one {fast}. Please report this."
                )
    return verdict
