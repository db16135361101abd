"""A shared library that implements `genconv.h` as a kernel, with guard zones around every buffer."""

from functools import cache, partial
from typing import Any

import numpy as np

from genconv.case import Case
from genconv.dtypes import DTYPES
from genconv.formats.c_vectors import attributes
from genconv.kernels.adapter import Adapter, Setting, Step


@cache
def load_library(path: str) -> Any:
    """The kernel function, and the three structures of the header."""
    import ctypes as c
    import os

    def structure(**fields: Any) -> Any:
        return type("Structure", (c.Structure,), {"_fields_": list(fields.items())})

    text, number, numbers = c.c_char_p, c.c_int64, c.POINTER(c.c_int64)
    tensor = structure(name=text, dtype=text, rank=number, shape=numbers, data=c.c_void_p, bytes=number)
    attr = structure(name=text, count=number, ints=numbers, text=text)
    case = structure(
        name=text, op=text, n=number, inputs=c.POINTER(tensor), m=number, attrs=c.POINTER(attr), output=tensor
    )
    return c.CDLL(os.path.abspath(path)).genconv_kernel, tensor, attr, case


def call_guarded(
    path: str, name: str, op: str, tensors: list[Any], attrs: dict[str, Any], poison: int
) -> Any:
    """Call the kernel once. `tensors` are (name, dtype, array), and the last stands for the output."""
    import ctypes as c

    kernel, tensor_type, attr_type, case_type = load_library(path)

    def ints(values: Any) -> Any:
        return (c.c_int64 * len(values))(*values)

    guard, blocks, declared = 4096, list[Any](), []
    for key, dtype, array in tensors:
        block = np.full(array.nbytes + 2 * guard + 64, poison, np.uint8)
        block = block[-block.ctypes.data % 64 :][: array.nbytes + 2 * guard]
        if len(blocks) < len(tensors) - 1:
            block[guard:-guard] = np.frombuffer(array.tobytes(), np.uint8)
        blocks.append(block)
        address = block.ctypes.data + guard
        declared.append(
            tensor_type(key.encode(), dtype.encode(), array.ndim, ints(array.shape), address, array.nbytes)
        )
    listed = [
        attr_type(k.encode(), 0, None, v.encode())
        if isinstance(v, str)
        else attr_type(k.encode(), len(v), ints(v))
        for k, v in attrs.items()
    ]
    inputs, attr_array = (
        (tensor_type * (len(declared) - 1))(*declared[:-1]),
        (attr_type * len(listed))(*listed),
    )
    case = case_type(
        name.encode(errors="replace"), op.encode(), len(inputs), inputs, len(listed), attr_array, declared[-1]
    )
    status = kernel(c.byref(case))

    for (key, _, array), block in zip(tensors, blocks, strict=True):
        for side, zone in (("before the start", block[:guard]), ("past the end", block[-guard:])):
            if (zone != poison).any():
                raise RuntimeError(f"the kernel wrote {side} of {key}")
        if block is not blocks[-1] and block[guard:-guard].tobytes() != array.tobytes():
            raise RuntimeError(f"the kernel changed its input {key}")
    if status:
        raise {2: ValueError, 3: NotImplementedError}.get(status, RuntimeError)(
            f"the kernel returned {status}"
        )
    return blocks[-1][guard:-guard].view(tensors[-1][2].dtype).reshape(tensors[-1][2].shape)


def call_library(path: str, name: str, op: str, inputs: list[Any], attrs: dict[str, Any], output: Any) -> Any:
    """`output` is (name, dtype name, numpy dtype, shape)."""
    tensors = [*inputs, (*output[:2], np.empty([max(size, 0) for size in output[3]], output[2]))]

    def run(poison: int) -> Any:
        result = call_guarded(path, name, op, tensors, attrs, poison)
        return result, (result.reshape(-1, 1).view(np.uint8) == poison).all(axis=1)

    result, untouched = run(0x7B)
    # A right value can equal the poison by chance, but not two different poisons.
    if untouched.any() and (untouched := untouched & run(0x84)[1]).any():
        first = [int(i) for i in np.unravel_index(untouched.argmax(), result.shape)]
        raise BufferError(f"{output[0]}{first} was never written ({untouched.sum()} of {result.size} values)")
    return result


def _plan(path: str, case: Case, setting: Setting) -> list[Step]:
    y = case.operator.y
    inputs = [(name, case.dtypes[name], values) for name, values in case.inputs.items()]
    output = (y, case.dtypes[y], DTYPES[case.dtypes[y]].numpy, case.output_shape)
    arguments = {"path": path, "name": case.name, "op": case.op, "inputs": inputs, "attrs": attributes(case)}
    return [Step(call_library, arguments | {"output": output})]


def adapter(path: str) -> Adapter:
    return Adapter(partial(_plan, path), load=partial(load_library, path), forks=False)
