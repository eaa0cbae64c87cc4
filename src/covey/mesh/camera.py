"""The 3D camera."""

import enum
import math
from typing import ClassVar

from covey import Component, f32, field
from covey.math import Vec2, Vec3
from covey.mesh.ray import Ray
from covey.render import Camera


class ToneMapping(enum.Enum):
    """How light of any strength is fitted to what a screen can show."""

    NONE = 0
    """What is too bright is cut off."""
    NEUTRAL = 1
    """Khronos PBR Neutral: colours stay true, and only highlights are compressed."""
    FILMIC = 2
    """The ACES curve, which has more contrast."""


class Camera3D(Component, requires=(Camera,), category="Rendering"):
    """A 3D camera, which looks along its entity's -z, with y up, whatever its scale."""

    _plugin: ClassVar[str] = "MeshPlugin"

    field_of_view: f32 = field(
        default=math.radians(45), range=(0.01, 3.1), tooltip="From top to bottom, in radians."
    )
    orthographic: bool = field(default=False, tooltip="What is further away is no smaller.")
    height: f32 = field(
        default=10.0, range=(0.01, 1000), tooltip="What it shows if orthographic, in world units."
    )
    near: f32 = field(default=0.1, range=(0.001, 10), tooltip="Nothing closer is drawn.")
    far: f32 = field(default=1000.0, range=(1, 100_000), tooltip="Nothing further is drawn.")
    exposure: f32 = field(default=1.0, range=(0, 16), tooltip="Multiplies all light.")
    tone_mapping: ToneMapping = ToneMapping.NEUTRAL
    msaa: bool = field(default=True, tooltip="Smooths edges, with four samples to a pixel.")
    # As of the last PostUpdate, and in logical pixels: the middle of the viewport, and its size;
    _middle: Vec2 = field(default=Vec2(), transient=True)
    _extent: Vec2 = field(default=Vec2(), transient=True)
    # and in the world: where it is, and its axes.
    _origin: Vec3 = field(default=Vec3(), transient=True)
    _right: Vec3 = field(default=Vec3(1, 0, 0), transient=True)
    _up: Vec3 = field(default=Vec3(0, 1, 0), transient=True)
    _forward: Vec3 = field(default=Vec3(0, 0, -1), transient=True)
    # A logical pixel is `_pixel + _spread * depth` wide in the world. One of the two is 0.
    _pixel: float = field(default=0.0, transient=True)
    _spread: float = field(default=1.0, transient=True)

    def screen_to_ray(self, point: Vec2) -> Ray:
        """Return the line of sight through a point in logical pixels from the top left."""
        offset = point - self._middle
        aside = self._right * offset.x - self._up * offset.y
        direction = self._forward + aside * self._spread
        return Ray(self._origin + aside * self._pixel, direction.normalize())

    def world_to_screen(self, point: Vec3) -> Vec2 | None:
        """Return where a point is shown, even off the screen, or None if behind in perspective."""
        offset = point - self._origin
        pixel = self._pixel + self._spread * offset.dot(self._forward)
        if not pixel > 0.0:
            return None
        return self._middle + Vec2(offset.dot(self._right), -offset.dot(self._up)) / pixel

    def covers(self, point: Vec2) -> bool:
        """Whether a point of the screen lies in what this camera draws."""
        offset = point - self._middle
        return 2 * abs(offset.x) < self._extent.x and 2 * abs(offset.y) < self._extent.y
