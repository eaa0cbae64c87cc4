"""Applying a run of like commands from a kernel: first where each row goes, then column by column.

The outcome is that of applying them one by one. What needs Python (observers, children, objects,
default factories) ends a run, and is left to CommandLog.apply. A cell that goes to an entity
becomes 0 in its command.
"""

import cython
from cython import NULL, address, cast, p_char, pointer, sizeof
from cython.cimports.covey.ecs.core.layout import (
    DESPAWN,
    INSERT,
    SPAWN,
    Columns,
    Command,
    Index,
    Location,
    stamp_row,
)
from cython.cimports.covey.ecs.core.runs import RUN_LENGTH, Run, gather_leaves, move_leaves
from cython.cimports.libc.stdint import int32_t, int64_t, uint32_t
from cython.cimports.libc.string import memcpy

if not cython.compiled:
    from .bundle import Bundle, Store, TableEdge
    from .cells import replace_cell
    from .entities import location_of, release_id, row_in
    from .links import has_children
    from .memory import append_bytes, pause_collector, resume_collector
    from .storage import Storage
    from .table import Part, Table


@cython.cfunc
def apply_run(
    world: Storage, bundle: Bundle | None, start: p_char, end: p_char, stride: int64_t
) -> cython.int:
    """Apply the command at `start`, and those like it that follow. Returns how many, maybe 0."""
    if world.is_shared or world.open_loops:
        return 0
    run = cython.declare(Run)
    first: pointer[Command] = cast(pointer[Command], start)
    has_values: cython.bint = first.kind in (SPAWN, INSERT) and bundle.has_cells
    run.start, run.stride, run.length, run.count = start, stride, 0, 0
    while run.length < RUN_LENGTH and start < end:
        command: pointer[Command] = cast(pointer[Command], start)
        if command.kind != first.kind or command.bundle != first.bundle:
            break
        if has_values and not has_all_cells(bundle, start):
            break
        run.length += 1
        start += stride
    if run.length == 0:
        return 0
    was_collecting: cython.bint = pause_collector()
    try:
        if first.kind == DESPAWN:
            return despawn_run(world, address(run))
        if not is_plain_bundle(bundle):
            return 0
        if first.kind == SPAWN:
            return spawn_run(world, bundle, address(run))
        if first.kind == INSERT:
            return insert_run(world, bundle, address(run))
        return remove_run(world, bundle.stores[0], address(run)) if bundle.given == 1 else 0
    finally:
        world.version += run.count > 0
        resume_collector(was_collecting)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def entity_in(run: pointer[Run], at: int32_t) -> int64_t:
    return cast(pointer[Command], run.start + at * run.stride).entity


@cython.cfunc
@cython.exceptval(check=False)
def has_all_cells(bundle: Bundle, command: p_char) -> cython.bint:
    """A command has 0 in the place of one that is to be the field's default."""
    values: p_char = command + sizeof(Command)
    at: cython.Py_ssize_t
    leaf: cython.int
    for at in range(bundle.given):
        store: Store = cast(Store, bundle.stores[at])
        for leaf in range(store.schema.first_cell, store.schema.leaf_count):
            if cast(pointer[int64_t], values + store.schema.offsets[leaf])[0] == 0:
                return False
        values += store.schema.size
    return True


@cython.cfunc
@cython.exceptval(check=False)
def is_plain_bundle(bundle: Bundle) -> cython.bint:
    at: cython.Py_ssize_t
    for at in range(len(bundle.stores)):
        store: Store = cast(Store, bundle.stores[at])
        if store.is_hooked or store.schema.kept_count:
            return False
        if store.schema.cell_fields and (at >= bundle.given or store.sparse is not None):
            return False
        if at >= bundle.given and (store.constant_default is None or store.sparse is not None):
            return False
    return bundle.given > 0


@cython.cfunc
@cython.exceptval(check=False)
def is_plain_table(table: Table, without_hooks: cython.bint) -> cython.bint:
    for part in table.parts:
        store: Store = cast(Part, part).store
        if store.schema.kept_count or (without_hooks and store.is_hooked):
            return False
    return True


@cython.cfunc
def spawn_run(world: Storage, bundle: Bundle, run: pointer[Run]) -> cython.int:
    move: TableEdge = world.move_for(cast(Table, world._tables[1]), bundle)
    world.fit_index()
    world.make_room(move, run.length, True)
    table: Table = move.target
    first: int32_t = cast(int32_t, table.rows.count)
    at: int32_t
    for at in range(run.length):
        entity: int64_t = entity_in(run, at)
        location: pointer[Location] = world.index.locations + cast(uint32_t, entity)
        location.table, location.row = table.number, first + at
        table.rows.entities[first + at] = run.entities[at] = entity
        run.commands[at], run.targets[at] = cast(int32_t, at * run.stride), first + at
    run.count = run.length
    table.rows.count += run.count
    world.count += run.count
    world.note_births(run.entities, run.count)
    write_run(bundle, move, run, world.tick_for(None))
    return run.length


@cython.cfunc
def insert_run(world: Storage, bundle: Bundle, run: pointer[Run]) -> cython.int:
    location: pointer[Location] = location_of(address(world.index), entity_in(run, 0))
    if location == NULL:
        return 0
    move: TableEdge = world.move_for(cast(Table, world._tables[location.table]), bundle)
    if move.target is not move.source and not is_plain_table(move.source, False):
        return 0
    world.make_room(move, run.length, move.target is not move.source)
    is_sparse: cython.bint = True
    for store in bundle.stores:
        is_sparse = is_sparse and cast(Store, store).sparse is not None
    taken: int32_t = move_run(address(world.index), move, run, is_sparse)
    write_run(bundle, move, run, world.tick_for(None))
    return taken


@cython.cfunc
def remove_run(world: Storage, store: Store, run: pointer[Run]) -> cython.int:
    index: pointer[Index] = address(world.index)
    make_room_for_removals(store, run.length)
    taken: int32_t = run.length
    if store.sparse is None:
        move: TableEdge = store.last_removal
        if move is None or not is_plain_table(move.source, False) or move.target.number == 0:
            return 0
        move.target.make_room(run.length)
        taken = move_run(index, move, run, False)
    else:
        columns: pointer[Columns] = store.sparse.columns
        at: int32_t
        for at in range(run.length):
            entity: int64_t = entity_in(run, at)
            row: int64_t = row_in(columns, entity, 0)
            if row >= 0 and columns.rows.entities[row] == entity:  # So it is alive.
                moved: int64_t = pull_last(store.sparse.table, run, entity, cast(int32_t, row))
                columns.sparse[cast(uint32_t, moved)] = cast(int32_t, row + 1)
                columns.sparse[cast(uint32_t, entity)] = 0
        fill_holes(store.sparse, None, run)
    log_removals(store, run)
    return taken


@cython.cfunc
def despawn_run(world: Storage, run: pointer[Run]) -> cython.int:
    index: pointer[Index] = address(world.index)
    location: pointer[Location] = location_of(index, entity_in(run, 0))
    if location == NULL:
        return 1
    table: Table = cast(Table, world._tables[location.table])
    if not is_plain_table(table, True):
        return 0
    for part in table.parts:
        make_room_for_removals(cast(Part, part).store, run.length)
    has_more: cython.bint = len(world._watched) > 0 or len(world.sparse_stores) > 0
    at: int32_t = 0
    try:
        while at < run.length:
            entity: int64_t = entity_in(run, at)
            location = location_of(index, entity)
            if location != NULL:
                if location.table != table.number or has_children(index, entity):
                    break
                if has_more and not drop_plain_sparse(world, entity):
                    break
                moved: int64_t = pull_last(table, run, entity, location.row)
                index.locations[cast(uint32_t, moved)].row = location.row
                release_id(index, entity)
            at += 1
    finally:
        world.count -= run.count
        for part in table.parts:
            fill_holes(cast(Part, part), None, run)
            log_removals(cast(Part, part).store, run)
    return at


@cython.cfunc
@cython.exceptval(-1)
def drop_plain_sparse(world: Storage, entity: int64_t) -> cython.int:
    """Returns 0, with nothing changed, if despawning this entity needs Python."""
    found: cython.bint = False
    for store in world.sparse_stores:
        if row_in(cast(Store, store).sparse.columns, entity, 0) >= 0:
            found = True
            if cast(Store, store).is_hooked or cast(Store, store).schema.kept_count:
                return 0
    if world._watched and entity in world._watched:
        return 0
    if found:
        for store in world.sparse_stores:
            world.drop_sparse(entity, cast(Store, store))
    return 1


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def pull_last(table: Table, run: pointer[Run], entity: int64_t, row: int32_t) -> int64_t:
    """Note that the last row is to fill this one. Returns the entity that moves."""
    table.end_lease()
    table.rows.count -= 1
    run.entities[run.count], run.holes[run.count] = entity, row
    run.lasts[run.count] = cast(int32_t, table.rows.count)
    run.count += 1
    moved: int64_t = table.rows.entities[table.rows.count]
    table.rows.entities[row] = moved
    return moved


@cython.cfunc
@cython.exceptval(check=False)
def move_run(
    index: pointer[Index], move: TableEdge, run: pointer[Run], any_table: cython.bint
) -> int32_t:
    """Take the commands up to the first for an entity of another table. Returns how many."""
    source: Table = move.source
    target: Table = move.target
    at: int32_t = 0
    while at < run.length:
        entity: int64_t = entity_in(run, at)
        location: pointer[Location] = location_of(index, entity)
        if location != NULL:
            if location.table != source.number and not any_table:
                break
            run.commands[run.count] = cast(int32_t, at * run.stride)
            if target is source:
                run.entities[run.count] = entity
                run.count += 1
            else:
                moved: int64_t = pull_last(source, run, entity, location.row)
                index.locations[cast(uint32_t, moved)].row = location.row
                location.table, location.row = target.number, cast(int32_t, target.push(entity))
            run.targets[run.count - 1] = location.row
        at += 1
    if target is not source and run.count:
        kept: cython.Py_ssize_t = 0
        for part in source.parts:
            is_kept: cython.bint = kept < len(move.sources) and move.sources[kept] is part
            fill_holes(cast(Part, part), cast(Part, move.targets[kept]) if is_kept else None, run)
            kept += is_kept
    return at


@cython.cfunc
@cython.exceptval(check=False)
def fill_holes(part: Part, heir: Part | None, run: pointer[Run]) -> cython.void:
    """With an heir, what each hole held goes to its target row there."""
    own: pointer[Columns] = part.columns
    other: pointer[Columns] = NULL if heir is None else heir.columns
    leaf: cython.int
    if heir is None and part.schema.first_cell < part.schema.leaf_count:
        drop_cells(part, run)
    for leaf in range(part.schema.first_cell if heir is None else part.schema.leaf_count):
        into: p_char = NULL if other == NULL else other.leaves[leaf]
        move_leaves(run, own.leaves[leaf], into, part.schema.sizes[leaf])
    if own.changed == NULL:
        return
    move_leaves(
        run, cast(p_char, own.added), NULL if other == NULL else cast(p_char, other.added), 4
    )
    at: int32_t
    for at in range(run.count):
        if other != NULL:
            stamp_row(other, run.targets[at], own.changed[run.holes[at]])
        stamp_row(own, run.holes[at], own.changed[run.lasts[at]])


@cython.cfunc
@cython.exceptval(check=False)
def drop_cells(part: Part, run: pointer[Run]) -> cython.void:
    leaf: cython.int
    at: int32_t
    for leaf in range(part.schema.first_cell, part.schema.leaf_count):
        cells: pointer[int64_t] = cast(pointer[int64_t], part.columns.leaves[leaf])
        for at in range(run.count):
            replace_cell(cells + run.holes[at], 0)
            cells[run.holes[at]] = cells[run.lasts[at]]


@cython.cfunc
@cython.exceptval(check=False)
def write_run(bundle: Bundle, move: TableEdge, run: pointer[Run], tick: uint32_t) -> cython.void:
    """The values of the commands, and defaults for the required types that were missing."""
    offset: int64_t = sizeof(Command)
    position: cython.Py_ssize_t
    at: int32_t
    leaf: cython.int
    for position in range(len(move.written)):
        part: Part = cast(Part, move.written[position])
        columns: pointer[Columns] = part.columns
        is_fresh: cython.bint = move.is_fresh[position] is True and columns.sparse == NULL
        is_given: cython.bint = position < bundle.given
        if not (is_given or is_fresh):
            continue
        rows: pointer[int32_t] = run.targets
        if columns.sparse != NULL:
            rows = run.holes
            place_sparse_run(part, run, tick)
        values: p_char = run.start + offset if is_given else part.store.constant_default.data
        for leaf in range(part.schema.first_cell):
            first: p_char = values + part.schema.offsets[leaf]
            gather_leaves(run, rows, columns.leaves[leaf], first, is_given, part.schema.sizes[leaf])
        for leaf in range(part.schema.first_cell, part.schema.leaf_count):
            cells: pointer[int64_t] = cast(pointer[int64_t], columns.leaves[leaf])
            for at in range(run.count):
                given = cast(
                    pointer[int64_t], values + part.schema.offsets[leaf] + run.commands[at]
                )
                if is_fresh:
                    cells[rows[at]] = 0
                replace_cell(cells + rows[at], given[0])
                given[0] = 0
        for at in range(run.count if columns.changed != NULL else 0):
            stamp_row(columns, rows[at], tick)
            if is_fresh:
                columns.added[rows[at]] = tick
        offset += part.schema.size


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def place_sparse_run(part: Part, run: pointer[Run], tick: uint32_t) -> cython.void:
    """Leaves each entity's row in `holes`."""
    columns: pointer[Columns] = part.columns
    count: int32_t = cast(int32_t, columns.rows.count)
    at: int32_t
    for at in range(run.count):
        place: pointer[int32_t] = columns.sparse + cast(uint32_t, run.entities[at])
        if place[0] == 0:
            columns.rows.entities[count] = run.entities[at]
            if columns.added != NULL:
                columns.added[count] = tick
            count += 1
            place[0] = count
        run.holes[at] = place[0] - 1
    columns.rows.count = count


@cython.cfunc
def make_room_for_removals(store: Store, count: int64_t) -> cython.int:
    if store.removed is not None:
        if append_bytes(address(store.removed.queue.items), 8 * count) == NULL:
            raise MemoryError()
        store.removed.queue.items.size -= 8 * count
    return 0


@cython.cfunc
@cython.exceptval(check=False)
def log_removals(store: Store, run: pointer[Run]) -> cython.void:
    if store.removed is not None and run.count:
        size: int64_t = 8 * run.count
        memcpy(append_bytes(address(store.removed.queue.items), size), run.entities, size)
