"""Recognising a sound file by its content. Whether it can be read is for the decoder to say."""

from covey.audio.decoder import count_mp3_frames
from covey.audio.encoded import Encoded, truncated, unplayable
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
_CONVINCING_MP3 = 5760  # frames of sound, each of which takes at most 4 bytes
_MOST_MP3_PADDING = 8192  # frames, at both ends together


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
        return Encoded("FLAC", body, int.from_bytes(body[21:26], "big") & (1 << 36) - 1)
    for offset, signature, name in _OTHER_FORMATS:
        if body.startswith(signature, offset):
            raise unplayable(f"{name}, which cannot be played")
    return _examine_mp3(body)


def _examine_mp3(data: bytes) -> Encoded:
    """It has no signature. The decoder reads a Xing header only if nothing precedes that."""
    frames = _without_trailing_tags(data[max(0, data.find(0xFF)) :])
    stated = count_mp3_frames(frames)
    # At the end of other data, such as raw samples, a few bytes can pass for an MP3 by chance.
    if not stated or (stated < _CONVINCING_MP3 and len(frames) > 4 * stated + 4096):
        raise unplayable(f"no sound of a known format: it begins with {data[:12]!r}")
    # Files that were joined begin with the header of the first, and would end where that says.
    if count_mp3_frames(without_header := frames[1:]) > stated + _MOST_MP3_PADDING:
        return Encoded("MP3", without_header)
    return Encoded("MP3", frames, stated)


def _without_leading_tags(data: bytes) -> bytes:
    start = 0
    while data.startswith(b"ID3", start):
        header = data[start : start + 10].ljust(10, b"\0")
        size = header[6] << 21 | header[7] << 14 | header[8] << 7 | header[9]
        start += size + (20 if header[5] & 0x10 else 10)
        if start >= len(data):
            raise truncated("MP3", "nothing follows its ID3 tag")
    return data[start:]


def _without_trailing_tags(data: bytes) -> bytes:
    """The decoder drops the frame before an APE or Lyrics3 tag, and all of a short file."""
    end = len(data) - 128 if data[-128:].startswith(b"TAG") else len(data)
    if data.endswith((b"LYRICS200", b"LYRICSEND"), 0, end):
        end = max(0, data.rfind(b"LYRICSBEGIN")) or end
    if data.endswith(b"APETAGEX", 0, max(0, end - 24)):
        size, has_header = int.from_bytes(data[end - 20 : end - 16], "little"), data[end - 9] >> 7
        if size < end:
            end -= size + 32 * has_header
    return data[:end]
