"""Reading what an entity's components say about its body."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, NamedTuple, TypeAlias

from covey import ChildOf, Entity, Name, Query
from covey.physics._simulation import flattened
from covey.physics.bodies import CharacterController, RigidBody
from covey.physics.colliders import (
    BoxCollider,
    CapsuleCollider,
    CircleCollider,
    Collider,
    PolygonCollider,
)
from covey.physics.errors import PhysicsError
from covey.physics.hulls import SHAPES, VALUES_OF, Affine
from covey.transform import Transform

SCENERY, RIGID, CHARACTER = range(3)  # As in core/layout.pxd.

Kin: TypeAlias = Query[
    tuple[
        Transform | None,
        ChildOf | None,
        RigidBody | None,
        CharacterController | None,
        Collider | None,
    ]
]
Shapes: TypeAlias = Query[
    tuple[
        Collider,
        CircleCollider | None,
        BoxCollider | None,
        CapsuleCollider | None,
        PolygonCollider | None,
    ]
]


class ColliderValues(NamedTuple):
    """The fields of a Collider that the native core takes."""

    friction: float
    restitution: float
    layers: int
    mask: int
    sensor: bool
    one_way: bool
    report_contacts: bool


_collider_values = attrgetter(*ColliderValues._fields)


@dataclass(frozen=True)
class BodyReader:
    """It is good for one run of the system whose queries it has."""

    kin: Kin
    shapes: Shapes

    def role(self, entity: int) -> int | None:
        """What kind of body the entity would be, were there no body above it."""
        found = self.kin.get(Entity(entity))
        if found is None:
            return None
        _, _, body, character, collider = found
        if character is not None:
            return CHARACTER
        return RIGID if body is not None else SCENERY if collider is not None else None

    def has_transform(self, entity: int) -> bool:
        return self.kin[Entity(entity)][0] is not None

    def has_both_movers(self, entity: int) -> bool:
        _, _, body, character, _ = self.kin[Entity(entity)]
        return body is not None and character is not None

    def ancestors(self, entity: int) -> list[int]:
        """Its parent comes first."""
        found: list[int] = []
        while (link := self.kin[Entity(entity)][1]) is not None:
            entity = link.parent
            found.append(entity)
        return found

    def pose(self, entity: int) -> tuple[complex, complex, complex]:
        """Its position, its turn and its scale, relative to its parent."""
        transform = self.kin[Entity(entity)][0]
        if transform is None:
            return 0j, 1 + 0j, 1 + 1j
        rotation, scale = transform.rotation, transform.scale
        half, is_flipped = flattened(rotation.x, rotation.y, rotation.z, rotation.w)
        turn = half * half
        turn = turn / abs(turn) if turn else complex(math.nan)
        across = -scale.x if is_flipped else scale.x
        return complex(transform.x, transform.y), turn, complex(across, scale.y)

    def frame(self, ancestors: list[int]) -> tuple[float, ...]:
        """The pose in the world of the first of them, without any shear."""
        origin, turn, scale = 0j, 1 + 0j, 1 + 1j
        for position, own_turn, own_scale in map(self.pose, reversed(ancestors)):
            origin += turn * complex(position.real * scale.real, position.imag * scale.imag)
            turn *= own_turn.conjugate() if scale.real * scale.imag < 0 else own_turn
            scale = complex(scale.real * own_scale.real, scale.imag * own_scale.imag)
        return origin.real, origin.imag, turn.real, turn.imag, scale.real, scale.imag

    def space(self, outer: Affine, path: Iterable[int]) -> Affine:
        """The space at the end of a path down the hierarchy."""
        for position, turn, scale in map(self.pose, path):
            outer = outer.then(Affine(turn * scale.real, turn * 1j * scale.imag, position))
        return outer

    def collider(self, entity: int) -> tuple[int, ColliderValues, list[tuple[type, Any]]] | None:
        """The entity whose Collider counts, its values, and each shape's class and values."""
        if (found := self.shapes.get(Entity(entity))) is None:
            return None
        shapes = zip(SHAPES, found[1:], strict=True)
        present = [(kind, VALUES_OF[kind](shape)) for kind, shape in shapes if shape is not None]
        collider = found[0]
        while collider.part_of_parent and (link := self.kin[Entity(entity)][1]) is not None:
            if (above := self.kin[link.parent][4]) is None:
                break
            entity, collider = link.parent, above
        return entity, ColliderValues._make(_collider_values(collider)), present


def error_for(entity: int, cause: str, names: Query[Name]) -> PhysicsError:
    name = names.get(Entity(entity))
    label = f"{Entity(entity)!r}" + ("" if name is None else f" ({name.value!r})")
    error = PhysicsError(f"Physics cannot use {label}. {cause}.")
    error.entity = Entity(entity)
    return error
