"""The frame of a .covey file: a prefix, a JSON header, columns, and a CRC-32 of all that."""

import json
import os
import stat
import struct
import zlib
from collections.abc import Iterator
from io import BufferedReader
from pathlib import Path
from typing import Any

import numpy as np

MAGIC = b"\x89COVEY\r\n"  # A transfer as text would change it.
VERSION = 2
LARGEST_HEADER = 32 << 20
LARGEST_FILE = 4 << 30
_PREFIX = struct.Struct("<8sIIQ")  # the magic, the version, the sizes of the header and the columns
_NUMBER = struct.Struct("<Q")
_CRC = struct.Struct("<I")
_SEAL = b',"crc":'  # The header's last key has a CRC-32 of all before it, and of the thumbnail.


class DamagedSaveError(Exception):
    """What is wrong with the file as a whole."""


class Packer:
    """Collects columns without copying them. Each starts at a multiple of 8 bytes."""

    def __init__(self) -> None:
        self._pieces: list[Any] = []
        self._size = 0
        self._thumbnail = b""

    def array(self, column: np.ndarray[Any, Any]) -> None:
        if column.dtype.kind == "b":  # A write through a view may have left another byte than 1.
            column = column.view(np.uint8) != 0
        little = np.ascontiguousarray(column, column.dtype.newbyteorder("<"))
        self._add(little.view(np.uint8))

    def json(self, plains: list[Any]) -> None:
        text = _dumped(plains)
        self._add(_NUMBER.pack(len(text)) + text)

    def put_first(self, thumbnail: bytes, shared: list[Any]) -> None:
        """A reader needs these before the other columns."""
        later, self._pieces = self._pieces, []
        self._add(thumbnail)
        self._thumbnail = thumbnail
        self.json(shared)
        self._pieces += later

    def pieces(self, header: dict[str, Any]) -> Iterator[Any]:
        text = _dumped(header)[:-1] + _SEAL
        text += b"%d}" % zlib.crc32(self._thumbnail, zlib.crc32(text))
        text += b" " * (-len(text) % 8)
        if len(text) > LARGEST_HEADER or len(text) + self._size > LARGEST_FILE:
            raise DamagedSaveError(_TOO_LARGE)
        return self._checked([_PREFIX.pack(MAGIC, VERSION, len(text), self._size), text])

    def _checked(self, first: list[bytes]) -> Iterator[Any]:
        crc = 0
        for piece in (*first, *self._pieces):
            crc = zlib.crc32(piece, crc)
            yield piece
        yield _CRC.pack(crc)

    def _add(self, data: Any) -> None:
        self._pieces += [data, bytes(-len(data) % 8)]
        self._size += len(data) + -len(data) % 8


def _dumped(plain: Any) -> bytes:
    return json.dumps(plain, separators=(",", ":"), allow_nan=False).encode()


_WRONG_CHECKSUM = "Its checksum is wrong, so it has been damaged or altered. Use a backup."
_TOO_LARGE = (
    f"A save may have {LARGEST_FILE >> 30} GiB, and {LARGEST_HEADER >> 20} MiB of that may "
    "describe its types and tables. This one has more."
)


class Unpacker:
    """Reads a file, once its sizes are known to be true. Raises DamagedSaveError or OSError."""

    def __init__(self, path: Path) -> None:
        with _opened(path) as file:
            prefix = file.read(_PREFIX.size)
            self.version, header_size, size = _checked_sizes(
                prefix, os.fstat(file.fileno()).st_size
            )
            data = np.empty(header_size + size + _CRC.size, np.uint8)
            if file.readinto(data.data) != len(data):
                raise DamagedSaveError("It was cut short while it was being read.")
        crc = zlib.crc32(data.data[: -_CRC.size], zlib.crc32(prefix))
        if _CRC.pack(crc) != data[-_CRC.size :].tobytes():
            raise DamagedSaveError(_WRONG_CHECKSUM)
        self.header = _parsed(data[:header_size], "header")
        self._rest = data[header_size : -_CRC.size]

    def array(self, dtype: str, count: int) -> np.ndarray[Any, Any]:
        kind = np.dtype(dtype)
        column = self._take(kind.itemsize * count)
        if kind.kind == "b" and column.max(initial=0) > 1:
            raise DamagedSaveError("A column of true and false holds other values.")
        return column.view(kind.newbyteorder("<")).astype(kind, copy=False)

    def json(self, count: int) -> list[Any]:
        (size,) = _NUMBER.unpack(self._take(_NUMBER.size).tobytes())
        items = _parsed(self._take(size), "column of objects")
        if not isinstance(items, list) or len(items) != count:
            raise DamagedSaveError(f"A column of objects does not have its {count} rows.")
        return items

    def finish(self) -> None:
        if len(self._rest):
            raise DamagedSaveError("It has more columns than its header tells of.")

    def _take(self, size: int) -> np.ndarray[Any, Any]:
        if size > len(self._rest):
            raise DamagedSaveError("Its header tells of more rows than it has.")
        taken, self._rest = self._rest[:size], self._rest[size + -size % 8 :]
        return taken


def header_and_thumbnail(path: Path) -> tuple[Any, bytes]:
    """Read a file's start, which has its own checksum. Raises DamagedSaveError or OSError."""
    with _opened(path) as file:
        _, header_size, size = _checked_sizes(
            file.read(_PREFIX.size), os.fstat(file.fileno()).st_size
        )
        header = _parsed(np.frombuffer(text := file.read(header_size), np.uint8), "header")
        length = header.get("thumbnail", 0) if isinstance(header, dict) else None
        if type(length) is not int or not 0 <= length <= min(size, LARGEST_HEADER):
            raise DamagedSaveError("It has been altered: there is a fault in its header.")
        thumbnail = file.read(length)
    sealed = b"".join(text.rpartition(_SEAL)[:2])
    if "crc" in header and header["crc"] != zlib.crc32(thumbnail, zlib.crc32(sealed)):
        raise DamagedSaveError(_WRONG_CHECKSUM)
    return header, thumbnail


def _opened(path: Path) -> BufferedReader:
    if "\0" in str(path) or not stat.S_ISREG(os.stat(path).st_mode):  # A pipe would block.
        raise DamagedSaveError("It is not a file.")
    return open(path, "rb")


def _checked_sizes(prefix: bytes, actual: int) -> tuple[int, int, int]:
    if not prefix or not MAGIC.startswith(prefix[: len(MAGIC)]):
        is_scene = prefix.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{")
        advice = " It looks like a scene, whose name ends in .json." if is_scene else ""
        raise DamagedSaveError(f"It is {'not a Covey save' if prefix else 'empty'}.{advice}")
    if len(prefix) < _PREFIX.size:
        raise DamagedSaveError(f"It is truncated: it has only {actual} bytes. Use a backup.")
    _, version, header_size, size = _PREFIX.unpack(prefix)
    if version > VERSION:
        raise DamagedSaveError(
            f"Its format is version {version}, and this Covey reads up to {VERSION}. Update Covey."
        )
    if version < 1 or header_size % 8 or size % 8:
        raise DamagedSaveError("It has been damaged or altered, in its first bytes. Use a backup.")
    if header_size > LARGEST_HEADER or header_size + size > LARGEST_FILE:
        raise DamagedSaveError(_TOO_LARGE)
    if (expected := _PREFIX.size + header_size + size + _CRC.size) != actual:
        state = "truncated" if actual < expected else "altered"
        raise DamagedSaveError(
            f"It is {state}: it has {actual:,} bytes of {expected:,}. Use a backup."
        )
    return version, header_size, size


def _parsed(data: np.ndarray[Any, Any], what: str) -> Any:
    try:
        return json.loads(data.tobytes().decode(), parse_constant=int)  # It refuses NaN.
    except (ValueError, RecursionError):
        raise DamagedSaveError(f"Its {what} is not JSON, or is nested too deeply.") from None
