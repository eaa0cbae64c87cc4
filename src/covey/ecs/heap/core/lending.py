"""Packed objects that a kernel may change, and giving those changes to their originals."""

from collections import deque

import cython
from cython import NULL, cast, p_char, pointer
from cython.cimports.covey.ecs.heap.core.layout import (
    DICT,
    INSTANCE,
    LIST,
    TWINNED,
    Head,
    List,
    Object,
    Table,
)
from cython.cimports.libc.stdint import int64_t
from cython.cimports.libc.string import memcmp

if not cython.compiled:
    from .node_plans import mirror_of
    from .object_plans import DictPlan, InstancePlan, ListPlan, ObjectPlan
    from .objects import free_all, let_go_of_parts
    from .packed import Packed, finish, reading, stores_of
    from .plans import HeapConversion


@cython.final
@cython.cclass
class LentObject:
    plan: ObjectPlan
    made: pointer[Object]
    original: object
    before: bytes  # its elements
    fill: int64_t  # These two can be all that changes in a set.
    finger: int64_t


@cython.final
@cython.cclass
class Lending:
    """An object of which a kernel has a second copy, here or among `others`, becomes TWINNED."""

    packed: Packed
    objects: list
    is_written: cython.bint  # The originals then no longer have what they had before the run.
    field_part = cython.declare(object, visibility="readonly")  # one that a field owns, if any

    def __cinit__(self, packed: Packed, others: list):
        self.packed, self.objects = packed, []
        first: dict = {}
        lent: LentObject
        for (_, plan), (place, value) in packed.conversion.known.items():
            lent = LentObject.__new__(LentObject)
            lent.plan, lent.made, lent.original = (
                plan,
                cast(pointer[Object], cast(int64_t, place)),
                value,
            )
            lent.before = cast(p_char, words_in(lent.made))[: 8 * word_count(lent.made)]
            if lent.made.head.form > DICT:
                table: pointer[Table] = cast(pointer[Table], lent.made)
                lent.fill, lent.finger = table.fill, table.finger
            self.objects.append(lent)
            if mirror_of(value) is not None:
                self.field_part = value
            for store in stores_of(value):
                earlier: LentObject = first.setdefault(store, lent)
                if earlier is not lent:
                    earlier.made.head.count = lent.made.head.count = TWINNED
                for other in others:
                    if store in cast(Packed, other).stores():
                        lent.made.head.count = TWINNED

    def write_back(self, state: object) -> None:
        """It changes no more than the kernel did, since a loop may be waiting in a container."""
        conversion: HeapConversion = reading(state)
        lent: LentObject
        for lent in self.objects:
            conversion.known[cast(int64_t, lent.made)] = lent.original
        for lent in self.objects:
            if not has_changed(lent):
                continue
            if lent.made.head.form == INSTANCE:
                cast(InstancePlan, lent.plan).restore(lent.original, lent.made, conversion)
            elif lent.made.head.form == LIST:
                edit_list(lent, conversion)
            elif lent.made.head.form != DICT:
                lent.plan.rebuild(lent.made, conversion)  # It assigns to the set that it knows.
            elif self.is_written or not edit_dict(lent, conversion):
                entries = lent.plan.rebuild(lent.made, conversion)
                lent.original.clear()
                lent.original.update(entries)
        finish(conversion)
        self.is_written = True

    def end(self) -> None:
        """Let go of what the kernel has put in the objects."""
        lent: LentObject
        for lent in self.objects:
            free_all(let_go_of_parts(cast(pointer[Head], lent.made), False, NULL), False)
        self.objects = []


@cython.cfunc
@cython.exceptval(check=False)
def words_in(source: pointer[Object]) -> pointer[int64_t]:
    if source.head.form == INSTANCE:
        return cast(pointer[int64_t], source + 1)
    return cast(pointer[List], source).elements


@cython.cfunc
@cython.exceptval(check=False)
def word_count(source: pointer[Object]) -> int64_t:
    count: int64_t = 1 if source.head.form == INSTANCE else cast(pointer[List], source).length
    return count * source.head.stride


@cython.cfunc
def is_as_before(lent: LentObject, start: int64_t, count: int64_t) -> cython.bint:
    """Whether so many words were there, and are the same."""
    is_there: cython.bint = 8 * (start + count) <= len(lent.before)
    before: p_char = lent.before
    return is_there and memcmp(before + 8 * start, words_in(lent.made) + start, 8 * count) == 0


@cython.cfunc
def has_changed(lent: LentObject) -> cython.bint:
    count: int64_t = word_count(lent.made)
    if 8 * count != len(lent.before) or not is_as_before(lent, 0, count):
        return True
    table: pointer[Table] = cast(pointer[Table], lent.made)
    if lent.made.head.form == LIST:  # Its items may take no words.
        return table.list.length != len(lent.original)
    return lent.made.head.form > DICT and (table.fill != lent.fill or table.finger != lent.finger)


@cython.cfunc
def edit_list(lent: LentObject, conversion: HeapConversion) -> cython.int:
    plan: ListPlan = cast(ListPlan, lent.plan)
    items: pointer[List] = cast(pointer[List], lent.made)
    original = lent.original
    if plan.cls is deque and items.version:
        original.clear()
    while len(original) > items.length:
        original.pop()
    kept: int64_t = len(original)
    at: int64_t
    for at in range(items.length):
        if at >= kept:
            original.append(plan.item.unpack(items.elements + at * plan.stride, conversion))
        elif not is_as_before(lent, at * plan.stride, plan.stride):
            original[at] = plan.item.unpack(items.elements + at * plan.stride, conversion)
    return 0


@cython.cfunc
def edit_dict(lent: LentObject, conversion: HeapConversion) -> cython.bint:
    """False if entries have moved."""
    plan: DictPlan = cast(DictPlan, lent.plan)
    entries: pointer[List] = cast(pointer[List], lent.made)
    before: pointer[int64_t] = cast(pointer[int64_t], cast(p_char, lent.before))
    count: int64_t = len(lent.before) // (8 * plan.stride)
    at: int64_t
    for at in range(max(count, entries.length)):
        start: int64_t = at * plan.stride
        if at >= entries.length or entries.elements[start] == 0:
            if at < count:
                del lent.original[plan.key.unpack(before + start + 1, conversion)]
        elif not is_as_before(lent, start, plan.stride):
            if at < count and not is_as_before(lent, start, 1 + plan.key.size):
                return False
            entry: pointer[int64_t] = entries.elements + start + 1
            key = plan.key.unpack(entry, conversion)
            lent.original[key] = plan.value.unpack(entry + plan.key.size, conversion)
    return True
