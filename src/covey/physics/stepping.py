"""The systems of a step."""

from typing import Any

import numpy as np

from covey.ecs._core import EventWriter, Query, Removed, field_values, read_field
from covey.ecs.commands import Commands
from covey.ecs.entity import Entity
from covey.ecs.parameters import Res, ResMut
from covey.ecs.query_spec import Changed, Mut, Or, With
from covey.math import Vec2
from covey.physics.bodies import CharacterController, RigidBody
from covey.physics.errors import LARGEST, PhysicsError
from covey.physics.events import ContactBegan, ContactEnded, JointBroke
from covey.physics.joints import (
    JOINTS,
    DistanceJoint,
    HingeJoint,
    SliderJoint,
    SpringJoint,
    WeldJoint,
)
from covey.physics.queries import Physics
from covey.physics.resources import PhysicsMemory, PhysicsSettings
from covey.schedule.time import Time
from covey.transform import Transform


def follow_joints(
    physics: ResMut[Physics],
    joints: Query[
        tuple[
            Entity,
            HingeJoint | None,
            WeldJoint | None,
            SliderJoint | None,
            DistanceJoint | None,
            SpringJoint | None,
        ],
        Or[
            With[HingeJoint],
            With[WeldJoint],
            With[SliderJoint],
            With[DistanceJoint],
            With[SpringJoint],
        ],
    ],
    edited: Query[
        Entity,
        Or[
            Changed[HingeJoint],
            Changed[WeldJoint],
            Changed[SliderJoint],
            Changed[DistanceJoint],
            Changed[SpringJoint],
        ],
    ],
    no_hinge: Removed[HingeJoint],
    no_weld: Removed[WeldJoint],
    no_slider: Removed[SliderJoint],
    no_distance: Removed[DistanceJoint],
    no_spring: Removed[SpringJoint],
) -> None:
    """Bring the joints up to date."""
    linkage = physics._mirror.linkage
    dirty: set[int] = {*edited, *no_hinge, *no_weld, *no_slider, *no_distance, *no_spring}
    if physics._are_joints_stale:
        physics._are_joints_stale = False
        dirty.update((entity for entity, _ in linkage.joints), (row[0] for row in joints))
    for entity in sorted(dirty):
        row: Any = joints.get(Entity(entity))
        for kind in range(len(JOINTS)):
            linkage.follow((entity, kind), row and row[kind + 1])


def step_physics(
    physics: ResMut[Physics],
    memory: ResMut[PhysicsMemory],
    settings: Res[PhysicsSettings],
    time: Res[Time],
    bodies: Query[tuple[Mut[Transform], Mut[RigidBody]]],
    characters: Query[tuple[Mut[Transform], Mut[CharacterController]]],
    living: Query[Entity],
    began: EventWriter[ContactBegan],
    ended: EventWriter[ContactEnded],
    broke: EventWriter[JointBroke],
    commands: Commands,
) -> None:
    """Find contacts, solve them with the joints, move the bodies, and then the characters."""
    gravity, iterations, delta = settings.gravity, settings.iterations, time.delta
    if not (gravity.length() <= LARGEST and 1 <= iterations <= 10_000):
        raise PhysicsError(
            f"PhysicsSettings has the gravity {gravity} and {iterations} iterations. Make gravity "
            "finite, and give from 1 to 10,000 iterations."
        )
    mirror = physics._mirror
    simulation, linkage = mirror.simulation, mirror.linkage
    simulation.read(bodies, characters)
    physics._has_stepped = True
    has_joints = linkage.joints or len(read_field(memory, "joints"))
    orphans = linkage.prepare(memory.joints, mirror.bodies, living) if has_joints else []
    earlier = read_field(memory, "contacts")
    contacts, touches = simulation.solve(delta, (gravity.x, gravity.y), iterations, earlier)
    if len(contacts) or len(earlier):
        memory.contacts = contacts
    overloaded: list[tuple[int, int]] = []
    if has_joints:
        memory.joints, overloaded = linkage.finish(delta)
    simulation.write(bodies, characters)
    for entity, kind in sorted(orphans + overloaded):
        commands.remove(Entity(entity), JOINTS[kind])
        broke.send(JointBroke(Entity(entity)))
    touching = _report(physics._touching, touches, began, ended)
    if touching != physics._touching:
        physics._touching = touching
        memory.touching = np.array(list(physics._touching.values()), np.int64).reshape(-1, 2)
    physics._memory = tuple(field_values(memory))


def _report(
    before: dict[tuple[int, int], tuple[int, int]],
    touches: dict[tuple[int, int], list[Any]],
    began: EventWriter[ContactBegan],
    ended: EventWriter[ContactEnded],
) -> dict[tuple[int, int], tuple[int, int]]:
    now = {(a, b) if a < b else (b, a): (a, b) for a, b in touches}
    for pair in sorted(before.keys() - now.keys()):
        ended.send(ContactEnded(*map(Entity, before[pair])))
    for pair in sorted(now.keys() - before.keys()):
        first, second = now[pair]
        impulse, (x, y, *normal) = touches[first, second]
        began.send(ContactBegan(Entity(first), Entity(second), Vec2(x, y), Vec2(*normal), impulse))
    return {pair: before.get(pair, order) for pair, order in now.items()}
