"""The systems that take changes of components into the simulation, and report bad ones."""

from itertools import chain
from typing import Any, TypeAlias

from covey.ecs._core import Query, Removed, assign, field_values, read_field
from covey.ecs.entity import Entity
from covey.ecs.errors import raise_first
from covey.ecs.parameters import ResMut
from covey.ecs.query_spec import Added, Changed, Or, With
from covey.ecs.records import ChildOf, Name
from covey.physics.bodies import CharacterController, RigidBody
from covey.physics.colliders import (
    BoxCollider,
    CapsuleCollider,
    CircleCollider,
    Collider,
    PolygonCollider,
)
from covey.physics.likeness import likenesses
from covey.physics.queries import Physics
from covey.physics.reading import Kin, Reader, Shapes, error_for
from covey.physics.resources import PhysicsMemory
from covey.transform import Transform

IsPhysical: TypeAlias = Or[With[Collider], With[RigidBody], With[CharacterController]]

_PROBLEMS = {  # By Problem in core/layout.pxd.
    1: "Its position is NaN, or past 1e9. Mend its Transform, or that of an ancestor",
    2: "Its rotation is NaN, or no turn about z. Mend its Transform, or that of an ancestor",
    3: "Its velocity is NaN, or past 1e9. Set it anew, and look for a huge force or a stiff spring",
    4: "Its RigidBody.mass is not from 1e-9 to 1e9. For one that nothing moves, use KINEMATIC",
    5: "Its RigidBody.force or torque is NaN or infinite. Set both anew",
    6: "Its RigidBody has a negative damping, or a NaN or infinite damping or gravity_scale",
    7: "Its CharacterController needs a max_slope from 0 to 1.55 radians, a step_height and a "
    "push_force of 0 or more, and a finite gravity_scale",
}


def follow_bodies(
    physics: ResMut[Physics],
    memory: ResMut[PhysicsMemory],
    kin: Kin,
    shapes: Shapes,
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
    mirror, reader = physics._mirror, Reader(kin, shapes)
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
        now = likenesses(physics._world)
        alike = {entity for entity, was in mirror.likenesses.items() if now.get(entity) == was}
        bodies = mirror.relink({*dirty, *mirror.links, *physical} - alike, reader)
        mirror.likenesses = now
    else:
        _keep_own_memory(physics, memory)
        bodies = mirror.relink(dirty, reader) if dirty else set()
        if len(dirty) > 32 + len(mirror.links) // 32:  # It then costs less than they have.
            mirror.likenesses = likenesses(physics._world)
    bodies.update(mirror.simulation.place(placed, is_new_epoch or bool(dirty)))
    mirror.reshape(bodies, reader)


def _begin_epoch(physics: Physics, memory: PhysicsMemory) -> None:
    physics._epoch, physics._memory = physics._world.epoch, tuple(field_values(memory))
    pairs: Any = memory.touching.tolist() if memory.touching.shape[1:] == (2,) else []
    physics._touching = {(min(a, b), max(a, b)): (a, b) for a, b in pairs}
    physics._are_joints_stale = True


def _keep_own_memory(physics: Physics, memory: PhysicsMemory) -> None:
    """A save that is added to a world sets its resources too, but its ids mean nothing here."""
    if read_field(memory, "contacts").base is not physics._memory[0].base:
        for name, own in zip(memory.__schema__.by_name, physics._memory, strict=True):
            assign(memory, name, own)


def report_physics_errors(physics: ResMut[Physics], names: Query[Name]) -> None:
    """Raise once for each new bad value. It is a system of its own, so that the others go on."""
    faults, problems = physics._mirror.faults, physics._mirror.simulation.problems
    if faults or problems:
        causes = [*((entity, _PROBLEMS[code]) for entity, code in problems), *faults]
        faults.clear()
        problems.clear()
        errors: list[Exception] = [error_for(*each, names) for each in causes[:4]]
        if len(causes) > 4:
            more = ", ".join(repr(Entity(entity)) for entity, _ in causes[4:24])
            errors[0].add_note(f"It cannot use {len(causes) - 4} more either, such as {more}.")
        raise_first(errors)
