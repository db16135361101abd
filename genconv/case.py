"""One convolution test, valid or not, exactly as its specification spells it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from hashlib import sha256
from typing import Any, NamedTuple

import numpy as np

from genconv.dtypes import DTYPES, Array, DType
from genconv.operators import OPERATORS, Operator, Signature, Types


class Accuracy(NamedTuple):
    """What a TOSA float test says of its own dot-product check. `None` means the spec's value."""

    data_set: int | None = None
    ksb: int | None = None
    abs_bound: float | None = None
    variance_bound: float | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Case:
    """What a kernel is given. It never holds the expected output. Equality ignores name and pattern."""

    name: str
    op: str
    inputs: Mapping[str, Array]
    attrs: Mapping[str, Any]
    dtypes: Mapping[str, str]
    output_shape: tuple[int, ...]
    version: str | None = None  # of TOSA; None for ONNX
    surplus_inputs: int = 0  # TOSA: how many operands and results the operator lists beyond the right number
    surplus_outputs: int = 0
    accuracy: Accuracy = field(default=Accuracy())
    pattern: str = ""  # the recipe that filled a generated case

    @property
    def operator(self) -> Operator:
        return OPERATORS[self.op]

    @property
    def x(self) -> Array:
        return self.inputs[self.operator.x]

    @property
    def w(self) -> Array:
        return self.inputs[self.operator.w]

    @property
    def has_wrong_lists(self) -> bool:
        """Whether it lists too many or too few operands or results, which only a graph can show."""
        return bool(self.surplus_inputs or self.surplus_outputs)

    @property
    def signature(self) -> Signature:
        op, dtypes = self.operator, self.dtypes
        return _signature(
            op, dtypes[op.x], dtypes[op.w], self.attrs.get("acc_type"), dtypes[op.y], self.version
        )

    def with_attrs(self, **attrs: Any) -> "Case":
        """A copy with these attributes set, or removed where the value is None."""
        return replace(self, attrs={k: v for k, v in {**self.attrs, **attrs}.items() if v is not None})

    def with_input(self, name: str, values: Array, dtype: DType | None = None) -> "Case":
        """A copy with one operand replaced or added."""
        dtype = dtype or DTYPES[self.dtypes[name]]
        inputs = {**self.inputs, name: frozen(values, dtype)}
        ordered = {key: inputs[key] for key in self.operator.inputs if key in inputs}
        return replace(self, inputs=ordered, dtypes={**self.dtypes, name: dtype.name})

    def digest(self) -> bytes:
        """A hash of the content, the same on every machine."""
        facts = (self.op, self.version, self.output_shape, self.surplus_inputs, self.surplus_outputs)
        shapes = sorted((name, array.shape) for name, array in self.inputs.items())
        state = sha256(
            repr((facts, shapes, sorted(self.attrs.items()), sorted(self.dtypes.items()))).encode()
        )
        for name, _ in shapes:
            state.update(self.inputs[name].tobytes())
        return state.digest()[:16]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Case) and self.digest() == other.digest()

    def __hash__(self) -> int:
        return hash(self.digest())

    def __repr__(self) -> str:
        operands = (
            f"{name}={self.dtypes[name]}{list(array.shape)}"
            + (f" {array.tolist()}" if array.size <= 8 else "")
            for name, array in self.inputs.items()
        )
        return f"<Case {self.op} {', '.join(operands)}, attrs={dict(self.attrs)}>"

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(repr(self))  # Hypothesis would otherwise print every element of every array


@cache
def _signature(op: Operator, x: str, w: str, acc: str | None, y: str, version: str | None) -> Signature:
    acc = acc or (y if DTYPES[y].is_float else "INT32")
    return Signature(op, Types(DTYPES[x], DTYPES[w], DTYPES[acc], DTYPES[y]), version)


def frozen(values: Array, dtype: DType) -> Array:
    """A read-only, row-major view or copy of `values`, as cases hold them."""
    array = np.asarray(values, dtype=dtype.numpy, order="C").view()
    array.setflags(write=False)
    return array
