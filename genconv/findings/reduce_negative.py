"""Shrinking an invalid case, which has no `Conv`, while it breaks the same rules."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from genconv.case import Case
from genconv.findings.trial import Trial
from genconv.lowering import PER_AXIS, axes_of, kernel_shape, out_channels, output_shape, ranks_agree
from genconv.rules.rule import put, resized

_PLAINEST = {"stride": 1, "strides": 1, "dilation": 1, "dilations": 1}


def reduce_negative(trial: Trial) -> Case:
    case = trial.first.case
    while smaller := next(filter(trial.fails, _smaller(case)), None):
        case = smaller
    for name, values in case.inputs.items():
        value = 1 if name in (case.operator.x, case.operator.w) or name.endswith("_scale") else 0
        simpler = (case.with_input(name, np.full(values.shape, v)) for v in dict.fromkeys((value, 1)))
        case = next(filter(trial.fails, simpler), case)
    return case


def _lower(value: int, floor: int) -> list[int]:
    return sorted({n for n in (floor, floor + 1, floor + 2, value // 2, value - 1) if floor <= n < value})


def _smaller(case: Case) -> Iterator[Case]:
    """Each candidate has one number nearer its floor, so the search ends."""
    op, group = case.operator, case.attrs.get("group", 1)
    changes = []
    for n in _lower(group, 1) if case.w.ndim else ():
        rows = len(case.w) // group * n + bool(len(case.w) % group)
        changes.append(resized(case, op.w, 0, rows).with_attrs(group=n))
    for name in (op.w, op.x):
        for axis, size in enumerate(case.inputs[name].shape):
            changes += [resized(case, name, axis, n) for n in _lower(size, 1)]
    for key, values in case.attrs.items():
        if not op.tosa:
            changes.append(case.with_attrs(**{key: None}))
        for i, value in enumerate(values if key in PER_AXIS else ()):
            lower = _lower(abs(value), _PLAINEST.get(key, 0))
            changes += [case.with_attrs(**{key: put(values, i, n if value > 0 else -n)}) for n in lower]
    for name in op.inputs[-1:] if op.requantised else () if op.tosa else op.inputs[2:]:
        if name in case.inputs:
            inputs = {key: values for key, values in case.inputs.items() if key != name}
            dtypes = {key: dtype for key, dtype in case.dtypes.items() if key != name}
            changes.append(replace(case, inputs=inputs, dtypes=dtypes))
    for changed in changes:
        yield from (each for each in (_refitted(case, changed), changed) if _size(each) < _size(case))
    for name in [name for name in case.inputs if name not in (op.x, op.w) and case.inputs[name].ndim == 1]:
        yield from (resized(case, name, 0, n) for n in _lower(len(case.inputs[name]), 1))
    for i, size in enumerate(case.output_shape if not axes_of(case) or _has_no_stride(case) else ()):
        yield from (replace(case, output_shape=put(case.output_shape, i, n)) for n in _lower(size, 1))


def _size(case: Case) -> tuple[int, int]:
    numbers = [abs(n) for key, values in case.attrs.items() if key in PER_AXIS for n in values]
    elements = sum(case.x.shape) + sum(case.w.shape) + case.attrs.get("group", 1)
    return elements, sum(numbers) + len(case.attrs) + len(case.inputs)


def _has_no_stride(case: Case) -> bool:
    return any(axis.stride < 1 for axis in axes_of(case))


def _in_channels(case: Case) -> int:
    op, shape = case.operator, case.w.shape
    if op.tosa:
        return shape[2 if op.depthwise else -1]
    return shape[0] if op.transposed else shape[1] * max(case.attrs.get("group", 1), 1)


def _refitted(old: Case, new: Case) -> Case:
    """`new`, with the sizes that follow from the changed one as right or as wrong as they were in `old`."""
    op = old.operator
    if old.w.ndim < 2 + 2 * op.tosa or old.x.ndim < 2 or not (old.x.size and out_channels(new) > 0):
        return new
    channel = old.x.ndim - 1 if op.tosa else 1
    if new.x.shape[channel] == old.x.shape[channel]:
        channels = old.x.shape[channel] + _in_channels(new) - _in_channels(old)
        new = resized(new, op.x, channel, max(channels, 1))
    for name in (op.bias, op.w_zp, "w_scale"):
        if name in new.inputs and new.inputs[name].shape == (out_channels(old),):
            new = resized(new, name, 0, out_channels(new))
    if new.attrs.get("kernel_shape") == kernel_shape(old):
        new = new.with_attrs(kernel_shape=kernel_shape(new))
    if not (ranks_agree(old) and len(old.output_shape) == old.x.ndim):
        return new
    before, after = (
        output_shape(each, tuple(a._replace(stride=max(a.stride, 1)) for a in axes_of(each)))
        for each in (old, new)
    )
    if len(before) == len(after) == old.x.ndim:
        shape = [
            max(declared + b - a, 1) for declared, a, b in zip(old.output_shape, before, after, strict=True)
        ]
        return replace(new, output_shape=tuple(shape))
    return new
