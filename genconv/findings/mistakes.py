"""Well-known mistakes, each as the convolution that a kernel which makes it really computes."""

import contextlib
from collections.abc import Callable, Iterator
from itertools import chain

import numpy as np

from genconv.conv import Conv
from genconv.dtypes import FP16, INT8, INT16, INT32, UINT8, Array, DType
from genconv.errors import Unpredictable
from genconv.findings import edits
from genconv.lifting import lift, spec_layout
from genconv.oracles import integers
from genconv.oracles.sums import terms
from genconv.verdict import Truth, compare

SATURATION, ROUNDING = "16-bit saturation", "rounding some values to their farther neighbour"
HALVED, _FLOAT32 = "weights halved to 7 bits", "an integer sum rounded to float32"
DOCUMENTED = (SATURATION, HALVED)  # what x86's 8-bit kernels are known to do without VNNI
ANY_SHAPE = (*DOCUMENTED, _FLOAT32, ROUNDING)  # failures with one of these have one cause
Failure = tuple[Truth, Array]  # with the kernel's output
# A mistake yields variants: either another convolution, or the accumulators that come of it.
Mistake = Callable[[Conv], Iterator[Conv | Array]]
_MOST_MACS = 20_000_000


def _padded(conv: Conv, value: int) -> Conv:
    """`conv` with its padding made part of the input."""
    if conv.op.transposed:
        return conv
    x = np.pad(conv.x, [(0, 0), (0, 0), *[(a.before, a.after) for a in conv.axes]], constant_values=value)
    axes = (a._replace(size=n, before=0, after=0) for a, n in zip(conv.axes, x.shape[2:], strict=True))
    return conv.with_axes(axes)._replace(x=x)


def _zero_padding(conv: Conv) -> Iterator[Conv]:
    if conv.x_offset:
        yield _padded(conv, 0)


def _zeroed(field: str) -> Mistake:
    def mistake(conv: Conv) -> Iterator[Conv]:
        if (values := getattr(conv, field)) is not None:
            yield edits.changed(conv, field, np.zeros_like(values))

    return mistake


def _flipped(conv: Conv) -> Iterator[Conv]:
    spatial = tuple(range(2, conv.w.ndim))
    return (conv._replace(w=np.flip(conv.w, axes)) for axes in (spatial, *zip(spatial)))


def _swapped_pads(conv: Conv) -> Iterator[Conv]:
    yield conv.with_axes(a._replace(before=a.after, after=a.before) for a in conv.axes)


def _no_dilation(conv: Conv) -> Iterator[Conv]:
    if not conv.op.transposed:  # a kernel as wide as before, with its taps bunched at the start
        w = np.zeros((*conv.w.shape[:2], *[axis.span for axis in conv.axes]), conv.w.dtype)
        w[...] = conv.w_offsets
        w[:, :, *[slice(axis.kernel) for axis in conv.axes]] = conv.w
        yield conv.with_axes(a._replace(kernel=a.span, dilation=1) for a in conv.axes)._replace(w=w)


def _first_parameters(conv: Conv) -> Iterator[Conv]:
    yield edits.map_per_channel(conv, lambda values: values[:1])


def _dropped_tail(conv: Conv) -> Iterator[Conv]:
    for kept in sorted(
        {conv.cin // block * block for block in (1 << n for n in range(1, 13))} - {0, conv.cin}
    ):
        w = conv.w.copy()
        w[:, kept:] = conv.w_offsets
        yield conv._replace(w=w)


def _wrapped(dtype: DType) -> Mistake:
    def mistake(conv: Conv) -> Iterator[Array]:
        if not conv.types.y.is_float:
            sums = integers.accumulate(conv._replace(bias=None)).astype(dtype.numpy).astype(np.int64)
            yield sums + _bias(conv)
            yield (sums + _bias(conv)).astype(dtype.numpy)

    return mistake


def _clipped(conv: Conv) -> Iterator[Array]:
    if not conv.types.x.is_float:
        yield np.clip(integers.accumulate(conv), INT16.low, INT16.high)


def _through_float16(conv: Conv) -> Iterator[Conv]:
    if conv.types.x.is_float:
        x, w = (FP16.round(values.astype(np.float64)).astype(np.float32) for values in (conv.x, conv.w))
        yield conv._replace(x=x, w=w)


def _bias(conv: Conv) -> Array:
    return conv.per_channel(np.zeros(1, np.int64) if conv.bias is None else conv.bias.astype(np.int64))


def _saturated_pairs(conv: Conv) -> Iterator[Array]:
    """x86's `vpmaddubsw` adds two products of an unsigned and a signed byte, and saturates the sum."""
    if not ({conv.types.x, conv.types.w} <= {INT8, UINT8} and conv.taps > 1 and conv.x.size):
        return
    conv = _padded(conv, conv.x_offset)
    exact = integers.accumulate(conv).astype(np.int64)
    x, w = (
        values.astype(np.int64) - dtype.low
        for values, dtype in zip((conv.x, conv.w), conv.types, strict=False)
    )
    # Either operand may be the one that is made signed, and a row of odd length shifts the pairs after it.
    for x_shift, w_shift, first in ((0, 128, 0), (128, 0, 0), (0, 128, 1)):
        sums = exact.copy()
        for block, products in terms(conv, x - x_shift, w - w_shift, np.argwhere(np.ones(exact.shape))):
            pairs = products[:, first : conv.taps - 1 : 2] + products[:, first + 1 :: 2]
            sums[*block.T] += (np.clip(pairs, INT16.low, INT16.high) - pairs).sum(axis=1)
        yield sums


def _halved_weights(conv: Conv) -> Iterator[Array]:
    """How oneDNN keeps two signed operands from saturating. It doubles the sums again."""
    if conv.types.x is conv.types.w is INT8:
        yield integers.accumulate(conv._replace(w=2 * np.rint(conv.w / 2).astype(np.int16)))


MISTAKES: dict[str, Mistake] = {
    SATURATION: _saturated_pairs,
    "padding with 0 instead of the zero point": _zero_padding,
    "a dropped bias": _zeroed("bias"),
    "an ignored input zero point": _zeroed("x_zp"),
    "an ignored weight zero point": _zeroed("w_zp"),
    "a flipped kernel": _flipped,
    "begin and end pads swapped": _swapped_pads,
    "an ignored dilation": _no_dilation,
    "the first channel's weight parameters used for all": _first_parameters,
    "input channels past the last full block dropped": _dropped_tail,
    HALVED: _halved_weights,
    "a 16-bit accumulator": _wrapped(INT16),
    "sums clipped to 16 bits": _clipped,
    "a 32-bit accumulator": _wrapped(INT32),
    "operands rounded to float16": _through_float16,
}


def named_mistake(shrunk: Failure, first: Failure) -> str | None:
    """The mistake that gives the wrong output of the shrunk case, and that of the case that first failed.

    Many mistakes agree on a case of zeros and ones, so it takes the first case to tell them apart. Saturation
    needs large values, which are unmistakable, and which terms pair up in a long sum is unknown. So the
    shrunk case is enough for it, unless another mistake gives more of the first case than a clamp.
    """
    fitting = [name for name, mistake in MISTAKES.items() if _explains(mistake, *shrunk)]
    saturated = [SATURATION] if SATURATION in fitting and shrunk[0].conv.taps <= 32 else []
    if saturated and _is_clamped(*first):
        return SATURATION
    exact = (name for name in fitting if _explains(MISTAKES[name], *first))
    near = (name for name, holds in _ROUNDINGS.items() if holds(*shrunk) and holds(*first))
    return next(chain(exact, saturated, near), None)


def _is_clamped(truth: Truth, output: Array) -> bool:
    """Whether every wrong value is at an end of QLinearConv's range, where any large error ends up."""
    dtype, expected = truth.conv.types.y, truth.reference.output
    if not truth.conv.requant or output.shape != expected.shape:
        return False
    return bool(np.isin(output[output != expected], (dtype.low, dtype.high)).all())


def _is_misrounded(truth: Truth, output: Array) -> bool:
    ideal = truth.reference.ideal
    if not truth.conv.requant or ideal is None or output.shape != ideal.shape:
        return False
    return bool((np.abs(output - ideal) < 1).all())


def _is_summed_in_float32(truth: Truth, output: Array) -> bool:
    conv, expected = truth.conv, truth.reference.output
    if conv.requant or conv.types.y.is_float or output.shape != expected.shape:
        return False
    reach = conv.taps * integers.largest_term(conv) + float(np.abs(_bias(conv)).max())
    error = np.abs(output.astype(float) - expected).max()
    return bool(reach > 2**24 and error <= (conv.taps + 1) * reach * 2.0**-24)


# Mistakes whose result depends on the order of the sum, and is known only to within a bound.
_ROUNDINGS = {ROUNDING: _is_misrounded, _FLOAT32: _is_summed_in_float32}


def _explains(mistake: Mistake, failed: Truth, output: Array) -> bool:
    conv = failed.conv
    with contextlib.suppress(Unpredictable):
        for variant in mistake(conv) if conv.macs <= _MOST_MACS else ():
            if isinstance(variant, Conv):
                truth = Truth(lift(variant))
                if not (truth.broken or truth.unpredictable or compare(truth, output).failed):
                    return True
            else:
                result = integers.requantise(conv, conv.requant, variant)[0] if conv.requant else variant
                if np.array_equal(spec_layout(conv.op, result), output):
                    return True
    return False
