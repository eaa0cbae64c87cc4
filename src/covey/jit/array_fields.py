"""The `Array` fields of a system's resources, on the interpreter's side of its kernel."""

import functools
from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np

from covey.ecs._core import Argument, Field, ObjectWatch, ResourceArgument, leaf_values, read_field
from covey.ecs.object_fields import ArrayField
from covey.ecs.record_type import is_record_type
from covey.jit.array_faults import array_at

Dimensions: TypeAlias = dict[tuple[type, str], list[int]]
"""By class and field, the number of dimensions in each of the parameters that has a value."""
Block: TypeAlias = tuple[int, Any]
"""The address that a kernel knows an array by, and that array."""


@functools.lru_cache(maxsize=1024)
def array_fields_of(cls: Any) -> list[Field]:
    fields = cls.__schema__.fields if is_record_type(cls) else ()
    return [each for each in fields if isinstance(each.type, ArrayField)]


def with_arrays(arguments: Sequence[Argument]) -> list[ResourceArgument]:
    return [
        a for a in arguments if isinstance(a, ResourceArgument) and array_fields_of(a.slot.kind)
    ]


def dimensions_in(arguments: Sequence[Argument], watch: ObjectWatch) -> Dimensions:
    """A kernel is compiled for these, so the watch is told to notice when they change."""
    found: Dimensions = {}
    for slot in (each.slot for each in with_arrays(arguments)):
        watch.add_attribute(slot, "dimensions")
        for field, digit in zip(array_fields_of(slot.kind), slot.dimensions, strict=False):
            found.setdefault((slot.kind, field.name), []).append(int(digit))
    return found


def take_up_assignments(arguments: Sequence[Argument]) -> list[Block]:
    """A kernel that assigns a field sets only its leaves. This makes the objects match them."""
    blocks, assigned = [], []
    for record, field, leaves in arrays_in(arguments):
        address, count, *sizes = leaves
        old = read_field(record, field.name)
        blocks.append((old.ctypes.data, old))
        if (address, *sizes[:count]) != (old.ctypes.data, *old.shape):
            assigned.append((record, field, leaves))
    assign_arrays(assigned, blocks)
    return blocks


def assign_arrays(assigned: Sequence[tuple[Any, Any, list[int]]], blocks: list[Block]) -> None:
    """Give each record's field the array that these leaves describe. A new one joins the blocks."""
    # The largest come first, so that a field which was given a part of another shares its memory.
    for record, field, leaves in sorted(assigned, key=lambda each: -np.prod(each[-1][2:])):
        address, count, *sizes = leaves
        name, dtype, shape = field.name, field.type.element, sizes[:count]
        size = dtype.itemsize * int(np.prod(shape))
        for start, block in blocks:
            if start <= address <= start + block.nbytes - size:
                array = np.ndarray(shape, dtype, block, address - start)
                break
        else:
            array = array_at(dtype, address, shape)
            blocks.append((address, array))
        setattr(record, name, array)


def arrays_in(arguments: Sequence[Argument]) -> Iterator[tuple[Any, Field, list[int]]]:
    """Each resource that is there, with one of its `Array` fields and that field's leaves."""
    for argument in with_arrays(arguments):
        if (record := argument.value) is not None:
            fields, leaves = array_fields_of(argument.slot.kind), leaf_values(record)
            yield from ((record, f, [leaves[each.position] for each in f.leaves]) for f in fields)
