"""What came of calling a kernel, before anyone judges it."""

import traceback
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from genconv.dtypes import DTYPES, Array

_OTHER_NUMBERS = {dtype.numpy for dtype in DTYPES.values()}


class Reply(NamedTuple):
    status: str  # output, unwritten, unsupported, invalid, crash or timeout
    message: str = ""
    output: Array | None = None


def call(kernel: Callable[[], object]) -> Reply:
    """Run a kernel and turn its result or exception into a reply."""
    try:
        result = kernel()
        output = np.asarray(result)
    except NotImplementedError as error:
        return Reply("unsupported", _first_line(error))
    except ValueError as error:
        return Reply("invalid", _first_line(error))
    except BufferError as error:  # how a driver says that part of the output was never written
        return Reply("unwritten", _first_line(error))
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        file = Path(frame.filename)
        if file.parent == Path(__file__).parent:  # a driver, which speaks for a library or a command
            return Reply("crash", _first_line(error))
        return Reply("crash", f"{type(error).__name__}: {_first_line(error)} ({file.name}:{frame.lineno})")
    if output.dtype.kind not in "iuf" and output.dtype not in _OTHER_NUMBERS:
        return Reply("output", f"returned {type(result).__name__} ({output.dtype}), not an array of numbers")
    return Reply("output", output=output)


def _first_line(error: Exception) -> str:
    return " ".join(str(error).split())[:400]
