"""Giving a WAV file a plain header. The decoder misreads or refuses many that programs write."""

import struct

import numpy as np

from covey.audio.encoded import Encoded, truncated

_FORMAT = struct.Struct("<HHIIHH")  # encoding, channels, rate, bytes a second, a block's size, bits
_INTEGERS, _EXTENSIBLE = 1, 0xFFFE
_UNCOMPRESSED = {_INTEGERS, 3, 6, 7}  # also floats, A-law and µ-law
_ADPCM_HEADER_BYTES = {2: 6, 0x11: 3.5}  # of a block and channel, less the samples that they hold
_OTHER_CODECS = {
    0x000A: "WMA Voice",
    0x0010: "OKI ADPCM",
    0x0020: "Yamaha ADPCM",
    0x0022: "TrueSpeech",
    0x0031: "GSM",
    0x0042: "G.723.1",
    0x0050: "MP2",
    0x0055: "MP3",
    0x0069: "Xbox ADPCM",
    0x028F: "G.722",
    0x2001: "DTS",
    0xA109: "Speex",
    0xF1AC: "FLAC",
    **dict.fromkeys((0x0014, 0x0040, 0x0045, 0x0064), "G.726"),
    **dict.fromkeys((0x0092, 0x2000), "AC-3"),
    **dict.fromkeys((0x00FF, 0x1600, 0x1602, 0x1610, 0x706D), "AAC"),
    **dict.fromkeys(range(0x0160, 0x0164), "WMA"),
    **dict.fromkeys((0x0165, 0x0166), "XMA"),
    **dict.fromkeys((0x566F, 0x674F, 0x6750, 0x6751, 0x676F, 0x6770, 0x6771), "Vorbis"),
}
# What FFmpeg, SoX and arecord put in the header when they write to a pipe.
_UNKNOWN_SIZES = (range(0xFFFFFF00, 0x100000000), range(0x7FFF0000, 0x80000001))


def examine_wav(data: bytes) -> Encoded:
    chunks, stated_size = _read_chunks(data)
    header, samples = chunks[b"fmt "], chunks[b"data"]
    if len(header) < _FORMAT.size:
        raise truncated("WAV", "its 'fmt ' chunk is too short")
    encoding, channels, rate, byte_rate, block, bits = _FORMAT.unpack_from(header)
    if is_extensible := encoding == _EXTENSIBLE:
        encoding = int.from_bytes(header[24:26], "little")
    _check_codec(encoding, channels, bits)
    if encoding == _INTEGERS and bits == 24 and block == 4 * channels:
        samples, bits = _aligned_to_top(samples, is_extensible), 32
    if encoding in _UNCOMPRESSED:
        if bits % 8 == 0 or not block:
            block = channels * ((bits + 7) // 8)
        frames = stated_size // block
    else:
        headers = -(-stated_size // max(1, block)) * _ADPCM_HEADER_BYTES[encoding]
        frames = int(2 * (stated_size / channels - headers))
    plain = _FORMAT.pack(encoding, channels, rate, byte_rate, block & 0xFFFF, bits)
    parts = [b"WAVE", *_chunk(b"fmt ", plain)]
    if len(fact := chunks.get(b"fact", b"")[:4]) == 4:  # It says where ADPCM's last block ends.
        parts += _chunk(b"fact", fact)
    parts += _chunk(b"data", samples)
    whole = b"".join([b"RIFF", struct.pack("<I", sum(map(len, parts))), *parts])
    channel_mask = int.from_bytes(header[20:24], "little") if is_extensible else 0
    return Encoded("WAV", whole, frames if len(samples) < stated_size else 0, channel_mask)


def _check_codec(encoding: int, channels: int, bits: int) -> None:
    """The decoder opens most of the codecs that it lacks, and then gives no samples or noise."""
    if encoding not in _UNCOMPRESSED and encoding not in _ADPCM_HEADER_BYTES:
        codec = f"{_OTHER_CODECS.get(encoding, 'an unknown codec')} (encoding {encoding:#06x})"
    elif not (channels and bits):  # Many of the other codecs rightly state 0 bits.
        raise truncated("WAV", f"it has {channels} channels of {bits} bits")
    elif encoding in _ADPCM_HEADER_BYTES and (bits != 4 or channels > 2):
        codec = f"{bits}-bit ADPCM in {channels} channels"
    else:
        return
    raise ValueError(
        f"The WAV file is compressed with {codec}, which cannot be played. "
        "Export it again as 16-bit PCM."
    )


def _chunk(name: bytes, content: bytes | memoryview) -> list[bytes | memoryview]:
    return [name, struct.pack("<I", len(content)), content]


def _read_chunks(data: bytes) -> tuple[dict[bytes, bytes | memoryview], int]:
    """Return those that matter, and the size that the samples are said to have."""
    chunks: dict[bytes, bytes | memoryview] = {}
    position, stated_size = 12, 0
    while not (b"fmt " in chunks and b"data" in chunks):
        if position + 8 > len(data):
            raise truncated("WAV", f"it has no {'data' if b'fmt ' in chunks else 'fmt '!r} chunk")
        name, size = struct.unpack_from("<4sI", data, position)
        position += 8
        if name == b"data":
            if b"ds64" in chunks:
                size = int.from_bytes(chunks[b"ds64"][8:16], "little")
            # A recorder that was stopped early leaves the size at 0.
            is_unfinished = not size and not data[position : position + 4].strip().isalnum()
            if is_unfinished or any(size in sizes for sizes in _UNKNOWN_SIZES):
                size = min(size or len(data), len(data) - position)
            stated_size = size
        if name in (b"ds64", b"fmt ", b"fact", b"data"):
            chunks[name] = memoryview(data)[position : position + size]
        position += size
        # A chunk of odd size should be padded, but some programs start the next one at once.
        if size % 2 and not data[position : position + 1].isalpha():
            position += 1
    return chunks, stated_size


def _aligned_to_top(samples: bytes | memoryview, is_extensible: bool) -> bytes | memoryview:
    """Make 32-bit samples of 24-bit ones in 4-byte slots.

    The standard puts them in the upper three bytes and ALSA in the lower, with the same header.
    """
    slots = np.frombuffer(samples, "<i4", len(samples) // 4)
    shifted = slots << 8
    if not (slots & 0xFF).any():
        fits_below = np.array_equal(shifted >> 8, slots) or not (slots >> 24).any()
        if is_extensible or not fits_below:
            return samples
    return np.asarray(shifted, "<i4").tobytes()
