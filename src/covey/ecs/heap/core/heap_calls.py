"""Making `heapq` write to a field's list as the list's own methods do.

Its functions go past the methods of a subclass, and a game may have imported them before Covey. So
the function objects themselves are pointed at these, which pass any other list straight on.
"""

import heapq

import cython
from cython import NULL, address, cast, p_void, pointer
from cython.cimports.covey.ecs.heap.core.cpython import (
    METH_FASTCALL,
    METH_O,
    BuiltinFunction,
    MethodTable,
    builtin_of,
    call_with_array,
)
from cython.cimports.cpython.object import PyObject

if not cython.compiled:
    from .list_nodes import FieldList
    from .mirrors import MirrorLink, for_writing

HEAP_TABLES = cython.declare(MethodTable[5])
redirected_count = cython.declare(cython.int, 0)


@cython.cfunc
def redirect(function: object, flags: cython.int, target: p_void) -> object:
    """Returns a function that does what this one did."""
    global redirected_count
    if type(function) is not type(len):
        return function
    own: pointer[BuiltinFunction] = cast(pointer[BuiltinFunction], cast(p_void, function))
    if own.m_ml.ml_flags != flags:
        return function
    original = builtin_of(own.m_ml, own.m_self, NULL)
    table: pointer[MethodTable] = address(HEAP_TABLES[redirected_count])
    redirected_count += 1
    table[0] = own.m_ml[0]
    cast(pointer[p_void], address(table.ml_meth))[0] = target
    own.m_ml = table
    return original


@cython.cfunc
def change_heap(heap: FieldList, least: cython.int, function: object, items: tuple) -> object:
    """The function leaves a list as it is that has fewer than `least` items."""
    link: MirrorLink = for_writing(heap.link)
    if len(heap) < least:
        return function(heap, *items)
    if items and not (least and items[0] is heap[0]):  # What replaces itself stays.
        items = (link.item(items[0]),)
    try:
        return function(heap, *items)
    finally:
        link.note()


@cython.cfunc
def field_among(given: pointer[pointer[PyObject]], count: cython.Py_ssize_t) -> FieldList:
    is_field: cython.bint = count == 2 and type(cast(object, given[0])) is FieldList
    return cast(FieldList, given[0]) if is_field else None


@cython.cfunc
def on_push(_: p_void, given: pointer[pointer[PyObject]], count: cython.Py_ssize_t) -> object:
    heap: FieldList = field_among(given, count)
    if heap is None:
        return call_with_array(PUSH, given, count, NULL)
    return change_heap(heap, 0, PUSH, (cast(object, given[1]),))


@cython.cfunc
def on_replace(_: p_void, given: pointer[pointer[PyObject]], count: cython.Py_ssize_t) -> object:
    heap: FieldList = field_among(given, count)
    if heap is None:
        return call_with_array(REPLACE, given, count, NULL)
    return change_heap(heap, 1, REPLACE, (cast(object, given[1]),))


@cython.cfunc
def on_push_pop(_: p_void, given: pointer[pointer[PyObject]], count: cython.Py_ssize_t) -> object:
    heap: FieldList = field_among(given, count)
    if heap is None:
        return call_with_array(PUSH_POP, given, count, NULL)
    for_writing(heap.link)
    item = cast(object, given[1])
    return change_heap(heap, 1, REPLACE, (item,)) if len(heap) and heap[0] < item else item


@cython.cfunc
def on_pop(_: p_void, heap: object) -> object:
    return change_heap(heap, 1, POP, ()) if type(heap) is FieldList else POP(heap)


@cython.cfunc
def on_heapify(_: p_void, heap: object) -> object:
    return change_heap(heap, 2, HEAPIFY, ()) if type(heap) is FieldList else HEAPIFY(heap)


PUSH = cython.declare(object, redirect(heapq.heappush, METH_FASTCALL, cast(p_void, on_push)))
REPLACE = cython.declare(
    object, redirect(heapq.heapreplace, METH_FASTCALL, cast(p_void, on_replace))
)
PUSH_POP = cython.declare(
    object, redirect(heapq.heappushpop, METH_FASTCALL, cast(p_void, on_push_pop))
)
POP = cython.declare(object, redirect(heapq.heappop, METH_O, cast(p_void, on_pop)))
HEAPIFY = cython.declare(object, redirect(heapq.heapify, METH_O, cast(p_void, on_heapify)))
