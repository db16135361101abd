"""The most that genconv takes from a file. Each is far above what real suites hold."""

from math import prod

from genconv.errors import BadFile

FILE_BYTES = 1 << 30
NESTING = 64
RANK = 16
ELEMENTS = 1 << 27  # in one tensor
MACS = 1 << 37  # in one case
TAPS = 1 << 20  # spatial positions in one kernel


def check_shape(shape: tuple[int, ...], place: str) -> None:
    """Refuse a tensor before anything is allocated for it."""
    if len(shape) > RANK:
        raise BadFile(f"{place}: rank {len(shape)} is past the limit of {RANK}")
    if prod(max(abs(size), 1) for size in shape) > ELEMENTS:
        raise BadFile(f"{place}: shape {list(shape)} is past the limit of {ELEMENTS:,} elements")
