"""Telling from a Vorbis stream's headers whether its decoder would turn it into noise.

stb_vorbis takes a residue of type 2, which interleaves channels, to have at most two of them. With
more it stops reading too early, and reports nothing. libvorbis writes those for 5.1 at usual rates.
"""

from covey.audio.encoded import truncated

_SETUP = b"\x05vorbis"
_INTERLEAVED = 2


class _Bits:
    """The numbers in a packet, each with its lowest bit first."""

    def __init__(self, packet: bytes) -> None:
        self._packet, self._position = packet, 0

    def skip(self, count: int) -> None:
        self._position += count
        if self._position > 8 * len(self._packet):
            raise truncated("Vorbis", "its setup header is incomplete")

    def read(self, count: int) -> int:
        start, offset = divmod(self._position, 8)
        self.skip(count)
        return (
            int.from_bytes(self._packet[start : start + 5], "little") >> offset & (1 << count) - 1
        )


def check_surround(channels: int, setup: bytes) -> None:
    """`setup` is the stream's third packet. Its layout is in section 4.2.4 of the specification."""
    bits = _Bits(setup.removeprefix(_SETUP))
    for _ in range(bits.read(8) + 1):
        _skip_codebook(bits)
    bits.skip(16 * (bits.read(6) + 1))
    for _ in range(bits.read(6) + 1):
        if bits.read(16) != 1:
            return  # The decoder itself refuses any other type of floor.
        _skip_floor(bits)
    for _ in range(bits.read(6) + 1):
        if bits.read(16) == _INTERLEAVED:
            raise ValueError(
                f"The Ogg Vorbis file has {channels} coupled channels of surround sound, which "
                "cannot be played. Export it again as stereo, as with `ffmpeg -i in.ogg -ac 2 "
                "out.ogg`, or as FLAC."
            )
        _skip_residue(bits)


def _skip_codebook(bits: _Bits) -> None:
    bits.skip(24)
    dimensions, entries, is_ordered = bits.read(16), bits.read(24), bits.read(1)
    if is_ordered:
        bits.skip(5)
        left = entries
        while left > 0:
            left -= bits.read(left.bit_length())
    elif bits.read(1):  # It is sparse.
        for _ in range(entries):
            bits.skip(5 * bits.read(1))
    else:
        bits.skip(5 * entries)
    if lookup := bits.read(4):
        bits.skip(64)
        width = bits.read(4) + 1
        values = entries * dimensions
        if lookup == 1 and dimensions:
            values = round(entries ** (1 / dimensions))
            values -= values**dimensions > entries
        bits.skip(1 + width * values)


def _skip_floor(bits: _Bits) -> None:
    partitions = [bits.read(4) for _ in range(bits.read(5))]
    dimensions = []
    for _ in range(max(partitions, default=-1) + 1):
        dimensions.append(bits.read(3) + 1)
        subclasses = bits.read(2)
        bits.skip(8 * bool(subclasses) + (8 << subclasses))
    bits.skip(2)
    bits.skip(bits.read(4) * sum(dimensions[each] for each in partitions))


def _skip_residue(bits: _Bits) -> None:
    bits.skip(3 * 24)
    classes = bits.read(6) + 1
    bits.skip(8)
    books = sum(
        bits.read(3).bit_count() + bits.read(5 * bits.read(1)).bit_count() for _ in range(classes)
    )
    bits.skip(8 * books)
