"""The two everyday families of shapes, on which the others build. Each family aims at a kind of fault.

A family makes its most important choices first, since `sampling` spreads the first few evenly over a corpus.
"""

from collections.abc import Callable, Sequence

from genconv.choices import Choices, Menu
from genconv.operators import Operator, Signature
from genconv.strategies.sketch import HUGE, LARGE, USUAL, Budget, Extent, Sketch

Family = Callable[[Choices, Signature, Sequence[int]], Sketch]  # given the ranks to choose from

_RANKS = Menu({1: 2, 2: 4, 3: 3})
_LAYER_RANKS = Menu({1: 1, 2: 8, 3: 1})
_GROUPINGS = Menu({"dense": 9, "depthwise": 5, "grouped": 6})
BATCHES = Menu({1: 11, 2: 6, 3: 2, 5: 1})
_MULTIPLIERS = Menu({1: 11, 2: 4, 3: 3, 4: 1, 8: 1})
_GROUPS = Menu({2: 5, 3: 3, 4: 2, 5: 1, 8: 1})
_FEW = Menu(
    {1: 4, 2: 4, 3: 5, 4: 3, 5: 3, 6: 1, 7: 2, 8: 3, 9: 2, 11: 1, 12: 1, 13: 1, 15: 1, 16: 2, 17: 2, 19: 1}
)
_VECTORS = Menu({8: 4, 4: 1, 12: 1, 16: 6, 24: 2, 32: 5, 48: 1, 64: 3, 128: 1})
_TAILS = Menu({0: 9, 1: 4, -1: 3, 2: 1, 3: 2, 5: 1})
_KERNELS = Menu({1: 5, 2: 4, 3: 7, 4: 2, 5: 3, 6: 1, 7: 1})
_STRIDES = Menu({1: 16, 2: 14, 3: 6, 4: 2, 5: 2, 8: 1})
_DILATIONS = Menu({1: 7, 2: 6, 3: 3, 4: 1})
_AUTO_PADS = Menu({"NOTSET": 11, "VALID": 2, "SAME_UPPER": 4, "SAME_LOWER": 4})
_BUDGETS = Menu({USUAL: 88, LARGE: 10, HUGE: 2})
_WIDTHS = Menu(
    {3: 1, 4: 2, 5: 2, 6: 1, 7: 3, 8: 3, 9: 3, 11: 1, 13: 1, 14: 1, 15: 1, 16: 2, 17: 2, 19: 1, 33: 1}
)


def _rank(c: Choices, ranks: Sequence[int], menu: Menu[int] = _RANKS) -> int:
    return ranks[0] if len(ranks) == 1 else c.pick([rank for rank in menu if rank in ranks])


def draw_grouping(c: Choices, op: Operator) -> str:
    return "depthwise" if op.depthwise else "dense" if op.tosa else c.pick(_GROUPINGS)


def _set_channels(c: Choices, sketch: Sketch, grouping: str, draw: Callable[[], int]) -> None:
    if grouping == "depthwise":
        sketch.groups, sketch.cout = draw(), c.pick(_MULTIPLIERS)
    else:
        sketch.groups, sketch.cin, sketch.cout = (
            c.pick(_GROUPS) if grouping == "grouped" else 1,
            draw(),
            draw(),
        )


def _pad(c: Choices, op: Operator, extent: Extent) -> int:
    span = (extent.kernel - 1) * extent.dilation + 1
    # From `span` on, whole windows lie in the padding.
    pad = c.pick((0, 0, 0, 1, 1, 1, 2, span // 2, span // 2, span - 1, span, span + extent.stride))
    return -min(pad, 5) if op.tosa and op.transposed and c.chance(40) else pad


def plain(c: Choices, signature: Signature, ranks: Sequence[int], grouping: str | None = None) -> Sketch:
    """Small, with every attribute drawn on its own, so that many conditions meet in each case."""
    op = signature.op
    grouping = grouping or draw_grouping(c, op)
    strided, dilated, square = c.chance(70), c.chance(45), c.chance(35)
    sketch = Sketch([], c.pick(BATCHES), auto_pad=c.pick(_AUTO_PADS))
    for _ in range(_rank(c, ranks)):
        extent = Extent(
            c.integer(1, 7), sketch.extents[0].kernel if square and sketch.extents else c.pick(_KERNELS)
        )
        extent.stride = c.pick(_STRIDES) if strided else 1
        extent.dilation = c.pick(_DILATIONS) if dilated else 1
        extent.before, extent.after = _pad(c, op, extent), _pad(c, op, extent)
        extent.extra = c.integer(0, extent.stride - 1)
        sketch.extents.append(extent)
    _set_channels(c, sketch, grouping, lambda: c.pick(_FEW))
    return sketch


# (kernel, stride, dilation, pad before, pad after) of the layers that kernels give a path of their own.
_LAYERS = Menu(
    {
        (1, 1, 1, 0, 0): 19,
        (1, 2, 1, 0, 0): 4,
        (3, 1, 1, 1, 1): 17,
        (3, 1, 1, 0, 0): 6,
        (3, 2, 1, 1, 1): 12,
        (3, 2, 1, 0, 1): 6,  # TensorFlow's SAME on an even size
        (3, 1, 2, 2, 2): 3,
        (5, 1, 1, 2, 2): 5,
        (5, 2, 1, 2, 2): 5,
        (7, 2, 1, 3, 3): 8,
        (7, 1, 1, 3, 3): 1,
        (2, 2, 1, 0, 0): 6,
        (3, 3, 1, 0, 0): 2,
        (4, 4, 1, 0, 0): 3,
        (4, 2, 1, 1, 1): 2,
        (8, 8, 1, 0, 0): 1,
        (11, 4, 1, 2, 2): 1,
        (16, 8, 1, 4, 4): 1,
    }
)
_DEPTHWISE_LAYERS = Menu({k: _LAYERS.count(k) * k[0] // 2 if k[0] in (3, 5) else 2 for k in _LAYERS})
_TRANSPOSED_LAYERS = Menu(
    {k: _LAYERS.count(k) * 3 if k[0] % 2 == 0 else _LAYERS.count(k) // 2 + 1 for k in _LAYERS}
)
ODDITIES = Menu(
    {
        "none": 7,
        "before": 3,
        "after": 3,
        "pads": 2,
        "stride": 3,
        "dilation": 3,
        "dilations": 1,
        "line": 2,
    }
)


def make_odd(c: Choices, op: Operator, sketch: Sketch, oddity: str) -> None:
    """Change one thing that ought to rule a fast path out, or that sends it down a rare branch."""
    extent = c.pick(sketch.extents)
    if oddity in ("before", "after"):
        pad = getattr(extent, oddity)
        grows = op.tosa and op.transposed and not pad
        setattr(
            extent,
            oddity,
            -c.integer(1, 2) if grows else c.pick((0, 0, pad + 1, pad + 2)) if pad else c.integer(1, 2),
        )
    elif oddity == "pads":
        more = c.integer(1, 2) * (-1 if op.tosa and op.transposed else 1)
        for each in sketch.extents:
            each.before, each.after = each.before + more, each.after + more
    elif oddity == "stride":
        extent.stride = c.pick([stride for stride in (1, 2, 2, 3) if stride != extent.stride])
    elif oddity in ("dilation", "dilations"):
        dilation = c.pick((2, 2, 3))
        for each in [extent] if oddity == "dilation" else sketch.extents:
            each.dilation = dilation
    elif oddity == "line":
        extent.kernel, extent.before, extent.after = (1, 0, 0) if extent.kernel > 1 else (3, 1, 1)
        extent.stride = 1


def layer(c: Choices, signature: Signature, ranks: Sequence[int], grouping: str | None = None) -> Sketch:
    """A layer that kernels special-case, with realistic channel counts and usually one thing odd."""
    op, roll, oddity = signature.op, c.integer(0, 999), c.pick(ODDITIES)
    grouping = grouping or draw_grouping(c, op)
    menu = _TRANSPOSED_LAYERS if op.transposed else _DEPTHWISE_LAYERS if grouping == "depthwise" else _LAYERS
    preset = menu[roll * len(menu) // 1000]
    rank = _rank(c, ranks, _LAYER_RANKS)
    extents = [Extent(c.pick(_WIDTHS), *preset, c.integer(0, preset[1] - 1)) for _ in range(rank)]
    sketch = Sketch(extents, c.pick(BATCHES), budget=c.pick(_BUDGETS))
    _set_channels(c, sketch, grouping, lambda: c.pick(_VECTORS) + c.pick(_TAILS))
    if (
        grouping == "dense"
        and preset[0] > 1
        and c.chance(85 if preset[0] == 7 else 45 if preset[1] > 1 else 15)
    ):
        sketch.cin = c.pick((3, 3, 3, 3, 1, 4))  # a stem
    elif grouping != "depthwise" and c.chance(12):  # a matrix product with one side of 1 has its own path
        setattr(sketch, c.pick(("cout", "cout", "cin")), 1)
    if oddity not in ("before", "after", "pads"):
        sketch.auto_pad = c.pick(_AUTO_PADS)
    if preset[1] < preset[0] and c.chance(30):  # a path for overlapping windows takes any pads, or ought to
        for extent in extents:
            extent.before, extent.after = c.integer(0, preset[0]), c.integer(0, preset[0])
    if c.chance(20):  # one row or column, which is both the first and the last
        c.pick((extents[0], *extents)).steps = 1
    if oddity != "line" and c.chance(8):  # 1 x k and k x 1 layers have paths of their own to be odd in
        make_odd(c, op, sketch, "line")
    make_odd(c, op, sketch, oddity)
    return sketch


def unremarkable(c: Choices, signature: Signature, ranks: Sequence[int]) -> Sketch:
    """What a negative starts from. A fast path may come before the checks, so some are layers."""
    sketch = (layer if c.chance(35) else plain)(c, signature, ranks)
    sketch.budget = Budget(USUAL.macs, 1_500)
    if signature.op.depthwise and c.chance(70):
        sketch.cout += 1  # so that the input's channel count is a wrong one for the output
    return sketch
