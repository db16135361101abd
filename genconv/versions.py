"""How the TOSA versions differ, as data. Strategies, rules, readers and the writer all consult this table."""

from dataclasses import dataclass, replace

from genconv.dtypes import BF16, FP8E4M3, FP8E5M2, FP16, FP32, INT4, INT8, INT16, INT32, INT48
from genconv.operators import Operator, Types


@dataclass(frozen=True, eq=False)
class Version:
    name: str
    number: tuple[int, int, int]
    types: tuple[Types, ...]
    dtypes: tuple[str, ...]  # the schema's DType enum, in order
    regions: bool = False  # blocks sit inside regions
    accumulator_field: str = ""  # without one, the accumulator is the output type
    broadcast_bias: bool = False
    joined_names: bool = False  # test names join numbers with "x" once one of them exceeds 9
    tensor_fields: tuple[str, ...] = ()  # the scalars that follow `data`
    # 1.0 made zero points operands, gave each operator its own attribute table with `local_bound`,
    # dropped `output_shape`, and stores BF16 in two bytes and .npy files in their own type.
    modern: bool = False


_SHARED = (
    Types(INT8, INT8, INT32, INT32),
    Types(INT8, INT4, INT32, INT32),
    Types(INT16, INT8, INT48, INT48),
    Types(FP32, FP32, FP32, FP32),
    Types(FP16, FP16, FP16, FP16),
)
_V050 = Version(
    "0.50",
    (0, 50, 0),
    (*_SHARED, Types(FP16, FP16, FP32, FP32), Types(BF16, BF16, FP32, FP32)),
    ("UNKNOWN", "BOOL", "UINT8", "INT4", "INT8", "INT16", "INT32", "INT48", "FP32", "UINT16", "FP16", "BF16"),
    accumulator_field="accum_dtype",
)
_V060 = replace(_V050, name="0.60", number=(0, 60, 0), regions=True, accumulator_field="")
_V070 = replace(_V060, name="0.70", number=(0, 70, 0))
_V080 = replace(
    _V070,
    name="0.80",
    number=(0, 80, 0),
    broadcast_bias=True,
    joined_names=True,
    tensor_fields=("variable", "is_unranked"),
)
_V100 = replace(
    _V080,
    name="1.0",
    number=(1, 0, 0),
    types=(
        *_SHARED,
        Types(FP16, FP16, FP32, FP16),
        Types(BF16, BF16, FP32, BF16),
        Types(FP8E4M3, FP8E4M3, FP16, FP16),
        Types(FP8E5M2, FP8E5M2, FP16, FP16),
    ),
    dtypes=(
        "UNKNOWN",
        "BOOL",
        "INT4",
        "INT8",
        "INT16",
        "INT32",
        "INT48",
        "FP32",
        "FP16",
        "BF16",
        "SHAPE",
        "FP8E4M3",
        "FP8E5M2",
    ),
    accumulator_field="acc_type",
    tensor_fields=(
        *_V080.tensor_fields,
        *("offset", "size", "scale_type", "block_shape", "scale_offset", "scale_size"),
    ),
    modern=True,
)

VERSIONS = {version.name: version for version in (_V050, _V060, _V070, _V080, _V100)}
LATEST = _V100.name
LEVEL_8K = 8192  # the largest dilated kernel, stride and pad of TOSA's level 8K


def tosa_version(name: str | None) -> Version:
    return VERSIONS[name or LATEST]


def allowed_types(op: Operator, version: str | None) -> tuple[Types, ...]:
    return tosa_version(version).types if op.tosa else op.types
