"""Drawing one glyph into a bitmap.

Outlines are not hinted. They then match the unhinted advances of the layout, and keep their
shape while a camera zooms.
"""

import io
import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from covey.text.face import Face

MOST_PIXELS = 2048
"""The largest em that can be rasterised, and the largest side of a bitmap inside a font."""


@dataclass(frozen=True, slots=True, eq=False)
class GlyphBitmap:
    pixels: NDArray[np.uint8]
    """(height, width, 4) RGBA with straight alpha, top row first. White unless `is_coloured`."""
    left: int
    """How far right of the pen the left edge is."""
    top: int
    """How far above the pen the top edge is."""
    is_coloured: bool = False


def rasterise(face: Face, glyph: int, pixels: float, shift: float = 0.0) -> GlyphBitmap | None:
    """The glyph at an em of `pixels`, moved right by `shift` pixels. None if it draws nothing."""
    if not 0 <= pixels <= MOST_PIXELS:
        raise ValueError(f"A glyph's em must be 0 to {MOST_PIXELS} pixels, not {pixels}.")
    glyph, scale, shift = int(glyph), float(pixels) * face.unit, float(shift)
    if not (scale and face.inked[glyph]):
        return None
    return (
        (_from_paint(face, glyph, scale, shift) if face.has_paint else None)
        or (_from_strike(face, glyph, scale, shift) if face.has_strikes else None)
        or _from_outline(face, glyph, scale, shift)
    )


def _from_outline(face: Face, glyph: int, scale: float, shift: float) -> GlyphBitmap | None:
    import uharfbuzz

    raster = uharfbuzz.RasterDraw()
    raster.transform = (scale, 0, 0, scale, shift, 0)
    raster.draw_glyph(face.harfbuzz, glyph)
    rendered = _rendered(raster, 1)
    if rendered is None:
        return None
    coverage, left, top = rendered
    pixels = np.full((*coverage.shape[:2], 4), 255, np.uint8)
    pixels[..., 3:] = coverage
    return GlyphBitmap(pixels, left, top)


def _from_paint(face: Face, glyph: int, scale: float, shift: float) -> GlyphBitmap | None:
    """A glyph of coloured layers or gradients (the COLR table)."""
    import uharfbuzz

    tables = face.harfbuzz.face
    if not (tables.glyph_has_color_paint(glyph) or tables.get_glyph_color_layers(glyph)):
        return None
    raster = uharfbuzz.RasterPaint()
    raster.transform = (scale, 0, 0, scale, shift, 0)
    raster.foreground = uharfbuzz.Color(255, 255, 255, 255)
    raster.set_glyph_extents(face.harfbuzz.get_glyph_extents(glyph))
    raster.paint_glyph(face.harfbuzz, glyph)
    rendered = _rendered(raster, 4)
    if rendered is None:
        return None
    premultiplied, left, top = rendered
    pixels = np.ascontiguousarray(premultiplied[..., [2, 1, 0, 3]])
    alpha = np.maximum(pixels[..., 3:], 1)
    pixels[..., :3] = np.minimum(pixels[..., :3] * (255 / alpha) + 0.5, 255)
    return GlyphBitmap(pixels, left, top, is_coloured=True)


def _from_strike(face: Face, glyph: int, scale: float, shift: float) -> GlyphBitmap | None:
    """A glyph stored as PNG pictures (the CBDT and sbix tables), scaled from the largest."""
    from PIL import Image

    stored = face.harfbuzz.get_glyph_color_png(glyph)
    if stored is None or not stored.data:
        return None
    try:
        with Image.open(io.BytesIO(stored.data), formats=["PNG"]) as file:
            if max(file.size) > MOST_PIXELS:
                return None
            picture = file.convert("RGBA")
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
        # One damaged picture must not stop the frame that first shows it.
        return None

    extents = face.harfbuzz.get_glyph_extents(glyph)
    x, y = extents.x_bearing * scale + shift, extents.y_bearing * scale
    width, height = abs(extents.width) * scale, abs(extents.height) * scale
    if min(width, height) < 1 or max(width, height) > 2 * MOST_PIXELS:
        return None
    left, top = math.floor(x), math.ceil(y)
    columns, rows = math.ceil(x + width) - left, top - math.floor(y - height)
    # Whole pixels reach a little beyond the picture, so it needs a clear margin to sample.
    across, down = picture.width / width, picture.height / height
    margin = math.ceil(max(across, down)) + 1
    padded = picture.crop((-margin, -margin, picture.width + margin, picture.height + margin))
    from_x, from_y = margin - (x - left) * across, margin - (top - y) * down
    box = from_x, from_y, from_x + columns * across, from_y + rows * down
    scaled = padded.resize((columns, rows), Image.Resampling.BICUBIC, box)
    return GlyphBitmap(np.array(scaled), left, top, is_coloured=True)


def _rendered(raster: Any, channels: int) -> tuple[NDArray[np.uint8], int, int] | None:
    """A HarfBuzz rasteriser's pixels with the top row first, and their left and top."""
    image = raster.render()
    if image is None:
        return None
    box = image.extents
    if not (box.width and box.height):
        return None
    rows = np.frombuffer(image.buffer, np.uint8).reshape(box.height, -1, channels)
    return rows[::-1, : box.width], box.x_origin, box.y_origin + box.height
