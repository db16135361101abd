"""Adding, merging and swapping axes, so that more problems can use the 2-D paths.

The outputs keep their number and their order, so a reshape undoes each of these.
"""

from dataclasses import replace

from .problem import Axis, Problem
from .switchboard import Switchboard


def towards_2d(p: Problem, on: Switchboard) -> Problem:
    first = p.axes[0]
    if len(p.axes) == 1:
        return replace(p, x=p.x[:, None], w=p.w[:, :, None], axes=(Axis(1, 1, 1), first))
    if len(p.axes) == 2:
        return _column_as_row(p, on) or p
    if len(p.axes) > 3:
        return p
    flat = first.size == first.kernel == first.out == 1
    if flat and (first.before == 0 or on("unit_depth_dropped_despite_pad")):
        return replace(p, x=p.x[:, 0], w=p.w[:, :, 0], axes=p.axes[1:])
    return _depth_as_batch(p, on) or _plane_as_row(p, on) or p


def _column_as_row(p: Problem, on: Switchboard) -> Problem | None:
    """An image one pixel wide would leave every lane but one idle."""
    rows, columns = p.axes
    if rows.kernel == 1 or (columns.size, columns.kernel, columns.out, columns.before) != (1, 1, 1, 0):
        return None
    if rows.dilation != columns.dilation and on("column_as_row_keeps_dilations"):
        rows = replace(rows, dilation=columns.dilation)
    if rows.before and on("column_as_row_keeps_pads"):
        rows = replace(rows, before=columns.before)
    return replace(p, x=p.x.swapaxes(1, 2), w=p.w.swapaxes(2, 3), axes=(Axis(1, 1, 1), rows))


def _depth_as_batch(p: Problem, on: Switchboard) -> Problem | None:
    """A kernel one slice deep treats each slice as an image."""
    depth = p.axes[0]
    if depth.kernel > 1 or not depth.unpadded:
        return None
    step = 1 if min(depth.stride, depth.out) > 1 and on("depth_as_batch_ignores_stride") else depth.stride
    slices = p.x[:, ::step][:, : depth.out]
    if min(p.batch, depth.out) > 1 and on("depth_as_batch_slices_outermost"):
        slices = slices.swapaxes(0, 1)
    return replace(p, x=slices.reshape(-1, *p.x.shape[2:]), w=p.w[:, :, 0], axes=p.axes[1:])


def _plane_as_row(p: Problem, on: Switchboard) -> Problem | None:
    """Under a kernel one pixel wide, a step down is a dilation by the width."""
    depth, rows, columns = p.axes
    width = columns.size
    if (columns.kernel, columns.stride, columns.before, columns.out, rows.stride) != (1, 1, 0, width, 1):
        return None
    before = rows.before * width
    if before > rows.before and on("merged_plane_pad_not_scaled"):
        before = rows.before
    plane = Axis(rows.size * width, rows.kernel, rows.out * width, 1, rows.dilation * width, before)
    if rows.span > rows.kernel and on("merged_plane_dilation_overwritten"):
        plane = replace(plane, dilation=width)
    x = p.x.reshape(p.batch, depth.size, plane.size, -1)
    return replace(p, x=x, w=p.w[:, :, :, :, 0], axes=(depth, plane))
