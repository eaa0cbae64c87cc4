"""Loops. Every `for` is an outer loop over runs, and an inner one over the rows of a run."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import ClassVar

from llvmlite import ir

from covey.jit.compiler.code import Code
from covey.jit.compiler.dispatch import truth
from covey.jit.compiler.kinds import I64, POINTER, Compound, Kind, Llvm, Value
from covey.jit.compiler.prelude import iterators

_SHORT = 16
_LONGEST_RUN = 65_536


@dataclass(frozen=True)
class LoopVariable:
    """One of the variables that hold a loop's state."""

    place: Llvm
    type: Llvm

    def get(self, c: Code) -> Llvm:
        return c.b.load(self.place, typ=self.type)

    def set(self, c: Code, value: Llvm) -> None:
        c.b.store(value, self.place)


@dataclass(frozen=True)
class Loop(Compound):
    """The base kind of a loop under way, which goes through *runs* of numbered rows.

    A subclass overrides `next_run` and `row`. Its members are what it loops over, and its own parts
    point to its state.
    """

    state: ClassVar[tuple[Llvm, ...]] = ()
    """The types of further variables."""

    @property
    def own(self) -> tuple[Llvm, ...]:  # type: ignore[override]
        """The types of the loop's own parts, which point to its position, end and variables."""
        return (POINTER,) * (2 + len(self.state_types()))

    def state_types(self) -> tuple[Llvm, ...]:
        """Return the LLVM types of the loop's further variables, which by default are `state`."""
        return self.state

    def begin(self, c: Code, *sources: Value) -> Value:
        """Start a loop over these sources, and return its Value. All variables start as zero."""
        places = [c.lasting(8) for _ in self.own]
        for place, llvm_type in zip(places, (I64, I64, *self.state_types()), strict=True):
            c.b.store(llvm_type(None), place)
        return self.join(sources, *places)

    def variables(self, loop: Value) -> list[LoopVariable]:
        """Return the loop's further variables, one for each of `state_types`."""
        return [*map(LoopVariable, loop.parts[2:], self.state_types())]

    def position(self, loop: Value) -> LoopVariable:
        """Return the variable that holds the number of the loop's next row."""
        return LoopVariable(loop.parts[0], I64)

    def set_run(self, c: Code, loop: Value, start: Llvm, stop: Llvm) -> None:
        """Make the rows from `start` up to `stop` the loop's current run."""
        c.b.store(start, loop.parts[0])
        c.b.store(stop, loop.parts[1])

    def next_run(self, c: Code, loop: Value) -> Llvm:
        """Compile finding the next run. Call `set_run`, and return the bit for whether there is
        one.
        """
        raise AssertionError(self)

    def row(self, c: Code, loop: Value, row: Llvm) -> Value:
        """Compile reading one row of the current run, and return the loop's item."""
        raise AssertionError(self)

    def has_row(self, c: Code, loop: Value) -> Llvm:
        """Return the bit that says whether the current run has another row."""
        return c.compare("<", self.position(loop).get(c), LoopVariable(loop.parts[1], I64).get(c))

    def take_row(self, c: Code, loop: Value) -> Value:
        """Return the item of the next row, and advance the loop's position."""
        row = self.position(loop).get(c)
        self.position(loop).set(c, c.b.add(row, I64(1), flags=["nsw"]))
        return self.row(c, loop, row)


@dataclass(frozen=True)
class Sequence(Kind):
    """A kind with a length and numbered elements."""

    @property
    def is_resizable(self) -> bool:
        """Whether the sequence's length can change while a loop goes over it."""
        return False

    def element(self, c: Code, value: Value, index: Llvm) -> Value:
        """Compile reading the element at an index that is known to be in range."""
        raise AssertionError(self)

    def has_element(self, c: Code, value: Value, index: Llvm) -> Llvm:
        """Return the bit that says whether an index, which is not negative, is in range."""
        return c.compare("<", index, self.length(c, value))

    def contains(self, c: Code, value: Value, item: Value) -> Llvm:
        return truth(c, c.run(iterators.contains, value, item))

    def iterate(self, c: Code, value: Value) -> Value:
        return SequenceLoop((self,)).begin(c, value)

    def call_index(self, c: Code, items: Value, value: Value, /, *bounds: Value) -> Value:
        """Compile the sequence's method `index`."""
        return c.run(iterators.index, items, value, *bounds)

    def call_count(self, c: Code, items: Value, value: Value, /) -> Value:
        """Compile the sequence's method `count`."""
        return c.run(iterators.count_of, items, value)


@dataclass(frozen=True)
class SequenceLoop(Loop):
    """A loop over a sequence. A long one is cut into runs, so that it can be interrupted."""

    @property
    def source(self) -> Sequence:
        assert isinstance(self.members[0], Sequence)
        return self.members[0]

    def next_run(self, c: Code, loop: Value) -> Llvm:
        (source,), start = self.split(loop), self.position(loop).get(c)
        length = self.source.length(c, source)
        c.effects.is_straight &= isinstance(length, ir.Constant)
        count = c.intrinsic("smin", c.b.sub(length, start), I64(_LONGEST_RUN))
        self.set_run(c, loop, start, c.b.add(start, count))
        # For a short constant length this folds away, and the loop around it can be vectorised.
        with c.b.if_then(c.compare(">", length, _SHORT)):
            c.burn(count)
        return self.source.has_element(c, source, start)

    def has_row(self, c: Code, loop: Value) -> Llvm:
        if not self.source.is_resizable:
            return super().has_row(c, loop)
        is_there = self.source.has_element(c, self.first(loop), self.position(loop).get(c))
        return c.all(super().has_row(c, loop), is_there)

    def row(self, c: Code, loop: Value, row: Llvm) -> Value:
        source = self.first(loop)
        if self.source.python_type is range:
            # The runs hide this from LLVM. With it, `array[i]` for `i in range(len(array))` needs
            # no check, and the loop can be vectorised.
            for fact in c.compare(">=", row, 0), self.source.has_element(c, source, row):
                c.plain_call("llvm.assume", None, fact)
        return self.source.element(c, source, row)


@dataclass(frozen=True)
class Lazy(Compound):
    """An iterator such as `query.pairs()`. `begin` makes a loop of its members."""

    name: str
    begin: Callable[..., Value]
    is_one_shot = True
    is_plain = True

    def __str__(self) -> str:
        return f"the iterator of {self.name}"

    def iterate(self, c: Code, value: Value) -> Value:
        return self.begin(c, *self.split(value))

    def contains(self, c: Code, value: Value, item: Value) -> Llvm:
        return truth(c, c.run(iterators.contains, value, item))


def lazy(name: str, begin: Callable[..., Value], *values: Value) -> Value:
    """Return the Value of an iterator, whose loop `begin(c, *values)` starts when it is needed."""
    return Lazy(tuple(each.kind for each in values), name, begin).join(values)


@contextlib.contextmanager
def looping(c: Code, iterable: Value) -> Iterator[Value]:
    """A loop inside one operation, over a value that is no union. Its items may be NEVER."""
    loop = iterable.kind.iterate(c, iterable)
    assert isinstance(loop.kind, Loop)
    runs, rows, body, done = (c.b.append_basic_block() for _ in range(4))
    c.b.branch(runs)
    c.b.position_at_end(runs)
    c.b.cbranch(loop.kind.next_run(c, loop), rows, done)
    c.b.position_at_end(rows)
    c.b.cbranch(loop.kind.has_row(c, loop), body, runs)
    c.b.position_at_end(body)
    yield loop.kind.take_row(c, loop)
    c.b.branch(rows)
    c.b.position_at_end(done)
