"""Whole values as words, for the constants, arguments and results of compiled code."""

import cython
from cython import NULL, cast, p_void, pointer, size_t
from cython.cimports.covey.ecs.heap.core.layout import (
    INSTANCE,
    LIST,
    OWNED,
    SET,
    TEXT,
    Head,
    List,
    Object,
    Table,
)
from cython.cimports.libc.stdint import int64_t
from cython.cimports.libc.stdlib import calloc, free
from cython.cimports.libc.string import memset

if not cython.compiled:
    from .lists import grow_list, new_list
    from .node_plans import mirror_of
    from .object_plans import InstancePlan, ObjectPlan
    from .objects import free_all, free_owned, let_go_of_parts
    from .plans import Conversion, MisfitError, Plan, whole_plan_of


@cython.final
@cython.cclass
class SharingConversion(Conversion):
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
    def go_back(self, mark: cython.Py_ssize_t, plan: Plan, words: pointer[int64_t]) -> cython.int:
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

    plan: Plan
    words: pointer[int64_t]
    conversion: SharingConversion
    lent: list  # for each object: its plan, its address, its original and its first contents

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
        except MisfitError as misfit:
            raise misfit.explained(label) from None

    def __dealloc__(self):
        free(self.words)

    @property
    def address(self) -> int:
        """That of the first word."""
        return cast(size_t, self.words)

    def value(self) -> object:
        """A new value of the words as they are now."""
        return unpacked(self.plan, self.words, self.conversion.state)

    def lend(self) -> object:
        """Call this before a kernel may change the objects. Returns any that is a field's own."""
        self.lent = []
        made: int64_t
        for (_, plan), (made, value) in self.conversion.known.items():
            if mirror_of(value) is not None:
                return value
            self.lent.append((plan, made, value, contents_of(cast(pointer[Object], made))))
        return None

    def write_back(self, state: object) -> None:
        """Give each original the contents that its object has now."""
        conversion: Conversion = reading(state)
        conversion.known = {made: value for _, made, value, _ in self.lent}
        copies: dict = {}
        changed: list = []
        at: int64_t
        for plan, at, value, before in self.lent:
            copies[id(value)] = id(value) in copies
            if contents_of(cast(pointer[Object], at)) != before:
                changed.append((plan, at, value))
        for plan, at, value in changed:
            refill(value, plan, cast(pointer[Object], at), conversion)
        finish(conversion)
        for _, _, value in changed:
            if copies[id(value)]:
                raise ValueError(
                    f"Compiled code has changed a {type(value).__name__} that is held in two "
                    "places with items of different types, and has a copy for each. Keep it in one."
                )

    def end_loan(self) -> None:
        """Let go of what the kernel has put in the objects."""
        at: int64_t
        for _, at, _, _ in self.lent:
            free_all(let_go_of_parts(cast(pointer[Head], at), False, NULL), False)
        self.lent = []


@cython.cfunc
def contents_of(source: pointer[Object]) -> object:
    size: int64_t = 8 * source.head.stride
    if source.head.form == INSTANCE:
        return cast(cython.p_char, source + 1)[:size]
    items: pointer[List] = cast(pointer[List], source)
    elements: bytes = cast(cython.p_char, items.elements)[: size * items.length]
    table: pointer[Table] = cast(pointer[Table], source)
    return (elements, table.fill, table.finger) if source.head.form == SET else elements


@cython.cfunc
def refill(
    original: object, plan: ObjectPlan, source: pointer[Object], conversion: Conversion
) -> cython.int:
    if source.head.form == INSTANCE:
        return cast(InstancePlan, plan).restore(original, source, conversion)
    now = plan.rebuild(source, conversion)
    if now is not original:  # A set is rebuilt in place.
        original.clear()
        (original.extend if source.head.form == LIST else original.update)(now)
    return 0


def unpack(shape: object, start: size_t, state: object = None) -> object:
    """A new value of the words at this address. What they share stays shared."""
    return unpacked(whole_plan_of(shape), cast(pointer[int64_t], start), state)


@cython.cfunc
def unpacked(whole: Plan, words: pointer[int64_t], state: object) -> object:
    conversion: Conversion = reading(state)
    value = whole.unpack(words, conversion)
    finish(conversion)
    return value


@cython.cfunc
def reading(state: object) -> Conversion:
    conversion: Conversion = Conversion()
    conversion.known, conversion.later, conversion.state = {}, [], state
    return conversion


@cython.cfunc
def finish(conversion: Conversion) -> cython.int:
    plan: InstancePlan
    source: int64_t
    while conversion.later:
        plan, instance, source = conversion.later.pop()
        plan.restore(instance, cast(pointer[Object], source), conversion)
    return 0
