"""Shapes with one large number, for blocking, index widths and accumulator widths."""

from collections.abc import Sequence
from math import ceil, isqrt, prod

from genconv.choices import Choices, Menu
from genconv.dtypes import FP16, INT4, INT16
from genconv.operators import Operator, Signature
from genconv.strategies.families import draw_grouping, layer, plain
from genconv.strategies.sketch import LARGE, USUAL, Budget, Extent, Sketch

# What to stretch, with the powers of two to cross. 15 and 16 are the limits of 16-bit indices.
_STRETCHES = Menu(
    {
        ("cin", Menu({5: 1, 6: 1, 7: 2, 8: 4, 9: 3, 10: 2, 11: 1, 12: 1})): 16,
        ("cout", Menu({5: 1, 6: 2, 7: 2, 8: 5, 9: 2, 10: 2})): 13,
        ("groups", Menu({4: 1, 5: 2, 6: 2, 7: 2, 8: 4, 9: 1, 10: 1})): 8,
        ("width", Menu({6: 1, 7: 1, 8: 3, 9: 3, 10: 3, 11: 1, 12: 1})): 15,
        ("height", Menu({6: 2, 7: 1, 8: 4, 9: 2, 10: 1})): 7,
        ("blocks", Menu({4: 1, 5: 2, 6: 2})): 6,
        ("plane", Menu({4: 2, 5: 3, 6: 2})): 3,
        ("batch", Menu({2: 1, 3: 2, 4: 2, 5: 1, 6: 1, 8: 2})): 5,
        ("kernel", Menu({3: 2, 4: 3, 5: 2, 6: 1, 7: 1, 8: 3})): 6,
        ("attributes", Menu({3: 2, 4: 1, 5: 1, 8: 6})): 10,
        ("length", Menu({15: 2, 16: 3})): 6,
        ("volume", Menu({15: 1, 16: 3})): 5,
    }
)

Target = tuple[object, str]


def _past(c: Choices, power: int) -> int:
    """A size at or across 2^power. One with a remainder crosses every smaller block size too."""
    base = 1 << power
    remainder = c.integer(2, min(base // 2, 600) + 1)
    return base + (remainder if power > 12 else c.pick((1, 1, 1, 0, 0, -1, 3, *[remainder] * 6)))


def stretched(c: Choices, signature: Signature, ranks: Sequence[int]) -> Sketch:
    """One number across a power of two and the others tiny, which crosses a limit cheaply."""
    op = signature.op
    what, powers = c.pick(_STRETCHES)
    size = _past(c, c.pick(powers))
    grouping = draw_grouping(c, op)
    if what == "groups" and not op.tosa:
        grouping = c.pick(("depthwise", "depthwise", "grouped"))
    sketch = (layer if c.chance(65) else plain)(c, signature, ranks, grouping)
    extents = sketch.extents
    sketch.budget = Budget(max(USUAL.macs, 200 * size), max(8_000, 10 * size), max(5_000, 8 * size))
    targets: list[Target] = []
    if what == "volume":
        targets, size = _volume(c, sketch, grouping, size), isqrt(size) + 2
    elif what in ("cin", "cout", "groups"):
        if grouping == "depthwise":
            what = "cout" if what == "cout" and size < 300 and c.chance(40) else "groups"
        targets = [(sketch, "cin" if what == "groups" and grouping == "dense" else what)]
    elif what == "blocks":  # all three sides of the matrix product at once
        names = ("groups",) if grouping == "depthwise" else ("cin", "cout")
        targets, sketch.budget = [(extents[-1], "steps"), *[(sketch, name) for name in names]], LARGE
    elif what == "plane":
        targets, sketch.budget = [(extent, "steps") for extent in extents[-2:]], LARGE
    elif what in ("width", "height", "length"):
        extent = (
            extents[-1]
            if what == "width" or c.chance(60 * (what == "length"))
            else c.pick(extents[:-1] or extents)
        )
        targets = [(extent, "steps")]
        if what == "length":  # the longer of input and output is this long
            sketch.budget, size = Budget(1_500_000, 1.3 * size), size // extent.stride + 1
            sketch.keep += [(extent, "stride"), (extent, "kernel")]
        elif c.chance(35):
            _make_line(c, sketch, extent)
    elif what == "batch":
        targets = [(sketch, what)]
    elif what == "kernel":
        targets = [(c.pick(extents), what)]
    else:
        _stretch_attributes(c, op, sketch, size)
    if what in ("cin", "kernel") and size > 500 and not signature.types.x.is_float and c.chance(40):
        sketch.pattern = "runs"  # a sum this long can test the accumulator too
    for i, (owner, name) in enumerate(targets):
        setattr(owner, name, size + (i and c.integer(0, 7)))
    sketch.keep += targets
    return sketch


def _make_line(c: Choices, sketch: Sketch, long: Extent) -> None:
    """Long axes are mostly those of signals, and kernels have paths for one row at stride 1."""
    long.stride, long.dilation = 1, long.dilation + long.steps % 2
    long.kernel = c.integer(8, 17) if c.chance(35) else max(long.kernel, 2)
    sketch.keep += [(long, "kernel"), (long, "dilation")]
    for extent in sketch.extents:
        if extent is not long:
            extent.steps, extent.kernel, extent.stride, extent.before, extent.after = 1, 1, 1, 0, 0


def _stretch_attributes(c: Choices, op: Operator, sketch: Sketch, size: int) -> None:
    """Along one axis their costs add up and do not multiply, so most cases take several."""
    extent = c.pick(sketch.extents)
    # A stride shows only between two windows, and a dilation between two taps.
    extent.steps, extent.kernel = c.integer(2, 3), c.integer(2, 3)
    sketch.keep += [(extent, "steps"), (extent, "kernel")]
    sketch.auto_pad = "NOTSET"
    pad = c.pick(("before", "before", "after"))
    for name in c.pick(
        (("stride", "dilation", pad), ("stride", "dilation"), ("stride", pad), ("dilation", pad))
    ):
        grows = name == pad and op.tosa and op.transposed
        setattr(extent, name, (size + c.integer(0, 3)) * (-1 if grows else 1))
        sketch.keep.append((extent, name))
    extent.steps += 1  # so that two windows meet the input, however much of the first is padding


def _volume(c: Choices, sketch: Sketch, grouping: str, size: int) -> list[Target]:
    """Two axes that make a whole tensor this large when each has about its square root."""
    channels = "groups" if grouping == "depthwise" else c.pick(("cin", "cout"))
    *others, columns = [(extent, "steps") for extent in sketch.extents]
    options: list[list[Target]] = [[columns, (sketch, channels)]]
    if others:
        options.append([others[-1], columns])
    options.append([(sketch, "batch"), columns])
    if grouping != "depthwise":
        options.append([(sketch, "cin"), (sketch, "cout")])
    sketch.budget = Budget(1_500_000, 1.3 * size)
    return c.pick(options)


def long_sum(c: Choices, signature: Signature, ranks: Sequence[int]) -> Sketch:
    """Enough aligned extreme terms to overflow, or round, an accumulator narrower than the spec's."""
    op, types, _ = signature
    roll, grouping = c.integer(0, 99), draw_grouping(c, op)
    if types.acc is FP16:
        taps = 24 + 3 * roll  # TOSA's bound for this accumulator allows any result from about 1,000 terms on
    elif roll >= (92 if types.x is INT16 else 70) and grouping != "depthwise":
        # Up to the last bit of INT32, or past 40 bits for INT16 inputs.
        taps = 68_000 if types.x is INT16 else c.pick((8_300, 16_500, 32_900))
    else:
        taps = (300 if types.w is INT4 else 1_100) + 30 * roll  # past 2^24, where float32 stops counting
    sketch = (layer if c.chance(65) else plain)(c, signature, ranks, grouping)
    sketch.auto_pad = "NOTSET"
    sketch.pattern = c.pick(("runs", "spike", "sparse", "non-finite")) if types.x.is_float else "runs"
    sketch.budget = Budget(40 * taps, max(5 * taps if taps < 5_000 else 2 * taps, USUAL.elements))
    for extent in sketch.extents:
        extent.dilation, extent.before, extent.after = 1, min(extent.before, 1), 0
        if grouping == "depthwise":
            extent.kernel = ceil(min(taps, 1_200) ** (1 / len(sketch.extents)))
        elif op.transposed or taps > 40_000 or sketch.pattern == "non-finite":
            extent.kernel = 1  # or most taps of a strided transposed sum would be skipped
        sketch.keep.append((extent, "kernel"))
    if c.chance(25):  # as in a classifier's last layer, where long sums are at home
        sketch.batch = 1
        for extent in sketch.extents:
            extent.steps, extent.before, extent.extra = 1, 0, 0
    if grouping != "depthwise":
        sketch.cin = taps // prod([extent.kernel for extent in sketch.extents]) + 1
        sketch.keep.append((sketch, "cin"))
    return sketch
