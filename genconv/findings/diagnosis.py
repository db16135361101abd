"""Saying what a failure needs and where its wrong outputs lie. Every statement comes from a test."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from genconv.case import Case
from genconv.conv import Axis, Conv
from genconv.dtypes import Array
from genconv.errors import Inexpressible, Unpredictable
from genconv.findings import edits
from genconv.findings.causes import scope_of
from genconv.findings.knobs import knobs
from genconv.findings.trial import Trial
from genconv.lifting import lift
from genconv.lowering import channels_first
from genconv.operators import Signature
from genconv.verdict import Truth, Verdict

_PICTURE = (12, 24)  # channels, positions


def needs(trial: Trial, conv: Conv) -> Iterator[str]:
    """Each change to the shrunk case, made alone, under which the kernel passes."""
    for knob in knobs(conv):
        lower = dict.fromkeys((knob.value - 1, knob.floor))
        passing = next((n for n in lower if any(map(trial.passes, knob.turn(n)))), None)
        if passing is not None and knob.name.startswith("a unit"):
            yield f"needs all {len(conv.axes)} spatial axes"
        elif passing is not None and knob.switch:
            yield f"needs {knob.name}"
        elif passing is not None and knob.trait:
            yield f"{knob.name}: fails with {knob.value}, passes with {passing}"
    if trial.passes(edits.refilled(conv)):
        yield "needs these values: it passes with others from 1 to 7"


def transplants(conv: Conv, signatures: Sequence[Signature]) -> dict[str, Case]:
    """The case under each other operator and operand types that can state it."""
    found: dict[str, Case] = {}
    for signature in signatures:
        scope = scope_of(signature)
        if scope not in found and scope != scope_of(conv.signature):
            with contextlib.suppress(Inexpressible, Unpredictable):
                found[scope] = lift(edits.retyped(conv, signature), "transplant")
    return found


def where(truth: Truth, verdict: Verdict) -> str | None:
    """The pattern of the wrong outputs of a mismatch."""
    if verdict.wrong is None or not verdict.wrong.any():
        return None
    conv = truth.conv
    wrong = channels_first(conv.op, verdict.wrong)
    if wrong.all():
        return f"all {wrong.size} outputs"
    places = []
    for axis, name in enumerate(("batch", "channel", *_axis_names(len(conv.axes)))):
        hit = np.flatnonzero(wrong.any(axis=tuple(i for i in range(wrong.ndim) if i != axis)))
        size = wrong.shape[axis]
        if hit[-1] - hit[0] + 1 == len(hit) < size:
            end = " (the first)" if hit[0] == 0 else " (the last)" if hit[-1] == size - 1 else ""
            places.append(f"{name} {hit[0]}{f' to {hit[-1]}' * (len(hit) > 1)}{end}")
    if not conv.op.transposed:
        inner = [(axis.sources(np.arange(axis.out)) >= 0).all(axis=1).nonzero()[0] for axis in conv.axes]
        if all(map(len, inner)) and not wrong[:, :, *np.ix_(*inner)].any():
            places.insert(0, "the border, where a window meets the padding")
    count = f"{np.count_nonzero(wrong)} of {wrong.size} outputs"
    return f"{count}, all in {' and '.join(places)}" if places else f"{count}, scattered"


def _axis_names(rank: int) -> list[str]:
    return [*(f"axis {i}" for i in range(rank - 3)), *["plane", "row", "column"][-rank:]]


def picture(truth: Truth, verdict: Verdict) -> dict[str, Any] | None:
    """Expected and actual outputs around the first wrong one, as channels by positions."""
    if verdict.wrong is None or verdict.output is None or not verdict.wrong.any():
        return None

    def table(values: Array) -> Array:
        values = channels_first(truth.case.operator, values).swapaxes(0, 1)
        return values.reshape(len(values), -1)

    wrong = table(verdict.wrong)
    first = np.unravel_index(wrong.argmax(), wrong.shape)
    starts = [
        max(min(int(at) - n // 2, size - n), 0)
        for at, n, size in zip(first, _PICTURE, wrong.shape, strict=True)
    ]
    box = tuple(slice(start, start + n) for start, n in zip(starts, _PICTURE, strict=True))
    numbers = {"expected": truth.reference.output, "actual": verdict.output}
    texts = {
        k: [[f"{n:.15g}" for n in row] for row in table(v)[box].astype(float)] for k, v in numbers.items()
    }
    return {"channel": starts[0], "position": starts[1], **texts, "wrong": wrong[box].astype(int).tolist()}


def is_narrow(trial: Trial, conv: Conv) -> bool:
    """Whether a strided axis with one input or output must stay so. Shrinking alone shows no such limit."""

    def passes_longer(i: int, axis: Axis, windows: int) -> bool:
        longer = edits.with_axis(conv, i, axis._replace(size=axis.size + windows * axis.stride))
        return any(trial.passes(edits.refilled(each)) for each in longer)

    # A fault in the last, partial block of a row comes back at one of these lengths.
    return any(
        all(passes_longer(i, axis, windows) for windows in (1, 2, 6, 16))
        for i, axis in enumerate(conv.axes)
        if axis.stride > 1 and 1 in (axis.size, axis.out)
    )
