"""The systems of a step."""

import math
from functools import partial
from typing import Any

from covey import (
    Changed,
    Commands,
    Entity,
    EventWriter,
    Mut,
    Or,
    Query,
    Removed,
    Res,
    ResMut,
    Time,
    With,
)
from covey.physics._simulation import reported_pair_rests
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
from covey.plugin import read_field
from covey.plugin.fields import values_by_name
from covey.transform import Transform

_OF_THE_CORE = "contacts", "resting", "stillness", "kinematic"  # The arrays of PhysicsMemory.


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
    mirror = physics._mirror
    if mirror.is_torn:
        return
    mirror.is_torn, linkage = True, mirror.linkage
    dirty: set[int] = {*edited, *no_hinge, *no_weld, *no_slider, *no_distance, *no_spring}
    if physics._are_joints_stale:
        physics._are_joints_stale = False
        dirty.update((entity for entity, _ in linkage.joints), (row[0] for row in joints))
    for entity in sorted(dirty):
        row: Any = joints.get(Entity(entity))
        for kind in range(len(JOINTS)):
            linkage.follow((entity, kind), row and row[kind + 1])
    mirror.is_torn = False


def note_frame(physics: Physics) -> None:
    """Call this as a frame begins. Within a step, Time tells only of that step."""
    time = physics._world.resource(Time)
    physics._frame = time.elapsed - time.delta, time.elapsed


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
    if mirror.is_torn:
        return
    mirror.is_torn, simulation, linkage = True, mirror.simulation, mirror.linkage
    begins, ends = physics._frame
    steps_left = 1 + max(math.floor((ends - time.elapsed) / delta + 1e-6), 0)
    earlier = tuple([read_field(memory, name) for name in _OF_THE_CORE])
    linkage.tie()
    timing = delta, begins, steps_left, round(time.elapsed / delta)
    simulation.begin_step(bodies, characters, (gravity.x, gravity.y), timing, *earlier[2:])
    physics._has_stepped = True
    has_joints = linkage.joints or len(read_field(memory, "joints"))
    orphans = linkage.prepare(memory.joints, mirror.bodies, living) if has_joints else []
    arrays, touches, woken = simulation.end_step(characters, iterations, earlier)
    for name, array in zip(_OF_THE_CORE, arrays, strict=True):
        if array is not None:
            setattr(memory, name, array)
    overloaded: list[tuple[int, int]] = []
    if has_joints:
        memory.joints, overloaded = linkage.finish(delta)
    for entity, kind in sorted(orphans + overloaded):
        commands.remove(Entity(entity), JOINTS[kind])
        broke.send(JointBroke(Entity(entity)))
    rests = partial(reported_pair_rests, read_field(memory, "resting"))
    endings, beginnings = physics._touching.follow(touches, woken, rests)
    if endings or beginnings:
        memory.touching = physics._touching.rows
        for ending in endings:
            ended.send(ending)
        for beginning in beginnings:
            began.send(beginning)
    physics._memory = values_by_name(memory)
    mirror.is_torn = False
