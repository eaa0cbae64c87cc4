"""Commands, as an interpreted system queues them."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from covey.ecs import mistakes
from covey.ecs._core import CommandLog, Cursor, running_system
from covey.ecs.batches import ComponentBatch, checked_count, prepare_batch, values_of
from covey.ecs.entity import Entity, EntityLike
from covey.ecs.errors import DeadEntityError, DeadParentError
from covey.ecs.external import external
from covey.ecs.records import Component, Event

if TYPE_CHECKING:
    from covey.ecs.world import World

_QUEUED = ("insert", "remove", "despawn", "insert_resource", "remove_resource", "trigger", "run")


@external
class Commands:
    """A system parameter that queues changes to the world until the next sync point.

    Arguments are checked and copied at once. A command for an entity that has died is skipped.
    """

    __slots__ = ("_calls", "_cursor", "_log", "_world")

    def __init__(self, world: World, log: CommandLog, cursor: Cursor) -> None:
        self._cursor = cursor
        self._world = world
        self._log = log
        self._calls = log.calls

    def spawn(self, *components: Component | tuple[Any, ...]) -> Entity:
        """Queue a new entity. Its id can be stored and used in further commands at once."""
        values = self._world._checked_values(components)
        entity = self._log.reserve()
        self._queue((self._world._spawn_reserved, (entity, values), (entity,)))
        return entity

    def spawn_batch(
        self, count: int, *components: Component | ComponentBatch | tuple[Any, ...]
    ) -> np.ndarray[tuple[int], np.dtype[np.int64]]:
        """Queue `count` new entities, as in `World.spawn_batch`."""
        count = checked_count(count)
        prepared = self._prepared_batch(count, components)
        ids = self._log.reserve_batch(count)
        self._queue((self._world._spawn_rows, (ids, *prepared), ids))
        return ids.copy()

    def insert(self, entity: EntityLike, *components: Component | tuple[Any, ...]) -> None:
        """Queue adding components to an entity. They replace those of the same types."""
        self._for_entity(self._world.insert, entity, self._world._checked_values(components))

    def remove(self, entity: EntityLike, *types: type[Component] | tuple[Any, ...]) -> None:
        """Queue removing components from an entity, by type. Types that it lacks are skipped."""
        self._for_entity(self._world.remove, entity, self._world._checked_types(types))

    def despawn(self, entity: EntityLike) -> None:
        """Queue despawning an entity with all its components and its descendants."""
        self._for_entity(self._world.despawn, entity, ())

    def insert_resource(self, resource: object) -> None:
        """Queue adding a resource, which replaces any resource of the same type."""
        mistakes.check_resource(resource)
        self._queue((self._world.insert_resource, (resource,), ()))

    def remove_resource(self, kind: type) -> None:
        """Queue removing the resource of this type, if the world has one."""
        self._world.has_resource(kind)
        self._queue((self._world.remove_resource, (kind,), ()))

    def trigger(self, event: Event, entity: EntityLike | None = None) -> None:
        """Queue a copy of an event for observers, as in `World.trigger`."""
        if not isinstance(event, Event):
            raise mistakes.not_an_event(event)
        event = copy.copy(event)
        if entity is None:
            self._queue((self._world.trigger, (event,), ()))
        else:
            self._for_entity(self._trigger, entity, (event,))

    def run(self, function: Callable[[World], object]) -> None:
        """Queue a call of `function(world)`, for any change that has no command of its own."""
        if not callable(function):
            raise mistakes.wrong_type("commands.run", "a function of the world", function)
        self._queue((_run, (function, self._world), ()))

    def _prepared_batch(self, count: int, components: tuple[Any, ...]) -> tuple[Any, ...]:
        types, contents = prepare_batch(self._world, count, components)
        return types, [([*map(np.array, leaves)], objects) for leaves, objects in contents]

    def _spawn_as(self, entity: Entity, components: tuple[Any, ...]) -> None:
        """For a compiled system, which has reserved the id."""
        values = self._world._checked_values(components)
        self._queue((self._world._spawn_reserved, (entity, values), (entity,)))

    def _spawn_batch_as(self, ids: Any, *components: Any) -> None:
        """For a compiled system, which has reserved the ids."""
        prepared = self._prepared_batch(len(ids), components)
        self._queue((self._world._spawn_rows, (ids, *prepared), ids))

    def _waiting_inserts(self) -> Iterator[tuple[EntityLike, tuple[Component, ...]]]:
        """Those that interpreted code has queued."""
        for function, arguments, _ in self._calls:
            if function is _if_alive and arguments[1] == self._world.insert:
                yield arguments[2], arguments[3]

    def _trigger(self, entity: EntityLike, event: Event) -> None:
        self._world.trigger(event, entity)

    def _waiting(self) -> list[tuple[Any, ...]]:
        """Each command that waits, as the name of its method and its arguments."""
        found: list[tuple[Any, ...]] = []
        calls = (self._described(function, arguments) for function, arguments, _ in self._calls)
        for name, entity, rest in self._log.waiting():
            found += next(calls, []) if name == "call" else [(name, entity, *rest)]
        return found + [command for commands in calls for command in commands]

    def _described(self, function: Any, arguments: tuple[Any, ...]) -> list[tuple[Any, ...]]:
        if function == self._world._spawn_reserved:
            return [("spawn", arguments[0], *arguments[1])]
        if function == self._world._spawn_rows:
            rows = values_of(arguments[1], arguments[2], len(arguments[0]))
            return [("spawn", Entity(e), *row) for e, row in zip(arguments[0], rows, strict=True)]
        if function is _if_alive and arguments[1] == self._trigger:
            return [("trigger", *arguments[3], Entity(arguments[2]))]
        if function is _if_alive:
            return [(arguments[1].__name__, Entity(arguments[2]), *arguments[3])]
        return [("run", arguments[0]) if function is _run else (function.__name__, *arguments)]

    def _wait_again(self, commands: list[tuple[Any, ...]]) -> None:
        """Queue what `_waiting` gave in a game that has been loaded."""
        world = self._world
        pooled = {
            e
            for ids, n in world._pools().values()
            for e in np.frombuffer(ids, np.int64)[n:].tolist()
        }
        for name, *arguments in commands:
            if name != "spawn" and name in _QUEUED:
                getattr(self, name)(*arguments)
            elif not (
                world.is_alive(entity := arguments[0])
                or world._has_ended(entity)
                or entity in pooled
            ):
                pooled.add(entity)
                values = world._checked_values(tuple(arguments[1:]))
                self._queue((world._spawn_reserved, (entity, values), (entity,)))

    def _queue(self, call: tuple[Callable[..., object], tuple[Any, ...], Iterable[int]]) -> None:
        if not self._calls:
            runner = running_system()
            if runner is None or runner.cursor is not self._cursor:  # Somebody has kept this.
                self._world._stray_commands[self._log] = self._cursor.name
        self._calls.append(call)

    def _for_entity(
        self, change: Callable[..., None], entity: EntityLike, rest: tuple[Any, ...]
    ) -> None:
        self._world.is_alive(entity)  # Refuses what is no id while the caller's line is at hand.
        self._queue((_if_alive, (self._world, change, entity, rest), ()))


def _run(function: Callable[[World], object], world: World) -> None:
    try:
        function(world)
    except DeadParentError as error:
        # The log would pass over this, as for a spawn, but the rest of the function was lost.
        raise DeadEntityError(str(error)).with_traceback(error.__traceback__) from None


def _if_alive(
    world: World, change: Callable[..., None], entity: EntityLike, rest: tuple[Any, ...]
) -> None:
    if world.is_alive(entity):
        change(entity, *rest)
