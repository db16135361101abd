"""Shapes at and around given layers: those of a user's model, or of earlier findings."""

from collections.abc import Sequence
from math import inf

from genconv.choices import Choices
from genconv.conv import Layer
from genconv.operators import Operator, Signature
from genconv.strategies.families import BATCHES, ODDITIES, Family, make_odd
from genconv.strategies.sketch import HUGE, LARGE, Budget, Extent, Sketch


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
        shape, oddity = c.pick(shapes), c.pick(ODDITIES)
        sketch = exactly(shape)(c, signature, ranks)
        names = ("groups",) if shape.cin == 1 and shape.groups > 1 else ("cin", "cout")
        sketch.batch, sketch.budget = c.pick(BATCHES), HUGE if c.chance(10) else LARGE
        sketch.keep = [(sketch, c.pick(names))]
        if oddity == "none" and c.chance(50):
            name = c.pick(names)
            setattr(sketch, name, max(getattr(sketch, name) + c.pick((1, -1, 3)), 1))
        for extent in sketch.extents:
            extent.steps += c.pick((0, 0, 1, 2))
        make_odd(c, signature.op, sketch, oddity)
        return sketch

    return family
