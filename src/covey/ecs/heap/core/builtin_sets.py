"""Copying a built-in set with its hash table, on which its order and all its later orders depend.

Python has no call for that, so this reads and writes the fields of `PySetObject`. A *layout* has a
character for each slot: "." is empty, "o" has an item, and "x" had one that was removed.
"""

import cython
from cython import NULL, cast, pointer
from cython.cimports.covey.ecs.heap.core.cpython import (
    PyAnySet_Check,
    PySet_MINSIZE,
    PySetObject,
    new_frozenset,
    setentry,
)
from cython.cimports.cpython.mem import PyMem_Calloc
from cython.cimports.cpython.object import PyObject
from cython.cimports.cpython.ref import Py_INCREF


@cython.cfunc
@cython.exceptval(check=True)
def set_struct(value: object) -> pointer[PySetObject]:
    if not PyAnySet_Check(value):
        raise TypeError(f"A set is needed, not {type(value).__name__}.")
    return cast(pointer[PySetObject], value)


@cython.cfunc
def find_removed_key() -> pointer[PyObject]:
    """The key that CPython leaves in the slot of a removed item."""
    emptied = {0}
    emptied.remove(0)
    return set_struct(emptied).table[0].key


removed_key = cython.declare(pointer[PyObject], find_removed_key())


@cython.cfunc
def allocate_slots(
    empty: pointer[PySetObject], size: cython.Py_ssize_t, finger: cython.Py_ssize_t
) -> cython.int:
    if empty.fill or empty.mask != PySet_MINSIZE - 1:
        raise RuntimeError("A set has changed while it was being copied.")
    if size > PySet_MINSIZE:
        table = cast(pointer[setentry], PyMem_Calloc(size, cython.sizeof(setentry)))
        if table == NULL:
            raise MemoryError
        empty.table, empty.mask = table, size - 1
    empty.finger = finger
    return 0


@cython.cfunc
def copy_slots(target: pointer[PySetObject], source: pointer[PySetObject]) -> cython.int:
    allocate_slots(target, source.mask + 1, source.finger)
    at: cython.Py_ssize_t
    for at in range(source.mask + 1):
        target.table[at] = source.table[at]
        if source.table[at].key != NULL and source.table[at].key != removed_key:
            Py_INCREF(cast(object, source.table[at].key))
    target.fill, target.used = source.fill, source.used
    return 0


def assign_set(target, source):
    """Make a set just like another, with the very same items."""
    if target is not source:
        set.clear(target)
        copy_slots(set_struct(target), set_struct(source))


def set_layout(value):
    """Return the layout of a set, and the slot at which its `pop` looks next."""
    fields: pointer[PySetObject] = set_struct(value)
    slots: bytearray = bytearray(fields.mask + 1)
    at: cython.Py_ssize_t
    for at in range(len(slots)):
        key: pointer[PyObject] = fields.table[at].key
        slots[at] = ord(".") if key == NULL else ord("x") if key == removed_key else ord("o")
    return slots.decode(), fields.finger


def set_with_layout(kind, items: list, slots: str, finger: cython.Py_ssize_t):
    """Return a set or a frozenset of the items, with this layout if their hashes fit it."""
    size: cython.Py_ssize_t = len(slots)
    usual = kind(items)
    count, removed = slots.count("o"), slots.count("x")
    is_table = size >= PySet_MINSIZE and not size & (size - 1) and 3 * (count + removed) <= 2 * size
    if not (is_table and len(usual) == len(items) == count):
        return usual
    hashes = [hash(item) for item in items]
    made = new_frozenset(NULL) if kind is frozenset else set()
    fields: pointer[PySetObject] = set_struct(made)
    allocate_slots(fields, size, finger)
    at: cython.Py_ssize_t
    for at in range(size):
        if slots[at] == "x":
            fields.table[at] = setentry(removed_key, -1)
        elif slots[at] == "o":
            item = items[fields.used]
            Py_INCREF(item)
            fields.table[at] = setentry(cast(pointer[PyObject], item), hashes[fields.used])
            fields.used += 1
        fields.fill += fields.table[at].key != NULL
    return made if all(item in made for item in items) else usual


def copy_set(value, copies: list):
    """Return a copy of a set or a frozenset, with these in the places of its items."""
    kind = frozenset if isinstance(value, frozenset) else set
    at: cython.Py_ssize_t
    for at, item in enumerate(value):
        if item is not copies[at]:
            return set_with_layout(kind, copies, *set_layout(value))
    made = new_frozenset(NULL) if kind is frozenset else set()
    copy_slots(set_struct(made), set_struct(value))
    return made
