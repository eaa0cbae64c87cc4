"""Memory for dicts and sets. Nothing here compares keys: each entry has its key's hash."""

import cython
from cython import NULL, address, cast, pointer, sizeof
from cython.cimports.covey.ecs.heap.core.layout import DICT, SET, Table, first_slot
from cython.cimports.libc.stdint import INT32_MAX, INT64_MAX, int32_t, int64_t, uint64_t
from cython.cimports.libc.stdlib import calloc, free, malloc
from cython.cimports.libc.string import memcpy, memmove, memset

if not cython.compiled:
    from .lists import is_too_large, move_elements, new_empty

SMALLEST_SET = cython.declare(int64_t, 8)
LINEAR_PROBES = cython.declare(int64_t, 9)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def new_table(
    form: int32_t, stride: int64_t, references: uint64_t, capacity: int64_t, slots: int64_t
) -> pointer[Table]:
    index: pointer[int32_t] = cast(pointer[int32_t], malloc(4 * slots))
    if index == NULL:
        return NULL
    made = cast(pointer[Table], new_empty(form, sizeof(Table), stride, references, capacity))
    if made == NULL:
        free(index)
        return NULL
    memset(index, 0, 4 * slots)
    made.size = made.fill = made.finger = 0
    made.index, made.mask = index, slots - 1
    return made


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def slots_for(capacity: int64_t) -> int64_t:
    slots: int64_t = 8
    while slots < 2 * capacity:
        slots *= 2
    return slots


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def new_dict(stride: int64_t, references: uint64_t, capacity: int64_t) -> pointer[Table]:
    """It takes entries while `fill` is below the capacity, and then needs `grow_dict`."""
    if not 0 <= capacity <= INT32_MAX // 2:
        return NULL
    return new_table(DICT, stride, references, capacity, slots_for(capacity))


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def index_entry(table: pointer[Table], first_word: int64_t, position: int64_t) -> cython.void:
    slot: int64_t = first_slot(first_word, table.mask)
    while table.index[slot]:
        slot = (slot + 1) & table.mask
    table.index[slot] = cast(int32_t, position + 1)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def grow_dict(table: pointer[Table]) -> int64_t:
    """Close its holes, and make room for at least as many entries again. 0 is a failure."""
    slots: int64_t = slots_for(2 * table.size)
    stride: int64_t = table.list.base.head.stride
    index = cast(pointer[int32_t], NULL if slots > INT32_MAX else calloc(slots, 4))
    capacity: int64_t = max(slots // 2, table.list.length)
    if index == NULL or not move_elements(address(table.list), 0, capacity):
        free(index)
        return 0
    free(table.index)
    table.index, table.mask, table.list.capacity = index, slots - 1, slots // 2
    kept: int64_t = 0
    position: int64_t
    for position in range(table.list.length):
        entry: pointer[int64_t] = table.list.elements + position * stride
        if entry[0]:
            index_entry(table, entry[0], kept)
            if kept != position:
                memmove(table.list.elements + kept * stride, entry, 8 * stride)
                table.list.written_from, table.list.written_to = 0, INT64_MAX
            kept += 1
    table.list.length = table.fill = kept
    return 1


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def add_entry(table: pointer[Table], first_word: int64_t) -> pointer[int64_t]:
    """A new entry at the end of a dict, for a key that it lacks. Its other words are 0."""
    if table.fill >= table.list.capacity and not grow_dict(table):
        return NULL
    stride: int64_t = table.list.base.head.stride
    entry: pointer[int64_t] = table.list.elements + table.list.length * stride
    memset(entry, 0, 8 * stride)
    entry[0] = first_word
    index_entry(table, first_word, table.list.length)
    table.list.length += 1
    table.list.version += 1
    table.size += 1
    table.fill += 1
    return entry


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def new_set(stride: int64_t, references: uint64_t, slots: int64_t) -> pointer[Table]:
    """`slots` is a power of 2, from 8 up."""
    made: pointer[Table] = new_table(SET, stride, references, slots, slots)
    if made != NULL:
        made.list.length = slots
        memset(made.list.elements, 0, 8 * stride * slots)
    return made


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def free_slot(table: pointer[Table], first_word: int64_t) -> int64_t:
    """Where CPython puts a new key in a set from which none has been removed."""
    perturbation: uint64_t = cast(uint64_t, first_word) - 1
    mask: uint64_t = table.mask
    start: uint64_t = perturbation & mask
    slot: uint64_t
    while True:
        last: uint64_t = start + LINEAR_PROBES if start + LINEAR_PROBES <= mask else start
        for slot in range(start, last + 1):
            if table.list.elements[slot * table.list.base.head.stride] == 0:
                return slot
        perturbation >>= 5
        start = (start * 5 + 1 + perturbation) & mask


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def resize_set(table: pointer[Table], beyond: int64_t) -> int64_t:
    """Give it the smallest table that has more slots than `beyond`. 0 is a failure."""
    slots: int64_t = SMALLEST_SET
    stride: int64_t = table.list.base.head.stride
    if is_too_large(stride, beyond):
        return 0
    while slots <= beyond:
        slots *= 2
    if slots == SMALLEST_SET == table.list.length and table.fill == table.size:
        return 1
    block: pointer[int64_t] = cast(pointer[int64_t], calloc(slots, 8 * stride))
    index: pointer[int32_t] = cast(pointer[int32_t], calloc(slots, 4))
    if block == NULL or index == NULL:
        free(block)
        free(index)
        return 0
    old: Table = table[0]
    table.list.block = table.list.elements = block
    table.list.length = table.list.capacity = slots
    table.index, table.mask, table.fill = index, slots - 1, table.size
    position: int64_t
    for position in range(old.list.length):
        entry: pointer[int64_t] = old.list.elements + position * stride
        if entry[0]:
            memcpy(block + free_slot(table, entry[0]) * stride, entry, 8 * stride)
    free(old.list.block)
    free(old.index)
    return 1


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def copy_of_table(table: pointer[Table]) -> pointer[Table]:
    """The same words in the same places. The references in them are not counted."""
    head = address(table.list.base.head)
    made: pointer[Table] = new_table(
        head.form, head.stride, table.list.base.references, table.list.capacity, table.mask + 1
    )
    if made != NULL:
        made.list.length, made.size, made.fill = table.list.length, table.size, table.fill
        made.finger = table.finger
        memcpy(made.list.elements, table.list.elements, 8 * head.stride * table.list.length)
        # The index of a dict still leads to the entries that were popped from its end.
        popped: int64_t = max(table.fill - table.list.length, 0)
        memset(made.list.elements + head.stride * table.list.length, 0, 8 * head.stride * popped)
        memcpy(made.index, table.index, 4 * (table.mask + 1))
    return made
