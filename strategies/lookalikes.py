"""Shapes in which sizes coincide, so that a kernel may take them for a simpler case than they are."""

from collections.abc import Sequence

from genconv.choices import Choices, Menu
from genconv.conv import Axis
from genconv.operators import Operator, Signature
from genconv.strategies.families import layer, make_odd, plain
from genconv.strategies.sketch import Extent, Sketch


def _set_size(extent: Extent, size: int, op: Operator) -> None:
    """Give an axis this input size, adding the padding at its end that this takes."""
    if op.transposed:
        extent.steps = size
        return
    travel = Axis(size, extent.kernel, extent.stride, extent.dilation, extent.before, extent.after).travel
    more = max(-travel, 0) + (-max(travel, 0) % extent.stride if op.tosa else 0)
    extent.after += more
    extent.steps, extent.extra = (travel + more) // extent.stride + 1, (travel + more) % extent.stride


def _one_window(c: Choices, op: Operator, sketch: Sketch) -> None:
    for extent in sketch.extents:
        extent.steps, extent.before, extent.after, extent.extra = 1, 0, 0, 0


def _whole_input(c: Choices, op: Operator, sketch: Sketch) -> None:
    """The kernel is as large as the input, yet this is no matrix product."""
    single = c.chance(70)
    for extent in sketch.extents:
        extent.dilation = c.pick((1, 2)) if op.tosa or c.chance(30) else 1
        gaps = (extent.kernel - 1) * (extent.dilation - 1)
        if single:  # the pads are used up by the dilation, or lost to the stride
            extent.before = c.integer(0, gaps) if op.tosa else c.integer(0, gaps + 1)
            extent.after, extent.stride = max(gaps - extent.before, 0), c.integer(2, 3)
        _set_size(extent, extent.kernel, op)


def _same_size(c: Choices, op: Operator, sketch: Sketch) -> None:
    """The output is as large as the input, although the windows are strided or off centre."""
    pointwise = c.chance(50)
    for extent in sketch.extents:
        extent.kernel = 1 if pointwise else extent.kernel
        extent.steps, extent.stride, extent.extra = c.integer(2, 4), c.pick((1, 2, 2)), 0
        total = (extent.steps - 1) * (extent.stride - 1) + (extent.kernel - 1) * extent.dilation
        extent.before = c.integer(0, total)
        extent.after = total - extent.before


def _unit_axis(c: Choices, op: Operator, sketch: Sketch) -> None:
    """An axis of size one that looks as if it could be dropped, and often cannot."""
    extent = sketch.extents[0] if c.chance(65) else c.pick(sketch.extents)
    extent.kernel, extent.before, extent.after = c.pick(
        ((1, 0, 0), (1, 1, 0), (1, 1, 0), (1, 0, 1), (3, 1, 1))
    )
    extent.stride = c.pick((1, 2, 2, 3))
    _set_size(extent, 1, op)


def _tiles(c: Choices, op: Operator, sketch: Sketch) -> None:
    """Kernel equals stride on each axis, but the tiles are not square, or not quite disjoint."""
    for extent in sketch.extents:
        extent.kernel = extent.stride = c.pick((2, 2, 3, 4, 1))
        extent.dilation, extent.before, extent.after = 1, 0, 0
        extent.steps, extent.extra = c.integer(2, 4), c.integer(0, extent.stride - 1)
    make_odd(
        c,
        op,
        sketch,
        c.pick(("none", "none", "dilations" if op.transposed else "none", "dilation", "before")),
    )


def _skipping(c: Choices, op: Operator, sketch: Sketch) -> None:
    """The stride leaps over so much input that SAME's formula comes out well below zero."""
    extent = c.pick(sketch.extents)
    extent.kernel, extent.dilation, extent.extra = c.integer(1, 3), 1, c.integer(0, 1)
    extent.stride = extent.kernel + c.integer(2, 6)
    sketch.auto_pad = c.pick(("SAME_UPPER", "SAME_LOWER"))


def _tiny_input(c: Choices, op: Operator, sketch: Sketch) -> None:
    more = c.pick((0, 2))
    for extent in sketch.extents:
        half = (extent.kernel - 1) * extent.dilation // 2
        extent.before, extent.after = half + c.integer(0, more), half + c.integer(0, more)
        _set_size(extent, c.integer(1, 2), op)


def _equal_counts(c: Choices, op: Operator, sketch: Sketch) -> None:
    """Channel counts at which grouped, depthwise and dense layers can be mistaken for each other."""
    n = c.integer(2, 4)
    options = ((n, 1, n), (n, n, 1), (n, n, n), (n, 2, 1), (1, 1, n), (1, n, 1), (1, 1, 1))
    sketch.groups, sketch.cin, sketch.cout = c.pick(options)


def _empty(c: Choices, op: Operator, sketch: Sketch) -> None:
    if op.tosa:  # which has no empty tensors
        _tiny_input(c, op, sketch)
    sketch.empty = True


_KINDS = Menu(
    {
        _one_window: 3,
        _whole_input: 4,
        _same_size: 3,
        _unit_axis: 6,
        _tiles: 5,
        _tiny_input: 3,
        _equal_counts: 2,
        _skipping: 3,
        _empty: 4,
    }
)


def lookalike(c: Choices, signature: Signature, ranks: Sequence[int]) -> Sketch:
    kind = c.pick(_KINDS)
    if kind is _unit_axis and c.chance(70):
        ranks = ranks[-1:]  # it is the higher ranks that get run as lower ones
    sketch = (layer if c.chance(60 if kind is _tiny_input else 30) else plain)(c, signature, ranks)
    if kind not in (_tiles, _equal_counts):
        sketch.auto_pad = "NOTSET"
    kind(c, signature.op, sketch)
    return sketch
