"""Poses, squash, dust, sparks and nightfall. None of it changes how the game goes."""

from covey import (
    App,
    Color,
    Commands,
    EventReader,
    Mut,
    Query,
    Res,
    Resource,
    Time,
    Update,
    Vec3,
    With,
    chain,
    in_state,
)
from covey.assets import AssetServer, Handle
from covey.demos.platformer.model import Cue, Game, Happened, Hero
from covey.lighting import AmbientLight2D, PointLight2D
from covey.particles import ParticleEmitter
from covey.physics import CharacterController
from covey.render import Visibility
from covey.scene import spawn_prefab
from covey.sprite import Sprite, SpriteSheet
from covey.transform import Transform
from covey.tween import Ease, Ending, Tween

SQUASHES = {
    Cue.JUMP: Vec3(0.7, 1.35, 1),
    Cue.LAND: Vec3(1.4, 0.65, 1),
    Cue.STOMP: Vec3(1.4, 0.7, 1),
}
BURSTS = {Cue.EMBER: "sparks", Cue.STOMP: "splinters", Cue.HURT: "fur", Cue.CAMP: "sparks"}
DUSK, NIGHT = Color.WHITE, Color(0.46, 0.48, 0.66)
NIGHTFALL = 780.0, 1080.0  # It grows dark between these values of the hero's x.


class Poses(Resource):
    sheets: dict[str, Handle[SpriteSheet]]


def pose_hero(
    time: Res[Time],
    poses: Res[Poses],
    heroes: Query[tuple[Hero, CharacterController]],
    bodies: Query[tuple[Mut[Sprite], Mut[Visibility]]],
    emitters: Query[Mut[ParticleEmitter]],
) -> None:
    """It writes only what differs, so that the renderer has nothing to do for a hero at rest."""
    for hero, legs in heroes:
        (sprite, visibility), dust = bodies[hero.body], emitters[hero.dust]
        run, rise = legs.velocity
        if legs.on_ground:
            pose = "run" if abs(run) > 5 else "idle"
        else:
            pose = "rise" if rise > 0 else "fall"
        if sprite.image != poses.sheets[pose]:
            sprite.image, dust.emitting = poses.sheets[pose], pose == "run"
        if abs(run) > 5 and sprite.flip_x != (run < 0):
            sprite.flip_x = run < 0
        shows = time.elapsed > hero.safe_until or time.elapsed % 0.16 < 0.1
        if visibility.visible != shows:
            visibility.visible = shows


def react(
    commands: Commands,
    events: EventReader[Happened],
    heroes: Query[Hero],
    emitters: Query[Mut[ParticleEmitter]],
) -> None:
    for event in events:
        if event.cue in BURSTS:
            place = Transform(position=event.place, z=3)
            spawn_prefab(commands, f"prefabs/{BURSTS[event.cue]}.json", place)
        if event.cue in SQUASHES:
            for hero in heroes:
                emitters[hero.dust].emit(7)
                spring = Tween(
                    "Transform.scale",
                    Vec3(1, 1, 1),
                    0.25,
                    Ease.BACK_OUT,
                    start=SQUASHES[event.cue],
                    ending=Ending.REMOVE,
                )
                commands.insert(hero.body, spring)


def darken(
    heroes: Query[tuple[Transform, Mut[PointLight2D]], With[Hero]],
    skies: Query[Mut[AmbientLight2D]],
) -> None:
    start, end = NIGHTFALL
    for place, lamp in heroes:
        darkness = max(0.0, min((place.x - start) / (end - start), 1.0))
        if abs(lamp.intensity - darkness) > 0.001:
            lamp.intensity = darkness
            for sky in skies:
                sky.color = DUSK.lerp(NIGHT, darkness)


def plugin(app: App) -> None:
    load, tags = app.world.resource(AssetServer).load, ("idle", "run", "rise", "fall")
    app.insert_resource(Poses({tag: load(f"sprites.json#{tag}", SpriteSheet) for tag in tags}))
    app.add_systems(Update, chain(pose_hero, react))
    app.add_systems(Update, darken, run_if=in_state(Game.PLAYING))
