"""Families of shapes, each aimed at a kind of fault.

A family makes its most important choices first, since `sampling` spreads the first few evenly over a corpus.
"""

from collections.abc import Callable, Sequence
from math import ceil, inf, isqrt, prod

from genconv.choices import Choices, Menu
from genconv.conv import Layer
from genconv.dtypes import FP16, INT4, INT16
from genconv.operators import Operator, Signature
from genconv.oracles.bounds import MIN_DOT_PRODUCTS
from genconv.strategies.sketch import HUGE, LARGE, USUAL, Budget, Extent, Sketch

Family = Callable[[Choices, Signature, Sequence[int]], Sketch]  # given the ranks to choose from

_RANKS = Menu({1: 2, 2: 6, 3: 2})
_GROUPINGS = Menu({"dense": 9, "depthwise": 5, "grouped": 6})
_BATCHES = Menu({1: 11, 2: 6, 3: 2, 5: 1})
_MULTIPLIERS = Menu({1: 11, 2: 4, 3: 3, 4: 1, 8: 1})
_GROUPS = Menu({2: 5, 3: 3, 4: 2, 5: 1, 8: 1})
_FEW = Menu(
    {1: 4, 2: 4, 3: 5, 4: 3, 5: 3, 6: 1, 7: 2, 8: 3, 9: 2, 11: 1, 12: 1, 13: 1, 15: 1, 16: 2, 17: 2, 19: 1}
)
_VECTORS = Menu({8: 4, 4: 1, 12: 1, 16: 6, 24: 2, 32: 5, 48: 1, 64: 3, 128: 1})
_TAILS = Menu({0: 9, 1: 4, -1: 3, 2: 1, 3: 2, 5: 1})
_KERNELS = Menu({1: 5, 2: 4, 3: 7, 4: 2, 5: 3, 6: 1, 7: 1})
_STRIDES = Menu({1: 8, 2: 7, 3: 3, 4: 1, 5: 1})
_DILATIONS = Menu({1: 7, 2: 6, 3: 3, 4: 1})
_AUTO_PADS = Menu({"NOTSET": 12, "VALID": 1, "SAME_UPPER": 3, "SAME_LOWER": 3})
_BUDGETS = Menu({USUAL: 88, LARGE: 10, HUGE: 2})
_WIDTHS = Menu(
    {3: 1, 4: 2, 5: 2, 6: 1, 7: 3, 8: 3, 9: 3, 11: 1, 13: 1, 14: 1, 15: 1, 16: 2, 17: 2, 19: 1, 33: 1}
)


def _rank(c: Choices, ranks: Sequence[int]) -> int:
    return ranks[0] if len(ranks) == 1 else c.pick([rank for rank in _RANKS if rank in ranks])


def _grouping(c: Choices, op: Operator) -> str:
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
    grouping = grouping or _grouping(c, op)
    strided, dilated, square = c.chance(70), c.chance(45), c.chance(35)
    sketch = Sketch([], c.pick(_BATCHES), auto_pad=c.pick(_AUTO_PADS))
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
        (1, 1, 1, 0, 0): 22,
        (1, 2, 1, 0, 0): 4,
        (3, 1, 1, 1, 1): 19,
        (3, 1, 1, 0, 0): 6,
        (3, 2, 1, 1, 1): 12,
        (3, 2, 1, 0, 1): 6,  # TensorFlow's SAME on an even size
        (3, 1, 2, 2, 2): 3,
        (5, 1, 1, 2, 2): 5,
        (5, 2, 1, 2, 2): 3,
        (7, 2, 1, 3, 3): 5,
        (7, 1, 1, 3, 3): 1,
        (2, 2, 1, 0, 0): 7,
        (3, 3, 1, 0, 0): 2,
        (4, 4, 1, 0, 0): 3,
        (4, 2, 1, 1, 1): 2,
    }
)
_DEPTHWISE_LAYERS = Menu({k: _LAYERS.count(k) * 3 // 2 if k[0] in (3, 5) else 2 for k in _LAYERS})
_TRANSPOSED_LAYERS = Menu(
    {k: _LAYERS.count(k) * 3 if k[0] in (2, 4) else _LAYERS.count(k) // 2 + 1 for k in _LAYERS}
)
_ODDITIES = Menu(
    {
        "none": 7,
        "before": 3,
        "after": 3,
        "pads": 2,
        "stride": 3,
        "dilation": 3,
        "dilations": 1,
        "line": 1,
        "thin": 1,
    }
)


def _make_odd(c: Choices, op: Operator, sketch: Sketch, oddity: str) -> None:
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
    elif oddity == "thin":
        extent.steps = 1


def layer(c: Choices, signature: Signature, ranks: Sequence[int], grouping: str | None = None) -> Sketch:
    """A layer that kernels special-case, with realistic channel counts and usually one thing odd."""
    op, roll, oddity = signature.op, c.integer(0, 999), c.pick(_ODDITIES)
    grouping = grouping or _grouping(c, op)
    menu = _TRANSPOSED_LAYERS if op.transposed else _DEPTHWISE_LAYERS if grouping == "depthwise" else _LAYERS
    preset = menu[roll * len(menu) // 1000]
    extents = [Extent(c.pick(_WIDTHS), *preset, c.integer(0, preset[1] - 1)) for _ in range(_rank(c, ranks))]
    sketch = Sketch(extents, c.pick(_BATCHES), budget=c.pick(_BUDGETS))
    _set_channels(c, sketch, grouping, lambda: c.pick(_VECTORS) + c.pick(_TAILS))
    if (
        grouping == "dense"
        and preset[0] > 1
        and c.chance(70 if preset[0] == 7 else 30 if preset[1] > 1 else 12)
    ):
        sketch.cin = c.pick((3, 3, 3, 3, 1, 4))  # a stem
    if oddity == "none" and not op.tosa:
        sketch.auto_pad = c.pick(_AUTO_PADS)
    _make_odd(c, op, sketch, oddity)
    return sketch


def _past(c: Choices, power: int) -> int:
    """A size at or across 2^power. One with a remainder crosses every smaller block size too."""
    base = 1 << power
    return base + c.pick((1, 1, 1, 0, 0, -1, 3, *[c.integer(2, min(base // 2, 600) + 1)] * 5))


# What to stretch, with the powers of two to cross. 15 and 16 are the limits of 16-bit indices.
_STRETCHES = Menu(
    {
        ("cin", Menu({5: 1, 6: 2, 7: 2, 8: 4, 9: 3, 10: 2, 11: 1, 12: 1})): 17,
        ("cout", Menu({5: 1, 6: 3, 7: 3, 8: 5, 9: 2, 10: 2})): 15,
        ("groups", Menu({4: 1, 5: 2, 6: 3, 7: 2, 8: 4, 9: 1, 10: 1})): 9,
        ("width", Menu({5: 1, 6: 3, 7: 3, 8: 5, 9: 2, 10: 2, 11: 1, 12: 1})): 13,
        ("height", Menu({5: 1, 6: 3, 7: 2, 8: 5, 9: 1, 10: 1})): 8,
        ("blocks", Menu({4: 1, 5: 2, 6: 2})): 6,
        ("plane", Menu({4: 2, 5: 3, 6: 2})): 4,
        ("batch", Menu({2: 1, 3: 2, 4: 2, 5: 1, 6: 1, 8: 2})): 5,
        ("kernel", Menu({3: 3, 4: 3, 5: 2, 6: 1, 7: 1, 8: 2})): 7,
        ("stride", Menu({2: 2, 3: 3, 4: 2, 5: 1, 8: 2})): 3,
        ("dilation", Menu({2: 2, 3: 3, 4: 2, 5: 1, 8: 2})): 3,
        ("pad", Menu({3: 3, 4: 2, 5: 1, 7: 1, 8: 2})): 3,
        ("volume", Menu({15: 1, 16: 3})): 7,
    }
)


def stretched(c: Choices, signature: Signature, ranks: Sequence[int]) -> Sketch:
    """One number across a power of two and the others tiny: blocking and index widths, crossed cheaply."""
    op = signature.op
    what, powers = c.pick(_STRETCHES)
    size = _past(c, c.pick(powers))
    grouping = _grouping(c, op)
    if what == "groups" and not op.tosa:
        grouping = c.pick(("depthwise", "depthwise", "grouped"))
    sketch = (layer if c.chance(45) else plain)(c, signature, ranks, grouping)
    extents = sketch.extents
    sketch.budget = Budget(max(USUAL.macs, 200 * size), max(6_000, 8 * size))
    targets: list[tuple[object, str]]
    if what == "volume":
        targets, size = _volume(c, sketch, grouping, size)
    elif what in ("cin", "cout", "groups"):
        if grouping == "depthwise":
            what = "cout" if what == "cout" and size < 300 and c.chance(40) else "groups"
        targets = [(sketch, "cin" if what == "groups" and grouping == "dense" else what)]
    elif what == "blocks":  # all three sides of the matrix product at once
        names = ("groups",) if grouping == "depthwise" else ("cin", "cout")
        targets, sketch.budget = [(extents[-1], "steps"), *[(sketch, name) for name in names]], LARGE
    elif what == "plane":
        targets, sketch.budget = [(extent, "steps") for extent in extents[-2:]], LARGE
    elif what in ("width", "height"):
        targets = [(extents[-1] if what == "width" else c.pick(extents[:-1] or extents), "steps")]
    elif what == "batch":
        targets = [(sketch, what)]
    else:
        extent = c.pick(extents)
        targets = [(extent, c.pick(("before", "after")) if what == "pad" else what)]
        if what == "pad":
            sketch.auto_pad, size = "NOTSET", -size if op.tosa and op.transposed else size
        else:  # a stride shows only between two windows, and a dilation between two taps
            extent.steps, extent.kernel = max(extent.steps, 2), max(extent.kernel, 2)
            sketch.keep.append((extent, "steps") if what == "stride" else (extent, "kernel"))
            extent.steps, extent.kernel = min(extent.steps, 3), min(extent.kernel, 3)
    for i, (owner, name) in enumerate(targets):
        setattr(owner, name, size + (i and c.integer(0, 7)))
    sketch.keep += targets
    return sketch


def _volume(c: Choices, sketch: Sketch, grouping: str, size: int) -> tuple[list[tuple[object, str]], int]:
    """Make a whole tensor this large, by one long axis or by two of about its square root."""
    channels = "groups" if grouping == "depthwise" else c.pick(("cin", "cout"))
    rows, columns = (sketch.extents[max(len(sketch.extents) - 2, 0)], "steps"), (sketch.extents[-1], "steps")
    options: list[list[tuple[object, str]]] = [[columns], [columns, (sketch, channels)]]
    if rows != columns:
        options += [[rows, columns]] * 2
    if grouping != "depthwise":
        options.append([(sketch, "cin"), (sketch, "cout")])
    targets = c.pick(options)
    sketch.budget = Budget(1_500_000, 1.3 * size)
    return targets, size if len(targets) == 1 else isqrt(size) + 2


def long_sum(c: Choices, signature: Signature, ranks: Sequence[int]) -> Sketch:
    """Enough aligned extreme terms to overflow, or round, an accumulator narrower than the spec's."""
    op, types, _ = signature
    roll, grouping = c.integer(0, 99), _grouping(c, op)
    if types.acc is FP16:
        taps = 24 + 3 * roll  # TOSA's bound for this accumulator allows any result from about 1,000 terms on
    elif roll >= 90 and grouping != "depthwise":
        # Up to the last bit of INT32, or past 40 bits for INT16 inputs.
        taps = 68_000 if types.x is INT16 else c.pick((8_300, 16_500, 32_900))
    else:
        taps = (300 if types.w is INT4 else 1_100) + 30 * roll  # past 2^24, where float32 stops counting
    sketch = plain(c, signature, ranks, grouping)
    sketch.auto_pad, sketch.pattern = (
        "NOTSET",
        c.pick(("runs", "spike", "sparse") if types.x.is_float else ("runs",)),
    )
    sketch.budget = Budget(40 * taps, max(5 * taps if taps < 5_000 else 1.2 * taps, USUAL.elements))
    for extent in sketch.extents:
        extent.dilation, extent.before, extent.after = 1, min(extent.before, 1), 0
        if grouping == "depthwise":
            extent.kernel = ceil(min(taps, 1_200) ** (1 / len(sketch.extents)))
        elif op.transposed or taps > 5_000:
            extent.kernel = 1  # or most taps of a strided transposed sum would be skipped
        sketch.keep.append((extent, "kernel"))
    if grouping != "depthwise":
        sketch.cin = taps // prod([extent.kernel for extent in sketch.extents]) + 1
        sketch.keep.append((sketch, "cin"))
    return sketch


def degenerate(c: Choices, signature: Signature, ranks: Sequence[int]) -> Sketch:
    """Axes of size one, inputs smaller than the kernel or the pad, single channels, and empty tensors."""
    kind = c.pick(
        ("one window", "one window", "tiny input", "tiny input", "one axis", "one channel", "empty", "empty")
    )
    sketch = (layer if c.chance(40) else plain)(c, signature, ranks)
    for extent in [c.pick(sketch.extents)] if kind == "one axis" else sketch.extents:
        if kind == "one window":
            extent.steps, extent.before, extent.after, extent.extra = 1, 0, 0, 0
        elif kind == "one axis":
            extent.steps, extent.kernel, extent.before, extent.after, extent.extra = 1, 1, 0, 0, 0
        elif kind != "one channel":
            half = (extent.kernel - 1) * extent.dilation // 2
            extent.steps, extent.before, extent.after = (
                c.integer(1, 2),
                half + c.integer(0, 2),
                half + c.integer(0, 2),
            )
    if kind == "one channel":
        setattr(sketch, c.pick(("groups", "cin", "cout")), 1)
    sketch.empty = kind == "empty"
    return sketch


FAMILIES: Menu[Family] = Menu({plain: 20, layer: 35, degenerate: 6, stretched: 32, long_sum: 7})


def data_set(number: int) -> Family:
    """A shape with enough outputs for the statistical tests of one of TOSA's six float data sets."""

    def family(c: Choices, signature: Signature, ranks: Sequence[int]) -> Sketch:
        sketch = plain(c, signature, ranks)
        for extent in sketch.extents:
            extent.kernel, extent.stride, extent.dilation = min(extent.kernel, 3), min(extent.stride, 2), 1
            extent.steps, extent.before, extent.after = min(extent.steps, 4), extent.kernel // 2, 0
        sketch.batch, sketch.data_set, sketch.budget = 1, number, Budget(inf, inf)
        last = sketch.extents[-1]
        others = sketch.groups * sketch.cout * prod([extent.steps for extent in sketch.extents[:-1]])
        last.steps = MIN_DOT_PRODUCTS // others + 1
        return sketch

    return family


def can_express(op: Operator, shape: Layer) -> bool:
    if op.transposed != shape.axes[0].transposed or len(shape.axes) not in op.ranks:
        return False
    if op.depthwise:
        return shape.cin == 1 and shape.groups > 1
    return not op.tosa or (
        shape.groups == 1 and not (op.transposed and max(a.dilation for a in shape.axes) > 1)
    )


def exactly(shape: Layer) -> Family:
    """This layer at its full size."""

    def family(c: Choices, signature: Signature, ranks: Sequence[int]) -> Sketch:
        extents = [
            Extent(a.size if a.transposed else a.out, *a[1:6], a.extra if a.transposed else a.leftover)
            for a in shape.axes
        ]
        for extent in extents if signature.op.tosa and not signature.op.transposed else ():
            extent.after = max(extent.after - extent.extra, 0)  # TOSA states only the padding that is read
        return Sketch(
            extents, max(shape.batch, 1), shape.groups, shape.cin, shape.cout, budget=Budget(inf, inf)
        )

    return family


def around(shapes: Sequence[Layer]) -> Family:
    """One of these layers, cut small with one channel count intact, and usually with one thing odd."""

    def family(c: Choices, signature: Signature, ranks: Sequence[int]) -> Sketch:
        shape, oddity = c.pick(shapes), c.pick(_ODDITIES)
        sketch = exactly(shape)(c, signature, ranks)
        names = ("groups",) if shape.cin == 1 and shape.groups > 1 else ("cin", "cout")
        sketch.batch, sketch.budget = c.pick(_BATCHES), HUGE if c.chance(10) else LARGE
        sketch.keep = [(sketch, c.pick(names))]
        if oddity == "none" and c.chance(50):
            name = c.pick(names)
            setattr(sketch, name, max(getattr(sketch, name) + c.pick((1, -1, 3)), 1))
        for extent in sketch.extents:
            extent.steps += c.pick((0, 0, 1, 2))
        _make_odd(c, signature.op, sketch, oddity)
        return sketch

    return family
