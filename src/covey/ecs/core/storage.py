"""Entities and their components: the native half of World."""

import cython
import numpy as np
from cython import NULL, cast, pointer
from cython.cimports.libc.stdint import int64_t, uint32_t

from covey.ecs import mistakes
from covey.ecs.entity import Entity

if not cython.compiled:
    from .bundle import Bundle, Store, flattened, gather
    from .entities import entity_id, location_of, reserve_ids
    from .events import EventQueue
    from .memory import address_of, pause_collector, resume_collector
    from .record import Record, blank
    from .runner import Runner
    from .structure import Structure
    from .table import Part


@cython.no_gc_clear
@cython.cclass
class Storage(Structure):
    """The methods that Python calls, on top of StorageLookup and Structure."""

    def __len__(self) -> cython.Py_ssize_t:
        """Return the number of living entities."""
        return self.count

    def __bool__(self) -> cython.bint:
        return True

    def spawn(self, *components: object) -> object:
        """Spawn an entity with these components, and return its id.

        Tuples of components may nest, so a bundle is a tuple. Required components are added too.
        """
        if self._before_use is not None:
            self._before_use(components)
        values: object = components
        bundle: Bundle = self.ready_bundle(components)
        if bundle is None:
            values = []
            bundle = self.complete(components, values, 0)
        self.check_structure("spawn")
        entity: int64_t = self.reserve()
        try:
            self.put(entity, bundle, values, True)
        except BaseException:
            self.release(entity)
            raise
        return Entity(entity)

    def insert(self, entity: object, *components: object) -> None:
        """Add components to an entity, replacing those of the same types that it already has."""
        if self._before_use is not None:
            self._before_use(components)
        number: int64_t = entity_id(entity)
        values: object = components
        bundle: Bundle = self.ready_bundle(components)
        if bundle is None:
            values = []
            bundle = self.complete(components, values, number)
        self.put(number, bundle, values, False)

    def remove(self, entity: object, component: object = (), /, *more: object) -> None:
        """Remove components from an entity, by their types. Types that it lacks are skipped."""
        if self._before_use is not None:
            self._before_use((component, more))
        number: int64_t = entity_id(entity)
        if not more and not isinstance(component, tuple):
            self.take(number, self.store_for(component))
        else:
            stores: list = [self.store_for(kind) for kind in flattened((component, more))]
            self.living(number)
            for store in stores:
                if (
                    location_of(cython.address(self.index), number) != NULL
                ):  # An observer may end it.
                    self.take(number, store)
        self.empty_garbage()

    def despawn(self, entity: object) -> None:
        """Despawn an entity with all its components and its descendants."""
        self.destroy(entity_id(entity))

    def get(self, entity: object, component: object) -> object:
        """Return a live, writable reference to one component of an entity.

        This raises DeadEntityError if the entity is not alive, and MissingComponentError if it
        lacks the component.
        """
        if self._before_use is not None:
            self._before_use(component)
        number: int64_t = entity_id(entity)
        reference: Record = self.refer(number, self.store_for(component))
        if reference is None:
            self.living(number)
            raise mistakes.missing_component(number, component)
        return reference

    def try_get(self, entity: object, component: object) -> object:
        """Return a component as `get` does, or None if the entity is dead or lacks it."""
        if self._before_use is not None:
            self._before_use(component)
        return self.refer(entity_id(entity), self.store_for(component))

    def has(self, entity: object, component: object) -> bool:
        """Return whether an entity is alive and has this component."""
        if self._before_use is not None:
            self._before_use(component)
        row: int64_t = 0
        number: int64_t = entity_id(entity)
        return self.find(number, self.store_for(component), cython.address(row)) != NULL

    def _has(self, entity: object, component: object) -> bool:
        """Like `has`, for the middle of a change, when `_before_use` must not be called."""
        row: int64_t = 0
        number: int64_t = entity_id(entity)
        return self.find(number, self.store_for(component), cython.address(row)) != NULL

    def is_alive(self, entity: object) -> bool:
        """Return whether an id names a living entity of this world."""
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

    def _reserve_batch(self, count: int64_t) -> object:
        self.check_structure("spawn")
        return self.reserve_many(count)

    @cython.final
    @cython.cfunc
    def reserve_many(self, count: int64_t) -> object:
        ids = np.empty(count, np.int64)
        place: pointer[int64_t] = cast(pointer[int64_t], address_of(ids))
        if not reserve_ids(cython.address(self.index), count, place):
            raise mistakes.too_many_entities()
        return ids

    def _release(self, ids: object) -> None:
        for entity in ids:
            self.release(entity)

    def _spawn_reserved(self, entity: int64_t, components: tuple) -> None:
        values: list = list(components)
        self.spawn_reserved(entity, self.bundle_of(values), values)

    def _spawn_rows_plainly(self, ids: object, types: list, contents: list) -> None:
        """Spawn reserved ids. Per type, `contents` has its leaves and its object columns."""
        was_collecting: cython.bint = pause_collector()
        try:
            move = self.move_for(self._tables[1], self.bundle_of_types(types))
            self.write_rows(ids, move, contents)
        finally:
            resume_collector(was_collecting)

    def _hook(self, component: object) -> None:
        """Have World hear when this type comes or goes."""
        self.store_for(component).is_hooked = True

    def _hooked_types(self, entity: int64_t) -> list:
        return self.hooked_types(entity)

    def _put_plainly(self, entity: int64_t, bundle: Bundle, values: object, is_new: bool) -> None:
        self.put_plainly(entity, bundle, values, is_new)

    def _take_plainly(self, entity: int64_t, component: object) -> None:
        self.take_plainly(entity, self.store_for(component))
        self.empty_garbage()

    def _destroy_plainly(self, entity: int64_t) -> None:
        self.destroy_plainly(entity)

    def _has_ended(self, entity: object) -> bool:
        return self.has_ended(entity_id(entity))

    def _check_structure(self, action: str) -> None:
        self.check_structure(action)

    def _check_idle(self) -> None:
        self.check_idle()

    @cython.ccall
    def _track(self, component: object):
        """Start to keep change stamps for a type. What exists already counts as new."""
        store: Store = self.store_for(component)
        part: Part
        if not store.tracked:
            self.check_idle()
            was_collecting: cython.bint = pause_collector()
            try:
                for part in store.parts:
                    part.fit_stamps(part.table.capacity)
                    part.stamp_rows(0, part.table.rows.count, self.tick, True)
            finally:
                resume_collector(was_collecting)
            store.tracked = True
            self.tracked_count += 1
            self.setup += 1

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

    @cython.final
    @cython.cfunc
    def complete(self, components: tuple, values: list, entity: int64_t) -> Bundle:
        """Fill `values` with plain values of the components, and of those that they require."""
        gather(components, values, False)
        bundle: Bundle = self.bundle_of(values)
        self.add_required(bundle, values, entity)
        return bundle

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
        runner: Runner = self.current_runner()
        record.cursor = runner.cursor if runner is not None and runner.exclusive else None
        return record
