"""Entering the level, turning the map's objects into entities, and moving its rafts."""

import math

from covey import (
    App,
    Commands,
    FixedUpdate,
    Mut,
    Query,
    Res,
    ResMut,
    Startup,
    Time,
    Vec2,
    With,
    compiled,
)
from covey.demos.platformer.model import HERO, SENSORS, Bat, Hazard, Hero, Progress, Raft
from covey.physics import BoxCollider, Collider, HingeJoint, PhysicsSet, RigidBody
from covey.scene import SceneBuilder, spawn_prefab
from covey.tilemap import ObjectSpawned
from covey.transform import Transform

CHAIN = Vec2(0, 36)  # From a lantern to its hook


def wood(scene: SceneBuilder) -> None:
    """The game's one scene. Entering it again starts the game afresh."""
    scene.load("level.scene.json").insert_resource(Progress())
    scene.add_systems(Startup, pitch_camp)


def pitch_camp(progress: ResMut[Progress], heroes: Query[Transform, With[Hero]]) -> None:
    for start in heroes:
        progress.camp = start.position


def place_object(event: ObjectSpawned, commands: Commands) -> None:
    """The map's hook. What Tiled calls an object's class is the name of a prefab."""
    kind, properties, place = event.object.kind, event.object.properties, event.position
    if kind == "hazard":
        sensor = Collider(sensor=True, layers=SENSORS, mask=HERO)
        commands.insert(event.entity, Hazard(), BoxCollider(event.object.size), sensor)
        return
    entity = spawn_prefab(commands, f"prefabs/{kind}.json", event.transform)
    if kind == "raft":
        commands.insert(entity, Raft(place, Vec2(properties["across"], properties["up"])))
    elif kind == "bat":
        commands.insert(entity, Bat(place))
    elif kind == "lantern":  # With no first body, the hinge is fixed to the world.
        commands.insert(entity, HingeJoint(None, entity, place + CHAIN, CHAIN))


@compiled
def move_rafts(time: Res[Time], rafts: Query[tuple[Mut[Raft], Transform, Mut[RigidBody]]]) -> None:
    """They get a velocity, and not a position, so that they carry what stands on them."""
    for raft, place, body in rafts:
        raft.phase = (raft.phase + time.delta / raft.seconds) % 1
        share = 0.5 - 0.5 * math.cos(math.tau * raft.phase)
        body.velocity = (raft.home + raft.trip * share - place.position) / time.delta


def plugin(app: App) -> None:
    app.world.observe(ObjectSpawned, place_object)
    app.add_systems(FixedUpdate, move_rafts, in_set=PhysicsSet.MOVEMENT)
