"""From a sketch to a legal layer inside the profile and the budget, by deriving sizes and never rejecting."""

from collections.abc import Sequence
from math import prod

from genconv.conv import Axis, Layer
from genconv.operators import Operator
from genconv.profile import Profile, Range
from genconv.strategies.sketch import Extent, Sketch
from genconv.versions import LEVEL_8K

MIN_ELEMENTS = 12  # in the input and weight together: enough random data to tell any two cases apart

_CHANNELS = ("groups", "cin", "cout")
# The budget cuts the largest number first, in rounds that go no lower than these floors. So channel counts
# stay realistic while space can give way, and every attribute stays in play while anything else can.
# "width" is the steps of the last axis, which kernels unroll.
_ROUNDS = (
    {"steps": 3, "width": 17, "batch": 2},
    {"width": 11, **dict.fromkeys(_CHANNELS, 19)},
    {"steps": 2, "width": 4, **dict.fromkeys(_CHANNELS, 9)},
    {"width": 2, **dict.fromkeys(_CHANNELS, 3)},
    {"kernel": 3, "stride": 3, "dilation": 2, "before": 2, "after": 2},
    {"batch": 1, "stride": 2, "before": 1, "after": 1, **dict.fromkeys(_CHANNELS, 2)},
    {
        "before": 0,
        "after": 0,
        **dict.fromkeys(("steps", "width", "kernel", "stride", "dilation", *_CHANNELS), 1),
    },
)
_WEIGHT = {*_CHANNELS, "kernel"}
_SPACE = {"batch", "groups", "steps", "width", "kernel", "stride", "dilation", "before", "after"}


def fit(sketch: Sketch, op: Operator, profile: Profile) -> tuple[Layer, str]:
    """The layer, and the `auto_pad` that spells its pads."""
    if op.tosa:
        sketch.auto_pad = "NOTSET"
    _limit(sketch, op, profile)
    _spend(sketch, op)
    _limit(sketch, op, profile)
    axes = _axes(sketch, op)
    if sketch.auto_pad != "NOTSET" and not all(profile.pad.holds(a.before, a.after) for a in axes):
        # This also leaves out transposed SAME with a negative total, an open corner.
        sketch.auto_pad = "NOTSET"
        axes = _axes(sketch, op)
    while sum(_sizes(sketch, axes)[:2]) < MIN_ELEMENTS:
        sketch.extents[-1].steps += 4
        axes = _axes(sketch, op)
    return Layer(sketch.batch, sketch.groups, sketch.cin, sketch.cout, axes), sketch.auto_pad


def _limit(sketch: Sketch, op: Operator, profile: Profile) -> None:
    """Move every number into the range that the operator and the profile allow."""
    low, high = profile.channels
    sketch.batch = max(profile.batch.fold(sketch.batch), 1)
    if op.depthwise:
        sketch.groups, sketch.cin = profile.channels.fold(sketch.groups), 1
    elif op.tosa:
        sketch.groups = 1
    else:
        sketch.groups = min(profile.groups.fold(sketch.groups), high)
        if -(-low // sketch.groups) * sketch.groups > high:  # no multiple of it is a channel count
            sketch.groups = profile.fewest_groups or 1
    per_group = Range(-(-low // sketch.groups), high // sketch.groups)
    sketch.cin, sketch.cout = per_group.fold(sketch.cin), per_group.fold(sketch.cout)
    for extent in sketch.extents:
        extent.kernel, extent.stride = profile.kernel.fold(extent.kernel), profile.stride.fold(extent.stride)
        extent.dilation = min(profile.dilation.fold(extent.dilation), LEVEL_8K // extent.kernel)
        extent.extra %= extent.stride
        if op.tosa and op.transposed:
            extent.dilation, extent.after, extent.extra = 1, extent.after - extent.extra, 0
        elif op.tosa:
            extent.extra = 0  # TOSA allows no input past the last window
        extent.before, extent.after = (
            _pad(extent.before, extent, op, profile),
            _pad(extent.after, extent, op, profile),
        )


def _pad(pad: int, extent: Extent, op: Operator, profile: Profile) -> int:
    size = profile.pad.fold(abs(pad))
    if not (op.tosa and op.transposed):
        return size
    # TOSA crops less than a kernel, but grows the output by any amount.
    crop = min(size, extent.kernel - 1)
    return crop if pad >= 0 and crop >= profile.pad.low else -size


def _axes(sketch: Sketch, op: Operator) -> tuple[Axis, ...]:
    axes, same = [], sketch.auto_pad.startswith("SAME")
    for e in sketch.extents:
        pads = (e.before, e.after) if sketch.auto_pad == "NOTSET" else (0, 0)
        # With SAME, ONNX's text and its shape inference disagree on what output_padding does.
        extra = e.extra if op.transposed and not same else 0
        axis = Axis(1, e.kernel, e.stride, e.dilation, *pads, extra, op.transposed)
        if op.transposed:
            size = max(e.steps, 1 - (axis.out - 1) // e.stride)
        elif same:
            size = e.steps * e.stride - e.extra
        else:
            size = 1 + (e.steps - 1) * e.stride + e.extra - axis.travel
            size = size if size >= 1 else (size - 1) % e.stride + 1
        axes.append(Axis(size, *axis[1:]).padded(sketch.auto_pad))
    return tuple(axes)


def _sizes(sketch: Sketch, axes: tuple[Axis, ...]) -> tuple[int, int, int]:
    """Elements in the input, the weight and the output."""
    x = y = sketch.batch * sketch.groups
    w = sketch.groups * sketch.cin * sketch.cout
    for axis in axes:
        x, w, y = x * axis.size, w * axis.kernel, y * axis.out
    return x * sketch.cin, w, y * sketch.cout


def _excess(sketch: Sketch, op: Operator) -> set[str]:
    """The names of the numbers that bear on whatever is over the budget."""
    macs, elements, weights = sketch.budget
    x, w, y = _sizes(sketch, _axes(sketch, op))
    if w > min(weights, elements):
        return _WEIGHT
    if y * sketch.cin * prod([extent.kernel for extent in sketch.extents]) > macs:
        return _SPACE | _WEIGHT
    return _SPACE | {"cin"} if x > elements else _SPACE | {"cout"} if y > elements else set()


def _spend(sketch: Sketch, op: Operator) -> None:
    *rows, last = sketch.extents
    owners: dict[str, Sequence[object]] = {name: [sketch] for name in ("batch", *_CHANNELS)}
    owners |= {"steps": rows, "width": [last]}
    while relevant := _excess(sketch, op):
        for floors in _ROUNDS:
            candidates = [
                (value, field, owner, floor)
                for name, floor in floors.items()
                if name in relevant
                for field in ["steps" if name == "width" else name]
                for owner in owners.get(name, sketch.extents)
                if abs(value := getattr(owner, field)) > floor and (owner, field) not in sketch.keep
            ]
            if candidates:
                break
        else:
            return
        value, field, owner, floor = max(candidates, key=lambda candidate: abs(candidate[0]))
        # A count keeps its remainder, and so its place in a kernel's tail handling.
        smaller = max(value // 16 * 8 + value % 8, 4) if floor > 8 else max(abs(value) // 2, floor)
        setattr(owner, field, smaller if value > 0 else -smaller)
