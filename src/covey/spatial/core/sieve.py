"""A bit for each cell of a 2D grid, which ends most searches of empty space before they begin."""

import cython
from cython import NULL, address, cast, double, p_double, p_uchar, p_void, pointer
from cython.cimports.covey.ecs.core.threads import atomic_load
from cython.cimports.covey.spatial.core.layout import FOUND, Search, Sieve, Space
from cython.cimports.libc.math import fabs
from cython.cimports.libc.stdint import int64_t, uint64_t
from cython.cimports.libc.stdlib import realloc
from cython.cimports.libc.string import memset


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def fill_sieve(space: pointer[Space]) -> cython.void:
    """Leave it off unless all entries are in ordinary cells, and few enough to fit a cache."""
    sieve: pointer[Sieve] = address(space.sieve)
    count: int64_t = space.added.count
    sieve.limit = 0
    if space.dimensions != 2 or space.sorted.count == 0 or count > 65536:
        return
    if space.starts[space.cells[0] * space.cells[1]] != count:
        return
    if not 1e-100 < space.cell_size < 1e100:
        return
    side: int64_t = 16
    while side * side < 48 * count:
        side *= 2
    size: int64_t = side * side // 8
    if size > sieve.capacity:
        bits: p_void = realloc(sieve.bits, size + 1)
        if bits == NULL:
            return
        sieve.bits, sieve.capacity = cast(p_uchar, bits), size
    memset(sieve.bits, 0, size)
    sieve.side, sieve.mask, sieve.scale = side, side * side - 1, 1 / space.cell_size
    row: int64_t
    for row in range(count):
        at: p_double = space.sorted.points[row].at
        x: double = at[0] * sieve.scale
        y: double = at[1] * sieve.scale
        if fabs(x) + fabs(y) < 1e9:  # The others are beyond the limit of any search.
            bit: int64_t = (cast(int64_t, y + 1e9) * side + cast(int64_t, x + 1e9)) & sieve.mask
            sieve.bits[bit >> 3] |= 1 << (bit & 7)
    sieve.bits[size] = sieve.bits[0]  # The bits wrap round, and are read two bytes at a time.
    sieve.limit = 1e8 * space.cell_size


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def bits_from(sieve: pointer[Sieve], left: int64_t, line: int64_t) -> uint64_t:
    bit: int64_t = (line * sieve.side + left) & sieve.mask
    pair: p_uchar = sieve.bits + (bit >> 3)
    return cast(uint64_t, pair[0] | pair[1] << 8) >> (bit & 7)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def grid_rules_out(
    search: pointer[Search],
    space: pointer[Space],
    is_box: int64_t,
    x: double,
    y: double,
    half_x: double,
    half_y: double,
) -> int64_t:
    """If a search in 2D is sure to find nothing, finish it. In any doubt, leave it alone."""
    sieve: pointer[Sieve] = address(space.sieve)
    if atomic_load(address(space.settled)) != space.version or half_x < 0 or half_y < 0:
        return False
    if is_box:
        half_x += space.reach[0]
        half_y += space.reach[1]
    if not fabs(x) + fabs(y) + (half_x + half_y) < sieve.limit:
        return False
    # Within the limit, rounding is far less than a thousandth of a cell.
    left: int64_t = cast(int64_t, (x - half_x) * sieve.scale + (1e9 - 1e-3))
    width: int64_t = cast(int64_t, (x + half_x) * sieve.scale + (1e9 + 1e-3)) - left + 1
    bottom: int64_t = cast(int64_t, (y - half_y) * sieve.scale + (1e9 - 1e-3))
    top: int64_t = cast(int64_t, (y + half_y) * sieve.scale + (1e9 + 1e-3))
    if width > 8 or top - bottom > 2:
        return False
    bits: uint64_t = bits_from(sieve, left, bottom) | bits_from(sieve, left, top)
    if top - bottom == 2:
        bits |= bits_from(sieve, left, bottom + 1)
    if bits & ((1 << width) - 1):
        return False
    search.space, search.version = space, space.version
    search.found, search.step = 0, FOUND
    return True
