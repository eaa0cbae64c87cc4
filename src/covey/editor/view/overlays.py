"""What the viewport draws over the game's picture: the grid, outlines, and icons."""

import math
from itertools import islice

import numpy as np
from imgui_bundle import imgui

from covey import Entity, Vec2, World
from covey.editor import theme
from covey.editor.model.preview import Preview
from covey.editor.view.boxes import SHAPES
from covey.editor.view.handles import point
from covey.editor.view.picking import EDGES, corners_of
from covey.editor.view.screen_mapping import Points, ScreenMapping, ScreenMappings
from covey.plugin import component_types
from covey.render import Camera, Camera2D
from covey.tooling.world import tables_of
from covey.transform import GlobalTransform

_MOST_OUTLINES = 24
_MOST_ICONS = 100
_ICON_RADIUS = 11.0
_CLOSEST_LINES = 32.0


def draw_grid(
    paint: imgui.ImDrawList, mapping: ScreenMapping, low: Vec2, high: Vec2, unit: float
) -> None:
    """Its lines are `unit` apart, times the power of two that keeps them from crowding."""
    first, last = mapping.point_at(low), mapping.point_at(high)
    if not (pixels_per_unit := (high.x - low.x) / (last.x - first.x or math.inf)) > 0:
        return
    step = unit * 2 ** math.ceil(math.log2(_CLOSEST_LINES / (unit * pixels_per_unit)))
    for axis, ends in enumerate(((first.x, last.x), (last.y, first.y))):
        numbers = np.arange(math.ceil(ends[0] / step), math.floor(ends[1] / step) + 1)
        places = mapping.pixels(np.outer(numbers * step, np.identity(3)[axis]))[:, axis]
        for number, at in zip(numbers.tolist(), np.floor(places).tolist(), strict=True):
            color = theme.packed(theme.TEXT, 0.05 if number % 4 else 0.12)
            color = color if number else theme.packed(theme.AXES[1 - axis], 0.5)
            if axis == 0:
                paint.add_rect_filled((at, low.y), (at + 1, high.y), color)
            else:
                paint.add_rect_filled((low.x, at), (high.x, at + 1), color)


class Outlines:
    """The boxes of the selection and of what is below it, as far as that stays cheap."""

    def __init__(self) -> None:
        self._members: list[Entity] = []
        self._basis: tuple[object, ...] = ()

    def of(
        self, preview: Preview, mappings: ScreenMappings, selected: list[Entity]
    ) -> list[tuple[ScreenMapping, Points]]:
        world = preview.world
        if self._basis != (basis := (preview, preview.shape, selected)):
            members = (each for entity in selected for each in _family(world, entity))
            self._basis, self._members = basis, list(islice(members, _MOST_OUTLINES))
        seen = [(each, mappings.of(world, each)[0]) for each in self._members]
        found = [(mapping, corners_of(world, each, mapping)) for each, mapping in seen]
        return [(mapping, corners) for mapping, corners in found if corners is not None]


def draw_boxes(paint: imgui.ImDrawList, boxes: list[tuple[ScreenMapping, Points]]) -> None:
    color = theme.packed(theme.ACCENT)
    for mapping, corners in boxes:
        pixels = mapping.pixels(corners)
        edges = EDGES if mapping.lens else [(0, 2), (2, 6), (6, 4), (4, 0)]
        for start, end in edges if np.isfinite(pixels).all() else ():
            paint.add_line(point(pixels[start]), point(pixels[end]), color, 1.5)


def draw_cameras(paint: imgui.ImDrawList, world: World, mapping: ScreenMapping) -> None:
    """A frame round what each 2D camera shows."""
    for lens in islice(world.query(Camera2D), _MOST_OUTLINES) if mapping.lens is None else ():
        right, up = lens._right * lens._extent.x / 2, lens._up * lens._extent.y / 2
        corners = [
            lens._origin + right * x + up * y for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))
        ]
        a, b, c, d = map(point, mapping.pixels([(*each, 0) for each in corners]))
        paint.add_quad(a, b, c, d, theme.packed(theme.TEXT, 0.55))


class Icons:
    """They stand for the scene's entities that have no picture, so that those can be clicked."""

    def __init__(self) -> None:
        self._entities: list[tuple[Entity, str]] = []
        self._basis: tuple[object, ...] = ()
        self._places: Points = np.zeros((0, 2))

    def draw(self, paint: imgui.ImDrawList, preview: Preview, mapping: ScreenMapping) -> None:
        world = preview.world
        if self._basis != (basis := (preview, preview.revision)):
            self._basis, self._entities = basis, _without_pictures(preview)
        self._entities = [pair for pair in self._entities if world.has(pair[0], GlobalTransform)]
        origins = [tuple(world.get(e, GlobalTransform).translation) for e, _ in self._entities]
        self._places = mapping.pixels(np.reshape(origins, (-1, 3)))
        for (_, icon), (x, y) in zip(self._entities, self._places.tolist(), strict=True):
            if math.isfinite(x + y):
                size = imgui.calc_text_size(icon)
                paint.add_circle_filled((x, y), _ICON_RADIUS, theme.packed(theme.BACKDROP, 0.65))
                paint.add_text((x - size.x / 2, y - size.y / 2), theme.packed(theme.TEXT), icon)

    def at(self, pixel: Vec2) -> list[Entity]:
        is_near = np.hypot(*(self._places - tuple(pixel)).T) <= _ICON_RADIUS
        return [self._entities[row][0] for row in np.flatnonzero(is_near)]


def _family(world: World, entity: Entity) -> list[Entity]:
    """What a root has spawned, as a map has its backdrops, is left out."""
    members = world._hooks.links.family(entity)[:_MOST_OUTLINES]
    marks = [cls for cls in component_types(world) if getattr(cls, "_marks_spawned", False)]
    found = map(Entity, members)
    return [e for e in found if e == entity or not any(world.has(e, cls) for cls in marks)]


def _has_picture(world: World, entity: Entity) -> bool:
    return any(world.has(each, cls) for each in _family(world, entity) for cls in SHAPES)


def _without_pictures(preview: Preview) -> list[tuple[Entity, str]]:
    found: list[tuple[Entity, str]] = []
    for table in tables_of(preview.world):
        if GlobalTransform in table.types and table.types.isdisjoint(SHAPES):
            icon = theme.icon_of(table.types)
            for entity in map(Entity, table.entities()[:_MOST_ICONS].tolist()):
                is_own = "/" not in preview.keys.get(entity, "/")
                if is_own and (Camera in table.types or not _has_picture(preview.world, entity)):
                    found.append((entity, icon))
    return found[:_MOST_ICONS]
