"""Property-based test generator and fuzzer for convolution kernels."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"
__all__ = ["Case", "Profile", "assert_conforms", "expected", "load"]

if TYPE_CHECKING:
    from genconv.api import Case, Profile, assert_conforms, expected, load


def __getattr__(name: str) -> object:
    # Loaded on first use, so that `--help` and unrelated pytest runs do not pay for numpy.
    if name in __all__:
        return getattr(import_module("genconv.api"), name)
    raise AttributeError(f"module 'genconv' has no attribute {name!r}")
