"""Telling which colliders a restore or a load has left as they were, by whole columns."""

from typing import Any, TypeAlias

import numpy as np

from covey import ChildOf, World
from covey.physics.bodies import CharacterController, RigidBody
from covey.physics.colliders import Collider, PolygonCollider
from covey.physics.hulls import SHAPES
from covey.transform import Transform

Likeness: TypeAlias = tuple[int, bytes]
"""Which of the components that matter an entity has, and the values of its collider and shapes."""

_COMPARED: tuple[Any, ...] = (Collider, *SHAPES)
_COUNTED = (RigidBody, CharacterController, *_COMPARED)


def likenesses(world: World) -> dict[int, Likeness]:
    """Of the colliders that nothing else decides: those with no parent and no polygons."""
    found: dict[int, Likeness] = {}
    store = world._stores.get(Collider)
    for table in (part.table for part in store.parts) if store else ():
        types = table.types
        if not len(table) or Transform not in types or types & {ChildOf, PolygonCollider}:
            continue
        kinds = sum(1 << at for at, cls in enumerate(_COUNTED) if cls in types)
        parts = {part.component: part for part in table.parts}
        rows = np.hstack(
            [
                parts[cls].column(leaf.position).view(np.uint8).reshape(len(table), -1)
                for cls in _COMPARED
                if cls in types
                for leaf in cls.__schema__.leaves
            ]
        )
        values = rows.view(f"V{rows.shape[1]}").ravel().tolist()
        found.update(zip(table.entities().tolist(), ((kinds, row) for row in values), strict=True))
    return found
