"""Narrow registers, simulated in wide ones."""

import numpy as np

from .case import Array


def signed(values: Array, bits: int) -> Array:
    """What is left of the values in a two's complement register."""
    half = 1 << (bits - 1)
    return (values + half) % (2 * half) - half


def unsigned(values: Array, bits: int) -> Array:
    return values % (1 << bits)


def rounded_to(values: Array, storage: type) -> Array:
    """The values after a trip through a narrower type."""
    return values.astype(storage).astype(values.dtype)


def extended(values: Array, axis: int, length: int, fill: float = 0) -> Array:
    """The values with one axis filled up to a length."""
    shape = list(values.shape)
    shape[axis] = length - shape[axis]
    return np.concatenate([values, np.full(shape, fill, values.dtype)], axis) if shape[axis] else values


def round_up(count: int, multiple: int) -> int:
    return -(-count // multiple) * multiple
