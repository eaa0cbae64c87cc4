"""Systems that put what the plugins report into the Ledger, and so into the checksum."""

from covey import (
    Changed,
    Entity,
    EventReader,
    First,
    FixedUpdate,
    Last,
    Query,
    Res,
    ResMut,
    Update,
    Vec2,
    Vec3,
    is_changed,
)
from covey.audio import SoundPlayer
from covey.gltf import AnimationPlayer, ClipFinished, ModelNodes, ModelSpawned
from covey.input import Actions, Gamepads, Key, Keyboard, Mouse, MouseButton, PadButton
from covey.lighting import Flicker
from covey.mesh import Camera3D
from covey.particles import ParticleEmitter
from covey.physics import ContactBegan, ContactEnded, JointBroke, Physics, RigidBody
from covey.render import Camera2D, InheritedVisibility
from covey.spatial import Grid
from covey.sprite import AnimationFinished, Rectangle, Sprite
from covey.tilemap import MapSpawned, TileMap
from covey.transform import GlobalTransform, Interpolated, Transform
from covey.tween import TweenFinished
from covey.ui import Button, Clicked

from .model import Act, Ledger

EVENTS = (
    *(ContactBegan, ContactEnded, JointBroke),
    *(AnimationFinished, ClipFinished, TweenFinished, Clicked),
)
COMPONENTS = (
    *(Transform, GlobalTransform, Interpolated, InheritedVisibility, Camera2D, Camera3D, Sprite),
    *(Rectangle, Button, ParticleEmitter, TileMap, ModelNodes, AnimationPlayer, SoundPlayer),
    *(RigidBody, Flicker),
)


def reader_of(kind):
    def note_events(events: EventReader[kind], ledger: ResMut[Ledger]):
        ledger.note(kind.__name__, list(events))

    return note_events


def watcher_of(kind):
    def note_changes(changed: Query[Entity, Changed[kind]], ledger: ResMut[Ledger]):
        ledger.note(f"Changed[{kind.__name__}]", list(changed))

    return note_changes


def note_derived(
    placed: Query[tuple[GlobalTransform, InheritedVisibility | None]],
    buttons: Query[Button],
    emitters: Query[ParticleEmitter],
    flames: Query[Flicker],
    maps: Query[TileMap],
    flat: Query[Camera2D],
    deep: Query[Camera3D],
    ledger: ResMut[Ledger],
):
    ledger.note("places", [(at.translation, shown and shown.visible) for at, shown in placed])
    ledger.note("buttons", [(each.hovered, each.pressed) for each in buttons])
    ledger.note("particles", [each.count for each in emitters])
    ledger.note("flames", [each.level for each in flames])
    ledger.note("tiles", [each.is_loaded and each.get("ground", 1, 1) for each in maps])
    ledger.note("2D camera", [each.screen_to_world(Vec2(3, 4)) for each in flat])
    ledger.note("3D camera", [each.world_to_screen(Vec3(1, 1, 0)) for each in deep])


def note_input(
    keys: Res[Keyboard],
    mouse: Res[Mouse],
    pads: Res[Gamepads],
    actions: Res[Actions[Act]],
    ledger: ResMut[Ledger],
):
    for device, button in (
        *((keys, Key.SPACE), (mouse, MouseButton.LEFT), (pads, PadButton.SOUTH)),
        *((actions, each) for each in Act),
    ):
        edges = device.just_pressed(button), device.just_released(button)
        ledger.note(str(button), device.held(button), edges, is_changed(device))
    ledger.note("motion", mouse.position, mouse.motion, mouse.wheel, keys.text)
    ledger.note("sticks", pads.left_stick(), pads.names, actions.value(Act.RUN))


def note_searches(physics: Res[Physics], grid: Res[Grid], ledger: ResMut[Ledger]):
    rays = [physics.raycast(Vec2(x, 100), Vec2(x, -100)) for x in (-20, 0, 20)]
    ledger.note("rays", rays)
    ledger.note("grid", list(grid.near(Vec2(), 30.0)))


def fill_grid(grid: ResMut[Grid], bodies: Query[tuple[Entity, Transform, RigidBody]]):
    grid.clear()
    for entity, place, _ in bodies:
        grid.add(entity, Vec2(place.x, place.y))


def note_model(event: ModelSpawned, ledger: ResMut[Ledger]):
    ledger.note("ModelSpawned", event.entity)


def note_map(event: MapSpawned, ledger: ResMut[Ledger]):
    ledger.note("MapSpawned", event.layers)


def plugin(app):
    app.insert_resource(Grid(20.0)).add_systems(Last, fill_grid)
    app.world.observe(ModelSpawned, note_model)
    app.world.observe(MapSpawned, note_map)
    for each in (*map(reader_of, EVENTS), *map(watcher_of, COMPONENTS)):
        app.add_systems(Update, each)
    for schedule in (First, FixedUpdate, Update):
        for each in (note_derived, note_input, note_searches):
            app.add_systems(schedule, each)
