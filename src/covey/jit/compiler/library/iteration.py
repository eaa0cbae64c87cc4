"""`enumerate`, `zip`, `reversed`, `map`, `filter`, `iter` and `next`."""

from dataclasses import dataclass

from covey.jit import faults
from covey.jit.compiler.code import Code
from covey.jit.compiler.constants import Static
from covey.jit.compiler.dicts import DictKind, DictView
from covey.jit.compiler.generators import GeneratorKind
from covey.jit.compiler.kinds import I64, NEVER, Compound, Llvm, Value
from covey.jit.compiler.loops import Loop, Sequence, lazy
from covey.jit.compiler.members import InstanceKind
from covey.jit.compiler.numbers import integer, number_constant, to_int
from covey.jit.compiler.prelude import dicts, iterators, objects
from covey.jit.compiler.registry import compiled_as, compiles
from covey.jit.compiler.tuples import make_tuple
from covey.jit.refusal import Refusal

_ZERO, _FALSE = number_constant(0), number_constant(False)
compiled_as({filter: iterators.filtered})


@dataclass(frozen=True)
class _OverSequences(Compound, Sequence):
    is_one_shot = True
    is_plain = True
    python_type = zip  # Like any iterator, it has no length or items for the user.

    def sources(self, value: Value) -> list[tuple[Sequence, Value]]:
        return [(each.kind, each) for each in self.split(value) if isinstance(each.kind, Sequence)]

    @property
    def is_resizable(self) -> bool:
        return any(isinstance(each, Sequence) and each.is_resizable for each in self.members)


@dataclass(frozen=True)
class Zip(_OverSequences):
    def __str__(self) -> str:
        return "the iterator of zip()"

    def length(self, c: Code, value: Value) -> Llvm:
        first, *others = (kind.length(c, each) for kind, each in self.sources(value))
        for other in others:
            first = c.intrinsic("smin", first, other)
        return first

    def has_element(self, c: Code, value: Value, index: Llvm) -> Llvm:
        return c.all(*(kind.has_element(c, each, index) for kind, each in self.sources(value)))

    def element(self, c: Code, value: Value, index: Llvm) -> Value:
        return make_tuple([kind.element(c, each, index) for kind, each in self.sources(value)])


@dataclass(frozen=True)
class Reversed(_OverSequences):
    """Its members are the sequence, and the length that it had."""

    def __str__(self) -> str:
        return "the iterator of reversed()"

    def length(self, c: Code, value: Value) -> Llvm:
        return value.parts[-1]

    def _mirrored(self, c: Code, value: Value, index: Llvm) -> Llvm:
        return c.b.sub(c.b.sub(value.parts[-1], I64(1)), index)

    def has_element(self, c: Code, value: Value, index: Llvm) -> Llvm:
        ((kind, source),), position = self.sources(value), self._mirrored(c, value, index)
        return c.all(c.compare(">=", position, 0), kind.has_element(c, source, position))

    def element(self, c: Code, value: Value, index: Llvm) -> Value:
        ((kind, source),) = self.sources(value)
        return kind.element(c, source, self._mirrored(c, value, index))


def _plain(c: Code, items: Value) -> Value:
    return c.run(tuple, items) if isinstance(items.kind, Static) else items


@compiles(zip)
def _zip(c: Code, first: Value, /, *others: Value, strict: Value = _FALSE) -> Value:
    sources = [_plain(c, each) for each in (first, *others)]
    if all(isinstance(each.kind, Sequence) for each in sources) and strict.known is False:
        return Zip(tuple(each.kind for each in sources)).join(sources)
    rows = c.run(iterators.singly, sources.pop())
    for source in reversed(sources):
        rows = c.run(iterators.paired, source, rows, strict)
    return rows


@compiles(reversed)
def _reversed(c: Code, items: Value, /) -> Value:
    if isinstance(items.kind, InstanceKind) and items.kind.hook("reversed"):
        return c.run(items.kind.hook("reversed"), items)
    if items.kind.lacks("__reversed__", "__getitem__") or items.kind.is_one_shot:
        raise Refusal(TypeError(f"{items.kind} is not reversible"))
    if isinstance(items.kind, DictKind):
        return c.run(dicts.reversed_keys, items)
    if isinstance(items.kind, DictView):
        functions = {"keys": dicts.reversed_keys, "values": dicts.reversed_values}
        return c.run(functions.get(items.kind.gives, dicts.backwards), items.kind.first(items))
    if not isinstance(items.kind, Sequence):
        items = c.run(list, items)
    if items.kind == NEVER.kind:
        return NEVER
    length = integer(items.kind.length(c, items))
    return Reversed((items.kind, length.kind)).join((items, length))


@dataclass(frozen=True)
class Enumerate(Loop):
    """It has no runs of its own, and counts the rows of the loop that is its member."""

    state = (I64,)

    def _inner(self, loop: Value) -> tuple[Loop, Value]:
        (inner,) = self.split(loop)
        assert isinstance(inner.kind, Loop)
        return inner.kind, inner

    def next_run(self, c: Code, loop: Value) -> Llvm:
        kind, inner = self._inner(loop)
        return kind.next_run(c, inner)

    def has_row(self, c: Code, loop: Value) -> Llvm:
        kind, inner = self._inner(loop)
        return kind.has_row(c, inner)

    def take_row(self, c: Code, loop: Value) -> Value:
        (kind, inner), (counter,) = self._inner(loop), self.variables(loop)
        count = counter.get(c)
        counter.set(c, c.b.add(count, I64(1)))
        return make_tuple([integer(count), kind.take_row(c, inner)])


def _begin_counting(c: Code, iterable: Value, start: Value) -> Value:
    def begin(inner: Value) -> Value:
        kind = Enumerate((inner.kind,))
        loop = kind.begin(c, inner)
        kind.variables(loop)[0].set(c, start.only)
        return loop

    return c.split(begin, iterable.kind.iterate(c, iterable))


@compiles(enumerate)
def _enumerate(c: Code, iterable: Value, start: Value = _ZERO) -> Value:
    first = to_int(c, start)
    if start.known not in (0, 1):  # No loop is long enough to count from here past 64 bits.
        c.fail_if(c.compare(">", first, 2**62), faults.too_large)
    return lazy("enumerate()", _begin_counting, iterable, integer(first))


@compiles(map)
def _map(c: Code, function: Value, items: Value, /, *others: Value) -> Value:
    if not others:
        return c.run(iterators.mapped, function, items)
    return c.run(iterators.star_mapped, function, _zip(c, items, *others))


def _is_iterator(value: Value) -> bool:
    return isinstance(value.kind, GeneratorKind) or value.kind.is_one_shot


@compiles(iter)
def _iter(c: Code, items: Value, /) -> Value:
    return items if _is_iterator(items) else lazy("iter()", _begin, items)


def _begin(c: Code, items: Value) -> Value:
    return items.kind.iterate(c, items)


@compiles(next)
def _next(c: Code, iterator: Value, /, *default: Value) -> Value:
    if isinstance(iterator.kind, InstanceKind) and iterator.kind.hook("next"):
        iterator = c.run(objects.next_of, iterator)
    elif not _is_iterator(iterator):
        if not iterator.kind.lacks("__next__"):
            raise iterator.kind.cannot("take the next item of")
        name = getattr(iterator.kind.python_type, "__name__", iterator.kind)
        raise Refusal(TypeError(f"'{name}' object is not an iterator"))
    return c.run(iterators.next_item, iterator, *default)
