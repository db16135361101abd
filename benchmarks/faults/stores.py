"""Writing the tiles of a matrix product out."""

from .case import Array
from .microkernel import ROW_TILE
from .switchboard import Switchboard

THREADS = 4
ROWS_WORTH_THREADS = 4096


def stored(sums: Array, on: Switchboard) -> Array:
    """Writes the tiles out, partial ones last."""
    rows = sums.shape[1]
    if rows > ROW_TILE and rows % ROW_TILE == 5 and on("five_row_tail_aliases_fourth_row"):
        sums[:, -1] = sums[:, -2]
    if rows >= ROWS_WORTH_THREADS and rows % THREADS and on("thread_split_drops_remainder"):
        sums[:, rows - rows % THREADS :] = 0
    return sums
