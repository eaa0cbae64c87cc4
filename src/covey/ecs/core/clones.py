"""The native half of `covey.ecs.cloning`: a twin of each of the core's objects, in another world.

No function here copies a Python object at once. It leaves that to `cloner.later`, so that none is
entered again for the object whose twin it is still making.
"""

import cython
from cython import NULL, cast, p_void, pointer, size_t
from cython.cimports.covey.ecs.core.layout import Link, Location
from cython.cimports.libc.string import memcpy

if not cython.compiled:
    from .bundle import Bundle, Store
    from .cells import copy_packed
    from .command_log import CommandLog
    from .copies import IndexCopy, TableCopy
    from .events import ChannelArgument, EventChannel, EventQueue
    from .links import Links
    from .matching import Matcher
    from .memory import address_of
    from .query import Query
    from .reader_copies import ReadersCopy
    from .record import Record, blank
    from .resources import ResourceArgument, ResourceSlot
    from .runner import Argument, Cursor, QueryArgument, Runner
    from .schema import Field
    from .slot_copies import RecordCopy, SlotCopy, SlotsCopy
    from .storage import Storage
    from .table import Part, Table


def is_in_system(world: Storage) -> bool:
    """Whether one of the world's systems is running."""
    return world.is_shared or world.current_runner() is not None


def world_of(value: object) -> object:
    """The world of a query, a channel, a reference or a resource; or None."""
    if isinstance(value, Query):
        return cast(Query, value).world
    if isinstance(value, EventChannel):
        return cast(EventChannel, value).queue.world
    if not isinstance(value, Record):
        return None
    record: Record = value
    root: Record = record if record.owner is None else record.owner
    return root.world if record.slot is None else record.slot.world


def clone_storage(world: Storage, cloner: object) -> object:
    twin: Storage = Storage.__new__(type(world))
    store: Store
    table: Table
    cloner.pair(world._stores, twin._stores)
    for kind, store in world._stores.items():
        own: Store = cloner.pair(store, twin.store_for(kind))
        own.tracked, own.is_hooked = store.tracked, store.is_hooked
        if store.sparse is not None:
            copy_table(store.sparse.table, own.sparse.table, cloner)
    for table in world.table_of.values():  # The dormant ones too, for the sake of snapshots.
        stores: list = [cloner.part(each) for each in table.part_of]
        copy_table(table, twin.table_of.setdefault(frozenset(stores), Table(0, stores)), cloner)
    for table in world._tables[2:]:
        twin.enlist(cloner.part(table))
    twin.index, twin.locations = world.index, world.locations.copy()
    twin.index.locations = cast(pointer[Location], address_of(twin.locations))
    twin.index.links, twin.index.link_count = NULL, 0
    if world.births is not None:
        twin.births = world.births.copy()
        twin.fit_births(len(twin.births) - 1)
    twin.count, twin.tick = world.count, world.tick
    twin.epoch, twin.setup = world.epoch, world.setup
    twin.version, twin.first_version = world.version, world.first_version
    twin.tracked_count, twin.late_tracking = world.tracked_count, world.late_tracking[:]
    twin._watched = world._watched.copy()
    cloner.later(fill_storage, world, twin)
    return twin


def fill_storage(world: Storage, twin: Storage, cloner: object) -> None:
    store: Store
    for kind, store in world._stores.items():
        twin.store_for(kind).removed = cloner.part(store.removed)
    twin._before_use = cloner.part(world._before_use)
    twin._cursors.update(cloner.parts(list(world._cursors)))
    twin._logs.update(dict.fromkeys(cloner.parts(list(world._logs))))


@cython.cfunc
def copy_table(table: Table, twin: Table, cloner: object) -> cython.int:
    part: Part
    own: Part
    leaf: cython.int
    count: cython.Py_ssize_t = table.rows.count
    cloner.pair(table, twin)
    if table.capacity:  # With as much room, the twin outgrows its views when the original would.
        twin.grow(table.capacity)
        cloner.pair(table.block, twin.block)
    if table.lease is not None:
        cloner.pair(table.lease, twin.lend(table.lease.stale_class))
    field: Field
    row: cython.Py_ssize_t
    for own in twin.parts:
        own.forget_cells(0, count)
    twin.rows.count = count
    memcpy(twin.rows.entities, table.rows.entities, 8 * count)
    for part, own in zip(table.parts, twin.parts, strict=True):
        cloner.pair(part, own)
        for field in part.schema.cell_fields:
            for row in range(count):
                own.cells(field)[row] = field.cell_type.copy(part.cells(field)[row])
        for leaf in range(part.schema.first_cell):
            size: cython.Py_ssize_t = count * part.schema.sizes[leaf]
            memcpy(own.columns.leaves[leaf], part.columns.leaves[leaf], size)
        if part.stamps:
            own.fit_stamps(twin.capacity)
            for stamps, target in zip(part.stamps, own.stamps, strict=True):
                target[: len(stamps)] = stamps[: len(target)]
        if part.sparse is not None:
            own.fit_sparse(part.columns.sparse_size)
            own.sparse[: len(part.sparse)] = part.sparse
        if part.kept and count:
            cloner.later(fill_part, part, own)
    return 0


def fill_part(part: Part, twin: Part, cloner: object) -> None:
    for column, target in zip(part.kept, twin.kept, strict=True):
        target[:] = cloner.parts(column)


def clone_links(links: Links, cloner: object) -> object:
    twin: Links = Links(cloner.part(links.world))
    twin.memory = links.memory.copy()
    if links.index.link_count:
        twin.index.links = cast(pointer[Link], address_of(twin.memory))
        twin.index.link_count = links.index.link_count
    return twin


def clone_owned(record: Record, cloner: object, twin: Record | None = None) -> object:
    """Clone a reference, a view or a resource. A `twin` is a plain copy that is to become it."""
    if twin is None:
        twin = blank(record.schema)
        if record.world is None and record.owner is None:
            copy_packed(record.schema, twin.data, record.data)
            if record.objects is not None:
                cloner.later(fill_resource, record, twin)
    twin.read_only, twin.first_leaf = record.read_only, record.first_leaf
    twin.world, twin.slot = cloner.part(record.world), cloner.part(record.slot)
    twin.owner, twin.cursor = cloner.part(record.owner), cloner.part(record.cursor)
    twin.entity, twin.row, twin.version = record.entity, record.row, record.version
    if record.columns != NULL:
        own: Part = cloner.part(cast(Part, record.columns.part))
        twin.columns = own.columns
    return twin


def fill_resource(record: Record, twin: Record, cloner: object) -> None:
    field: Field
    slot: ResourceSlot = twin.slot
    twin.slot = None  # These writes are no changes.
    for field in record.schema.fields:
        if field.kept >= 0:
            twin.write(field, cloner.whole(record.objects[field.kept]))
    twin.slot = slot


def clone_slot(slot: ResourceSlot, cloner: object) -> object:
    twin: ResourceSlot = ResourceSlot(cloner.part(slot.world), slot.kind)
    twin.marks, twin.changed_before = slot.marks, slot.changed_before
    twin.writer = cloner.part(slot.writer)
    cloner.later(fill_slot, slot, twin)
    return twin


def fill_slot(slot: ResourceSlot, twin: ResourceSlot, cloner: object) -> None:
    twin.value = cloner.part(slot.value)
    if isinstance(twin.value, Record):
        twin.slot.data = cast(Record, twin.value).data


def clone_cursor(cursor: Cursor, cloner: object) -> object:
    twin: Cursor = Cursor(None, cursor.name)
    twin.ticks = cursor.ticks
    return twin


def clone_matcher(matcher: Matcher, cloner: object) -> object:
    return Matcher(cloner.part(matcher.world), matcher.spec)


def clone_query(query: Query, cloner: object) -> object:
    twin: Query = Query(cloner.part(query.matcher), cloner.part(query.cursor))
    twin.stepper = cloner.part(query.stepper)
    return twin


def clone_queue(queue: EventQueue, cloner: object) -> object:
    twin: EventQueue = EventQueue(cloner.part(queue.world), queue.schema)
    twin.read_in_steps = queue.read_in_steps
    cloner.later(fill_queue, queue, twin)
    return twin


def fill_queue(queue: EventQueue, twin: EventQueue, cloner: object) -> None:
    twin.set_state(*cloner.whole(queue.state()))


def clone_channel(channel: EventChannel, cloner: object) -> object:
    twin = type(channel)(cloner.part(channel.queue), cloner.part(channel.cursor))
    twin._position = channel._position
    return twin


def clone_argument(argument: Argument, cloner: object) -> object:
    twin: Argument
    resource: ResourceArgument
    if isinstance(argument, ResourceArgument):  # It looks its value up before each run.
        resource = argument
        slot, cursor = cloner.part(resource.slot), cloner.part(resource.cursor)
        return ResourceArgument(slot, cursor, resource.writable, resource.optional)
    if isinstance(argument, ChannelArgument):
        return ChannelArgument(cloner.part(argument.value))
    if isinstance(argument, QueryArgument):
        query: Query = cloner.part(argument.value)
        twin = QueryArgument(query.matcher, query.cursor)
    elif isinstance(argument, CommandLog):
        twin = clone_log(argument, cloner)
    else:
        twin = Argument()
    cloner.later(fill_argument, argument, twin)
    return twin


def fill_argument(argument: Argument, twin: Argument, cloner: object) -> None:
    twin.value = cloner.part(argument.value)


@cython.cfunc
def clone_log(log: CommandLog, cloner: object) -> CommandLog:
    bundle: Bundle
    store: Store
    world: Storage = cloner.part(log.world)
    twin: CommandLog = CommandLog(world, cloner.part(log.cursor))
    del world._logs[twin]  # `fill_storage` lists them, in the order that the original has.
    if log.bundles is not None:
        bundles: list = []
        for bundle, constants in zip(log.bundles, log.constants, strict=True):
            types: list = [store.schema.cls for store in bundle.stores[: bundle.given]]
            bundles.append((types, constants))
        twin.use_bundles(bundles)
    pool, taken, packed, _ = log.state()
    twin.set_state(pool, taken, packed)
    cloner.later(fill_log, log, twin)
    return twin


def fill_log(log: CommandLog, twin: CommandLog, cloner: object) -> None:
    twin.calls = cloner.part(log.calls)  # Its Commands appends to this very list.


def clone_runner(runner: Runner, cloner: object) -> object:
    twin: Runner = Runner.__new__(type(runner))
    cloner.later(fill_runner, runner, twin)
    return twin


def fill_runner(runner: Runner, twin: Runner, cloner: object) -> None:
    """It calls the original's kernel, if that has one."""
    world, cursor = cloner.part(runner.world), cloner.part(runner.cursor)
    function, arguments = cloner.part(runner.function), cloner.parts(runner.arguments)
    Runner.__init__(twin, world, cursor, function, arguments, runner.exclusive)
    twin.split_arguments = cloner.parts(runner.split_arguments)
    twin.is_lazy = runner.is_lazy
    twin.is_deferred = runner.is_deferred and runner.is_lazy
    if runner.kernel == NULL:
        twin.tracked_count = runner.tracked_count
    else:  # `make_ready` has yet to give it a context of its own.
        twin.use_kernel(cast(size_t, cast(p_void, runner.kernel)))
    vars(twin).update(cloner.parts(vars(runner)))


# The parts of a snapshot. Their memory is never written to, so the twins share it.


def clone_table_copy(rows: TableCopy, cloner: object) -> object:
    twin: TableCopy = TableCopy(Table(0, []))
    twin.table, twin.tracked = cloner.part(rows.table), cloner.parts(rows.tracked)
    twin.count, twin.memory, twin.image = rows.count, rows.memory, rows.image
    return twin


def clone_index_copy(index: IndexCopy, cloner: object) -> object:
    twin: IndexCopy = IndexCopy(Storage())
    twin.locations, twin.births, twin.born = index.locations, index.births, index.born
    twin.issued, twin.first_free, twin.count = index.issued, index.first_free, index.count
    twin.ids = {cloner.part(table): ids for table, ids in index.ids.items()}
    twin.version = index.version
    return twin


def clone_readers_copy(readers: ReadersCopy, cloner: object) -> object:
    twin: ReadersCopy = ReadersCopy(Storage())
    twin.cursors, twin.channels = cloner.parts(readers.cursors), cloner.parts(readers.channels)
    twin.memory = readers.memory
    return twin


def clone_slots_copy(slots: SlotsCopy, cloner: object) -> object:
    twin: SlotsCopy = SlotsCopy(None, None)
    twin.needs_copier, twin.local_slots = slots.needs_copier, cloner.parts(slots.local_slots)
    cloner.later(fill_slots_copy, slots, twin)
    return twin


def fill_slots_copy(slots: SlotsCopy, twin: SlotsCopy, cloner: object) -> None:
    copy: SlotCopy
    for slot, copy in slots.copies.items():
        own: SlotCopy = SlotCopy.__new__(SlotCopy)
        twin.copies[cloner.part(slot)] = own
        own.changed, own.added, own.kind = copy.changed, copy.added, copy.kind
        own.is_external, own.is_local = copy.is_external, copy.is_local
        own.value = cloner.part(copy.value)
        if copy.record is not None:
            own.record = clone_record_copy(copy.record, cloner)


@cython.cfunc
def clone_record_copy(copy: RecordCopy, cloner: object) -> RecordCopy:
    twin: RecordCopy = RecordCopy(cloner.part(copy.record), None)
    twin.handles, twin.image = copy.handles, copy.image
    twin.mutable = [(field, cloner.part(value)) for field, value in copy.mutable]
    twin.arrays = [(field, cloner.part(array), kept) for field, array, kept in copy.arrays]
    twin.objects = cloner.parts(copy.objects)
    # The leaves of an array have its address, so they are written anew.
    scratch: Record = blank(copy.record.schema)
    memcpy(scratch.data, cast(cython.p_char, copy.data), len(copy.data))
    for field, array, _ in twin.arrays:
        scratch.write(field, array)
    twin.data = scratch.data[: len(copy.data)]
    return twin
