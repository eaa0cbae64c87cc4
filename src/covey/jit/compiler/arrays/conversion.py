"""Making an array of numbers, tuples, lists and other arrays, as `np.asarray` does."""

import itertools
from collections.abc import Callable
from functools import partial

import numpy as np

from covey.jit import array_faults, faults
from covey.jit.compiler.arrays import elements
from covey.jit.compiler.arrays.views import DOUBLES, TAG, ArrayKind, ArrayView, Dtype, new_array
from covey.jit.compiler.arrays.walking import copy_into, copy_of, scalar
from covey.jit.compiler.code import Code
from covey.jit.compiler.kinds import BIT, I8, I64, NEVER, NONE, Kind, Llvm, Value, members_of
from covey.jit.compiler.loops import Sequence
from covey.jit.compiler.numbers import as_number, integer, number_kind
from covey.jit.compiler.tuples import Fixed
from covey.jit.refusal import Refusal


def is_nested(kind: Kind) -> bool:
    return isinstance(kind, Sequence) and kind.python_type is not str


def as_array(
    c: Code, value: Value, dtype: Dtype | None = None, when_empty: Dtype = DOUBLES
) -> Value:
    """What a list makes depends on what is in it, so the result may have several kinds."""
    if isinstance(value.kind, ArrayKind):
        is_same = dtype is None or dtype == value.kind.dtype
        return value if is_same else copy_of(c, ArrayView.of(value), dtype, is_like=True).result(c)
    if not is_nested(value.kind):
        raise Refusal(
            f"Compiled code makes arrays of tuples, lists and ranges, and not of {value.kind}."
        )
    if isinstance(value.kind, Fixed):
        return _Nest(c, value, dtype).array()

    def empty() -> Value:
        return new_array(c, dtype or when_empty, [I64(0)]).result(c)

    is_empty = c.compare("==", value.kind.length(c, value), 0)
    return c.either(is_empty, empty, _Nest(c, value, dtype).array)


def with_arrays(c: Code, rule: Callable[..., Value | None], *values: Value) -> Value:
    """Apply a rule to these values, of which each tuple or list has become an array."""
    return c.split(rule, *(as_array(c, v) if is_nested(v.kind) else v for v in values))


def with_views(c: Code, rule: Callable[..., Value | None], *values: Value) -> Value:
    return with_arrays(c, lambda *each: rule(*(view_of(c, v) for v in each)), *values)


def view_of(c: Code, value: Value) -> ArrayView:
    """Of an array or a number."""
    if isinstance(value.kind, ArrayKind):
        return ArrayView.of(value)
    if (number := as_number(c, value)) is None:
        raise Refusal(
            f"Compiled NumPy takes arrays, numbers, tuples and lists, and not {value.kind}."
        )
    return scalar(c, elements.dtype_of(number_kind(number)), number)


def source_for(c: Code, dtype: Dtype, value: Value, rule: Callable[[ArrayView], None]) -> Value:
    """Apply a rule to what is assigned to several elements of this type."""
    if not is_nested(value.kind):
        rule(scalar(c, dtype, value))
        return NONE
    array = value if isinstance(value.kind, ArrayKind) else as_array(c, value, dtype)
    return c.split(lambda each: rule(ArrayView.of(each)), array)


class _Nest:
    """It goes through the value twice: to measure it, and to fill the array."""

    def __init__(self, c: Code, value: Value, dtype: Dtype | None) -> None:
        self.c, self.value, self.dtype = c, value, dtype
        self.depths: set[int] = set()
        self.sizes: list[Llvm] = []  # variables, which are -1 until the first row is met
        self.seen: dict[Dtype, Llvm] = {}  # variables too
        self.certain: set[Dtype] = set()

    def array(self) -> Value:
        c = self.c
        start, measuring = c.b.block, c.b.append_basic_block()
        c.b.position_at_end(measuring)
        self._measure(self.value, 0, True)
        with c.b.goto_block(start):
            for variable, first in (
                *((v, I64(-1)) for v in self.sizes),
                *((v, I8(0)) for v in self.seen.values()),
            ):
                c.b.store(first, variable)
            c.b.branch(measuring)
        if len(self.depths) > 1:
            raise Refusal("Compiled code makes an array only of rows that are all equally deep.")
        shape = [c.b.load(each) for each in self.sizes]
        if not self.seen:  # Nothing is known to be put into its lists.
            return (
                self._filled(self.dtype or DOUBLES, shape)
                if isinstance(self.value.kind, Fixed)
                else NEVER
            )
        are_seen = {dtype: c.compare("!=", c.b.load(v), 0) for dtype, v in self.seen.items()}
        if not self.certain:
            is_hollow = (
                c.compare("<", shape[-1], 0) if self.dtype else c.b.not_(c.any(*are_seen.values()))
            )
            advice = "Compiled code cannot make an array of empty rows. Use np.zeros((rows, 0))."
            c.fail_if(is_hollow, faults.beyond_reach, advice)
        if self.dtype is not None:
            return self._filled(self.dtype, shape)
        choices = self._choices(are_seen)
        number = I8(0)
        for position, condition in enumerate(choices.values()):
            number = c.b.select(condition, I8(position), number)
        return c.switch(number, [partial(self._filled, dtype, shape) for dtype in choices])

    def _choices(self, are_seen: dict[Dtype, Llvm]) -> dict[Dtype, Llvm]:
        """Each dtype that the array may have, and when it does."""
        c, choices = self.c, dict[Dtype, Llvm]()
        optional = [each for each in are_seen if each not in self.certain]
        for flags in itertools.product((True, False), repeat=len(optional)):
            if present := [*sorted(self.certain, key=str), *itertools.compress(optional, flags)]:
                bits = [
                    are_seen[t] if is_in else c.b.not_(are_seen[t])
                    for t, is_in in zip(optional, flags, strict=True)
                ]
                dtype = np.result_type(*present)
                choices[dtype] = c.any(choices.get(dtype, BIT(0)), c.all(*bits))
        return choices

    def _measure(self, value: Value, depth: int, is_certain: bool) -> None:
        c = self.c

        def measure(each: Value) -> None:
            is_sure = is_certain and len(members_of(value.kind)) == 1
            if isinstance(each.kind, ArrayKind):
                for axis, size in enumerate(ArrayView.of(each).shape):
                    self._note_size(depth + axis, size)
                self._note_leaf(each.kind.dtype, depth + each.kind.ndim, is_sure)
            elif is_nested(each.kind):
                self._note_size(depth, each.kind.length(c, each))
                is_sure &= depth == 0 or isinstance(each.kind, Fixed)
                self._each_item(each, lambda _, item: self._measure(item, depth + 1, is_sure))
            elif number := as_number(c, each):
                self._note_leaf(elements.dtype_of(number_kind(number)), depth, is_sure)
            else:
                raise Refusal(f"A compiled array holds numbers, and not {each.kind}.")

        c.split(measure, value)

    def _note_size(self, axis: int, size: Llvm) -> None:
        c = self.c
        if axis == len(self.sizes):
            self.sizes.append(c.variable(I64))
        before = c.b.load(self.sizes[axis])
        if axis:
            differs = c.all(c.compare(">=", before, 0), c.compare("!=", before, size))
            outer = [integer(c.b.load(each)) for each in self.sizes[:axis]]
            c.fail_if(differs, array_faults.uneven_rows, *outer)
        c.b.store(size, self.sizes[axis])

    def _note_leaf(self, dtype: Dtype, depth: int, is_certain: bool) -> None:
        self.depths.add(depth)
        self.certain |= {dtype} if is_certain else set()
        if dtype not in self.seen:
            self.seen[dtype] = self.c.variable(I8)
        self.c.b.store(I8(1), self.seen[dtype])

    def _each_item(self, value: Value, visit: Callable[[Llvm, Value], None]) -> None:
        c, kind = self.c, value.kind
        assert isinstance(kind, Sequence)
        if isinstance(kind, Fixed):
            for position, item in enumerate(kind.unpack(c, value, None)):
                visit(I64(position), item)
            return
        with c.counting(I64(0), kind.length(c, value)) as index:
            visit(index, kind.element(c, value, index))

    def _filled(self, dtype: Dtype, shape: list[Llvm]) -> Value:
        array = new_array(self.c, dtype, shape)
        self._fill(array, self.value)
        return array.result(self.c)

    def _fill(self, target: ArrayView, value: Value) -> None:
        c = self.c

        def fill(each: Value) -> None:
            if isinstance(each.kind, ArrayKind):
                copy_into(c, target, ArrayView.of(each))
            elif is_nested(each.kind):
                self._each_item(each, lambda at, item: self._fill(target.at(c, 0, at), item))
            else:
                c.store(target.data, elements.stored(c, target.dtype, each), TAG)

        c.split(fill, value)
