"""The walls of bricks, and getting from one to the next."""

from covey import (
    App,
    Commands,
    Entity,
    EventWriter,
    OnEnter,
    OnTransition,
    Query,
    Res,
    ResMut,
    Startup,
    State,
    Update,
    Vec2,
    With,
    any_with,
    in_state,
    not_,
)
from covey.demos.breakout.art import RAINBOW
from covey.demos.breakout.model import (
    COURT,
    LIVES,
    PLAY,
    SHOW,
    Ball,
    Brick,
    Game,
    LevelCleared,
    PlayerControlled,
    Position,
    Score,
    Size,
    Velocity,
)

# A digit is a brick of that colour of the rainbow. So is a letter from "a", but with armour.
LEVELS = (
    "0000000000 1111111111 3333333333 4444444444",
    "....00.... ...1111... ..222222.. .33333333. 44ee44ee44",
    "..5....5.. ...5..5... ..444444.. .44a44a44. 3333333333 3.3....3.3 ...22.22..",
    "0.1.22.1.0 0.1.cc.1.0 0.1.22.1.0 0.1.cc.1.0 0.1.22.1.0 f.f.ff.f.f",
    "..aa..aa.. .a00aa00a. .a111111a. .a122221a. ..a1221a.. ...a11a... ....aa....",
)
CELL = Vec2(COURT.x / 10, 30)
TOP_ROW = 215.0


def spawn_paddle_and_ball(commands: Commands) -> None:
    commands.spawn(PlayerControlled(), Position(0, -270), Size(124, 18))
    commands.spawn(Ball(), Position(0, -253), Size(16, 16), Velocity())


def spawn_bricks(commands: Commands, level: int) -> None:
    for row, line in enumerate(LEVELS[level - 1].split()):
        for column, mark in enumerate(line):
            if mark != ".":
                commands.spawn(
                    Brick(RAINBOW["012345abcdef".index(mark) % 6], armoured=mark.isalpha()),
                    Position((column + 0.5) * CELL.x - COURT.x / 2, TOP_ROW - row * CELL.y),
                    Size(CELL.x - 6, CELL.y - 6),
                )


def new_game(
    commands: Commands,
    score: ResMut[Score],
    balls: Query[Entity, With[Ball]],
    bricks: Query[Entity, With[Brick]],
) -> None:
    score.value, score.lives, score.level = 0, LIVES, 1
    for brick in bricks:
        commands.despawn(brick)
    spawn_bricks(commands, score.level)
    commands.insert(balls.single(), Ball())


def next_level(
    commands: Commands,
    game: State[Game],
    score: ResMut[Score],
    cleared: EventWriter[LevelCleared],
    balls: Query[Entity, With[Ball]],
) -> None:
    cleared.send(LevelCleared())
    commands.insert(balls.single(), Ball())
    if score.level == len(LEVELS):
        game.set(Game.WON)
    else:
        score.level += 1
        score.lives = min(score.lives + 1, LIVES)
        spawn_bricks(commands, score.level)


def end_game(score: Res[Score], game: State[Game]) -> None:
    if score.lives == 0:
        game.set(Game.GAME_OVER)


def plugin(app: App) -> None:
    app.add_systems(Startup, spawn_paddle_and_ball)
    app.add_systems(OnEnter(Game.MENU), new_game)
    for ending in (Game.GAME_OVER, Game.WON):
        app.add_systems(OnTransition(ending, Game.PLAYING), new_game)
    # The last word on the state wins, so these come after the player's chance to pause.
    playing = in_state(Game.PLAYING)
    app.add_systems(Update, next_level, run_if=(playing, not_(any_with(Brick))), after=PLAY)
    app.add_systems(Update, end_game, run_if=playing, after=next_level, before=SHOW)
