"""Walking the hierarchy with no stack. Every entity that a walk passes ends up settled, and no
later walk passes it again, so the work is linear however many entities are dirty."""

import cython
from cython import NULL, cast, p_void, pointer
from cython.cimports.covey.ecs.core.layout import Link, Location
from cython.cimports.covey.transform.core.sweep import Sweep
from cython.cimports.libc.stdint import int32_t

if not cython.compiled:
    from .placing import place


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def match_of(sweep: pointer[Sweep], node: int32_t) -> pointer[p_void]:
    """NULL unless the living entity at this index is in the query PLACED."""
    location: pointer[Location] = sweep.index.locations + node
    match: int32_t = sweep.placed.of_table[location.table]
    if match < 0:
        return NULL
    return sweep.placed.pointers + match * sweep.placed.stride


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def is_linked(sweep: pointer[Sweep], node: int32_t) -> cython.bint:
    return node < sweep.index.link_count and (
        sweep.links[node].parent != 0 or sweep.links[node].first_child != 0
    )


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def is_unsettled(sweep: pointer[Sweep], node: int32_t) -> cython.bint:
    return node != 0 and sweep.links[node].mark < sweep.settled


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def settled_basis(sweep: pointer[Sweep], node: int32_t) -> int32_t:
    return 0 if node == 0 else cast(int32_t, sweep.links[node].mark - sweep.settled)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def settle(sweep: pointer[Sweep], node: int32_t) -> cython.void:
    """Compute a dirty entity, along with all else below the topmost dirty one above it."""
    top: int32_t = node
    while is_unsettled(sweep, node):
        if sweep.links[node].mark == sweep.dirty:
            top = node
        node = sweep.links[node].parent
    settle_clean_line(sweep, sweep.links[top].parent)
    settle_tree(sweep, top)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def settle_clean_line(sweep: pointer[Sweep], node: int32_t) -> cython.void:
    """Note the basis of an entity and of its ancestors, none of which is dirty."""
    links: pointer[Link] = sweep.links
    while is_unsettled(sweep, node):
        end: int32_t = node
        while is_unsettled(sweep, end) and match_of(sweep, end) == NULL:
            end = links[end].parent
        basis: int32_t = end
        if is_unsettled(sweep, end):
            end = links[end].parent
        else:
            basis = settled_basis(sweep, end)
        while node != end:
            links[node].mark = sweep.settled + basis
            node = links[node].parent


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def settle_tree(sweep: pointer[Sweep], top: int32_t) -> cython.void:
    """Compute an entity whose parent is settled, and all below it."""
    links: pointer[Link] = sweep.links
    node: int32_t = top
    while True:
        basis: int32_t = place(sweep, node, settled_basis(sweep, links[node].parent))
        links[node].mark = sweep.settled + basis
        if links[node].first_child != 0:
            node = links[node].first_child
            continue
        while node != top and links[node].next == 0:
            node = links[node].parent
        if node == top:
            return
        node = links[node].next
