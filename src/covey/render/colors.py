"""Colours as the GPU blends them."""

import numpy as np

from covey.math import Color


def linear(color: Color) -> tuple[float, float, float, float]:
    """Return a colour in linear light, which shaders work in, still with straight alpha."""
    return decoded(color.r), decoded(color.g), decoded(color.b), color.a


def linear_array(parts: np.ndarray) -> np.ndarray:
    """Return an array of sRGB values from 0 to 1 in linear light."""
    parts = np.clip(parts, 0, 65504.0)
    curved: np.ndarray = ((parts + 0.055) / 1.055) ** 2.4
    return np.where(parts <= 0.04045, parts / 12.92, curved)


def decoded(part: float) -> float:
    part = min(part, 65504.0)  # as for a sprite's colour. The power could overflow.
    return part / 12.92 if part <= 0.04045 else float(((part + 0.055) / 1.055) ** 2.4)
