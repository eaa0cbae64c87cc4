"""Telling which colliders a restore or a load has left as they were, by whole columns."""

from typing import Any, TypeAlias

import numpy as np

from covey import ChildOf, Entity, Query, With, Without
from covey.physics.bodies import CharacterController, RigidBody
from covey.physics.colliders import (
    BoxCollider,
    CapsuleCollider,
    CircleCollider,
    Collider,
    PolygonCollider,
)
from covey.plugin.fields import native_columns
from covey.transform import Transform

Likeness: TypeAlias = tuple[int, bytes]
"""Which of the components that matter an entity has, and the values of its collider and shapes."""

SimpleColliders: TypeAlias = Query[
    tuple[
        Entity,
        RigidBody | None,
        CharacterController | None,
        Collider,
        CircleCollider | None,
        BoxCollider | None,
        CapsuleCollider | None,
    ],
    With[Transform],
    Without[ChildOf],
    Without[PolygonCollider],
]
"""The colliders that nothing else decides."""


def likenesses(simple: SimpleColliders) -> dict[int, Likeness]:
    found: dict[int, Likeness] = {}
    tables: Any = simple.columns()
    for entities, *parts in tables:
        kinds = sum(1 << at for at, part in enumerate(parts) if part is not None)
        columns = [leaf for part in parts[2:] if part is not None for leaf in native_columns(part)]
        rows = np.hstack([each.view(np.uint8).reshape(len(entities), -1) for each in columns])
        values = rows.view(f"V{rows.shape[1]}").ravel().tolist()
        found.update(zip(entities.tolist(), ((kinds, row) for row in values), strict=True))
    return found
