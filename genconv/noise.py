"""Bulk random numbers. Hypothesis draws a seed and a recipe: drawing elements is 1,000 times slower."""

from math import prod

import numpy as np
from numpy.random import PCG64

from genconv.dtypes import Array

# A large input repeats after this many values, so it is quick to fill and, as a `cycle`, small to store.
# It is prime, so that no wrong stride or wrapped index lands on an equal value.
PERIOD = 1021


def one_period(shape: tuple[int, ...]) -> tuple[int, ...]:
    """The shape of the values that `np.resize` then repeats to fill `shape`."""
    return shape if prod(shape) < 2 * PERIOD else (PERIOD,)


class Noise:
    """Maps PCG64's raw bits itself, since numpy keeps only that stream the same between releases."""

    def __init__(self, seed: int) -> None:
        self._raw = PCG64(seed).random_raw

    def integers(self, shape: tuple[int, ...], low: int, high: int) -> Array:
        """Uniform int64 values from `low` to `high`, inclusive."""
        values = (self._raw(prod(shape)) >> 1).view(np.int64)
        span = high - low + 1
        values = values % span if span & (span - 1) else values & (span - 1)
        return (values + low).reshape(shape)

    def uniform(self, shape: tuple[int, ...], low: float, high: float) -> Array:
        return (self._raw(prod(shape)) >> 11).reshape(shape) * ((high - low) * 2.0**-53) + low

    def signed(self, shape: tuple[int, ...], least: float) -> Array:
        """Magnitudes from `least` to 1, with either sign."""
        values = self.uniform(shape, least - 1, 1 - least)
        return values + np.copysign(least, values)

    def few(self, shape: tuple[int, ...], count: int) -> Array:
        """A mask with about `count` places set in each slice along the first axis, among them the last."""
        row = prod(shape[1:])
        mask = self.integers((shape[0], row), 0, max(row // count, 2) - 1) == 0
        mask[:, -1:] = True  # the last term is the one that a remainder loop drops
        return mask.reshape(shape)
