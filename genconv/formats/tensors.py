"""Tensor data in files: checked numbers, TOSA's packed bytes, and .npy."""

import io
from math import prod
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np

from genconv.dtypes import BF16, FP8E5M2, INT4, INT48, UINT8, Array, DType
from genconv.errors import BadFile
from genconv.formats.jsontext import expect, read_bytes, read_json


def numbers(values: Any, dtype: DType | None, place: str) -> Array:
    """Numbers, or their spellings, as this type or as float64. Floats are rounded; integers must fit."""
    try:
        if isinstance(values, list) and None in values:
            raise ValueError("null")
        with np.errstate(invalid="ignore"):
            array = np.asarray(values, np.float64)  # holds every type here exactly
    except (ValueError, TypeError, OverflowError) as error:
        raise BadFile(f"{place}: not a list of numbers ({str(error)[:80]})") from None
    if dtype is None or dtype.is_float:
        return dtype.round(array) if dtype else array
    low = -8 if dtype is INT4 else dtype.low  # -8 can be stored, and makes the test unpredictable
    bad = ~((array >= low) & (array <= dtype.high) & (array == np.floor(array)))
    if bad.any():
        raise BadFile(
            f"{place}: element {bad.argmax()} is {array.flat[bad.argmax()]:.15g}, which is not {dtype}"
        )
    return array.astype(dtype.numpy)


def pack(values: Array, dtype: DType, modern: bool) -> bytes:
    """A TOSA constant's bytes."""
    flat = values.reshape(-1)
    if dtype is INT4:
        nibbles = np.zeros(len(flat) + len(flat) % 2, np.uint8)
        nibbles[: len(flat)] = flat & 15
        return (nibbles[::2] | nibbles[1::2] << 4).tobytes()
    if dtype is INT48:
        return flat.view(np.uint8).reshape(-1, 8)[:, :6].tobytes()
    return (flat.astype(np.float32) if dtype is BF16 and not modern else flat).tobytes()


def unpack(data: bytes, dtype: DType, shape: tuple[int, ...], modern: bool, place: str) -> Array:
    count, wide = prod(shape), dtype is BF16 and not modern
    needed = -(-count * (32 if wide else dtype.bits) // 8)
    # Serialisers pad the end to a multiple of 8. More than that means that shape and data disagree.
    if not needed <= len(data) < needed + 8:
        raise BadFile(f"{place}: {dtype} {list(shape)} takes {needed} bytes, but there are {len(data)}")
    raw = np.frombuffer(data, np.uint8, needed)
    if dtype is INT4:
        values = (np.stack([raw << 4, raw], axis=1).view(np.int8) >> 4).ravel()[:count]
    elif dtype is INT48:
        padded = np.zeros((count, 8), np.uint8)
        padded[:, 2:] = raw.reshape(-1, 6)
        values = padded.view(np.int64) >> 16
    else:
        values = numbers(raw.view(np.float32), dtype, place) if wide else raw.view(dtype.numpy)
    return values.reshape(shape)


def npy(values: Array, dtype: DType, modern: bool = True) -> bytes:
    """A .npy file as Arm's tools of that time read it. Before 1.0 they widened small types to 32 bits."""
    if not modern and (dtype is BF16 or (not dtype.is_float and dtype.bits < 32)):
        values = values.astype(np.float32 if dtype is BF16 else np.int32)
    stream = io.BytesIO()
    np.save(stream, np.asarray(values.view(np.uint8) if dtype is FP8E5M2 else values, order="C"))
    return stream.getvalue()


def read_tensor(path: Path, dtype: DType, shape: tuple[int, ...]) -> Array:
    """A .npy file, or the conformance suite's JSON form of one."""
    if path.suffix == ".json":
        document = expect(read_json(path), dict, str(path))
        held = UINT8 if document.get("type") == "uint8" and dtype.bits == 8 and dtype.is_float else dtype
        values = numbers(expect(document.get("data"), list, f"{path}: data"), held, f"{path}: data")
    else:
        values = read_npy(path)
    if values.shape != shape:
        raise BadFile(f"{path}: holds the shape {list(values.shape)}, but the graph declares {list(shape)}")
    return typed(values, dtype, str(path))


def typed(values: Array, dtype: DType, place: str) -> Array:
    """An array from a .npy file as this type. Types that numpy lacks are stored as their bits."""
    if values.dtype == dtype.numpy and dtype.bits == 8 * values.itemsize:
        return values
    if dtype.is_float and values.dtype.kind in "uV" and values.itemsize == dtype.numpy.itemsize:
        return values.view(dtype.numpy)
    if values.dtype.kind == "V":
        raise BadFile(f"{place}: holds raw {values.itemsize}-byte values, not {dtype}")
    return numbers(values, dtype, place)


def read_npy(path: Path) -> Array:
    """Unlike `np.load`, this allocates nothing on the word of the header. It never unpickles."""
    raw = read_bytes(path)
    stream = io.BytesIO(raw)
    try:
        old = np.lib.format.read_magic(stream) == (1, 0)  # type: ignore[no-untyped-call]
        header = np.lib.format.read_array_header_1_0 if old else np.lib.format.read_array_header_2_0
        shape, fortran, holder = header(stream)  # type: ignore[no-untyped-call]
        if holder.kind not in "biufV" or holder.fields or holder.subdtype or min(shape, default=0) < 0:
            raise ValueError(f"it holds {holder}, not numbers")
        if len(raw) - stream.tell() < prod(shape) * holder.itemsize:
            raise ValueError(f"it ends at byte {len(raw)}, before the end of its {list(shape)} array")
        values = np.frombuffer(raw, holder, prod(shape), stream.tell())
        return values.reshape(shape, order="F" if fortran else "C")
    except (ValueError, TypeError, SyntaxError, TokenError, OverflowError) as error:
        raise BadFile(f"{path}: not a usable .npy file: {error}") from None
