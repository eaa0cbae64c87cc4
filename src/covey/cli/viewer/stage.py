"""What surrounds every subject: the camera, the checkerboard and the captions."""

import math

import numpy as np

from covey import AppExit, Color, Entity, EventReader, EventWriter, System, Vec2, World
from covey.assets import AssetFailed, AssetLoaded, Assets
from covey.cli.reporting import tell
from covey.cli.viewer.subject import Box, Subject
from covey.input import Key, Keyboard, Mouse, MouseButton
from covey.render import Anchor, Camera2D, Image, ScreenAnchor
from covey.sprite import Filter, Rectangle, Sprite
from covey.text import Text, measure_text
from covey.transform import Transform
from covey.window import Window
from covey.window.window import LONGEST_SIDE

# In logical pixels.
BAR = 36
MARGIN = 12
SQUARE = 12

ZOOM_PER_NOTCH = 2 ** (1 / 3)
ZOOMS = (1 / 1024, 1024)
GREYS = np.array([102, 136], np.uint8)
_MOST_SQUARES = 512  # each way
_KEYS = ("Wheel: zoom", "Drag: move", "F: fit", "Esc: quit")
_GAP = "     "


class Stage(System):
    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._is_fitted = True
        self._zoom = 1.0
        self._center = Vec2()
        self._squares = (0, 0)
        self._problem = subject.problem()

    def start(self, world: World) -> None:
        self._camera = world.spawn(Camera2D())
        self._checks = world.resource(Assets[Image]).add(Image.blank(1, 1))
        self._board = world.spawn(Sprite(self._checks, filter=Filter.NEAREST), Transform(z=-1000))
        self._caption = _spawn_bar(world, Anchor.TOP_LEFT, Text(size=16))
        keys = _GAP.join((*self._subject.keys, *_KEYS))
        _spawn_bar(world, Anchor.BOTTOM_LEFT, Text(keys, 14, Color(0.65, 0.68, 0.75)))
        self._warning = world.spawn(
            Text(size=16, color=Color(1, 0.45, 0.4), anchor=Anchor.TOP_LEFT),
            Rectangle(Vec2(), Color(0, 0, 0, 0.92), anchor=Anchor.TOP_LEFT),
            ScreenAnchor(Anchor.TOP_LEFT),
            Transform(x=MARGIN, y=-BAR - MARGIN),
        )

    def update(
        self,
        world: World,
        loads: EventReader[AssetLoaded],
        failures: EventReader[AssetFailed],
        exits: EventWriter[AppExit],
    ) -> None:
        subject, keys, window = self._subject, world.resource(Keyboard), world.resource(Window)
        if keys.just_pressed(Key.ESCAPE):
            exits.send(AppExit())
        subject.update()
        if [*loads, *failures] and (problem := subject.problem()) != self._problem:
            self._problem = problem
            if problem:
                tell(problem)
        self._is_fitted |= keys.just_pressed(Key.F)
        box = subject.bounds()
        if self._is_fitted:
            self._fit(box, window)
        self._follow_mouse(world.resource(Mouse), window)
        self._aim_camera(world, box, window)
        self._lay_board(world, box)
        self._write(world, window)

    def _fit(self, box: Box, window: Window) -> None:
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

    def _aim_camera(self, world: World, box: Box, window: Window) -> None:
        """The subject's corner is put on the corner of a pixel, or 100% would be blurred."""
        pixels = self._zoom * window.scale_factor
        half = Vec2(window.width, window.height) * window.scale_factor / 2
        corner = (Vec2(box.left, box.bottom) - self._center) * pixels + half
        center = self._center + (corner - Vec2(round(corner.x), round(corner.y))) / pixels
        world.get(self._camera, Camera2D).zoom = self._zoom
        world.insert(self._camera, Transform(x=center.x, y=center.y))
        self._subject.zoomed(pixels)

    def _lay_board(self, world: World, box: Box) -> None:
        side = max(SQUARE / self._zoom, box.width / _MOST_SQUARES, box.height / _MOST_SQUARES)
        squares = max(round(box.height / side), 1), max(round(box.width / side), 1)
        if squares != self._squares:
            self._squares = squares
            checks = Image(GREYS[np.indices(squares).sum(axis=0) % 2])
            world.resource(Assets[Image]).replace(self._checks, checks)
        world.get(self._board, Sprite).size = Vec2(box.width, box.height)
        place = world.get(self._board, Transform)
        place.x, place.y = (box.left + box.right) / 2, (box.bottom + box.top) / 2

    def _write(self, world: World, window: Window) -> None:
        zoom = f"{self._zoom * window.scale_factor:.0%}"
        parts = (self._subject.file.name, zoom, self._subject.caption())
        caption = world.get(self._caption, Text)
        if caption.value != (value := _GAP.join(parts)):
            caption.value = value
        warning = world.get(self._warning, Text)
        wanted = self._problem.encode(errors="replace").decode(), max(window.width - 2 * MARGIN, 1)
        if (warning.value, warning.width) != wanted:
            warning.value, warning.width = wanted
            backing = measure_text(warning) if self._problem else Vec2()
            world.get(self._warning, Rectangle).size = backing


def _spawn_bar(world: World, corner: Vec2, text: Text) -> Entity:
    """A strip along the top or the bottom. Returns the entity of its text."""
    strip = Rectangle(Vec2(LONGEST_SIDE, BAR), Color(0.13, 0.14, 0.18), anchor=corner)
    world.spawn(strip, ScreenAnchor(corner))
    text.anchor = Anchor.LEFT
    return world.spawn(text, ScreenAnchor(corner), Transform(x=MARGIN, y=-corner.y * BAR))
