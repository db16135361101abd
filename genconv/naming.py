"""Test names, in the pattern of Arm's generator."""

from collections.abc import Iterable

from genconv.case import Case
from genconv.lowering import kernel_shape
from genconv.versions import tosa_version


def dims(values: Iterable[int]) -> str:
    return "x".join(map(str, values))


def descriptive_name(case: Case, errorif: str | None = None) -> str:
    """Says nothing of the data, so callers add a suffix to make it unique."""
    op, types, _ = case.signature
    parts = [op.name.lower(), dims(kernel_shape(case)) or "0"]
    if errorif:
        parts += ["ERRORIF", errorif]
    parts += [dims(case.x.shape), f"{types.x.short}x{types.w.short}"]
    return "_".join(parts + (_tosa_parts(case) if op.tosa else _onnx_parts(case)))


def _tosa_parts(case: Case) -> list[str]:
    (op, types, _), attrs, version = case.signature, case.attrs, tosa_version(case.version)
    lists = {"st": attrs["stride"], "pad": attrs[op.pad]}
    if not op.transposed:
        lists["dilat"] = attrs["dilation"]
    joint = "x" if version.joined_names and max(sum(lists.values(), (0,))) > 9 else ""
    parts = [f"acc{types.acc.short}", *(key + joint.join(map(str, values)) for key, values in lists.items())]
    if op.transposed:
        parts.append(f"os{dims(case.output_shape)}")
    if version.modern:
        parts.append(f"lclbnd{attrs['local_bound']:d}")
    if case.accuracy.data_set is not None:
        parts.append(f"s{case.accuracy.data_set}")
    return parts


def _onnx_parts(case: Case) -> list[str]:
    attrs = case.attrs
    lists = {
        "strides": "st",
        "pads": "pad",
        "dilations": "dilat",
        "output_padding": "op",
        "output_shape": "os",
    }
    parts = [short + dims(attrs[key]) for key, short in lists.items() if key in attrs]
    if attrs.get("group", 1) != 1:
        parts.append(f"g{attrs['group']}")
    if "auto_pad" in attrs:
        parts.append("".join(filter(str.isalpha, attrs["auto_pad"].lower())))
    return parts
