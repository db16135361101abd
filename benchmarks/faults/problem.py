"""The one channels-last form to which all eight operators are lowered."""

from dataclasses import dataclass

from .case import Array, is_integer


@dataclass(frozen=True)
class Axis:
    """One spatial axis. In a transposed problem `before` and `after` crop the output instead of padding."""

    size: int
    kernel: int
    out: int
    stride: int = 1
    dilation: int = 1
    before: int = 0
    after: int = 0

    @property
    def span(self) -> int:
        return (self.kernel - 1) * self.dilation + 1

    @property
    def reach(self) -> int:
        """Padded positions from the start of the first window to the end of the last."""
        return (self.out - 1) * self.stride + self.span

    @property
    def overhang(self) -> int:
        """End padding that the last window really reads; negative where input is left over."""
        return self.reach - self.before - self.size

    @property
    def unpadded(self) -> bool:
        return self.before == 0 and self.overhang <= 0


@dataclass(frozen=True)
class Requantisation:
    x_scale: float
    w_scale: Array  # [M]
    y_scale: float
    y_zero: int


@dataclass(frozen=True)
class Problem:
    """Arrays are int64 or float64, so that the clean kernel is right whatever the data; faults narrow."""

    x: Array  # [N, *sizes, C]
    w: Array  # [groups, M / groups, *kernel, C / groups]
    bias: Array | None  # [M]
    x_zero: int
    w_zero: Array  # [groups, M / groups]
    axes: tuple[Axis, ...]
    transposed: bool
    x_type: str
    w_type: str
    out_type: str
    acc_type: str | None = None  # ONNX names none
    requantisation: Requantisation | None = None

    @property
    def integer(self) -> bool:
        return is_integer(self.x_type)

    @property
    def batch(self) -> int:
        return int(self.x.shape[0])

    @property
    def groups(self) -> int:
        return int(self.w.shape[0])

    @property
    def filters(self) -> int:
        return int(self.w.shape[0] * self.w.shape[1])

    @property
    def sizes(self) -> tuple[int, ...]:
        return tuple(axis.size for axis in self.axes)

    @property
    def kernel(self) -> tuple[int, ...]:
        return tuple(axis.kernel for axis in self.axes)

    @property
    def strides(self) -> tuple[int, ...]:
        return tuple(axis.stride for axis in self.axes)

    @property
    def outs(self) -> tuple[int, ...]:
        return tuple(axis.out for axis in self.axes)

    @property
    def out_shape(self) -> tuple[int, ...]:
        return (self.batch, *self.outs, self.filters)

    @property
    def undilated(self) -> bool:
        return all(axis.span == axis.kernel for axis in self.axes)

    @property
    def centred_w(self) -> Array:
        return self.w - self.w_zero.reshape(self.w_zero.shape + (1,) * (self.w.ndim - 2))
