"""Entity ids, and where each entity lives."""

import cython
import numpy as np
from cython import NULL, cast, pointer
from cython.cimports.covey.ecs.core.layout import Columns, Index, Location
from cython.cimports.cpython.long import PyLong_AsLongLongAndOverflow, PyLong_Check
from cython.cimports.libc.stdint import INT32_MAX, int32_t, int64_t, uint32_t

from covey.ecs import mistakes


@cython.cfunc
def entity_id(entity: object) -> int64_t:
    """The id in an Entity or a NumPy integer; 0, which is never alive, if it cannot be one."""
    if not PyLong_Check(entity) or entity is True or entity is False:
        if not isinstance(entity, np.integer):
            raise mistakes.not_an_entity(entity)
        entity = int(entity)
    overflow: cython.int = 0
    number: int64_t = PyLong_AsLongLongAndOverflow(entity, cython.address(overflow))
    return 0 if overflow or number < 0 else number


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def location_of(index: pointer[Index], entity: int64_t) -> pointer[Location]:
    """NULL unless the entity is alive."""
    if cast(uint32_t, entity) >= index.size:
        return NULL
    location: pointer[Location] = index.locations + cast(uint32_t, entity)
    return location if location.table != 0 and location.generation == entity >> 32 else NULL


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def reserve_id(index: pointer[Index]) -> int64_t:
    """An id that is not alive yet, or 0 when all are taken. This never moves memory."""
    position: int32_t = index.first_free
    if position != 0:
        index.first_free = index.locations[position].row
        return cast(int64_t, index.locations[position].generation) << 32 | position
    if index.issued == INT32_MAX:
        return 0
    index.issued += 1
    return index.issued - 1


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def reserve_ids(index: pointer[Index], count: int64_t, ids: pointer[int64_t]) -> cython.bint:
    """False if there are not so many."""
    if index.issued + count > INT32_MAX:
        return False
    reused: int64_t = 0
    while reused < count and index.first_free != 0:
        ids[reused] = reserve_id(index)
        reused += 1
    offset: int64_t = index.issued - reused
    position: int64_t
    for position in range(reused, count):
        ids[position] = offset + position
    index.issued = offset + count
    return True


@cython.cfunc
@cython.exceptval(check=False)
def release_id(index: pointer[Index], entity: int64_t) -> cython.void:
    location: pointer[Location] = index.locations + cast(uint32_t, entity)
    location.table = 0
    # An index whose generations are used up is retired, so that no id is ever issued twice.
    if location.generation < INT32_MAX:
        location.generation += 1
        location.row = index.first_free
        index.first_free = cast(int32_t, entity)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def row_in(columns: pointer[Columns], entity: int64_t, table_row: int64_t) -> int64_t:
    """The entity's row in these columns, or -1 if it has no such component."""
    if columns == NULL:
        return -1
    if columns.sparse == NULL:
        return table_row
    if cast(uint32_t, entity) >= columns.sparse_size:
        return -1
    return columns.sparse[cast(uint32_t, entity)] - 1
