"""Finding the button that is under the cursor."""

from typing import NamedTuple, TypeAlias

from covey import Entity, Query
from covey.math import Vec2
from covey.plugin import spawn_order
from covey.render import SCREEN_LAYER, Camera, Camera2D, InheritedVisibility
from covey.sprite import Rectangle
from covey.transform import GlobalTransform
from covey.ui.button import Button
from covey.window import Window

Cameras: TypeAlias = Query[tuple[Entity, Camera, Camera2D | None, GlobalTransform]]


class ShownButton(NamedTuple):
    entity: Entity
    button: Button
    box: Rectangle
    placed: GlobalTransform
    inherited: InheritedVisibility
    birth: int


class Pointer(NamedTuple):
    """Where the cursor is in one view."""

    layers: int
    point: Vec2
    shift: Vec2

    def is_over(self, shown: ShownButton) -> bool:
        placed, own, box = shown.placed, shown.inherited.shift, shown.box
        x = self.point.x - own.x * self.shift.x - placed.x
        y = self.point.y - own.y * self.shift.y - placed.y
        across, along = placed.x_axis, placed.y_axis
        area = across.x * along.y - across.y * along.x
        if not (area and self.layers & shown.inherited.layers):
            return False
        x, y = (x * along.y - y * along.x) / area, (y * across.x - x * across.y) / area
        x, y = x + box.anchor.x * box.size.x, y + box.anchor.y * box.size.y
        return 2 * abs(x) <= abs(box.size.x) and 2 * abs(y) <= abs(box.size.y)


def button_at(
    cursor: Vec2, buttons: list[ShownButton], window: Window, cameras: Cameras
) -> ShownButton | None:
    """The one that is drawn on top."""
    for pointer in _pointers(cursor, window, cameras):
        if under := [shown for shown in buttons if pointer.is_over(shown)]:
            return max(under, key=lambda shown: (shown.placed.z, shown.birth))
    return None


def _pointers(cursor: Vec2, window: Window, cameras: Cameras) -> list[Pointer]:
    """From the front to the back."""
    size = Vec2(window.width, window.height)
    centred = Vec2(cursor.x - size.x / 2, size.y / 2 - cursor.y)
    ranked = [
        (
            camera.order,
            spawn_order(cameras, entity),
            Pointer(camera.layers, lens.screen_to_world(cursor), Vec2(at.x, at.y)),
        )
        for entity, camera, lens, at in cameras
        if lens is not None and camera.active and camera.target is None and lens.covers(cursor)
    ]
    in_world = [each[-1] for each in sorted(ranked, reverse=True)]
    without_camera = [] if len(cameras) else [Pointer(Camera().layers, centred, Vec2())]
    return [Pointer(SCREEN_LAYER, centred, size), *in_world, *without_camera]
