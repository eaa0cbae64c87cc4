"""What the methods of Grid compile to: calls of the same C functions that the interpreter uses."""

import math
from dataclasses import dataclass
from typing import Any

from covey.math import Vec2, Vec3
from covey.plugin.rules import (
    ENTITY,
    F64,
    I64,
    NONE,
    POINTER,
    Code,
    Llvm,
    Loop,
    RecordKind,
    Refusal,
    Value,
    VectorKind,
    as_number,
    compiles,
    integer,
    lazy,
    make_tuple,
    number_constant,
    possible_entity,
    to_float,
)
from covey.spatial._cells import layout
from covey.spatial.grid import Grid
from covey.spatial.problems import grid_error

LAYOUT = layout()
_POINT, _ANY_DISTANCE = number_constant(0.0), number_constant(math.inf)


def _space(c: Code, grid: Value, writes: str | None = None) -> Llvm:
    if not (isinstance(grid.kind, RecordKind) and issubclass(grid.kind.cls, Grid)):
        raise Refusal(TypeError(f"{grid.kind} is not a Grid."))
    if writes is not None:
        grid.kind.check_writable(c, writes)
        grid.kind.stamp(c, grid)
    (address,) = grid.kind.load(c, grid, grid.kind.schema.by_name["_cells"].leaves)
    message = f"The __init__ of {grid.kind} must call super().__init__(cell_size)."
    c.fail_if(c.compare("==", address, 0), TypeError(message))
    return c.b.inttoptr(address, POINTER)


def _numbers(c: Code, position: Value, size: Value) -> tuple[Llvm, ...]:
    """The six numbers of a shape."""
    if position.kind not in (VectorKind(Vec2), VectorKind(Vec3)):
        raise Refusal(
            TypeError(f"A Grid takes a Vec2 or a Vec3 as a position, not {position.kind}.")
        )
    if size.kind != position.kind and as_number(c, size) is None:
        raise Refusal(
            TypeError(
                f"A Grid takes a number or a {position.kind} as a half size, not {size.kind}."
            )
        )
    count = len(position.parts)
    half = size.parts if size.kind == position.kind else (to_float(c, size),) * count
    padding = (F64(0.0),) * (3 - count)
    return (*position.parts, *padding, *half, *padding)


def _shape(c: Code, position: Value, numbers: tuple[Llvm, ...]) -> tuple[Llvm, Llvm]:
    """The number of dimensions, and the address of the numbers."""
    shape = c.scratch(len(numbers) * 8)
    for index, number in enumerate(numbers):
        c.store(c.offset(shape, index, 8), number)
    return I64(len(position.parts)), shape


def _check(c: Code, problem: Llvm) -> None:
    c.fail_if(c.compare("!=", problem, 0), grid_error, integer(problem))


@compiles(Grid.clear)
def _clear(c: Code, grid: Value) -> None:
    c.external("grid_clear", None, _space(c, grid, "clear()"))


@compiles(Grid.add)
def _add(c: Code, grid: Value, entity: Value, position: Value, half_size: Value = _POINT) -> None:
    space, number = _space(c, grid, "add()"), possible_entity(c, "Grid.add", entity)
    cell_size = grid.kind.attribute(c, grid, "cell_size").only
    shape = _shape(c, position, _numbers(c, position, half_size))
    _check(c, c.external("grid_add", I64, space, cell_size, number, *shape))


@compiles(Grid.near)
def _near(c: Code, grid: Value, position: Value, radius: Value) -> Value:
    to_float(c, radius, "The radius of Grid.near")
    return lazy("near()", _begin_near, grid, position, radius)


@compiles(Grid.nearest)
def _nearest(c: Code, grid: Value, position: Value, within: Value = _ANY_DISTANCE) -> Value:
    best = _ask(c, "nearest", grid, position, within, LAYOUT["Point"])
    is_found = c.compare("!=", c.load(c.offset(best, LAYOUT["Point.entity"]), I64), 0)
    return c.either(is_found, lambda: _pair_at(c, best, position.kind), lambda: NONE)


@compiles(Grid.count)
def _count(c: Code, grid: Value, position: Value, radius: Value) -> Value:
    return integer(c.load(_ask(c, "count", grid, position, radius, 8), I64))


def _ask(c: Code, name: str, grid: Value, position: Value, radius: Value, size: int) -> Llvm:
    """The address of the answer, which has so many bytes."""
    to_float(c, radius, f"The radius of Grid.{name}")
    answer, shape = c.scratch(size), _shape(c, position, _numbers(c, position, radius))
    _check(c, c.external(f"grid_{name}", I64, _space(c, grid), *shape, answer))
    return answer


@compiles(Grid.overlapping)
def _overlapping(c: Code, grid: Value, position: Value, half_size: Value) -> Value:
    return lazy("overlapping()", _begin_overlapping, grid, position, half_size)


def _begin_near(c: Code, grid: Value, position: Value, radius: Value) -> Value:
    return _search(c, grid, False, position, radius)


def _begin_overlapping(c: Code, grid: Value, position: Value, half_size: Value) -> Value:
    return _search(c, grid, True, position, half_size)


def _search(c: Code, grid: Value, is_box: bool, position: Value, size: Value) -> Value:
    search, space, box = c.lasting(LAYOUT["Search"]), _space(c, grid), I64(int(is_box))
    numbers = _numbers(c, position, size)
    is_done = I64(0)
    if position.kind == VectorKind(Vec2):
        x, y, _, half_x, half_y, _ = numbers
        is_done = c.external("grid_rules_out", I64, search, space, box, x, y, half_x, half_y)
    with c.b.if_then(c.compare("==", is_done, 0)):
        _check(c, c.external("grid_search", I64, search, space, box, *_shape(c, position, numbers)))
    kind = SearchLoop((), position.kind)
    loop = kind.begin(c)
    kind.variables(loop)[0].set(c, search)
    return loop


@dataclass(frozen=True)
class SearchLoop(Loop):
    """A run is a batch of hits."""

    vector: Any
    state = (POINTER,)

    def next_run(self, c: Code, loop: Value) -> Llvm:
        search = self.variables(loop)[0].get(c)
        _check(c, c.external("grid_next", I64, search))
        found = c.load(c.offset(search, LAYOUT["Search.found"]), I64)
        self.set_run(c, loop, I64(0), found)
        return c.compare(">", found, 0)

    def row(self, c: Code, loop: Value, row: Llvm) -> Value:
        hits = c.offset(self.variables(loop)[0].get(c), LAYOUT["Search.hits"])
        return _pair_at(c, c.offset(hits, row, LAYOUT["Point"]), self.vector)


def _pair_at(c: Code, point: Llvm, vector: Any) -> Value:
    entity = c.load(c.offset(point, LAYOUT["Point.entity"]), I64)
    parts = [
        c.load(c.offset(point, LAYOUT["Point.at"] + 8 * axis), F64)
        for axis in range(len(vector.types))
    ]
    return make_tuple([Value(ENTITY, (entity,)), Value(vector, tuple(parts))])
