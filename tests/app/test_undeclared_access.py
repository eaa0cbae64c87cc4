"""What a system uses past its parameters waits for earlier systems, or raises. It never races."""

import time

import numpy as np
import pytest

from covey import (
    AccessError,
    App,
    Changed,
    Component,
    Event,
    EventReader,
    EventWriter,
    Mut,
    Query,
    ResMut,
    Resource,
    Startup,
    Timer,
    Update,
    Vec2,
    With,
    Without,
    compiled,
)

pytestmark = pytest.mark.usefixtures("watchdog")


class Cell(Component):
    value: float = 0.0
    place: Vec2 = Vec2(0, 0)
    clock: Timer = Timer(1000)


class Other(Component):
    value: float = 0.0


class Player(Component): ...


class Asleep(Component, storage="sparse"): ...


class Score(Resource):
    value: float = 0.0


class Grown(Event): ...


@compiled
def grow(cells: Query[Mut[Cell]], score: ResMut[Score], grown: EventWriter[Grown]):
    for cell in cells:
        step = 0.0
        for _ in range(50):
            step = (step + cell.value) * 0.0 + 1
        cell.value += step
        cell.place = Vec2(cell.value, 0)
        cell.clock.tick(1.0)
    score.value += 1
    grown.send(Grown())


@compiled
def look(cells: Query[Cell], others: Query[Mut[Other]]):
    for other in others:
        for cell in cells:
            other.value = cell.value


class Game:
    """Keeps every way into its world that a system could use. `last` is in the last row."""

    def __init__(self, threads):
        self.app = App(threads=threads).insert_resource(Score())
        self.world = self.app.world
        self.last = self.world.spawn_batch(50_000, Cell())[-1]
        self.other = self.world.spawn(Other())
        self.reference = self.world.get(self.last, Cell)
        self.clock = self.reference.clock
        self.score = self.world.resource(Score)
        self.query = self.world.query(Cell)

        def keep(cells: Query[Mut[Cell]], score: ResMut[Score], grown: EventReader[Grown]):
            self.parameter, self.row, self.view, self.grown = cells, cells[self.last], score, grown

        self.app.add_systems(Startup, keep)


@pytest.fixture(params=[1, 2, 8])
def game(request):
    game = Game(request.param)
    with game.app:
        yield game


READS = {
    "world": lambda game: game.world.get(game.last, Cell).value,
    "reference": lambda game: game.reference.value,
    "vector": lambda game: game.reference.place.x,
    "timer": lambda game: game.clock.elapsed,
    "query": lambda game: game.query[game.last].value,
    "loop": lambda game: [cell.value for cell in game.query][-1],
    "parameter": lambda game: game.parameter[game.last].value,
    "row": lambda game: game.row.value,
    "columns": lambda game: next(iter(game.query.columns())).value[-1],
    "resource": lambda game: game.world.resource(Score).value,
    "kept resource": lambda game: game.score.value,
    "resource parameter": lambda game: game.view.value,
    "events": lambda game: len(game.grown),
}


def write_columns(change):
    def write(game):
        for cells in game.query.columns():
            change(cells)

    return write


WRITES = {
    "world": lambda game: setattr(game.world.get(game.last, Cell), "value", 0.0),
    "reference": lambda game: setattr(game.reference, "value", 0.0),
    "row": lambda game: setattr(game.row, "value", 0.0),
    "vector": lambda game: setattr(game.reference, "place", Vec2(1, 1)),
    "timer": lambda game: game.clock.tick(1),
    "column": write_columns(lambda cells: setattr(cells, "value", 0.0)),
    "element": write_columns(lambda cells: cells.value.__setitem__(-1, 0.0)),
    "slice": write_columns(lambda cells: cells.place.x[1:].fill(0.0)),
    "ufunc": write_columns(lambda cells: np.negative(cells.value, out=cells.value)),
}


@pytest.mark.parametrize("threaded", [False, True])
@pytest.mark.parametrize("read", READS.values(), ids=READS)
def test_a_read_waits_for_an_earlier_writer(game, read, threaded):
    seen = []
    game.app.add_systems(Update, grow)
    game.app.add_systems(Update, lambda: seen.append(read(game)), threaded=threaded)
    for _ in range(2):
        game.app.update(0)
    assert seen == [1, 2]


@pytest.mark.parametrize("way", ["world", "reference", "row", "column", "element"])
def test_a_write_waits_for_an_earlier_user(game, way):
    game.app.add_systems(Update, grow, lambda: WRITES[way](game))
    for _ in range(10):
        game.app.update(0)
        assert game.reference.value == 0


def test_a_run_condition_waits_too(game):
    ran = []
    game.app.add_systems(Update, grow).add_systems(
        Update, lambda: ran.append(game.score.value), run_if=lambda: game.reference.value % 2 == 0
    )
    for _ in range(6):
        game.app.update(0)
    assert ran == [2, 4, 6]


@pytest.mark.parametrize("read", READS.values(), ids=READS)
def test_a_read_is_refused_if_a_later_writer_may_run_beside_it(game, read):
    game.app.add_systems(Update, lambda: read(game), grow)
    with pytest.raises(AccessError, match=r"reads \w+ past .* grow writes .* Ask for \w+\["):
        game.app.update(0)


@pytest.mark.parametrize("write", WRITES.values(), ids=WRITES)
def test_a_write_is_refused_if_a_later_reader_may_run_beside_it(game, write):
    game.reference.value = 5
    game.app.add_systems(Update, lambda: write(game), look)
    with pytest.raises(AccessError, match=r"Query\[Mut\[Cell\]\], or .* with before=look"):
        game.app.update(0)
    assert game.reference == Cell(5)


def test_a_filter_on_changes_is_a_read(game):
    changed = game.world.query(Other, where=Changed[Cell])
    game.app.add_systems(Update, lambda: len(changed), grow)
    game.world.insert(game.last, Other())
    with pytest.raises(AccessError, match="reads Cell"):
        game.app.update(0)


def test_ordering_the_system_as_the_message_says_mends_it(game):
    game.app.add_systems(Update, lambda: WRITES["world"](game), before=grow)
    game.app.add_systems(Update, grow)
    for _ in range(5):
        game.app.update(0)
        assert game.reference.value == 1


def test_what_no_later_system_contends_is_free(game):
    def meddle():
        game.world.get(game.other, Other).value += 1

    game.app.add_systems(Update, meddle, grow).update(0)
    assert game.world.get(game.other, Other).value == 1


def test_columns_that_a_later_system_reads_can_be_read_and_copied(game):
    copies = []

    def peek():
        for cells in game.query.columns():
            for copy in (cells.value[-2:].copy(), cells.value[[0, -1]], cells.value[-2:] * 1):
                copy += 1
                copies.append(list(copy))

    game.reference.value = 3
    game.app.add_systems(Update, peek, look).update(0)
    assert copies == [[1, 4]] * 3


@pytest.mark.parametrize("marker", [Player, Asleep])
def test_an_entity_that_a_later_query_leaves_out_is_free(game, marker):
    @compiled
    def count(cells: Query[Mut[Cell], Without[marker]]):
        for cell in cells:
            cell.value += 1

    def reset():
        game.reference.value = -1

    game.world.insert(game.last, marker())
    game.app.add_systems(Update, reset, count).update(0)
    assert game.world.query(Cell, where=With[marker]).single().value == -1
    game.world.remove(game.last, marker)
    with pytest.raises(AccessError, match="writes Cell"):
        game.app.update(0)


def test_two_functions_that_declare_nothing_keep_their_order(game):
    def first():
        time.sleep(0.002)
        game.score.value = 1

    def second():
        game.score.value *= 10

    game.app.add_systems(Update, first, second, threaded=True)
    for _ in range(5):
        game.app.update(0)
        assert game.score.value == 10


@pytest.mark.parametrize("keep", [lambda view: view, lambda view: np.asarray(view)[-5:]])
def test_a_kept_column_view_is_used_in_the_linear_order(game, keep):
    (cells,) = game.query.columns()
    view, seen = keep(cells.value), []
    del cells

    def before():
        time.sleep(0.003)
        seen.append(view[-1])

    def after():
        seen.append(view[-1])
        view[-1] = 0

    game.app.add_systems(Update, before, grow, after)
    for _ in range(5):
        game.app.update(0)
    assert seen == [0, 1] * 5
