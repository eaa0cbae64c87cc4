"""Copying a set with its hash table, on which its order and all its later orders depend.

Python has no call for that, so this reads and writes the fields of `PySetObject`.
"""

from cpython.mem cimport PyMem_Calloc
from cpython.object cimport PyObject, PyObject_Hash
from cpython.ref cimport Py_INCREF


cdef extern from "Python.h":
    ctypedef struct setentry:
        PyObject* key
        Py_hash_t hash

    ctypedef struct PySetObject:
        Py_ssize_t fill, used, mask, finger
        setentry* table

    enum: PySet_MINSIZE
    bint PyAnySet_Check(object)
    object PySet_New(PyObject*)
    object PyFrozenSet_New(PyObject*)


cdef Py_UCS4 EMPTY = ".", ITEM = "o", REMOVED = "x"


cdef PySetObject* fields_of(object value) except NULL:
    if not PyAnySet_Check(value):
        raise TypeError(f"A set is needed, not {type(value).__name__}.")
    return <PySetObject*>value


cdef PyObject* find_dummy() except? NULL:
    """The key that CPython leaves in the slot of a removed item."""
    emptied = {0}
    emptied.remove(0)
    return fields_of(emptied).table[0].key


cdef PyObject* dummy = find_dummy()


cdef object new_like(object kind):
    return PyFrozenSet_New(NULL) if kind is frozenset else PySet_New(NULL)


cdef int make_room(PySetObject* empty, Py_ssize_t size, Py_ssize_t finger) except -1:
    if empty.fill or empty.mask != PySet_MINSIZE - 1:
        raise RuntimeError("A set has changed while it was being copied.")
    if size > PySet_MINSIZE:
        table = <setentry*>PyMem_Calloc(size, sizeof(setentry))
        if table == NULL:
            raise MemoryError
        empty.table, empty.mask = table, size - 1
    empty.finger = finger
    return 0


cdef int copy_table(PySetObject* target, PySetObject* source) except -1:
    make_room(target, source.mask + 1, source.finger)
    for at in range(source.mask + 1):
        target.table[at] = source.table[at]
        if source.table[at].key != NULL and source.table[at].key != dummy:
            Py_INCREF(<object>source.table[at].key)
    target.fill, target.used = source.fill, source.used
    return 0


def assign(target, source):
    """Make a set just like another, with the very same items."""
    if target is not source:
        set.clear(target)
        copy_table(fields_of(target), fields_of(source))


def layout_of(value):
    """A character for each slot of its table, and the slot at which `pop` looks next."""
    cdef PySetObject* fields = fields_of(value)
    slots = bytearray(fields.mask + 1)
    for at in range(len(slots)):
        key = fields.table[at].key
        slots[at] = <int>(EMPTY if key == NULL else REMOVED if key == dummy else ITEM)
    return slots.decode(), fields.finger


def laid_out(kind, list items, str slots, Py_ssize_t finger):
    """A set or a frozenset of the items, with this layout if their hashes fit it."""
    cdef Py_ssize_t size = len(slots), at = 0, taken = 0
    usual = kind(items)
    count, removed = slots.count(ITEM), slots.count(REMOVED)
    is_table = size >= PySet_MINSIZE and not size & (size - 1) and 3 * (count + removed) <= 2 * size
    if not (is_table and len(usual) == len(items) == count):
        return usual
    hashes = [PyObject_Hash(item) for item in items]
    made = new_like(kind)
    cdef PySetObject* fields = fields_of(made)
    make_room(fields, size, finger)
    for slot in slots:
        if slot == REMOVED:
            fields.table[at] = setentry(dummy, -1)
        elif slot == ITEM:
            item = items[taken]
            Py_INCREF(item)
            fields.table[at] = setentry(<PyObject*>item, hashes[taken])
            fields.used = taken = taken + 1
        fields.fill += fields.table[at].key != NULL
        at += 1
    return made if all(item in made for item in items) else usual


def copy_with(value, list copies):
    """A copy of a set or a frozenset, with these in the places of its items."""
    cdef Py_ssize_t at = 0
    kind = frozenset if isinstance(value, frozenset) else set
    for item in value:
        if item is not copies[at]:
            return laid_out(kind, copies, *layout_of(value))
        at += 1
    made = new_like(kind)
    copy_table(fields_of(made), fields_of(value))
    return made
