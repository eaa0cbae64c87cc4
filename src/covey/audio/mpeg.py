"""The frames of an MP3 file, which has no signature and need not state its length."""

_KILOBITS = {  # by whether it is MPEG-1, for layer III and then layer II
    (True, 1): (32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320),
    (True, 2): (32, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384),
    (False, 1): (8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160),
    (False, 2): (8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160),
}
_RATES = {3: (44100, 48000, 32000), 2: (22050, 24000, 16000), 0: (11025, 12000, 8000)}
_MOST_JUNK = 1 << 16  # bytes before the first frame
_CONVINCING_RUN = 4  # frames in a row, which other data hardly ever has by chance


def find_first_frame(data: bytes) -> int | None:
    start = data.find(0xFF, 0, _MOST_JUNK)
    while start >= 0:
        count, end = _walk(data, start, _CONVINCING_RUN)
        is_all_there_is = count and end + 4 > len(data) and not any(data[:start])
        if count == _CONVINCING_RUN or is_all_there_is:
            return start
        start = data.find(0xFF, start + 1, _MOST_JUNK)
    return None


def check_frames(data: bytes, start: int) -> str | None:
    """Say what is missing, if anything is."""
    count, end = _walk(data, start, len(data))
    promised = _promised_frames(data[start : start + 52])
    whole = count - (end > len(data))
    if promised and whole > promised:  # The frame that makes the promise is not part of it.
        return None
    if end > len(data) or (len(data) - end < 4 and data.startswith(b"\xff", end)):
        return "it ends in the middle of a frame"
    # Some encoders do count that frame. And after junk, the decoder finds more frames.
    if count < promised and find_first_frame(data[end : end + 2 * _MOST_JUNK]) is None:
        return f"it has {count - 1:,} of {promised:,} frames"
    return None


def _walk(data: bytes, position: int, most: int) -> tuple[int, int]:
    """How many frames follow each other from here, and where the last claims to end."""
    count = 0
    while count < most and (size := _frame_size(data[position : position + 4])):
        position += size
        count += 1
    return count, position


def _frame_size(header: bytes) -> int:
    """0 if this is no header."""
    if len(header) < 4 or header[0] != 0xFF or header[1] < 0xE0:
        return 0
    version, layer = header[1] >> 3 & 3, header[1] >> 1 & 3
    bit_rate, rate, padding = header[2] >> 4, header[2] >> 2 & 3, header[2] >> 1 & 1
    if version == 1 or layer not in (1, 2) or bit_rate in (0, 15) or rate == 3:
        return 0
    samples = 576 if version != 3 and layer == 1 else 1152
    bytes_a_second = 125 * _KILOBITS[version == 3, layer][bit_rate - 1]
    return samples * bytes_a_second // _RATES[version][rate] + padding


def _promised_frames(first_frame: bytes) -> int:
    """What the Xing header says, or 0."""
    place = max(first_frame.find(b"Xing"), first_frame.find(b"Info"))
    fields = first_frame[place + 4 : place + 12]
    has_count = place >= 0 and len(fields) == 8 and fields[3] & 1
    return int.from_bytes(fields[4:], "big") if has_count else 0
