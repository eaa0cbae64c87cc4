"""Computing one InheritedVisibility, for the sweep in transform/core/kernel.py."""

import cython
from cython import NULL, cast, p_float, p_void, pointer
from cython.cimports.covey.ecs.core.layout import Columns, Walk, stamp_row
from cython.cimports.covey.transform.core.sweep import Sweep
from cython.cimports.libc.stdint import int32_t, int64_t, uint16_t, uint32_t

if not cython.compiled:
    from covey.transform.core.trees import match_of

# Of the parameters of propagate_visibility.
FIRST_REMOVED = cython.declare(cython.int, 4)
PARAMETER_COUNT = cython.declare(cython.int, 10)
SCREEN_LAYER = cython.declare(uint32_t, 1 << 16)

Inherited = cython.struct(
    visible=cython.char, layers=uint32_t, x=cython.float, y=cython.float, is_unlit=cython.char
)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def is_covered(parameter: cython.int, walk: pointer[Walk]) -> cython.bint:
    return False


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def read(match: pointer[p_void], row: int64_t) -> Inherited:
    columns: pointer[Columns] = cast(pointer[Columns], match[1])
    return Inherited(
        columns.leaves[0][row],
        cast(pointer[uint32_t], columns.leaves[1])[row],
        cast(p_float, columns.leaves[2])[row],
        cast(p_float, columns.leaves[3])[row],
        columns.leaves[4][row],
    )


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def inherit(match: pointer[p_void], row: int64_t, new: Inherited, tick: uint32_t) -> cython.void:
    """Add an entity's own components to what it gets from above."""
    target: pointer[Columns] = cast(pointer[Columns], match[1])
    own: pointer[Columns] = cast(pointer[Columns], match[2])
    parallax: pointer[Columns] = cast(pointer[Columns], match[3])
    anchor: pointer[Columns] = cast(pointer[Columns], match[4])
    if own != NULL:
        new.visible &= own.leaves[0][row]
        if new.layers != SCREEN_LAYER and cast(pointer[uint16_t], own.leaves[1])[row] != 0:
            new.layers = cast(pointer[uint16_t], own.leaves[1])[row]
    if anchor != NULL:
        new.layers = SCREEN_LAYER
        new.x, new.y = cast(p_float, anchor.leaves[0])[row], cast(p_float, anchor.leaves[1])[row]
    elif parallax != NULL and new.layers != SCREEN_LAYER:
        new.x = 1 - (1 - new.x) * cast(p_float, parallax.leaves[0])[row]
        new.y = 1 - (1 - new.y) * cast(p_float, parallax.leaves[1])[row]
    new.is_unlit |= match[5] != NULL
    old: Inherited = read(match, row)
    if (
        old.visible != new.visible
        or old.layers != new.layers
        or old.x != new.x
        or old.y != new.y
        or old.is_unlit != new.is_unlit
    ):
        target.leaves[0][row] = new.visible
        cast(pointer[uint32_t], target.leaves[1])[row] = new.layers
        cast(p_float, target.leaves[2])[row] = new.x
        cast(p_float, target.leaves[3])[row] = new.y
        target.leaves[4][row] = new.is_unlit
        stamp_row(target, row, tick)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def place_roots(
    match: pointer[p_void], start: int64_t, stop: int64_t, tick: uint32_t
) -> cython.void:
    row: int64_t
    for row in range(start, stop):
        inherit(match, row, Inherited(True, 1, 0, 0, False), tick)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def place(sweep: pointer[Sweep], node: int32_t, basis: int32_t) -> int32_t:
    """Compute an entity, given the basis of its parent. Returns its own basis."""
    match: pointer[p_void] = match_of(sweep, node)
    row: int64_t = sweep.index.locations[node].row
    if match == NULL:
        return basis
    if basis == 0:
        place_roots(match, row, row + 1, sweep.tick)
    else:
        above: Inherited = read(match_of(sweep, basis), sweep.index.locations[basis].row)
        inherit(match, row, above, sweep.tick)
    return node
