"""Decoding image files. A file is known by its first bytes, whatever its name says."""

import importlib
import io
import re
import struct
import zlib
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from covey.assets import LoadContext
from covey.render.image import MAX_SIDE, Image, check_size

SizeCheck = Callable[[int, int], None]

_PNG = b"\x89PNG\r\n\x1a\n"
# Pillow's own `open` would import five plugins, and then try every format that it has.
_PLUGINS = {rb"\xff\xd8\xff": "Jpeg", rb"RIFF....WEBP": "WebP", rb"GIF8[79]a": "Gif", rb"BM": "Bmp"}
_MISTAKES = {
    rb"\Z": "The file is empty. Save it again.",
    rb"version https://git-lfs": "This is a Git LFS pointer, not the image. Run `git lfs pull`.",
    rb".{0,3}PNG": "The PNG's signature is damaged, as by a copy in text mode. Copy it again.",
    rb"....\xe0\xa5": "This is Aseprite's own format. Use File > Export Sprite Sheet there.",
    rb"": "This is no PNG, JPEG, WebP, GIF or BMP image. Export it as one of those.",
}
# Per EXIF orientation: whether to swap the axes, and then the steps down and across.
_ORIENTATIONS = {
    2: (False, 1, -1),
    3: (False, -1, -1),
    4: (False, -1, 1),
    5: (True, 1, 1),
    6: (True, 1, -1),
    7: (True, -1, -1),
    8: (True, -1, 1),
}
# Per PNG colour type: its channels, and its bit depths.
_COLOR_TYPES = {
    0: (1, (1, 2, 4, 8, 16)),
    2: (3, (8, 16)),
    3: (1, (1, 2, 4, 8)),
    4: (2, (8, 16)),
    6: (4, (8, 16)),
}
# The passes of an interlaced PNG: the first column and row, and the steps across and down.
_PASSES = [
    (0, 0, 8, 8),
    (4, 0, 8, 8),
    (0, 4, 4, 8),
    (2, 0, 4, 4),
    (0, 2, 2, 4),
    (1, 0, 2, 2),
    (0, 1, 1, 2),
]
# Nothing here reads these chunks, so a wrong checksum on one harms no pixel.
_METADATA = (b"iCCP", b"tEXt", b"zTXt", b"iTXt", b"pHYs", b"tIME", b"gAMA", b"cHRM", b"sRGB")


class ImageLoader:
    """Reads PNG, JPEG, WebP, GIF and BMP. Of an animated file, it takes the first frame."""

    kind = Image
    extensions: tuple[str, ...] = ("png", "jpg", "jpeg", "jfif", "webp", "gif", "bmp")

    def load(self, data: bytes, context: LoadContext) -> Image:
        return upright_image(data)


def upright_image(data: bytes) -> Image:
    return _upright(*_decode(data, check_size))


def image_size(data: bytes) -> tuple[int, int]:
    """Return the width and the height that `Image.from_bytes` would give, and decode no pixel."""
    if data.startswith(_PNG):
        chunks = _png_chunks(data)
        (width, height), exif = _png_header(chunks)[:2], chunks.get(b"eXIf", b"")
    else:
        with _open(data) as picture:
            (width, height), exif = picture.size, picture.info.get("exif", b"")
    check_size(width, height)
    orientation = _orientation(exif)
    return (height, width) if orientation and orientation[0] else (width, height)


def decode_texture(data: bytes, check: SizeCheck) -> Image:
    """Return the image in a file's bytes as it is stored, however its EXIF would turn it.

    `check` gets the width and the height before any pixel is read, and may raise to refuse them.
    """

    def check_both(width: int, height: int) -> None:
        check_size(width, height)
        check(width, height)

    return _decode(data, check_both)[0]


def _decode(data: bytes, check: SizeCheck) -> tuple[Image, bytes]:
    """The pixels as they are stored, and the EXIF. `check` gets the size before they are read."""
    return _read_png(data, check) if data.startswith(_PNG) else _read_with_pillow(data, check)


def _damaged(kind: str, cause: object) -> ValueError:
    return ValueError(f"The {kind} is damaged: {cause}. Copy it or export it again.")


def _open(data: bytes) -> Any:
    """Pillow's image, of which only the header has been read."""
    from PIL.Image import DecompressionBombError

    plugin = next((name for start, name in _PLUGINS.items() if re.match(start, data, re.S)), None)
    if plugin is None:
        raise ValueError(next(why for at, why in _MISTAKES.items() if re.match(at, data, re.S)))
    reader = getattr(importlib.import_module(f"PIL.{plugin}ImagePlugin"), f"{plugin}ImageFile")
    kind = reader.format
    try:
        return reader(io.BytesIO(data))
    except DecompressionBombError:
        raise ValueError(
            f"The image is far over the limit of {MAX_SIDE} pixels each way. Scale it down."
        ) from None
    except Exception as error:
        raise _damaged(kind, f"it is truncated, or its header is wrong ({error})") from error


def _read_with_pillow(data: bytes, check: SizeCheck) -> tuple[Image, bytes]:
    with _open(data) as picture:
        kind = picture.format
        check(*picture.size)
        try:
            rgba = picture.convert("RGBA").tobytes()
        except Exception as error:
            raise _damaged(kind, f"it is truncated, or its pixels are wrong ({error})") from error
        return Image._of_bytes(rgba, *picture.size), picture.info.get("exif", b"")


def _upright(image: Image, exif: bytes) -> Image:
    if (orientation := _orientation(exif)) is None:
        return image
    swaps, down, across = orientation
    whole = image.pixels.view(np.uint32)  # Whole pixels move four times as fast.
    turned = (whole.swapaxes(0, 1) if swaps else whole)[::down, ::across]
    return Image._of_bytes(turned.tobytes(), turned.shape[1], turned.shape[0])


def _orientation(exif: bytes) -> tuple[bool, int, int] | None:
    """EXIF is a TIFF header and its tags. Cameras write much that is wrong there, to no harm."""
    tiff = exif.removeprefix(b"Exif\0\0")
    order = "<" if tiff.startswith(b"II") else ">"
    try:
        (start,) = struct.unpack_from(order + "I", tiff, 4)
        (count,) = struct.unpack_from(order + "H", tiff, start)
        for at in range(start + 2, start + 2 + 12 * count, 12):
            tag, kind = struct.unpack_from(order + "HH", tiff, at)
            (value,) = struct.unpack_from(order + ("H" if kind == 3 else "I"), tiff, at + 8)
            if tag == 0x0112 and value in _ORIENTATIONS:
                return _ORIENTATIONS[value]
    except struct.error:
        pass
    return None


def _read_png(data: bytes, check: SizeCheck) -> tuple[Image, bytes]:
    """Pillow's PNG reader checks no checksum of the pixels, takes too few of them in silence,
    drops the low bytes of 16-bit colour and refuses long metadata. So it only undoes filters."""
    chunks = _png_chunks(data)
    width, height, depth, color, *methods, interlace = _png_header(chunks)
    check(width, height)
    channels, depths = _COLOR_TYPES.get(color, (0, ()))
    if depth not in depths:
        raise _damaged("PNG", f"there is no colour type {color} of {depth} bits")
    if any(methods) or interlace > 1:
        raise _damaged("PNG", "its header names a method that does not exist")
    stream = _checked_stream(chunks.get(b"IDAT", b""), width, height, channels * depth, interlace)
    samples = _png_samples(stream, (width, height), channels, depth, interlace)
    key, exif = chunks.get(b"tRNS", b""), chunks.get(b"eXIf", b"")
    if color == 3:
        return _from_palette(samples, chunks.get(b"PLTE", b""), key), exif
    values = samples
    if depth == 16:
        values = ((np.arange(65536) + 128) // 257).astype(np.uint8)[samples]
    elif depth < 8:
        values = samples * np.uint8(255 // (2**depth - 1))
    if color in (0, 2) and len(key) == 2 * channels:
        is_shown = (samples != np.frombuffer(key, ">u2") & (2**depth - 1)).any(axis=2)
        values = np.dstack([values, is_shown * np.uint8(255)])
    return Image(values), exif


def _png_header(chunks: dict[bytes, bytes]) -> tuple[int, ...]:
    if len(chunks.get(b"IHDR", b"")) != 13 or b"CgBI" in chunks:
        raise _damaged("PNG", "it has no standard header")
    return struct.unpack(">IIBBBBB", chunks[b"IHDR"])


def _png_chunks(data: bytes) -> dict[bytes, bytes]:
    """The contents by name. Those of one name are joined."""
    found: dict[bytes, list[memoryview]] = {}
    view, start = memoryview(data), len(_PNG)
    while b"IEND" not in found:
        end = start + 8 + int.from_bytes(view[start : start + 4])
        if end + 4 > len(data):
            raise _damaged("PNG", f"it is truncated after {len(data):,} bytes")
        name = data[start + 4 : start + 8]
        is_whole = zlib.crc32(view[start + 4 : end]) == int.from_bytes(view[end : end + 4])
        if not is_whole and name not in _METADATA:
            raise _damaged("PNG", f"the checksum of its chunk {str(name)[1:]} is wrong")
        found.setdefault(name, []).append(view[start + 8 : end])
        start = end + 4
    return {name: b"".join(parts) for name, parts in found.items()}


def _checked_stream(packed: bytes, width: int, height: int, bits: int, interlace: int) -> bytes:
    """All the rows, as a zlib stream that is not compressed."""
    size = 0
    for left, top, across, down in _PASSES if interlace else [(0, 0, 1, 1)]:
        if columns := len(range(left, width, across)):
            size += len(range(top, height, down)) * (1 + (columns * bits + 7) // 8)
    try:
        rows = zlib.decompressobj().decompress(packed, size + 1)  # One more reaches the checksum.
    except zlib.error as error:
        raise _damaged("PNG", f"its pixels cannot be unpacked ({error})") from error
    if len(rows) < size:
        raise _damaged("PNG", f"it holds too few pixels for {width} x {height}")
    return zlib.compress(rows, 0)


def _png_samples(
    stream: bytes, size: tuple[int, int], channels: int, depth: int, interlace: int
) -> NDArray[Any]:
    """The file's own numbers, in the shape (height, width, channels)."""
    import PIL.Image

    def unfiltered(mode: str, layout: str) -> NDArray[np.uint8]:
        try:
            picture = PIL.Image.frombytes(mode, size, stream, "zip", layout, interlace)
        except ValueError as error:
            raise _damaged("PNG", "a row of it has a filter that does not exist") from error
        return np.frombuffer(picture.tobytes(), np.uint8).reshape(size[1], size[0], -1)

    modes = {1: "L", 2: "LA", 3: "RGB", 4: "RGBA"}
    if depth < 8:
        return unfiltered("P", f"P;{depth}")
    if depth == 8:
        return unfiltered(modes[channels], modes[channels])
    if channels <= 2:  # Each byte passes for a channel.
        return unfiltered(modes[2 * channels], modes[2 * channels]).view(">u2")
    high, low = (unfiltered(modes[channels], f"{modes[channels]};16{end}") for end in "BL")
    return high.astype(np.uint16) << 8 | low


def _from_palette(indices: NDArray[np.uint8], colors: bytes, alphas: bytes) -> Image:
    if not 0 < len(colors) <= 768 or len(colors) % 3:
        raise _damaged("PNG", "its palette is missing or has the wrong length")
    palette = np.empty((256, 4), np.uint8)
    palette[:, :3] = np.frombuffer(colors.ljust(768, b"\0"), np.uint8).reshape(256, 3)
    palette[:, 3] = np.frombuffer(alphas.ljust(256, b"\xff"), np.uint8, 256)
    return Image(palette.view(np.uint32).ravel()[indices].view(np.uint8))
