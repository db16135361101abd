"""Sums of products over a convolution's windows, by matrix products in blocks of bounded size."""

from collections.abc import Iterator
from itertools import product
from math import prod

import numpy as np

from genconv.conv import Axis, Conv
from genconv.dtypes import Array

BLOCK = 1 << 18  # elements gathered at a time: about what a second-level cache holds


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


def windows(axes: tuple[Axis, ...], outputs: list[Array]) -> Array:
    """Flat input positions for a grid of outputs, as [output, tap]. Padding reads position -1."""
    cells = prod([axis.size for axis in axes])
    flat = np.zeros((1, 1), np.intp)
    for axis, wanted in zip(axes, outputs, strict=True):
        sources = axis.sources(wanted)
        sources[sources < 0] = -cells - 1  # keeps the flat position negative whatever the other axes add
        flat = (flat * axis.size)[:, None, :, None] + sources[:, None, :]
        flat = np.maximum(flat.reshape(-1, flat.shape[2] * flat.shape[3]), -1)
    return flat


def _tiles(sizes: list[int], budget: int) -> Iterator[tuple[slice, ...]]:
    """Cover an array of this shape with boxes of at most `budget` elements, filling the last axes first."""
    cuts: list[list[slice]] = []
    for size in reversed(sizes):
        step = max(min(size, budget), 1)
        budget //= size
        cuts.append([slice(start, min(start + step, size)) for start in range(0, size, step)])
    return product(*reversed(cuts))


def _gather(conv: Conv, x: Array, w: Array) -> Array:
    batch, channels, *outs = conv.y_shape
    groups, cout, cin, taps = w.shape
    cells = np.zeros((batch, prod(x.shape[1:-1]) + 1, groups * cin), x.dtype)  # the last cell is the padding
    cells[:, :-1].reshape(x.shape)[...] = x
    y = np.empty((batch, *outs, channels), x.dtype)
    depthwise = cin == 1 and groups > cout
    if depthwise:
        matrix = np.ascontiguousarray(w[:, :, 0].transpose(1, 2, 0))
    else:
        matrix = w.transpose(0, 1, 3, 2).reshape(groups, cout, taps * cin).transpose(0, 2, 1)
    # Large weights need enough rows in each product to be worth loading.
    rows = max(BLOCK // max(taps * groups * cin, channels), min(cout, 256))
    for box in _tiles([batch, *outs], rows):
        table = windows(conv.axes, [np.arange(cut.start, cut.stop) for cut in box[1:]])
        patches = cells[box[0]].take(table, axis=1, mode="wrap").reshape(-1, taps, groups, cin)
        sums = y[box].reshape(-1, groups, cout)  # a view, since boxes are contiguous
        if depthwise:
            for m in range(cout):
                np.einsum("otg,tg->og", patches[..., 0], matrix[m], out=sums[:, :, m])
        else:
            by_group = patches.transpose(2, 0, 1, 3).reshape(groups, -1, taps * cin)
            np.matmul(by_group, matrix, out=sums.transpose(1, 0, 2))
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
    step, cin = max(BLOCK // max(conv.taps, 1), 1), conv.cin
    for start in range(0, len(indices), step):
        block = indices[start : start + step]
        n, m, *outs = block.T
        shape = (len(block), *[1] * (len(outs) + 1))
        channels = (m // conv.cout * cin).reshape(shape) + np.arange(cin)
        where = [
            axis.sources(out).reshape(*shape[: i + 1], axis.kernel, *shape[i + 2 :])
            for i, (axis, out) in enumerate(zip(conv.axes, outs, strict=True))
        ]
        products = x[n.reshape(shape), channels, *where] * np.moveaxis(w[m], 1, -1)
        for sources in where:
            products = np.where(sources < 0, 0, products)
        yield block, products.reshape(len(block), -1)
