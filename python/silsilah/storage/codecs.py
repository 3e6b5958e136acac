"""How artifacts are serialized. No format can hold code, so a shared cache is safe to read."""

import json
import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import polars as pl

if TYPE_CHECKING:
    from numpy.typing import NDArray

_ALIGNMENT_BYTES = 16

type Arrays = dict[str, NDArray[Any]]


class Codec(NamedTuple):
    """A pair of functions between a value and bytes."""

    encode: Callable[[Any], bytes]
    decode: Callable[[bytes], Any]


def _encode_frame(frame: pl.DataFrame) -> bytes:
    return frame.write_ipc(None, compression="lz4").getvalue()


def _encode_arrays(arrays: Arrays) -> bytes:
    """Return a line of JSON that describes the arrays, and then their aligned bytes."""
    header = json.dumps([(name, array.dtype.str, array.shape) for name, array in arrays.items()])
    parts = [f"{header}\n".encode(), *(array.tobytes() for array in arrays.values())]
    return b"".join(part.ljust(_align_size(len(part)), b"\0") for part in parts)


def _decode_arrays(payload: bytes) -> Arrays:
    """Return read-only views of `payload`. Copying an index would double its loading time."""
    import numpy as np

    header_size = payload.index(b"\n") + 1
    arrays: Arrays = {}
    offset = _align_size(header_size)
    for name, dtype, shape in json.loads(payload[:header_size]):
        arrays[name] = np.frombuffer(payload, dtype, math.prod(shape), offset).reshape(shape)
        offset += _align_size(arrays[name].nbytes)
    return arrays


def _align_size(size: int) -> int:
    return size + -size % _ALIGNMENT_BYTES


FRAME = Codec(_encode_frame, pl.read_ipc)
"""A Polars frame."""
UNCOMPRESSED_FRAME = Codec(lambda frame: frame.write_ipc(None).getvalue(), pl.read_ipc)
"""A Polars frame of mostly integers, which LZ4 compresses slowly."""
ARRAYS = Codec(_encode_arrays, _decode_arrays)
"""A dict of NumPy arrays of numbers or fixed-width strings."""
JSON = Codec(lambda value: json.dumps(value).encode(), json.loads)
"""A value that JSON round-trips: no tuples, and only strings as keys."""
