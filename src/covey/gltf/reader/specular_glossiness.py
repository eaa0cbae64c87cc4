"""Converting glTF's specular-glossiness surfaces to metallic-roughness ones, in linear light."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from covey.render import Image
from covey.render.drawing import linear_array

Planes: TypeAlias = NDArray[Any]
"""Red, green, blue and a fourth channel, along the first axis."""

_DIELECTRIC = 0.04  # What a surface that is no metal reflects, seen head on.
_TINY = 1e-6
_PIXELS_AT_ONCE = 1 << 16
_LIGHT = linear_array(np.arange(256) / 255).astype(np.float32)  # by an sRGB byte
_STEPS = 1 << 14
_BYTES = np.searchsorted(  # by light, in steps
    linear_array(np.arange(0.5, 255) / 255), np.arange(_STEPS + 1) / _STEPS
).astype(np.uint8)


def convert(diffuse: Planes, specular: Planes) -> tuple[Planes, Planes, Planes]:
    """The base colour without alpha, the metallic and the roughness that look most alike.

    The fourth channel of `specular` is the glossiness. A metallic-roughness surface scatters
    base * 0.96 * (1 - metallic), and reflects 0.04 * (1 - metallic) + base * metallic. Taking the
    base out of these two leaves a quadratic in the metallic.
    """
    reflected = specular[:3]
    scattered = diffuse[:3] * (1 - reflected.max(axis=0)) / (1 - _DIELECTRIC)
    shine = _brightness(reflected)
    excess = np.maximum(shine - _DIELECTRIC, 0)
    slope = _brightness(scattered) + excess - _DIELECTRIC
    root = np.sqrt(slope * slope + 4 * _DIELECTRIC * excess)
    metallic = np.clip((root - slope) / (2 * _DIELECTRIC), 0, 1) * (shine > _DIELECTRIC + _TINY)
    # Either equation gives the base. Each counts for more where its light is the stronger.
    from_scattered = scattered / np.maximum(1 - metallic, _TINY)
    from_reflected = (reflected - _DIELECTRIC * (1 - metallic)) / np.maximum(metallic, _TINY)
    share = metallic * metallic
    base = from_scattered * (1 - share) + from_reflected * share
    return np.clip(base, 0, 1), metallic, 1 - specular[3]


def is_dielectric(specular_factor: Planes) -> bool:
    """Whether it is no metal, whatever its textures hold."""
    return bool(_brightness(specular_factor[:3]) <= _DIELECTRIC + _TINY)


def shape_for(images: Sequence[Image | None]) -> tuple[int, int]:
    """The height and the width that lose no detail of any of them."""
    given = [each for each in images if each is not None]
    return max(each.height for each in given), max(each.width for each in given)


def convert_images(
    diffuse: Image | None, diffuse_factor: Planes, specular: Image | None, specular_factor: Planes
) -> tuple[Image, Image]:
    """The colour map and the metallic-roughness map, which include the factors."""
    height, width = shape = shape_for([diffuse, specular])
    colors, surfaces = np.empty((*shape, 4), np.uint8), np.full((*shape, 4), 255, np.uint8)
    step = max(1, _PIXELS_AT_ONCE // width)
    for top in range(0, height, step):
        rows = slice(top, top + step)
        scattering = _light_in(diffuse, diffuse_factor, shape, rows)
        base, metallic, roughness = convert(
            scattering, _light_in(specular, specular_factor, shape, rows)
        )
        colors[rows, :, :3] = np.moveaxis(_BYTES[np.rint(base * _STEPS).astype(np.intp)], 0, -1)
        colors[rows, :, 3] = np.rint(scattering[3] * 255)
        surfaces[rows, :, 1] = np.rint(roughness * 255)
        surfaces[rows, :, 2] = np.rint(metallic * 255)
    return Image(colors), Image(surfaces)


def average_of(image: Image) -> Planes:
    """Its mean light, from at most 256 x 256 of its pixels."""
    shape = min(image.height, 256), min(image.width, 256)
    mean: Planes = _light_in(image, np.ones(4), shape, slice(None)).mean(axis=(1, 2))
    return mean


def _light_in(image: Image | None, factor: Planes, shape: tuple[int, int], rows: slice) -> Planes:
    """Some rows of an image that is stretched to `shape`, times the factor."""
    scale = factor.astype(np.float32).reshape(4, 1, 1)
    if image is None:
        return scale
    down, across = (
        (2 * np.arange(wanted) + 1) * own // (2 * wanted)
        for wanted, own in zip(shape, (image.height, image.width), strict=True)
    )
    stored = np.moveaxis(image.pixels[down[rows]].take(across, axis=1), -1, 0)
    light: Planes = np.concatenate([_LIGHT[stored[:3]], stored[3:] / np.float32(255)]) * scale
    return light


def _brightness(color: Planes) -> Planes:
    red, green, blue = color
    perceived: Planes = np.sqrt(0.299 * red * red + 0.587 * green * green + 0.114 * blue * blue)
    return perceived
