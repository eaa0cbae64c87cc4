"""Decoding the ids of a layer or of a chunk."""

import array
import base64
import binascii
import sys
import zlib
from typing import Any

import msgspec
import numpy as np

from covey.tilemap.chunks import Ids

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_PIECE = 1 << 20  # Python's own ints take far more room than their text.


def decode_ids(data: Any, encoding: str, compression: str, width: int, height: int) -> Ids:
    count = width * height
    if isinstance(data, list):
        ids = _from_numbers(data)
    elif not isinstance(data, str):
        raise ValueError("It has no tile data.")
    elif encoding == "csv":
        ids = _from_csv(data)
    elif encoding == "base64":
        try:
            packed = base64.b64decode("".join(data.split()), validate=True)
        except (binascii.Error, ValueError) as error:
            raise ValueError(f"Its base64 is damaged: {error}.") from None
        raw = _decompressed(packed, compression, 4 * count + 4)
        ids = np.frombuffer(raw, "<u4", len(raw) // 4)
    else:
        raise ValueError(f"The encoding {encoding!r} is not supported. Choose CSV or base64.")
    if len(ids) != count:
        has = "more" if len(ids) > count else f"{len(ids):,}"
        raise ValueError(f"It is {width} x {height}, so it needs {count:,} tiles, but has {has}.")
    return ids.reshape(height, width)


def _from_csv(text: str) -> Ids:
    text, start, pieces = text.strip().removesuffix(","), 0, [np.zeros(0, np.uint32)]
    while start < len(text):
        stop = found if (found := text.find(",", start + _PIECE)) >= 0 else len(text)
        try:
            pieces.append(_from_numbers(msgspec.json.decode(f"[{text[start:stop]}]")))
        except msgspec.DecodeError:
            raise ValueError("Its CSV has something other than ids between commas.") from None
        start = stop + 1
    return np.concatenate(pieces)


def _from_numbers(numbers: list[Any]) -> Ids:
    try:
        return np.frombuffer(array.array("I", numbers), np.uint32)
    except (TypeError, OverflowError):  # Whole numbers may be written as 1.0.
        return np.fromiter(map(_checked_id, numbers), np.uint32, len(numbers))


def _checked_id(number: Any) -> int:
    if not (isinstance(number, int | float) and 0 <= number < 1 << 32 and number % 1 == 0):
        raise ValueError(f"{number!r} is no tile id. Those go from 0 to 4294967295.")
    return int(number)


def _decompressed(packed: bytes, compression: str, most: int) -> bytes:
    """It stops at `most` bytes."""
    if not compression:
        return packed
    if compression not in ("zlib", "gzip", "zstd"):
        raise ValueError(
            f"The compression {compression!r} is not supported. Choose zlib, gzip or zstd."
        )
    decoder = zstd.ZstdDecompressor() if compression == "zstd" else zlib.decompressobj(32 + 15)
    try:
        raw = decoder.decompress(packed, most)
    except (zlib.error, zstd.ZstdError) as error:
        raise ValueError(f"Its {compression} data is damaged: {error}.") from None
    if len(raw) < most and not decoder.eof:
        raise ValueError(f"Its {compression} data is cut short.")
    return raw
