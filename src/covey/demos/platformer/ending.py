"""The cut-scene at the beacon: a coroutine that reads from top to bottom, as a script does."""

from covey import (
    App,
    Color,
    Coroutines,
    Entity,
    OnEnter,
    State,
    Vec2,
    Vec3,
    With,
    World,
    wait_frames,
    wait_seconds,
)
from covey.demos.platformer.model import Beacon, Cue, Game, Happened, Hero, Hud, Progress
from covey.lighting import AmbientLight2D, PointLight2D
from covey.particles import ParticleEmitter
from covey.physics import CharacterController
from covey.render import Follow, Visibility
from covey.text import Text
from covey.transform import Transform
from covey.tween import Ease, Ending, Tween, tween

FIRELIGHT = Color(0.7, 0.64, 0.76)


def begin_ending(world: World, coroutines: Coroutines) -> None:
    beacon = world.query(Entity, where=With[Beacon]).single()
    coroutines.start(light_beacon(world, beacon), scope=beacon)  # A restart ends it.


async def light_beacon(world: World, entity: Entity) -> None:
    def meanwhile(
        target: Entity,
        field: str,
        to: float | Vec3 | Color,
        seconds: float,
        ease: Ease = Ease.QUAD_IN_OUT,
    ) -> None:
        """`await tween(...)` waits for its end. The component Tween goes on by itself."""
        world.spawn(Tween(field, to, seconds, ease, target=target, ending=Ending.DESPAWN))

    beacon, hud = world.get(entity, Beacon), world.query(Hud).single()
    legs, place = world.query(CharacterController, Transform, where=With[Hero]).single()
    meanwhile(hud.top_bar, "Transform.y", 102.0, 0.8)
    meanwhile(hud.bottom_bar, "Transform.y", -102.0, 0.8)
    camera = world.query(Follow).single()
    camera.target, camera.offset, camera.dead_zone, camera.lag = entity, Vec2(0, 44), Vec2(), 0.4

    while place.x < world.get(entity, Transform).x - 32:
        legs.velocity = Vec2(45, legs.velocity.y)
        await wait_frames()
    legs.velocity = Vec2(0, legs.velocity.y)
    await wait_seconds(0.5)

    world.get(beacon.spark, Visibility).visible = True
    world.send(Happened(Cue.EMBER, Vec2(place.x, place.y + 8)))
    meanwhile(beacon.spark, "Transform.x", 0.0, 1.5)
    await tween(world.get(beacon.spark, Transform), "y", 80, 1.1, Ease.CUBIC_OUT)
    await tween(world.get(beacon.spark, Transform), "y", 42, 0.4, Ease.QUAD_IN)
    world.get(beacon.spark, Visibility).visible = False

    world.send(Happened(Cue.BLAZE, Vec2(place.x, place.y)))
    world.get(beacon.blaze, Visibility).visible = True
    world.get(beacon.blaze, Transform).scale = Vec3(0.2, 0.2, 1)
    sparks = world.get(beacon.glow, ParticleEmitter)
    sparks.emitting = True
    sparks.emit(150)
    meanwhile(beacon.blaze, "Transform.scale", Vec3(1, 1, 1), 0.9, Ease.ELASTIC_OUT)
    for sky in list(world.query(Entity, where=With[AmbientLight2D])):
        meanwhile(sky, "AmbientLight2D.color", FIRELIGHT, 2.0)
    await tween(world.get(beacon.glow, PointLight2D), "intensity", 2.0, 0.6, Ease.BACK_OUT)

    progress = world.resource(Progress)
    world.get(
        hud.tally, Text
    ).value = f"{progress.embers} embers in {progress.seconds:.0f} seconds.  Jump to play again."
    await tween(world.get(hud.banner, Text), "color.a", 1, 0.8)
    await tween(world.get(hud.tally, Text), "color.a", 1, 0.5)
    world.resource(State[Game]).set(Game.FINISHED)


def plugin(app: App) -> None:
    app.add_systems(OnEnter(Game.ENDING), begin_ending)
