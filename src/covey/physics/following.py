"""The system that takes changes of components into the simulation."""

from itertools import chain
from typing import TypeAlias

from covey import Added, Changed, ChildOf, Entity, Or, Query, Removed, ResMut, With
from covey.physics.bodies import CharacterController, RigidBody
from covey.physics.colliders import (
    BoxCollider,
    CapsuleCollider,
    CircleCollider,
    Collider,
    PolygonCollider,
)
from covey.physics.likeness import SimpleColliders, likenesses
from covey.physics.queries import Physics
from covey.physics.reading import BodyReader, Kin, Shapes
from covey.physics.reporting import renew_mirror
from covey.physics.resources import PhysicsMemory
from covey.physics.touching import Touching
from covey.plugin import read_field
from covey.plugin.fields import values_by_name
from covey.transform import Transform

IsPhysical: TypeAlias = Or[With[Collider], With[RigidBody], With[CharacterController]]


def follow_bodies(
    physics: ResMut[Physics],
    memory: ResMut[PhysicsMemory],
    kin: Kin,
    shapes: Shapes,
    simple: SimpleColliders,
    placed: Query[Transform, IsPhysical],
    physical: Query[Entity, IsPhysical],
    moved: Query[Entity, Changed[Transform]],
    # Apart, each of these skips the blocks of rows that are quiet. Under one Or they would not.
    colliders: Query[Entity, Changed[Collider]],
    circles: Query[Entity, Changed[CircleCollider]],
    boxes: Query[Entity, Changed[BoxCollider]],
    capsules: Query[Entity, Changed[CapsuleCollider]],
    polygons: Query[Entity, Changed[PolygonCollider]],
    new_bodies: Query[Entity, Added[RigidBody]],
    new_characters: Query[Entity, Added[CharacterController]],
    attached: Query[Entity, Changed[ChildOf]],
    detached: Removed[ChildOf],
    no_transform: Removed[Transform],
    no_body: Removed[RigidBody],
    no_character: Removed[CharacterController],
    no_collider: Removed[Collider],
    no_circle: Removed[CircleCollider],
    no_box: Removed[BoxCollider],
    no_capsule: Removed[CapsuleCollider],
    no_polygon: Removed[PolygonCollider],
) -> None:
    """Bring bodies, shapes and poses up to date."""
    if physics._mirror.is_torn:
        renew_mirror(physics)
    mirror, reader = physics._mirror, BodyReader(kin, shapes)
    mirror.is_torn = True
    no_shape = chain(no_collider, no_circle, no_box, no_capsule, no_polygon)
    own: set[int] = {
        *colliders,
        *circles,
        *boxes,
        *capsules,
        *polygons,
        *new_bodies,
        *new_characters,
    }
    others = chain(own, attached, detached, no_transform, no_body, no_character, no_shape)
    dirty = own | mirror.affected(others, moved)
    is_new_epoch = physics._epoch != physics._world.epoch
    if is_new_epoch:
        _begin_epoch(physics, memory)
        now = likenesses(simple)
        alike = {entity for entity, was in mirror.likenesses.items() if now.get(entity) == was}
        bodies = mirror.relink({*dirty, *mirror.links, *physical} - alike, reader)
        mirror.likenesses = now
    else:
        _keep_own_memory(physics, memory)
        bodies = mirror.relink(dirty, reader) if dirty else set()
        if len(dirty) > 32 + len(mirror.links) // 32:  # It then costs less than they have.
            mirror.likenesses = likenesses(simple)
    bodies.update(mirror.simulation.place(placed, is_new_epoch, bodies))
    mirror.reshape(bodies, reader)
    mirror.is_torn = False


def _begin_epoch(physics: Physics, memory: PhysicsMemory) -> None:
    physics._epoch, physics._memory = physics._world.epoch, values_by_name(memory)
    physics._touching = Touching(memory.touching)
    physics._are_joints_stale = True
    physics._mirror.simulation.begin_epoch()


def _keep_own_memory(physics: Physics, memory: PhysicsMemory) -> None:
    """A save that is added to a world sets its resources too, but its ids mean nothing here."""
    if read_field(memory, "contacts").base is not physics._memory["contacts"].base:
        for name, own in physics._memory.items():
            setattr(memory, name, own)
