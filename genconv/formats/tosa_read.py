"""Reading a TOSA test: its graph, as text or binary, and the files beside it."""

import os
import re
from pathlib import Path
from typing import Any

import numpy as np

from genconv import limits
from genconv.case import Accuracy, Case, frozen
from genconv.dtypes import DTYPES, INT4, INT8, Array, DType
from genconv.errors import BadFile, Inexpressible
from genconv.formats import tensors, tosa_binary
from genconv.formats.jsontext import expect, read_bytes, read_json
from genconv.formats.stored import Claim, Stored, Unread, check_work
from genconv.formats.tosa_schema import Graph, attribute_table, normalise
from genconv.formats.tosa_write import EXPECTED, Source
from genconv.noise import Noise
from genconv.operators import OPERATORS, Operator
from genconv.versions import VERSIONS, Version

_ARM_NAME = re.compile(r"[a-z_]*conv[23]d_[0-9x]+_(?:ERRORIF_([A-Za-z]+)_)?[0-9x]+_\w+_st[-0-9x]+_pad.*")


class _NotConvolution(Exception):
    pass


def read(path: Path, document: Any = None) -> Stored | Unread:
    """The test whose graph is in `path`. `document` is that file's JSON, if it is parsed already."""
    try:
        graph, version = _graph(path, document)
        twin = path.with_suffix(".json" if document is None else ".tosa")
        if version.modern and twin != path and twin.exists():
            other, _ = _graph(twin, read_json(twin) if document is None else None)
            if place := _difference(graph, other, ""):
                raise BadFile(f"{path}: {place} differs from {twin.name}, which should hold the same graph")
        return _Folder(path, graph, version).test()
    except _NotConvolution as other_operator:
        return Unread("other", str(path), str(other_operator))
    except Inexpressible as reason:
        return Unread("skipped", str(path), str(reason))


def _graph(path: Path, document: Any) -> tuple[Graph, Version]:
    raw = read_bytes(path) if document is None else b""
    try:
        if document is None:
            document = tosa_binary.decode(raw)
            if document.get("version", {}).get("_major") == 0:
                raise Inexpressible("only the test.json of a TOSA 0.x test can be read, not its binary")
        names = [operator.get("op") for operator in _items(_block(document), "operators")]
        work = [str(name) for name in names if name != "CONST"]
        if not names or None in names:
            raise BadFile("operators: the graph has no operator, or one without an `op`")
        if len(work) != 1 or work[0] not in OPERATORS or not OPERATORS[work[0]].tosa:
            raise _NotConvolution(", ".join(dict.fromkeys(work)) or "CONST")
        version = _version(document)
        return normalise(document, version), version
    except BadFile as error:
        raise BadFile(f"{path}: {error}") from None


def _items(table: Graph, key: str) -> list[Graph]:
    return [expect(item, dict, f"{key}[{i}]") for i, item in enumerate(expect(table.get(key), list, key))]


def _block(graph: Graph) -> Graph:
    """The graph's first block. Only control flow needs more."""
    holders = _items(graph, "regions") if "regions" in graph else [graph]
    blocks = [block for holder in holders for block in _items(holder, "blocks")]
    if not blocks:
        raise BadFile("blocks: the graph has no block")
    if len(blocks) > 1:
        raise _NotConvolution("control flow")
    return blocks[0]


def _version(graph: Graph) -> Version:
    stated = expect(graph.get("version"), dict, "version")
    # Up to 0.60 the defaults were the version itself, so a file may state nothing.
    number = stated.get("_major", 0), stated.get("_minor", 60 if "regions" in graph else 50)
    major, minor = (expect(part, int, "version") for part in number)
    for version in VERSIONS.values():
        if version.number[:2] == (major, minor):
            return version
    raise Inexpressible(f"TOSA {major}.{minor} is not one of {', '.join(VERSIONS)}")


def _difference(a: Any, b: Any, place: str) -> str | None:
    if a == b:
        return None
    if isinstance(a, dict) and isinstance(b, dict):
        pairs = ((a.get(key) or None, b.get(key) or None, f"{place}.{key}".lstrip(".")) for key in a | b)
    elif isinstance(a, list) and isinstance(b, list) and len(a) == len(b):
        pairs = ((*pair, f"{place}[{i}]") for i, pair in enumerate(zip(a, b, strict=True)))
    else:
        return place
    return next(filter(None, (_difference(*pair) for pair in pairs)), None)


def beside(folder: Path, name: Any, place: str) -> Path:
    """The file that a name in a test refers to, which must be inside the test's folder."""
    path = folder / expect(name, str, place)
    plain = name == path.name and name != ".."
    if (
        "\0" in name
        or not name
        or not (plain or (path.name != ".." and path.parent.resolve().is_relative_to(folder.resolve())))
    ):
        raise BadFile(f"{place}: {name!r} is not a file inside the test's folder")
    return path


class _Folder:
    """Puts a graph together with desc.json and the data files."""

    def __init__(self, path: Path, graph: Graph, version: Version) -> None:
        self.path, self.graph, self.version, self.block = path, graph, version, _block(graph)
        self.desc_path = path.parent / "desc.json"
        self.desc: Graph | None = None
        if self.desc_path.exists():
            desc = expect(read_json(self.desc_path), dict, str(self.desc_path))
            named = beside(path.parent, desc.get("tosa_file"), f"{self.desc_path}: tosa_file")
            self.desc = desc if named.stem == path.stem or not named.exists() else None
        self.declared = {tensor.get("name"): tensor for tensor in self.block.get("tensors", ())}
        if len(self.declared) < len(self.block.get("tensors", ())):
            raise BadFile(f"{path}: tensors: two have the same name")
        self.variables: dict[str, str] = {}
        self.seeded: list[str] = []

    def test(self) -> Stored:
        operator = next(each for each in self.block["operators"] if each["op"] != "CONST")
        op, version = OPERATORS[operator["op"]], self.version
        if operator["attribute_type"] != attribute_table(op, version) or "attribute" not in operator:
            raise BadFile(f"{self.path}: {op} needs an attribute of type {attribute_table(op, version)}")
        attribute, listed, results = (
            operator["attribute"],
            operator.get("inputs", ()),
            operator.get("outputs", ()),
        )
        roles = op.inputs[: 5 if version.modern else 3]
        result = next(iter((*results, *self.block.get("outputs", ()), *list(self.declared)[-1:])), "")
        y_type, y_shape = self._declaration(result)
        # An operator that lists too few operands leaves the rest declared, in order.
        names = [*listed, *(name for name in self.declared if name not in (*listed, result))]
        if len(names) < len(roles) and len(listed) < 2:
            raise BadFile(f"{self.path}: {op} has no input and weight")
        inputs, dtypes = {}, {"output": y_type.name}
        for i, role in enumerate(op.inputs):
            if role in roles and i < len(names):
                dtype, values = self._operand(names[i], role)
            else:
                dtype = DTYPES[dtypes.get(role.removesuffix("_zp"), y_type.name)]
                values = self._attribute_zero_point(attribute.get(role, 0), dtype, role)
            inputs[role], dtypes[role] = frozen(values, dtype), dtype.name
        case = Case(
            self.path.absolute().parent.name if self.path.stem == "test" or self.desc else self.path.stem,
            op.name,
            inputs,
            self._attrs(op, attribute, y_type),
            dtypes,
            self._output_shape(attribute, y_shape),
            version.name,
            len(listed) - len(roles),
            len(results) - 1,
            self._accuracy(result),
        )
        check_work(case, str(self.path))
        expected = self._expected(y_type, y_shape)
        claims = self._claims(case.name) + ([] if expected is None else [Claim("its stored output", False)])
        source = Source(self.graph, self.variables, result, self.desc)
        return Stored(case, str(self.path), expected, tuple(claims), seeded=tuple(self.seeded), source=source)

    def _dtype(self, name: str, place: str) -> DType:
        if name not in DTYPES or name not in self.version.dtypes:
            raise BadFile(
                f"{self.path}: {place}: {name} is not a type of a TOSA {self.version.name} convolution"
            )
        return DTYPES[name]

    def _declaration(self, name: str) -> tuple[DType, tuple[int, ...]]:
        if name not in self.declared:
            raise BadFile(f"{self.path}: the operator uses the tensor {name!r}, which is not declared")
        tensor, place = self.declared[name], f"tensor {name!r}"
        if tensor.get("size") or tensor.get("is_unranked"):
            raise Inexpressible(f"{place} is unranked or stored outside the graph")
        limits.check_shape(tensor.get("shape", ()), f"{self.path}: {place}")
        return self._dtype(tensor["type"], place), tensor.get("shape", ())

    def _operand(self, name: str, role: str) -> tuple[DType, Array]:
        (dtype, shape), place = self._declaration(name), f"{self.path}: tensor {name!r}"
        if min(shape, default=0) < 0:
            raise BadFile(f"{place}: an operand cannot have the shape {list(shape)}")
        data = self.declared[name].get("data", b"")
        if name in self.block.get("inputs", ()):
            self.variables.setdefault(name, role)
            if path := self._input_file(name):
                return dtype, tensors.read_tensor(path, dtype, shape)
            if not data:
                self.seeded.append(role)
                return dtype, _seeded(dtype, shape, role)
        return dtype, tensors.unpack(data, dtype, shape, self.version.modern, place)

    def _attribute_zero_point(self, value: int, dtype: DType, role: str) -> Array:
        if dtype is INT8:
            return tensors.numbers([value], dtype, f"{self.path}: {role}")
        # Any other value than 0 is an error here, and must stay one in a type too narrow to hold it.
        most = 7 if dtype is INT4 else 127
        return np.array([min(abs(value), most) * (-1 if value < 0 and (dtype.low or dtype.is_float) else 1)])

    def _attrs(self, op: Operator, attribute: Graph, y_type: DType) -> dict[str, Any]:
        lists = (op.pad, "stride") if op.transposed else (op.pad, "stride", "dilation")
        acc = attribute.get(self.version.accumulator_field, "UNKNOWN")
        acc_type = y_type if acc == "UNKNOWN" and not self.version.modern else self._dtype(acc, "acc_type")
        attrs = {name: attribute.get(name, ()) for name in lists}
        return attrs | {"local_bound": attribute.get("local_bound", False), "acc_type": acc_type.name}

    def _output_shape(self, attribute: Graph, declared: tuple[int, ...]) -> tuple[int, ...]:
        """0.x states a transposed output's shape twice. Only a negative test may disagree with itself."""
        stated = attribute.get("output_shape", declared)
        if stated != declared and not any(
            claim.invalid for claim in self._claims(self.path.absolute().parent.name)
        ):
            raise BadFile(
                f"{self.path}: output_shape is {list(stated)}, but the result tensor is {list(declared)}"
            )
        return declared

    def _described(self, key: str) -> list[Any]:
        return expect((self.desc or {}).get(key, []), list, f"{self.desc_path}: {key}")

    def _data_file(self, name: Any, place: str) -> Path | None:
        path = beside(self.path.parent, name, place)
        return next((each for each in (path, path.with_suffix(".json")) if os.path.exists(each)), None)

    def _input_file(self, name: str) -> Path | None:
        files = dict(zip(map(str, self._described("ifm_name")), self._described("ifm_file"), strict=False))
        if name not in files:
            return (
                self._data_file(f"{name}.npy", str(self.path))
                if re.fullmatch(r"[\w-]+", name) and name != self.path.stem
                else None
            )
        path = self._data_file(files[name], f"{self.desc_path}: ifm_file")
        # Arm's runner makes inputs that have a `data_gen` when it needs them.
        if not path and "data_gen" not in self._table("meta"):
            raise BadFile(f"{self.desc_path}: ifm_file: {files[name]!r} is missing")
        return path

    def _expected(self, dtype: DType, shape: tuple[int, ...]) -> Array | None:
        place = f"{self.desc_path}: expected_result_file"
        named = self._described("expected_result_file")[:1]
        if named and not self._data_file(named[0], place) and not self._table().get("expected_failure"):
            raise BadFile(f"{place}: {named[0]!r} is missing")
        published = [f"Conformance-{Path(str(name)).name}" for name in self._described("ofm_file")[:1]]
        path = next(
            filter(None, (self._data_file(name, place) for name in (*named, EXPECTED, *published))), None
        )
        if path and self.seeded:
            raise BadFile(f"{path}: there is an expected output, but no file with the {self.seeded[0]}")
        return tensors.read_tensor(path, dtype, shape) if path else None

    def _table(self, *keys: str) -> Graph:
        table = self.desc or {}
        for key in keys:
            table = expect(table.get(key, {}), dict, f"{self.desc_path}: {key}")
        return table

    def _accuracy(self, result: str) -> Accuracy:
        info = self._table("meta", "compliance", "tensors", result, "dot_product_info")
        data_set = info.get("s") if info.get("s") in range(6) and not self.seeded else None
        limits_ = [info.get(key) for key in ("ksb", "abs_bound", "variance_error_bound")]
        if not all(value is None or (type(value) in (int, float) and 0 < value < 1e30) for value in limits_):
            raise BadFile(f"{self.desc_path}: dot_product_info: the bounds must be positive numbers")
        return Accuracy(data_set, *limits_)

    def _claims(self, name: str) -> list[Claim]:
        claims = []
        if named := _ARM_NAME.fullmatch(name):  # a folder that was renamed claims nothing
            claims.append(Claim("its name", bool(named[1]), named[1]))
        if "expected_failure" in self._table():
            invalid = expect(self._table()["expected_failure"], bool, f"{self.desc_path}: expected_failure")
            rule = self._table("test_details").get("ERRORIF")
            claims.append(Claim("desc.json", invalid, str(rule) if rule and invalid else None))
        return claims


def _seeded(dtype: DType, shape: tuple[int, ...], role: str) -> Array:
    if role.endswith("_zp"):
        return np.zeros(shape)
    noise = Noise(len(role))
    if dtype.is_float:
        return dtype.round(noise.signed(shape, 0.25))
    return noise.integers(shape, max(dtype.low, -(2**15)), min(dtype.high, 2**15 - 1))
