"""Whole values as words, for the constants, arguments and results of compiled code."""

import gc
from types import MappingProxyType

import cython
from cython import NULL, cast, p_void, pointer, size_t
from cython.cimports.covey.ecs.heap.core.layout import OWNED, TEXT, Head, List, Object
from cython.cimports.libc.stdint import int64_t
from cython.cimports.libc.stdlib import calloc, free
from cython.cimports.libc.string import memset

if not cython.compiled:
    from .lists import grow_list, new_list
    from .object_plans import InstancePlan
    from .objects import free_owned
    from .plans import ConversionPlan, HeapConversion, ShapeMismatchError, whole_plan_of


@cython.final
@cython.cclass
class SharingConversion(HeapConversion):
    """It converts each object once. It owns all that it makes, since those form no tree."""

    made: pointer[List]

    def __cinit__(self):
        self.known, self.later = {}, []
        self.made = new_list(1, 0, 8)
        if self.made == NULL:
            raise MemoryError()

    def __dealloc__(self):
        at: int64_t
        for at in range(0 if self.made == NULL else self.made.length):
            free_alone(cast(pointer[Head], self.made.elements[at]))
        free_owned(cast(pointer[Head], self.made))

    @cython.cfunc
    def adopt(self, made: pointer[Head], value: object) -> cython.int:
        if self.made.length == self.made.capacity and not grow_list(self.made, 1):
            free_alone(made)
            raise MemoryError()
        self.made.elements[self.made.length] = cast(int64_t, made)
        self.made.length += 1
        made.count = OWNED
        if made.form != TEXT:
            cast(pointer[Object], made).twin = cast(p_void, value)
        return 0

    @cython.cfunc
    def mark(self) -> cython.Py_ssize_t:
        return len(self.known)

    @cython.cfunc
    def go_back(
        self, mark: cython.Py_ssize_t, plan: ConversionPlan, words: pointer[int64_t]
    ) -> cython.int:
        dropped: set = {self.known.popitem()[1][0] for _ in range(len(self.known) - mark)}
        while self.later and self.later[-1][2] in dropped:
            self.later.pop()
        memset(words, 0, 8 * plan.size)
        return 0


@cython.cfunc
@cython.exceptval(check=False)
def free_alone(head: pointer[Head]) -> cython.void:
    if head.form != TEXT:
        cast(pointer[Object], head).references = 0
    free_owned(head)


@cython.final
@cython.cclass
class Packed:
    """The words of a value. It owns their objects, and keeps alive those that `twin` names."""

    plan: ConversionPlan
    words: pointer[int64_t]
    conversion: SharingConversion
    all_stores: set

    def __cinit__(
        self, shape: object, value: object, label: str = "The value", state: object = None
    ):
        self.plan, self.conversion = whole_plan_of(shape), SharingConversion()
        self.conversion.state = state
        self.words = cast(pointer[int64_t], calloc(self.plan.size + 1, 8))
        if self.words == NULL:
            raise MemoryError()
        plan: InstancePlan
        made: int64_t
        try:
            self.plan.pack(value, self.words, self.conversion)
            while self.conversion.later:
                plan, value, made = self.conversion.later.pop()
                label = f"A {plan.wanted()}"
                plan.fill(value, cast(pointer[Object], made), self.conversion)
        except ShapeMismatchError as mismatch:
            raise mismatch.explained(label) from None

    def __dealloc__(self):
        free(self.words)

    @property
    def address(self) -> int:
        """That of the first word."""
        return cast(size_t, self.words)

    def value(self) -> object:
        """A new value of the words as they are now."""
        return unpacked(self.plan, self.words, self.conversion.state)

    @cython.cfunc
    def stores(self) -> set:
        """Those of all that it has copied."""
        if self.all_stores is None:
            originals = self.conversion.known.values()
            self.all_stores = {each for _, value in originals for each in stores_of(value)}
        return self.all_stores


@cython.cfunc
def stores_of(value: object) -> tuple:
    """The ids of the objects in which it keeps its contents."""
    if type(value) is MappingProxyType:
        return (id(gc.get_referents(value)[0]),)
    if isinstance(value, (list, tuple, dict, set)) or not hasattr(value, "__dict__"):
        return (id(value),)
    return (id(value), id(value.__dict__))


def unpack(shape: object, start: size_t, state: object = None) -> object:
    """A new value of the words at this address. What they share stays shared."""
    return unpacked(whole_plan_of(shape), cast(pointer[int64_t], start), state)


@cython.cfunc
def unpacked(whole: ConversionPlan, words: pointer[int64_t], state: object) -> object:
    conversion: HeapConversion = reading(state)
    value = whole.unpack(words, conversion)
    finish(conversion)
    return value


@cython.cfunc
def reading(state: object) -> HeapConversion:
    conversion: HeapConversion = HeapConversion()
    conversion.known, conversion.later, conversion.state = {}, [], state
    return conversion


@cython.cfunc
def finish(conversion: HeapConversion) -> cython.int:
    plan: InstancePlan
    source: int64_t
    while conversion.later:
        plan, instance, source = conversion.later.pop()
        plan.restore(instance, cast(pointer[Object], source), conversion)
    return 0
