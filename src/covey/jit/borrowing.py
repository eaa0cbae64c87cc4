"""Python objects that a system changes: a plain resource or `Local`, or a resource's object field.

Each is put in a *box*, which is a list of one item. Before a run, the boxes are packed as the
kernel has objects of its own. After it, the originals get what the kernel has changed.
"""

import inspect
import random
import struct
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from covey.ecs._core import Argument, ResourceArgument, origin_of, read_field
from covey.ecs.errors import AccessError
from covey.ecs.heap import shapes
from covey.ecs.heap._runtime import Lending, Packed
from covey.ecs.parameters import LocalParameter, Parameter, ResourceParameter
from covey.ecs.record_type import is_record_type
from covey.jit.array_fields import Block, arrays_in
from covey.jit.extension import KernelView
from covey.jit.handover import HEAD
from covey.jit.loans import ArgumentSurvey, LentArray, Loans, may_have
from covey.jit.objects import is_in_a_world
from covey.jit.program import KernelProgram
from covey.jit.results import ResultShapes, read_with
from covey.jit.shared_random import SharedRandom
from covey.jit.supplies import Supply, is_readable
from covey.jit.surveying import REACH_ALL, ImmutableSurvey
from covey.reflect.origins import is_engine


@dataclass(eq=False)
class Borrowing(Supply):
    """Supplies a kernel with a box for one borrowed object. It is empty while that is absent."""

    field_name: str | None = None
    is_optional: bool = False
    earlier: tuple[shapes.Shape, ...] = ()
    """Those of former contents, so that values which take turns need only one kernel."""

    @property
    def label(self) -> str:
        return ".".join(filter(None, (self.cls.__name__, self.field_name)))

    def renew(self, arguments: Sequence[Argument]) -> None:
        argument = arguments[self.positions[0]]
        assert isinstance(argument, ResourceArgument)
        value = argument.slot.value
        if self.field_name is None:
            self.data = [value] if value is not None or self.is_optional else []
        else:
            self.data = [] if value is None else [read_field(value, self.field_name)]

    def outline(self, names: Collection[str]) -> ImmutableSurvey:
        shape: Any = _BoxSurvey([self.data], names).shape
        return ImmutableSurvey(shapes.TupleShape((*self.earlier, *shape.items)), has_instances=True)


def is_borrowed(parameter: LocalParameter | ResourceParameter) -> bool:
    cls = parameter.kind
    is_plain = not (is_record_type(cls) or is_engine(cls.__module__)) and is_readable(cls)
    return is_plain and getattr(parameter, "writable", True)


def borrowings_for(parameters: Iterable[Parameter]) -> list[Borrowing]:
    found = []
    for position, parameter in enumerate(parameters):
        if not isinstance(parameter, LocalParameter | ResourceParameter):
            continue
        names: list[Any] = [None] if is_borrowed(parameter) else _object_fields(parameter.kind)
        is_optional = getattr(parameter, "optional", False)
        for name in names:
            view = KernelView(name and [name], lambda _: (), list)
            found.append(Borrowing(parameter.kind, view, [position], False, (), name, is_optional))
    return found


def _object_fields(cls: Any) -> list[str]:
    fields = cls.__schema__.fields if is_record_type(cls) and not is_engine(cls.__module__) else ()
    return [f.name for f in fields if f.type.has_object and not (f.cell or f.type.is_buffer)]


class _BoxSurvey(ArgumentSurvey):
    """A kernel's own objects have only their own attributes, and need not all have the same."""

    def _attributes_of(self, cls: Any, instances: list[Any]) -> dict[str, shapes.Shape]:
        wanted = {*self._names, *getattr(cls, "__dataclass_fields__", ())}
        takes_all = not REACH_ALL.isdisjoint(wanted)
        slots = [name for name, _ in inspect.getmembers_static(cls, inspect.ismemberdescriptor)]
        values: dict[str, list[Any]] = {}
        for instance in instances:
            filled = {name: getattr(instance, name) for name in slots if hasattr(instance, name)}
            for name, value in (filled | getattr(instance, "__dict__", {})).items():
                if takes_all or name in wanted:
                    values.setdefault(name, []).append(value)
        return {name: self._shape_of(each, 0) for name, each in values.items()}


@dataclass(frozen=True)
class _Shared(shapes.CustomShape):
    """A value that is no object of the heap's. Only the subclasses can lend one to a kernel."""

    layout: tuple[bool, ...]
    result: Any
    """The shape by which it is read back."""
    cls: Any

    @property
    def words(self) -> tuple[bool, ...]:
        return self.layout

    def fits(self, value: Any) -> bool:
        return False

    def from_words(self, words: Sequence[int], state: Any) -> Any:
        return self.result.from_words(words, state)


@dataclass(frozen=True)
class _SharedInteger(_Shared):
    bits: int

    def fits(self, value: Any) -> bool:
        return type(value) is int and max(value, ~value).bit_length() < self.bits

    def to_words(self, value: Any, state: Loans) -> Sequence[int]:
        count = min(len(self.layout), 4)
        return (*struct.unpack(f"{count}q", value.to_bytes(8 * count, "little", signed=True)), 0)


@dataclass(frozen=True)
class _SharedArray(_Shared):
    dtype: str
    ndim: int
    is_writable: bool
    must_be_in_rows: bool

    def fits(self, value: Any) -> bool:
        return (
            type(value) is np.ndarray
            and (value.dtype.str, value.ndim) == (self.dtype, self.ndim)
            and value.flags.writeable == self.is_writable
            and value.flags.aligned
            and (value.flags.c_contiguous or not self.must_be_in_rows)
        )

    def to_words(self, value: Any, state: Loans) -> Sequence[int]:
        return (0, *LentArray.of(value).to_words(value, state))


@dataclass(frozen=True)
class _SharedGenerator(_Shared):
    def fits(self, value: Any) -> bool:
        return type(value) is random.Random

    def to_words(self, value: Any, state: Loans) -> Sequence[int]:
        return (state.lend_generator(value),)


@dataclass(frozen=True)
class _SharedRecord(_Shared):
    is_writable: bool
    offsets: tuple[int, ...]

    def fits(self, value: Any) -> bool:
        return type(value) is self.cls and self.is_writable != origin_of(value)[3]

    def to_words(self, value: Any, state: Loans) -> Sequence[int]:
        if is_in_a_world(value):
            raise _shared_with_a_world(value)
        head = state.lend_record(value)
        return (*(head + HEAD + offset for offset in self.offsets), head)


def _shared_with_a_world(part: Any) -> AccessError:
    return AccessError(
        f"A compiled system changes a Python object that holds a {part.__class__.__name__} of a "
        "component's or a world's, and works on a copy of that. Keep a copy there, or the entity."
    )


class BoxShapes(ResultShapes):
    def shape(self, description: Any) -> shapes.Shape:
        match description:
            case ["shared", layout, result, lending]:
                return self._shared(tuple(layout), result and self.shape(result), lending)
            case ["instance", cls, attributes, absent, is_closed]:
                made = super().shape(["instance", cls, attributes])
                assert isinstance(made, shapes.InstanceShape)
                made.absent.update(name for name in absent if may_have(made.cls, name))
                made.absent.update([shapes.ALL_OTHERS] * is_closed)
                return made
        return super().shape(description)

    def _shared(self, layout: tuple[bool, ...], result: Any, lending: Any) -> _Shared:
        match lending:
            case ["integer", bits]:
                return _SharedInteger(layout, result, int, bits)
            case ["array", *details]:
                return _SharedArray(layout, result, np.ndarray, *details)
            case ["generator"]:
                return _SharedGenerator(layout, result, random.Random)
            case ["record", cls, is_writable, *offsets]:
                return _SharedRecord(layout, result, self._constant(cls), is_writable, (*offsets,))
        return _Shared(layout, result, object)


@dataclass
class Boxes:
    """The boxes of the borrowed objects that one kernel uses."""

    program: KernelProgram
    borrowings: list[Borrowing]
    shape: shapes.Shape
    _loans: Loans = field(init=False)
    _lending: Lending = field(init=False)  # The message of a failure may need its texts.

    @classmethod
    def of(cls, program: KernelProgram, layouts: Sequence[tuple[int, Any]]) -> "Boxes":
        reader = BoxShapes(program)
        supplies: Any = {each.position: each.supply for each in program.supplied.values()}
        shape = shapes.TupleShape(tuple(reader.shape(layout) for _, layout in layouts))
        return cls(program, [supplies[position] for position, _ in layouts], shape)

    def lend(self, arguments: Sequence[Argument], generators: Sequence[SharedRandom]) -> int:
        """Their address. It raises one of MISFITS if the kernel is not for such values."""
        loans = Loans(self.program, generators)
        loans.arrays += [read_field(record, each.name) for record, each, _ in arrays_in(arguments)]
        boxes = tuple(each.data for each in self.borrowings)
        packed = Packed(self.shape, boxes, "A borrowed value", loans)
        others = [each.packed for each in self.program.inputs if each.packed]
        self._loans, self._lending = loans, Lending(packed, others)
        if self._lending.field_part is not None:
            raise _shared_with_a_world(self._lending.field_part)
        loans.begin()
        return packed.address

    def take_back(self, arguments: Sequence[Argument], blocks: list[Block]) -> None:
        before = [[*each.data] for each in self.borrowings]
        self._loans.blocks += blocks
        try:
            self._loans.end()
            read_with(self._lending.write_back, self._loans)
        finally:
            self._lending.end()
        for borrowing, old in zip(self.borrowings, before, strict=True):
            if borrowing.field_name and old and borrowing.data[0] is not old[0]:
                record = arguments[borrowing.positions[0]].value
                setattr(record, borrowing.field_name, borrowing.data[0])
