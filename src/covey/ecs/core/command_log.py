"""Applying deferred commands."""

import cython
from cython import NULL, cast, p_char, pointer, sizeof
from cython.cimports.covey.ecs.core.layout import DESPAWN, INSERT, SPAWN, Command, Log
from cython.cimports.libc.stdint import int64_t
from cython.cimports.libc.stdlib import free
from cython.cimports.libc.string import memcpy

if not cython.compiled:
    from .bundle import Bundle, Store
    from .entities import location_of
    from .record import Record, blank
    from .runner import Argument
    from .storage import Storage


@cython.final
@cython.no_gc_clear
@cython.cclass
class CommandLog(Argument):
    """One system's queued commands: `calls` from the interpreter, or bytes from a kernel.

    A call is `(function, arguments, ids that it reserved)`.
    """

    calls = cython.declare(list, visibility="readonly")
    world: Storage
    log: Log
    bundles: list
    scratch: list  # per bundle, records to unpack its values into

    def __init__(self, world: Storage):
        self.world = world
        self.calls = []
        self.log.index = cython.address(world.index)
        self.address = cython.address(self.log)

    def __dealloc__(self):
        free(self.log.commands.data)

    def use_bundles(self, bundles: list) -> None:
        """Say which types the kernel means by each bundle number."""
        bundle: Bundle
        store: Store
        self.bundles = [self.world.bundle_of_types(types) for types in bundles]
        self.scratch = [
            [blank(store.schema) for store in bundle.stores[: bundle.given]]
            for bundle in self.bundles
        ]

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def is_empty(self) -> cython.bint:
        return self.log.commands.size == 0 and len(self.calls) == 0

    @cython.cfunc
    def flush(self, errors: list | None) -> cython.int:
        """Apply all commands. With `errors` None, drop them instead."""
        offset: int64_t = 0
        done: cython.Py_ssize_t = 0
        if errors is not None:
            self.world.end_loops()
        try:
            while offset < self.log.commands.size:
                command: pointer[Command] = cast(pointer[Command], self.log.commands.data + offset)
                offset += self.size_of(command)
                if errors is None:
                    if command.kind == SPAWN:
                        self.world.release(command.entity)
                    continue
                try:
                    self.apply(command)
                except Exception as error:
                    errors.append(error)
            while done < len(self.calls):
                function, arguments, reserved = self.calls[done]
                done += 1
                if errors is None:
                    self.world._release(reserved)
                    continue
                try:
                    function(*arguments)
                except Exception as error:
                    errors.append(error)
        finally:
            self.log.commands.size = 0
            self.calls.clear()
        return 0

    @cython.cfunc
    def size_of(self, command: pointer[Command]) -> int64_t:
        size: int64_t = sizeof(Command)
        if command.kind == SPAWN or command.kind == INSERT:
            for record in cast(list, self.scratch[command.bundle]):
                size += cast(Record, record).schema.size
        return size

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
                world.take(entity, bundle.stores[position])
            return world.empty_garbage()
        values: list = self.scratch[command.bundle]
        packed: p_char = cast(p_char, command + 1)
        record: Record
        for record in values:
            memcpy(record.data, packed, record.schema.size)
            packed += record.schema.size
            if record.objects is not None:
                record.objects[:] = record.schema.cls._default_objects()
        if len(bundle.stores) > bundle.given:
            values = list(values)
        if command.kind == SPAWN:
            return world.spawn_reserved(entity, bundle, values)
        world.add_required(bundle, values, entity)
        return world.put(entity, bundle, values, False)
