"""Stands for a simulator or a board runner. It is given a test folder, and leaves output.npy in it."""

import json
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from my_kernel import conv

folder = Path(sys.argv[1])
case = SimpleNamespace(**json.loads((folder / "case.json").read_text()))
case.inputs = {name: np.load(folder / path) for name, path in case.inputs.items()}
try:
    np.save(folder / "output.npy", conv(case))
except NotImplementedError:
    sys.exit(3)
