"""Moving between the spaces of parents and children."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from covey import ChildOf, Entity, SceneError, Vec3, World
from covey.tooling.drawables import placement_of
from covey.transform import GlobalTransform, Transform

Matrix = NDArray[np.float64]


def parent_of(world: World, entity: Entity) -> Entity | None:
    link = world.try_get(entity, ChildOf)
    return None if link is None else link.parent


def ancestors_of(world: World, entity: Entity) -> list[Entity]:
    found = [entity]
    while (parent := parent_of(world, found[-1])) is not None:
        found.append(parent)
    return found[1:]


def topmost(world: World, entities: Iterable[Entity]) -> list[Entity]:
    """Those that are below none of the others."""
    every = dict.fromkeys(entities)
    return [each for each in every if every.keys().isdisjoint(ancestors_of(world, each))]


def matrix_of(world: World, entity: Entity | None) -> Matrix:
    """From the entity's space into the world's, as it is now and not as of the last frame."""
    matrix = np.identity(4)
    if entity is not None:
        placed = placement_of(world, entity)
        axes = placed.x_axis, placed.y_axis, placed.z_axis, placed.translation
        matrix[:3] = np.array([tuple(each) for each in axes]).T
    return matrix


def into_space_of(world: World, entity: Entity | None) -> Matrix:
    matrix = matrix_of(world, entity)
    if not matrix[:3, 2].any():  # A 2D game may scale z to nothing.
        matrix[2, 2] = 1.0
    if not abs(np.linalg.det(matrix)) > 1e-30:
        raise SceneError("The parent is scaled to nothing. Give it another scale first.")
    return np.linalg.inv(matrix).astype(np.float64)


def under(world: World, entity: Entity, parent: Entity | None) -> dict[str, Any]:
    """The fields of its Transform that must change, for it to stay put below another parent."""
    local = into_space_of(world, parent) @ matrix_of(world, entity)
    x, y, z, at = (Vec3(*column) for column in local[:3].T.tolist())
    placed, old = GlobalTransform(at, x, y, z), world.get(entity, Transform)
    fields = {"translation": at, "rotation": placed.rotation, "scale": placed.scale}
    return {
        name: value
        for name, value in fields.items()
        if not np.allclose(tuple(value), tuple(getattr(old, name)), rtol=1e-6, atol=1e-6)
    }
