"""Lining the depthwise path's weights and inputs up with its output channels."""

import numpy as np

from .case import Array
from .problem import Problem
from .switchboard import Switchboard

CHANNEL_BLOCK = 128
HALF_REGISTER = 4


def packed_weights(p: Problem, on: Switchboard) -> Array:
    """Weights less their zero points, as [channel, multiplier, tap]."""
    channels, multiplier = p.w_zero.shape
    zero = p.w_zero
    if multiplier > 1 and zero.any() and on("depthwise_zero_point_by_input_channel"):
        zero = zero.ravel()[:channels, None]
    return p.w.reshape(channels, multiplier, -1) - zero[..., None]


def in_lanes(patches: Array, p: Problem, on: Switchboard) -> Array:
    """The patches, with the input channels in the order in which the multiplier's copies find them."""
    channels, multiplier = p.w_zero.shape
    order = np.arange(channels)
    if multiplier == 2 and channels >= 2 * HALF_REGISTER and on("depthwise_doubling_stays_within_halves"):
        # Unpacking a register with itself works on each half apart, which swaps the middle quarters.
        body = channels - channels % (2 * HALF_REGISTER)
        order[:body] = order[:body].reshape(-1, 2, 2, 2).swapaxes(1, 2).ravel()
        return patches[..., order]
    if multiplier > 1 and channels > CHANNEL_BLOCK and on("depthwise_block_reads_at_output_offset"):
        # One offset serves the input and the output.
        block, lane = np.divmod(order, CHANNEL_BLOCK)
        return patches.take(block * CHANNEL_BLOCK * multiplier + lane, axis=3, mode="wrap")
    return patches
