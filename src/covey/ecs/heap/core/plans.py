"""Converting between Python values and words. A *plan* does that for one shape.

This file has what all plans share, and those of values that need no container.
"""

import enum

import cython
import numpy as np
from cython import address, cast, p_double, pointer, size_t
from cython.cimports.covey.ecs.heap.core.cpython import PyUnicode_CHECK_INTERNED
from cython.cimports.covey.ecs.heap.core.layout import OWNED, Head, Text
from cython.cimports.cpython.long import PyLong_AsLongLongAndOverflow
from cython.cimports.cpython.object import PyObject_GenericSetAttr
from cython.cimports.libc.stdint import int64_t, uint64_t

from covey.ecs.handle import Handle
from covey.ecs.heap import shapes
from covey.reflect.descriptor import DESCRIPTORS

if not cython.compiled:
    from .object_plans import DictPlan, InstancePlan, ListPlan, SetPlan
    from .objects import free_owned
    from .texts import immortal_text, str_of, text_of

LONGEST_IMMORTAL = cython.declare(cython.Py_ssize_t, 64)
plans = cython.declare(dict, {})
known_descriptor = cython.declare(object, None)
new_instance_of = cython.declare(object, object.__new__)
new_tuple_of = cython.declare(object, tuple.__new__)


class ShapeMismatchError(Exception):
    """A value does not fit its plan. Each plan around that one adds its step to `path`."""

    def __init__(self, wanted: str, value: object, is_too_large: bool = False) -> None:
        self.wanted, self.value, self.is_too_large, self.path = wanted, value, is_too_large, ""

    def inside(self, step: str) -> object:
        self.path = step + self.path
        return self

    def explained(self, label: str) -> object:
        """The error for the user. `label` names the whole value."""
        if self.is_too_large:
            return OverflowError(f"{label}{self.path} does not fit in 64 bits.")
        actual = "None" if self.value is None else self.value.__class__.__name__
        return TypeError(f"{label}{self.path} must be {self.wanted}, not {actual}.")


@cython.cclass
class HeapConversion:
    """The state of converting one value. This base makes a tree, and so remembers nothing."""

    known: dict  # what has been converted, where objects are shared
    later: list  # instances that lie so deep that they are filled afterwards
    depth: cython.int
    state: object  # for custom shapes

    @cython.cfunc
    def adopt(self, made: pointer[Head], value: object) -> cython.int:
        """Take over a new object, which stands for this value."""
        made.count = OWNED
        return 0

    @cython.cfunc
    def mark(self) -> cython.Py_ssize_t:
        """For `go_back`."""
        return 0

    @cython.cfunc
    def go_back(
        self,
        mark: cython.Py_ssize_t,
        plan: ConversionPlan,  # noqa: F821
        words: pointer[int64_t],
    ) -> cython.int:
        """Undo an attempt to pack a value into these words."""
        plan.clear(words)
        return 0


@cython.cclass
class ConversionPlan:
    """How values of one shape are converted between Python objects and the heap's words."""

    shape = cython.declare(object, visibility="readonly")
    cls: object
    size: cython.int  # in words
    references: uint64_t  # of those words
    __weakref__: object

    def __init__(self, shape: object):
        words: tuple = shape.words
        self.shape, self.cls, self.size = shape, getattr(shape, "cls", None), len(words)
        self.references = shapes.references_in(words[:64])

    @cython.cfunc
    def link(self) -> cython.int:
        """Find the plans of its parts. One of those may lead back to it."""
        return 0

    @cython.cfunc
    def wanted(self) -> str:
        return self.cls.__name__

    @cython.cfunc
    @cython.exceptval(-1)
    def has_class(self, value: object) -> cython.int:
        """What a field gives out passes for the plain class by its `__class__`."""
        return type(value) is self.cls or value.__class__ is self.cls

    @cython.cfunc
    def pack(
        self, value: object, words: pointer[int64_t], conversion: HeapConversion
    ) -> cython.int:
        """The words are 0 at first. After an error, they lead to all that has been made."""
        raise NotImplementedError

    @cython.cfunc
    def unpack(self, words: pointer[int64_t], conversion: HeapConversion) -> object:
        raise NotImplementedError

    @cython.final
    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def clear(self, words: pointer[int64_t]) -> cython.void:
        """Free the tree of objects that the words own, and make them 0."""
        at: cython.int
        for at in range(self.size):
            if at < 64 and self.references >> at & 1:
                free_owned(cast(pointer[Head], words[at]))
            words[at] = 0

    @cython.final
    @cython.cfunc
    @cython.inline
    def check_class(self, value: object) -> cython.int:
        if type(value) is not self.cls and not self.has_class(value):
            raise ShapeMismatchError(self.wanted(), value)
        return 0


@cython.cfunc
def plan_of(shape: object) -> ConversionPlan:
    plan: ConversionPlan = plans.get(shape)
    if plan is None:
        plan = plans[shape] = plan_class(shape)(shape)
        try:
            plan.link()
        except BaseException:
            plans.clear()  # Others may lead to the unfinished one.
            raise
    return plan


@cython.cfunc
def whole_plan_of(shape: object) -> ConversionPlan:
    """A reload makes all descriptors anew, and may have given an enum other members."""
    global known_descriptor
    descriptor = DESCRIPTORS[enum.Enum]
    if descriptor is not known_descriptor or len(plans) > 4096:  # Shapes may come without end.
        known_descriptor = descriptor
        plans.clear()
    return plan_of(shape)


@cython.cfunc
def plan_class(shape: object) -> object:
    if isinstance(shape, shapes.CustomShape):
        return CustomPlan
    if type(shape) is shapes.NumberShape:
        return FloatPlan if issubclass(shape.cls, (float, np.floating)) else IntegerPlan
    return {
        shapes.EnumShape: EnumPlan,
        shapes.HandleShape: HandlePlan,
        shapes.ArrayShape: ArrayPlan,
        shapes.VectorShape: VectorPlan,
        shapes.ConstantShape: ConstantPlan,
        shapes.TupleShape: TuplePlan,
        shapes.UnionShape: UnionPlan,
        shapes.TextShape: TextPlan,
        shapes.ListShape: ListPlan,
        shapes.DictShape: DictPlan,
        shapes.SetShape: SetPlan,
        shapes.InstanceShape: InstancePlan,
    }[type(shape)]


@cython.final
@cython.cclass
class FloatPlan(ConversionPlan):
    @cython.cfunc
    def pack(
        self, value: object, words: pointer[int64_t], conversion: HeapConversion
    ) -> cython.int:
        self.check_class(value)
        cast(p_double, words)[0] = value
        return 0

    @cython.cfunc
    def unpack(self, words: pointer[int64_t], conversion: HeapConversion) -> object:
        value: object = cast(p_double, words)[0]
        return value if self.cls is float else self.cls(value)


@cython.final
@cython.cclass
class IntegerPlan(ConversionPlan):
    is_unsigned: cython.bint

    @cython.cfunc
    def link(self) -> cython.int:
        self.is_unsigned = issubclass(self.cls, np.unsignedinteger)
        return 0

    @cython.cfunc
    def pack(
        self, value: object, words: pointer[int64_t], conversion: HeapConversion
    ) -> cython.int:
        self.check_class(value)
        overflow: cython.int = 0
        whole = value if isinstance(value, int) else int(value)
        if self.is_unsigned:
            cast(pointer[uint64_t], words)[0] = whole
        else:
            words[0] = PyLong_AsLongLongAndOverflow(whole, address(overflow))
        if overflow:
            raise ShapeMismatchError(self.wanted(), value, True)
        return 0

    @cython.cfunc
    def unpack(self, words: pointer[int64_t], conversion: HeapConversion) -> object:
        if self.is_unsigned:
            return self.cls(cast(uint64_t, words[0]))
        return words[0] if self.cls is int else self.cls(words[0])


@cython.final
@cython.cclass
class EnumPlan(ConversionPlan):
    descriptor: object
    members: dict
    codes: dict  # by the ids of the members, whose own hash is slow

    @cython.cfunc
    def link(self) -> cython.int:
        self.descriptor = DESCRIPTORS[self.cls]
        self.members = self.descriptor.members
        self.codes = {id(member): code for code, member in self.members.items()}
        return 0

    @cython.cfunc
    def pack(
        self, value: object, words: pointer[int64_t], conversion: HeapConversion
    ) -> cython.int:
        self.check_class(value)
        code = self.codes.get(cast(size_t, cast(cython.p_void, value)))
        if code is None and self.descriptor.current(value) is not value:
            raise ShapeMismatchError(f"a member of {self.cls.__name__} as that is now", value)
        words[0] = self.descriptor.encode(value, "")[0] if code is None else code
        return 0

    @cython.cfunc
    def unpack(self, words: pointer[int64_t], conversion: HeapConversion) -> object:
        member = self.members.get(words[0])
        return self.descriptor.decode(words[0]) if member is None else member


@cython.final
@cython.cclass
class HandlePlan(ConversionPlan):
    @cython.cfunc
    def link(self) -> cython.int:
        self.cls = Handle
        return 0

    @cython.cfunc
    def pack(
        self, value: object, words: pointer[int64_t], conversion: HeapConversion
    ) -> cython.int:
        self.check_class(value)
        words[0] = value._id
        return 0

    @cython.cfunc
    def unpack(self, words: pointer[int64_t], conversion: HeapConversion) -> object:
        return Handle.from_id(words[0])


@cython.final
@cython.cclass
class ArrayPlan(ConversionPlan):
    @cython.cfunc
    def pack(
        self, value: object, words: pointer[int64_t], conversion: HeapConversion
    ) -> cython.int:
        self.check_class(value)
        is_in_rows: cython.bint = value.flags.c_contiguous and value.flags.aligned
        if not is_in_rows or value.dtype != self.shape.dtype or value.ndim != self.shape.ndim:
            raise ShapeMismatchError(f"an array of {self.shape.dtype} like the one before", value)
        at: cython.int
        for at, word in enumerate((id(value), value.ctypes.data, *value.shape)):
            words[at] = word
        return 0

    @cython.cfunc
    def unpack(self, words: pointer[int64_t], conversion: HeapConversion) -> object:
        return cast(object, cast(cython.p_void, words[0]))


@cython.final
@cython.cclass
class VectorPlan(ConversionPlan):
    names: tuple

    @cython.cfunc
    def link(self) -> cython.int:
        self.names = self.cls.__match_args__
        return 0

    @cython.cfunc
    def pack(
        self, value: object, words: pointer[int64_t], conversion: HeapConversion
    ) -> cython.int:
        self.check_class(value)
        at: cython.int
        for at in range(self.size):
            cast(p_double, words)[at] = getattr(value, self.names[at])
        return 0

    @cython.cfunc
    def unpack(self, words: pointer[int64_t], conversion: HeapConversion) -> object:
        value = new_instance_of(self.cls)
        at: cython.int
        for at in range(self.size):
            PyObject_GenericSetAttr(value, self.names[at], cast(p_double, words)[at])
        return value


@cython.final
@cython.cclass
class ConstantPlan(ConversionPlan):
    value: object

    @cython.cfunc
    def link(self) -> cython.int:
        self.value = self.shape.value
        return 0

    @cython.cfunc
    def wanted(self) -> str:
        return repr(self.value)

    @cython.cfunc
    @cython.exceptval(-1)
    def has_class(self, value: object) -> cython.int:
        return value is self.value

    @cython.cfunc
    def pack(
        self, value: object, words: pointer[int64_t], conversion: HeapConversion
    ) -> cython.int:
        return self.check_class(value)

    @cython.cfunc
    def unpack(self, words: pointer[int64_t], conversion: HeapConversion) -> object:
        return self.value


@cython.final
@cython.cclass
class CustomPlan(ConversionPlan):
    @cython.cfunc
    @cython.exceptval(-1)
    def has_class(self, value: object) -> cython.int:
        return self.shape.fits(value)

    @cython.cfunc
    def pack(
        self, value: object, words: pointer[int64_t], conversion: HeapConversion
    ) -> cython.int:
        if not self.has_class(value):
            raise ShapeMismatchError(self.wanted(), value)
        made = self.shape.to_words(value, conversion.state)
        at: cython.int
        for at in range(self.size):
            words[at] = made[at]
        return 0

    @cython.cfunc
    def unpack(self, words: pointer[int64_t], conversion: HeapConversion) -> object:
        at: cython.int
        return self.shape.from_words([words[at] for at in range(self.size)], conversion.state)


@cython.final
@cython.cclass
class TextPlan(ConversionPlan):
    @cython.cfunc
    def link(self) -> cython.int:
        self.cls = str
        return 0

    @cython.cfunc
    def pack(
        self, value: object, words: pointer[int64_t], conversion: HeapConversion
    ) -> cython.int:
        self.check_class(value)
        if len(cast(str, value)) <= LONGEST_IMMORTAL and PyUnicode_CHECK_INTERNED(value):
            words[0] = immortal_text(value)
            return 0
        text: pointer[Text] = text_of(value)
        text.hash, words[0] = hash(value), cast(int64_t, text)
        return conversion.adopt(address(text.head), value)

    @cython.cfunc
    def unpack(self, words: pointer[int64_t], conversion: HeapConversion) -> object:
        return str_of(cast(pointer[Text], words[0]))


@cython.final
@cython.cclass
class TuplePlan(ConversionPlan):
    items: tuple

    @cython.cfunc
    def link(self) -> cython.int:
        self.items = tuple([plan_of(each) for each in self.shape.items])
        return 0

    @cython.cfunc
    def wanted(self) -> str:
        return f"a tuple of {len(self.items)} items" if self.cls is tuple else self.cls.__name__

    @cython.cfunc
    @cython.exceptval(-1)
    def has_class(self, value: object) -> cython.int:
        return type(value) is self.cls and len(value) == len(self.items)

    @cython.cfunc
    def pack(
        self, value: object, words: pointer[int64_t], conversion: HeapConversion
    ) -> cython.int:
        if not self.has_class(value):
            raise ShapeMismatchError(self.wanted(), value)
        at: cython.Py_ssize_t = 0
        try:
            for at in range(len(self.items)):
                plan: ConversionPlan = cast(ConversionPlan, self.items[at])
                plan.pack(cast(tuple, value)[at], words, conversion)
                words += plan.size
        except ShapeMismatchError as mismatch:
            raise mismatch.inside(f"[{at}]") from None
        return 0

    @cython.cfunc
    def unpack(self, words: pointer[int64_t], conversion: HeapConversion) -> object:
        values: list = []
        for plan in self.items:
            values.append(cast(ConversionPlan, plan).unpack(words, conversion))
            words += cast(ConversionPlan, plan).size
        return tuple(values) if self.cls is tuple else new_tuple_of(self.cls, values)


@cython.final
@cython.cclass
class UnionPlan(ConversionPlan):
    members: tuple

    @cython.cfunc
    def link(self) -> cython.int:
        self.members = tuple([plan_of(each) for each in self.shape.members])
        return 0

    @cython.cfunc
    def wanted(self) -> str:
        names: list = [cast(ConversionPlan, each).wanted() for each in self.members]
        return " or ".join(sorted(names, key="None".__eq__)) or "absent"

    @cython.cfunc
    def pack(
        self, value: object, words: pointer[int64_t], conversion: HeapConversion
    ) -> cython.int:
        first = None
        own: pointer[int64_t] = words + 1
        at: cython.Py_ssize_t
        for at in range(len(self.members)):
            plan: ConversionPlan = cast(ConversionPlan, self.members[at])
            if plan.has_class(value):
                mark: cython.Py_ssize_t = conversion.mark()
                try:
                    words[0] = at
                    return plan.pack(value, own, conversion)
                except ShapeMismatchError as mismatch:
                    first = first or mismatch
                    conversion.go_back(mark, plan, own)
            own += plan.size
        raise first or ShapeMismatchError(self.wanted(), value)

    @cython.cfunc
    def unpack(self, words: pointer[int64_t], conversion: HeapConversion) -> object:
        return self.member_at(words[0]).unpack(self.words_of_member(words), conversion)

    @cython.cfunc
    @cython.inline
    def member_at(self, position: int64_t) -> ConversionPlan:
        return cast(ConversionPlan, self.members[position])

    @cython.cfunc
    @cython.exceptval(check=False)
    def words_of_member(self, words: pointer[int64_t]) -> pointer[int64_t]:
        own: pointer[int64_t] = words + 1
        at: int64_t
        for at in range(words[0]):
            own += cast(ConversionPlan, self.members[at]).size
        return own
