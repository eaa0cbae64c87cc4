"""Emptying and filling a whole world, for snapshots and saves. Callers check their data first."""

import cython
import numpy as np
from cython import NULL, cast, pointer, sizeof
from cython.cimports.covey.ecs.core.layout import BLOCK_SHIFT, Location
from cython.cimports.libc.stdint import int32_t, int64_t, uint32_t
from cython.cimports.libc.string import memset

if not cython.compiled:
    from .bundle import Bundle, Store, TableEdge
    from .cells import SpareCells
    from .memory import address_of
    from .storage import Storage
    from .table import Part, Table


@cython.cfunc
def begin_epoch(world: Storage, tables: list) -> list:
    """Drop every row without a word, and keep just these tables, in this order.

    The order of tables is that of every query, so those of a discarded future must not stay. They
    lie dormant until they are needed again. Returns the objects that the rows held.
    """
    table: Table
    store: Store
    garbage: list = []
    world.check_structure("restore")
    for table in world._tables[1:]:
        empty(table, garbage)
    for store in world.sparse_stores:
        empty(store.sparse.table, garbage)
    if tables != world._tables[1:]:
        list_tables(world, tables)
    world.count = 0
    world.epoch += 1
    world.setup += 1
    world.version += 1
    world.first_version = world.version
    return garbage


@cython.cfunc
def list_tables(world: Storage, tables: list) -> cython.int:
    table: Table
    part: Part
    first: cython.Py_ssize_t = 1
    for old, new in zip(world._tables[1:], tables, strict=False):
        if old is not new:
            break
        first += 1
    for matcher in set(world._matchers.values()):
        matcher.forget_tables(first)
    forget_moves(world)
    for table in world._tables[1:]:
        table.number = 0
        for part in table.parts:
            part.store.parts.clear()
    del world._tables[1:]
    for table in tables:
        world.enlist(table)
    return 0


def order_tables(world: Storage, tables: list) -> None:
    """Keep just these tables, in this order. They keep their rows, and all others have none."""
    table: Table
    row: int64_t
    world.check_structure("load")
    list_tables(world, tables)
    for table in tables:
        for row in range(table.rows.count):
            world.index.locations[cast(uint32_t, table.rows.entities[row])].table = table.number
    world.version += 1


def move_rows(world: Storage, source: Table, ids: object, types: list, contents: dict) -> Table:
    """Move some of a table's entities, unheard, to the table of these types, and return that.

    `contents` has the values of the types that the entities gain.
    """
    world.check_structure("load")
    gained: list = [world.store_for(kind) for kind in contents]
    move: TableEdge = TableEdge(
        source, world.table_for([world.store_for(kind) for kind in types]), gained
    )
    world.make_room(move, len(ids), True)
    world.version += 1
    for entity in ids.tolist():
        row: int64_t = world.relocate(entity, source, move)
        for part in move.written:
            cast(Part, part).forget_cells(row, 1)
    for part, own in zip(move.written, contents.values(), strict=True):
        world.write_part(part, ids, own)
    world.empty_garbage()
    return move.target


@cython.cfunc
def empty(table: Table, garbage: list) -> cython.int:
    part: Part
    row: int64_t
    for part in table.parts:
        if part.schema.cell_fields and table.rows.count:
            garbage.append(SpareCells(part))
        for column in part.kept:
            garbage.append(column[:])
            column.clear()
        if part.columns.blocks != NULL:  # Ticks are about to go back.
            memset(part.columns.blocks, 0, 4 * ((table.capacity >> BLOCK_SHIFT) + 1))
        for row in range(table.rows.count if part.sparse is not None else 0):
            part.columns.sparse[cast(uint32_t, table.rows.entities[row])] = 0
    table.rows.count = 0
    table.end_lease()
    return 0


@cython.cfunc
def forget_moves(world: Storage) -> cython.int:
    table: Table
    store: Store
    bundle: Bundle
    bundles: list = [world.no_components]
    for table in world._tables[1:]:
        table.inserts.clear()
        table.removes.clear()
    for store in world._stores.values():
        store.last_removal = None
    for bundle in bundles:
        bundle.last_move = None
        bundles += bundle.longer.values()
    return 0


def free_ids(world: Storage, most: int64_t) -> object:
    """The ids that are issued next, before any new index is; at most so many of them."""
    ids = np.empty(min(most, world.index.issued), np.int64)
    place: pointer[int64_t] = cast(pointer[int64_t], address_of(ids))
    room: int64_t = len(ids)
    count: int64_t = 0
    position: int32_t = world.index.first_free
    while position != 0 and count < room:
        place[count] = cast(int64_t, world.index.locations[position].generation) << 32 | position
        position = world.index.locations[position].row
        count += 1
    return ids[:count]


def adopt_ids(world: Storage, issued: int64_t, free: object, reserved: object) -> None:
    """Give a world with no entities another's allocator. All other ids below `issued` count as
    reserved, and take their generations when they are spawned."""
    memset(world.index.locations, 0, min(world.index.issued, world.index.size) * sizeof(Location))
    world.index.issued, world.index.first_free = issued, 0
    world.fit_index()
    entity: int64_t
    for entity in reserved.tolist():
        world.index.locations[cast(uint32_t, entity)].generation = cast(uint32_t, entity >> 32)
    ids: pointer[int64_t] = cast(pointer[int64_t], address_of(free))
    at: int64_t
    for at in range(len(free) - 1, -1, -1):
        location: pointer[Location] = world.index.locations + cast(uint32_t, ids[at])
        location.generation, location.row = cast(uint32_t, ids[at] >> 32), world.index.first_free
        world.index.first_free = cast(int32_t, ids[at])


def spawn_table(world: Storage, ids: object, types: list, contents: list) -> None:
    """Spawn reserved ids with just these table-stored types, and none that those require."""
    stores: list = [world.store_for(kind) for kind in types]
    world.write_rows(ids, TableEdge(world._tables[1], world.table_for(stores), stores), contents)


def fill_sparse(world: Storage, ids: object, kind: object, contents: tuple) -> None:
    """Give living entities, which lack it, a component with sparse storage."""
    part: Part = world.store_for(kind).sparse
    part.table.make_room(len(ids))
    part.fit_sparse(world.index.issued)
    world.version += 1
    world.write_part(part, ids, contents)
