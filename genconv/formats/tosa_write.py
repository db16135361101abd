"""Writing a TOSA test folder, in any version."""

import json
from functools import cache
from typing import Any, NamedTuple

import orjson

from genconv.case import Case
from genconv.dtypes import DTYPES
from genconv.formats import tensors, tosa_binary
from genconv.formats.rendering import Templates
from genconv.formats.stored import Piece, Stored, safe_name
from genconv.formats.tosa_schema import Graph, attribute_table, tables
from genconv.lowering import kernel_shape
from genconv.naming import dims
from genconv.oracles.bounds import ksb
from genconv.versions import Version, tosa_version

EXPECTED = "expected-0.npy"
RESULT = "ref-result-0.npy"
NO_DATA_SET = -1
_EXTENSIONS = {"INT4", "INT16", "BF16", "FP8E4M3", "FP8E5M2"}


class Source(NamedTuple):
    """A graph, and how it binds the operator's operands."""

    graph: Graph
    variables: dict[str, str]  # graph input -> operand name
    result: str
    desc: dict[str, Any] | None = None


@cache
def _tensor_tail(version: Version) -> Graph:
    return {f.name: f.default for f in tables(version)["Tensor"] if f.name in version.tensor_fields}


def graph_of(case: Case) -> Source:
    """The graph of a case, with the input as its one variable and names as Arm's generator gives them."""
    op, version = case.operator, tosa_version(case.version)
    modern, tail = version.modern, _tensor_tail(version)
    constants = {
        f"const-{i + (not modern)}": name for i, name in enumerate(op.inputs[1 : 5 if modern else 3])
    }

    def tensor(name: str, shape: tuple[int, ...], dtype: str, data: bytes | None) -> Graph:
        stored = {} if data is None and not modern else {"data": data or b""}
        return {"name": name, "shape": shape, "type": dtype, **stored, **tail}

    declared = [tensor("input-0", case.x.shape, case.dtypes["input"], None)]
    for name, operand in constants.items():
        values, dtype = case.inputs[operand], case.dtypes[operand]
        declared.append(tensor(name, values.shape, dtype, tensors.pack(values, DTYPES[dtype], modern)))
    declared.append(tensor("result-0", case.output_shape, case.dtypes["output"], None))

    table = attribute_table(op, version)
    known = {**case.attrs, "output_shape": case.output_shape, "accum_dtype": case.attrs["acc_type"]}
    if not modern:
        known |= {name: int(case.inputs[name].item()) for name in (op.x_zp, op.w_zp)}
    const = {"attribute_type": "ConstAttribute", "attribute": {}} if modern else {"attribute_type": "NONE"}
    operators: list[Graph] = [
        {"op": "CONST", **const, "inputs": (), "outputs": (name,)} for name in constants
    ]
    operators.append(
        {
            "op": op.name,
            "attribute_type": table,
            "attribute": {field.name: known[field.name] for field in tables(version)[table]},
            "inputs": _listed(("input-0", *constants), case.surplus_inputs, "eiDummyInput"),
            "outputs": _listed(("result-0",), case.surplus_outputs, "eiDummyOutput"),
        }
    )
    block = {
        "name": "main",
        "operators": operators,
        "tensors": declared,
        "inputs": ("input-0",),
        "outputs": ("result-0",),
    }
    blocks = {"blocks": [block | {"shapes": []} if modern else block]}
    number = dict(zip(("_major", "_minor", "_patch"), version.number, strict=True)) | {"_draft": False}
    graph = {"version": number, **({"regions": [{"name": "main", **blocks}]} if version.regions else blocks)}
    return Source(graph, {"input-0": "input"}, "result-0")


def _listed(names: tuple[str, ...], surplus: int, dummy: str) -> tuple[str, ...]:
    return names[: len(names) + surplus] + (dummy,) * surplus


def files(test: Stored, templates: Templates, with_output: bool = True) -> dict[str, bytes]:
    case, version = test.case, tosa_version(test.case.version)
    source = test.source or graph_of(case)
    text = templates.render("tosa.json.j2", graph=source.graph)
    # flatc ends its text with a newline. The published 0.x tests have none.
    result = {"test.json": (text if version.modern else text.removesuffix("\n")).encode()}
    if version.modern:
        result["test.tosa"] = tosa_binary.encode(source.graph)
    inputs = [f"input-{i}.npy" for i in range(len(source.variables))]
    for name, operand in zip(inputs, source.variables.values(), strict=True):
        result[name] = tensors.npy(case.inputs[operand], DTYPES[case.dtypes[operand]], version.modern)
    if with_output and (output := test.output) is not None:
        result[EXPECTED] = tensors.npy(output, DTYPES[case.dtypes["output"]], version.modern)
    desc = {
        "tosa_file": "test.tosa" if version.modern else "test.json",
        "ifm_name": list(source.variables),
        "ifm_file": inputs,
        "ofm_name": [source.result],
        "ofm_file": [RESULT],
    }
    kept = _description(test, source.result) if source.desc is None else source.desc
    desc |= {key: value for key, value in kept.items() if key not in (*desc, "expected_result_file")}
    if source.desc is None:
        result["desc.json"] = orjson.dumps(desc, option=orjson.OPT_INDENT_2) + b"\n"
    else:  # someone else's may hold any JSON, and orjson writes no huge integer
        result["desc.json"] = json.dumps(desc, indent=2).encode() + b"\n"
    return result


def _description(test: Stored, result: str) -> dict[str, Any]:
    case, errorif = test.case, test.errorif
    types = case.signature.types
    desc: dict[str, Any] = {"expected_failure": errorif is not None}
    if not tosa_version(case.version).modern:
        return desc
    desc |= {
        "version": "1.2",
        "test_requirements": {
            "profiles_supported": ["tosa-pro-fp" if types.x.is_float else "tosa-pro-int"],
            "bounds_file_required": types.y.is_float and not errorif,
            "extensions_required": [
                f"tosa-ext-{n.lower()}" for n in sorted({types.x.name, types.w.name} & _EXTENSIONS)
            ],
        },
        "test_details": {
            "operator": case.op,
            "accumulator_types": [types.acc.name],
            "output_types": [types.y.name],
            "output_shapes": [case.output_shape],
        },
    }
    if errorif:
        desc["test_details"]["ERRORIF"] = errorif
        return desc
    check: dict[str, Any] = {"mode": "EXACT", "data_type": types.y.name, "shape": case.output_shape}
    if types.y.is_float:
        count, data_set = ksb(test.truth.conv.taps, types), case.accuracy.data_set
        # tosa_verify always runs its variance test, which only the spec's data sets are sure to pass.
        # For other data it gets the one limit that the per-element bound already implies.
        variance = 4 * count**2 if data_set is None else 1.6 * count
        info = {"s": NO_DATA_SET if data_set is None else data_set, "ksb": count, "abs_bound": 2 * count}
        check |= {"mode": "DOT_PRODUCT", "dot_product_info": info | {"variance_error_bound": variance}}
    return desc | {"meta": {"compliance": {"version": "1.2", "tensors": {result: check}}}}


def render(test: Stored, templates: Templates, part: str) -> Piece:
    case = test.case
    group = f"{case.op.lower()}_{dims(kernel_shape(case))}"
    folder = f"tosa-{case.version}/operators/tensor/{group}/{safe_name(case.name)}"
    return Piece(folder, {f"{folder}/{name}": data for name, data in files(test, templates).items()})
