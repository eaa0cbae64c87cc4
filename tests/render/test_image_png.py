"""PNG, against a writer and a reader that follow its specification and share nothing with Covey."""

import struct
import zlib

import numpy as np
import pytest

from covey.render.image_loader import ImageLoader

SIGNATURE = b"\x89PNG\r\n\x1a\n"
CHANNELS = {0: 1, 2: 3, 3: 1, 4: 2, 6: 4}
DEPTHS = {0: (1, 2, 4, 8, 16), 2: (8, 16), 3: (1, 2, 4, 8), 4: (8, 16), 6: (8, 16)}
KINDS = [(color, depth) for color, depths in DEPTHS.items() for depth in depths]
ADAM7 = ["16462646", "77777777", "56565656", "77777777"]
ADAM7 += ["36463646", "77777777", "56565656", "77777777"]


def load(data):
    return ImageLoader().load(data, None).pixels.tolist()


def chunk(name, body):
    return struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(name + body))


def png(width, height, depth, color, rows, *extras, interlace=0):
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, depth, color, 0, 0, interlace))
    packed = zlib.compress(rows)
    pixels = chunk(b"IDAT", packed[:5]) + chunk(b"IDAT", packed[5:])
    return SIGNATURE + header + b"".join(extras) + pixels + chunk(b"IEND", b"")


def predicted(kind, row, above, at, stride):
    left, corner = (row[at - stride], above[at - stride]) if at >= stride else (0, 0)
    up = above[at]
    paeth = min((left, up, corner), key=lambda each: abs(left + up - corner - each))
    return (0, left, up, (left + up) // 2, paeth)[kind]


def filtered(lines, depth):
    """The rows take each of the five filters in turn."""
    result, above = bytearray(), None
    for number, line in enumerate(lines):
        bits = "".join(f"{sample:0{depth}b}" for pixel in line for sample in pixel)
        row = [int(bits[at : at + 8].ljust(8, "0"), 2) for at in range(0, len(bits), 8)]
        kind, stride = (number + 1) % 5, max(1, len(line[0]) * depth // 8)
        above = above or [0] * len(row)
        result.append(kind)
        result.extend(
            (x - predicted(kind, row, above, at, stride)) % 256 for at, x in enumerate(row)
        )
        above = row
    return bytes(result)


def write(samples, depth, color, *extras, interlace=0):
    passes = [samples]
    if interlace:
        passes = [
            [
                [pixel for x, pixel in enumerate(line) if ADAM7[y % 8][x % 8] == number]
                for y, line in enumerate(samples)
            ]
            for number in "1234567"
        ]
    rows = b"".join(filtered([line for line in lines if line], depth) for lines in passes)
    return png(len(samples[0]), len(samples), depth, color, rows, *extras, interlace=interlace)


def rgba(samples, depth, color, palette=b"", key=b""):
    def convert(pixel):
        if color == 3:
            (index,) = pixel
            return [*palette[3 * index : 3 * index + 3], key[index] if index < len(key) else 255]
        values = [round(sample * 255 / (2**depth - 1)) for sample in pixel]
        if color in (0, 2):
            values.append(0 if struct.pack(f">{len(pixel)}H", *pixel) == key else 255)
        return values if len(values) == 4 else [values[0]] * 3 + values[1:]

    return [[convert(pixel) for pixel in line] for line in samples]


def read(data):
    chunks, at = {}, 8
    while at < len(data):
        length, name = struct.unpack_from(">I4s", data, at)
        chunks[name] = chunks.get(name, b"") + data[at + 8 : at + 8 + length]
        at += length + 12
    width, height, depth, color, _, _, interlace = struct.unpack(">IIBBBBB", chunks[b"IHDR"])
    assert not interlace
    channels, stream = CHANNELS[color], zlib.decompress(chunks[b"IDAT"])
    size, samples = len(stream) // height, []
    above = [0] * size
    for y in range(height):
        kind, *row = stream[y * size : (y + 1) * size]
        for at in range(size - 1):
            row[at] = (
                row[at] + predicted(kind, row, above, at, max(1, channels * depth // 8))
            ) % 256
        bits, above = "".join(f"{byte:08b}" for byte in row), row
        values = [int(bits[n * depth : (n + 1) * depth], 2) for n in range(width * channels)]
        samples.append([values[x * channels : (x + 1) * channels] for x in range(width)])
    return rgba(samples, depth, color, chunks.get(b"PLTE", b""), chunks.get(b"tRNS", b""))


@pytest.mark.parametrize("interlace", [0, 1], ids=["plain", "interlaced"])
@pytest.mark.parametrize("has_key", [False, True], ids=["opaque", "tRNS"])
@pytest.mark.parametrize(("color", "depth"), KINDS)
def test_every_colour_type_and_depth(color, depth, has_key, interlace):
    chance = np.random.default_rng(0)
    for width, height in [(1, 1), (2, 3), (5, 1), (1, 6), (13, 11)]:
        samples = chance.integers(0, 2**depth, (height, width, CHANNELS[color])).tolist()
        palette = chance.bytes(3 * 2**depth) if color == 3 else b""
        key = b""
        if has_key and color == 3:
            key = chance.bytes(2**depth - 1)  # The last entry is left opaque.
        elif has_key and color in (0, 2):
            key = struct.pack(f">{CHANNELS[color]}H", *samples[0][0])
        extras = [chunk(*each) for each in [(b"PLTE", palette), (b"tRNS", key)] if each[1]]
        data = write(samples, depth, color, *extras, interlace=interlace)
        assert load(data) == rgba(samples, depth, color, palette, key)


def test_sixteen_bits_are_rounded_and_a_key_compares_them_all():
    samples = [[[0x1234, 0x00FF, 0xFF00], [0x1235, 0x00FF, 0xFF00]]]
    data = write(samples, 16, 2, chunk(b"tRNS", bytes.fromhex("1234 00ff ff00")))
    assert load(data) == [[[18, 1, 254, 0], [18, 1, 254, 255]]]


def test_pngsuite(samples):
    files = sorted((samples / "images/pngsuite").glob("[!x]*.png"))
    assert len(files) >= 19
    for file in files:
        pixels = load(file.read_bytes())
        assert pixels == read(file.read_bytes()), file.name
        assert not file.name.startswith("tb") or pixels[0][0][3] == 0, file.name


def test_the_damaged_files_of_pngsuite(samples):
    for name, cause in [("xc1n0g08", "no colour type 1"), ("xs1n0g01", "signature is damaged")]:
        with pytest.raises(ValueError, match=cause):
            load((samples / f"images/pngsuite/{name}.png").read_bytes())


def test_metadata_changes_nothing_even_if_it_is_long_or_damaged():
    extras = [
        chunk(b"zTXt", b"XMP\0\0" + zlib.compress(bytes(3 << 20))),
        chunk(b"iCCP", b"profile\0\0nonsense")[:-4] + bytes(4),
        chunk(b"gAMA", struct.pack(">I", 100_000)),
        chunk(b"prVt", b"an editor's own"),
    ]
    assert load(write([[[100]]], 8, 0, *extras) + b"trailing") == [[[100, 100, 100, 255]]]


def test_a_cut_anywhere_is_noticed():
    data = write([[[1, 2, 3]] * 4] * 4, 8, 2)
    for length in range(8, len(data)):
        with pytest.raises(ValueError, match=f"truncated after {length} bytes"):
            load(data[:length])


def test_a_changed_byte_anywhere_is_noticed():
    data = write([[[0], [1]]], 1, 3, chunk(b"PLTE", b"abcdef"), chunk(b"tRNS", b"g"))
    for at in range(len(data)):
        with pytest.raises(ValueError, match="PNG"):
            load(data[:at] + bytes([data[at] ^ 4]) + data[at + 1 :])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (png(2, 2, 8, 0, b"\0ab"), "too few pixels for 2 x 2"),
        (png(1, 1, 8, 0, b"\x09a"), "a filter that does not exist"),
        (png(1, 1, 8, 3, b"\0\0"), "palette is missing"),
        (png(1, 1, 4, 2, b"\0abc"), "no colour type 2 of 4 bits"),
        (png(1, 1, 8, 0, b"\0a", interlace=2), "a method that does not exist"),
        (png(0, 1, 8, 0, b"\0"), "at least one pixel"),
        (png(1, 1, 8, 0, b"\0a", chunk(b"IDAT", b"junk")), "cannot be unpacked"),
        (SIGNATURE + chunk(b"IEND", b""), "no standard header"),
        (png(1, 1, 8, 0, b"\0a").replace(b"\r\n", b"\n"), "copy in text mode"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_damage_is_named(data, cause):
    with pytest.raises(ValueError, match=cause):
        load(data)


@pytest.mark.parametrize("size", [(8193, 1), (1, 8193), (2**31 - 1, 2**31 - 1)])
def test_too_large_a_one_is_refused_before_its_pixels_are_read(size):
    with pytest.raises(ValueError, match=f"{size[0]} x {size[1]} pixels, and the limit is 8192"):
        load(png(*size, 8, 6, b"", chunk(b"IDAT", b"junk")))


def test_the_limit_itself_loads():
    assert load(png(8192, 1, 8, 0, bytes(8193))) == [[[0, 0, 0, 255]] * 8192]
