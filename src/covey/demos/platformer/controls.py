"""Keys and gamepads. The game asks about actions, and never which device it was."""

from covey import App, PreUpdate, Res, ResMut, State, Time, Update
from covey.audio import Audio
from covey.demos.platformer.level import wood
from covey.demos.platformer.model import Act, Game
from covey.input import Actions, ActionsPlugin, AxisPair, Key, PadAxis, PadButton
from covey.scene import Scenes
from covey.window import Window


def restart(actions: Res[Actions[Act]], game: State[Game], scenes: ResMut[Scenes]) -> None:
    plays_again = game.current is Game.FINISHED and actions.just_pressed(Act.JUMP)
    if plays_again or actions.just_pressed(Act.RESTART):
        scenes.switch(wood)
        game.set(Game.PLAYING)


def pause(actions: Res[Actions[Act]], time: ResMut[Time]) -> None:
    if actions.just_pressed(Act.PAUSE):
        time.paused = not time.paused


def change_settings(
    actions: Res[Actions[Act]], window: ResMut[Window], audio: ResMut[Audio]
) -> None:
    if actions.just_pressed(Act.FULL_SCREEN):
        window.fullscreen = not window.fullscreen
    if actions.just_pressed(Act.MUTE):
        audio.master.muted = not audio.master.muted


def plugin(app: App) -> None:
    keys = AxisPair(Key.LEFT, Key.RIGHT), AxisPair(Key.A, Key.D)
    cross = AxisPair(PadButton.DPAD_LEFT, PadButton.DPAD_RIGHT)
    bindings = ActionsPlugin(
        Act,
        {
            Act.RUN: [*keys, cross, PadAxis.LEFT_X],
            Act.JUMP: [Key.SPACE, Key.UP, Key.W, PadButton.SOUTH],
            Act.DROP: [Key.DOWN, Key.S, PadButton.DPAD_DOWN, PadButton.LEFT_STICK_DOWN],
            Act.PAUSE: [Key.ESCAPE, Key.P, PadButton.START],
            Act.RESTART: [Key.R, PadButton.BACK],
            Act.SAVE: [Key.F5, PadButton.WEST],
            Act.CONTINUE: [Key.F9, Key.C, PadButton.NORTH],
            Act.FULL_SCREEN: [Key.F11],
            Act.MUTE: [Key.M],
        },
    )
    app.add_plugins(bindings)
    app.add_systems(PreUpdate, restart, pause).add_systems(Update, change_settings)
