"""The same convolution under another operator, type or TOSA version, where that keeps every output."""

from dataclasses import replace

import numpy as np

from genconv.case import Accuracy, Case
from genconv.conv import Axis, Conv
from genconv.dtypes import INT4, INT8, UINT8, Array, DType
from genconv.errors import Inexpressible
from genconv.lifting import lift
from genconv.lowering import lower
from genconv.operators import OPERATORS, Operator, Signature
from genconv.rules import broken_rules, open_corner
from genconv.versions import LATEST, allowed_types, tosa_version


def translate(case: Case, to_format: str, version: str = LATEST) -> Case:
    """`case` in this format and, for TOSA, version. Raises `Inexpressible` with the obstacle."""
    op = case.operator
    if op.format == to_format and (not op.tosa or case.version == version):
        return case
    broken = broken_rules(case)
    if broken:
        if op.format != to_format:
            raise Inexpressible(
                f"it breaks {broken[0]}, and an ERRORIF test has no meaning in another format"
            )
        return _negative_in(case, version, broken)
    if corner := open_corner(case, valid=True):
        raise Inexpressible(f"its result is unpredictable: {corner}")
    conv = lower(case)
    result = lift(restate(conv, counterpart(conv, to_format, version)), case.name, case.pattern)
    if corner := open_corner(result, valid=True):
        raise Inexpressible(corner)
    return result


def _negative_in(case: Case, version: str, broken: tuple[str, ...]) -> Case:
    moved = replace(case, version=version, accuracy=Accuracy())
    if not tosa_version(version).modern:
        moved = moved.with_attrs(local_bound=False, acc_type=case.dtypes["output"])
    if not set(moved.dtypes.values()) <= set(tosa_version(version).dtypes):
        raise Inexpressible(f"TOSA {version} lacks one of its types")
    if (now := broken_rules(moved)) != broken:
        raise Inexpressible(
            f"it breaks {', '.join(broken)}, but in TOSA {version} {', '.join(now) or 'nothing'}"
        )
    return moved


def counterpart(conv: Conv, to_format: str, version: str = LATEST) -> Signature:
    """The operator and types that stand for this convolution in a format."""
    x, w, acc, y = conv.types
    if conv.op.format == to_format:
        op = conv.op
    elif to_format == "onnx":
        if conv.op.transposed and not y.is_float:
            raise Inexpressible("ONNX has no integer transposed convolution")
        op = OPERATORS["ConvTranspose" if conv.op.transposed else "Conv" if y.is_float else "ConvInteger"]
        w = INT8 if w is INT4 else w
    else:
        op = _tosa_operator(conv)
        x, w = (INT8 if dtype is UINT8 else dtype for dtype in (x, w))
    rows = [row for row in allowed_types(op, version) if (row.x, row.w, row.y) == (x, w, y)]
    if conv.op.tosa and op.tosa:
        rows = [row for row in rows if row.acc is acc]
    if not rows:
        raise Inexpressible(f"{f'TOSA {version}' if op.tosa else 'ONNX'} has no {op} for {conv.types}")
    return Signature(op, rows[0], version if op.tosa else None)


def _tosa_operator(conv: Conv) -> Operator:
    if conv.requant:
        raise Inexpressible("a TOSA convolution does not requantise its output")
    if conv.op.transposed:
        return OPERATORS["TRANSPOSE_CONV2D"]
    return OPERATORS["CONV3D" if len(conv.axes) > 2 else "DEPTHWISE_CONV2D" if conv.groups > 1 else "CONV2D"]


def restate(conv: Conv, target: Signature) -> Conv:
    """`conv` under another signature of the same direction, with the same sums."""
    op, types, version = target
    x, x_zp = _held(conv.x, conv.x_zp, conv.types.x, types.x)
    w, w_zp = _held(conv.w, conv.w_zp, conv.types.w, types.w)
    modern = op.tosa and tosa_version(version).modern
    conv = conv._replace(
        x=x, w=w, x_zp=x_zp, w_zp=w_zp, accuracy=Accuracy(), local_bound=conv.local_bound and modern
    )
    if not op.bias:
        if conv.bias is not None and conv.bias.any():
            raise Inexpressible(f"{op} has no bias")
        conv = conv._replace(bias=None)
    return (_for_tosa if op.tosa else _for_onnx)(conv._replace(signature=target))


def _held(
    values: Array, zero_point: Array | None, source: DType, target: DType
) -> tuple[Array, Array | None]:
    """Moving data and zero point by 128 together changes no difference between them."""
    if {source, target} != {INT8, UINT8}:
        return values.astype(target.numpy, copy=False), zero_point
    shift = target.low - source.low
    moved = (np.zeros(1, int) if zero_point is None else zero_point.astype(int)) + shift
    return (values.astype(np.int16) + shift).astype(target.numpy), np.asarray(moved).astype(target.numpy)


def with_scalars(case: Case) -> Case:
    """`case` with true scalars for the scales and zero points that have shape [1].

    Case files use that shape, but the schemas call for a scalar, so a runtime is free to refuse it.
    """
    for name, array in case.inputs.items():
        if name.endswith(("_scale", "_zero_point")) and array.shape == (1,):
            case = case.with_input(name, array.reshape(()))
    return case


def with_rank(conv: Conv, rank: int) -> Conv:
    """`conv` with leading axes of size one added."""
    more = rank - len(conv.axes)
    if more <= 0:
        return conv
    new = tuple(range(2, 2 + more))
    axes = (Axis(1, transposed=conv.op.transposed),) * more + conv.axes
    return conv._replace(x=np.expand_dims(conv.x, new), w=np.expand_dims(conv.w, new), axes=axes)


def trimmed(conv: Conv) -> Conv:
    """`conv` without the padding and input past the last window, which nothing reads."""
    axes = []
    for axis in conv.axes:
        from_pad = min(axis.leftover, max(axis.after, 0))
        axes.append(axis._replace(after=axis.after - from_pad, size=axis.size - axis.leftover + from_pad))
    if min(axis.size for axis in axes) < 1:
        raise Inexpressible("no window reaches the input")
    return conv.with_axes(axes)._replace(x=conv.x[:, :, *[slice(axis.size) for axis in axes]])


def _for_tosa(conv: Conv) -> Conv:
    op = conv.op
    if not (conv.x.size and conv.w.size):
        raise Inexpressible("TOSA has no empty tensors")
    if len(conv.axes) > op.ranks[0]:
        raise Inexpressible(f"{op} has only {op.ranks[0]} spatial axes")
    if conv.cin > 1 if op.depthwise else conv.groups > 1:
        raise Inexpressible("TOSA has no grouped convolution other than 2-D depthwise")
    if conv.w_zp is not None:
        if len(np.unique(conv.w_zp)) > 1:
            raise Inexpressible("TOSA has no per-channel weight zero point")
        conv = conv._replace(w_zp=conv.w_zp.ravel()[:1])
    conv = with_rank(conv, op.ranks[0])
    if not op.transposed:
        return trimmed(conv)
    axes = [axis._replace(after=axis.after - axis.extra, extra=0) for axis in conv.axes]
    if any(axis.dilation > 1 and axis.kernel > 1 for axis in axes):
        raise Inexpressible(f"{op} has no dilation")
    if any(max(axis.before, axis.after) >= axis.kernel for axis in axes):
        raise Inexpressible(f"{op} cannot crop a whole kernel or more")
    return conv.with_axes(axes)


def _for_onnx(conv: Conv) -> Conv:
    if all(min(axis.before, axis.after) >= 0 for axis in conv.axes):
        return conv
    axes = [axis._replace(after=max(axis.after, 0), extra=max(-axis.after, 0)) for axis in conv.axes]
    if any(axis.before < 0 or axis.extra >= axis.stride for axis in axes):
        raise Inexpressible("ConvTranspose can grow its output only at the end, and by less than a stride")
    return conv.with_axes(axes)
