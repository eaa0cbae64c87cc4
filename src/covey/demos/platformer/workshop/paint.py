"""The palette, and brushes. A picture is an array of letters, and each letter is a colour."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Picture = NDArray[np.str_]
Mask = NDArray[np.bool_]
Numbers = NDArray[Any]

CLEAR = "."
# Each ramp goes from dark to light.
SKY, LEAF, EARTH, ROCK, FIRE, ICE = "012345678", "abcde", "fghij", "klmno", "pqrsw", "tuvx"
RAMPS = {
    SKY: "241a47 38235c 562d6e 7d3878 ab467a d85c74 f5836b ffb072 ffdf9e",
    LEAF: "19293f 1f474d 2f7056 58a35a a9d46a",
    EARTH: "1f172e 3a2238 573240 7d4a47 b07854",
    ROCK: "1f172e 302d50 47486f 686c98 9ba3c6",
    FIRE: "a82f45 e8553a ff9238 ffd257 fff6dc",
    ICE: "223a78 2f86bb 62e0dc ccfff4",
    "Ky": "150e22 ff86b4",
}


def blank(width: int, height: int) -> Picture:
    return np.full((height, width), CLEAR)


def sketch(rows: str) -> Picture:
    """A picture from its rows of letters, with white space between them."""
    return np.array([list(row) for row in rows.split()])


def grid(width: int, height: int) -> tuple[Numbers, Numbers]:
    """The x and the y of each pixel. In a picture, y is down."""
    y, x = np.indices((height, width))
    return x, y


def stamp(canvas: Picture, picture: Picture, x: int, y: int) -> Picture:
    """Draws over the canvas, with the picture's top left corner at x and y."""
    rows, columns = np.nonzero(picture != CLEAR)
    height, width = canvas.shape
    fits = (rows + y >= 0) & (rows + y < height) & (columns + x >= 0) & (columns + x < width)
    canvas[rows[fits] + y, columns[fits] + x] = picture[rows[fits], columns[fits]]
    return canvas


def grown(mask: Mask) -> Mask:
    """The mask, and the pixels that are beside it."""
    wide = np.pad(mask, 1)
    return mask | wide[:-2, 1:-1] | wide[2:, 1:-1] | wide[1:-1, :-2] | wide[1:-1, 2:]


def outlined(picture: Picture) -> Picture:
    return np.where(grown(picture != CLEAR) & (picture == CLEAR), "K", picture)


def shade(ramp: str, level: Numbers) -> Picture:
    """The ramp's colour at each level, counted from 0."""
    letters: Picture = np.array(list(ramp))[np.floor(level).astype(int).clip(0, len(ramp) - 1)]
    return letters


def dither(x: Numbers, y: Numbers) -> Numbers:
    """From 0 to 1, in a pattern that turns a gradient into a weave of two colours."""
    pattern: Numbers = np.array([[0.125, 0.625], [0.875, 0.375]])[y % 2, x % 2]
    return pattern


def noise(x: Any, y: Any = 0) -> Any:
    """From 0 to 1, and the same for the same whole numbers on every machine."""
    mixed = (np.int64(x) * 374761393 + np.int64(y) * 668265263 + 12345) % 2**31
    mixed = (mixed ^ mixed >> 13) * 1274126177 % 2**31
    return (mixed ^ mixed >> 16) % 4096 / 4096


def ridge(x: Numbers, step: int, period: int, seed: int) -> Numbers:
    """Straight lines between random heights from 0 to 1, repeating after `period` pixels."""
    left, right = (noise((x // step + side) % (period // step), seed) for side in (0, 1))
    heights: Numbers = left + (right - left) * (x % step) / step
    return heights


def save(picture: Picture, path: Path) -> None:
    colours = np.zeros((128, 4), np.uint8)
    for letters, codes in RAMPS.items():
        for letter, code in zip(letters, codes.split(), strict=True):
            colours[ord(letter)] = [*bytes.fromhex(code), 255]
    pixels = colours[np.ascontiguousarray(picture).view(np.uint32)]
    Image.fromarray(pixels).save(path, optimize=True)
