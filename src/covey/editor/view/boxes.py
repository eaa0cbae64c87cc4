"""The box that each drawn entity fills in its own space, a column at a time."""

from collections.abc import Callable
from typing import Any

import numpy as np

from covey import AssetError, Entity, World
from covey.assets import Assets, Handle
from covey.editor.view.screen_mapping import Points
from covey.mesh import Mesh, Mesh3D
from covey.render import RenderWorld
from covey.sprite import Circle, Line, Rectangle, Sprite
from covey.sprite.drawing import CELL, SpriteRenderer
from covey.text import Font, Text, measure_text
from covey.tooling.values import leaf_values
from covey.tooling.world import Table

Boxes = tuple[Points, Points]
"""The middles, and half the sizes. Each has a row per entity, and three columns."""
INTO_SPACE = np.eye(2, 3)
"""It gives points of the plane a z of 0."""


class Columns:
    """One component of some entities. A field has a row for each, and a column per leaf."""

    def __init__(self, cls: Any, entities: Any, leaf_at: Callable[[int], Any]) -> None:
        self.entities, self._fields, self._leaf_at = entities, cls.__schema__.by_name, leaf_at

    @classmethod
    def of_table(cls, table: Table, component: Any) -> "Columns":
        part = next(each for each in table.parts if each.component is component)
        return cls(component, table.entities(), part.column)

    @classmethod
    def of_entity(cls, world: World, entity: Entity, component: Any) -> "Columns":
        leaves = leaf_values(world.get(entity, component))
        return cls(component, np.array([entity]), lambda position: [leaves[position]])

    def __getitem__(self, name: str) -> Any:
        return np.array([self._leaf_at(leaf.position) for leaf in self._fields[name].leaves]).T


def _flat(middle: Any, half: Any) -> Boxes:
    return middle @ INTO_SPACE, np.abs(half) @ INTO_SPACE


def _rectangles(world: World, own: Columns) -> Boxes:
    return _flat(-own["anchor"] * own["size"], own["size"] / 2)


def _circles(world: World, own: Columns) -> Boxes:
    return _flat(own["radius"] * (0, 0), own["radius"] * (1, 1))


def _lines(world: World, own: Columns) -> Boxes:
    start, end = own["start"], own["end"]
    return _flat((start + end) / 2, (np.abs(end - start) + np.abs(own["width"])) / 2)


def _sprites(world: World, own: Columns) -> Boxes:
    pictures = world.resource(RenderWorld).world.resource(SpriteRenderer)._pictures
    images, frames = own["image"][:, 0], own["frame"][:, 0]
    cells = np.full((len(images), 6), np.nan)
    for image in np.unique(images).tolist():
        if found := [each[:6] for each in CELL.iter_unpack(pictures[image])]:
            rows = images == image
            cells[rows] = np.array(found)[frames[rows].clip(0, len(found) - 1)]
    natural, given = cells[:, :2], own["size"]
    following = np.abs(given[:, ::-1]) * natural / natural[:, ::-1]
    size = np.where(given != 0, given, np.where(following != 0, following, natural))
    turned = np.where(np.hstack([own["flip_x"], own["flip_y"]]), -size, size)
    return _flat(cells[:, 2:4] * turned - own["anchor"] * size, cells[:, 4:] * size)


def _texts(world: World, own: Columns) -> Boxes:
    def size_of(entity: int) -> tuple[float, ...]:
        text = world.get(Entity(entity), Text)
        try:
            return tuple(
                measure_text(text, text.font and world.resource(Assets[Font]).get(text.font))
            )
        except (ValueError, TypeError, AssetError):  # It is not drawn either.
            return np.nan, np.nan

    sizes = np.array(list(map(size_of, own.entities.tolist())))
    return _flat(-own["anchor"] * sizes, sizes / 2)


def _meshes(world: World, own: Columns) -> Boxes:
    numbers = own["mesh"][:, 0]
    ends = np.full((len(numbers), 2, 3), np.nan)
    for number in np.unique(numbers).tolist():
        if number and (mesh := mesh_of(world, Handle.from_id(number))) is not None:
            ends[numbers == number] = [tuple(each) for each in mesh.bounds]
    return ends.mean(axis=1), (ends[:, 1] - ends[:, 0]) / 2


def mesh_of(world: World, handle: Handle[Mesh] | None) -> Mesh | None:
    if handle is None or not world.has_resource(Assets[Mesh]):
        return None
    meshes = world.resource(Assets[Mesh])
    return meshes.get(handle) if handle in meshes else None


SHAPES: dict[Any, Callable[[World, Columns], Boxes]] = {
    Rectangle: _rectangles,
    Circle: _circles,
    Line: _lines,
    Sprite: _sprites,
    Text: _texts,
    Mesh3D: _meshes,
}
