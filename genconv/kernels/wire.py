"""Messages between genconv and its own kernel processes, which may run other Python and numpy releases."""

import io
import pickle
import socket
from struct import Struct
from typing import Any

import numpy as np

from genconv.dtypes import DTYPES, Array

_LENGTH = Struct("<Q")
_BY_NAME = {dtype.name: dtype.numpy for dtype in DTYPES.values()}
_NAMES = {holder: name for name, holder in _BY_NAME.items()}


def _array(dtype: str, shape: tuple[int, ...], data: bytes) -> Array:
    return np.frombuffer(data, _BY_NAME.get(dtype, dtype)).reshape(shape).copy()


class _Pickler(pickle.Pickler):
    dispatch_table = {  # noqa: RUF012
        np.ndarray: lambda a: (_array, (_NAMES.get(a.dtype) or a.dtype.str, a.shape, a.tobytes()))
    }


def send(channel: socket.socket, message: Any) -> None:
    stream = io.BytesIO(bytes(_LENGTH.size))
    stream.seek(_LENGTH.size)
    _Pickler(stream, 5).dump(message)
    data = stream.getbuffer()
    _LENGTH.pack_into(data, 0, len(data) - _LENGTH.size)
    channel.sendall(data)


def receive(channel: socket.socket) -> Any:
    """Raises EOFError if the other end is gone."""
    (size,) = _LENGTH.unpack(_exactly(channel, _LENGTH.size))
    return pickle.loads(_exactly(channel, size))


def _exactly(channel: socket.socket, size: int) -> bytearray:
    data = bytearray(size)
    view = memoryview(data)
    while view:
        if not (count := channel.recv_into(view)):
            raise EOFError
        view = view[count:]
    return data
