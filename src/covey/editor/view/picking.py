"""Which entities are under the cursor, and where a selected one is."""

import itertools
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from covey import Entity, Vec2, World
from covey.editor.model.entries import id_in
from covey.editor.model.poses import ancestors_of
from covey.editor.model.preview import Preview
from covey.editor.view.boxes import INTO_SPACE, SHAPES, Columns, mesh_of
from covey.editor.view.screen_mapping import Points, ScreenMapping, ScreenMappings
from covey.mesh import Mesh3D
from covey.render import SCREEN_LAYER, InheritedVisibility
from covey.tooling.scenes import INDEX
from covey.tooling.world import Part, filled_parts
from covey.transform import GlobalTransform

_SLACK = 2.0  # in pixels, so that what is thin or far away can be hit
_CORNERS = np.array(list(itertools.product((-1, 1), repeat=3)), np.float64)
EDGES = [(a, a | bit) for a in range(8) for bit in (1, 2, 4) if not a & bit]
"""Of a box, between its corners."""


class Placed:
    """Some entities as boxes in the world: a middle, and three half edges."""

    def __init__(self, world: World, shape: type, columns_of: Callable[[Any], Columns]) -> None:
        placed, self.seen = columns_of(GlobalTransform), columns_of(InheritedVisibility)
        middle, half = SHAPES[shape](world, columns_of(shape))
        axes = np.stack([placed[name] for name in ("x_axis", "y_axis", "z_axis")], axis=1)
        self.middles = placed["translation"] + np.einsum("ni,nij->nj", middle, axes)
        self.edges = axes * half[:, :, None]

    def shifted(self, mapping: ScreenMapping) -> Points:
        found: Points = self.middles + self.seen["_shift"] @ INTO_SPACE * mapping.shift
        return found


def entities_at(world: World, mappings: ScreenMappings, pixel: Vec2) -> list[Entity]:
    """The nearest first."""
    hits: list[tuple[bool, float, int, int]] = []
    assert world._births is not None
    for part in _drawn_parts(world):
        with np.errstate(all="ignore"):
            placed = Placed(world, part.component, partial(Columns.of_table, part.table))
            ids = part.table.entities()
            is_on_screen = placed.seen["_layers"][:, 0] == SCREEN_LAYER
            for mapping, is_screen in ((mappings.world, False), (mappings.screen, True)):
                shown = placed.seen["visible"][:, 0] & (is_on_screen == is_screen)
                if shown.any() and (part.component is Mesh3D) == (mapping.lens is not None):
                    test = _flat_hits if mapping.lens is None else _mesh_hits
                    hits += [
                        (is_screen, height, int(world._births[ids[row] & INDEX]), int(ids[row]))
                        for row, height in test(world, placed, ids, shown, mapping, pixel)
                    ]
    return list(dict.fromkeys(Entity(hit[-1]) for hit in sorted(hits, reverse=True)))


def choices_among(preview: Preview, hits: list[Entity]) -> list[Entity]:
    """What clicks on one spot select in turn: an instance or a map before what is part of it."""
    choices = []
    for hit in hits:
        own = next((e for e in (hit, *ancestors_of(preview.world, hit)) if e in preview.keys), None)
        choices += [hit] if own is None else [preview.entities[id_in(preview.keys[own])], hit]
    return [each for each in dict.fromkeys(choices) if preview.world.is_alive(each)]


def corners_of(world: World, entity: Entity, mapping: ScreenMapping) -> Points | None:
    """The eight corners of the entity's box in the world, or None if it draws nothing."""
    for cls in SHAPES:
        if all(world.has(entity, each) for each in (cls, GlobalTransform, InheritedVisibility)):
            with np.errstate(all="ignore"):
                placed = Placed(world, cls, partial(Columns.of_entity, world, entity))
                corners: Points = placed.shifted(mapping) + _CORNERS @ placed.edges[0]
            return corners if np.isfinite(corners).all() else None
    return None


def _drawn_parts(world: World) -> Iterator[Part]:
    for cls in SHAPES.keys() & world._stores.keys():
        for part in filled_parts(world, cls):
            if {GlobalTransform, InheritedVisibility} <= part.table.types:
                yield part


def _flat_hits(
    world: World, placed: Placed, ids: Any, shown: Any, mapping: ScreenMapping, pixel: Vec2
) -> Iterator[tuple[int, float]]:
    middles = placed.shifted(mapping)
    at = mapping.pixels(middles)
    first, second = (mapping.pixels(middles + placed.edges[:, axis]) - at for axis in (0, 1))
    offset, area = tuple(pixel) - at, np.abs(_cross(first, second))
    for edge in (first, second):
        length = np.hypot(*edge.T)
        shown = shown & (np.abs(_cross(edge, offset)) <= area + _SLACK * length) & (length > 0)
    rows = np.flatnonzero(shown)
    return zip(rows.tolist(), middles[rows, 2].tolist(), strict=True)


def _mesh_hits(
    world: World, placed: Placed, ids: Any, shown: Any, mapping: ScreenMapping, pixel: Vec2
) -> Iterator[tuple[int, float]]:
    ray = mapping.ray(pixel)
    aside = np.cross(placed.middles - tuple(ray.origin), tuple(ray.direction))
    is_near = np.linalg.norm(aside, axis=1) <= np.linalg.norm(placed.edges, axis=2).sum(axis=1)
    for row in np.flatnonzero(shown & is_near).tolist():
        mesh = mesh_of(world, world.get(ids[row], Mesh3D).mesh)
        if (distance := ray.hit_mesh(mesh, world.get(ids[row], GlobalTransform))) is not None:
            yield row, -distance


def _cross(first: Points, second: Points) -> Points:
    return first[:, 0] * second[:, 1] - first[:, 1] * second[:, 0]
