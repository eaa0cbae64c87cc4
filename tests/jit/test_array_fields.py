"""The arrays of resources and modules: their dimensions, and assigning to an `Array` field."""

import copy

import numpy as np
import pytest

from covey import (
    App,
    Array,
    Commands,
    CompileError,
    ResMut,
    Resource,
    Startup,
    Update,
    compiled,
)
from covey.ecs.system import SystemFunction

BUFFERS = """
    class Buffers(Resource):
        front: Array[np.float64]
        back: Array[np.float64]
        tiles: Array[np.uint8] = field(default_factory=lambda: np.zeros(0, np.uint8))

    class Source(Resource):
        heights: Array[np.float64]

    def show(buffers: Res[Buffers]):
        is_shared = np.shares_memory(buffers.front, buffers.back)
        print(buffers.front, buffers.back, buffers.tiles, is_shared)

    def set_up(app):
        app.insert_resource(Buffers(np.arange(6.0).reshape(2, 3), np.ones((2, 3))))
        app.insert_resource(Source(np.full((2, 3), 0.5))).add_systems(Last, show)

    def run(buffers: ResMut[Buffers], source: Res[Source], time: Res[Time]):
"""
HELPERS = """
    def shifted(grid, axis):
        return np.roll(grid, 1, axis)

    def rows_of(grid):
        for row in grid:
            yield row + 1
"""


class Level(Resource):
    cells: Array[np.int64]
    total: int = 0


@compiled
def add_up(level: ResMut[Level]):
    level.total = int(np.sum(level.cells[1])) * 10 + level.cells.ndim


def test_fields_share_what_is_assigned_as_in_the_interpreter(same):
    steps = """
        if time.frame == 1:
            buffers.back[:] = buffers.front * 2
            buffers.front, buffers.back = buffers.back, buffers.front
        elif time.frame == 2:
            old, made = buffers.front, buffers.front + 1
            buffers.front = buffers.back = made
            made[0, 0] = old[1, 1] + 50
        elif time.frame == 3:
            buffers.back = buffers.front[1:]
        elif time.frame == 4:
            buffers.back = buffers.front[:, ::2]
            buffers.front = source.heights
        elif time.frame == 5:
            buffers.back = [[1, 2], [3, time.frame]]
            buffers.tiles = np.full((2, 2), 7)
            buffers.tiles[1, 1] = 9
        buffers.front += 1
        print(source.heights)
    """
    assert "[7 9]] False" in " ".join(same(BUFFERS + steps, frames=8))


def test_a_field_checks_what_is_assigned_and_keeps_it_after_a_failure(same):
    steps = """
        buffers.front = buffers.front * 2
        if time.frame % 2:
            buffers.tiles = np.arange(250, 260)
        else:
            buffers.tiles = buffers.back
    """
    lines = " ".join(same(BUFFERS + steps, frames=3, may_raise=True))
    assert "259 does not fit" in lines and "astype" in lines


def test_changing_a_field_in_place_needs_no_interpreter_around_the_kernel():
    @compiled
    def double(level: ResMut[Level]):
        level.cells *= 2

    app = App().insert_resource(Level(cells := np.arange(3)))
    runner = SystemFunction(double).bind(app.world)
    runner.run()
    assert cells.tolist() == [0, 2, 4] and not runner.is_attended


def test_a_system_follows_the_dimensions_that_the_world_has():
    def begin(commands: Commands):
        commands.insert_resource(Level(np.arange(4).reshape(2, 2)))

    app = App().add_systems(Startup, begin).add_systems(Update, add_up)
    app.update()
    assert app.world.resource(Level).total == 52
    app.world.resource(Level).cells = np.arange(4)
    app.update()
    assert app.world.resource(Level).total == 11
    app.insert_resource(Level(np.ones((2, 3, 4), int))).update()
    assert app.world.resource(Level).total == 123


def test_dimensions_can_change_just_before_a_system_runs():
    def grow(level: ResMut[Level]):
        level.cells = np.stack([level.cells] * 2)

    app = App().insert_resource(Level(np.arange(2))).add_systems(Update, grow)
    app.add_systems(Update, add_up, after=grow)
    for total in (12, 23):
        app.update()
        assert app.world.resource(Level).total == total


def test_a_modules_arrays_are_live_and_may_have_gaps(same):
    lines = same(
        """
        TABLE = np.zeros((3, 4))
        PARTS = {"turned": TABLE.T, "sparse": TABLE[::-1, ::2]}

        def change(time: Res[Time]):
            TABLE[:] = np.arange(12).reshape(3, 4) * time.frame

        def set_up(app):
            app.add_systems(PreUpdate, change)

        def run():
            print(TABLE[1], PARTS["turned"][1], PARTS["sparse"] + 1, PARTS["sparse"][0, 1])
        """,
        frames=3,
    )
    assert lines[0] != lines[-3]


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("TABLE[0][0] = 1", "cannot change them"),
        ("source.heights[0] += 1", "only reads"),
        ("buffers.front = TABLE", r"Assign a \.copy"),
        ("print((buffers.front.T + 1).sum())", "order of memory"),
        ("print(np.dot(buffers.front, buffers.back.T))", "Write `a @ b`"),
        ("print(np.sqrt(buffers.tiles))", "float16"),
        ("print(f'{buffers.front}')", "tolist"),
    ],
)
def test_refusals_name_the_cause(load, statement, cause):
    top = "import numpy as np\nfrom covey import *\nTABLE = np.zeros((2, 3))"
    module = load(top, f"{BUFFERS}        {statement}")
    app = App().add_systems(Update, compiled(module.run))
    module.set_up(app)
    with pytest.raises(CompileError, match=cause):
        app.update()


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("print((buffers.front / 0).astype(int))", "depends on the CPU"),
        ("print(np.ones((40, 40, 40))[1:, 1:, 1:].sum())", r"\.copy"),
        ("print(np.ones((4, 4))[::2].reshape(2, 2, 2))", r"\.copy"),
        ("print(np.exp(buffers.front[:, ::-1]))", "reversed"),
        ("print(buffers.tiles.sum() - 1)", "64 bits"),
    ],
)
def test_what_cannot_be_known_raises_past_any_except(load, statement, cause):
    guarded = f"        try: {statement}\n        except Exception: pass"
    module = load("import numpy as np\nfrom covey import *", BUFFERS + guarded)
    app = App().add_systems(Update, compiled(module.run))
    module.set_up(app)
    with pytest.raises((ValueError, OverflowError), match=cause):
        app.update()


def test_arrays_go_through_loops_containers_and_generators(same):
    same(
        BUFFERS.replace("    def run(", HELPERS + "\n    def run(")
        + """
        grid, history = buffers.front, []
        for step in range(3):
            history.append(grid)
            grid = shifted(grid, step % 2) * 0.5 + history[0]
        layers = {"now": grid, "none": None, "rows": np.array([row for row in rows_of(grid)])}
        print(history[1], sum(history), layers["rows"], max(history, key=np.sum))
        found = [(x, y) for (y, x), heat in np.ndenumerate(grid) if heat > 9 - 2 * time.frame]
        points = np.array(found)
        if len(points):
            print(points[np.argmin(np.linalg.norm(points - (1, 1), axis=1))], points.mean(axis=0))
        x, y = grid[:, 0]
        print(Vec2(*grid[:, 1]), Vec2(x, y) * grid[0, 0], [*zip(*np.nonzero(grid > 3))])
        """,
        frames=4,
    )


def test_a_guard_covers_an_array_that_is_yet_to_be_made(same):
    steps = """
        if buffers.tiles.size:
            height, width = buffers.tiles.shape
            buffers.tiles[height - 1][width - 1] += buffers.tiles[0, buffers.tiles.shape[1] - 2]
    """
    make = """
    def make(buffers: ResMut[Buffers], time: Res[Time]):
        if time.frame == 2:
            buffers.tiles = np.ones((2, 2), np.uint8)

    def set_up(app):
        app.add_systems(PreUpdate, make)
"""
    script = BUFFERS.replace("    def set_up(app):\n", make) + steps
    assert "[1 3]]" in " ".join(same(script, frames=5))


def test_assigned_arrays_go_into_snapshots_and_clones():
    @compiled
    def lengthen(level: ResMut[Level]):
        level.cells = np.append(level.cells, len(level.cells))

    app = App().insert_resource(Level(np.arange(1))).add_systems(Update, lengthen)
    app.update()
    snapshot, twin = app.world.snapshot(), copy.deepcopy(app)
    app.update()
    app.update()
    app.world.restore(snapshot)
    for each in (app, twin):
        each.update()
        assert each.world.resource(Level).cells.tolist() == [0, 1, 2]
