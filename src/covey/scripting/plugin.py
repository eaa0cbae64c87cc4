"""The systems that run scripts, and the plugin that adds them."""

import math
from dataclasses import dataclass

from covey.app.app import App
from covey.ecs.external import external
from covey.ecs.world import World
from covey.schedule.class_systems import System
from covey.schedule.labels import FixedUpdate, Last, LateUpdate, Update
from covey.scripting.world_scripts import WorldScripts


def fixed_update_scripts(world: World) -> None:
    """Start the scripts that are new, and run every `fixed_update`."""
    world.extension(WorldScripts).run("fixed_update")


def update_scripts(world: World) -> None:
    """Start the scripts that are new, run every `update`, and resume their coroutines."""
    world.extension(WorldScripts).run("update")


def late_update_scripts(world: World) -> None:
    """Start the scripts that are new, and run every `late_update`."""
    world.extension(WorldScripts).run("late_update")


@external
class StopScripts(System):
    def stop(self, world: World) -> None:
        world.extension(WorldScripts).stop_all()


@dataclass(frozen=True)
class ScriptPlugin:
    """The plugin that runs scripts, after each schedule's systems that do not ask to be later."""

    def build(self, app: App) -> None:
        """Add the systems that start scripts and call their hooks."""
        app.world.extension(WorldScripts).schedules = app._schedules
        # In last place a World system has a stated order, and parts no systems that could overlap.
        app.add_systems(FixedUpdate, fixed_update_scripts, order=math.inf)
        app.add_systems(Update, update_scripts, order=math.inf)
        app.add_systems(LateUpdate, late_update_scripts, order=math.inf)
        # The last to start is the first to stop.
        app.add_systems(Last, StopScripts, order=math.inf)
