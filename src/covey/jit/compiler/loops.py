"""Loops. Every `for` is an outer loop over runs, and an inner one over the rows of a run."""

from dataclasses import dataclass
from typing import ClassVar

from covey.jit.compiler import prelude
from covey.jit.compiler.code import Code
from covey.jit.compiler.dispatch import truth
from covey.jit.compiler.kinds import I64, Compound, Kind, Llvm, Value

_SHORT = 16
_LONGEST_RUN = 65_536


@dataclass(frozen=True)
class Loop(Compound):
    """A loop under way. Its members are what it loops over; its own parts point to its state."""

    state: ClassVar[tuple[Llvm, ...]] = ()
    """The types of further variables."""

    @property
    def own(self) -> tuple[Llvm, ...]:  # type: ignore[override]
        return tuple(each.as_pointer() for each in (I64, I64, *self.state_types()))

    def state_types(self) -> tuple[Llvm, ...]:
        return self.state

    def begin(self, c: Code, *sources: Value) -> Value:
        """All variables start as zero."""
        variables = [c.variable(each.pointee, each.pointee(None)) for each in self.own]
        return self.join(sources, *variables)

    def variables(self, loop: Value) -> tuple[Llvm, ...]:
        return loop.parts[2 : len(self.own)]

    def set_run(self, c: Code, loop: Value, start: Llvm, stop: Llvm) -> None:
        c.b.store(start, loop.parts[0])
        c.b.store(stop, loop.parts[1])

    def next_run(self, c: Code, loop: Value) -> Llvm:
        """Call `set_run`, and return whether there was one."""
        raise AssertionError(self)

    def row(self, c: Code, loop: Value, row: Llvm) -> Value:
        raise AssertionError(self)

    def has_row(self, c: Code, loop: Value) -> Llvm:
        return c.compare("<", c.b.load(loop.parts[0]), c.b.load(loop.parts[1]))

    def take_row(self, c: Code, loop: Value) -> Value:
        row = c.b.load(loop.parts[0])
        c.b.store(c.b.add(row, I64(1), flags=["nsw"]), loop.parts[0])
        return self.row(c, loop, row)


@dataclass(frozen=True)
class Sequence(Kind):
    """A kind with a length and numbered elements."""

    def element(self, c: Code, value: Value, index: Llvm) -> Value:
        """The index is known to be in range."""
        raise AssertionError(self)

    def contains(self, c: Code, value: Value, item: Value) -> Llvm:
        return truth(c, c.unit.call(c, prelude.contains, value, item))

    def iterate(self, c: Code, value: Value) -> Value:
        return SequenceLoop((self,)).begin(c, value)


@dataclass(frozen=True)
class SequenceLoop(Loop):
    """A long one is cut into runs, between which it can be interrupted."""

    state = (I64,)  # where the next run starts

    def next_run(self, c: Code, loop: Value) -> Llvm:
        (position,), (source,) = self.variables(loop), self.split(loop)
        start, length = c.b.load(position), source.kind.length(c, source)
        count = c.intrinsic("smin", c.b.sub(length, start), I64(_LONGEST_RUN))
        c.b.store(c.b.add(start, count), position)
        self.set_run(c, loop, start, c.b.add(start, count))
        # For a short constant length this folds away, and the loop around it can be vectorised.
        with c.b.if_then(c.compare(">", length, _SHORT)):
            c.burn(count)
        return c.compare(">", count, 0)

    def row(self, c: Code, loop: Value, row: Llvm) -> Value:
        (source,) = self.split(loop)
        assert isinstance(source.kind, Sequence)
        return source.kind.element(c, source, row)


@dataclass(frozen=True)
class Iterator(Compound):
    """A loop that has begun before the `for` takes it, such as `query.pairs()`."""

    name: str
    is_one_shot = True

    def __str__(self) -> str:
        return f"the iterator of {self.name}"

    def iterate(self, c: Code, value: Value) -> Value:
        return self.split(value)[0]


def iterator(name: str, loop: Value) -> Value:
    return Value(Iterator((loop.kind,), name), loop.parts)
