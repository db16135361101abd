"""Any command as a kernel. It is handed a test folder, and leaves its result there."""

import json
from functools import partial
from typing import Any

import numpy as np

from genconv.case import Case
from genconv.dtypes import DTYPES
from genconv.formats import tensors
from genconv.formats.stored import Stored
from genconv.formats.tosa_write import RESULT
from genconv.formats.writing import lone_files
from genconv.kernels.adapter import Adapter, Setting, Step

_FIELDS = ("name", "op", "attrs", "dtypes", "output_shape", "version", "surplus_inputs", "surplus_outputs")


def run_command(words: list[str], files: dict[str, bytes], results: tuple[str, ...], dtype: Any) -> Any:
    """`{}` in a word stands for the folder; otherwise it is the last argument. No shell is involved."""
    import pathlib
    import subprocess
    import tempfile

    with tempfile.TemporaryDirectory(prefix="genconv-") as name, tempfile.TemporaryFile() as log:
        folder = pathlib.Path(name)
        for path, data in files.items():
            (folder / path).parent.mkdir(exist_ok=True)
            (folder / path).write_bytes(data)
        command = [word.replace("{}", name) for word in words] if "{}" in "".join(words) else [*words, name]
        status = subprocess.run(
            command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, check=False
        ).returncode
        if status:
            log.seek(max(log.tell() - 300, 0))
            said = log.read().decode(errors="replace").replace(name, "FOLDER").strip().rpartition("\n")[2]
            error = {2: ValueError, 3: NotImplementedError}.get(status, RuntimeError)
            raise error(f"{f'exit status {status}' if status > 0 else f'killed by signal {-status}'} {said}")
        try:
            result = np.load(
                next(folder / each for each in results if (folder / each).exists()), allow_pickle=False
            )
        except (StopIteration, ValueError, EOFError):
            raise BufferError(f"the command exited with 0, but left no readable {results[0]}") from None
    return result.view(dtype) if result.dtype.kind == "V" and result.itemsize == dtype.itemsize else result


def _plan(words: list[str], case: Case, setting: Setting) -> list[Step]:
    files = lone_files(Stored(case), with_output=False)
    if "errorif.json" in files:
        files["test.json"] = files.pop("errorif.json")
    # The same case in a form that needs no TOSA or ONNX reader.
    paths = {name: f"inputs/{name}.npy" for name in case.inputs}
    files["case.json"] = json.dumps(
        {name: getattr(case, name) for name in _FIELDS} | {"inputs": paths}
    ).encode()
    files |= {path: tensors.npy(case.inputs[name], DTYPES[case.dtypes[name]]) for name, path in paths.items()}
    dtype = DTYPES[case.dtypes[case.operator.y]].numpy
    return [
        Step(run_command, {"words": words, "files": files, "results": ("output.npy", RESULT), "dtype": dtype})
    ]


def adapter(words: list[str]) -> Adapter:
    return Adapter(partial(_plan, words), sees_graph=True, timeout=30.0)
