"""The package as a program that imports it finds it."""

import subprocess
import sys

import covey

WITHOUT_COMPILING = """
import sys
import covey, covey.spatial

@covey.compiled
def unused(time: covey.Res[covey.Time]): ...

covey.App().add_systems(covey.Update, lambda: None).update(0)
print([name for name in ("covey.jit.compiler", "llvmlite") if name in sys.modules])
"""

TYPED = """
import enum
from typing import assert_type

import numpy as np

from covey import *
from covey.spatial import Grid

class Game(enum.Enum):
    ON = 1

class Position(Component):
    x: f32 = 0.0

class Ball(Component, storage="sparse", requires=(Position,), name="ball"):
    speed: Vec2 = field(default=Vec2(), tooltip="Per second.")

class Team(Component, frozen=True):
    number: u8

class Score(Resource):
    value: int = 0
    history: Array[np.int32] = field(default_factory=lambda: np.zeros(3, np.int32))

class Hit(Event):
    brick: Entity

@compiled
def play(
    balls: Query[tuple[Entity, Mut[Position], Ball | None], With[Team], Changed[Position]],
    score: ResMut[Score],
    grid: Res[Grid] | None,
    runs: Local[Score],
    hits: EventReader[Hit],
    more: EventWriter[Hit],
    lost: Removed[Ball],
    game: State[Game],
    commands: Commands,
) -> None:
    for entity, position, ball in balls:
        assert_type(position.x, float)
        assert_type(ball, Ball | None)
        more.send(Hit(entity))
    assert_type(balls.try_single(), tuple[Entity, Position, Ball | None] | None)
    assert_type((score.value, runs, grid, game.current), tuple[int, Score, Grid | None, Game])
    assert_type((list(hits), list(lost)), tuple[list[Hit], list[Entity]])
    assert_type(commands.spawn(Position(1.0), (Ball(),)), Entity)
    score.history[0] += 1
    if grid is not None:
        assert_type(list(grid.near(Vec2(), 1.0)), list[tuple[Entity, Vec2]])

app = App().init_state(Game.ON).insert_resource(Score())
app.add_systems(Update, chain(play), run_if=(in_state(Game.ON), on_timer(1.0)))
world = app.world
ids = world.spawn_batch(2, batch(Position, x=[1.0, 2.0]))
assert_type(world.get(ids[0], Position), Position)
assert_type(world.try_get(ids[0], Ball), Ball | None)
assert_type(world.resource(Score), Score)
assert_type(world.query(Position).single(), Position)
assert_type(world.query(Entity, Ball | None, where=With[Team]).single(), tuple[Entity, Ball | None])
assert_type(2.0 * Vec2() + Vec2(), Vec2)
assert_type(Quat() * Vec3(), Vec3)

# Under --strict, an ignore that is not needed is an error too.
Position("far")  # type: ignore[arg-type]
Position().z  # type: ignore[attr-defined]
Team()  # type: ignore[call-arg]
world.spawn(Score())  # type: ignore[arg-type]
"""


def test_the_compiler_is_not_imported_until_something_is_compiled():
    assert subprocess.check_output([sys.executable, "-c", WITHOUT_COMPILING], text=True) == "[]\n"


def test_all_lists_exactly_the_public_names():
    modules = type(covey)
    public = [n for n, value in vars(covey).items() if n[0] != "_" and type(value) is not modules]
    assert sorted(covey.__all__) == sorted(public)


def test_a_typical_program_passes_strict_type_checking(tmp_path):
    (tmp_path / "game.py").write_text(TYPED)
    result = subprocess.run(
        [sys.executable, "-m", "mypy", "--strict", "game.py"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout + result.stderr
