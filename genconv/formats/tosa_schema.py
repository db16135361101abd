"""The part of TOSA's flatbuffer schema that convolution tests use, and checking a parsed graph against it."""

from functools import cache
from typing import Any, NamedTuple

from genconv.errors import BadFile
from genconv.formats.jsontext import expect, int32, int32s
from genconv.operators import Operator
from genconv.versions import LATEST, VERSIONS, Version

Graph = dict[str, Any]

# In 1.0 an operator and its attribute table share a number.
OP_CODES = {"CONV2D": 3, "CONV3D": 4, "DEPTHWISE_CONV2D": 5, "TRANSPOSE_CONV2D": 10, "CONST": 67}
ATTRIBUTES = {name: "".join(map(str.capitalize, name.split("_"))) + "Attribute" for name in OP_CODES}


class Field(NamedTuple):
    name: str
    kind: str  # int, bool, an enum, string, bytes, ints, strings, a table, a [table], or the attribute union
    default: Any = None  # only scalars have one, and flatc prints it when they are absent


ENUMS = {
    "DType": dict(enumerate(VERSIONS[LATEST].dtypes)),
    "BlockShape": {0: "UNKNOWN"},
    "Op": {0: "UNKNOWN"} | {code: name for name, code in OP_CODES.items()},
    "Attribute": {0: "NONE"} | {code: ATTRIBUTES[name] for name, code in OP_CODES.items()},
}


def attribute_table(op: Operator, version: Version) -> str:
    if version.modern:
        return ATTRIBUTES[op.name]
    return "TransposeConvAttribute" if op.transposed else "ConvAttribute"


def _fields(text: str) -> tuple[Field, ...]:
    defaults = {"int": 0, "bool": False} | {name: values[0] for name, values in ENUMS.items()}
    return tuple(Field(name, kind, defaults.get(kind)) for name, kind in (f.split(":") for f in text.split()))


@cache
def tables(version: Version) -> dict[str, tuple[Field, ...]]:
    """Each table's fields in schema order, which for 1.0 is also their slot order in the binary."""
    numbers = version.number if version.number < (0, 70, 0) else (-1, -1, -1)
    tensor = _fields(
        "name:string shape:ints type:DType data:bytes variable:bool is_unranked:bool variable_name:string "
        "offset:int size:int scale_type:DType scale_data:bytes block_shape:BlockShape "
        "scale_offset:int scale_size:int"
    )
    if version.modern:
        tail = "local_bound:bool acc_type:DType"
        forward = dict.fromkeys(ATTRIBUTES.values(), _fields(f"pad:ints stride:ints dilation:ints {tail}"))
        attributes = forward | {
            "TransposeConv2dAttribute": _fields(f"out_pad:ints stride:ints {tail}"),
            "ConstAttribute": (),
        }
    else:
        tensor = tensor[: 4 + len(version.tensor_fields)]
        tail = (
            f"input_zp:int weight_zp:int {version.accumulator_field and version.accumulator_field + ':DType'}"
        )
        attributes = {
            "ConvAttribute": _fields(f"pad:ints stride:ints dilation:ints {tail}"),
            "TransposeConvAttribute": _fields(f"out_pad:ints stride:ints output_shape:ints {tail}"),
        }
    top = "regions:[Region]" if version.regions else "blocks:[Block]"
    return attributes | {
        "Graph": _fields(f"version:Version {top} software_version:Software compatibility:Compatibility"),
        "Version": (
            *(Field(name, "int", n) for name, n in zip(("_major", "_minor", "_patch"), numbers, strict=True)),
            Field("_draft", "bool", numbers[0] < 0),
        ),
        "Software": (
            *(Field(name, "int", -1) for name in ("_major", "_minor", "_micro")),
            Field("_modifier", "string"),
        ),
        "Compatibility": _fields("min_reader_version:Software features:int"),
        "Region": _fields("name:string blocks:[Block]"),
        "Block": _fields(
            "name:string operators:[Operator] tensors:[Tensor] inputs:strings outputs:strings shapes:[Shape]"
        ),
        "Operator": _fields(
            "op:Op attribute_type:Attribute attribute:union inputs:strings outputs:strings location:Location"
        ),
        "Location": _fields("text:string"),
        "Shape": _fields("name:string rank:int data:bytes"),
        "Tensor": tensor,
    }


def normalise(value: Any, version: Version, table: str = "Graph", place: str = "") -> Graph:
    """A table with every field checked, in schema order, and with scalars that were left out filled in."""
    value, fields, result = expect(value, dict, place), tables(version)[table], Graph()
    for name, kind, default in fields:
        if (item := value.get(name, default)) is not None:
            kind = result.get("attribute_type", "") if kind == "union" else kind
            result[name] = _checked(item, kind, version, f"{place}.{name}" if place else name)
    if unknown := value.keys() - {field.name for field in fields}:
        raise BadFile(f"{place or 'top level'}: TOSA {version.name} has no field {min(unknown)!r} here")
    return result


def _checked(item: Any, kind: str, version: Version, place: str) -> Any:
    if kind == "string" or kind in ENUMS:
        return expect(item, str, place)
    if kind == "int":
        return int32(item, place)
    if kind == "bool":
        return expect(item, bool, place)
    if kind == "ints":
        return int32s(item, place)
    if kind == "strings":
        return tuple([expect(name, str, place) for name in expect(item, list, place)])
    if kind == "bytes":
        try:
            return item if isinstance(item, bytes) else bytes(expect(item, list, place))
        except (TypeError, ValueError):
            raise BadFile(f"{place}: expected a list of bytes, each from 0 to 255") from None
    if kind.startswith("["):
        return [
            normalise(v, version, kind[1:-1], f"{place}[{i}]")
            for i, v in enumerate(expect(item, list, place))
        ]
    if kind == "NONE" and not item:
        return {}
    if kind not in tables(version):
        raise BadFile(f"{place}: TOSA {version.name} has no attribute type {kind!r} for this operator")
    return normalise(item, version, kind, place)
