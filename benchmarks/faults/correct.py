"""Kernels that differ only where the specifications leave room. A verdict against one is a false alarm.

Each raises NotImplementedError on a case to which it adds nothing, and ValueError on an invalid one.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from math import prod

import numpy as np

from .case import STORAGE, TOSA_OPS, Array, Case, Kernel
from .dispatch import accumulate
from .lowering import in_layout_of, lower
from .problem import Problem
from .products import products
from .registers import extended, round_up
from .switchboard import Switchboard
from .winograd import winograd

# Sums along the first axis, rounding every step to the array's own type.
Order = Callable[[Array], Array]

_SMALLEST_NORMAL = {"FP16": 2.0**-14, "BF16": 2.0**-126, "FP32": 2.0**-126}
_FRACTION_BITS = {"FP16": 10, "BF16": 7, "FP32": 23}


def _only_if(applies: object) -> None:
    if not applies:
        raise NotImplementedError("this variant does not apply to the case")


def _sequential(terms: Array) -> Array:
    # Unlike sum, accumulate neither reorders nor keeps a wider running total.
    total: Array = np.add.accumulate(terms, axis=0)[-1]
    return total


def _reversed(terms: Array) -> Array:
    return _sequential(terms[::-1])


def _pairwise(terms: Array) -> Array:
    while len(terms) > 1:
        terms = extended(terms, 0, round_up(len(terms), 2))
        terms = terms[0::2] + terms[1::2]
    return _sequential(terms)


def _in_lanes(lanes: int, terms: Array) -> Array:
    whole = extended(terms, 0, round_up(len(terms), lanes))
    return _pairwise(_sequential(whole.reshape(-1, lanes, *terms.shape[1:])))


def _in_blocks(block: int, terms: Array) -> Array:
    whole = extended(terms, 0, round_up(len(terms), block))
    return _sequential(_in_lanes(4, whole.reshape(-1, block, *terms.shape[1:]).swapaxes(0, 1)))


def _with_bias(sums: Array, p: Problem) -> Array:
    output = STORAGE[p.out_type]
    if p.bias is None:
        return sums.astype(output)
    # TOSA casts the sum to the output type first, and so rounds twice.
    sums = sums.astype(output) if p.acc_type else sums
    return (sums.astype(np.float32) + p.bias.astype(np.float32)).astype(output)


def _summed(order: Order, _: Case, p: Problem) -> Array:
    """In TOSA's accumulator type, and in fp32 for ONNX."""
    _only_if(not p.integer)
    return _with_bias(order(products(p).astype(STORAGE[p.acc_type or "FP32"])), p)


def _summed_in_fp16(order: Order, _: Case, p: Problem) -> Array:
    _only_if((p.acc_type or p.x_type) == "FP16")
    return _with_bias(order(products(p).astype(np.float16)), p)


def _flushing(case: Case, p: Problem) -> Array:
    _only_if(p.x_type in _SMALLEST_NORMAL)
    smallest = _SMALLEST_NORMAL[p.x_type]

    def flush(values: Array) -> Array:
        return np.where(abs(values) < smallest, np.copysign(0, values), values)

    bias = None if p.bias is None else flush(p.bias)
    return _summed(_sequential, case, replace(p, x=flush(p.x), w=flush(p.w), bias=bias))


def _winograd(case: Case, p: Problem) -> Array:
    _only_if(not p.integer and not p.transposed and not case.attrs.get("local_bound"))
    _only_if(p.kernel == (3, 3) and p.strides == (1, 1) and p.undilated and p.x.size and p.w.size)
    sums = winograd(p)
    # The transforms spread Inf and NaN over a tile, and can overflow where the direct sum does not.
    _only_if(np.isfinite(sums).all())
    if case.op in TOSA_OPS:
        _only_if(_within_tosa_bound(sums, p))
    return _with_bias(sums, p)


def _within_tosa_bound(sums: Array, p: Problem) -> bool:
    """TOSA's bound omits weights over padding, whose rounding Winograd still feels, so it can be missed."""
    on = Switchboard()
    bound = accumulate(replace(p, x=np.full_like(p.x, abs(p.x).max()), w=abs(p.w)), on)
    # At most half of what the rule allows, which leaves the rest for the cast and the bias.
    units = prod(p.w.shape[2:]) + 1 if p.out_type == "FP32" else 2
    unit = bound * 2.0 ** (-1 - _FRACTION_BITS[p.out_type])
    return bool((abs(sums - accumulate(p, on)) <= units * unit).all())


def _requantised(rounding: Callable[[Array, int], Array], _: Case, p: Problem) -> Array:
    q = p.requantisation
    if q is None:
        raise NotImplementedError("only QLinearConv requantises")
    product = np.float32(q.x_scale) * q.w_scale.astype(np.float32)
    multiplier = product / np.float32(q.y_scale)
    # Outside fp32's normal range the error is no longer one of rounding near a tie.
    scales = abs(np.concatenate([product, multiplier]))
    _only_if((np.isfinite(scales) & (scales >= np.finfo(np.float32).smallest_normal)).all())
    sums = accumulate(p, Switchboard()) + (0 if p.bias is None else p.bias)
    limits = np.iinfo(STORAGE[p.out_type])
    steps = rounding(sums.astype(np.float32) * multiplier, q.y_zero)
    return steps.clip(limits.min, limits.max).astype(STORAGE[p.out_type])


def _kernel(compute: Callable[[Case, Problem], Array]) -> Kernel:
    def run(case: Case) -> Array:
        with np.errstate(all="ignore"):
            on = Switchboard()
            return in_layout_of(case, compute(case, lower(case, on)))

    return run


_TIE_RULES: dict[str, Callable[[Array, int], Array]] = {
    "half_even": lambda real, zero: np.rint(real) + zero,
    "half_away": lambda real, zero: np.trunc(real + np.copysign(np.float32(0.5), real)) + zero,
    "half_up": lambda real, zero: np.floor(real + 0.5) + zero,
    "zero_point_first": lambda real, zero: np.rint(real + zero),
}

CORRECT: dict[str, Kernel] = {
    "sequential": _kernel(partial(_summed, _sequential)),
    "reversed": _kernel(partial(_summed, _reversed)),
    "pairwise": _kernel(partial(_summed, _pairwise)),
    "8_lanes": _kernel(partial(_summed, partial(_in_lanes, 8))),
    "blocks_of_32_in_4_lanes": _kernel(partial(_summed, partial(_in_blocks, 32))),
    "fp16_sequential": _kernel(partial(_summed_in_fp16, _sequential)),
    "fp16_8_lanes": _kernel(partial(_summed_in_fp16, partial(_in_lanes, 8))),
    "flush_subnormals": _kernel(_flushing),
    "winograd": _kernel(_winograd),
    **{f"requantise_{name}": _kernel(partial(_requantised, rule)) for name, rule in _TIE_RULES.items()},
}
