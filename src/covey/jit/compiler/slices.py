"""Indices and slices."""

from dataclasses import dataclass
from typing import Any

from covey.ecs._core import MISSING
from covey.jit.compiler.code import Code
from covey.jit.compiler.kinds import I64, NONE, Compound, Llvm, Value
from covey.jit.compiler.numbers import integer, to_int
from covey.jit.compiler.registry import compiles, takes_unions


def checked_index(c: Code, index: Llvm, length: Llvm, fault: Any, *arguments: Any) -> Llvm:
    """Counting from the end if it is negative."""
    index = c.b.select(c.compare("<", index, 0), c.b.add(index, length), index)
    c.fail_if(c.b.icmp_unsigned(">=", index, length), fault, *arguments)
    return index


def clamped(c: Code, index: Llvm, length: Llvm, lowest: Llvm = None) -> Llvm:
    """As the bound of a slice: from `lowest`, which is 0 or -1, to `length + lowest`."""
    lowest = I64(0) if lowest is None else lowest
    from_end = c.intrinsic("smax", c.b.add(index, length), lowest)
    from_start = c.intrinsic("smin", index, c.b.add(length, lowest))
    return c.b.select(c.compare("<", index, 0), from_end, from_start)


def int_or(c: Code, value: Value, default: Llvm) -> Llvm:
    """The default is for None."""
    found = c.split(lambda v: integer(default if v.kind == NONE.kind else to_int(c, v)), value)
    return found.only if found.parts else default


@dataclass(frozen=True)
class Slice(Compound):
    bounds: tuple[int | None, ...] | None = None
    """The start, the stop and the step, where they are constants."""

    python_type = slice

    def __str__(self) -> str:
        return "a slice"

    def indices(self, c: Code, value: Value, length: Llvm) -> tuple[Llvm, Llvm, Llvm]:
        """The start, the step and the number of elements."""
        first, second, third = self.split(value)
        step = c.intrinsic("smax", int_or(c, third, I64(1)), I64(1 - 2**63))
        if third.kind != NONE.kind:
            c.fail_if(c.compare("==", step, 0), ValueError("slice step cannot be zero"))
        falls = c.compare("<", step, 0)
        ends = [
            c.b.select(falls, I64(a), I64(b)) for a, b in ((2**63 - 1, 0), (-(2**63), 2**63 - 1))
        ]
        start, stop = (
            clamped(c, int_or(c, bound, end), length, c.b.sext(falls, I64))
            for bound, end in zip((first, second), ends, strict=True)
        )
        gap = c.b.select(falls, c.b.sub(start, stop), c.b.sub(stop, start))
        size = c.b.select(falls, c.b.neg(step), step)
        count = c.b.add(c.b.udiv(c.b.sub(gap, I64(1)), size), I64(1))
        return start, step, c.b.select(c.compare(">", gap, 0), count, I64(0))

    def call__within(self, c: Code, value: Value, length: Value) -> Value:
        from covey.jit.compiler.ranges import RangeKind

        return Value(RangeKind(), self.indices(c, value, length.only))


@compiles(slice)
@takes_unions
def make_slice(c: Code, first: Value, second: Value | None = None, step: Value = NONE, /) -> Value:
    given = (NONE, first, step) if second is None else (first, second, step)
    known = tuple(each.known for each in given)
    is_constant = all(each is not MISSING and isinstance(each, int | None) for each in known)
    return Slice(tuple(each.kind for each in given), known if is_constant else None).join(given)
