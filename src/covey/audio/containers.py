"""Recognising a sound file by its content. Whether it can be read is for the decoder to say."""

import re

from covey.audio.encoded import Encoded, truncated, unplayable
from covey.audio.mp3 import examine_mp3
from covey.audio.ogg import examine_ogg
from covey.audio.wav import examine_wav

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
_MASK_COMMENT = b"WAVEFORMATEXTENSIBLE_CHANNEL_MASK="


def examine(data: bytes) -> Encoded:
    """Raises ValueError, with the cause, unless the file has a known format."""
    if not data:
        raise ValueError("The file is empty.")
    body = _without_leading_tags(data)
    if body[:4] in (b"RIFF", b"RF64") and b"WAVE".startswith(body[8:12]):
        return examine_wav(body)
    if body.startswith(b"OggS"):
        return examine_ogg(body)
    if body.startswith(b"fLaC"):
        frames = int.from_bytes(body[21:26], "big") & (1 << 36) - 1
        return Encoded("FLAC", body, frames, _flac_channel_mask(body))
    for offset, signature, name in _OTHER_FORMATS:
        if body.startswith(signature, offset):
            raise unplayable(f"{name}, which cannot be played")
    return examine_mp3(body)


def _flac_channel_mask(data: bytes) -> int:
    """A layout other than the usual one is in a comment, which its length precedes."""
    if (start := data.find(_MASK_COMMENT)) < 0:
        return 0
    end = start + data[start - 4]
    digits = re.fullmatch(rb"0[xX][0-9a-fA-F]+", data[start + len(_MASK_COMMENT) : end])
    return int(digits[0], 16) if digits else 0


def _without_leading_tags(data: bytes) -> bytes:
    start = 0
    while data.startswith(b"ID3", start):
        header = data[start : start + 10].ljust(10, b"\0")
        size = header[6] << 21 | header[7] << 14 | header[8] << 7 | header[9]
        start += size + (20 if header[5] & 0x10 else 10)
        if start >= len(data):
            raise truncated("MP3", "nothing follows its ID3 tag")
    return data[start:]
