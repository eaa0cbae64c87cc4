"""Ranges."""

from dataclasses import dataclass

from covey.jit.compiler.code import Code
from covey.jit.compiler.kinds import I64, Llvm, Value
from covey.jit.compiler.loops import Sequence
from covey.jit.compiler.numbers import INT, integer, to_int
from covey.jit.compiler.registry import compiles
from covey.jit.compiler.slices import Slice, checked_index


@dataclass(frozen=True)
class RangeKind(Sequence):
    """Its parts are the start, the step and the length."""

    python_type = range
    types = (I64, I64, I64)

    def __str__(self) -> str:
        return "a range"

    def attribute(self, c: Code, value: Value, name: str) -> Value:
        if name in ("start", "step"):
            return integer(value.parts[name == "step"])
        return super().attribute(c, value, name)

    def length(self, c: Code, value: Value) -> Llvm:
        return value.parts[2]

    def element(self, c: Code, value: Value, index: Llvm) -> Value:
        return integer(c.b.add(value.parts[0], c.b.mul(index, value.parts[1])))

    def item(self, c: Code, value: Value, index: Value) -> Value:
        if isinstance(index.kind, Slice):
            start, step, count = index.kind.indices(c, index, value.parts[2])
            first = self.element(c, value, start).only
            return Value(self, (first, c.b.mul(step, value.parts[1]), count))
        error = IndexError("range object index out of range")
        return self.element(c, value, checked_index(c, to_int(c, index), value.parts[2], error))

    def contains(self, c: Code, value: Value, item: Value) -> Llvm:
        if item.kind != INT:
            return super().contains(c, value, item)
        start, step, length = value.parts
        gap, stride, is_ahead = _towards(c, start, item.only, step)
        is_inside = c.b.icmp_unsigned("<", c.b.udiv(gap, stride), length)
        return c.all(is_ahead, is_inside, c.compare("==", c.b.urem(gap, stride), 0))


def _towards(c: Code, start: Llvm, end: Llvm, step: Llvm) -> tuple[Llvm, Llvm, Llvm]:
    """The unsigned distance and step, and whether the step does not lead away from `end`."""
    rises = c.compare(">", step, 0)
    low, high = c.b.select(rises, start, end), c.b.select(rises, end, start)
    return c.b.sub(high, low), c.b.select(rises, step, c.b.neg(step)), c.compare("<=", low, high)


@compiles(range)
def make_range(
    c: Code, first: Value, second: Value | None = None, third: Value | None = None, /
) -> Value:
    start, stop = (
        (I64(0), to_int(c, first)) if second is None else (to_int(c, first), to_int(c, second))
    )
    if third is None:
        count = c.intrinsic(
            "smax", stop if second is None else c.intrinsic("ssub.sat", stop, start), I64(0)
        )
        return Value(RangeKind(), (start, I64(1), count))
    step = to_int(c, third)
    c.fail_if(c.compare("==", step, 0), range, 0, 0, 0, raises=ValueError)
    gap, stride, is_ahead = _towards(c, start, stop, step)
    count = c.intrinsic(
        "umin", c.b.add(c.b.udiv(c.b.sub(gap, I64(1)), stride), I64(1)), I64(2**63 - 1)
    )
    return Value(
        RangeKind(),
        (start, step, c.b.select(c.all(is_ahead, c.compare("!=", gap, 0)), count, I64(0))),
    )
