"""The `Array` fields of a system's resources, on the interpreter's side of its kernel."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np

from covey.ecs._core import Argument, Field, ResourceArgument, Watch, leaf_values, read_field
from covey.ecs.object_fields import ArrayField
from covey.ecs.record_type import is_record_type
from covey.jit.array_faults import array_at

Dimensions: TypeAlias = dict[tuple[type, str], list[int]]
"""By class and field, the number of dimensions in each of the parameters that has a value."""


def _arrays_of(cls: Any) -> list[Field]:
    fields = cls.__schema__.fields if is_record_type(cls) else ()
    return [each for each in fields if isinstance(each.type, ArrayField)]


def with_arrays(arguments: Sequence[Argument]) -> list[ResourceArgument]:
    return [a for a in arguments if isinstance(a, ResourceArgument) and _arrays_of(a.slot.kind)]


def dimensions_in(arguments: Sequence[Argument], watch: Watch) -> Dimensions:
    """A kernel is compiled for these, so the watch is told to notice when they change."""
    found: Dimensions = {}
    for slot in (each.slot for each in with_arrays(arguments)):
        watch.add_attribute(slot, "dimensions")
        for field, digit in zip(_arrays_of(slot.kind), slot.dimensions, strict=False):
            found.setdefault((slot.kind, field.name), []).append(int(digit))
    return found


def take_up_assignments(arguments: Sequence[Argument]) -> None:
    """A kernel that assigns a field sets only its leaves. This makes the objects match them."""
    blocks, assigned = [], []
    for record, field, leaves in _fields_in(arguments):
        address, count, *sizes = leaves
        old = read_field(record, field.name)
        blocks.append((old.ctypes.data, old))
        if (address, *sizes[:count]) != (old.ctypes.data, *old.shape):
            assigned.append((record, field.name, address, old.dtype, sizes[:count]))
    # The largest come first, so that a field which was given a part of another shares its memory.
    for record, name, address, dtype, shape in sorted(assigned, key=lambda a: -np.prod(a[-1])):
        size = dtype.itemsize * int(np.prod(shape))
        for start, block in blocks:
            if start <= address <= start + block.nbytes - size:
                array = np.ndarray(shape, dtype, block, address - start)
                break
        else:
            array = array_at(dtype, address, shape)
            blocks.append((address, array))
        setattr(record, name, array)


def _fields_in(arguments: Sequence[Argument]) -> Iterator[tuple[Any, Field, list[int]]]:
    for argument in with_arrays(arguments):
        if (record := argument.value) is not None:
            fields, leaves = _arrays_of(argument.slot.kind), leaf_values(record)
            yield from ((record, f, [leaves[each.position] for each in f.leaves]) for f in fields)
