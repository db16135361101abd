"""Cases and folders for the tests."""

import json
from importlib.resources import files
from pathlib import Path

import numpy as np

from genconv.case import Case
from genconv.formats.output import write_files
from genconv.formats.stored import Stored
from genconv.formats.writing import lone_files
from genconv.profile import Profile
from genconv.sampling import Sampler
from genconv.strategies.space import Space

ROOT = Path(__file__).parents[1]
EXAMPLES = ROOT / "docs" / "examples"
KERNELS = Path(__file__).parent / "kernels"


def sample(count, seed=0, negatives=0.0, **limits):
    """The first cases of a corpus."""
    return list(map(Sampler(Space.of(Profile.of(**limits), negatives), seed).case, range(count)))


def onnx_case(op, attrs, output, **inputs):
    """`output` is (dtype, shape)."""
    names = {"float32": "FP32", "float16": "FP16"}
    arrays = {name: np.asarray(values) for name, values in inputs.items()}
    dtypes = {name: names.get(array.dtype.name, array.dtype.name.upper()) for name, array in arrays.items()}
    return Case("by_hand", op, arrays, attrs, dtypes | {"Y" if "X" in inputs else "y": output[0]}, output[1])


def store(case, folder):
    """Write one test into a new folder."""
    folder.mkdir(parents=True)
    write_files(str(folder), lone_files(Stored(case)))
    return folder


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def manifest(corpus):
    return [json.loads(line) for line in (corpus / "manifest.jsonl").read_text().splitlines()]


def arm_tool(name):
    return str(files("tosa_tools") / "bin" / name)
