"""A convolution kernel with switchable faults, for measuring how well a test generator finds bugs.

Nothing here imports the generator.
"""

from .catalogue import FAULTS
from .kernel import make_kernel, switches

__all__ = ["FAULTS", "make_kernel", "switches"]
