"""From a case in its spec's layout to a `Conv`."""

from math import prod

import numpy as np

from genconv.case import Case
from genconv.conv import AUTO_PADS, Axis, Conv, Requant
from genconv.dtypes import Array
from genconv.operators import Operator

# Numbers that each list attribute holds for one spatial axis.
PER_AXIS = {
    **dict.fromkeys(("stride", "dilation", "strides", "dilations"), 1),
    **dict.fromkeys(("kernel_shape", "output_padding", "output_shape"), 1),
    **dict.fromkeys(("pad", "out_pad", "pads"), 2),
}


def ranks_agree(case: Case) -> bool:
    op, rank = case.operator, case.x.ndim
    if op.tosa:
        return rank == case.w.ndim == len(case.output_shape) == op.ranks[0] + 2
    return rank == case.w.ndim >= 3


def wrong_lengths(case: Case) -> list[str]:
    """The list attributes whose length does not fit the input's rank."""
    rank = case.x.ndim - 2
    return [k for k, v in case.attrs.items() if k in PER_AXIS and len(v) != PER_AXIS[k] * rank]


def kernel_shape(case: Case) -> tuple[int, ...]:
    op, shape = case.operator, case.w.shape
    return shape[:2] if op.depthwise else shape[1:-1] if op.tosa else shape[2:]


def out_channels(case: Case) -> int:
    op, shape = case.operator, case.w.shape
    if op.depthwise:
        return prod(shape[2:])
    return shape[1] * case.attrs.get("group", 1) if op.transposed and not op.tosa else shape[0]


def axes_of(case: Case) -> tuple[Axis, ...]:
    """The spatial axes of any case, or none where it is too broken for the size formulas to apply."""
    if not ranks_agree(case) or wrong_lengths(case):
        return ()
    op, attrs, rank = case.operator, case.attrs, case.x.ndim - 2
    ones, zeros = (1,) * rank, (0,) * rank
    if op.tosa:
        pads = [-p for p in attrs["out_pad"]] if op.transposed else attrs["pad"]
        columns = (attrs["stride"], attrs.get("dilation", ones), pads[::2], pads[1::2], zeros)
        rows = zip(case.x.shape[1:-1], kernel_shape(case), *columns, (op.transposed,) * rank, strict=True)
        return tuple(map(Axis._make, rows))
    auto_pad, strides, pads = (
        attrs.get("auto_pad", "NOTSET"),
        attrs.get("strides", ones),
        attrs.get("pads", zeros * 2),
    )
    if auto_pad not in AUTO_PADS or min(strides) < 1:
        return ()
    columns = (
        strides,
        attrs.get("dilations", ones),
        pads[:rank],
        pads[rank:],
        attrs.get("output_padding", zeros),
    )
    rows = zip(case.x.shape[2:], kernel_shape(case), *columns, (op.transposed,) * rank, strict=True)
    outs = attrs.get("output_shape", (None,) * rank)
    return tuple(Axis._make(row).padded(auto_pad, out) for row, out in zip(rows, outs, strict=True))


def output_shape(case: Case, axes: tuple[Axis, ...]) -> tuple[int, ...]:
    """The output shape that the formulas give, in the spec's layout."""
    batch, channels, sizes = case.x.shape[0], out_channels(case), [axis.out for axis in axes]
    return (batch, *sizes, channels) if case.operator.tosa else (batch, channels, *sizes)


def macs(case: Case) -> int:
    """Output elements times taps per element, for invalid cases too."""
    channels = out_channels(case) if case.w.ndim >= 2 else 1
    return abs(prod(case.output_shape)) * (case.w.size // max(channels, 1))


def channels_first(op: Operator, tensor: Array) -> Array:
    return tensor.transpose(0, -1, *range(1, tensor.ndim - 1)) if op.tosa else tensor


def swap_channels(w: Array, groups: int) -> Array:
    """Between [M, C / groups, ...] and ConvTranspose's [C, M / groups, ...]."""
    rows, columns, *kernel = w.shape
    swapped = np.swapaxes(w.reshape(groups, rows // groups, columns, *kernel), 1, 2)
    return swapped.reshape(groups * columns, rows // groups, *kernel)


def lower(case: Case) -> Conv:
    """The `Conv` of a valid case."""
    op, get, w = case.operator, case.inputs.get, case.w
    groups = case.attrs.get("group", 1)
    if op.depthwise:
        groups, w = w.shape[2], w.transpose(2, 3, 0, 1).reshape(-1, 1, *w.shape[:2])
    elif op.tosa:
        w = channels_first(op, w)
    elif op.transposed:
        w = swap_channels(w, groups)
    requant = None
    if op.requantised:
        requant = Requant(*(case.inputs[name] for name in ("x_scale", "w_scale", "y_scale", "y_zero_point")))
    return Conv(
        case.signature,
        axes_of(case),
        groups,
        channels_first(op, case.x),
        w,
        get(op.bias),
        get(op.x_zp),
        get(op.w_zp),
        requant,
        case.attrs.get("local_bound", False),
        case.accuracy,
        case.attrs.get("auto_pad", "NOTSET"),
        frozenset(() if op.tosa else case.attrs),
    )
