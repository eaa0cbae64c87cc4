"""A player for headless runs. It holds a gamepad, and the game cannot tell it from a person."""

import math

from covey import (
    App,
    Headless,
    Local,
    Query,
    Res,
    ResMut,
    Resource,
    State,
    Time,
    Timer,
    Update,
    With,
    chain,
    resource_exists,
)
from covey.demos.breakout.model import COURT, SHOW, Ball, Game, PlayerControlled, Position, Velocity
from covey.demos.breakout.rules import clamp
from covey.input import InputQueue, PadAxis, PadButton


def steer(
    time: Res[Time],
    pad: ResMut[InputQueue],
    balls: Query[tuple[Position, Velocity]],
    paddles: Query[Position, With[PlayerControlled]],
) -> None:
    """Chases the ball. Late in each minute it keeps away instead, so that the game ends."""
    ball, velocity = balls.single()
    # Swaying from side to side sends the ball to every part of the wall.
    target = ball.x + 0.08 * velocity.x + 35 * math.sin(time.elapsed)
    if 40 < time.elapsed % 60 < 52:
        target = math.copysign(COURT.x, -ball.x)
    pad.move_axis(PadAxis.LEFT_X, clamp((target - paddles.single().x) / 50, 1))


class Habits(Resource):
    wait: Timer = Timer(0.8, repeating=True)
    play: Timer = Timer(25.0, repeating=True)


def press_buttons(
    time: Res[Time],
    game: State[Game],
    habits: Local[Habits],
    pad: ResMut[InputQueue],
    balls: Query[Ball],
) -> None:
    """It pauses now and then. One button both serves and takes a menu's first choice."""
    if game.current is not Game.PLAYING or balls.single().held:
        if habits.wait.tick(time.delta):
            pad.tap(PadButton.SOUTH)
    elif habits.play.tick(time.delta):
        pad.tap(PadButton.START)


def plugin(app: App) -> None:
    app.add_systems(
        Update, chain(steer, press_buttons), run_if=resource_exists(Headless), after=SHOW
    )
