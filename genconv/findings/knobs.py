"""Everything about a valid convolution that can be turned down, one thing at a time.

The reducer turns them down while the failure stays, and the diagnosis reports those that would not go.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from genconv.conv import Conv, Requant
from genconv.dtypes import Array
from genconv.findings import edits
from genconv.lifting import onnx_attrs

_AXES = ("depth", "height", "width")


class Knob(NamedTuple):
    name: str
    trait: str  # what it stands for when causes are compared, whatever the axis; none if it is only spelling
    value: int
    floor: int
    turn: Callable[[int], Iterable[Conv]]  # some ways to give it a lower value
    switch: bool = False  # it is either there or not


def knobs(conv: Conv, wrong: Sequence[int] = ()) -> list[Knob]:
    """Those above their floor. `wrong` is the index of a wrong output, which cuts try to keep."""
    batch, channel, *position = wrong or (0,) * conv.x.ndim
    group, member = divmod(channel, max(conv.cout, 1))
    found = [
        _count("batch", "batch", conv.batch, batch, partial(edits.keep_batch, conv)),
        _count("groups", "groups", conv.groups, group, partial(edits.keep_groups, conv)),
        _count("output channels", "output channels", conv.cout, member, partial(edits.keep_cout, conv)),
        _count("input channels", "input channels", conv.cin, 0, partial(edits.keep_cin, conv)),
        *_spellings(conv),
    ]
    for i, at in enumerate(position):
        found += _axis(conv, i, at)
    found += [_every_axis(conv, field) for field in ("stride", "dilation", "kernel")]
    return [knob for knob in (*found, *_operands(conv)) if knob.value > knob.floor]


def _starts(size: int, count: int, wrong: int) -> Iterable[int]:
    return dict.fromkeys((min(max(wrong - count + 1, 0), size - count), 0, size - count))


def _count(name: str, trait: str, size: int, wrong: int, keep: Callable[[Array], Conv]) -> Knob:
    return Knob(
        name, trait, size, 1, lambda n: (keep(start + np.arange(n)) for start in _starts(size, n, wrong))
    )


def _switch(name: str, trait: str, present: object, without: Callable[[], Iterable[Conv]]) -> Knob:
    return Knob(name, trait, int(bool(present)), 0, lambda _: without(), switch=True)


def _axis(conv: Conv, i: int, wrong: int) -> list[Knob]:
    axis, rank = conv.axes[i], len(conv.axes)
    label = _AXES[i - rank] if rank - i <= len(_AXES) else f"axis {i}"
    steps = edits.steps(axis)
    wrong = (wrong + axis.before) // axis.stride if axis.transposed else wrong

    def windows(n: int) -> Iterator[Conv]:
        return (c for start in _starts(steps, n, wrong) for c in edits.keep_steps(conv, i, start, n))

    def taps(n: int) -> Iterator[Conv]:
        return (c for start in _starts(axis.kernel, n, 0) for c in edits.keep_taps(conv, i, start, n))

    def attribute(field: str, n: int) -> Iterator[Conv]:
        old = getattr(axis, field)
        new = edits.changed(axis, field, n if old > 0 else -n)
        held = edits.holding_steps(axis, new)
        yield from edits.with_axis(conv, i, held)
        if field in ("stride", "dilation") and n == 1:
            yield from edits.with_axis(conv, i, held, step=old)
            # Pads that were scaled to the old value would now be past the kernel.
            near = new._replace(before=min(new.before, new.span - 1), after=min(new.after, new.span - 1))
            yield from edits.with_axis(conv, i, edits.holding_steps(axis, near))
        yield from edits.with_axis(conv, i, new)

    def unused(n: int) -> Iterator[Conv]:
        return edits.with_axis(conv, i, axis._replace(size=axis.size - spare + n))

    explicit, same = conv.auto_pad == "NOTSET" or "output_shape" in conv.spelled, conv.auto_pad[:4] == "SAME"
    spare = (axis.size - 1) % axis.stride if same and not axis.transposed else axis.leftover
    trivial = rank > 1 and not conv.op.tosa and axis.size == axis.kernel == axis.out == 1
    side = "input" if axis.transposed else "output"
    pads = (
        "grown" if pad < 0 else "cropped" if axis.transposed else "pad" for pad in (axis.before, axis.after)
    )
    begin, end = pads
    return [
        Knob(f"{side} {label}", "windows", steps, 1, windows),
        Knob(f"{begin} before {label}", "pad", abs(axis.before) * explicit, 0, partial(attribute, "before")),
        Knob(f"{end} after {label}", "pad", abs(axis.after) * explicit, 0, partial(attribute, "after")),
        Knob(f"kernel {label}", "kernel", axis.kernel, 1, taps),
        Knob(f"dilation in {label}", "dilation", axis.dilation, 1, partial(attribute, "dilation")),
        Knob(f"stride in {label}", "stride", axis.stride, 1, partial(attribute, "stride")),
        Knob(f"unread {label}", "leftover", spare, 0, unused),
        Knob(f"output_padding in {label}", "leftover", axis.extra, 0, partial(attribute, "extra")),
        _switch(f"a unit {label}", "", trivial, lambda: [edits.without_axis(conv, i)]),
    ]


def _every_axis(conv: Conv, field: str) -> Knob:
    """Fast paths ask for square kernels and strides, which no change to one axis keeps."""
    values = [getattr(axis, field) for axis in conv.axes]

    def turn(n: int) -> list[Conv]:
        found = [conv]
        for i, axis in enumerate(conv.axes):
            new = edits.holding_steps(axis, edits.changed(axis, field, min(values[i], n)))
            found = [changed for each in found for changed in edits.with_axis(each, i, new)]
        return found

    return Knob(f"{field} on every axis", "", sorted([0, *values])[-2], 1, turn)


def _spellings(conv: Conv) -> list[Knob]:
    if conv.op.tosa:
        return []
    derived = "output_shape" in conv.spelled
    plain = conv._replace(spelled=frozenset())
    needless = conv.spelled - {"output_shape"} - onnx_attrs(plain).keys()
    return [
        _switch("output_shape", "output_shape", derived, lambda: [conv.with_axes(conv.axes)]),
        _switch(
            f"auto_pad {conv.auto_pad}",
            conv.auto_pad.partition("_")[0],
            conv.auto_pad != "NOTSET",
            lambda: [conv.with_axes(conv.axes), conv._replace(auto_pad="NOTSET")][: 1 + derived],
        ),
        *[_switch(f"{name} spelt out", "", True, partial(_unspelt, conv, name)) for name in sorted(needless)],
    ]


def _unspelt(conv: Conv, name: str) -> list[Conv]:
    return [conv._replace(spelled=conv.spelled - {name})]


def _operands(conv: Conv) -> list[Knob]:
    op, requant = conv.op, conv.requant
    vectors = [v for v in (conv.w_zp, requant and requant.w_scale) if v is not None and v.size > 1]
    found = [
        _switch("per-channel weight parameters", "per channel", vectors, partial(_per_tensor, conv)),
        _switch("a broadcast bias", "broadcast", _is_broadcast(conv), partial(_full_bias, conv)),
        _switch("local_bound", "", conv.local_bound, lambda: [conv._replace(local_bound=False)]),
    ]
    for field, name in (("bias", "bias"), ("x_zp", "input zero point"), ("w_zp", "weight zero point")):
        if (values := getattr(conv, field)) is not None:
            optional = not op.tosa and (field == "bias" or not requant)
            found += [
                _switch(f"a non-zero {name}", name, values.any(), partial(_zeroed, conv, field)),
                _switch(
                    f"a stated {name}", "", optional and not values.any(), partial(_omitted, conv, field)
                ),
            ]
    if requant:
        scaled = any((scale != 1).any() for scale in requant[:3])
        centred = conv._replace(requant=requant._replace(y_zp=np.zeros_like(requant.y_zp)))
        found += [
            _switch("scales other than 1", "scales", scaled, partial(_unscaled, conv, requant)),
            _switch(
                "a non-zero output zero point", "output zero point", requant.y_zp.any(), lambda: [centred]
            ),
        ]
    return found


def _is_broadcast(conv: Conv) -> bool:
    return conv.bias is not None and len(conv.bias) < len(conv.w)


def _full_bias(conv: Conv) -> list[Conv]:
    return [conv._replace(bias=np.resize(conv.bias, len(conv.w)))] if conv.bias is not None else []


def _per_tensor(conv: Conv) -> list[Conv]:
    return [edits.map_per_channel(conv, lambda values: values[:1])]


def _omitted(conv: Conv, field: str) -> list[Conv]:
    return [edits.changed(conv, field, None)]


def _zeroed(conv: Conv, field: str) -> Iterator[Conv]:
    zeroed = edits.changed(conv, field, np.zeros_like(getattr(conv, field)))
    yield zeroed
    if field == "x_zp":  # also with the data moved along, which keeps the products
        yield zeroed._replace(
            x=np.clip(conv.x.astype(int) - conv.x_offset, conv.types.x.low, conv.types.x.high)
        )
    elif field == "w_zp":
        yield zeroed._replace(w=np.clip(conv.w - conv.w_offsets, conv.types.w.low, conv.types.w.high))
    if field != "bias":  # unsigned data below its zero point has nowhere to move
        yield edits.refilled(zeroed)


def _unscaled(conv: Conv, requant: Requant) -> Iterator[Conv]:
    x_scale, w_scale, y_scale = (np.ones_like(scale) for scale in requant[:3])
    unscaled = conv._replace(requant=Requant(x_scale, w_scale, y_scale, requant.y_zp))
    yield unscaled
    yield edits.refilled(unscaled)  # since the sums of full-range data now saturate
