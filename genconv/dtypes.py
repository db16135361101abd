"""Element types. A new one is one entry here, plus the rows that allow it in `operators` or `versions`."""

from dataclasses import dataclass
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass(frozen=True, eq=False, repr=False)
class DType:
    name: str
    short: str  # as in Arm's test names
    numpy: np.dtype[Any]  # what holds one element in memory; wider than `bits` for INT4 and INT48
    bits: int
    low: int = 0  # integers only
    high: int = 0
    fraction: int = 0  # floats only: stored fraction bits
    min_normal: float = 0.0
    largest: float = 0.0

    @property
    def is_float(self) -> bool:
        return self.fraction > 0

    @property
    def may_flush(self) -> bool:
        """Whether TOSA lets a kernel read subnormal inputs as zero. FP8 subnormals must be kept."""
        return self.is_float and self.bits > 8

    def round(self, values: Array, plus: Array | None = None) -> Array:
        """Round float64 values, or their float64 sums with `plus`, to nearest even and only once."""
        with np.errstate(over="ignore", invalid="ignore"):
            if plus is not None:
                if self.numpy == np.float32:  # in one pass over the memory
                    return np.add(values, plus, out=np.empty_like(values, np.float32))
                values = values + plus
            if self.numpy.type not in (np.float16, np.float32):
                # ml_dtypes casts through float32, which would round twice.
                _, exponent = np.frexp(np.maximum(np.abs(values), self.min_normal))
                ulp = np.ldexp(1.0, exponent - 1 - self.fraction)
                values = np.rint(values / ulp) * ulp
            return np.asarray(values).astype(self.numpy)

    def __repr__(self) -> str:
        return self.name

    def __reduce__(self) -> str:
        return self.name  # each is a module-level singleton, compared by identity


def _integer(name: str, short: str, holder: type, bits: int, low: int | None = None) -> DType:
    low = -(1 << (bits - 1)) if low is None else low
    return DType(name, short, np.dtype(holder), bits, low, (1 << (bits - (low < 0))) - 1)


def _float(name: str, short: str, holder: type) -> DType:
    info = ml_dtypes.finfo(holder)  # type: ignore[no-untyped-call]
    limits = float(info.smallest_normal), float(info.max)
    return DType(name, short, np.dtype(holder), info.bits, 0, 0, info.nmant, *limits)


INT4 = _integer("INT4", "i4", np.int8, 4, low=-7)  # TOSA excludes -8
INT8 = _integer("INT8", "i8", np.int8, 8)
UINT8 = _integer("UINT8", "u8", np.uint8, 8, low=0)
INT16 = _integer("INT16", "i16", np.int16, 16)
INT32 = _integer("INT32", "i32", np.int32, 32)
INT48 = _integer("INT48", "i48", np.int64, 48)
FP16 = _float("FP16", "f16", np.float16)
BF16 = _float("BF16", "bf16", ml_dtypes.bfloat16)
FP32 = _float("FP32", "f32", np.float32)
FP8E4M3 = _float("FP8E4M3", "f8e4m3", ml_dtypes.float8_e4m3fn)
FP8E5M2 = _float("FP8E5M2", "f8e5m2", ml_dtypes.float8_e5m2)
# Never legal in a convolution, but other people's ERRORIF tests hold them.
BOOL = DType("BOOL", "b", np.dtype(np.uint8), 8, 0, 1)
UINT16 = _integer("UINT16", "u16", np.uint16, 16, low=0)

DTYPES = {value.name: value for value in list(globals().values()) if isinstance(value, DType)}
