"""Export as a function in MLIR's TOSA dialect."""

from genconv.case import Case
from genconv.dtypes import DTYPES, Array
from genconv.formats import tensors
from genconv.formats.rendering import Templates
from genconv.formats.stored import Piece, Stored, safe_name
from genconv.translate import translate

_SPELLINGS = {"FP8E4M3": "f8E4M3FN", "FP8E5M2": "f8E5M2", "UINT8": "ui8", "UINT16": "ui16", "BOOL": "i8"}


def _element(dtype: str) -> str:
    return _SPELLINGS.get(dtype, DTYPES[dtype].short)


def _type(shape: tuple[int, ...], dtype: str) -> str:
    return f"tensor<{'x'.join([*map(str, shape), _element(dtype)])}>"


def _dense(values: Array, dtype: str) -> str:
    if DTYPES[dtype].bits in (4, 48):  # whose layout in a blob MLIR does not document
        return str(values.tolist())
    return f'"0x{values.tobytes().hex().upper()}"'


def function(
    case: Case, templates: Templates, symbol: str = "main", variables: tuple[str, ...] = ("input",)
) -> str:
    """A TOSA 1.0 case as one function, whose arguments are the operands in `variables`."""
    types = {name: _type(values.shape, case.dtypes[name]) for name, values in case.inputs.items()}
    operands = [*case.inputs, *["input"] * case.surplus_inputs][: len(case.inputs) + case.surplus_inputs]
    return templates.render(
        "tosa.mlir.j2",
        name=case.name,
        symbol=symbol,
        op=case.op.lower(),
        types=types,
        variables=variables,
        constants={k: _dense(v, case.dtypes[k]) for k, v in case.inputs.items() if k not in variables},
        operands=operands,
        lists={key: value for key, value in case.attrs.items() if isinstance(value, tuple)},
        acc_type=_element(case.attrs["acc_type"]),
        local_bound=case.attrs["local_bound"],
        result=_type(case.output_shape, case.dtypes["output"]),
        results=1 + case.surplus_outputs,
    )


def render(test: Stored, templates: Templates, part: str) -> Piece:
    case = translate(test.case, "tosa")  # the dialect is TOSA 1.0
    files = {
        "test.mlir": function(case, templates).encode(),
        "input-0.npy": tensors.npy(case.x, DTYPES[case.dtypes["input"]]),
    }
    if (output := test.output) is not None:
        files["expected-0.npy"] = tensors.npy(output, DTYPES[case.dtypes["output"]])
    folder = f"mlir/{safe_name(case.name)}"
    return Piece(folder, {f"{folder}/{name}": data for name, data in files.items()})
