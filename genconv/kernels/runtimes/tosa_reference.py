"""Arm's TOSA reference model."""

from typing import Any

import numpy as np

from genconv.case import Case
from genconv.dtypes import DTYPES
from genconv.formats import tensors, tosa_binary
from genconv.formats.tosa_write import graph_of
from genconv.kernels.adapter import Adapter, Setting, Step
from genconv.kernels.runtimes.lowering import as_tosa
from genconv.rules import broken_rules


def load_tosa_reference() -> None:
    import os

    os.environ["TOSA_MODEL_NO_BACKTRACE"] = "1"  # or it attaches gdb at every error
    os.environ["FUNC_NO_SIG_HANDLERS"] = "1"  # so that a crash ends with its own signal
    import tosa_tools.tosa_reference_model  # noqa: F401


def run_tosa_library(graph: bytes, x: Any, dtype: Any) -> Any:
    import os
    from pathlib import Path

    from tosa_tools.tosa_reference_model import GraphStatus, run

    outputs, status = run(graph, [x.view(f"u{x.itemsize}")])  # a buffer cannot hold BF16 or FP8
    # LLVM's OpenMP notes each process in shared memory, and a killed one would leave its note for good.
    Path(f"/dev/shm/__KMP_REGISTERED_LIB_{os.getpid()}_{os.getuid()}").unlink(missing_ok=True)
    if status != GraphStatus.TOSA_VALID:
        raise ValueError(f"the graph's status is {status.name}")
    return outputs[0].view(dtype) if outputs[0].dtype.kind == "V" else outputs[0]


def run_tosa_program(graph: bytes, npy: bytes, x_name: str, y_name: str) -> Any:
    """The program, as Arm's own runner calls it. A bad graph can then do no harm to later cases."""
    import json
    import re
    import signal
    import subprocess
    import tempfile
    from importlib.resources import files
    from pathlib import Path

    program = str(files("tosa_tools") / "bin" / "tosa_reference_model")
    desc = {
        "tosa_file": "test.tosa",
        "ifm_name": [x_name],
        "ifm_file": ["x.npy"],
        "ofm_name": [y_name],
        "ofm_file": ["y.npy"],
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, data in (("test.tosa", graph), ("x.npy", npy), ("desc.json", json.dumps(desc).encode())):
            Path(folder, name).write_bytes(data)
        done = subprocess.run(
            [program, "--test_desc", f"{folder}/desc.json"],
            cwd=folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        if not done.returncode:
            return np.load(Path(folder, "y.npy"))
    # Colours, build paths and the version warnings of every run would hide the reason.
    noise = r"\x1b\[[\d;]*m|/\S+/|WARNING: (?:Different TOSA spec|TOSA file created).*"
    log = re.sub(noise, "", done.stdout.decode(errors="replace"))
    if done.returncode < 0:
        raise RuntimeError(f"the model was killed by {signal.Signals(-done.returncode).name}: {log}")
    if done.returncode > 2:
        raise RuntimeError(f"the model exited with status {done.returncode}: {log}")
    raise ValueError(f"unpredictable: {log}" if "Graph result: UNPREDICTABLE" in log else log)


def _plan(case: Case, setting: Setting) -> list[Step]:
    case, finish = as_tosa(case)
    source = graph_of(case)
    graph = tosa_binary.encode(source.graph)
    if broken_rules(case) or case.dtypes["output"] == "INT48":  # which the library cannot return
        npy = tensors.npy(case.x, DTYPES[case.dtypes["input"]])
        names = {"x_name": next(iter(source.variables)), "y_name": source.result}
        return [Step(run_tosa_program, {"graph": graph, "npy": npy, **names}), *finish]
    dtype = DTYPES[case.dtypes["output"]].numpy
    return [Step(run_tosa_library, {"graph": graph, "x": case.x, "dtype": dtype}), *finish]


ADAPTER = Adapter(
    _plan,
    supports="TOSA 1.0 of every type, and the older TOSA and valid ONNX that it can state",
    distribution="tosa-tools",
    load=load_tosa_reference,
    threaded=True,  # through OpenMP
    sees_graph=True,
    timeout=60.0,
)
