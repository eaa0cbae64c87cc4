"""A random game for each seed, and the frames that it is given."""

import random

from covey import (
    App,
    Commands,
    DefaultPlugins,
    FixedUpdate,
    Headless,
    Last,
    Local,
    Random,
    ResMut,
    Startup,
    Time,
    Update,
    Vec2,
    World,
    external,
    on_timer,
)
from covey.assets import AssetPlugin, Assets, AssetServer
from covey.gltf import GltfPlugin
from covey.input import ActionsPlugin, InputQueue, Key, MouseButton, PadAxis, PadButton
from covey.lighting import LightingPlugin
from covey.mesh import Camera3D, FlyControls, Mesh, OrbitControls, cuboid
from covey.particles import ParticlePlugin
from covey.physics import BoxCollider, PhysicsPlugin
from covey.render import Camera, Camera2D, Follow
from covey.scene import Scene, ScenePlugin, spawn_prefab
from covey.sprite import SpriteSheet
from covey.tilemap import ObjectSpawned, TileMapPlugin
from covey.transform import Transform
from covey.window import WindowPlugin

from . import director, logic, reports
from .model import Act, Count, Kit, Ledger

BINDINGS = {Act.JUMP: [Key.SPACE, PadButton.SOUTH], Act.RUN: PadAxis.LEFT_X}
FILES = {"walk.json": SpriteSheet, "crate.json": Scene}
FILES |= dict.fromkeys(("arm.glb", "beep.wav", "level.tmx"))
REPORTERS = "report_physics_errors", "PlaySounds", "advance_tweens"


@external
class Interruption:
    """What the test has the last system of the next frame do."""

    action = None


def interrupt(world: World):
    interruption = world.resource(Interruption)
    action, interruption.action = interruption.action, None
    if action is not None:
        action()


def set_up(world: World):
    server = world.resource(AssetServer)
    handles = {name: server.load(name, kind) for name, kind in FILES.items()}
    box = world.resource(Assets[Mesh]).add(cuboid(8, 8, 8), name="box")
    world.insert_resource(Kit(handles | {"box": box}))
    world.spawn(BoxCollider(Vec2(400, 20)), Transform(y=-45))
    controls = OrbitControls() if world.resource(Random).random() < 0.5 else FlyControls()
    world.spawn(Camera3D(), Camera(order=-1), Transform(z=80), controls)


def place_object(event: ObjectSpawned, commands: Commands):
    spawn_prefab(commands, "crate.json", event.transform)


def add_camera(commands: Commands):
    target = commands.spawn(logic.Sentry())
    commands.spawn(Camera2D(), Follow(target, lag=0.1))


def count_visits(count: Local[Count], ledger: ResMut[Ledger]):
    count.runs += 1
    ledger.note("system of a scene", count.runs)


def meadow(scene):
    scene.add_systems(Startup, add_camera).add_systems(Update, count_visits, run_if=on_timer(0.04))


def cave(scene):
    scene.load("crate.json").insert_resource(Count()).add_systems(Startup, add_camera)
    scene.add_systems(Update, logic.Metronome).observe(logic.Alarm, logic.note_alarm)


class RandomGame:
    def __init__(self, seed, folder):
        self.seed, chance = seed, random.Random(seed)
        self.app = app = App(threads=chance.choice((1, 2)), fixed_hz=chance.choice((30, 60)))
        self.world = world = app.world
        assets, window = AssetPlugin(folder, watch=False), WindowPlugin(width=128, height=96)
        scenes = ScenePlugin(*chance.sample((meadow, cave), 2))
        app.add_plugins(DefaultPlugins(assets, window, scenes), ActionsPlugin(Act, BINDINGS))
        app.add_plugins(PhysicsPlugin(), TileMapPlugin(), GltfPlugin(), ParticlePlugin())
        app.add_plugins(LightingPlugin(), logic.plugin, reports.plugin)
        for resource in (Headless(), Interruption(), Ledger({}), Random(seed)):
            app.insert_resource(resource)
        app._schedules.on_failure, self._errors = self._note_failures, []
        world.observe(ObjectSpawned, place_object)
        app.add_systems(Startup, set_up).add_systems(Last, interrupt, order=1e9)
        for schedule in (Update, chance.choice((FixedUpdate, Last))):
            moves = chance.sample(director.MOVES, chance.choice((6, 15, len(director.MOVES))))
            app.add_systems(schedule, director.system_for(moves))

    def _note_failures(self, failures):
        """The director's bad values must raise in the same frames. Nothing else may raise."""
        for each in failures:
            if each.system not in REPORTERS:
                raise each.error
            self._errors.append(str(each.error))

    def play_frame(self, last_action=None):
        """Its input and its delta depend on the seed and on the number of the frame alone."""
        chance = random.Random(self.seed * 1000 + self.world.resource(Time).frame)
        queue = self.world.resource(InputQueue)
        for button in (Key.SPACE, Key.W, MouseButton.LEFT, MouseButton.RIGHT, PadButton.SOUTH):
            if chance.random() < 0.3:
                chance.choice((queue.press, queue.release))(button)
        if chance.random() < 0.3:
            queue.move_cursor(chance.uniform(30, 100), chance.uniform(20, 80))
        if chance.random() < 0.2:
            queue.move_axis(chance.choice((PadAxis.LEFT_X, PadAxis.LEFT_Y)), chance.uniform(-1, 1))
        if chance.random() < 0.1:
            queue.type_text("a")
            queue.scroll(y=1)
        self.world.resource(Interruption).action = last_action
        self.app.update(chance.choice((1 / 240, 1 / 144, 1 / 60, 1 / 60, 1 / 25)))

    def play(self, frames):
        """The Ledger, the errors and the checksum of each frame. The Ledger tells what differs."""
        found = []
        for _ in range(frames):
            self._errors = []
            self.play_frame()
            others = {"errors": self._errors.copy(), "checksum": self.world.checksum()}
            found.append(self.world.resource(Ledger).digests | others)
        return found
