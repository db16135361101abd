"""Drawing one valid convolution: a shape from a family, a way to spell it, and data."""

from math import prod

import numpy as np

from genconv.choices import Choices, Menu
from genconv.conv import Conv, Layer
from genconv.dtypes import INT16, Array
from genconv.operators import Signature
from genconv.profile import Profile
from genconv.strategies import data_sets, float_data, integer_data
from genconv.strategies.families import Family, layer, plain
from genconv.strategies.fitting import MIN_ELEMENTS, fit
from genconv.strategies.lookalikes import lookalike
from genconv.strategies.sketch import Budget
from genconv.strategies.stretches import long_sum, stretched
from genconv.versions import tosa_version

_OPTIONAL = ("kernel_shape", "strides", "pads", "dilations", "group", "auto_pad", "output_padding")
_FAMILIES: Menu[Family] = Menu({plain: 14, layer: 35, lookalike: 15, stretched: 31, long_sum: 5})
# INT16 sums are the ones that outgrow 32 bits.
_WIDE_FAMILIES: Menu[Family] = Menu({plain: 10, layer: 28, lookalike: 10, stretched: 27, long_sum: 25})
DATA_SET = "data set"
_NOTHING = np.zeros((), np.int8)


def draw(
    c: Choices, signature: Signature, profile: Profile, family: Family | None, cap: int = 0
) -> tuple[Conv, str]:
    """A convolution, and the name of its data pattern."""
    op = signature.op
    data = float_data if signature.types.x.is_float else integer_data
    pattern = c.pick(data.patterns_for(signature))
    family = family or c.pick(_WIDE_FAMILIES if signature.types.x is INT16 else _FAMILIES)
    sketch = family(c, signature, [rank for rank in op.ranks if rank in profile.ranks])
    if cap:
        sketch.budget, sketch.keep = Budget(cap, cap), []
    shape, auto_pad = fit(sketch, op, profile)
    if sketch.empty and not op.tosa and profile.batch.low == 0:
        shape = _emptied(c, shape, auto_pad, profile)
    batch, groups, cin, cout, axes = shape
    x = _placeholder((batch, groups * cin, *[axis.size for axis in axes]))
    w = _placeholder((groups * cout, cin, *[axis.kernel for axis in axes]))
    conv = Conv(signature, axes, groups, x, w, auto_pad=auto_pad)
    if op.tosa:
        bias_length = 1 if tosa_version(signature.version).broadcast_bias and c.chance(22) else len(w)
    else:
        conv = _spelled(c, conv, profile)
        bias_length = len(w) if op.bias and c.chance(80) else 0
    if sketch.data_set is not None:
        return data_sets.fill(conv._replace(local_bound=c.chance(50)), sketch.data_set, bias_length), DATA_SET
    pattern = sketch.pattern or pattern
    if data is float_data:
        pattern = float_data.best(pattern, conv, profile)
    return data.fill(c, conv, pattern, bias_length, profile), pattern


def patterns(signature: Signature, profile: Profile) -> list[str]:
    """The data patterns that cases of this signature can have."""
    if not signature.types.x.is_float:
        return list(dict.fromkeys(integer_data.PATTERNS))
    old = signature.op.tosa and not tosa_version(signature.version).modern
    names = [name for name in float_data.PATTERNS if name != "non-finite" or not (profile.finite or old)]
    return list(dict.fromkeys(names)) + [DATA_SET] * (signature.op.tosa and not old)


def _placeholder(shape: tuple[int, ...]) -> Array:
    return np.ndarray(shape, np.int8, _NOTHING, strides=(0,) * len(shape))


def _emptied(c: Choices, shape: Layer, auto_pad: str, profile: Profile) -> Layer:
    """The two kinds of empty input that published files have: no batch, or an axis that is all padding."""
    if shape.groups * shape.cin * shape.cout * prod([axis.kernel for axis in shape.axes]) < MIN_ELEMENTS:
        return shape  # the weights alone would not tell it from other cases
    first = shape.axes[0]._replace(size=0)
    first = first._replace(after=first.after + max(-first.travel, 0))
    if auto_pad == "NOTSET" and not first.transposed and profile.pad.holds(first.after) and c.chance(75):
        return shape._replace(axes=(first, *shape.axes[1:]))
    return shape._replace(batch=0)


def _spelled(c: Choices, conv: Conv, profile: Profile) -> Conv:
    """Choose which default attributes are written out, and whether `output_shape` stands in for the pads."""
    bits = c.integer(0, 2 ** len(_OPTIONAL) - 1)
    spelled = {name for i, name in enumerate(_OPTIONAL) if bits >> i & 1}
    if not conv.op.transposed:
        spelled.discard("output_padding")
    elif conv.auto_pad != "VALID" and c.chance(40):
        axes = tuple([axis.padded(conv.auto_pad, axis.out) for axis in conv.axes])
        # ONNX's checker refuses an output_shape below the input size, although runtimes compute it.
        if all(a.out >= a.size and profile.pad.holds(a.before, a.after) for a in axes):
            conv = conv._replace(axes=axes)
            spelled.add("output_shape")
    return conv._replace(spelled=frozenset(spelled))
