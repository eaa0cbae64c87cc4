"""Finding things in a world, its ticks, and the guards on changing it."""

import weakref

import cython
from cython import NULL, cast, pointer
from cython.cimports.covey.ecs.core.layout import Columns, Index, Location
from cython.cimports.covey.ecs.core.threads import running
from cython.cimports.libc.stdint import INT32_MAX, UINT32_MAX, int64_t, uint32_t

from covey.ecs import mistakes

if not cython.compiled:
    from .bundle import Bundle, Store
    from .entities import location_of, row_in
    from .field_mirrors import new_open_mirrors
    from .record import Record
    from .runner import Cursor, Runner
    from .schema import Schema
    from .table import Part, Table


@cython.no_gc_clear
@cython.cclass
class StorageLookup:
    """The base of Storage that finds entities and components. Nothing here moves a row."""

    _stores = cython.declare(dict, visibility="readonly")  # class -> Store
    _tables = cython.declare(list, visibility="readonly")  # by number; 0 is not a table
    _cursors = cython.declare(object, visibility="readonly")
    _channels = cython.declare(object, visibility="readonly")
    _logs = cython.declare(object, visibility="readonly")
    _before_use = cython.declare(object, visibility="public")  # see World._before_use
    epoch = cython.declare(int64_t, visibility="readonly")
    index: Index
    sparse_stores: list
    no_components: Bundle
    tick: uint32_t  # later than any tick that a system was given
    version: int64_t  # rises whenever a row may have moved
    first_version: int64_t  # of this epoch
    tracked_count: int64_t
    open_loops: int64_t
    loop_epoch: int64_t  # loops of an earlier epoch were ended by force
    setup: int64_t  # rises with each new table or tracked type, and as resources come and go
    readiness: int64_t  # rises whenever a runner is made ready, and so may have another watch
    late_tracking: list  # types whose changes were asked about while the world was shared
    is_shared: cython.bint  # other threads may be at work on it, without the GIL
    segment: object  # the Segment that shares it
    permit: uint32_t  # of the only thread that runs Python in that; see undeclared.py
    is_changing_epoch: cython.bint
    homes: list  # that may have open mirrors; see field_mirrors.py
    loans: dict  # the mirrors that were used outside any system
    kept_loans: dict  # and those that the game held at their last review

    def __cinit__(self, *args: object, **kwargs: object):
        self._stores = {}
        self._tables = [None]
        self._cursors, self._channels = weakref.WeakSet(), weakref.WeakSet()
        self._logs = weakref.WeakKeyDictionary()  # as a set that keeps its order
        self.index.issued = 1
        self.sparse_stores = []
        self.late_tracking = []
        self.homes, self.loans, self.kept_loans = [], {}, {}
        self.no_components = Bundle(self, [])
        self.tick = 1
        self.permit = UINT32_MAX

    # Guards and ticks.

    @cython.final
    @cython.cfunc
    @cython.inline
    @cython.exceptval(-1)
    def check_idle(self) -> cython.int:
        """Nothing may pull memory from under a kernel, or change what it reads."""
        if self.is_shared:
            raise mistakes.undeclared_access(self.current_runner() is not None)
        return 0

    @cython.final
    @cython.cfunc
    @cython.inline
    @cython.exceptval(-1)
    def check_access(self, cursor: Cursor | None) -> cython.int:
        """While a system runs, the executor keeps all others from what it has declared."""
        tick: uint32_t = 0 if cursor is None else cursor.ticks.this_run
        is_own: cython.bint = tick != 0 and (self.accepts(tick) or self.current_runner() is None)
        return 0 if is_own else self.check_idle()

    @cython.final
    @cython.cfunc
    @cython.exceptval(-1)
    def check_thread(self, cursor: Cursor | None) -> cython.int:
        """As `check_access`, where `check_record` has judged the use by a system already."""
        return 0 if not self.is_shared or self.current_runner() else self.check_access(cursor)

    @cython.final
    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def accepts(self, permit: uint32_t) -> cython.bint:
        """Whether what has this permit can be used with no further check."""
        if self.accepts_at_once(permit):
            return True
        return running != NULL and cast(Runner, running).cursor.ticks.this_run == permit

    @cython.final
    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def accepts_at_once(self, permit: uint32_t) -> cython.bint:
        """The part of `accepts` that does not ask which thread this is, which takes a call."""
        return not self.is_shared or permit == self.permit

    @cython.final
    @cython.cfunc
    def current_runner(self) -> Runner:
        """The system of this world whose function this thread is in, or None."""
        if running == NULL or cast(Runner, running).world is not self:
            return None
        return cast(Runner, running)

    @property
    def _exclusive(self) -> Cursor | None:
        """The cursor of the World system that this thread is in."""
        runner: Runner = self.current_runner()
        return runner.cursor if runner is not None and runner.exclusive else None

    @property
    def _is_shared(self) -> bool:
        return self.is_shared

    @property
    def _may_move_rows(self) -> bool:
        """Whether no loop, no system with declared access and no restore is under way."""
        runner: Runner = self.current_runner()
        is_busy: cython.bint = self.is_shared or self.open_loops != 0 or self.is_changing_epoch
        return not is_busy and (runner is None or runner.exclusive)

    @cython.final
    @cython.cfunc
    @cython.inline
    @cython.exceptval(-1)
    def check_structure(self, action: str) -> cython.int:
        self.check_idle()
        if self.open_loops:
            raise mistakes.changed_while_looping(action)
        return 0

    @cython.final
    @cython.cfunc
    @cython.exceptval(check=False)
    def end_loops(self) -> cython.void:
        """A loop that was left open must not hold up the frame. It raises if it is resumed."""
        self.loop_epoch += 1
        self.open_loops = 0

    @cython.final
    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def tick_for(self, cursor: Cursor | None) -> uint32_t:
        """The tick of the system that makes a write, also through something it was not given."""
        if cursor is not None and cursor.ticks.this_run != 0:
            return cursor.ticks.this_run
        if running != NULL and cast(Runner, running).world is self:
            return cast(Runner, running).cursor.ticks.this_run or self.tick
        return self.tick

    @cython.final
    @cython.cfunc
    def take_ticks(self, count: int64_t) -> uint32_t:
        """The first of so many new ticks."""
        # A run or a loop holds a tick that renumbering cannot reach, so it waits while it can.
        if self.tick > INT32_MAX and not self.is_shared:
            if (self.open_loops == 0 and running == NULL) or self.tick + count > UINT32_MAX - 2**20:
                self._renumber_ticks()
        self.tick += cast(uint32_t, count)
        return self.tick - cast(uint32_t, count)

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
        if schema.cell_fields and store.home is None:
            store.home = new_open_mirrors(self, None)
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
    def ready_bundle(self, components: tuple) -> Bundle:
        """The bundle of these, if they can be written just as they are; otherwise None."""
        bundle: Bundle = self.no_components
        for item in components:
            if not isinstance(item, Record):
                return None
            record: Record = cast(Record, item)
            if (
                not record.schema.is_component
                or record.world is not None
                or record.owner is not None
                or record.may_share()
            ):
                return None
            bundle = bundle.then(self, record.schema)
        return bundle if len(bundle.stores) == bundle.given else None

    @cython.final
    @cython.cfunc
    def bundle_of_types(self, types: object) -> Bundle:
        bundle: Bundle = self.no_components
        for kind in types:
            bundle = bundle.then(self, self.store_for(kind).schema)
        return bundle

    @cython.final
    @cython.cfunc
    def has_ended(self, entity: int64_t) -> cython.bint:
        """Whether this id is neither alive nor reserved."""
        position: int64_t = cast(uint32_t, entity)
        if position == 0 or position >= self.index.issued:
            return True
        if position >= self.index.size:
            return entity >> 32 != 0
        return self.index.locations[position].generation != entity >> 32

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
    @cython.exceptval(-1)
    def follow(self, record: Record) -> cython.int:
        """Point a reference at where its component is now."""
        if record.version < self.first_version:
            raise mistakes.reference_from_before_restore(record.schema.cls)
        store: Store = cast(Part, record.columns.part).store
        columns: pointer[Columns] = self.find(record.entity, store, cython.address(record.row))
        if columns == NULL:
            self.living(record.entity)
            raise mistakes.missing_component(record.entity, store.schema.cls)
        record.columns = columns
        record.version = self.version
        return 0
