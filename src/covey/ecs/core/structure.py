"""Structural changes: adding rows, moving them between tables, and dropping them."""

import cython
import numpy as np
from cython import NULL, cast, pointer, sizeof
from cython.cimports.covey.ecs.core.layout import Columns, Location
from cython.cimports.libc.stdint import int32_t, int64_t, uint32_t
from cython.cimports.libc.string import memcpy

from covey.ecs import mistakes

if not cython.compiled:
    from .bundle import Bundle, Store, TableEdge
    from .cells import fill_cells
    from .entities import location_of, release_id, reserve_id, row_in
    from .links import has_children
    from .lookup import StorageLookup
    from .memory import address_of, pause_collector, resume_collector, widened
    from .record import Record
    from .schema import Field
    from .table import Part, Table


@cython.no_gc_clear
@cython.boundscheck(False)
@cython.wraparound(False)
@cython.cclass
class Structure(StorageLookup):
    """The base of Storage that adds rows, moves them between tables and drops them.

    Each change checks and allocates first, so that a failure leaves the world as it was. No
    `__del__` runs in the middle of one: the collector is paused, and objects wait in `garbage`.
    """

    locations: object
    births: object
    count: int64_t
    table_of: dict  # frozenset of stores -> Table
    garbage: list
    _watched = cython.declare(set, visibility="readonly")  # entities whose end World has to hear of

    def __cinit__(self, *args: object, **kwargs: object):
        self.locations = np.zeros(0, np.uint8)
        self.table_of = {}
        self.garbage = []
        self._watched = set()
        self.table_for([])

    @cython.final
    @cython.cfunc
    def table_for(self, stores: list) -> Table:
        key = frozenset(stores)
        table: Table = self.table_of.get(key)
        if table is None:
            table = self.table_of[key] = Table(0, stores)
        if table.number == 0:
            self.enlist(table)
        return table

    @cython.final
    @cython.cfunc
    def enlist(self, table: Table) -> cython.int:
        part: Part
        for part in table.parts:
            if part.store.tracked:
                part.fit_stamps(table.capacity)
            part.store.parts.append(part)
        table.number = len(self._tables)
        self._tables.append(table)
        self.setup += 1
        return 0

    @cython.final
    @cython.cfunc
    def move_for(self, source: Table, bundle: Bundle) -> TableEdge:
        if bundle.last_move is not None and bundle.last_move.source is source:
            return bundle.last_move
        move = source.inserts.get(bundle)
        store: Store
        if move is None:
            stores: list = list(source.part_of)
            stores += [
                s for s in bundle.stores if cast(Store, s).sparse is None and s not in stores
            ]
            if len(stores) > len(source.parts):
                self.check_structure("spawn or insert")
            move = source.inserts[bundle] = TableEdge(source, self.table_for(stores), bundle.stores)
        bundle.last_move = cast(TableEdge, move)
        return bundle.last_move

    @cython.final
    @cython.cfunc
    @cython.exceptval(-1)
    def reserve(self) -> int64_t:
        entity: int64_t = reserve_id(cython.address(self.index))
        if entity == 0:
            raise mistakes.too_many_entities()
        return entity

    @cython.final
    @cython.cfunc
    @cython.exceptval(-1)
    def release(self, entity: int64_t) -> cython.int:
        """Give back a reserved id, unless it has been spawned."""
        if location_of(cython.address(self.index), entity) != NULL or self.has_ended(entity):
            return 0
        was_collecting: cython.bint = pause_collector()
        try:
            self.fit_index()
        finally:
            resume_collector(was_collecting)
        release_id(cython.address(self.index), entity)
        self.version += 1  # No row has moved, but a copy of the index is out of date.
        return 0

    @cython.final
    @cython.cfunc
    @cython.exceptval(-1)
    def fit_index(self) -> cython.int:
        if self.index.issued > self.index.size:
            size: int64_t = max(self.index.issued, 2 * self.index.size)
            self.locations = widened(self.locations, size * sizeof(Location))
            self.index.locations = cast(pointer[Location], address_of(self.locations))
            if self.births is not None:
                self.fit_births(size)
            self.index.size = size
        return 0

    @cython.final
    @cython.cfunc
    @cython.exceptval(-1)
    def fit_births(self, size: int64_t) -> cython.int:
        self.births = widened(self.births, size + 1)
        self.index.births = cast(pointer[uint32_t], address_of(self.births))
        return 0

    @property
    def _births(self) -> object:
        """By index, each entity's place in the order of spawning; or None, if that is not kept."""
        return self.births

    @property
    def _born(self) -> int:
        return self.index.born

    @_born.setter
    def _born(self, born: uint32_t) -> None:
        self.index.born = born

    @property
    def _issued(self) -> int:
        return self.index.issued

    def _keep_births(self) -> None:
        """Record the order of spawning from now on. Entities that exist count by their indices."""
        self.check_idle()
        if self.births is None:
            self.births = np.arange(self.index.size, dtype=np.uint32)
            self.index.born = cast(uint32_t, self.index.size)
            self.fit_births(self.index.size)

    @cython.final
    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def note_births(self, entities: pointer[int64_t], count: int64_t) -> cython.void:
        position: int64_t
        if self.index.births != NULL:
            for position in range(count):
                self.index.born += 1
                self.index.births[cast(uint32_t, entities[position])] = self.index.born

    @cython.final
    @cython.cfunc
    @cython.exceptval(-1)
    def make_room(self, move: TableEdge, count: int64_t, in_table: cython.bint) -> cython.int:
        part: Part
        move.target.make_room(count if in_table else 0)
        for part in move.written:
            if part.sparse is not None:
                part.table.make_room(count)
                part.fit_sparse(self.index.issued)
        return 0

    @cython.final
    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def place_row(self, entity: int64_t, table: Table) -> int64_t:
        location: pointer[Location] = self.index.locations + cast(uint32_t, entity)
        location.table = table.number
        location.row = cast(int32_t, table.push(entity))
        return location.row

    @cython.final
    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def place_sparse_row(self, entity: int64_t, part: Part) -> int64_t:
        row: int64_t = part.table.push(entity)
        part.columns.sparse[cast(uint32_t, entity)] = cast(int32_t, row + 1)
        return row

    @cython.final
    @cython.cfunc
    @cython.exceptval(-1)
    def add_required(self, bundle: Bundle, values: list, entity: int64_t) -> cython.int:
        """Append a default for each required type, or None where the entity has it."""
        row: int64_t = 0
        position: cython.Py_ssize_t
        version: int64_t = self.version
        for position in range(bundle.given, len(bundle.stores)):
            store: Store = bundle.stores[position]
            has: cython.bint = self.find(entity, store, cython.address(row)) != NULL
            values.append(None if has else store.make_default())
        if self.version != version:  # A default factory changed the world: trust no None.
            for position in range(bundle.given, len(bundle.stores)):
                if values[position] is None:
                    values[position] = cast(Store, bundle.stores[position]).make_default()
        return 0

    @cython.final
    @cython.cfunc
    @cython.exceptval(-1)
    def spawn_reserved(self, entity: int64_t, bundle: Bundle, values: list) -> cython.int:
        try:
            self.add_required(bundle, values, 0)
            self.put(entity, bundle, values, True)
        except BaseException:
            self.release(entity)
            raise
        return 0

    @cython.final
    @cython.cfunc
    @cython.exceptval(-1)
    def put(
        self, entity: int64_t, bundle: Bundle, values: object, is_new: cython.bint
    ) -> cython.int:
        """Give a living or reserved entity a value, from a list or a tuple, for each store."""
        for store in bundle.stores:
            if cast(Store, store).is_hooked:
                self._put_with_hooks(entity, bundle, values, is_new)
                return 0
        return self.put_plainly(entity, bundle, values, is_new)

    @cython.final
    @cython.cfunc
    @cython.exceptval(-1)
    def put_plainly(
        self, entity: int64_t, bundle: Bundle, values: object, is_new: cython.bint
    ) -> cython.int:
        for value in values if bundle.has_cells else ():
            if value is not None:
                cast(Record, value).make_cells_ready()
        was_collecting: cython.bint = pause_collector()
        try:
            self.write_bundle(entity, bundle, values, is_new)
        finally:
            resume_collector(was_collecting)
        return self.empty_garbage()

    @cython.final
    @cython.cfunc
    @cython.exceptval(-1)
    def write_bundle(
        self, entity: int64_t, bundle: Bundle, values: object, is_new: cython.bint
    ) -> cython.int:
        source: Table = cast(Table, self._tables[1 if is_new else self.living(entity).table])
        move: TableEdge = self.move_for(source, bundle)
        part: Part
        position: cython.Py_ssize_t
        grows: cython.bint = is_new or move.target is not source
        for part in move.written:
            grows = grows or row_in(part.columns, entity, 0) < 0
        if grows:
            self.check_structure("spawn" if is_new else "insert")
            self.fit_index()
            self.make_room(move, 1, is_new or move.target is not source)
        else:
            self.check_idle()
        self.version += grows
        row: int64_t
        if is_new:
            row = self.place_row(entity, move.target)
            self.count += 1
            self.note_births(cython.address(entity), 1)
        else:
            row = self.relocate(entity, source, move)
        for position in range(len(move.written)):
            part = cast(Part, move.written[position])
            part_row: int64_t = row_in(part.columns, entity, row)
            added: cython.bint
            if part.sparse is None:
                added = move.is_fresh[position] is True
            else:
                added = part_row < 0
                if added:
                    part_row = self.place_sparse_row(entity, part)
            if added or position < bundle.given:
                part.write(
                    part_row,
                    cast(Record, values[position]),
                    self.tick_for(None),
                    added,
                    self.garbage,
                )
        return 0

    @cython.final
    @cython.cfunc
    @cython.exceptval(-1)
    def write_rows(self, ids: object, move: TableEdge, contents: list) -> cython.int:
        count: int64_t = len(ids)
        entities: pointer[int64_t] = cast(pointer[int64_t], address_of(ids))
        part: Part
        position: int64_t
        self.check_structure("spawn")
        self.fit_index()
        self.make_room(move, count, True)
        start: int64_t = move.target.rows.count
        locations: pointer[Location] = self.index.locations
        number: int32_t = move.target.number
        for position in range(count):
            locations[cast(uint32_t, entities[position])] = Location(
                cast(uint32_t, entities[position] >> 32), number, cast(int32_t, start + position)
            )
        memcpy(move.target.rows.entities + start, entities, count * sizeof(int64_t))
        move.target.rows.count += count
        self.count += count
        self.note_births(entities, count)
        self.version += 1
        for part in move.target.parts:
            part.forget_cells(start, count)
        for part, own in zip(move.written, contents, strict=True):
            self.write_part(part, ids, own)
        return 0

    @cython.final
    @cython.cfunc
    @cython.exceptval(-1)
    def write_part(self, part: Part, ids: object, contents: object) -> cython.int:
        """Fill its last rows, which a sparse set has room for, and any other table has."""
        count: int64_t = len(ids)
        entities: pointer[int64_t] = cast(pointer[int64_t], address_of(ids))
        position: int64_t
        for position in range(count if part.sparse is not None else 0):
            self.place_sparse_row(entities[position], part)
        first: int64_t = part.table.rows.count - count
        leaves, objects = contents
        for position in range(len(leaves)):
            part.column(position)[first:] = leaves[position]
        part.stamp_rows(first, first + count, self.tick, True)
        part.forget_cells(first, count)
        field: Field
        for field in part.schema.fields if objects else ():
            if field.kept >= 0:
                part.kept[field.kept].extend(objects[field.object_column])
            elif field.cell is not None:
                fill_cells(field, part.cells(field) + first, count, objects[field.object_column])
        return 0

    @cython.final
    @cython.cfunc
    @cython.exceptval(-1)
    def relocate(self, entity: int64_t, source: Table, move: TableEdge) -> int64_t:
        old_row: int64_t = self.index.locations[cast(uint32_t, entity)].row
        if move.target is source:
            return old_row
        row: int64_t = move.target.rows.count
        position: cython.Py_ssize_t
        column: cython.int
        for position in range(len(move.sources)):
            old: Part = cast(Part, move.sources[position])
            new: Part = cast(Part, move.targets[position])
            new.copy_row(row, old.columns, old_row)
            old.forget_cells(old_row, 1)
            for column in range(old.schema.kept_count):
                cast(list, new.kept[column]).append(old.kept[column][old_row])
        self.drop_row(source, old_row)
        return self.place_row(entity, move.target)

    @cython.final
    @cython.cfunc
    @cython.exceptval(-1)
    def drop_row(self, table: Table, row: int64_t) -> cython.int:
        moved: int64_t = table.drop(row, self.garbage)
        self.index.locations[cast(uint32_t, moved)].row = cast(int32_t, row)
        return 0

    @cython.final
    @cython.cfunc
    @cython.exceptval(-1)
    def drop_sparse(self, entity: int64_t, store: Store) -> cython.int:
        columns: pointer[Columns] = store.sparse.columns
        row: int64_t = row_in(columns, entity, 0)
        if row >= 0:
            moved: int64_t = store.sparse.table.drop(row, self.garbage)
            columns.sparse[cast(uint32_t, moved)] = cast(int32_t, row + 1)
            columns.sparse[cast(uint32_t, entity)] = 0
            self.log_removal(entity, store)
        return 0

    @cython.final
    @cython.cfunc
    @cython.inline
    @cython.exceptval(-1)
    def log_removal(self, entity: int64_t, store: Store) -> cython.int:
        if store.removed is not None:
            cast(pointer[int64_t], store.removed.append())[0] = entity
        return 0

    @cython.final
    @cython.cfunc
    @cython.exceptval(-1)
    def take(self, entity: int64_t, store: Store) -> cython.int:
        """Remove a component, if the entity has it. The caller empties the garbage."""
        if store.is_hooked:
            self._take_with_hooks(entity, store.schema.cls)
            return 0
        return self.take_plainly(entity, store)

    @cython.final
    @cython.cfunc
    @cython.exceptval(-1)
    def take_plainly(self, entity: int64_t, store: Store) -> cython.int:
        was_collecting: cython.bint = pause_collector()
        try:
            return self.take_paused(entity, store)
        finally:
            resume_collector(was_collecting)

    @cython.final
    @cython.cfunc
    @cython.exceptval(-1)
    def take_paused(self, entity: int64_t, store: Store) -> cython.int:
        source: Table = cast(Table, self._tables[self.living(entity).table])
        if store.sparse is not None:
            if row_in(store.sparse.columns, entity, 0) < 0:
                return 0
            self.check_structure("remove")
            self.version += 1
            return self.drop_sparse(entity, store)
        move: TableEdge = store.last_removal
        if move is None or move.source is not source:
            if store not in source.part_of:
                return 0
            self.check_structure("remove")
            if store not in source.removes:
                rest: list = [other for other in source.part_of if other is not store]
                source.removes[store] = TableEdge(source, self.table_for(rest), [])
            move = store.last_removal = source.removes[store]
        self.check_structure("remove")
        move.target.make_room(1)
        self.version += 1
        self.relocate(entity, source, move)
        return self.log_removal(entity, store)

    @cython.final
    @cython.cfunc
    @cython.exceptval(-1)
    def destroy(self, entity: int64_t) -> cython.int:
        if (
            self.hooked_types(entity)
            or has_children(cython.address(self.index), entity)
            or (self._watched and entity in self._watched)
        ):
            self._destroy_with_hooks(entity)
            return 0
        return self.destroy_plainly(entity)

    @cython.final
    @cython.cfunc
    def hooked_types(self, entity: int64_t) -> list:
        table: Table = cast(Table, self._tables[self.living(entity).table])
        part: Part
        store: Store
        found: list = [part.schema.cls for part in table.parts if part.store.is_hooked]
        for store in self.sparse_stores:
            if store.is_hooked and row_in(store.sparse.columns, entity, 0) >= 0:
                found.append(store.schema.cls)
        return found

    @cython.final
    @cython.cfunc
    @cython.exceptval(-1)
    def destroy_plainly(self, entity: int64_t) -> cython.int:
        location: pointer[Location] = self.living(entity)
        table: Table = cast(Table, self._tables[location.table])
        part: Part
        self.check_structure("despawn")
        self.version += 1
        for part in table.parts:
            self.log_removal(entity, part.store)
        self.drop_row(table, location.row)
        for store in self.sparse_stores:
            self.drop_sparse(entity, cast(Store, store))
        release_id(cython.address(self.index), entity)
        self.count -= 1
        return self.empty_garbage()

    @cython.final
    @cython.cfunc
    @cython.inline
    @cython.exceptval(-1)
    def empty_garbage(self) -> cython.int:
        if self.garbage:
            self.garbage.clear()
        return 0
