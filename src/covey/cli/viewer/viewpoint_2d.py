"""How flat things are viewed: on a checkerboard, through a 2D camera."""

import math
from abc import abstractmethod
from typing import NamedTuple

import numpy as np

from covey import Vec2, World
from covey.assets import Assets
from covey.cli.viewer.subject import BAR, MARGIN, Subject, Viewpoint
from covey.input import Mouse, MouseButton
from covey.render import Camera2D, Image
from covey.sprite import Filter, Sprite
from covey.transform import Transform
from covey.window import Window

SQUARE = 12  # logical pixels
ZOOM_PER_NOTCH = 2 ** (1 / 3)
ZOOMS = (1 / 1024, 1024)
GREYS = np.array([102, 136], np.uint8)
_MOST_SQUARES = 512  # each way


class Bounds2D(NamedTuple):
    """In world units, with y up."""

    left: float
    bottom: float
    right: float
    top: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.top - self.bottom


class FlatSubject(Subject):
    def viewpoint(self) -> Viewpoint:
        return Viewpoint2D(self)

    def zoomed(self, pixels_per_unit: float) -> None:
        """Hear how large it is drawn."""

    @abstractmethod
    def bounds(self) -> Bounds2D:
        """What is fitted to the window. At 100%, a unit is a pixel."""


class Viewpoint2D(Viewpoint):
    keys = ("Wheel: zoom", "Drag: move")

    def __init__(self, subject: FlatSubject) -> None:
        self._subject = subject
        self._is_fitted = True
        self._zoom = 1.0
        self._center = Vec2()
        self._squares = (0, 0)

    def start(self, world: World) -> None:
        self._camera = world.spawn(Camera2D())
        self._checks = world.resource(Assets[Image]).add(Image.blank(1, 1))
        self._board = world.spawn(Sprite(self._checks, filter=Filter.NEAREST), Transform(z=-1000))

    def update(self, world: World, should_fit: bool) -> None:
        box, window = self._subject.bounds(), world.resource(Window)
        self._is_fitted |= should_fit
        if self._is_fitted:
            self._fit(box, window)
        self._follow_mouse(world.resource(Mouse), window)
        self._aim_camera(world, box, window)
        self._lay_board(world, box)
        self.caption = f"{self._zoom * window.scale_factor:.0%}"

    def _fit(self, box: Bounds2D, window: Window) -> None:
        width = max(window.width - 2 * MARGIN, 1)
        height = max(window.height - 2 * (BAR + MARGIN), 1)
        pixels = min(width / box.width, height / box.height) * window.scale_factor
        # At a whole number, all texels come out the same size.
        self._zoom = (math.floor(pixels) if pixels >= 2 else pixels) / window.scale_factor
        self._center = Vec2(box.left + box.right, box.bottom + box.top) / 2

    def _follow_mouse(self, mouse: Mouse, window: Window) -> None:
        upright = Vec2(1, -1)
        is_dragging = any(
            mouse.held(each) and not mouse.just_pressed(each)  # That motion came before the press.
            for each in (MouseButton.LEFT, MouseButton.MIDDLE)
        )
        if is_dragging and mouse.motion:
            self._is_fitted = False
            self._center -= mouse.motion * upright / self._zoom
        if mouse.wheel.y:
            self._is_fitted = False
            cursor = mouse.position - Vec2(window.width, window.height) / 2
            offset = cursor * upright if mouse.inside else Vec2()
            zoom = self._zoom * ZOOM_PER_NOTCH ** min(max(mouse.wheel.y, -60), 60)
            zoom = min(max(zoom, ZOOMS[0]), ZOOMS[1])
            self._center += offset / self._zoom - offset / zoom  # What is under the cursor stays.
            self._zoom = zoom

    def _aim_camera(self, world: World, box: Bounds2D, window: Window) -> None:
        """The subject's corner is put on the corner of a pixel, or 100% would be blurred."""
        pixels = self._zoom * window.scale_factor
        half = Vec2(window.width, window.height) * window.scale_factor / 2
        corner = (Vec2(box.left, box.bottom) - self._center) * pixels + half
        center = self._center + (corner - Vec2(round(corner.x), round(corner.y))) / pixels
        world.get(self._camera, Camera2D).zoom = self._zoom
        world.insert(self._camera, Transform(x=center.x, y=center.y))
        self._subject.zoomed(pixels)

    def _lay_board(self, world: World, box: Bounds2D) -> None:
        side = max(SQUARE / self._zoom, box.width / _MOST_SQUARES, box.height / _MOST_SQUARES)
        squares = max(round(box.height / side), 1), max(round(box.width / side), 1)
        if squares != self._squares:
            self._squares = squares
            checks = Image(GREYS[np.indices(squares).sum(axis=0) % 2])
            world.resource(Assets[Image]).replace(self._checks, checks)
        world.get(self._board, Sprite).size = Vec2(box.width, box.height)
        place = world.get(self._board, Transform)
        place.x, place.y = (box.left + box.right) / 2, (box.bottom + box.top) / 2
