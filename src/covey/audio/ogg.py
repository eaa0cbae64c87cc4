"""Picking the Vorbis pages of an Ogg file. Its decoder notices neither a cut nor damage."""

import zlib
from collections.abc import Iterator

from covey.audio.encoded import Encoded, truncated, unplayable
from covey.audio.vorbis import check_surround

_OTHER_CODECS = {b"OpusHead": "Opus", b"\x7fFLAC": "FLAC", b"Speex": "Speex"}
_FIRST, _LAST = 2, 4  # flags of a page, within its stream
_REVERSED_BITS = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


def examine_ogg(data: bytes) -> Encoded:
    pages: list[bytes] = []
    position, serial, codec = 0, None, "with something other than Vorbis"
    while data.startswith(b"OggS", position):
        header = data[position : position + 27].ljust(27, b"\0")
        payload = position + 27 + header[26]
        end = payload + sum(data[position + 27 : payload])
        if header[5] & _FIRST:
            if len(pages) > 1 or (pages and data.startswith(b"\x01vorbis", payload)):
                raise ValueError("The Ogg file holds several streams. Export it again as one.")
            if serial is None and data.startswith(b"\x01vorbis", payload):
                serial = header[14:18]
            codec = next(
                (n for m, n in _OTHER_CODECS.items() if data.startswith(m, payload)), codec
            )
        is_vorbis = header[14:18] == serial  # Another stream may have the cover picture.
        if end > len(data):
            if not (is_vorbis and header[5] & _LAST):
                raise truncated("Ogg", "it ends in the middle of a page")
            return _encoded([*pages, data[position:]], int.from_bytes(header[6:14], "little"))
        if is_vorbis:
            pages.append(data[position:end])
            if not _has_right_checksum(pages[-1]):
                raise truncated("Ogg", f"the page at byte {position:,} fails its checksum")
        position = end
    if not pages:
        raise unplayable(f"Ogg {codec}, which cannot be played")
    if not pages[-1][5] & _LAST and position < len(data) and not data.startswith(b"TAG", position):
        raise truncated("Ogg", f"there is no page at byte {position:,}")
    return _encoded(pages, 0)


def _encoded(pages: list[bytes], stated_frames: int) -> Encoded:
    packets = _packets(pages)
    if (channels := int.from_bytes(next(packets, b"")[11:12], "little")) > 2:
        next(packets, None)  # the comments
        check_surround(channels, next(packets, b""))
    return Encoded("Vorbis", b"".join(pages), stated_frames)


def _packets(pages: list[bytes]) -> Iterator[bytes]:
    """A packet ends with its first segment of under 255 bytes, which may be on a later page."""
    segments = []
    for page in pages:
        position = 27 + int.from_bytes(page[26:27], "little")
        for size in page[27:position]:
            segments.append(page[position : position + size])
            position += size
            if size < 255:
                yield b"".join(segments)
                segments.clear()


def _has_right_checksum(page: bytes) -> bool:
    """Ogg's CRC is zlib's with the bits in the opposite order, and nothing inverted."""
    mirrored = (page[:22] + bytes(4) + page[26:]).translate(_REVERSED_BITS)
    checksum = zlib.crc32(mirrored, 0xFFFFFFFF) ^ 0xFFFFFFFF
    return checksum.to_bytes(4, "big").translate(_REVERSED_BITS) == page[22:26]
