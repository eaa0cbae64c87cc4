"""The growing arrays of the engine. If memory runs out, they note that and stay as they are."""

import cython
from cython import address, cast, p_char, p_void, pointer, sizeof
from cython.cimports.covey.physics.core.layout import Engine, List, Node
from cython.cimports.libc.stdint import int64_t, uint32_t
from cython.cimports.libc.stdlib import free, realloc
from cython.cimports.libc.string import memcpy, memset

Constant = cython.typedef(pointer[cython.const[cython.void]])


@cython.cfunc
@cython.exceptval(check=False)
def make_room(
    engine: pointer[Engine], items: pointer[List], count: cython.Py_ssize_t, size: cython.size_t
) -> cython.bint:
    if count > items.capacity:
        grown: p_char = cast(p_char, realloc(items.items, 2 * count * size))
        if not grown:
            engine.is_out_of_memory = True
            return False
        memset(grown + items.capacity * size, 0, (2 * count - items.capacity) * size)
        items.items, items.capacity = grown, 2 * count
    return True


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def push_item(
    engine: pointer[Engine], items: pointer[List], item: p_void, size: cython.size_t
) -> cython.void:
    """Append a copy of what `item` points to."""
    if items.count < items.capacity or make_room(engine, items, items.count + 1, size):
        memcpy(items.items + items.count * size, item, size)
        items.count += 1


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def append(engine: pointer[Engine], items: pointer[List], item: p_void) -> cython.void:
    push_item(engine, items, address(item), sizeof(p_void))


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def item_at(items: pointer[List], at: cython.Py_ssize_t) -> p_void:
    return cast(pointer[p_void], items.items)[at]


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def node_at(items: pointer[List], at: cython.Py_ssize_t) -> pointer[Node]:
    return cast(pointer[Node], item_at(items, at))


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def node_of(engine: pointer[Engine], entity: int64_t) -> pointer[Node]:
    index: int64_t = cast(uint32_t, entity)
    if index >= engine.nodes.capacity:
        return cython.NULL
    node: pointer[Node] = node_at(address(engine.nodes), index)
    return node if node and node.entity == entity else cython.NULL


@cython.cfunc
@cython.exceptval(check=False)
def free_lists(engine: pointer[Engine]) -> cython.void:
    items: pointer[List] = address(engine.nodes)
    while items <= address(engine.dead_bodies):
        free(items.items)
        items += 1
