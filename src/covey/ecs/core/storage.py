"""Entities and their components: the native half of World."""

import weakref

import cython
import numpy as np
from cython import NULL, cast, pointer, sizeof
from cython.cimports.covey.ecs.core.layout import Columns, Index, Location
from cython.cimports.libc.stdint import INT32_MAX, UINT32_MAX, int32_t, int64_t, uint32_t

from covey.ecs import mistakes
from covey.ecs.entity import Entity

if not cython.compiled:
    from .bundle import Bundle, Move, Store, flattened, gather
    from .entities import entity_id, location_of, release_id, reserve_id, row_in
    from .events import EventQueue
    from .memory import address_of, widened
    from .record import Record, blank
    from .runner import Cursor
    from .schema import Schema
    from .table import Part, Table


@cython.no_gc_clear
@cython.cclass
class Storage:
    """Each change checks and allocates first, so that a failure leaves the world as it was."""

    _stores = cython.declare(dict, visibility="readonly")  # class -> Store
    _tables = cython.declare(list, visibility="readonly")  # by number; 0 is not a table
    _cursors = cython.declare(object, visibility="readonly")
    _exclusive = cython.declare(Cursor, visibility="readonly")  # of the running World system
    index: Index
    locations: object
    count: int64_t
    table_of: dict  # frozenset of stores -> Table
    sparse_stores: list
    no_components: Bundle
    garbage: list
    tick: uint32_t  # later than any tick that a system was given
    version: int64_t  # rises whenever a row may have moved
    tracked_count: int64_t
    open_loops: int64_t
    loop_epoch: int64_t  # loops of an earlier epoch were ended by force
    in_kernel: cython.bint

    def __cinit__(self, *args: object, **kwargs: object):
        self._stores = {}
        self._tables = [None]
        self._cursors = weakref.WeakSet()
        self.index.issued = 1
        self.locations = np.zeros(0, np.uint8)
        self.table_of = {}
        self.sparse_stores = []
        self.no_components = Bundle(self, [])
        self.garbage = []
        self.tick = 1
        self.table_for([])

    def __len__(self) -> cython.Py_ssize_t:
        return self.count

    def __bool__(self) -> cython.bint:
        return True

    def spawn(self, *components: object) -> object:
        """Make an entity with these components. Tuples nest, so a bundle is a tuple."""
        values: list = []
        gather(components, values, False)
        bundle: Bundle = self.bundle_of(values)
        self.add_required(bundle, values, 0)
        self.check_structure("spawn")
        entity: int64_t = self.reserve()
        self.put(entity, bundle, values, True)
        return Entity(entity)

    def insert(self, entity: object, *components: object) -> None:
        """Add these components, replacing those that the entity has already."""
        number: int64_t = entity_id(entity)
        values: list = []
        gather(components, values, False)
        bundle: Bundle = self.bundle_of(values)
        self.add_required(bundle, values, number)
        self.living(number)
        self.put(number, bundle, values, False)

    def remove(self, entity: object, *types: object) -> None:
        """Remove components by type. Those that the entity does not have are passed over."""
        number: int64_t = entity_id(entity)
        stores: list = []
        for kind in types:
            if isinstance(kind, tuple):
                stores.extend([self.store_for(inner) for inner in flattened(kind)])
            else:
                stores.append(self.store_for(kind))
        self.living(number)
        self.take(number, stores)

    def despawn(self, entity: object) -> None:
        """Remove the entity and all its components."""
        self.destroy(entity_id(entity))

    def get(self, entity: object, component: object) -> object:
        """A live, writable reference to one component."""
        number: int64_t = entity_id(entity)
        reference: Record = self.refer(number, self.store_for(component))
        if reference is None:
            self.living(number)
            raise mistakes.missing_component(number, component)
        return reference

    def try_get(self, entity: object, component: object) -> object:
        """Like `get`, but None if the entity is dead or lacks the component."""
        return self.refer(entity_id(entity), self.store_for(component))

    def has(self, entity: object, component: object) -> bool:
        """Whether the entity is alive and has this component."""
        row: int64_t = 0
        number: int64_t = entity_id(entity)
        return self.find(number, self.store_for(component), cython.address(row)) != NULL

    def is_alive(self, entity: object) -> bool:
        """Whether this id names an entity of this world now."""
        return location_of(cython.address(self.index), entity_id(entity)) != NULL

    # For the Python half of the package.

    def _checked_values(self, components: tuple) -> tuple:
        """Plain copies of the components, which are known to be insertable together."""
        values: list = []
        gather(components, values, True)
        self.bundle_of(values)
        return tuple(values)

    def _checked_types(self, types: tuple) -> tuple:
        store: Store
        return tuple([self.store_for(kind).schema.cls for kind in flattened(types)])

    def _required_by(self, types: list) -> list:
        bundle: Bundle = self.bundle_of_types(types)
        store: Store
        return [store.schema.cls for store in bundle.stores[bundle.given :]]

    def _reserve(self) -> object:
        self.check_idle()
        return Entity(self.reserve())

    def _reserve_batch(self, count: int64_t) -> object:
        ids = np.empty(count, np.int64)
        place: pointer[int64_t] = cast(pointer[int64_t], address_of(ids))
        position: int64_t
        self.check_idle()
        if self.index.issued + count > INT32_MAX:
            raise mistakes.too_many_entities()
        for position in range(count):
            place[position] = reserve_id(cython.address(self.index))
        return ids

    def _release(self, ids: object) -> None:
        """Give back reserved ids that were never spawned."""
        self.fit_index()
        for entity in ids:
            release_id(cython.address(self.index), entity)

    def _spawn_reserved(self, entity: int64_t, components: tuple) -> None:
        values: list = list(components)
        self.spawn_reserved(entity, self.bundle_of(values), values)

    def _spawn_rows(self, ids: object, types: list, contents: list) -> None:
        """Spawn reserved ids. Per type, `contents` has its leaves and its object columns."""
        count: int64_t = len(ids)
        entities: pointer[int64_t] = cast(pointer[int64_t], address_of(ids))
        move: Move = self.move_for(self._tables[1], self.bundle_of_types(types))
        part: Part
        position: int64_t
        self.check_structure("spawn")
        self.fit_index()
        self.make_room(move, count)
        start: int64_t = move.target.rows.count
        for position in range(count):
            self.place_row(entities[position], move.target)
        self.count += count
        self.version += 1
        for part, (leaves, objects) in zip(move.written, contents, strict=True):
            first: int64_t = start
            if part.sparse is not None:
                first = part.table.rows.count
                for position in range(count):
                    self.place_sparse_row(entities[position], part)
            for position in range(len(leaves)):
                part.column(position)[first:] = leaves[position]
            for position in range(len(objects)):
                part.objects[position].extend(objects[position])
            part.stamp_rows(first, first + count, self.tick, True)

    def _check_structure(self, action: str) -> None:
        self.check_structure(action)

    @cython.ccall
    def _track(self, component: object):
        """Start to keep change stamps for a type. What exists already counts as new."""
        store: Store = self.store_for(component)
        part: Part
        if not store.tracked:
            self.check_idle()
            for part in store.parts:
                part.fit_stamps(part.table.capacity)
                part.stamp_rows(0, part.table.rows.count, self.tick, True)
            store.tracked = True
            self.tracked_count += 1

    def _is_tracked(self, component: object) -> bool:
        return self.store_for(component).tracked

    def _log_removals(self, component: object) -> object:
        store: Store = self.store_for(component)
        if store.removed is None:
            store.removed = EventQueue(self, None)
        return store.removed

    @property
    def _tick(self) -> int:
        return self.tick

    @_tick.setter
    def _tick(self, tick: uint32_t) -> None:
        self.tick = tick

    # Guards and ticks.

    @cython.final
    @cython.cfunc
    @cython.inline
    def check_idle(self) -> cython.int:
        """A kernel runs without the GIL, so another thread must not pull memory from under it."""
        if self.in_kernel:
            raise mistakes.used_from_another_thread()
        return 0

    @cython.final
    @cython.cfunc
    @cython.inline
    def check_structure(self, action: str) -> cython.int:
        self.check_idle()
        if self.open_loops:
            raise mistakes.changed_while_looping(action)
        return 0

    @cython.final
    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def tick_for(self, cursor: Cursor | None) -> uint32_t:
        return self.tick if cursor is None or cursor.ticks.this_run == 0 else cursor.ticks.this_run

    @cython.final
    @cython.cfunc
    def next_tick(self) -> uint32_t:
        # An open loop holds a tick that renumbering cannot reach, so it waits while it can.
        if self.tick > INT32_MAX and (self.open_loops == 0 or self.tick == UINT32_MAX):
            self._renumber_ticks()
        self.tick += 1
        return self.tick - 1

    # Lookups.

    @cython.final
    @cython.cfunc
    def store_for(self, component: object) -> Store:
        found = self._stores.get(component) if isinstance(component, type) else None
        if found is not None:
            return cast(Store, found)
        schema: Schema = (
            component.__dict__.get("__schema__") if isinstance(component, type) else None
        )
        if schema is None or not schema.is_component:
            raise mistakes.not_a_component_type(component)
        store: Store = self._stores.setdefault(component, Store(schema))
        if store.sparse is not None and store not in self.sparse_stores:
            self.sparse_stores.append(store)
        return store

    @cython.final
    @cython.cfunc
    def bundle_of(self, values: list) -> Bundle:
        bundle: Bundle = self.no_components
        for value in values:
            bundle = bundle.then(self, cast(Record, value).schema)
        return bundle

    @cython.final
    @cython.cfunc
    def bundle_of_types(self, types: object) -> Bundle:
        bundle: Bundle = self.no_components
        for kind in types:
            bundle = bundle.then(self, self.store_for(kind).schema)
        return bundle

    @cython.final
    @cython.cfunc
    def table_for(self, stores: list) -> Table:
        key = frozenset(stores)
        table: Table = self.table_of.get(key)
        part: Part
        if table is None:
            table = Table(0, stores)
            table.number = len(self._tables)
            self._tables.append(table)
            self.table_of[key] = table
            for part in table.parts:
                part.store.parts.append(part)
        return table

    @cython.final
    @cython.cfunc
    def move_for(self, source: Table, bundle: Bundle) -> Move:
        move = source.inserts.get(bundle)
        store: Store
        if move is None:
            stores: list = list(source.part_of)
            stores += [
                s for s in bundle.stores if cast(Store, s).sparse is None and s not in stores
            ]
            if len(stores) > len(source.parts):
                self.check_structure("spawn or insert")
            move = source.inserts[bundle] = Move(source, self.table_for(stores), bundle.stores)
        return cast(Move, move)

    @cython.final
    @cython.cfunc
    def living(self, entity: int64_t) -> pointer[Location]:
        location: pointer[Location] = location_of(cython.address(self.index), entity)
        if location == NULL:
            raise mistakes.dead_entity(entity)
        return location

    @cython.final
    @cython.cfunc
    def find(self, entity: int64_t, store: Store, row: pointer[int64_t]) -> pointer[Columns]:
        """The columns and row of a component, or NULL."""
        location: pointer[Location] = location_of(cython.address(self.index), entity)
        if location == NULL:
            return NULL
        part: Part = store.sparse
        if part is None:
            part = cast(Part, cast(Table, self._tables[location.table]).part_of.get(store))
            if part is None:
                return NULL
        row[0] = row_in(part.columns, entity, location.row)
        return part.columns if row[0] >= 0 else NULL

    @cython.final
    @cython.cfunc
    def refer(self, entity: int64_t, store: Store) -> Record:
        record: Record = blank(store.schema)
        record.columns = self.find(entity, store, cython.address(record.row))
        if record.columns == NULL:
            return None
        record.world = self
        record.entity = entity
        record.version = self.version
        record.cursor = self._exclusive
        return record

    @cython.final
    @cython.cfunc
    def follow(self, record: Record) -> cython.int:
        """Point a reference at where its component is now."""
        store: Store = cast(Part, record.columns.part).store
        columns: pointer[Columns] = self.find(record.entity, store, cython.address(record.row))
        if columns == NULL:
            self.living(record.entity)
            raise mistakes.missing_component(record.entity, store.schema.cls)
        record.columns = columns
        record.version = self.version
        return 0

    # Structural changes.

    @cython.final
    @cython.cfunc
    def reserve(self) -> int64_t:
        entity: int64_t = reserve_id(cython.address(self.index))
        if entity == 0:
            raise mistakes.too_many_entities()
        return entity

    @cython.final
    @cython.cfunc
    def fit_index(self) -> cython.int:
        if self.index.issued > self.index.size:
            size: int64_t = max(self.index.issued, 2 * self.index.size)
            self.locations = widened(self.locations, size * sizeof(Location))
            self.index.locations = cast(pointer[Location], address_of(self.locations))
            self.index.size = size
        return 0

    @cython.final
    @cython.cfunc
    def make_room(self, move: Move, count: int64_t) -> cython.int:
        part: Part
        move.target.make_room(count)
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
    def spawn_reserved(self, entity: int64_t, bundle: Bundle, values: list) -> cython.int:
        try:
            self.add_required(bundle, values, 0)
            self.put(entity, bundle, values, True)
        except BaseException:
            if location_of(cython.address(self.index), entity) == NULL:
                self._release((entity,))
            raise
        return 0

    @cython.final
    @cython.cfunc
    def put(self, entity: int64_t, bundle: Bundle, values: list, is_new: cython.bint) -> cython.int:
        """Give a living or reserved entity a value for each store of the bundle."""
        source: Table = cast(Table, self._tables[1 if is_new else self.living(entity).table])
        version: int64_t = self.version
        move: Move = self.move_for(source, bundle)
        part: Part
        position: cython.Py_ssize_t
        grows: cython.bint = is_new or move.target is not source
        for part in move.written:
            grows = grows or row_in(part.columns, entity, 0) < 0
        if grows:
            self.check_structure("spawn" if is_new else "insert")
            self.fit_index()
            self.make_room(move, 1)
        else:
            self.check_idle()
        if self.version != version:  # Allocating ran the collector, and a __del__ used the world.
            return self.put(entity, bundle, values, is_new)
        self.version += grows
        row: int64_t
        if is_new:
            row = self.place_row(entity, move.target)
            self.count += 1
        else:
            row = self.relocate(entity, source, move)
        for position in range(len(move.written)):
            part = cast(Part, move.written[position])
            part_row: int64_t = row_in(part.columns, entity, row)
            added: cython.bint
            if part.sparse is None:
                added = is_new or part.store not in source.part_of
            else:
                added = part_row < 0
                if added:
                    part_row = self.place_sparse_row(entity, part)
            if added or position < bundle.given:
                part.write(part_row, cast(Record, values[position]), self.tick, added, self.garbage)
        return self.empty_garbage()

    @cython.final
    @cython.cfunc
    def relocate(self, entity: int64_t, source: Table, move: Move) -> int64_t:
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
            for column in range(old.schema.object_count):
                cast(list, new.objects[column]).append(old.objects[column][old_row])
        self.drop_row(source, old_row)
        return self.place_row(entity, move.target)

    @cython.final
    @cython.cfunc
    def drop_row(self, table: Table, row: int64_t) -> cython.int:
        moved: int64_t = table.drop(row, self.garbage)
        self.index.locations[cast(uint32_t, moved)].row = cast(int32_t, row)
        return 0

    @cython.final
    @cython.cfunc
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
    def log_removal(self, entity: int64_t, store: Store) -> cython.int:
        if store.removed is not None:
            cast(pointer[int64_t], store.removed.append())[0] = entity
        return 0

    @cython.final
    @cython.cfunc
    def take(self, entity: int64_t, stores: list) -> cython.int:
        store: Store
        row: int64_t = 0
        for store in stores:
            if self.find(entity, store, cython.address(row)) == NULL:
                continue
            self.check_structure("remove")
            if store.sparse is not None:
                self.version += 1
                self.drop_sparse(entity, store)
                continue
            version: int64_t = self.version
            source: Table = cast(Table, self._tables[self.living(entity).table])
            move: Move = source.removes.get(store)
            if move is None:
                rest: list = [other for other in source.part_of if other is not store]
                move = source.removes[store] = Move(source, self.table_for(rest), [])
            move.target.make_room(1)
            if self.version != version:  # As in `put`.
                return self.take(entity, stores)
            self.version += 1
            self.relocate(entity, source, move)
            self.log_removal(entity, store)
        return self.empty_garbage()

    @cython.final
    @cython.cfunc
    def destroy(self, entity: int64_t) -> cython.int:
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
    def empty_garbage(self) -> cython.int:
        if self.garbage:
            self.garbage.clear()
        return 0
