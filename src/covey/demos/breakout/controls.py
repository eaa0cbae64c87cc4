"""Keys, the mouse and gamepads. The game asks about actions, and never which device it was."""

import math

from covey import (
    App,
    Entity,
    EventWriter,
    Mut,
    Query,
    Res,
    ResMut,
    State,
    Update,
    Vec2,
    chain,
    in_state,
)
from covey.audio import Audio
from covey.demos.breakout.model import (
    PLAY,
    Act,
    Ball,
    Game,
    Hit,
    Impact,
    PlayerControlled,
    Position,
    Score,
    Velocity,
)
from covey.demos.breakout.rules import launch
from covey.input import Actions, ActionsPlugin, AxisPair, Key, MouseButton, PadAxis, PadButton
from covey.window import Window

SERVE_SPEED = 500.0
SPEED_PER_LEVEL = 50.0


def serve(
    actions: Res[Actions[Act]],
    score: Res[Score],
    impacts: EventWriter[Impact],
    balls: Query[tuple[Mut[Ball], Position, Mut[Velocity]]],
    paddles: Query[tuple[Entity, PlayerControlled]],
) -> None:
    """The ball leans the way that the paddle last went."""
    ball, position, velocity = balls.single()
    if ball.held and actions.just_pressed(Act.SERVE):
        entity, paddle = paddles.single()
        ball.held = False
        speed = SERVE_SPEED + SPEED_PER_LEVEL * (score.level - 1)
        launch(velocity, speed, math.copysign(0.35, paddle.speed))
        impacts.send(Impact(Hit.PADDLE, Vec2(position.x, position.y), entity))


def pause(actions: Res[Actions[Act]], window: Res[Window], game: State[Game]) -> None:
    if game.current is Game.PLAYING and (actions.just_pressed(Act.PAUSE) or not window.focused):
        game.set(Game.PAUSED)
    elif game.current is Game.PAUSED and actions.just_pressed(Act.PAUSE):
        game.set(Game.PLAYING)


def change_settings(
    actions: Res[Actions[Act]], game: State[Game], window: ResMut[Window], audio: ResMut[Audio]
) -> None:
    window.cursor_visible = game.current is not Game.PLAYING
    if actions.just_pressed(Act.FULL_SCREEN):
        window.fullscreen = not window.fullscreen
    if actions.just_pressed(Act.MUTE):
        audio.master.muted = not audio.master.muted


def plugin(app: App) -> None:
    keys = AxisPair(Key.LEFT, Key.RIGHT), AxisPair(Key.A, Key.D)
    cross = AxisPair(PadButton.DPAD_LEFT, PadButton.DPAD_RIGHT)
    actions = ActionsPlugin(
        Act,
        {
            Act.MOVE: [*keys, cross, PadAxis.LEFT_X],
            Act.SERVE: [Key.SPACE, Key.UP, Key.W, MouseButton.LEFT, PadButton.SOUTH],
            Act.PAUSE: [Key.ESCAPE, Key.P, PadButton.START],
            Act.SAVE: [Key.F5],
            Act.LOAD: [Key.F9],
            Act.FULL_SCREEN: [Key.F11],
            Act.MUTE: [Key.M],
        },
    )
    app.add_plugins(actions)
    app.add_systems(Update, serve, run_if=in_state(Game.PLAYING), before=pause, in_set=PLAY)
    app.add_systems(Update, chain(pause, change_settings), in_set=PLAY)
