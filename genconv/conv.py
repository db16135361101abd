"""A valid convolution in one layout, whatever its operator. Each size formula is here, for every rank."""

from collections.abc import Iterable
from math import prod
from typing import NamedTuple

import numpy as np

from genconv.case import Accuracy
from genconv.dtypes import Array
from genconv.operators import Operator, Signature, Types

AUTO_PADS = ("NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER")


class Axis(NamedTuple):
    """One spatial axis.

    Pads grow the input of a forward convolution and crop the output of a transposed one, as in ONNX.
    TOSA's `out_pad` is their negation.
    """

    size: int
    kernel: int = 1
    stride: int = 1
    dilation: int = 1
    before: int = 0
    after: int = 0
    extra: int = 0  # ONNX's output_padding
    transposed: bool = False

    @property
    def span(self) -> int:
        """Positions that one window covers."""
        return (self.kernel - 1) * self.dilation + 1

    @property
    def travel(self) -> int:
        """Forward: how far a window can slide over the padded input."""
        return self.size + self.before + self.after - self.span

    @property
    def leftover(self) -> int:
        """Padded input positions past the last window. TOSA allows none."""
        return 0 if self.transposed else self.travel % self.stride

    @property
    def full(self) -> int:
        """Transposed: the output size before cropping."""
        return (self.size - 1) * self.stride + self.span + self.extra

    @property
    def out(self) -> int:
        return self.full - self.before - self.after if self.transposed else self.travel // self.stride + 1

    def padded(self, auto_pad: str, out: int | None = None) -> "Axis":
        """This axis with the pads that ONNX derives from `auto_pad` and `output_shape`."""
        if out is not None:
            total = self.full - out
        elif auto_pad == "NOTSET":
            return self
        elif auto_pad == "VALID":
            total = 0
        elif self.transposed:
            total = self.full - self.size * self.stride
        else:
            total = max(0, (-(-self.size // self.stride) - 1) * self.stride + self.span - self.size)
        before = total // 2 if auto_pad == "SAME_UPPER" else total - total // 2
        return self._replace(before=before, after=total - before)

    def sources(self, outputs: Array) -> Array:
        """For each output position and tap, the input position that it reads, or -1 for none."""
        taps = np.arange(self.kernel) * self.dilation
        if self.transposed:
            position, between = np.divmod(outputs[:, None] + self.before - taps, self.stride)
            position[between != 0] = -1
        else:
            position = outputs[:, None] * self.stride - self.before + taps
        position[(position < 0) | (position >= self.size)] = -1
        return position


class Layer(NamedTuple):
    """A convolution's shape, without types or data."""

    batch: int
    groups: int
    cin: int  # in one group
    cout: int
    axes: tuple[Axis, ...]


class Requant(NamedTuple):
    """QLinearConv's output stage."""

    x_scale: Array
    w_scale: Array
    y_scale: Array
    y_zp: Array


class Conv(NamedTuple):
    """A valid case with channels first: `x` is [N, C, ...] and `w` is [M, C / groups, ...].

    Optional operands keep the shape that the case gave them: [], [1] or [M].
    """

    signature: Signature
    axes: tuple[Axis, ...]
    groups: int
    x: Array
    w: Array
    bias: Array | None = None
    x_zp: Array | None = None
    w_zp: Array | None = None
    requant: Requant | None = None
    local_bound: bool = False
    accuracy: Accuracy = Accuracy()
    auto_pad: str = "NOTSET"
    spelled: frozenset[str] = frozenset()  # ONNX attributes that are written even at their default

    @property
    def op(self) -> Operator:
        return self.signature.op

    @property
    def types(self) -> Types:
        return self.signature.types

    @property
    def batch(self) -> int:
        return self.x.shape[0]

    @property
    def cin(self) -> int:
        """Input channels in one group."""
        return self.w.shape[1]

    @property
    def cout(self) -> int:
        """Output channels in one group."""
        return self.w.shape[0] // self.groups

    @property
    def layer(self) -> Layer:
        return Layer(self.batch, self.groups, self.cin, self.cout, self.axes)

    @property
    def taps(self) -> int:
        """Terms in one output's sum: TOSA's KS."""
        return prod(self.w.shape[1:])

    @property
    def y_shape(self) -> tuple[int, ...]:
        return (self.batch, self.w.shape[0], *[axis.out for axis in self.axes])

    @property
    def macs(self) -> int:
        return prod(self.y_shape) * self.taps

    @property
    def confines_nan(self) -> bool:
        """Whether no usual method has cause to multiply an input by a zero that it inserted in the kernel.

        Only then does ONNX, which has no `local_bound`, fix the outputs that a NaN or infinity spoils.
        """
        return all(
            a.dilation == 1 and (a.kernel == a.stride == 1 if a.transposed else a.kernel == 1 or a.stride > 1)
            for a in self.axes
        )

    @property
    def x_offset(self) -> int:
        """The input's zero point."""
        return 0 if self.x_zp is None else int(self.x_zp.item())

    @property
    def w_offsets(self) -> Array:
        """The weight's zero points, shaped to broadcast against `w`."""
        values = np.zeros(1, np.int32) if self.w_zp is None else self.w_zp.astype(np.int32)
        return values.reshape(-1, *[1] * (self.w.ndim - 1))

    def per_channel(self, values: Array) -> Array:
        """One value, or one for each output channel, shaped to broadcast against the output."""
        return values.reshape(-1, *[1] * len(self.axes))

    def with_axes(self, axes: Iterable[Axis]) -> "Conv":
        """A copy with these axes and explicit pads."""
        spelled = self.spelled - {"auto_pad", "output_shape"}
        return self._replace(axes=tuple(axes), auto_pad="NOTSET", spelled=spelled)
