"""The arguments of a compiled function that it works on in place, or that are written back."""

import ctypes
import functools
import inspect
import itertools
import random
import struct
import types
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from covey.ecs._core import leaf_values, origin_of, place_of, read_field, slot_of
from covey.ecs.errors import AccessError
from covey.ecs.heap import _runtime, shapes
from covey.ecs.record_type import is_record_type
from covey.jit.array_fields import Block, Dimensions, array_fields_of, assign_arrays
from covey.jit.handover import HEAD, field_at, kept_memory
from covey.jit.program import KernelProgram
from covey.jit.shared_random import SharedRandom, has_known_layout
from covey.jit.surveying import Survey
from covey.reflect.arrays import root_of

MISFITS = (TypeError, OverflowError, AttributeError)
"""What packing raises for a value that has another shape."""


class Loans:
    """What one call has lent to its kernel."""

    def __init__(self, program: KernelProgram, generators: Sequence[SharedRandom]) -> None:
        self.program = program
        self.arrays: list[Any] = []
        self.blocks: list[Block] = []
        """The arrays that the kernel has assigned to fields."""
        self.originals: dict[int, Any] = {}
        """The records and generators, by the addresses that stand for them."""
        self._records: dict[object, list[_RecordLoan]] = {}
        self._generators = [*generators]

    def lend_generator(self, generator: random.Random) -> int:
        shared = next((each for each in self._generators if each.generator is generator), None)
        if shared is None:
            self._generators.append(shared := SharedRandom(generator))
        self.originals[shared.head] = generator
        return shared.head

    def lend_record(self, record: Any) -> int:
        """All references to the same data get the same copy."""
        root, first_leaf, *_ = origin_of(record)
        world, entity = place_of(root)
        key = id(slot_of(root) or root) if world is None else (id(world), entity, type(root))
        loans = self._records.setdefault(key, [])
        for loan in loans:
            if type(loan.record) is type(record) and origin_of(loan.record)[1] == first_leaf:
                loan.record = record if origin_of(loan.record)[3] else loan.record
                return loan.head
            if type(root) in (type(record), type(loan.record)):
                raise AccessError(
                    f"A compiled function was given both a {type(root).__name__} and one of its "
                    f"fields, and works on a copy of each. Pass only the {type(root).__name__}."
                )
        loans.append(loan := _RecordLoan(record))
        self.arrays += loan.arrays
        self.originals[loan.head] = record
        return loan.head

    def begin(self) -> None:
        for each in self._generators:
            each.lend()

    def end(self) -> None:
        """Give the arguments what the kernel has changed."""
        for each in self._generators:
            each.take_back()
        for loans in self._records.values():
            for loan in loans:
                loan.write_back(self)

    def lent_blocks(self) -> list[Block]:
        """The memory that an array can view, if the kernel did not make it."""
        roots = map(root_of, self.known_arrays())
        return [(root.ctypes.data, root) for root in roots if root.flags.forc]

    def known_arrays(self) -> list[Any]:
        named = (each for each in self.program.objects if isinstance(each, np.ndarray))
        surveys = (each.survey for each in self.program.inputs if each.survey)
        return [*self.arrays, *named, *(a for each in surveys for a in each.arrays.values())]


class _RecordLoan:
    """A packed copy of a record. Its arrays are shared, and its cells are only read."""

    def __init__(self, record: Any) -> None:
        self.record, schema = record, record.__schema__
        self.arrays = [read_field(record, each.name) for each in array_fields_of(record.__class__)]
        self._cells = [
            _runtime.Packed(
                _cell_shape(field.type.shape),
                types.SimpleNamespace(state=0, value=getattr(record, field.name)),
                field.label,
            )
            for field in schema.cell_fields
        ]
        cells = [ctypes.c_int64.from_address(each.address).value for each in self._cells]
        self._memory = kept_memory(schema.size)
        self.head = ctypes.addressof(self._memory)
        numbers = (*leaf_values(record), *cells)
        for (code, offset), number in zip(_layout_of(record.__class__), numbers, strict=True):
            code.pack_into(self._memory, offset, number)
        self._before = bytes(self._memory)

    def write_back(self, loans: Loans) -> None:
        record, now = self.record, bytes(self._memory)
        _stamp_arrays(record, loans.program.names)
        if now[HEAD:] == self._before[HEAD:]:
            return
        if loans.program.input_for(record) is not None:
            raise AccessError(
                f"A compiled function has changed a {type(record).__name__} that it was given, and "
                "also reads it from a module, where it would not see that. Use only the parameter."
            )
        layout, assigned = _layout_of(record.__class__), []
        for field in record.__schema__.fields:
            leaves = [layout[leaf.position] for leaf in field.leaves]
            if all(now[at : at + c.size] == self._before[at : at + c.size] for c, at in leaves):
                continue
            if field.type.is_buffer:
                assigned.append((record, field, [c.unpack_from(now, at)[0] for c, at in leaves]))
            else:
                setattr(record, field.name, field_at(field, now[HEAD:]))
        if assigned:
            loans.blocks = loans.blocks or loans.lent_blocks()
            assign_arrays(assigned, loans.blocks)


def _stamp_arrays(record: Any, names: Collection[str]) -> None:
    """Taking an array from a writable resource counts as a change."""
    for field in array_fields_of(record.__class__):
        if field.name in names:
            getattr(record, field.name)


@functools.lru_cache(maxsize=1024)
def _layout_of(cls: Any) -> list[tuple[struct.Struct, int]]:
    leaves = [*cls.__schema__.leaves, *(field.cell for field in cls.__schema__.cell_fields)]
    return [(struct.Struct(leaf.dtype.char), HEAD + leaf.offset) for leaf in leaves]


@functools.lru_cache(maxsize=1024)
def _cell_shape(shape: shapes.Shape) -> shapes.Shape:
    attributes = {"state": shapes.NumberShape(int), "value": shape}
    return shapes.InstanceShape(types.SimpleNamespace, attributes)


@dataclass(frozen=True)
class LentShape(shapes.CustomShape):
    cls: Any

    @classmethod
    def of(cls, value: Any) -> "LentShape":
        return cls(type(value))

    def fits(self, value: object) -> bool:
        return type(value) is self.cls and self.of(value) == self


@dataclass(frozen=True)
class LentArray(LentShape):
    """The shape of an array argument: its address, its dimensions and its strides."""

    dtype: Any
    ndim: int
    is_in_rows: bool
    is_writable: bool
    is_aligned: bool

    @classmethod
    def of(cls, value: Any) -> LentShape:
        flags = value.flags
        return cls(
            type(value), value.dtype, value.ndim, flags.c_contiguous, flags.writeable, flags.aligned
        )

    @property
    def words(self) -> tuple[bool, ...]:
        return (False,) * (1 + 2 * self.ndim)

    def to_words(self, value: Any, state: Loans) -> Sequence[int]:
        state.arrays.append(value)
        return (value.ctypes.data, *value.shape, *value.strides)


@dataclass(frozen=True)
class LentRecord(LentShape):
    """The shape of a record argument: the address of a head, which its packed leaves follow."""

    is_writable: bool
    dimensions: bytes
    """Their number, for each of its Array fields."""

    @classmethod
    def of(cls, value: Any) -> LentShape:
        arrays = [read_field(value, each.name) for each in array_fields_of(value.__class__)]
        return cls(type(value), not origin_of(value)[3], bytes(each.ndim for each in arrays))

    def to_words(self, value: Any, state: Loans) -> Sequence[int]:
        return (state.lend_record(value),)


@dataclass(frozen=True)
class LentGenerator(LentShape):
    """The shape of a `random.Random`: the address of a head, which its RandomHeader follows."""

    def to_words(self, value: Any, state: Loans) -> Sequence[int]:
        return (state.lend_generator(value),)


@dataclass(frozen=True)
class LargeInteger(LentShape):
    """The shape of an integer of 128 bits: its lower and its upper half."""

    words = (False, False)

    def fits(self, value: object) -> bool:
        return type(value) is int and -(2**127) <= value < 2**127

    def to_words(self, value: Any, state: Loans) -> Sequence[int]:
        return struct.unpack("2q", value.to_bytes(16, "little", signed=True))


class ArgumentSurvey(Survey):
    """Finds the shape of arguments, so that other values fit only if the kernel suits them."""

    _leaves_out_worlds = False

    def __init__(self, values: Sequence[Any], names: Collection[str]) -> None:
        self.dimensions: Dimensions = {}
        super().__init__(values, names)

    def _note_other_attributes(self, cls: type, shape: shapes.InstanceShape) -> None:
        others = (name for name in self._names if name not in shape.attributes)
        shape.absent.update(name for name in others if may_have(cls, name))

    def _whole_shape(self, value: Any) -> shapes.Shape:
        return shapes.TupleShape(tuple(self._shape_of([each], 0) for each in value))

    def _members(self, cls: Any, values: Sequence[Any], depth: int) -> Sequence[shapes.Shape]:
        lent: Any = None
        if cls in (np.ndarray, np.memmap):
            lent = LentArray
        elif is_record_type(cls):
            lent = LentRecord
            for value, field in itertools.product(values, array_fields_of(cls)):
                # Twice, since a later call may have more records than this one.
                counts = self.dimensions.setdefault((cls, field.name), [])
                counts += [read_field(value, field.name).ndim] * 2
        elif cls is random.Random and has_known_layout():
            lent = LentGenerator
        elif cls is int and 2**63 <= max(max(values), ~min(values)) < 2**127:
            return [LargeInteger(int)]
        if lent is not None:
            return [*dict.fromkeys(map(lent.of, values))]
        return super()._members(cls, values, depth)


def may_have(cls: type, name: str) -> bool:
    """Whether an instance can have its own value under this name, even in place of a method."""
    member = inspect.getattr_static(cls, name, None)
    is_open = cls.__dictoffset__ != 0 and (member is None or inspect.isfunction(member))
    return is_open or inspect.ismemberdescriptor(member)
