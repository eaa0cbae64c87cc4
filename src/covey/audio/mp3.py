"""Finding the frames of an MP3 file, and mending those that its decoder would drop."""

from typing import NamedTuple

from covey.audio.decoder import SoundDecoder, count_mp3_frames
from covey.audio.encoded import Encoded, unplayable

_CONVINCING_MP3 = 5760  # frames of sound, each of which takes at most 4 bytes
_MOST_MP3_PADDING = 8192  # frames, at both ends together
_MPEG1_KILOBITS = (0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 0)
_MPEG2_KILOBITS = (0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160, 0)
_MPEG1_RATES = (44100, 48000, 32000, 0)


class _Layout(NamedTuple):
    side_start: int
    side_end: int
    """The side information lies between these bytes of a frame."""
    size: int
    pointer_bits: int
    """The side information begins with so many, which point back into the bit reservoir."""


def examine_mp3(data: bytes) -> Encoded:
    """It has no signature. The decoder reads a Xing header only if nothing precedes that."""
    frames = _with_whole_start(_without_trailing_tags(data[max(0, data.find(0xFF)) :]))
    stated = count_mp3_frames(frames)
    # At the end of other data, such as raw samples, a few bytes can pass for an MP3 by chance.
    if not stated or (stated < _CONVINCING_MP3 and len(frames) > 4 * stated + 4096):
        raise unplayable(f"no sound of a known format: it begins with {data[:12]!r}")
    first, whole = _frame_layout(frames[:4]), Encoded("MP3", frames, stated)
    present = count_mp3_frames(without_header := frames[first.size if first else 1 :])
    # Files that were joined begin with the header of the first, and would end where that says.
    is_joined = present > stated + _MOST_MP3_PADDING
    # The header of a file that was trimmed very short may call all of it padding.
    if is_joined or (present >= stated and not len(SoundDecoder(whole).read(1))):
        return Encoded("MP3", without_header)
    return whole


def _with_whole_start(data: bytes) -> bytes:
    """Make silence of the first frames, if their data began in frames that were trimmed away.

    A frame may keep up to 511 bytes in those before it, which are called the bit reservoir. The
    decoder skips a frame that lacks them, so the sound would be early and shorter than stated.
    """
    mended, position, reservoir = bytearray(), 0, 0
    while layout := _frame_layout(data[position : position + 4]):
        side_start, side_end, size, pointer_bits = layout
        frame = bytearray(data[position : position + size])
        if position or not frame.startswith((b"Xing", b"Info"), side_end):
            needed = int.from_bytes(frame[side_start : side_start + 2], "big") >> 16 - pointer_bits
            if needed <= reservoir or len(frame) < size:
                break
            # It uses no bytes, but points at all that there are, so that the decoder keeps them.
            pointer = (reservoir << 16 - pointer_bits).to_bytes(2, "big")
            frame[side_start:side_end] = pointer.ljust(side_end - side_start, b"\0")
            reservoir += size - side_end
        mended += frame
        position += size
    return b"".join([mended, memoryview(data)[position:]])


def _frame_layout(header: bytes) -> _Layout | None:
    """None unless this is the header of a Layer III frame that states its bit rate."""
    if len(header) < 4 or header[0] != 0xFF or header[1] & 0xE6 != 0xE2:
        return None
    version, is_mono, has_checksum = header[1] >> 3 & 3, header[3] >> 6 == 3, not header[1] & 1
    if version == 3:
        kilobits, pointer_bits, side_size = _MPEG1_KILOBITS, 9, 17 if is_mono else 32
    else:
        kilobits, pointer_bits, side_size = _MPEG2_KILOBITS, 8, 9 if is_mono else 17
    bit_rate, rate = 1000 * kilobits[header[2] >> 4], _MPEG1_RATES[header[2] >> 2 & 3]
    if not (bit_rate and rate):
        return None
    # MPEG-2 halves both the rate and a frame's samples. MPEG-2.5 halves the rate once more.
    size = (288 if version == 0 else 144) * bit_rate // rate + (header[2] >> 1 & 1)
    side_start = 6 if has_checksum else 4
    return _Layout(side_start, side_start + side_size, size, pointer_bits)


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
