"""How the paddle and the ball move, and what their collisions do.

A system is a function, and its annotations say what it reads and writes. @compiled turns one into
native code, with the functions that it calls.
"""

import math

from covey import (
    App,
    Commands,
    Entity,
    EventWriter,
    FixedUpdate,
    Mut,
    Query,
    Res,
    ResMut,
    Time,
    Update,
    Vec2,
    With,
    chain,
    compiled,
    in_state,
)
from covey.demos.breakout.model import (
    COURT,
    PLAY,
    VIEW,
    Act,
    Ball,
    Brick,
    Game,
    Hit,
    Impact,
    PlayerControlled,
    Position,
    Score,
    Size,
    Velocity,
)
from covey.input import Actions, Mouse
from covey.render import Camera2D

STEPS_PER_SECOND = 120
TOP_SPEED = 900.0  # That is under half a ball a step, so the ball cannot jump over anything.
SPEED_UP = 1.015  # with each return
# From straight up. Every other bounce keeps the slope, so the ball never flies flatter than this.
WIDEST_ANGLE = math.radians(60)
PADDLE_SPEED = 820.0
PADDLE_GRIP = 20.0  # It takes a moment to reach its speed, so that a tap moves it only a little.
BRICK_POINTS = 10
FIRE_COMBO = 4


@compiled
def move_paddle(
    time: Res[Time],
    actions: Res[Actions[Act]],
    mouse: Res[Mouse],
    cameras: Query[Camera2D],
    paddles: Query[tuple[Mut[Position], Size, Mut[PlayerControlled]]],
) -> None:
    position, size, paddle = paddles.single()
    wanted = actions.value(Act.MOVE) * PADDLE_SPEED
    paddle.speed += (wanted - paddle.speed) * PADDLE_GRIP * time.delta
    x = position.x + paddle.speed * time.delta
    if mouse.motion:
        x = cameras.single().screen_to_world(mouse.position).x
    position.x = clamp(x, (COURT.x - size.width) / 2)


@compiled
def move_ball(
    time: Res[Time],
    impacts: EventWriter[Impact],
    balls: Query[tuple[Mut[Ball], Mut[Position], Size, Mut[Velocity]]],
    paddles: Query[tuple[Entity, Position, Size], With[PlayerControlled]],
) -> None:
    ball, position, size, velocity = balls.single()
    entity, paddle, paddle_size = paddles.single()
    if ball.held:
        return
    position.x += velocity.x * time.delta
    position.y += velocity.y * time.delta
    here = Vec2(position.x, position.y)

    if abs(here.x) > (COURT.x - size.width) / 2 and here.x * velocity.x > 0:
        velocity.x = -velocity.x
        impacts.send(Impact(Hit.WALL, here))
    if here.y > (COURT.y - size.height) / 2 and velocity.y > 0:
        velocity.y = -velocity.y
        impacts.send(Impact(Hit.WALL, here))

    depth = overlap(here, size, paddle, paddle_size)
    if depth.x > 0 and depth.y > 0 and velocity.y < 0:
        # The further from the paddle's centre the ball lands, the wider it flies off.
        angle = WIDEST_ANGLE * clamp((here.x - paddle.x) / (paddle_size.width / 2), 1.0)
        launch(velocity, math.hypot(velocity.x, velocity.y) * SPEED_UP, angle)
        # A combo sets the ball alight for one flight, and then starts afresh.
        if ball.on_fire:
            ball.combo = 0
        ball.on_fire = ball.combo >= FIRE_COMBO
        impacts.send(Impact(Hit.PADDLE, here, entity))


@compiled
def break_bricks(
    time: Res[Time],
    commands: Commands,
    score: ResMut[Score],
    impacts: EventWriter[Impact],
    balls: Query[tuple[Mut[Ball], Mut[Position], Size, Mut[Velocity]]],
    bricks: Query[tuple[Entity, Mut[Brick], Position, Size]],
) -> None:
    ball, position, size, velocity = balls.single()
    here = Vec2(position.x, position.y)
    # Where two bricks meet, the ball hits the one that it covers more of.
    struck, most = None, 0.0
    for entity, _, place, brick_size in bricks:
        depth = overlap(here, size, place, brick_size)
        if depth.x > 0 and depth.x * depth.y > most:
            struck, most = entity, depth.x * depth.y
    if struck is None:
        return
    entity, brick, place, brick_size = bricks[struck]

    if not ball.on_fire:
        before = here - Vec2(velocity.x, velocity.y) * time.delta
        position.x, position.y = before
        if overlap(before, size, place, brick_size).x > 0:  # It came from above or below.
            velocity.y = -velocity.y
        else:
            velocity.x = -velocity.x
        if brick.armoured:
            brick.armoured = False
            impacts.send(Impact(Hit.ARMOUR, here, entity, brick.color))
            return

    ball.combo += 1
    points = BRICK_POINTS * ball.combo
    score.value += points
    score.best = max(score.best, score.value)
    commands.despawn(entity)
    impacts.send(Impact(Hit.BRICK, Vec2(place.x, place.y), entity, brick.color, points))


@compiled
def lose_ball(
    score: ResMut[Score],
    impacts: EventWriter[Impact],
    balls: Query[tuple[Mut[Ball], Position]],
) -> None:
    ball, position = balls.single()
    if position.y < -VIEW.y / 2:
        ball.held, ball.combo, ball.on_fire = True, 0, False
        score.lives -= 1
        impacts.send(Impact(Hit.FLOOR, Vec2(position.x, position.y)))


def carry_ball(
    balls: Query[tuple[Ball, Mut[Position], Size]],
    paddles: Query[tuple[Position, Size], With[PlayerControlled]],
) -> None:
    ball, position, size = balls.single()
    if ball.held:
        paddle, paddle_size = paddles.single()
        position.x, position.y = paddle.x, paddle.y + (paddle_size.height + size.height) / 2


def launch(velocity: Velocity, speed: float, angle: float) -> None:
    velocity.x, velocity.y = Vec2(math.sin(angle), math.cos(angle)) * min(speed, TOP_SPEED)


def clamp(value: float, limit: float) -> float:
    return max(-limit, min(value, limit))


def overlap(a: Vec2, a_size: Size, b: Position, b_size: Size) -> Vec2:
    """How far two boxes reach into each other. They collide if both parts are positive."""
    return Vec2(
        (a_size.width + b_size.width) / 2 - abs(a.x - b.x),
        (a_size.height + b_size.height) / 2 - abs(a.y - b.y),
    )


def plugin(app: App) -> None:
    step = chain(move_paddle, move_ball, break_bricks, lose_ball)
    app.add_systems(FixedUpdate, step, run_if=in_state(Game.PLAYING))
    app.add_systems(FixedUpdate, carry_ball, after=lose_ball)
    app.add_systems(Update, carry_ball, before=PLAY)  # A fast frame can serve before any step.
