"""Sprite sheets: rectangles of images, in the order in which they play."""

import itertools
import math
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from numbers import Integral, Real
from typing import Self

from covey.assets import Handle
from covey.render import Image


@dataclass(frozen=True, slots=True)
class Frame:
    """One picture of a sheet. Lengths are in texels, rightwards and down from the top left."""

    image: Handle[Image]
    x: int
    y: int
    width: int
    """Like `height`, that of the upright picture."""
    height: int
    _: KW_ONLY
    rotated: bool = False
    """It is stored turned 90 degrees clockwise, so it takes up `height` x `width` texels."""
    offset: tuple[int, int] = (0, 0)
    """Where the trimmed picture lies in the untrimmed one."""
    size: tuple[int, int] = (0, 0)
    """That of the untrimmed picture. If left out, it is `(width, height)`."""
    pivot: tuple[float, float] | None = None
    """From 0 to 1 across the untrimmed picture."""
    seconds: float = 0.1
    name: str = ""

    def __post_init__(self) -> None:
        if not isinstance(self.image, Handle):
            raise TypeError(
                f"A frame's image is a handle, not {self.image!r}. "
                "Get one from AssetServer.load, or from Assets[Image].add."
            )
        for name in ("x", "y", "width", "height"):
            _check_whole(f"A frame's {name}", getattr(self, name), 0, Image.MAX_SIDE)
        for part in _pair("A frame's offset", self.offset):
            _check_whole("A frame's offset", part, -_FARTHEST, _FARTHEST)
        for part in _pair("A frame's size", self.size):
            _check_whole("A frame's size", part, 0, _FARTHEST)
        if self.size == (0, 0):
            object.__setattr__(self, "size", (self.width, self.height))
        if self.pivot is not None and not all(map(_is_finite, _pair("A pivot", self.pivot))):
            raise ValueError(f"A pivot is two finite numbers, not {self.pivot!r}.")
        if not (_is_finite(self.seconds) and self.seconds >= 0):
            raise ValueError(f"A frame lasts 0 seconds or more, not {self.seconds!r}.")


class SpriteSheet:
    """A list of frames, of which a sprite shows one and an animation plays all. It never changes.

    `scale` is the number of texels to a world unit: 2 for art that was drawn at twice the size.
    """

    __slots__ = (
        "__weakref__",
        "_ends",
        "_frames",
        "_indices",
        "_is_endless",
        "_last_frame",
        "_length",
        "_run_length",
        "_scale",
    )

    def __init__(self, frames: Iterable[Frame], *, scale: float = 1.0) -> None:
        self._frames = tuple(frames)
        if not self._frames:
            raise ValueError("A sprite sheet needs at least one frame.")
        for frame in self._frames:
            if not isinstance(frame, Frame):
                raise TypeError(f"A sprite sheet is made of Frame objects, not of {frame!r}.")
        if not (_is_finite(scale) and scale > 0):
            raise ValueError(f"A sprite sheet's scale is above 0, not {scale!r}.")
        self._scale = float(scale)
        ends = itertools.accumulate(float(frame.seconds) for frame in self._frames)
        self._ends = list(ends)  # the time at which each frame ends
        self._indices: dict[str, int] | None = None
        self._length = self._ends[-1]
        # A run that ends may go round the frames more than once.
        self._run_length, self._last_frame = self._length, len(self._frames) - 1
        self._is_endless = True  # Otherwise it ends even in an Animation that loops.

    @classmethod
    def _repeating(
        cls, frames: Iterable[Frame], scale: float, steps: int, is_endless: bool
    ) -> Self:
        sheet = cls(frames, scale=scale)
        rounds, sheet._last_frame = divmod(steps - 1, len(sheet._ends))
        sheet._run_length = rounds * sheet._length + sheet._ends[sheet._last_frame]
        sheet._is_endless = is_endless
        return sheet

    @classmethod
    def from_grid(
        cls,
        image: Handle[Image],
        cell_size: int | tuple[int, int],
        columns: int,
        rows: int = 1,
        *,
        margin: int | tuple[int, int] = 0,
        spacing: int | tuple[int, int] = 0,
        frames: Iterable[int] | None = None,
        fps: float = 10,
    ) -> Self:
        """Cut an image into equal cells, which are numbered row by row from the top left.

        `margin` lies round the grid, and `spacing` between its cells. `frames` picks cells by
        number, in any order and as often as wanted.
        """
        width, height = _both_ways("cell_size", cell_size, 1)
        left, top = _both_ways("margin", margin, 0)
        across, down = _both_ways("spacing", spacing, 0)
        _check_whole("columns", columns, 1, Image.MAX_SIDE)
        _check_whole("rows", rows, 1, Image.MAX_SIDE)
        right = left + columns * (width + across) - across
        bottom = top + rows * (height + down) - down
        if max(right, bottom) > Image.MAX_SIDE:
            raise ValueError(
                f"The grid reaches to {right} x {bottom} texels, and no image is over "
                f"{Image.MAX_SIDE} each way. columns and rows count cells, and cell_size is that "
                "of one."
            )
        if not (_is_finite(fps) and fps > 0):
            raise ValueError(f"fps is above 0, not {fps!r}. To hold a frame, pause the Animation.")
        if isinstance(frames, Integral):
            raise TypeError(f"frames lists the cells to use. Write frames=range({frames}).")
        picked = []
        for cell in range(columns * rows) if frames is None else frames:
            _check_whole(f"A cell of a {columns} x {rows} grid", cell, 0, columns * rows - 1)
            row, column = divmod(int(cell), columns)
            x, y = left + column * (width + across), top + row * (height + down)
            picked.append(Frame(image, x, y, width, height, seconds=1 / fps))
        return cls(picked)

    @property
    def frames(self) -> tuple[Frame, ...]:
        """The frames, in the order that `Sprite.frame` counts them."""
        return self._frames

    @property
    def scale(self) -> float:
        """The number of texels that make one world unit."""
        return self._scale

    def index(self, name: str) -> int:
        """Return the number of the first frame of this name, for `Sprite.frame`."""
        if self._indices is None:
            numbered = reversed(list(enumerate(self._frames)))
            self._indices = {frame.name: number for number, frame in numbered if frame.name}
        if name in self._indices:
            return self._indices[name]
        if not self._indices:
            raise ValueError(f"The sheet has no frame {name!r}: its frames have no names.")
        import difflib

        closest = difflib.get_close_matches(str(name), self._indices, cutoff=0)
        listed = ", ".join(map(repr, closest))
        raise ValueError(f"The sheet has no frame {name!r}. The closest names: {listed}.")

    def __repr__(self) -> str:
        count = len(self._frames)
        return f"<SpriteSheet of {count} frame{'' if count == 1 else 's'}>"


# An untrimmed picture is never stored, so it may be larger than any image. f32 holds this exactly.
_FARTHEST = 1 << 24


def _is_finite(value: object) -> bool:
    return isinstance(value, Real) and math.isfinite(value)


def _check_whole(what: str, value: object, low: int, high: int) -> None:
    if type(value) is not int and not isinstance(value, Integral):
        raise TypeError(f"{what} is a whole number, not {value!r}.")
    if not low <= int(value) <= high:
        raise ValueError(f"{what} lies from {low} to {high}, but this is {value}.")


def _pair(what: str, value: object) -> tuple[object, ...]:
    if not isinstance(value, tuple) or len(value) != 2:
        raise TypeError(f"{what} is a tuple of two numbers, not {value!r}.")
    return value


def _both_ways(what: str, value: int | tuple[int, int], low: int) -> tuple[int, int]:
    pair = value if isinstance(value, tuple) else (value, value)
    for part in _pair(what, pair):
        _check_whole(what, part, low, Image.MAX_SIDE)
    return int(pair[0]), int(pair[1])
