"""Emberwood, a platformer. With the resource Headless, it plays itself.

    covey demo platformer

Read model.py, level.py and hero.py first. Each file has a `plugin` that adds its systems. The
level is in assets/: a scene, its prefabs, and a Tiled map.
"""

from covey import App, DefaultPlugins, State, World
from covey.assets import AssetPlugin
from covey.demos.platformer import (
    autopilot,
    controls,
    effects,
    ending,
    enemies,
    hero,
    hud,
    level,
    rules,
    saving,
    sounds,
)
from covey.demos.platformer.model import GRAVITY, Game, Progress
from covey.lighting import LightingPlugin
from covey.particles import ParticlePlugin
from covey.physics import PhysicsPlugin
from covey.scene import ScenePlugin
from covey.tilemap import TileMapPlugin
from covey.window import WindowPlugin

__all__ = ["create_app", "summary"]


def create_app() -> App:
    window = WindowPlugin("Emberwood", 1152, 648)  # Three times the camera's size
    app = App().add_plugins(DefaultPlugins(window, AssetPlugin("assets"), ScenePlugin(level.wood)))
    app.add_plugins(PhysicsPlugin(GRAVITY), TileMapPlugin(), ParticlePlugin(), LightingPlugin())
    app.init_state(Game.PLAYING)
    for part in (controls, level, hero, enemies, rules, ending, saving, effects, hud, sounds):
        app.add_plugins(part.plugin)
    return app.add_plugins(autopilot.plugin)


def summary(world: World) -> str:
    progress = world.resource(Progress)
    is_lit = world.resource(State[Game]).current is Game.FINISHED
    return (
        f"beacon: {'lit' if is_lit else 'not lit'}\nembers: {progress.embers}\n"
        f"stomps: {progress.stomps}\nhurts: {progress.hurts}\nseconds: {progress.seconds:.1f}"
    )
