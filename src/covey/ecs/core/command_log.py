"""Applying deferred commands."""

import cython
from cython import NULL, cast, p_char, pointer, sizeof
from cython.cimports.covey.ecs.core.jobs import Job
from cython.cimports.covey.ecs.core.layout import (
    DESPAWN,
    INSERT,
    NEXT_CALL,
    SPAWN,
    Bytes,
    Command,
    Log,
)
from cython.cimports.covey.ecs.heap._runtime import write_images
from cython.cimports.libc.stdint import INT32_MAX, int64_t
from cython.cimports.libc.stdlib import free
from cython.cimports.libc.string import memmove

from covey.ecs import mistakes
from covey.ecs.entity import Entity
from covey.ecs.errors import DeadParentError

if not cython.compiled:
    from .bundle import Bundle, Store
    from .cells import CellSnapshot, CellSnapshotReader, copy_packed, image_of, replace_cell
    from .command_runs import apply_run
    from .entities import location_of, reserve_id
    from .executor import Task
    from .job import has_pooled_id, take_id
    from .memory import append_bytes, bytes_of, refill
    from .record import Record, blank
    from .runner import Argument, Cursor
    from .schema import Field, Schema
    from .storage import Storage
    from .thread_pool import await_turn

LARGEST_POOL = cython.declare(int64_t, 65_536)


@cython.final
@cython.no_gc_clear
@cython.cclass
class CommandLog(Argument):
    """One system's queued commands: `calls` from the interpreter, and bytes from a kernel.

    A call is `(function, arguments, ids that it reserved)`. A kernel may leave some of its commands
    to the interpreter as calls, and then marks their places among its bytes.
    """

    calls = cython.declare(list, visibility="readonly")
    cursor = cython.declare(Cursor, visibility="readonly")
    world: Storage
    __weakref__: object
    log: Log
    patience: cython.int  # commands to apply singly, before a run is sought again
    bundles: list
    constants: list
    scratch: list  # per bundle, records to unpack its values into
    cell_layouts: (
        tuple  # per bundle, a command's size and the offsets of its cells; None without any
    )

    def __init__(self, world: Storage, cursor: Cursor):
        self.world = world
        self.cursor = cursor
        self.calls = []
        self.log.index = cython.address(world.index)
        self.address = cython.address(self.log)
        world._logs[self] = None

    def __dealloc__(self):
        self.free_cells(self.log.commands.data, self.log.commands.size)
        free(self.log.commands.data)
        free(self.log.pool.data)

    @cython.cfunc
    def cell_offsets(self, commands: p_char, size: int64_t) -> list:
        """Where these commands have the leaves of cells."""
        found: list = []
        start: int64_t = 0
        while start < size and self.cell_layouts is not None:
            command: pointer[Command] = cast(pointer[Command], commands + start)
            if command.kind == SPAWN or command.kind == INSERT:
                layout: tuple = self.cell_layouts[command.bundle]
                for offset in cast(tuple, layout[1]):
                    found.append(start + cast(int64_t, offset))
                start += cast(int64_t, layout[0])
            else:
                start += sizeof(Command)
        return found

    @cython.cfunc
    @cython.exceptval(check=False)
    def free_cells(self, commands: p_char, size: int64_t) -> cython.void:
        """Those that no entity has taken."""
        offset: int64_t
        if self.cell_layouts is not None:
            for offset in self.cell_offsets(commands, size):
                replace_cell(cast(pointer[int64_t], commands + offset), 0)

    @cython.cfunc
    def packed(self) -> bytes:
        """The commands, with 0 for each cell; the image of those; and the size of the commands."""
        commands: bytes = bytes_of(cython.address(self.log.commands))
        if not commands:
            return commands
        image: CellSnapshot = CellSnapshot()
        offset: int64_t
        for offset in self.cell_offsets(commands, len(commands)):
            write_images(cython.address(image.words), cast(p_char, commands) + offset, 0, 1)
            cast(pointer[int64_t], cast(p_char, commands) + offset)[0] = 0
        size: object = len(commands)
        return commands + bytes_of(cython.address(image.words)) + size.to_bytes(8)

    @cython.cfunc
    def unpack(self, packed: bytes) -> cython.int:
        size: int64_t = int.from_bytes(packed[-8:]) if packed else 0
        self.free_cells(self.log.commands.data, self.log.commands.size)
        refill(cython.address(self.log.commands), packed[:size])
        offset: int64_t
        if size:
            reader: CellSnapshotReader = CellSnapshotReader(image_of(packed[size:-8]))
            for offset in self.cell_offsets(self.log.commands.data, size):
                reader.fill(cast(pointer[int64_t], self.log.commands.data + offset))
        return 0

    def apply_all(self) -> list:
        """Returns the exceptions that commands raised."""
        errors: list = []
        self.flush(errors)
        return errors

    def state(self) -> tuple:
        """Its pool of ids, how many it has taken, and the commands that wait."""
        pool: bytes = bytes_of(cython.address(self.log.pool))
        return pool, self.log.taken, self.packed(), self.calls[:]

    def set_state(
        self, pool: bytes = b"", taken: int64_t = 0, packed: bytes = b"", calls: object = ()
    ) -> None:
        """The ids that it held are not given back: the allocator is being replaced as well."""
        refill(cython.address(self.log.pool), pool)
        self.unpack(packed)
        self.log.taken, self.calls[:] = taken, calls

    def waiting(self) -> list:
        """A kernel's commands that wait, each as its name, its entity, and its values or types."""
        found: list = []
        offset: int64_t = 0
        while offset < self.log.commands.size:
            command: pointer[Command] = cast(pointer[Command], self.log.commands.data + offset)
            offset += self.size_of(command)
            if command.kind in (DESPAWN, NEXT_CALL):
                found.append(("despawn" if command.kind == DESPAWN else "call", command.entity, ()))
            elif command.kind == SPAWN or command.kind == INSERT:
                values = [cast(Record, each).plain_copy() for each in self.unpacked(command)]
                action = "spawn" if command.kind == SPAWN else "insert"
                found.append((action, command.entity, values))
            else:
                found.append(("remove", command.entity, map(type, self.scratch[command.bundle])))
        return [(name, Entity(entity), tuple(rest)) for name, entity, rest in found]

    def retire(self) -> None:
        """Drop its commands and give back its ids, since its system has been removed."""
        self.flush(None)
        pool: pointer[int64_t] = cast(pointer[int64_t], self.log.pool.data)
        at: int64_t
        for at in range(self.log.taken, self.log.pool.size // 8):
            self.world.release(pool[at])
        self.set_state()
        self.world._logs.pop(self, None)

    def reserve(self) -> object:
        """The id for a spawn command."""
        if not has_pooled_id(cython.address(self.log)):
            self.wait_for_turn()
        entity: int64_t = take_id(cython.address(self.log))
        if entity == 0:
            raise mistakes.too_many_entities()
        return Entity(entity)

    def reserve_batch(self, count: int64_t) -> object:
        self.wait_for_turn()
        return self.world.reserve_many(count)

    @cython.cfunc
    def wait_for_turn(self) -> cython.int:
        job: pointer[Job] = cast(pointer[Job], self.log.job)
        self.world.check_access(self.cursor)
        if job != NULL and job.graph.is_parallel:
            if self.world.current_runner() is not cast(Task, job.task).runner:
                raise mistakes.undeclared_access(False)
            with cython.nogil:
                await_turn(job)
        return 0

    @cython.cfunc
    def fill_pool(self) -> cython.int:
        """Set aside twice the ids that the last run took. Systems do this in their linear order."""
        if self.log.taken == 0:
            return 0
        pool: pointer[Bytes] = cython.address(self.log.pool)
        used: int64_t = min(8 * self.log.taken, pool.size)
        pool.size -= used
        if pool.size:
            memmove(pool.data, pool.data + used, pool.size)
        wanted: int64_t = 8 * min(2 * self.log.taken, LARGEST_POOL)
        self.log.taken = 0
        while pool.size < wanted and self.world.index.issued < INT32_MAX:
            place: p_char = append_bytes(pool, 8)
            if place == NULL:
                raise MemoryError()
            cast(pointer[int64_t], place)[0] = reserve_id(self.log.index)
        return 0

    def use_bundles(self, bundles: list) -> None:
        """Say what the kernel means by each bundle number: types, and constant object fields."""
        bundle: Bundle
        store: Store
        self.bundles = [self.world.bundle_of_types(types) for types, _ in bundles]
        self.constants = [constants for _, constants in bundles]
        self.scratch = [
            [blank(store.schema) for store in bundle.stores[: bundle.given]]
            for bundle in self.bundles
        ]
        layouts: tuple = tuple([cell_layout_of(bundle) for bundle in self.bundles])
        self.cell_layouts = layouts if [each for each in layouts if each[1]] else None

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def is_empty(self) -> cython.bint:
        return self.log.commands.size == 0 and len(self.calls) == 0

    @cython.cfunc
    def flush(self, errors: list | None) -> cython.int:
        """Apply all commands. With `errors` None, drop them instead."""
        # An observer may run this very system again, so the commands leave the log first.
        calls: list = self.calls[::-1]
        packed: Bytes = self.log.commands
        self.calls.clear()
        self.log.commands = Bytes(NULL, 0, 0)
        offset: int64_t = 0
        self.patience = 0
        epoch: int64_t = self.world.epoch  # After a restore, the ids in the rest mean nothing.
        try:
            while offset < packed.size and self.world.epoch == epoch:
                command: pointer[Command] = cast(pointer[Command], packed.data + offset)
                size: int64_t = self.size_of(command)
                offset += size
                if command.kind == NEXT_CALL:
                    if calls:
                        self.make_call(calls.pop(), errors)
                    continue
                if errors is None:
                    if command.kind == SPAWN:
                        self.world.release(command.entity)
                    continue
                try:
                    applied: int64_t = self.apply_alike(command, packed.data + packed.size, size)
                    if applied:
                        offset += (applied - 1) * size
                    else:
                        self.apply(command)
                except Exception as error:
                    keep_error(error, errors)
        finally:
            self.free_cells(packed.data, packed.size)
            if self.log.commands.data == NULL:
                self.log.commands = Bytes(packed.data, 0, packed.capacity)
            else:
                free(packed.data)
        while calls and self.world.epoch == epoch:
            self.make_call(calls.pop(), errors)
        if errors is not None and self.calls and self.world.epoch == epoch:
            self.flush(errors)  # `commands.run` has queued more.
        return 0

    @cython.cfunc
    def make_call(self, call: tuple, errors: list | None) -> cython.int:
        function, arguments, reserved = call
        if errors is None:
            self.world._release(reserved)
            return 0
        try:
            function(*arguments)
        except Exception as error:
            keep_error(error, errors)
        return 0

    @cython.cfunc
    def size_of(self, command: pointer[Command]) -> int64_t:
        size: int64_t = sizeof(Command)
        if command.kind == SPAWN or command.kind == INSERT:
            for record in cast(list, self.scratch[command.bundle]):
                size += cast(Record, record).schema.size
        return size

    @cython.cfunc
    def apply_alike(self, command: pointer[Command], end: p_char, size: int64_t) -> cython.int:
        """Returns how many it has applied. After a miss it waits, as seeking a run takes time."""
        if self.patience > 0:
            self.patience -= 1
            return 0
        bundle: Bundle = None if command.kind == DESPAWN else self.bundles[command.bundle]
        applied: cython.int = apply_run(self.world, bundle, cast(p_char, command), end, size)
        self.patience = 0 if applied > 1 else 15
        return applied

    @cython.cfunc
    def apply(self, command: pointer[Command]) -> cython.int:
        world: Storage = self.world
        entity: int64_t = command.entity
        if command.kind != SPAWN and location_of(cython.address(world.index), entity) == NULL:
            return 0
        if command.kind == DESPAWN:
            return world.destroy(entity)
        bundle: Bundle = cast(Bundle, self.bundles[command.bundle])
        if command.kind != SPAWN and command.kind != INSERT:
            for position in range(bundle.given):
                if location_of(cython.address(world.index), entity) != NULL:
                    world.take(entity, bundle.stores[position])
            return world.empty_garbage()
        values: list = self.unpacked(command)
        if len(bundle.stores) > bundle.given:
            values = list(values)
        if command.kind == SPAWN:
            return world.spawn_reserved(entity, bundle, values)
        world.add_required(bundle, values, entity)
        return world.put(entity, bundle, values, False)

    @cython.cfunc
    def unpacked(self, command: pointer[Command]) -> list:
        """The values of a spawn or an insert, in records that the next command uses again."""
        values: list = self.scratch[command.bundle]
        packed: p_char = cast(p_char, command + 1)
        record: Record
        field: Field
        for position, record in enumerate(values):
            copy_packed(record.schema, record.data, packed)
            packed += record.schema.size
            if record.schema.object_count:
                constants: dict = self.constants[command.bundle][position]
                for field in record.schema.cell_fields:
                    if field.name in constants:
                        record.write(field, constants[field.name])
            if record.objects is not None:
                record.objects[:] = record.schema.cls._default_objects(constants)
        return values


@cython.cfunc
def cell_layout_of(bundle: Bundle) -> tuple:
    size: int64_t = sizeof(Command)
    offsets: list = []
    field: Field
    for store in bundle.stores[: bundle.given]:
        schema: Schema = cast(Store, store).schema
        offsets += [size + field.cell.offset for field in schema.cell_fields]
        size += schema.size
    return size, tuple(offsets)


@cython.cfunc
def keep_error(error: object, errors: list) -> cython.int:
    """A command that names a parent who has died is skipped, like one for an entity that has."""
    if not isinstance(error, DeadParentError) or error._system is not None:
        errors.append(error)
    return 0
