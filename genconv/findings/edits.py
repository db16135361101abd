"""Other versions of a valid convolution, which keep as much of its data as they can."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import numpy as np

from genconv.conv import Axis, Conv, Requant
from genconv.dtypes import UINT8, Array, DType
from genconv.errors import Inexpressible, Unpredictable
from genconv.operators import Signature
from genconv.oracles.integers import accumulate
from genconv.translate import restate

Record = TypeVar("Record", Conv, Axis)


def changed(record: Record, field: str, value: Any) -> Record:
    return record._replace(**{field: value})


def _take(values: Array, axis: int, places: Array) -> Array:
    if not values.shape[axis]:
        return np.zeros((*values.shape[:axis], len(places), *values.shape[axis + 1 :]), values.dtype)
    return values.take(places, axis, mode="wrap")


def map_per_channel(conv: Conv, change: Callable[[Array], Array]) -> Conv:
    """Change the weight's zero points and scales, where they are per channel."""
    if conv.w_zp is not None and conv.w_zp.size > 1:
        conv = conv._replace(w_zp=change(conv.w_zp))
    if conv.requant and conv.requant.w_scale.size > 1:
        conv = conv._replace(requant=conv.requant._replace(w_scale=change(conv.requant.w_scale)))
    return conv


def _filters(conv: Conv, groups: Array, members: Array) -> Conv:
    rows = (groups[:, None] * conv.cout + members).ravel()
    bias = conv.bias if conv.bias is None or len(conv.bias) == 1 else conv.bias[rows]
    return map_per_channel(conv._replace(w=conv.w[rows], bias=bias), lambda values: values[rows])


def _channels(conv: Conv, groups: Array, members: Array) -> Array:
    return _take(conv.x, 1, (groups[:, None] * conv.cin + members % max(conv.cin, 1)).ravel())


def keep_batch(conv: Conv, places: Array) -> Conv:
    return conv._replace(x=conv.x[places])


def keep_groups(conv: Conv, places: Array) -> Conv:
    x = _channels(conv, places, np.arange(conv.cin))
    return _filters(conv, places, np.arange(conv.cout))._replace(x=x, groups=len(places))


def keep_cin(conv: Conv, places: Array) -> Conv:
    return conv._replace(x=_channels(conv, np.arange(conv.groups), places), w=_take(conv.w, 1, places))


def keep_cout(conv: Conv, places: Array) -> Conv:
    return _filters(conv, np.arange(conv.groups), places)


def ungrouped(conv: Conv) -> Iterator[Conv]:
    """One group with all the filters, or with all the input channels, in case only their total matters."""
    if conv.groups > 1:
        yield conv._replace(groups=1, x=conv.x[:, : conv.cin])
        if not conv.op.depthwise:
            first = keep_groups(conv, np.arange(1))
            yield keep_cin(first, np.arange(conv.x.shape[1]))._replace(x=conv.x)


def narrower(conv: Conv) -> Iterator[Conv]:
    """Fewer input and output channels at once, in case it matters that they are equal."""
    for count in range(1, min(conv.cin, 4)) if conv.cin == conv.cout else ():
        yield keep_cout(keep_cin(conv, np.arange(count)), np.arange(count))


def as_row(conv: Conv, length: int) -> Conv:
    """One channel of this length under one tap."""
    first = np.arange(1)
    conv = keep_cout(keep_cin(keep_groups(conv, first), first), first)
    rank, unit = len(conv.axes), Axis(1, transposed=conv.op.transposed)
    x, w = (np.zeros((1,) * (rank + 1) + (size,), a.dtype) for a, size in ((conv.x, length), (conv.w, 1)))
    return refilled(conv.with_axes([unit] * (rank - 1) + [unit._replace(size=length)])._replace(x=x, w=w))


def with_axis(conv: Conv, i: int, axis: Axis, first: int = 0, tap: int = 0, step: int = 1) -> Iterator[Conv]:
    """`conv` with another axis, if that is usable. It keeps every `step`-th input from `first`, and the taps
    from `tap` on."""
    if axis.stride < 1:
        return
    axis = axis._replace(extra=min(axis.extra, axis.stride - 1))
    if "output_shape" in conv.spelled:
        axis = axis.padded(conv.auto_pad, axis.out)
    elif conv.auto_pad != "NOTSET":
        axis = axis.padded(conv.auto_pad)
    elif conv.op.tosa and (rest := axis.leftover):
        from_pad = min(rest, axis.after)
        axis = axis._replace(after=axis.after - from_pad, size=axis.size - rest + from_pad)
    if axis.size >= min(conv.axes[i].size, 1) and axis.out >= 1:
        x = _take(conv.x, i + 2, first + step * np.arange(axis.size))
        w = _take(conv.w, i + 2, tap + np.arange(axis.kernel))
        yield conv._replace(axes=(*conv.axes[:i], axis, *conv.axes[i + 1 :]), x=x, w=w)


def steps(axis: Axis) -> int:
    """How many places the kernel takes along an axis."""
    return axis.size if axis.transposed else axis.out


def holding_steps(old: Axis, new: Axis) -> Axis:
    """`new`, with the input size at which it has as many windows as `old`."""
    if new.transposed:
        return new._replace(size=max(new.size, new.size - (new.out - 1) // new.stride))
    travel = (old.out - 1) * new.stride + min(old.leftover, new.stride - 1)
    size = new.size + travel - new.travel
    return new._replace(size=size if size >= 1 else (size - 1) % new.stride + 1)


def keep_steps(conv: Conv, i: int, start: int, count: int) -> Iterator[Conv]:
    """Only `count` windows from `start` on: once with the same pads, and once with the same outputs."""
    axis = conv.axes[i]
    if axis.transposed:
        yield from with_axis(conv, i, axis._replace(size=count), start)
        return
    low = start * axis.stride - axis.before
    size = axis.size - (axis.out - count) * axis.stride
    yield from with_axis(conv, i, axis._replace(size=size), start * axis.stride)
    if conv.auto_pad == "NOTSET":
        high = low + (count - 1) * axis.stride + axis.span
        size = min(high, axis.size) - max(low, 0)
        cropped = axis._replace(size=size, before=max(-low, 0), after=max(high - axis.size, 0))
        yield from with_axis(conv, i, cropped, max(low, 0))


def keep_taps(conv: Conv, i: int, start: int, count: int) -> Iterator[Conv]:
    """Only `count` taps from `start` on: with the same windows, the same input, or less padding."""
    old = conv.axes[i]
    new, skipped = old._replace(kernel=count), start * old.dilation
    yield from with_axis(conv, i, holding_steps(old, new), 0 if old.transposed else skipped, start)
    yield from with_axis(conv, i, new, 0, start)
    if conv.auto_pad == "NOTSET":
        dropped = old.span - new.span - skipped
        before, after = (
            min(pad, max(pad - cut, 0)) for pad, cut in ((old.before, skipped), (old.after, dropped))
        )
        first = 0 if old.transposed else max(skipped - old.before, 0)
        yield from with_axis(
            conv, i, holding_steps(old, new._replace(before=before, after=after)), first, start
        )
        most = new.span - old.transposed
        capped = new._replace(before=min(old.before, most), after=min(old.after, most))
        yield from with_axis(conv, i, holding_steps(old, capped), 0, start)


def without_axis(conv: Conv, i: int) -> Conv:
    index = (*[slice(None)] * (i + 2), 0)
    return conv._replace(axes=conv.axes[:i] + conv.axes[i + 1 :], x=conv.x[index], w=conv.w[index])


def refilled(conv: Conv) -> Conv:
    """`conv` with small values that are not zero and differ from their neighbours."""

    def values(shape: tuple[int, ...], period: list[int], dtype: DType, zero: int | Array) -> Array:
        data = np.resize(period, shape)
        if dtype.is_float:
            return data.astype(dtype.numpy)
        return (zero + np.where(zero > dtype.high - 7, -data, data)).astype(dtype.numpy)

    x = values(conv.x.shape, [1, 2, 3, 5, 7, 4, 6, 2, 1, 4, 3, 7, 5], conv.types.x, conv.x_offset)
    w = values(conv.w.shape, [1, 3, 2, 5, 4, 7, 1, 6, 2, 4, 3], conv.types.w, conv.w_offsets)
    if conv.bias is not None and conv.bias.any():
        conv = conv._replace(bias=values(conv.bias.shape, [3, 1, 2], conv.types.bias, 0))
    return conv._replace(x=x, w=w)


def with_small_values(conv: Conv) -> Iterator[Conv]:
    """`refilled`, and for QLinearConv also in ways that neither its scales nor its clamp can hide."""
    yield refilled(conv)
    if conv.requant:
        ones = (np.ones_like(scale) for scale in conv.requant[:3])
        plain = refilled(conv._replace(requant=Requant._make((*ones, np.zeros_like(conv.requant.y_zp)))))
        yield plain
        ends = np.isin(np.arange(conv.taps), (0, conv.taps - 1)).reshape(conv.w.shape[1:])
        yield plain._replace(w=np.where(ends, plain.w, conv.w_offsets).astype(plain.w.dtype))


def also_rescaled(conv: Conv, original: Conv) -> Iterator[Conv]:
    """`conv`, and for QLinearConv also with the output range of `original`, which shorter sums would lose."""
    yield conv
    if conv.requant and conv.requant is original.requant and conv.taps != original.taps:
        with contextlib.suppress(Unpredictable):
            new, old = (np.abs(accumulate(each).astype(float)).max(initial=1) for each in (conv, original))
            y_scale = np.asarray(conv.requant.y_scale * 2.0 ** round(np.log2(new / old)), np.float32)
            yield conv._replace(requant=conv.requant._replace(y_scale=y_scale))


def retyped(conv: Conv, target: Signature) -> Conv:
    """`conv` under another operator or types, with the same numbers. Raises `Inexpressible`."""
    op, types, _ = target
    if op.tosa and (conv.auto_pad != "NOTSET" or "output_shape" in conv.spelled):
        raise Inexpressible("TOSA derives no pads")
    while len(conv.axes) > op.ranks[-1] and conv.axes[0].size == conv.axes[0].kernel == conv.axes[0].out == 1:
        conv = without_axis(conv, 0)
    if op.transposed != conv.op.transposed:
        if any(axis != Axis(axis.size, transposed=axis.transposed) for axis in conv.axes):
            raise Inexpressible("the geometry has no meaning in the other direction")
        conv = conv.with_axes(axis._replace(transposed=op.transposed) for axis in conv.axes)
    held: dict[str, Any] = {}
    for name, dtype in (
        ("x", types.x),
        ("x_zp", types.x),
        ("w", types.w),
        ("w_zp", types.w),
        ("bias", types.bias),
    ):
        values = getattr(conv, name)
        if values is not None and name.endswith("_zp") and not op.x_zp and not values.any():
            values = None
        with np.errstate(all="ignore"):
            held[name] = values if values is None else values.astype(float).astype(dtype.numpy)
            if values is not None and not np.array_equal(
                held[name].astype(float), values.astype(float), True
            ):
                raise Inexpressible(f"{dtype} cannot hold the values")
    if not op.x_zp and (held["x_zp"] is not None or held["w_zp"] is not None):
        raise Inexpressible(f"{op} has no zero points")
    one = np.ones((), np.float32)
    requant = Requant(
        one, np.ones(np.shape(held["w_zp"]), np.float32), one, np.array(128 * (types.y is UINT8))
    )
    if conv.requant and (conv.requant.y_zp.any() or any((scale != 1).any() for scale in conv.requant[:3])):
        if not op.requantised or conv.types.y is not types.y:
            raise Inexpressible("the output stage is part of the case")
        requant = conv.requant
    held |= {
        "signature": conv.signature._replace(types=types),
        "requant": requant if op.requantised else None,
    }
    result = restate(Conv(**conv._asdict() | held), target)
    if op.requantised and requant is not conv.requant and np.abs(accumulate(result)).max(initial=0) > 100:
        raise Inexpressible("the output's range would hide the sums")
    return result
