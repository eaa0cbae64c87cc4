"""The container that TrueType and OpenType tables come in.

HarfBuzz takes any bytes for a font, and a damaged one then draws nothing. These checks say why.
"""

import struct
import zlib

_SINGLE = (b"\0\1\0\0", b"OTTO", b"true")
_HEADER = struct.Struct(">4sH6x")
_TABLE = struct.Struct(">4s4xII")
_WOFF_HEADER = struct.Struct(">4x4s4xH30x")
_WOFF_TABLE = struct.Struct(">4sIII4x")
_MOST_UNPACKED = 256 << 20


def checked_font(data: bytes, index: int) -> bytes:
    """The file in a form that HarfBuzz reads. Raises ValueError unless font `index` is whole."""
    kind = data[:4]
    if not data:
        raise ValueError("The font file is empty.")
    if kind == b"wOF2":
        raise ValueError("WOFF2 fonts cannot be read. Convert the font to TTF, OTF or WOFF.")
    if kind not in (*_SINGLE, b"ttcf", b"wOFF"):
        raise ValueError(f"This is not a TTF, OTF, TTC or WOFF font: it starts with {data[:8]!r}.")
    if kind == b"wOFF":
        data = _unpack_woff(data)
    count = int.from_bytes(_part(data, 8, 4)) if kind == b"ttcf" else 1
    if not 0 <= index < count:
        raise ValueError(f"There is no font at index {index}: the file holds {count}.")
    start = int.from_bytes(_part(data, 12 + 4 * index, 4)) if kind == b"ttcf" else 0
    _, tables = _HEADER.unpack(_part(data, start, _HEADER.size))
    directory = _part(data, start + _HEADER.size, tables * _TABLE.size)
    ends = (offset + length for _, offset, length in _TABLE.iter_unpack(directory))
    _require(data, max(ends, default=0))
    return data


def _unpack_woff(data: bytes) -> bytes:
    flavour, count = _WOFF_HEADER.unpack(_part(data, 0, _WOFF_HEADER.size))
    entries = _part(data, _WOFF_HEADER.size, count * _WOFF_TABLE.size)
    directory = bytearray(_HEADER.pack(flavour, count))
    first = _HEADER.size + count * _TABLE.size
    tables = bytearray()
    for tag, offset, stored, length in _WOFF_TABLE.iter_unpack(entries):
        if len(tables) + max(length, stored) > _MOST_UNPACKED:
            raise ValueError(f"The font unpacks to over {_MOST_UNPACKED >> 20} MiB, the limit.")
        table = _part(data, offset, stored)
        if stored < length:
            try:
                table = zlib.decompressobj().decompress(table, length + 1)
            except zlib.error:
                table = b""
        if len(table) != length:
            name = tag.decode("latin-1")
            raise ValueError(f"The font is damaged: its {name!r} table does not unpack.")
        directory += _TABLE.pack(tag, first + len(tables), length)
        tables += table + bytes(-length % 4)
    return bytes(directory + tables)


def _part(data: bytes, start: int, length: int) -> bytes:
    _require(data, start + length)
    return data[start : start + length]


def _require(data: bytes, length: int) -> None:
    if len(data) < length:
        raise ValueError(
            f"The font is truncated: it has {len(data):,} bytes, and needs at least {length:,}."
        )
