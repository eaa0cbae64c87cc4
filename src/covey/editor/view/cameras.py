"""The editor's own cameras. They are no entities, so the game cannot tell that they exist."""

import math
from abc import ABC, abstractmethod
from dataclasses import replace

from covey import Color, Quat, Vec2, Vec3
from covey.render import SCREEN_LAYER, View
from covey.render.drawing import Projection2D
from covey.tooling.drawables import Projection3D
from covey.tooling.rendering import of_screen

Size = tuple[int, int]


class EditorCamera(ABC):
    """Distances on the screen are logical pixels, with y down."""

    @abstractmethod
    def view(self, game: View, size: Size, scale: float) -> View:
        """In place of this view of the game's."""

    @abstractmethod
    def pan(self, by: Vec2, size: Vec2) -> None: ...

    @abstractmethod
    def zoom(self, factor: float, off_middle: Vec2) -> None: ...

    @abstractmethod
    def frame(self, middle: Vec3, reach: Vec3, size: Vec2) -> None:
        """Show a box. One of no size is only put in the middle."""

    def turn(self, by: Vec2, size: Vec2) -> None:
        self.pan(by, size)


class EditorCamera2D(EditorCamera):
    def __init__(self, like: Projection2D, size: Vec2) -> None:
        self.middle, self.pixels_per_unit = Vec2(*like.origin), 1.0
        self.frame(Vec3(*like.origin, 0), Vec3(*like.reach(0), 0) * 0.7, size)

    def view(self, game: View, size: Size, scale: float) -> View:
        step, at = 1 / (self.pixels_per_unit * scale), (self.middle.x, self.middle.y)
        projection = Projection2D((0, 0, *size), at, (step, 0.0), (0.0, step), at)
        background = game.background if game.custom_projection is None else Color(0, 0, 0, 0)
        return View(None, projection, SCREEN_LAYER - 1, background, game._target, game.frame)

    def pan(self, by: Vec2, size: Vec2) -> None:
        self.middle -= Vec2(by.x, -by.y) / self.pixels_per_unit

    def zoom(self, factor: float, off_middle: Vec2) -> None:
        before, offset = self.pixels_per_unit, Vec2(off_middle.x, -off_middle.y)
        self.pixels_per_unit = _bounded(before * factor)
        self.middle += offset / before - offset / self.pixels_per_unit

    def frame(self, middle: Vec3, reach: Vec3, size: Vec2) -> None:
        self.middle = Vec2(middle.x, middle.y)
        if (share := max(reach.x / size.x, reach.y / size.y)) > 0:
            self.pixels_per_unit = _bounded(0.3 / share)


class EditorCamera3D(EditorCamera):
    _HALF_HEIGHT = math.tan(math.radians(22.5))

    def __init__(self, like: Projection3D, target: Vec3 | None) -> None:
        """It begins where that camera is. Without a target, it turns about what lies ahead."""
        forward, self.distance = like.forward, max(abs(like.origin.dot(like.forward)), 1.0)
        if target is not None and (ahead := target - like.origin):
            forward, self.distance = ahead.normalize(), _bounded(ahead.length())
        self.middle = like.origin + forward * self.distance
        self.yaw = math.atan2(-forward.x, -forward.z)
        self.pitch = math.asin(max(-1.0, min(forward.y, 1.0)))

    @property
    def _rotation(self) -> Quat:
        return Quat.from_rotation_y(self.yaw) * Quat.from_rotation_x(self.pitch)

    def view(self, game: View, size: Size, scale: float) -> View:
        right, up, forward = (self._rotation * Vec3(*a) for a in ((1, 0, 0), (0, 1, 0), (0, 0, -1)))
        origin, depths = self.middle - forward * self.distance, (0.01, 200)
        near, far = (each * self.distance for each in depths)
        lens = Projection3D(
            (0, 0, *size), origin, right, up, forward, False, self._HALF_HEIGHT, near, far
        )
        return replace(game, projection=of_screen(size, 1.0), custom_projection=lens)

    def pan(self, by: Vec2, size: Vec2) -> None:
        pixel = 2 * self._HALF_HEIGHT * self.distance / size.y
        self.middle -= self._rotation * Vec3(by.x, -by.y, 0) * pixel

    def turn(self, by: Vec2, size: Vec2) -> None:
        self.yaw -= by.x * 0.006
        self.pitch = max(-1.55, min(self.pitch - by.y * 0.006, 1.55))

    def zoom(self, factor: float, off_middle: Vec2) -> None:
        self.distance = _bounded(self.distance / factor)

    def frame(self, middle: Vec3, reach: Vec3, size: Vec2) -> None:
        self.middle = middle
        self.distance = _bounded(4 * reach.length()) if reach else self.distance


def _bounded(number: float) -> float:
    return max(1e-3, min(number, 1e4))
