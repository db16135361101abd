"""The features of a valid case that coverage counts, and which of their values each operator can have."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from genconv.conv import Conv
from genconv.dtypes import INT8, UINT8, Array, DType
from genconv.operators import OPERATORS, Signature
from genconv.profile import Profile
from genconv.versions import tosa_version


class Feature(NamedTuple):
    name: str
    of: Callable[[Conv], str]
    possible: Callable[[Signature, Profile], Mapping[str, object]]  # each value, and whether it can occur


def _kernel(conv: Conv) -> str:
    sizes = {axis.kernel for axis in conv.axes}
    return "uneven" if len(sizes) > 1 else "1" if 1 in sizes else "3" if 3 in sizes else "other"


def _kernels(s: Signature, p: Profile) -> dict[str, object]:
    sizes = set(range(p.kernel.low, min(p.kernel.high, p.kernel.low + 4) + 1))
    uneven = len(sizes) > 1 and (s.op.tosa or max(p.ranks) > 1)
    return {"1": 1 in sizes, "3": 3 in sizes, "other": sizes - {1, 3}, "uneven": uneven}


def _pad(conv: Conv) -> str:
    if conv.auto_pad.startswith("SAME"):
        return "SAME"
    if any(max(abs(a.before), abs(a.after)) >= a.span for a in conv.axes):
        return "past the kernel"
    if any(a.before != a.after for a in conv.axes):
        return "uneven"
    return "even" if any(a.before for a in conv.axes) else "none"


def _pads(s: Signature, p: Profile) -> dict[str, object]:
    inside = p.pad.high and p.kernel.high > 1
    return {
        "none": not p.pad.low,
        "even": inside,
        "uneven": inside and p.pad.low < p.pad.high,
        "past the kernel": p.pad.high >= p.kernel.low,
        "SAME": not s.op.tosa,
    }


def _stride(conv: Conv) -> str:
    excess = max((a.stride - a.kernel for a in conv.axes if a.stride > 1), default=None)
    return "1" if excess is None else "< kernel" if excess < 0 else "> kernel" if excess else "= kernel"


def _strides(s: Signature, p: Profile) -> dict[str, object]:
    least, most = max(p.stride.low, 2), p.stride.high
    return {
        "1": p.stride.low == 1,
        "< kernel": least <= most and least < p.kernel.high,
        "= kernel": max(least, p.kernel.low) <= min(most, p.kernel.high),
        "> kernel": least <= most and most > p.kernel.low,
    }


def _dilations(s: Signature, p: Profile) -> dict[str, object]:
    return {"1": p.dilation.low == 1, "> 1": p.dilation.high > 1 and not (s.op.tosa and s.op.transposed)}


def _grouping(conv: Conv) -> str:
    if conv.groups == 1:
        return "one"
    return "grouped" if conv.cin > 1 else "multiplier" if conv.cout > 1 else "depthwise"


def _groupings(s: Signature, p: Profile) -> dict[str, object]:
    several = s.op.depthwise or (not s.op.tosa and p.groups.high > 1)
    return {
        "one": p.channels.low == 1 if s.op.depthwise else p.groups.low == 1,
        "depthwise": several and p.channels.high > 1,
        "multiplier": several and p.channels.high > 3,
        "grouped": several and p.channels.high > 3 and not s.op.tosa,
    }


def _tail(channels: int) -> str:
    return "under 8" if channels < 8 else "8n + tail" if channels % 8 else "8n"


def _tails(s: Signature, p: Profile) -> dict[str, object]:
    low, high = p.channels
    found = {_tail(count) for count in range(low, min(high, low + 16) + 1)}
    return {value: value in found for value in ("under 8", "8n", "8n + tail")}


def _longest(conv: Conv) -> str:
    longest = max(*conv.x.shape, *conv.y_shape, *conv.w.shape)
    return "to 32" if longest <= 32 else "to 256" if longest <= 256 else "over 256"


def _batches(s: Signature, p: Profile) -> dict[str, object]:
    return {"1": p.batch.holds(1), "> 1": p.batch.high > 1, "empty": not (p.batch.low or s.op.tosa)}


def _zero_point(values: Array | None, dtype: DType) -> str:
    if values is None:
        return "absent"
    if values.size > 1:
        return "per channel"
    value = values.item()
    return "0" if not value else "extreme" if value in (dtype.low, dtype.high) else "other"


def _zero_points(s: Signature, dtype: DType, *, free: bool, vector: bool) -> dict[str, object]:
    required, free = s.op.tosa or s.op.requantised, free and dtype in (INT8, UINT8)
    vector = vector and bool(s.op.w_zp) and not s.op.tosa
    return {"absent": not required, "0": s.op.x_zp, "extreme": free, "other": free, "per channel": vector}


def _bias(conv: Conv) -> str:
    return "absent" if conv.bias is None else "broadcast" if len(conv.bias) < len(conv.w) else "per channel"


def _biases(s: Signature, p: Profile) -> dict[str, object]:
    broadcast = s.op.tosa and tosa_version(s.version).broadcast_bias and p.channels.high > 1
    return {"absent": not s.op.tosa, "per channel": s.op.bias, "broadcast": broadcast}


def _operands(s: Signature) -> str:
    return f"{s.types.x} x {s.types.w}"


def _ranks(s: Signature, p: Profile) -> dict[str, object]:
    return {str(rank): rank in s.op.ranks and rank in p.ranks for rank in Profile.ranks}


FEATURES = (
    Feature("operator", lambda c: c.op.name, lambda s, p: {name: name == s.op.name for name in OPERATORS}),
    Feature("dtypes", lambda c: _operands(c.signature), lambda s, p: {_operands(s): True}),
    Feature("output", lambda c: c.types.y.name, lambda s, p: {s.types.y.name: True}),
    Feature("rank", lambda c: str(len(c.axes)), _ranks),
    Feature("kernel", _kernel, _kernels),
    Feature("pad", _pad, _pads),
    Feature("stride", _stride, _strides),
    Feature("dilation", lambda c: "> 1" if any(a.dilation > 1 for a in c.axes) else "1", _dilations),
    Feature("groups", _grouping, _groupings),
    Feature("input channels", lambda c: _tail(c.x.shape[1]), _tails),
    Feature("output channels", lambda c: _tail(len(c.w)), _tails),
    Feature("longest axis", _longest, lambda s, p: dict.fromkeys(("to 32", "to 256", "over 256"), True)),
    Feature("batch", lambda c: "empty" if not c.x.size else "1" if c.batch == 1 else "> 1", _batches),
    Feature(
        "input zero point",
        lambda c: _zero_point(c.x_zp, c.types.x),
        lambda s, p: _zero_points(s, s.types.x, free=True, vector=False),
    ),
    Feature(
        "weight zero point",
        lambda c: _zero_point(c.w_zp, c.types.w),
        lambda s, p: _zero_points(s, s.types.w, free=not p.symmetric_weights, vector=True),
    ),
    Feature("bias", _bias, _biases),
)

# Pairs of values that exclude each other, although one operator has both.
CONFLICTS = (
    (("rank", "1"), ("kernel", "uneven")),
    (("kernel", "1"), ("pad", "even")),
    (("kernel", "1"), ("pad", "uneven")),
    (("kernel", "1"), ("stride", "< kernel")),
    (("kernel", "1"), ("stride", "= kernel")),
    (("batch", "empty"), ("data", "non-finite")),
)
