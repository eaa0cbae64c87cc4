"""Observers: handlers that are called at once."""

from __future__ import annotations

import functools
import inspect
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar, get_args, get_origin
from weakref import WeakSet

from covey.ecs import mistakes
from covey.ecs._core import CommandLog, Runner
from covey.ecs.entity import Entity, EntityLike
from covey.ecs.epochs import Rewindable
from covey.ecs.errors import ScheduleError, blame
from covey.ecs.record_type import is_record_type
from covey.ecs.startup_observers import StartupObservers
from covey.ecs.subscription import Subscription, Terms
from covey.ecs.system import SystemFunction, SystemRunner, name_of_system

if TYPE_CHECKING:
    from covey.ecs.world import World

T = TypeVar("T")

DEEPEST = 100
# So deep a nest needs more frames than Python allows by default.
_DEPTH_FOR_MORE_FRAMES = 10
_MORE_FRAMES = 20 * DEEPEST


@dataclass(frozen=True)
class OnAdd(Generic[T]):
    """An event for observers: an entity has gained a component that it did not have.

    Observe it with `world.observe(OnAdd[Health], handler)`.
    """

    entity: Entity


@dataclass(frozen=True)
class OnRemove(Generic[T]):
    """An event for observers: an entity is about to lose a component, or to be despawned.

    Observe it with `world.observe(OnRemove[Health], handler)`.
    """

    entity: Entity


@dataclass(frozen=True)
class OnLoad(Generic[T]):
    """An event for observers that replaces OnAdd when a component comes from a saved game."""

    entity: Entity


class HandlerCommands(NamedTuple):
    """Commands that one call of a handler queued, kept apart from those of its other calls."""

    runner: Runner
    queued: list[tuple[CommandLog, list[Any]]]

    @classmethod
    def taken_from(cls, runner: Runner) -> HandlerCommands:
        logs = [each for each in runner.arguments if isinstance(each, CommandLog) and each.calls]
        queued = [(log, log.calls[:]) for log in logs]
        for log in logs:
            log.calls.clear()
        return cls(runner, queued)

    def put_back(self) -> None:
        for log, calls in self.queued:
            log.calls[:0] = calls


_States = dict[Subscription, tuple[SystemRunner | None, Terms, tuple[float, float]]]
_Captured = tuple[_States, int, frozenset[str]]


class Observers(Rewindable):
    """All the observers of a world, by key: an Event class, or a pair such as `(OnAdd, Health)`."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._by_entity: dict[int | None, dict[Any, list[Subscription]]] = {None: {}}
        self._owned: dict[int | None, dict[Subscription, None]] = {}
        self._serial = 0
        self.ended: WeakSet[Any] = WeakSet()
        """The cursors of those that have been closed."""
        self._of_state: dict[Subscription, None] = {}
        self.standing = StartupObservers()
        self._depth = 0
        self._is_unwinding = False

    def subscribe(
        self,
        kind: Any,
        handler: Callable[..., object],
        entity: EntityLike | None,
        priority: float,
        owner: int | None = None,
        earlier: SystemRunner | None = None,
        *,
        is_internal: bool = False,
    ) -> Subscription:
        """One that `is_internal` is no state of the game's, whoever has brought it about."""
        key = _key_for(kind)
        if not isinstance(priority, (int, float)) or priority != priority:
            raise mistakes.wrong_type("priority", "a number", priority)
        if entity is not None and self._world._has_ended(entity):
            raise mistakes.dead_entity(int(entity))
        self._world._check_idle()
        target = None if entity is None else int(entity)
        terms = Terms(key, handler, target, priority, owner or target)
        made = Subscription(self, terms, self.runner_for(handler, earlier), self.next_serial())
        if is_internal:
            made._maker, made._is_of_coroutine = None, False
        self.enlist(made)
        if made._is_of_set_up and made._maker is not None and not made._is_state:
            self.standing.add(made, name_of_system(handler))
        return made

    def next_serial(self) -> int:
        self._serial += 1
        return self._serial

    def runner_for(
        self, handler: Callable[..., object], earlier: SystemRunner | None = None
    ) -> SystemRunner:
        system = SystemFunction(_as_system(handler), "observer", name_of_system(handler))
        runner = system.bind(self._world, earlier)
        runner.make_ready()
        return runner

    def enlist(self, subscription: Subscription) -> None:
        key, _, entity, _, owner = subscription._terms
        if isinstance(key, tuple) and key[0] is not OnLoad:
            self._world._hook(key[1])
        self._world._watched.update({entity, owner} - {None})  # type: ignore[arg-type]
        self._by_entity.setdefault(entity, {}).setdefault(key, []).append(subscription)
        self._owned.setdefault(owner, {})[subscription] = None
        self.ended.discard(getattr(subscription._runner, "cursor", None))
        if subscription._is_state:
            self._of_state[subscription] = None

    def unlist(self, subscription: Subscription) -> None:
        key, _, entity, _, owner = subscription._terms
        self._by_entity[entity][key].remove(subscription)
        del self._owned[owner][subscription]
        self._of_state.pop(subscription, None)

    def subscriptions(self) -> list[Subscription]:
        return [each for owned in self._owned.values() for each in owned]

    @property
    def is_firing(self) -> bool:
        return self._depth > 0

    def of_state(self) -> list[Subscription]:
        """Those that go back with a snapshot, and that a save keeps, oldest first."""
        return sorted(self._of_state, key=lambda each: each._rank[1])

    def of_program(self) -> list[Subscription]:
        """All the others, which a new run of the program makes too, oldest first."""
        found = [each for each in self.subscriptions() if not each._is_state]
        return sorted(found, key=lambda each: each._rank[1])

    def capture(self) -> _Captured:
        states = {each: (each._runner, each._terms, each._rank) for each in self.of_state()}
        return states, self._serial, self.standing.closed

    def to_save(self) -> list[str]:
        return sorted(self.standing.closed)

    def from_save(self, state: Any) -> None:
        self.standing.put_closed(frozenset(map(str, state)))

    def objects(self) -> dict[str, object]:
        """The variables that their handlers close over."""
        handlers = [each._terms.handler for each in self.of_state()]
        return {"an observer": tuple(handlers)} if handlers else {}

    def after_set_up(self, captured: _Captured) -> _Captured:
        return captured[0], self._serial, captured[2]

    def rewind(self, captured: _Captured | None) -> None:
        """Those of a Startup that is to run again end too."""
        kept, newest, closed = captured or ({}, self._serial, self.standing.closed)
        if self._world._watched:
            for entity in list(self._world._watched):
                self.forget(entity)
        for each in list(self._of_state) if self._of_state else ():
            each.close()
        if newest != self._serial:
            self.standing.drop(lambda each: each._rank[1] > newest)
        if closed or self.standing.closed:
            self.standing.put_closed(closed)
        for subscription, state in kept.items():
            subscription._runner, subscription._terms, subscription._rank = state
            self.enlist(subscription)

    def runners(self) -> Iterator[tuple[str, SystemRunner]]:
        for each in self.of_program():
            if each._runner is not None:
                yield f"observer {each._runner.system.name}", each._runner

    def are_listening(self, key: Any, entity: int | None) -> bool:
        return bool(self._by_entity[None].get(key) or self._by_entity.get(entity, {}).get(key))

    def forget(self, entity: int) -> None:
        """End the subscriptions of an entity that has been despawned."""
        self._world._watched.discard(entity)
        for listeners in (*self._by_entity.get(entity, {}).values(), self._owned.get(entity, ())):
            for subscription in list(listeners):
                subscription.close()
        self._by_entity.pop(entity, None)
        self._owned.pop(entity, None)

    def fire(
        self,
        key: Any,
        event: object,
        entity: EntityLike | None,
        errors: list[Exception],
        owed: list[HandlerCommands] | None = None,
    ) -> None:
        """Call each handler and then apply its commands; or leave those in `owed`, for `settle`."""
        listeners = list(self._by_entity[None].get(key, ()))
        if entity is not None:
            listeners += self._by_entity.get(int(entity), {}).get(key, ())
        for subscription in sorted(listeners, key=lambda each: each._rank):
            if (runner := subscription._runner) is not None:
                self._nested(runner, errors, self._call, event, owed)

    def settle(self, owed: list[HandlerCommands], errors: list[Exception]) -> None:
        for each in owed:
            self._nested(each.runner, errors, self._apply, pending=each)

    def drop(self, owed: list[HandlerCommands]) -> None:
        for each in owed:
            each.put_back()
            each.runner.drop_commands()

    def _call(
        self,
        runner: Runner,
        errors: list[Exception],
        event: object,
        owed: list[HandlerCommands] | None,
    ) -> None:
        runner.arguments[0].value = event
        with self._world._marker(runner.cursor.name):
            runner.run()
        if owed is None:
            self._apply(runner, errors)
        elif (own := HandlerCommands.taken_from(runner)).queued:
            owed.append(own)

    def _apply(self, runner: Runner, errors: list[Exception]) -> None:
        for error in runner.apply_commands():
            blame(error, runner.cursor.name)
            errors.append(error)

    def _nested(
        self,
        runner: Runner,
        errors: list[Exception],
        step: Callable[..., None],
        *rest: Any,
        pending: HandlerCommands | None = None,
    ) -> None:
        """The step has the handler's Commands to itself. What it leaves in them is dropped."""
        outer = HandlerCommands.taken_from(runner)  # The handler may have set itself off.
        if pending is not None:
            pending.put_back()
        self._depth += 1
        extra = _MORE_FRAMES * (self._depth == _DEPTH_FOR_MORE_FRAMES)
        if extra:
            sys.setrecursionlimit(sys.getrecursionlimit() + extra)
        try:
            if self._depth > DEEPEST:
                self._is_unwinding = True
                raise ScheduleError(
                    f"Observers are nested more than {DEEPEST} deep, at {runner.cursor.name}. "
                    "They set each other off without end, so add a condition that stops them."
                )
            if not self._is_unwinding:  # Or a handler that triggers twice would branch for ever.
                step(runner, errors, *rest)
        except Exception as error:
            blame(error, runner.cursor.name)
            errors.append(error)
        finally:
            runner.drop_commands()
            outer.put_back()
            if extra:
                sys.setrecursionlimit(sys.getrecursionlimit() - extra)
            self._depth -= 1
            self._is_unwinding = self._is_unwinding and self._depth > 0


def _as_system(handler: Callable[..., object]) -> Callable[..., object]:
    """Let `print`, `seen.append` and `lambda event, n=n: ...` be handlers too."""
    if not callable(handler):
        raise mistakes.wrong_type("observe", "a function of the event", handler)
    try:
        parameters = list(inspect.signature(handler).parameters.values())
    except ValueError:  # Some built-in functions have no signature.
        return lambda event: handler(event)
    is_variadic = any(each.kind is each.VAR_POSITIONAL for each in parameters[:1])
    if is_variadic or inspect.isbuiltin(handler):
        return lambda event: handler(event)
    defaults = {
        each.name: each.default
        for each in parameters[1:]
        if each.annotation is each.empty and each.default is not each.empty
    }
    return functools.partial(handler, **defaults) if defaults else handler


def _key_for(kind: Any) -> Any:
    if get_origin(kind) in (OnAdd, OnRemove, OnLoad):
        if not is_record_type(get_args(kind)[0], "component"):
            raise mistakes.not_a_component_type(get_args(kind)[0])
        return get_origin(kind), get_args(kind)[0]
    if not is_record_type(kind, "event"):
        raise TypeError(
            f"{mistakes.shown(kind)} cannot be observed. "
            "Pass a class that derives from Event, or OnAdd, OnRemove or OnLoad of a component."
        )
    return kind
