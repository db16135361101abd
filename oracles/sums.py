"""Sums of products over a convolution's windows, by matrix products in blocks of bounded size."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from math import prod

import numpy as np

from genconv.conv import Axis, Conv
from genconv.dtypes import Array

BLOCK = 1 << 18  # elements gathered at a time: about what a second-level cache holds
_OUTSIDE = -(1 << 32)  # keeps a flat position negative, whatever the other axes add


def correlate(conv: Conv, x: Array, w: Array) -> Array:
    """The sum of x * w over each window of `conv`, in the type of the two arrays, as [N, M, ...].

    The order of the additions is the BLAS library's, so callers must not depend on its rounding.
    """
    if not (x.size and w.size):
        return np.zeros(conv.y_shape, x.dtype)
    rank = len(conv.axes)
    x = x.transpose(0, *range(2, rank + 2), 1)
    w = w.reshape(conv.groups, conv.cout, conv.cin, -1)
    y = _scatter(conv, x, w) if conv.op.transposed else _gather(conv, x, w)
    return y.transpose(0, rank + 1, *range(1, rank + 1))


def _windows(axes: tuple[Axis, ...], box: tuple[slice, ...]) -> Array:
    """Flat input positions for a box of outputs, as [output, tap]. Padding reads position -1."""
    flat, *others = [
        (_remembered if axis.kernel * (cut.stop - cut.start) < 512 else _sources)(axis, cut.start, cut.stop)
        for axis, cut in zip(axes, box, strict=True)
    ]
    for axis, sources in zip(axes[1:], others, strict=True):
        flat = (np.maximum(flat, _OUTSIDE) * axis.size)[:, None, :, None] + sources[:, None, :]
        flat = flat.reshape(-1, flat.shape[2] * flat.shape[3])
    return np.maximum(flat, -1)


def _sources(axis: Axis, start: int, stop: int) -> Array:
    sources = axis.sources(np.arange(start, stop))
    sources[sources < 0] = _OUTSIDE
    return sources


_remembered = lru_cache(maxsize=4096)(_sources)


def _tiles(sizes: list[int], budget: int) -> Iterator[tuple[slice, ...]]:
    """Cover an array of this shape with boxes of at most `budget` elements, filling the last axes first."""
    cuts: list[list[slice]] = []
    for size in reversed(sizes):
        step = max(min(size, budget), 1)
        budget //= size
        cuts.append([slice(start, min(start + step, size)) for start in range(0, size, step)])
    return product(*reversed(cuts))


def _cells(x: Array) -> Array:
    """A channels-last input as [N, position, C], with one more position, of zeros, for the padding."""
    cells = np.zeros((len(x), prod(x.shape[1:-1]) + 1, x.shape[-1]), x.dtype)
    cells[:, :-1].reshape(x.shape)[...] = x
    return cells


def _gather(conv: Conv, x: Array, w: Array) -> Array:
    batch, channels, *outs = conv.y_shape
    groups, cout, cin, taps = w.shape
    cells, y = _cells(x), np.empty((batch, *outs, channels), x.dtype)
    depthwise = cin == 1 and groups > cout
    # The weights and the patches must have their terms in one order. Only the smaller is rearranged.
    by_channel = w.flags.c_contiguous and cout > batch * prod(outs)
    if depthwise:
        matrix = np.ascontiguousarray(w[:, :, 0].transpose(1, 2, 0))
    else:
        matrix = (w if by_channel else w.swapaxes(2, 3)).reshape(groups, cout, -1).transpose(0, 2, 1)
    # Large weights need enough rows in each product to be worth loading.
    rows = max(BLOCK // max(taps * groups * cin, channels), min(cout, 256))
    for box in _tiles([batch, *outs], rows):
        table = _windows(conv.axes, box[1:])
        patches = cells[box[0]].take(table, axis=1, mode="wrap").reshape(-1, taps, groups, cin)
        sums = y[box].reshape(-1, groups, cout)  # a view, since boxes are contiguous
        if depthwise:
            for m in range(cout):
                np.einsum("otg,tg->og", patches[..., 0], matrix[m], out=sums[:, :, m])
        else:
            by_group = patches.transpose(2, 0, 3, 1) if by_channel else patches.transpose(2, 0, 1, 3)
            np.matmul(by_group.reshape(groups, -1, taps * cin), matrix, out=sums.transpose(1, 0, 2))
    return y


def _reach(axis: Axis) -> list[tuple[int, slice, slice]]:
    """For each tap that lands anywhere in the output: the inputs that it carries, and where they land."""
    reach, out, stride = [], axis.out, axis.stride
    for tap in range(axis.kernel):
        shift = tap * axis.dilation - axis.before
        first, stop = max(0, -(shift // stride)), min(axis.size, (out - 1 - shift) // stride + 1)
        if first < stop:
            target = slice(first * stride + shift, (stop - 1) * stride + shift + 1, stride)
            reach.append((tap, slice(first, stop), target))
    return reach


def _scatter(conv: Conv, x: Array, w: Array) -> Array:
    batch, channels, *outs = conv.y_shape
    groups, cout, cin, _ = w.shape
    by_tap = np.ascontiguousarray(w.transpose(3, 0, 2, 1)).reshape(*conv.w.shape[2:], groups, cin, cout)
    rows = np.ascontiguousarray(x.reshape(-1, groups, cin).transpose(1, 0, 2))
    y = np.zeros((batch, *outs, channels), x.dtype)
    products = np.empty((*x.shape[:-1], channels), x.dtype)
    by_group = products.reshape(-1, groups, cout).transpose(1, 0, 2)
    for reach in product(*map(_reach, conv.axes)):
        tap, source, target = zip(*reach, strict=True)
        np.matmul(rows, by_tap[tap], out=by_group)
        y[:, *target] += products[:, *source]
    return y


def terms(conv: Conv, x: Array, w: Array, indices: Array) -> Iterator[tuple[Array, Array]]:
    """Blocks of output indices ([count, rank + 2]), each with their products in TOSA's order of summation."""
    step = max(BLOCK // 4 // max(conv.taps, 1), 1)
    cells = _cells(np.moveaxis(x, 1, -1)).reshape(len(x), -1, conv.groups, conv.cin)
    for start in range(0, len(indices), step):
        block = indices[start : start + step]
        n, m, *outs = block.T
        places = np.zeros((len(block), 1), np.intp)
        for axis, out in zip(conv.axes, outs, strict=True):
            sources, earlier = axis.sources(out)[:, None], places[..., None]
            places = np.where((sources < 0) | (earlier < 0), -1, earlier * axis.size + sources)
            places = places.reshape(len(block), -1)
        products = cells[n[:, None], places, m[:, None] // conv.cout]
        products *= w[m].reshape(len(block), conv.cin, -1).transpose(0, 2, 1)
        yield block, products.reshape(len(block), -1)
