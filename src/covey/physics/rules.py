"""What the methods of Physics compile to: calls of the search that the interpreter uses."""

import operator
from collections.abc import Callable
from dataclasses import dataclass

from covey.math import Vec2
from covey.physics.colliders import ALL_LAYERS, PolygonCollider
from covey.physics.queries import ENGINE, FORMS, LAYOUT, PARTNERS, Physics, new_hit, search_error
from covey.plugin.rules import (
    ENTITY,
    F64,
    I64,
    NONE,
    POINTER,
    Code,
    ListKind,
    Llvm,
    Number,
    RecordKind,
    Refusal,
    Value,
    VectorKind,
    compiles,
    described_as,
    new_list,
    number_constant,
    to_entity,
    to_float,
    to_int,
    truth,
    viewed,
)

_VECTOR = VectorKind(Vec2)
_ALL, _NO, _UNTURNED = number_constant(ALL_LAYERS), number_constant(False), number_constant(0.0)
_USUAL_ROOM = 32


@dataclass
class _Search:
    c: Code
    engine: Llvm
    request: Llvm
    way: Value
    arguments: list[Value]
    """Those of `search_error`."""

    def run(self, findings: Llvm, room: Llvm) -> Llvm:
        c = self.c
        count = c.external("physics_search", I64, self.engine, self.request, findings, room)
        is_unfit = c.compare("==", count, LAYOUT["UNFIT"])
        c.fail_if(is_unfit, search_error, *self.arguments, raises=ValueError)
        c.fail_if(c.compare("==", count, LAYOUT["NO_MEMORY"]), MemoryError)
        return count

    def first(self) -> Value:
        c, finding = self.c, self.c.scratch(LAYOUT["Finding"])
        is_found = c.compare(">", self.run(finding, I64(1)), 0)
        return c.either(is_found, lambda: self.hit(finding), lambda: NONE)

    def every(self, read: Callable[[Llvm], Value]) -> Value:
        c, size = self.c, LAYOUT["Finding"]
        findings = c.variable(POINTER, c.scratch(_USUAL_ROOM * size))
        count = self.run(c.b.load(findings), I64(_USUAL_ROOM))
        with c.b.if_then(c.compare(">", count, _USUAL_ROOM), likely=False):
            c.b.store(c.allocate(c.b.mul(count, I64(size)))[1], findings)
            self.run(c.b.load(findings), count)
        made = new_list(c, list, count)
        assert isinstance(made.kind, ListKind)
        with c.counting(I64(0), count) as row:
            made.kind.call_append(c, made, read(c.offset(c.b.load(findings), row, size)))
        return made

    def _word(self, finding: Llvm, name: str, position: int = 0, llvm_type: Llvm = F64) -> Llvm:
        place = self.c.offset(finding, LAYOUT[f"Finding.{name}"] + 8 * position)
        return self.c.load(place, llvm_type)

    def entity(self, finding: Llvm) -> Value:
        return Value(ENTITY, (self._word(finding, "entity", 0, I64),))

    def hit(self, finding: Llvm) -> Value:
        point, normal = (
            Value(_VECTOR, (self._word(finding, name), self._word(finding, name, 1)))
            for name in ("point", "normal")
        )
        fraction = Value(Number(float), (self._word(finding, "fraction"),))
        return self.c.run(new_hit, self.entity(finding), point, normal, fraction, self.way)


def _point(c: Code, given: Value) -> Value:
    """A pair of numbers serves as well as a Vec2."""
    return c.run(Vec2, *given.kind.unpack(c, given, 2))


def _form(c: Code, shape: Value | None) -> tuple[list[Llvm], Value]:
    """The first five words of a Request, and the shape as a fault can be given it."""
    if shape is None:
        return [I64(LAYOUT["POINT"]), *[F64(0.0)] * 4], NONE
    cls = shape.kind.cls if isinstance(shape.kind, RecordKind) else None
    if cls is PolygonCollider:
        raise Refusal(
            "Compiled code cannot search with a PolygonCollider, whose corners are Python objects. "
            "Use a circle, a box or a capsule."
        )
    if cls not in FORMS:
        wanted = "A physics query takes a shape such as CircleCollider(8)"
        raise Refusal(TypeError(f"{wanted}, not {shape.kind}."))
    size, offset = (shape.kind.attribute(c, shape, each.name) for each in cls.__schema__.fields)
    described, numbers = c.described([cls, size, offset])
    words = [I64(LAYOUT[FORMS[cls]]), size.parts[0], size.parts[-1], *offset.parts]
    return words, described_as(["make", *described], *numbers)


def _search(
    c: Code,
    physics: Value,
    shape: Value | None,
    start: Value,
    end: Value | None,
    angle: Value,
    *filters: Value,
) -> _Search:
    mask, exclude, sensors = filters
    form, described = _form(c, shape)
    first, last = _point(c, start), _point(c, end or start)
    words = [
        *form,
        to_float(c, angle, "The angle of a physics query"),
        *first.parts,
        *last.parts,
        I64(int(end is not None)),
        c.b.and_(to_int(c, c.run(operator.index, mask)), I64(ALL_LAYERS)),
        I64(0) if exclude.kind == NONE.kind else to_entity(c, exclude),
        c.b.zext(truth(c, sensors), I64),
    ]
    request = c.scratch(LAYOUT["Request"])
    for position, word in enumerate(words):
        c.store(c.offset(request, position, 8), word)
    engine = c.b.inttoptr(viewed(c, physics.kind.python_type, ENGINE).only, POINTER)
    way = Value(_VECTOR, tuple(map(c.b.fsub, last.parts, first.parts)))
    return _Search(c, engine, request, way, [described, start, end or start, angle])


@compiles(Physics.raycast)
def _raycast(
    c: Code,
    physics: Value,
    start: Value,
    end: Value,
    *,
    mask: Value = _ALL,
    exclude: Value = NONE,
    sensors: Value = _NO,
) -> Value:
    return _search(c, physics, None, start, end, _UNTURNED, mask, exclude, sensors).first()


@compiles(Physics.raycast_all)
def _raycast_all(
    c: Code,
    physics: Value,
    start: Value,
    end: Value,
    *,
    mask: Value = _ALL,
    exclude: Value = NONE,
    sensors: Value = _NO,
) -> Value:
    search = _search(c, physics, None, start, end, _UNTURNED, mask, exclude, sensors)
    return search.every(search.hit)


@compiles(Physics.cast_shape)
def _cast_shape(
    c: Code,
    physics: Value,
    shape: Value,
    start: Value,
    end: Value,
    *,
    angle: Value = _UNTURNED,
    mask: Value = _ALL,
    exclude: Value = NONE,
    sensors: Value = _NO,
) -> Value:
    return _search(c, physics, shape, start, end, angle, mask, exclude, sensors).first()


@compiles(Physics.overlapping)
def _overlapping(
    c: Code,
    physics: Value,
    shape: Value,
    position: Value,
    *,
    angle: Value = _UNTURNED,
    mask: Value = _ALL,
    exclude: Value = NONE,
    sensors: Value = _NO,
) -> Value:
    search = _search(c, physics, shape, position, None, angle, mask, exclude, sensors)
    return search.every(search.entity)


@compiles(Physics.at_point)
def _at_point(
    c: Code,
    physics: Value,
    point: Value,
    *,
    mask: Value = _ALL,
    exclude: Value = NONE,
    sensors: Value = _NO,
) -> Value:
    search = _search(c, physics, None, point, None, _UNTURNED, mask, exclude, sensors)
    return search.every(search.entity)


def _partners_of(partners: dict[int, list[int]], entity: int) -> list[int]:
    return [*partners[entity]] if entity in partners else []


@compiles(Physics.touching)
def _touching(c: Code, physics: Value, entity: Value) -> Value:
    return c.run(_partners_of, viewed(c, physics.kind.python_type, PARTNERS), entity)
