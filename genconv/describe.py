"""One case, for a person to read."""

from collections.abc import Iterator

import numpy as np

from genconv.case import Case
from genconv.conv import Axis
from genconv.dtypes import DTYPES, Array
from genconv.formats.stored import Stored
from genconv.lowering import axes_of, macs
from genconv.naming import dims
from genconv.rules import RULES

_IN_FULL = 256  # elements


def headline(case: Case) -> str:
    """Types, shapes and attributes on one line."""
    op = case.operator
    shapes = (f"{name} {case.dtypes[name]} {dims(case.inputs[name].shape)}" for name in (op.x, op.w))
    attrs = (f"{key}={_plain(value)}" for key, value in case.attrs.items() if value is not False)
    return f"{op}: {', '.join((*shapes, *attrs))}"


def describe(test: Stored) -> str:
    return "\n".join(_lines(test))


def _lines(test: Stored) -> Iterator[str]:
    case, op, truth = test.case, test.case.operator, test.truth
    yield case.name
    yield f"{op} ({f'TOSA {case.version}' if op.tosa else 'ONNX'}), {macs(case):,} MACs, from {test.origin}"
    if case.attrs:
        yield "\nAttributes"
        yield from (f"  {key} = {_plain(value)}" for key, value in case.attrs.items())
    if (axes := axes_of(case)) and min(axis.stride for axis in axes) >= 1:
        yield "\nOutput size"
        yield from (f"  axis {i}: {_arithmetic(axis, op.tosa)}" for i, axis in enumerate(axes))
    yield "\nInputs"
    for name, values in case.inputs.items():
        note = " (not in the file: filled from a seed)" if name in test.seeded else ""
        yield _tensor(name, case.dtypes[name], values, note)
    yield "\nOutput"
    if (output := test.output) is None:
        yield f"  {op.y}: {case.dtypes[op.y]} {list(case.output_shape)} (as declared)"
    else:
        yield _tensor(
            op.y, case.dtypes[op.y], output, " (the oracle's)" if test.expected is None else " (stored)"
        )
    yield ""
    meanings = {rule.name: rule.meaning for rule in RULES[op.format]}
    yield from (f"Breaks {name}: {meanings[name]}" for name in truth.broken)
    if truth.unpredictable:
        yield f"Unpredictable: {truth.unpredictable}"
    elif not truth.broken:
        yield "Valid: it breaks no rule"
    if fault := test.fault():
        yield f"The test is wrong: {fault}"


def _plain(value: object) -> object:
    return list(value) if isinstance(value, tuple) else value


def _arithmetic(a: Axis, tosa: bool) -> str:
    window = f"(kernel {a.kernel} - 1) * dilation {a.dilation}"
    if a.transposed:
        start = f"(input {a.size} - 1) * stride {a.stride}"
        if tosa:
            return f"{start} + out_pad {-a.before} + {-a.after} + kernel {a.kernel} = {a.out}"
        return f"{start} + {window} + 1 + output_padding {a.extra} - pads {a.before} - {a.after} = {a.out}"
    rest = f", with a remainder of {a.leftover}" if a.leftover else ""
    travel = f"input {a.size} - 1 + pads {a.before} + {a.after} - {window}"
    return f"({travel}) / stride {a.stride} + 1 = {a.out}{rest}"


def _tensor(name: str, dtype: str, values: Array, note: str) -> str:
    head = f"  {name}: {dtype} {list(values.shape)}{note}"
    if DTYPES[dtype].is_float:
        values = values.astype(np.float32)
    if values.size > _IN_FULL:
        first = " ".join(map(str, values.flat[:8]))
        return f"{head}, from {values.min()} to {values.max()}: {first} ..."
    text = np.array2string(np.squeeze(values), max_line_width=106, threshold=_IN_FULL).replace("\n\n", "\n")
    return f"{head}\n    {text.replace(chr(10), chr(10) + '    ')}" if "\n" in text else f"{head} = {text}"
