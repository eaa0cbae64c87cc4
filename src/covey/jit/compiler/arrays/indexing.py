"""Reading and assigning `array[index]`: elements, views, masks and arrays of indices."""

from collections import abc
from collections.abc import Callable
from dataclasses import dataclass

from covey.jit import array_faults, faults
from covey.jit.compiler.arrays import elements
from covey.jit.compiler.arrays.conversion import as_array, is_nested, source_for
from covey.jit.compiler.arrays.views import (
    BOOLS,
    INDICES,
    TAG,
    ArrayKind,
    ArrayView,
    Order,
    new_array,
    one_of,
)
from covey.jit.compiler.arrays.walking import (
    as_dtype,
    assign,
    common_shape,
    copy_of,
    does_not_fit,
    each_index,
    may_overlap,
)
from covey.jit.compiler.code import Code
from covey.jit.compiler.kinds import I64, NONE, Llvm, Value
from covey.jit.compiler.loops import Sequence
from covey.jit.compiler.numbers import as_number, integer, number_kind, to_int
from covey.jit.compiler.slices import Slice, checked_index
from covey.jit.compiler.tuples import Tuple
from covey.jit.refusal import Refusal

_NO_INDEX = (
    "only integers, slices (`:`), ellipsis (`...`), numpy.newaxis (`None`) and integer or "
    "boolean arrays are valid indices"
)


@dataclass(frozen=True)
class IndexSelection:
    """What arrays of indices choose: the `rest` of the array, at each of some offsets in bytes."""

    rest: ArrayView
    offsets: ArrayView
    position: int  # of the offsets' axes among those of the result
    is_by_mask: bool  # and by nothing else

    @property
    def shape(self) -> list[Llvm]:
        rest = self.rest.shape
        return [*rest[: self.position], *self.offsets.shape, *rest[self.position :]]

    def address(self, c: Code, indices: list[Llvm]) -> Llvm:
        start, stop = self.position, self.position + self.offsets.ndim
        offset = self.offsets.load(c, self.offsets.address(c, indices[start:stop]))
        return c.offset(self.rest.address(c, indices[:start] + indices[stop:]), offset)


def item(c: Code, array: ArrayView, index: Value) -> Value:
    def read(chosen: ArrayView | IndexSelection) -> Value:
        if isinstance(chosen, ArrayView):
            return chosen.result(c)
        result = new_array(c, array.dtype, chosen.shape, [chosen.rest, chosen.offsets])
        with each_index(c, result.shape) as indices:
            c.store(result.address(c, indices), array.load(c, chosen.address(c, indices)), TAG)
        return (result.with_order(Order.UNKNOWN) if chosen.position else result).result(c)

    return choose(c, array, index, read)


def set_item(c: Code, array: ArrayView, index: Value, new: Value) -> None:
    def write(chosen: ArrayView | IndexSelection) -> Value | None:
        if isinstance(chosen, IndexSelection):
            return source_for(c, array.dtype, new, lambda each: _scatter(c, array, chosen, each))
        if chosen.ndim:
            return source_for(c, array.dtype, new, lambda each: assign(c, chosen, each))
        if is_nested(new.kind):
            return c.fail(ValueError("setting an array element with a sequence."))
        c.store(chosen.data, elements.stored(c, array.dtype, new), TAG)
        return None

    array.check_writable(c)
    choose(c, array, index, write)


def _scatter(c: Code, array: ArrayView, chosen: IndexSelection, source: ArrayView) -> None:
    shape = chosen.shape
    if chosen.is_by_mask and source.ndim > 1:
        wanted = "requires a 0 or 1-dimensional input"
        raise Refusal(
            TypeError(
                f"NumPy boolean array indexing assignment {wanted}, input has {source.ndim} "
                "dimensions"
            )
        )
    shapes = (source.with_axes(shape, shape).shape_value, source.shape_value, chosen.is_by_mask)
    c.fail_if(
        does_not_fit(c, source, shape), array_faults.scattered_shape, *shapes, raises=ValueError
    )
    given = as_dtype(c, source, array.dtype)
    if given is source and source.ndim:
        given = one_of(c, may_overlap(c, source, array), lambda: copy_of(c, source), source)
    given = given.stretched(c, shape)
    with each_index(c, shape) as indices:
        c.store(chosen.address(c, indices), given.load(c, given.address(c, indices)), TAG)


def choose(
    c: Code,
    array: ArrayView,
    index: Value,
    rule: Callable[[ArrayView | IndexSelection], Value | None],
) -> Value:
    def with_entries(*entries: Value) -> Value | None:
        used = sum(map(_axes_used_by, entries))
        if used > array.ndim:  # A field may have fewer dimensions for now, and the code a guard.
            size = f"array is {array.ndim}-dimensional, but {used} were indexed"
            return c.fail(IndexError(f"too many indices for array: {size}"))
        return rule(_select(c, array, entries, array.ndim - used))

    def as_entry(value: Value) -> Value:
        if isinstance(value.kind, ArrayKind) or not is_nested(value.kind):
            return value
        return as_array(c, value, when_empty=INDICES)

    return c.split(with_entries, *(c.split(as_entry, e) for e in _entries(c, array, index)))


def _entries(c: Code, array: ArrayView, index: Value) -> list[Value]:
    kind = index.kind
    if isinstance(kind, Tuple):
        return kind.split(index)
    if not (isinstance(kind, Sequence) and kind.python_type is tuple):
        return [index]
    advice = (
        "Where the length of a tuple is not known while compiling, it needs an index for each of "
        "the array's dimensions."
    )
    c.fail_if(c.compare("!=", kind.length(c, index), array.ndim), faults.beyond_reach, advice)
    return [kind.element(c, index, I64(axis)) for axis in range(array.ndim)]


def _is_ellipsis(entry: Value) -> bool:
    return entry.kind.python_type is type(...)


def _axes_used_by(entry: Value) -> int:
    if isinstance(entry.kind, ArrayKind) and entry.kind.dtype == BOOLS:
        return entry.kind.ndim
    return int(entry.kind != NONE.kind and not _is_ellipsis(entry))


def _select(
    c: Code, array: ArrayView, entries: abc.Sequence[Value], spare: int
) -> ArrayView | IndexSelection:
    if sum(map(_is_ellipsis, entries)) > 1:
        raise Refusal(IndexError("an index can only have a single ellipsis ('...')"))
    view, kept, axis = array, 0, 0  # `kept` is an axis of the view, and `axis` of the array.
    choosers: list[tuple[ArrayView, int, ArrayView]] = []
    places = []  # Beside an array, an integer counts as one.
    for number, entry in enumerate(entries):
        kind = entry.kind
        if isinstance(kind, Slice):
            start, step, count = kind.indices(c, entry, view.shape[kept])
            view = view.part(c, kept, start, count, None if kind.members[2] == NONE.kind else step)
            kept += 1
        elif kind == NONE.kind:
            view, kept = view.with_new_axis(kept), kept + 1
        elif _is_ellipsis(entry):
            kept, axis = kept + spare, axis + spare
        elif isinstance(kind, ArrayKind):
            taken = range(kept, kept + _axes_used_by(entry))
            choosers.append((ArrayView.of(entry), axis, view.permuted(taken)))
            view = view.permuted([each for each in range(view.ndim) if each not in taken])
            places.append((number, kept))
        else:
            view = view.at(c, kept, _position(c, _integer(c, entry), axis, view.shape[kept]))
            places.append((number, kept))
        axis += _axes_used_by(entry)
    if not choosers:
        if not view.ndim and any(map(_is_ellipsis, entries)):
            raise Refusal("Compiled arrays have at least one dimension. Leave out the `...`.")
        return view
    are_together = places[-1][0] - places[0][0] == len(places) - 1
    offsets = _added(c, [_offsets(c, *each) for each in choosers])
    is_by_mask = len(entries) == 1 and choosers[0][0].dtype == BOOLS and not view.ndim
    return IndexSelection(view, offsets, places[0][1] if are_together else 0, is_by_mask)


def _integer(c: Code, entry: Value) -> Llvm:
    number = as_number(c, entry)
    if number is None or number_kind(number).is_float:
        raise Refusal(IndexError(_NO_INDEX))
    if number_kind(number).is_bool:
        raise Refusal("NumPy takes a bool as a mask, and not as 0 or 1. Index with int(...).")
    return to_int(c, number)


def _position(c: Code, index: Llvm, axis: int, size: Llvm) -> Llvm:
    return checked_index(
        c, index, size, array_faults.array_index, integer(index), axis, integer(size)
    )


def _offsets(c: Code, chooser: ArrayView, axis: int, axes: ArrayView) -> ArrayView:
    if chooser.dtype.kind == "f":
        raise Refusal(IndexError("arrays used as indices must be of integer (or boolean) type"))
    if chooser.dtype == BOOLS:
        for at, (size, given) in enumerate(zip(axes.shape, chooser.shape, strict=True)):
            differs = c.all(c.compare("!=", size, given), c.compare("!=", chooser.size(c), 0))
            c.fail_if(differs, array_faults.mask_size, axis + at, integer(size), integer(given))
        return where_true(
            c, chooser, lambda at: [c.b.sub(*map(c.to_word, (axes.address(c, at), axes.data)))], 1
        ).at(c, 0, I64(0))
    offsets = new_array(c, INDICES, chooser.shape, [chooser])
    with each_index(c, chooser.shape) as indices:
        index = _position(c, chooser.read(c, chooser.address(c, indices)).only, axis, axes.shape[0])
        c.store(offsets.address(c, indices), c.b.mul(index, axes.strides[0]), TAG)
    return offsets


def _added(c: Code, terms: list[ArrayView]) -> ArrayView:
    if len(terms) == 1:
        return terms[0]
    total = new_array(c, INDICES, common_shape(c, terms, array_faults.index_shapes), terms)
    terms = [each.stretched(c, total.shape) for each in terms]
    with each_index(c, total.shape) as indices:
        offset = I64(0)
        for each in terms:
            offset = c.b.add(offset, each.load(c, each.address(c, indices)))
        c.store(total.address(c, indices), offset, TAG)
    return total


def count_true(c: Code, array: ArrayView) -> Llvm:
    count = c.variable(I64, 0)
    with each_index(c, array.shape) as indices:
        is_true = c.compare("!=", array.load(c, array.address(c, indices)), 0)
        c.b.store(c.b.add(c.b.load(count), c.b.zext(is_true, I64)), count)
    return c.b.load(count)


def where_true(
    c: Code, array: ArrayView, record: Callable[[list[Llvm]], list[Llvm]], rows: int
) -> ArrayView:
    """A column for each element that is not zero, with the numbers that `record` gives for it."""
    count = count_true(c, array)
    # Each element is recorded, and the next overwrites it if it was zero. That needs no branch.
    table, column = new_array(c, INDICES, [I64(rows), c.b.add(count, I64(1))]), c.variable(I64, 0)
    with each_index(c, array.shape) as indices:
        at = c.b.load(column)
        for row, number in enumerate(record(indices)):
            c.store(table.address(c, [I64(row), at]), number, TAG)
        is_true = c.compare("!=", array.load(c, array.address(c, indices)), 0)
        # Another thread could be changing the array.
        c.b.store(c.intrinsic("smin", c.b.add(at, c.b.zext(is_true, I64)), count), column)
    return table.part(c, 1, I64(0), c.b.load(column))
