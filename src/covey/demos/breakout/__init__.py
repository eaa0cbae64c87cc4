"""Breakout. With the resource Headless, it plays itself.

    covey demo breakout

Read model.py, rules.py and levels.py first: they are the game. The other files show it, sound it,
save it and control it. Each has a `plugin` that adds its systems.
"""

from covey import App, DefaultPlugins, Update, World, chain
from covey.demos.breakout import (
    autopilot,
    controls,
    effects,
    levels,
    menus,
    rules,
    saving,
    scene,
    sounds,
)
from covey.demos.breakout.model import PLAY, SHOW, VIEW, Game, Score
from covey.window import WindowPlugin

__all__ = ["create_app", "summary"]


def create_app() -> App:
    app = App(fixed_hz=rules.STEPS_PER_SECOND)
    app.add_plugins(DefaultPlugins(WindowPlugin("Breakout", VIEW.x, VIEW.y)))
    app.init_state(Game.MENU).insert_resource(Score())
    app.configure_set(Update, chain(PLAY, SHOW))
    for part in (rules, levels, controls, menus, scene, effects, sounds, saving, autopilot):
        app.add_plugins(part.plugin)
    return app


def summary(world: World) -> str:
    score = world.resource(Score)
    return f"score: {score.value}\nbest: {score.best}"
