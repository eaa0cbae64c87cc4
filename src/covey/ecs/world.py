"""The World class, which adds resources, events, observers and snapshots to native storage."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import Any, Concatenate, TypeVar, get_origin, overload
from weakref import WeakSet

import numpy as np
from typing_extensions import TypeForm

from covey.ecs import mistakes, printing
from covey.ecs._core import (
    Bundle,
    CommandLog,
    Cursor,
    EventQueue,
    IndexCopy,
    Matcher,
    Query,
    ResourceSlot,
    Storage,
    check_resource_read,
    clone_storage,
    has_owner,
    is_in_system,
    running_system,
)
from covey.ecs.batches import ComponentBatch, Contents, checked_count, prepare_batch
from covey.ecs.checksum import checksum
from covey.ecs.cloning.cloner import Cloner
from covey.ecs.cloning.constants import game_constants
from covey.ecs.columns import table_item
from covey.ecs.entity import Entity, EntityLike
from covey.ecs.epochs import Rewindable, check_hooks
from covey.ecs.errors import AccessError, QueryError, ScheduleError, blame, raise_first
from covey.ecs.extensions import Scheduler, WorldExtension
from covey.ecs.external import external
from covey.ecs.held import HeldObjects
from covey.ecs.hooks import Hooks
from covey.ecs.memos import clone_whole
from covey.ecs.observers import Observers
from covey.ecs.query_spec import QuerySpec
from covey.ecs.records import ChildOf, Component, Event, Fields
from covey.ecs.redefinitions import Redefinitions
from covey.ecs.relations import Related, check_relation
from covey.ecs.snapshot import Snapshot
from covey.ecs.subscription import Subscription
from covey.ecs.system import SystemFunction, SystemRunner, run_once

A = TypeVar("A")
B = TypeVar("B")
C = TypeVar("C")
D = TypeVar("D")
E = TypeVar("E")
X = TypeVar("X", bound=WorldExtension)

_MOST_ONE_OFFS = 1024

PoolKey = tuple[str, int]
"""A system's name, and which of the systems with that name it is."""
Pool = tuple[bytes, int]
"""The ids that are set aside for it, and how many it has taken."""


@external
class World(Storage):
    """The store of all entities, components, resources and events. It also works without an app."""

    def __init__(self) -> None:
        self._slots: dict[type, ResourceSlot] = {}
        self._local_slots: WeakSet[ResourceSlot] = WeakSet()
        self._event_queues: dict[type[Event], EventQueue] = {}
        self._queues: list[EventQueue] = []  # those, and the logs of removals
        self._removal_queues: dict[type, EventQueue] = {}
        self._matchers: dict[Any, Matcher] = {}  # by a spec's key, and by the arguments of query()
        self._redefinitions = Redefinitions(self._stores, self._slots, self._event_queues)
        self._observers = Observers(self)
        self._triggers = 0  # how many calls of `trigger` are under way
        self._hooks = Hooks(self, self._observers)
        self._one_offs: dict[Callable[..., Any], SystemRunner] = {}  # the latest to run last
        self._stray_commands: dict[CommandLog, str] = {}  # queued after their systems had ended
        self._marker: Callable[[str], AbstractContextManager[Any]] = nullcontext  # for a profiler
        self._scheduler: Scheduler | None = None
        self._extensions: dict[type, WorldExtension] = {}
        self._held = HeldObjects(self)
        self._rewindables: list[Rewindable] = [self._observers, self._held]
        self._snapshots: WeakSet[Snapshot] = WeakSet()
        self._told_of_snapshots: set[tuple[str, str]] = set()  # what they could not copy
        self._is_setting_up = False  # Startup or the `start` of a class system is running.
        self._index_copy: Callable[[], IndexCopy | None] = lambda: None  # weak, to the last
        self._owed_pools: dict[PoolKey, Pool] = {}  # from a save, for systems yet to be bound
        self._layout = 0  # rises when a reload replaces a class, which voids the snapshots
        self._before_use = None
        """While saved data waits for its class, this gets the classes that a call is about."""

    def __repr__(self) -> str:
        return printing.world_text(self)

    def __deepcopy__(self, memo: dict[int, Any]) -> "World":
        """Return an independent world. If this one has an app, so has the clone."""
        clone: World = clone_whole(self, memo)
        return clone

    def __covey_clone__(self, cloner: Cloner) -> "World":
        if self._is_at_work:
            raise AccessError(
                "deepcopy cannot clone a world while one of its systems or observers runs. Clone "
                "it between frames, or use world.snapshot() and restore()."
            )
        cloner.constants |= game_constants(self)
        twin = clone_storage(self, cloner)
        own = {"_snapshots": WeakSet[Snapshot](), "_index_copy": lambda: None}
        vars(twin).update(own)
        others = {name: each for name, each in vars(self).items() if name not in own}
        cloner.later(lambda _: vars(twin).update(cloner.parts(others)))
        return twin

    @property
    def _is_at_work(self) -> bool:
        return is_in_system(self) or self._observers.is_firing

    def _repr_html_(self) -> str:
        return printing.world_html(self)

    def spawn_batch(
        self, count: int, *components: Component | ComponentBatch | tuple[Any, ...]
    ) -> np.ndarray[tuple[int], np.dtype[np.int64]]:
        """Spawn `count` entities and return their ids. Use `batch` for values that differ."""
        if self._before_use is not None:
            self._before_use(components)
        count = checked_count(count)
        types, contents = prepare_batch(self, count, components)
        ids = self._reserve_batch(count)
        self._spawn_rows(ids, types, contents)
        return ids

    @overload
    def query(self, a: TypeForm[A], /, *, where: Any = ()) -> "Query[A]": ...
    @overload
    def query(
        self, a: TypeForm[A], b: TypeForm[B], /, *, where: Any = ()
    ) -> "Query[tuple[A, B]]": ...
    @overload
    def query(
        self, a: TypeForm[A], b: TypeForm[B], c: TypeForm[C], /, *, where: Any = ()
    ) -> "Query[tuple[A, B, C]]": ...
    @overload
    def query(
        self, a: TypeForm[A], b: TypeForm[B], c: TypeForm[C], d: TypeForm[D], /, *, where: Any = ()
    ) -> "Query[tuple[A, B, C, D]]": ...
    @overload
    def query(
        self,
        a: TypeForm[A],
        b: TypeForm[B],
        c: TypeForm[C],
        d: TypeForm[D],
        e: TypeForm[E],
        /,
        *,
        where: Any = (),
    ) -> "Query[tuple[A, B, C, D, E]]": ...
    @overload
    def query(
        self, a: Any, b: Any, c: Any, d: Any, e: Any, f: Any, /, *more: Any, where: Any = ()
    ) -> "Query[tuple[Any, ...]]": ...
    def query(self, *terms: Any, where: Any = ()) -> "Query[Any]":
        """Return a query for the entities with these components, all of which may be written.

        `where` is a filter or a tuple of filters.

        One term gives bare items, and several give tuples.
        """
        try:
            matcher = self._matchers[terms, where]
        except (KeyError, TypeError):
            if not terms:
                raise QueryError(
                    "A query needs a term. For all entities use query(Entity)."
                ) from None
            if isinstance(where, list):
                return self.query(*terms, where=tuple(where))
            filters = where if isinstance(where, tuple) else () if where is None else (where,)
            spec = QuerySpec(terms[0] if len(terms) == 1 else terms, filters, writable=True)
            matcher = self._matchers[terms, where] = self._matcher_for(spec)
        if self._before_use is not None:
            self._before_use(None)
        return Query(matcher, self._exclusive)

    def insert_resource(self, resource: object) -> None:
        """Add a resource, or replace the one of its type. Any object can be one.

        A `Resource` that another world has already is copied, so that worlds share nothing.
        """
        mistakes.check_resource(resource)
        slot = self._slot_for(type(resource))
        if isinstance(resource, Fields) and has_owner(resource) and resource is not slot.value:
            resource = resource._duplicate()
        slot.put(resource)

    def resource(self, kind: type[A]) -> A:
        """Return the resource of this type. This raises MissingResourceError if there is none."""
        if self._before_use is not None:
            self._before_use(kind)
        slot = self._slot_for(kind)
        if slot.value is None:
            raise mistakes.missing_resource(kind, None)
        if self._is_shared and not isinstance(slot.value, Fields):  # Those check each field.
            check_resource_read(slot)
        value: A = slot.value if self._exclusive is None else slot.view(self._exclusive, False)
        return value

    def has_resource(self, kind: type) -> bool:
        """Return whether the world has a resource of this type."""
        if self._before_use is not None:
            self._before_use(kind)
        return self._slot_for(kind).value is not None

    def remove_resource(self, kind: type[A]) -> A | None:
        """Remove the resource of this type and return it; or None, if there was none."""
        if self._before_use is not None:
            self._before_use(kind)
        slot = self._slot_for(kind)
        value: A | None = slot.value
        slot.put(None)
        return value

    def send(self, event: Event) -> None:
        """Queue a copy of the event for every reader of its type."""
        if not isinstance(event, Event):
            raise mistakes.not_an_event(event)
        self._queue_for(type(event)).send(event)

    def observe(
        self,
        kind: type[A],
        handler: Callable[[A], object] | Callable[Concatenate[A, ...], object],
        entity: EntityLike | None = None,
        priority: float = 0,
    ) -> Subscription:
        """Call `handler(event)` whenever this event, or `OnAdd[T]` or `OnRemove[T]`, is triggered.

        It may take system parameters after the event. With an `entity`, it hears only what is
        triggered for that entity, and ends with it. A higher `priority` goes first.
        """
        return self._observers.subscribe(kind, handler, entity, priority)

    def trigger(self, event: Event, entity: EntityLike | None = None) -> None:
        """Call the event's observers at once: the general ones, and those of this entity."""
        if not isinstance(event, Event):
            raise mistakes.not_an_event(event)
        if entity is not None and not self.is_alive(entity):
            raise mistakes.dead_entity(int(entity))
        self._check_idle()
        errors: list[Exception] = []
        self._triggers += 1
        try:
            self._observers.fire(type(event), event, entity, errors)
        finally:
            self._triggers -= 1
        raise_first(errors)

    def children(self, entity: EntityLike) -> list[Entity]:
        """Return the children of an entity, in the order in which they got their ChildOf."""
        if not self.is_alive(entity):
            raise mistakes.dead_entity(int(entity))
        return self._hooks.links.children(entity)

    def related(self, relation: type[ChildOf]) -> Related[ChildOf]:
        """Return the `Related` of a relation, as in `world.related(ChildOf).ancestors(entity)`."""
        check_relation(relation)
        return Related(self.query(ChildOf))

    def run_system(self, function: Callable[..., A]) -> A:
        """Run a system now, apply its commands, and return its result.

        The world remembers it, so a later call goes on with its Locals, events and changes.
        """
        self._check_idle()
        runner = self._one_off(function)
        if self._before_use is not None:
            self._before_use(None)
        result: A = run_once(runner, self)
        self._apply_stray_commands()
        return result

    def run_schedule(self, schedule: object) -> None:
        """Run one of the app's schedules now, from a World system or between frames."""
        if self._scheduler is None:
            raise ScheduleError("This world has no App, and so no schedules. Use run_system.")
        self._scheduler.run_by_label(schedule)

    def snapshot(self) -> Snapshot:
        """Return a copy of all the state that decides later frames, for `restore`."""
        return Snapshot(self)

    def restore(self, snapshot: Snapshot) -> None:
        """Go back, or forward, to a snapshot of this world.

        It fires no observer, voids references to components, and raises `epoch`.
        """
        if not isinstance(snapshot, Snapshot):
            raise mistakes.wrong_type("restore", "what snapshot() returned", snapshot)
        snapshot._restore(self)

    def checksum(self) -> str:
        """Return a hexadecimal digest of the entities, their components and the resources."""
        return checksum(self, [slot.value for slot in self._slots.values()])

    def add_extension(self, extension: X) -> X:
        """Keep a plugin's `WorldExtension` with this world, and return it."""
        if not isinstance(extension, WorldExtension):
            raise mistakes.wrong_type("add_extension", "a WorldExtension", extension)
        kind = type(extension)
        if kind in self._extensions:
            raise ValueError(
                f"The world has a {kind.__name__} already. world.extension({kind.__name__}) "
                "gives it."
            )
        check_hooks(extension)
        if isinstance(extension, Rewindable):
            if any(type(each).__name__ == kind.__name__ for each in self._rewindables):
                raise ValueError(
                    f"The world has another Rewindable called {kind.__name__}, and a save could "
                    f"not tell the two apart. Rename {kind.__module__}.{kind.__name__}."
                )
            self._rewindables.append(extension)
        self._extensions[kind] = extension
        for each in self._all_extensions():
            each._after_adding(extension)
        return extension

    def extension(self, kind: type[X]) -> X:
        """Return the extension of this class. If there is none, its `from_world` makes it."""
        found = self.find_extension(kind)
        return self.add_extension(kind.from_world(self)) if found is None else found

    def find_extension(self, kind: type[X]) -> X | None:
        """Return the extension of this class, or None if the world has none."""
        return self._extensions.get(kind)  # type: ignore[return-value]

    # The core calls these for the types that `_hook` names.

    def _put_with_hooks(self, entity: int, bundle: Bundle, values: Any, is_new: bool) -> None:
        self._hooks.put(entity, bundle, values, is_new)

    def _take_with_hooks(self, entity: int, component: type[Component]) -> None:
        self._hooks.take(entity, component)

    def _destroy_with_hooks(self, entity: int) -> None:
        self._hooks.destroy(entity)

    def _spawn_rows(self, ids: Any, types: list[type], contents: list[Contents]) -> None:
        self._hooks.spawn_rows(ids, types, contents)

    def _one_off(self, function: Callable[..., Any]) -> SystemRunner:
        known = self._one_offs.pop(function, None)
        runner = self._one_offs[function] = known or SystemFunction(function, "one-off").bind(self)
        if len(self._one_offs) > _MOST_ONE_OFFS:
            del self._one_offs[next(iter(self._one_offs))]
        return runner

    def _apply_stray_commands(self) -> None:
        errors: list[Exception] = []
        while self._stray_commands and running_system() is None:
            log = next(iter(self._stray_commands))
            system = self._stray_commands.pop(log)
            for error in log.apply_all():
                blame(error, system)
                errors.append(error)
        raise_first(errors)

    def _logs_by_key(self) -> dict[PoolKey, CommandLog]:
        counts: Counter[str] = Counter()
        found = {}
        for log in self._logs:
            found[log.cursor.name, counts[log.cursor.name]] = log
            counts[log.cursor.name] += 1
        return found

    def _pools(self, keys: Mapping[CommandLog, PoolKey] = {}) -> dict[PoolKey, Pool]:
        """`keys` has other keys for some of the logs."""
        logs = self._logs_by_key().items()
        return {keys.get(log, key): log.state()[:2] for key, log in logs} | self._owed_pools

    def _hand_out_pools(self, pools: dict[PoolKey, Pool]) -> None:
        """With a saved world's pools, systems spawn the ids that they would have there."""
        self._owed_pools = pools
        for key, log in self._logs_by_key().items() if pools else ():
            if key in pools:
                log.set_state(*pools.pop(key))

    def _all_extensions(self) -> list[WorldExtension]:
        """A debugging tool lists itself among the rewindables alone, as there can be several."""
        others = [each for each in self._extensions.values() if not isinstance(each, Rewindable)]
        return [*others, *self._rewindables]

    def _systems(self) -> Iterable[SystemFunction]:
        return () if self._scheduler is None else self._scheduler.systems()

    def _slot_for(self, kind: Any) -> ResourceSlot:
        kind = kind if isinstance(kind, type) else get_origin(kind) or kind
        if not isinstance(kind, type):
            raise TypeError(f"Resources are found by their class, and {kind!r} is not a class.")
        if kind not in self._slots:
            self._slots[kind] = ResourceSlot(self, kind)
            self._redefinitions.check()
        return self._slots[kind]

    def _queue_for(self, kind: type[Event]) -> EventQueue:
        if kind not in self._event_queues:
            self._event_queues[kind] = EventQueue(self, kind.__schema__)
            self._queues.append(self._event_queues[kind])
        return self._event_queues[kind]

    def _removals_of(self, component: type) -> EventQueue:
        queue = self._log_removals(component)
        if queue not in self._queues:
            self._queues.append(queue)
            self._removal_queues[component] = queue
        return queue

    def _matcher_for(self, spec: QuerySpec) -> Matcher:
        if spec.key not in self._matchers:
            self._matchers[spec.key] = Matcher(self, spec)
            self._redefinitions.check()
        return self._matchers[spec.key]

    _table_item = staticmethod(table_item)

    def _renumber_ticks(self) -> None:
        """Ticks have 32 bits. Before they run out, the core has them all replaced by small ones.

        A stamp is only ever compared with a reader's last run. So it becomes the number of such
        ticks that are below it, which keeps the outcome of every comparison.
        """
        cursors = list(self._cursors)
        known = np.unique([0, *(tick for cursor in cursors for tick in cursor.marks)])
        for store in self._stores.values():
            for stamps in (stamps for part in store.parts for stamps in part.stamps):
                stamps[:] = np.searchsorted(known, stamps)
        holders: list[Cursor | ResourceSlot] = [*cursors, *self._slots.values(), *self._local_slots]
        for holder in holders:
            holder.marks = tuple(int(np.searchsorted(known, tick)) for tick in holder.marks)
        self._tick = len(known) + 1
