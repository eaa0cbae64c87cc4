"""A kernel and the interpreter see each other's changes. The kernels here are Python callbacks."""

import ctypes
import heapq

import pytest

from covey import App, Commands, Component, Mut, Query, ResMut, Resource, Update, compiled, field
from covey.ecs import _core
from covey.ecs.heap import _runtime
from covey.plugin.native import native_system

CORE, HEAP = _core.layout(), _runtime.layout()
KERNEL = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p)
INT64_MAX = 2**63 - 1


class Board(Resource):
    numbers: list[int] = field(default_factory=lambda: [10, 20, 30])
    rows: list[list[int]] = field(default_factory=lambda: [[1], [2]])
    scores: dict[int, int] = field(default_factory=lambda: {1: 1, 2: 2})
    title: str = "first"


def word(address):
    return ctypes.c_int64.from_address(address)


class Cell:
    def __init__(self, data, name):
        declared = Board.__schema__.by_name[name]
        self.shape = declared.type.shape
        self.state = word(data + declared.cell.offset).value + HEAP["Object"]
        self.own = word(self.state + 8)

    def value(self):
        return _runtime.unpack(self.shape, self.state + 8)

    def written(self, start, stop):
        """Mark the change as a compiled system does. Returns the address of the elements."""
        word(self.state).value = HEAP["WRITTEN"]
        word(self.own.value + HEAP["List.written_from"]).value = start
        word(self.own.value + HEAP["List.written_to"]).value = stop
        return word(self.own.value + HEAP["List.elements"]).value


def system_of(body):
    @KERNEL
    def kernel(call):
        slot = word(word(call + CORE["Call.arguments"]).value).value
        body(lambda name: Cell(word(slot + CORE["Slot.data"]).value, name))
        return 0

    @native_system(ctypes.cast(kernel, ctypes.c_void_p).value)
    def system(board: ResMut[Board]): ...

    system.kernel = kernel
    return system


@pytest.fixture(params=["in a schedule", "alone"])
def run(request, app):
    def run(body):
        system = system_of(body)
        if request.param == "alone":
            app.world.run_system(system)
        else:
            app.add_systems(Update, system).update()
            app.set_enabled(system, False)

    app.insert_resource(Board())
    return run


def test_a_kernel_sees_what_the_interpreter_has_changed(world, run):
    board, seen = world.resource(Board), []
    numbers = board.numbers
    for _ in range(2):
        heapq.heappush(numbers, len(numbers))
        board.rows[1].append(3)
        board.scores[len(seen) + 5] = board.scores.pop(next(iter(board.scores)))
        run(lambda cell: seen.append([cell(n).value() for n in ("numbers", "rows", "scores")]))
    assert seen == [
        [[3, 10, 30, 20], [[1], [2, 3]], {2: 2, 5: 1}],
        [[3, 4, 30, 20, 10], [[1], [2, 3, 3]], {5: 1, 6: 2}],
    ]


@pytest.mark.parametrize("is_held", [True, False])
def test_the_interpreter_sees_what_a_kernel_has_changed(world, run, is_held):
    def change(cell):
        word(cell("numbers").written(1, 2) + 8).value = 21
        word(cell("scores").written(1, 2) + 40).value = 22
        title = cell("title")
        word(title.state).value, title.own.value = HEAP["WRITTEN"], _runtime.immortal_text("next")

    board = world.resource(Board)
    values = [board.numbers, board.scores, board.title]
    values = values if is_held else None
    run(change)
    assert (values or [board.numbers, board.scores])[:2] == [[10, 21, 30], {1: 1, 2: 22}]
    assert board.title == "next"


def test_a_part_that_a_kernel_has_moved_is_still_the_same_object(world, run):
    def swap_and_drop(cell):
        first = word(elements := cell("rows").written(0, INT64_MAX))
        first.value, word(elements + 8).value = word(elements + 8).value, first.value
        cell("numbers").written(2, INT64_MAX)
        word(cell("numbers").own.value + HEAP["List.length"]).value = 2

    board = world.resource(Board)
    row, numbers = board.rows[0], board.numbers
    run(swap_and_drop)
    row.append(5)
    assert (board.rows, numbers) == ([[2], [1, 5]], [10, 20])
    assert board == Board([10, 20], [[2], [1, 5]])


def test_a_compiled_system_spawns_with_the_default_and_leaves_lists_alone(storage):
    class Pack(Component):
        size: int = 0
        items: list[int] = field(default_factory=list)

    class Tag(Component, storage=storage): ...

    @compiled
    def tag(packs: Query[tuple[Mut[Pack], Tag]], commands: Commands) -> None:
        for pack, _ in packs:
            pack.size += 1
            commands.spawn(Pack(9))

    def fill(packs: Query[Mut[Pack]]):
        for pack in packs:
            pack.items.append(pack.size)

    app = App().add_systems(Update, fill, tag)
    app.world.spawn(Pack(), Tag())
    for _ in range(3):
        app.update()
    assert sorted(pack.items for pack in app.world.query(Pack)) == [[], [0, 1, 2], [9], [9, 9]]
