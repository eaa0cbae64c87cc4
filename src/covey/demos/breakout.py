"""Breakout, playing itself.

    covey demo breakout --headless --frames 3600

The origin is the centre of the court, and y points up.
"""

import math
from enum import Enum, auto

from covey import (
    App,
    Commands,
    Component,
    DespawnOnExit,
    Entity,
    Event,
    EventReader,
    EventWriter,
    FixedUpdate,
    Local,
    Mut,
    OnEnter,
    OnExit,
    PreUpdate,
    Query,
    Random,
    Res,
    ResMut,
    Resource,
    State,
    Time,
    Timer,
    Update,
    Vec2,
    With,
    World,
    chain,
    compiled,
    f32,
    in_state,
)

COURT_WIDTH = 800.0
COURT_HEIGHT = 600.0
BRICK_COLUMNS = 10
BRICK_ROWS = 4
BRICK_POINTS = 10
PADDLE_SPEED = 600.0
SERVE_SPEED = 520.0
TOP_SPEED = 1200.0  # Any faster, and the ball could pass through a brick in one step.
SPEED_UP = 1.04  # with each return
WIDEST_ANGLE = math.radians(60)  # from straight up, for a return off the paddle's tip


class Game(Enum):
    MENU = auto()
    PLAYING = auto()
    PAUSED = auto()
    GAME_OVER = auto()


# Components are the data on entities. Those with no fields only mark what an entity is.


class Position(Component):
    x: f32 = 0.0
    y: f32 = 0.0


class Size(Component):
    width: f32
    height: f32


class Velocity(Component):
    x: f32 = 0.0
    y: f32 = 0.0


class Ball(Component): ...


class Brick(Component): ...


class PlayerControlled(Component): ...


# The world has one of each resource. Events carry news from one system to others.


class Controls(Resource):
    """What the player asks for in this frame. The game never learns who the player is."""

    direction: float = 0.0
    """From -1, full speed to the left, to 1."""
    button: bool = False
    """Starts, pauses and resumes the game."""


class Score(Resource):
    value: int = 0
    best: int = 0


class BrickHit(Event):
    brick: Entity


# A system is a function, and its annotations say what it reads and writes.
# These two run once a game, so they are left to the interpreter.


def spawn_level(commands: Commands, random: ResMut[Random]) -> None:
    one_game = DespawnOnExit(Game.GAME_OVER)
    serve = Vec2(0, SERVE_SPEED).rotate(random.uniform(-0.6, 0.6))
    commands.spawn(PlayerControlled(), Position(0, -260), Size(120, 20), one_game)
    commands.spawn(Ball(), Position(0, -230), Size(16, 16), Velocity(serve.x, serve.y), one_game)
    spacing = COURT_WIDTH / BRICK_COLUMNS
    for row in range(BRICK_ROWS):
        for column in range(BRICK_COLUMNS):
            position = Position((column + 0.5) * spacing - COURT_WIDTH / 2, 220 - 30 * row)
            commands.spawn(Brick(), position, Size(spacing - 4, 26), one_game)


def reset_score(score: ResMut[Score]) -> None:
    score.value = 0


# The rest run all the time. @compiled turns each into native code, with the functions it calls.


@compiled
def change_state(controls: Res[Controls], game: State[Game]) -> None:
    if not controls.button:
        return
    match game.current:
        case Game.MENU | Game.PAUSED:
            game.set(Game.PLAYING)
        case Game.PLAYING:
            game.set(Game.PAUSED)
        case Game.GAME_OVER:
            game.set(Game.MENU)


@compiled
def move_paddle(
    time: Res[Time],
    controls: Res[Controls],
    paddles: Query[tuple[Mut[Position], Size], With[PlayerControlled]],
) -> None:
    for position, size in paddles:
        x = position.x + controls.direction * PADDLE_SPEED * time.delta
        position.x = clamp(x, (COURT_WIDTH - size.width) / 2)


@compiled
def move_ball(time: Res[Time], balls: Query[tuple[Mut[Position], Velocity]]) -> None:
    for position, velocity in balls:
        position.x += velocity.x * time.delta
        position.y += velocity.y * time.delta


@compiled
def bounce_off_walls(balls: Query[tuple[Position, Size, Mut[Velocity]]]) -> None:
    for position, size, velocity in balls:
        if abs(position.x) > (COURT_WIDTH - size.width) / 2:
            velocity.x = math.copysign(velocity.x, -position.x)
        if position.y > (COURT_HEIGHT - size.height) / 2:
            velocity.y = -abs(velocity.y)


@compiled
def bounce_off_paddle(
    balls: Query[tuple[Position, Size, Mut[Velocity]]],
    paddles: Query[tuple[Position, Size], With[PlayerControlled]],
) -> None:
    """The further from the paddle's centre the ball lands, the wider it flies off."""
    paddle, paddle_size = paddles.single()
    for ball, ball_size, velocity in balls:
        depth = overlap(ball, ball_size, paddle, paddle_size)
        if depth.x > 0 and depth.y > 0 and velocity.y < 0:
            angle = WIDEST_ANGLE * clamp((ball.x - paddle.x) / (paddle_size.width / 2), 1.0)
            speed = min(math.hypot(velocity.x, velocity.y) * SPEED_UP, TOP_SPEED)
            velocity.x = speed * math.sin(angle)
            velocity.y = speed * math.cos(angle)


@compiled
def break_bricks(
    commands: Commands,
    hits: EventWriter[BrickHit],
    balls: Query[tuple[Position, Size, Mut[Velocity]]],
    bricks: Query[tuple[Entity, Position, Size], With[Brick]],
) -> None:
    ball, ball_size, velocity = balls.single()
    for entity, brick, brick_size in bricks:
        depth = overlap(ball, ball_size, brick, brick_size)
        if depth.x > 0 and depth.y > 0:
            # The ball came in through the side that it has gone least far past.
            if depth.x < depth.y:
                velocity.x = math.copysign(velocity.x, ball.x - brick.x)
            else:
                velocity.y = math.copysign(velocity.y, ball.y - brick.y)
            commands.despawn(entity)
            hits.send(BrickHit(entity))


@compiled
def keep_score(hits: EventReader[BrickHit], score: ResMut[Score]) -> None:
    for _hit in hits:
        score.value += BRICK_POINTS
        score.best = max(score.best, score.value)


@compiled
def end_game(
    game: State[Game], balls: Query[Position, With[Ball]], bricks: Query[Entity, With[Brick]]
) -> None:
    if len(bricks) == 0 or balls.single().y < -COURT_HEIGHT / 2:
        game.set(Game.GAME_OVER)


def clamp(value: float, limit: float) -> float:
    return max(-limit, min(value, limit))


def overlap(a: Position, a_size: Size, b: Position, b_size: Size) -> Vec2:
    """How far two boxes reach into each other. They collide if both parts are positive."""
    return Vec2(
        (a_size.width + b_size.width) / 2 - abs(a.x - b.x),
        (a_size.height + b_size.height) / 2 - abs(a.y - b.y),
    )


# The player is one more system, which does nothing but write Controls.


class Habits(Resource):
    play: Timer = Timer(20.0, repeating=True)
    wait: Timer = Timer(1.0, repeating=True)


@compiled
def autopilot(
    time: Res[Time],
    game: State[Game],
    habits: Local[Habits],
    controls: ResMut[Controls],
    balls: Query[Position, With[Ball]],
    paddles: Query[Position, With[PlayerControlled]],
) -> None:
    """Chases the ball, pauses now and then, and looks at every other screen for a second."""
    if game.current == Game.PLAYING:
        controls.button = habits.play.tick(time.delta) > 0
    else:
        controls.button = habits.wait.tick(time.delta) > 0
    # Swaying from side to side sends the ball to every part of the wall.
    target = balls.single().x + 30.0 * math.sin(time.elapsed)
    controls.direction = clamp((target - paddles.single().x) / 10.0, 1.0)


def create_app() -> App:
    app = App().init_state(Game.MENU)
    app.insert_resource(Controls()).insert_resource(Score()).insert_resource(Random(seed=1))
    app.add_systems(OnEnter(Game.MENU), spawn_level)
    app.add_systems(OnExit(Game.MENU), reset_score)
    app.add_systems(PreUpdate, autopilot)
    app.add_systems(
        FixedUpdate,
        chain(
            move_paddle,
            move_ball,
            bounce_off_walls,
            bounce_off_paddle,
            break_bricks,
            (keep_score, end_game),
        ),
        run_if=in_state(Game.PLAYING),
    )
    app.add_systems(Update, change_state)
    return app


def summary(world: World) -> str:
    score = world.resource(Score)
    return f"score: {score.value}\nbest: {score.best}"
