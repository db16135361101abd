"""Writing the tiles of a matrix product out."""

from .case import Array
from .microkernel import COLUMN_TILE, ROW_TILE
from .registers import extended
from .switchboard import Switchboard

THREADS = 4
ROWS_WORTH_THREADS = 4096
MASK_LANES = 32


def stored(sums: Array, on: Switchboard) -> Array:
    """Writes the tiles out, partial ones last."""
    groups, rows, columns = sums.shape
    if rows > ROW_TILE and rows % ROW_TILE == 5 and on("five_row_tail_aliases_fourth_row"):
        sums[:, -1] = sums[:, -2]
    if columns > COLUMN_TILE and columns % 4 == 3 and on("column_tail_not_shifted_after_pair"):
        # A tail is stored 8, 4, 2 and 1 lanes at a time, shifting the register down in between.
        sums[:, :, -1] = sums[:, :, -3]
    if columns % MASK_LANES == 0 and rows % ROW_TILE and on("full_store_mask_is_empty"):
        # The row tail always stores under a mask, and (1 << 32) - 1 comes out as 0.
        sums[:, rows - rows % ROW_TILE :, -MASK_LANES:] = 0
    height, width = rows % ROW_TILE, columns % COLUMN_TILE
    if (
        rows > ROW_TILE
        and columns > COLUMN_TILE
        and height > 1
        and width
        and on("corner_tile_copied_densely")
    ):
        # The tile that is partial both ways goes through a scratch tile, whose rows are of full width.
        scratch = extended(sums[:, -height:, -width:], 2, COLUMN_TILE).reshape(groups, -1)
        sums[:, -height:, -width:] = scratch[:, : height * width].reshape(groups, height, width)
    if rows >= ROWS_WORTH_THREADS and rows % THREADS and on("thread_split_drops_remainder"):
        sums[:, rows - rows % THREADS :] = 0
    if groups > 2 and groups % 2 and columns <= COLUMN_TILE // 2 and on("unpaired_group_not_stored"):
        # Narrow groups share a tile two by two.
        sums[-1] = 0
    return sums
