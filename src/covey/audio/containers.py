"""Recognising a sound file by its content, and checking that all of it is there.

The decoders play whatever part of a file they find, so they cannot be asked.
"""

import struct
import zlib
from dataclasses import dataclass
from typing import Literal

from covey.audio.mpeg import check_frames, find_first_frame

_ADVICE = "Save it as WAV, Ogg Vorbis, MP3 or FLAC."
_OTHER_FORMATS = [
    (0, b"FORM", "AIFF"),
    (0, b"RIFX", "big-endian WAV"),
    (0, b"riff", "Wave64"),
    (0, b"MThd", "MIDI"),
    (4, b"ftyp", "MP4 (M4A, AAC)"),
    (0, b"\x1a\x45\xdf\xa3", "WebM"),
    (0, b"\x89PNG", "a PNG image"),
    (0, b"\xff\xd8\xff", "a JPEG image"),
    (0, b"version https://git-lfs", "a Git LFS pointer"),
]
_OTHER_OGG_CODECS = {b"OpusHead": "Opus", b"\x7fFLAC": "FLAC", b"Speex": "Speex"}
_WAV_ENCODINGS = {1, 2, 3, 6, 7, 0x11}  # integers, ADPCM, floats, A-law, µ-law, IMA ADPCM
_EXTENSIBLE = 0xFFFE
# What FFmpeg and SoX put in the header when they write to a pipe.
_UNKNOWN_WAV_SIZES = (range(0xFFFFFFFF, 0x100000000), range(0x7FFFEF00, 0x7FFFF001))
_REVERSED_BITS = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


@dataclass(frozen=True)
class Encoded:
    """A sound file without what a decoder might trip over."""

    format: Literal["WAV", "Vorbis", "MP3", "FLAC"]
    data: bytes
    least_frames: int = 0
    """How many frames it promises, where only decoding shows whether they are there."""


def examine(data: bytes) -> Encoded:
    """Raises ValueError, with the cause, unless this is a whole file of a known format."""
    if not data:
        raise ValueError("The file is empty.")
    body = _without_id3(data)
    if body[:4] in (b"RIFF", b"RF64") and b"WAVE".startswith(body[8:12]):
        return _examine_wav(body)
    if body.startswith(b"OggS"):
        return _examine_ogg(body)
    if body.startswith(b"fLaC"):
        return _examine_flac(body)
    for offset, signature, name in _OTHER_FORMATS:
        if body.startswith(signature, offset):
            raise ValueError(f"The file is {name}, which cannot be played. {_ADVICE}")
    start = find_first_frame(body)
    if start is None:
        raise ValueError(
            f"The file is no sound of a known format: it begins with {body[:12]!r}. {_ADVICE}"
        )
    if shortfall := check_frames(body, start):
        raise truncated("MP3", shortfall)
    return Encoded("MP3", body[start:])


def truncated(format: str, detail: str) -> ValueError:
    return ValueError(f"The {format} file is truncated: {detail}. Copy or export it again.")


def _without_id3(data: bytes) -> bytes:
    start = 0
    while data.startswith(b"ID3", start):
        header = data[start : start + 10].ljust(10, b"\0")
        size = header[6] << 21 | header[7] << 14 | header[8] << 7 | header[9]
        start += size + (20 if header[5] & 0x10 else 10)
        if start >= len(data):
            raise truncated("MP3", "nothing follows its ID3 tag")
    return data[start:]


def _examine_wav(data: bytes) -> Encoded:
    chunks: dict[bytes, memoryview] = {}
    position = 12
    while position + 8 <= len(data) and not (b"fmt " in chunks and b"data" in chunks):
        name, size = struct.unpack_from("<4sI", data, position)
        position += 8
        left = len(data) - position
        if name == b"data" and b"ds64" in chunks:
            size = int.from_bytes(chunks[b"ds64"][8:16], "little")
        elif name == b"data" and any(size in sizes for sizes in _UNKNOWN_WAV_SIZES):
            size = min(size, left)
        if size > left:
            chunk = name.decode("latin-1")
            raise truncated("WAV", f"its {chunk!r} chunk has {left:,} of {size:,} bytes")
        if name in (b"ds64", b"fmt ", b"fact", b"data"):
            chunks[name] = memoryview(data)[position : position + size]
        position += size
        # A chunk of odd size should be padded, but some programs start the next one at once.
        if size % 2 and not data[position : position + 1].isalpha():
            position += 1
    parts: list[bytes | memoryview] = [b"WAVE"]
    for name in (b"fmt ", b"fact", b"data"):
        if name in chunks:
            size = len(chunks[name])
            parts += [name, struct.pack("<I", size), chunks[name], bytes(size % 2)]
        elif name != b"fact":
            raise truncated("WAV", f"it has no {name.decode()!r} chunk")
    _check_wav_encoding(chunks[b"fmt "])
    return Encoded("WAV", b"".join([b"RIFF", struct.pack("<I", sum(map(len, parts))), *parts]))


def _check_wav_encoding(header: memoryview) -> None:
    """The decoder opens most others without complaint, and then gives no samples."""
    encoding = int.from_bytes(header[:2], "little")
    if encoding == _EXTENSIBLE:
        encoding = int.from_bytes(header[24:26], "little")
    if encoding not in _WAV_ENCODINGS:
        raise ValueError(
            f"The WAV file has the encoding {encoding:#06x}, which cannot be played. "
            "Export it again as 16-bit PCM."
        )


def _examine_ogg(data: bytes) -> Encoded:
    position = 0
    is_last = False
    while not is_last:
        if position + 27 > len(data):
            raise truncated("Ogg", "its last page is missing")
        payload = position + 27 + data[position + 26]
        end = payload + sum(data[position + 27 : payload])
        if end > len(data):
            raise truncated("Ogg", "it ends in the middle of a page")
        if position == 0 and not data.startswith(b"\x01vorbis", payload):
            known = (name for m, name in _OTHER_OGG_CODECS.items() if data.startswith(m, payload))
            codec = next(known, "with something other than Vorbis")
            raise ValueError(f"The file is Ogg {codec}, which cannot be played. {_ADVICE}")
        if not _has_right_checksum(data[position:end]):
            raise ValueError(
                f"The Ogg file is damaged: the page at byte {position:,} fails its checksum. "
                "Copy or export it again."
            )
        is_last = bool(data[position + 5] & 4)
        position = end
    if data.startswith(b"OggS", position):
        raise ValueError("The Ogg file holds several streams. Export it again as one.")
    return Encoded("Vorbis", data[:position])


def _has_right_checksum(page: bytes) -> bool:
    """Ogg's CRC is zlib's with the bits in the opposite order, and nothing inverted."""
    mirrored = (page[:22] + bytes(4) + page[26:]).translate(_REVERSED_BITS)
    checksum = zlib.crc32(mirrored, 0xFFFFFFFF) ^ 0xFFFFFFFF
    return checksum.to_bytes(4, "big").translate(_REVERSED_BITS) == page[22:26]


def _examine_flac(data: bytes) -> Encoded:
    position = 4
    is_last = False
    while not is_last:
        header = data[position : position + 4]
        position += 4 + int.from_bytes(header[1:], "big")
        if position >= len(data):
            raise truncated("FLAC", "it ends before its first frame")
        is_last = bool(header[0] & 0x80)
    return Encoded("FLAC", data, int.from_bytes(data[21:26], "big") & (1 << 36) - 1)
