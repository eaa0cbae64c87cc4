"""Cameras."""

import enum
import math

from covey import Component, Resource, f32, field, i32, u16
from covey.assets import Handle
from covey.math import Color, Vec2
from covey.render.image import Image
from covey.transform import Transform


class ClearColor(Resource):
    """The colour that the window shows where nothing is drawn."""

    color: Color = Color(0.07, 0.08, 0.11)


class Camera(Component, requires=(Transform,), category="Rendering"):
    """A camera, with its target and viewport. Its Camera2D or Camera3D says what it sees."""

    order: i32 = field(default=0, tooltip="Higher is drawn later, and so on top.")
    viewport_position: Vec2 = field(
        default=Vec2(), tooltip="As a fraction of the target, from its top left."
    )
    viewport_size: Vec2 = field(default=Vec2(1, 1), tooltip="As a fraction of the target.")
    background: Color = field(default=Color(0, 0, 0, 0), tooltip="Fills the viewport first.")
    layers: u16 = field(default=1, tooltip="It sees what shares a bit with this.")
    target: Handle[Image] | None = field(default=None, tooltip="None is the window.")
    active: bool = True

    def viewport_in(self, size: tuple[int, int]) -> tuple[int, int, int, int] | None:
        """Return the viewport's left, top, width and height on a target of this size, or None.

        It raises ValueError if the viewport is not finite.
        """
        left, width = _span(self.viewport_position.x, self.viewport_size.x, size[0])
        top, height = _span(self.viewport_position.y, self.viewport_size.y, size[1])
        return (left, top, width, height) if width > 0 and height > 0 else None


def _span(start: float, length: float, pixels: int) -> tuple[int, int]:
    """Both ends are rounded, so that viewports which meet leave no gap."""
    if not math.isfinite(start + length):
        raise ValueError("its viewport must be finite")
    low, high = (round(min(max(end, 0.0), 1.0) * pixels) for end in (start, start + length))
    return low, high - low


class Scaling(enum.Enum):
    """How `Camera2D.size` is fitted to a viewport of another size."""

    NONE = 0
    """A world unit is a logical pixel, so a larger window shows more."""
    FIT = 1
    """Just that size is shown, between bars."""
    EXPAND = 2
    """All of that size is shown, and more of the world in place of bars."""
    FILL = 3
    """That size covers the viewport, and what sticks out is cut off."""
    STRETCH = 4
    """Just that size is shown, distorted."""
    PIXELS = 5
    """As FIT, but a world unit is a whole number of pixels, and all is drawn on whole pixels."""


class Camera2D(Component, requires=(Camera,), category="Rendering"):
    """A 2D camera, which looks at its entity's position, with y up. It turns with the entity."""

    zoom: f32 = field(default=1.0, range=(0.01, 100), tooltip="2 makes things twice as large.")
    scaling: Scaling = Scaling.NONE
    size: Vec2 = field(default=Vec2(1280, 720), tooltip="In world units, for the scaling.")
    # As of the last PostUpdate, and in logical pixels: the middle of the viewport, and its size;
    _middle: Vec2 = field(default=Vec2(), transient=True)
    _extent: Vec2 = field(default=Vec2(), transient=True)
    # and in the world: the point that is shown there, and the steps of one pixel right and up.
    _origin: Vec2 = field(default=Vec2(), transient=True)
    _right: Vec2 = field(default=Vec2(1, 0), transient=True)
    _up: Vec2 = field(default=Vec2(0, 1), transient=True)

    def screen_to_world(self, point: Vec2) -> Vec2:
        """Return the point of the world at these logical pixels from the top left."""
        offset = point - self._middle
        return self._origin + self._right * offset.x - self._up * offset.y

    def world_to_screen(self, point: Vec2) -> Vec2:
        """Return where a point of the world is shown, in logical pixels from the top left."""
        offset = point - self._origin
        area = self._right.cross(self._up)
        return self._middle + Vec2(offset.cross(self._up), offset.cross(self._right)) / area

    def covers(self, point: Vec2) -> bool:
        """Whether a point of the screen lies in what this camera draws."""
        offset = point - self._middle
        return 2 * abs(offset.x) < self._extent.x and 2 * abs(offset.y) < self._extent.y
