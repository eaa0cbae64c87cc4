"""Working out which part of the world a 2D camera puts on which pixels."""

import math
from typing import NamedTuple

from covey.render.camera import Camera, Camera2D, Scaling
from covey.transform import GlobalTransform

Pair = tuple[float, float]


class Projection2D(NamedTuple):
    """Which part of the plane a view puts on which pixels."""

    viewport: tuple[int, int, int, int]
    """The left, top, width and height, in physical pixels."""
    origin: Pair
    """The point of the world in the middle of the viewport."""
    right: Pair
    """The step in the world of one physical pixel."""
    up: Pair
    shift: Pair
    """What each drawn thing's own shift is multiplied by: see `InheritedVisibility`."""
    unsnapped: Pair | None = None
    """Where the camera really is, if its view and what it draws are kept to whole pixels."""

    def clip_from_offset(self) -> tuple[float, float, float, float]:
        """The columns of the 2 x 2 matrix that takes an offset from `origin` to clip space."""
        (a, b), (c, d) = self.right, self.up
        area = a * d - b * c
        across, along = 2 / (self.viewport[2] * area), 2 / (self.viewport[3] * area)
        return d * across, -b * along, -c * across, a * along

    def reach(self, margin: float) -> Pair:
        """Half the size of an upright box round all that is seen, and `margin` pixels more."""
        across, along = self.viewport[2] / 2 + margin, self.viewport[3] / 2 + margin
        (a, b), (c, d) = self.right, self.up
        return abs(a) * across + abs(c) * along, abs(b) * across + abs(d) * along

    def pixels_per_unit(self) -> float:
        """Return the physical pixels of one world unit, along the axis where they are most."""
        return 1 / min(math.hypot(*self.right), math.hypot(*self.up))


def of_screen(size: tuple[int, int], scale_factor: float) -> Projection2D:
    """Logical pixels from the middle of the window, with y up."""
    step = 1 / scale_factor
    logical = size[0] * step, size[1] * step
    return Projection2D((0, 0, *size), (0.0, 0.0), (step, 0.0), (0.0, step), logical)


def of_camera(
    camera: Camera,
    lens: Camera2D,
    placed: GlobalTransform,
    size: tuple[int, int],
    scale_factor: float,
) -> Projection2D | None:
    """None if it has no pixels to draw on. Raises ValueError if it cannot be worked out."""
    if (viewport := camera.viewport_in(size)) is None:
        return None
    left, top, width, height = viewport
    scaling, zoom = lens.scaling, lens.zoom
    if not 0 < zoom < math.inf:
        raise ValueError("its zoom must be above 0")
    across = along = scale_factor
    if scaling is not Scaling.NONE:
        wanted = lens.size
        across, along = _pixels_per_unit(scaling, wanted.x, wanted.y, width, height)
        if scaling in (Scaling.FIT, Scaling.PIXELS):
            left, width = _centred(left, width, wanted.x * across)
            top, height = _centred(top, height, wanted.y * along)
    x_axis, y_axis, x, y = placed.x_axis, placed.y_axis, placed.x, placed.y
    right = x_axis.x / (across * zoom), x_axis.y / (across * zoom)
    up = y_axis.x / (along * zoom), y_axis.y / (along * zoom)
    if not math.isfinite(x + y):
        raise ValueError("its position must be finite")
    area = abs(right[0] * up[1] - right[1] * up[0])
    if not (area > 1e-30 and math.hypot(*right, *up) < 1e15):  # Both must survive as f32.
        raise ValueError("its scale or its zoom is 0, or is too small or too large")
    origin = x, y
    if scaling is Scaling.NONE:  # On a pixel's corner, so that an odd size does not blur sprites.
        i, j = width % 2 / 2, height % 2 / 2
        origin = x + right[0] * i - up[0] * j, y + right[1] * i - up[1] * j
    if scaling is Scaling.PIXELS and right[1] == up[0] == 0:
        origin = _snapped(x, right[0], width), _snapped(y, up[1], height)
        return Projection2D((left, top, width, height), origin, right, up, origin, (x, y))
    return Projection2D((left, top, width, height), origin, right, up, (x, y))


def _snapped(middle: float, pixel: float, pixels: int) -> float:
    """The nearest middle at which the viewport's edges lie whole pixels from the world's origin."""
    return (math.floor(middle / pixel - pixels / 2 + 0.5) + pixels / 2) * pixel


def _centred(start: int, room: int, wanted: float) -> tuple[int, int]:
    length = max(1, min(room, round(wanted)))
    return start + (room - length) // 2, length


def _pixels_per_unit(scaling: Scaling, x: float, y: float, width: int, height: int) -> Pair:
    if not (0 < x < math.inf and 0 < y < math.inf):
        raise ValueError("its size must be above 0 each way")
    across, along = width / x, height / y
    if scaling is Scaling.STRETCH:
        return across, along
    both = max(across, along) if scaling is Scaling.FILL else min(across, along)
    if scaling is Scaling.PIXELS and both >= 1:
        both = math.floor(both + 1e-6)
    return both, both
