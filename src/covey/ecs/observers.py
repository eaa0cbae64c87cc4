"""Observers: handlers that are called at once."""

from __future__ import annotations

import functools
import inspect
import itertools
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, Self, TypeVar, get_args, get_origin

from covey.ecs import mistakes
from covey.ecs._core import CommandLog, Cursor, Runner, running_system
from covey.ecs.entity import Entity, EntityLike
from covey.ecs.epochs import Rewindable
from covey.ecs.errors import ScheduleError, blame
from covey.ecs.external import external
from covey.ecs.record_type import is_record_type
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
    """Triggered by the world when an entity has gained a component that it did not have."""

    entity: Entity


@dataclass(frozen=True)
class OnRemove(Generic[T]):
    """Triggered by the world when an entity is about to lose a component, or to be despawned."""

    entity: Entity


class Terms(NamedTuple):
    key: Any
    handler: Callable[..., object]
    entity: int | None
    priority: float
    owner: int | None
    """The entity that it ends with. It comes and goes with that when a snapshot is restored."""


@external
class Subscription:
    """An observer. It lasts until `close()`, or the end of a `with` block or of its entity."""

    def __init__(
        self, observers: Observers, terms: Terms, runner: SystemRunner, serial: int
    ) -> None:
        self._observers = observers
        self._terms = terms
        self._runner: SystemRunner | None = runner
        self._rank = -terms.priority, serial
        maker = running_system()
        self._maker: Cursor | None = None if maker is None else maker.cursor

    def close(self) -> None:
        if self._runner is not None:
            self._runner = None
            self._observers.unlist(self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class Owed(NamedTuple):
    """Commands that one call of a handler queued, kept apart from those of its other calls."""

    runner: Runner
    queued: list[tuple[CommandLog, list[Any]]]

    @classmethod
    def taken_from(cls, runner: Runner) -> Owed:
        logs = [each for each in runner.arguments if isinstance(each, CommandLog) and each.calls]
        queued = [(log, log.calls[:]) for log in logs]
        for log in logs:
            log.calls.clear()
        return cls(runner, queued)

    def put_back(self) -> None:
        for log, calls in self.queued:
            log.calls[:0] = calls


class Observers(Rewindable):
    """A key is an Event class, or `(OnAdd, component)`, or `(OnRemove, component)`."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._by_entity: dict[int | None, dict[Any, list[Subscription]]] = {None: {}}
        self._owned: dict[int | None, dict[Subscription, None]] = {}
        self._serials = itertools.count()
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
    ) -> Subscription:
        key = _key_for(kind)
        if not isinstance(priority, (int, float)) or priority != priority:
            raise mistakes.wrong_type("priority", "a number", priority)
        if entity is not None and self._world._has_ended(entity):
            raise mistakes.dead_entity(int(entity))
        self._world._check_idle()
        target = None if entity is None else int(entity)
        terms = Terms(key, handler, target, priority, owner or target)
        made = Subscription(self, terms, self.runner_for(handler, earlier), next(self._serials))
        self.enlist(made)
        return made

    def runner_for(
        self, handler: Callable[..., object], earlier: SystemRunner | None = None
    ) -> SystemRunner:
        system = SystemFunction(_as_system(handler), "observer", name_of_system(handler))
        runner = system.bind(self._world, earlier)
        runner.make_ready()
        return runner

    def enlist(self, subscription: Subscription) -> None:
        key, _, entity, _, owner = subscription._terms
        if isinstance(key, tuple):
            self._world._hook(key[1])
        self._world._watched.update({entity, owner} - {None})  # type: ignore[arg-type]
        self._by_entity.setdefault(entity, {}).setdefault(key, []).append(subscription)
        self._owned.setdefault(owner, {})[subscription] = None

    def unlist(self, subscription: Subscription) -> None:
        key, _, entity, _, owner = subscription._terms
        self._by_entity[entity][key].remove(subscription)
        del self._owned[owner][subscription]

    def subscriptions(self) -> list[Subscription]:
        return [each for owned in self._owned.values() for each in owned]

    @property
    def is_firing(self) -> bool:
        return self._depth > 0

    def capture(self) -> dict[Subscription, SystemRunner | None]:
        """One that belongs to no entity is part of the program, and stays as it is."""
        return {each: each._runner for each in self.subscriptions() if each._terms.owner}

    def rewind(self, captured: dict[Subscription, SystemRunner | None] | None) -> None:
        if not (captured or self._world._watched):
            return
        for entity in list(self._world._watched):
            self.forget(entity)
        for subscription, runner in (captured or {}).items():
            subscription._runner = runner
            self.enlist(subscription)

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
        owed: list[Owed] | None = None,
    ) -> None:
        """Call each handler and then apply its commands; or leave those in `owed`, for `settle`."""
        listeners = list(self._by_entity[None].get(key, ()))
        if entity is not None:
            listeners += self._by_entity.get(int(entity), {}).get(key, ())
        for subscription in sorted(listeners, key=lambda each: each._rank):
            if (runner := subscription._runner) is not None:
                self._nested(runner, errors, self._call, event, owed)

    def settle(self, owed: list[Owed], errors: list[Exception]) -> None:
        for each in owed:
            self._nested(each.runner, errors, self._apply, pending=each)

    def drop(self, owed: list[Owed]) -> None:
        for each in owed:
            each.put_back()
            each.runner.drop_commands()

    def _call(
        self, runner: Runner, errors: list[Exception], event: object, owed: list[Owed] | None
    ) -> None:
        runner.arguments[0].value = event
        with self._world._marker(runner.cursor.name):
            runner.run()
        if owed is None:
            self._apply(runner, errors)
        elif (own := Owed.taken_from(runner)).queued:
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
        pending: Owed | None = None,
    ) -> None:
        """The step has the handler's Commands to itself. What it leaves in them is dropped."""
        outer = Owed.taken_from(runner)  # The handler may have set itself off.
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
    if get_origin(kind) in (OnAdd, OnRemove):
        if not is_record_type(get_args(kind)[0], "component"):
            raise mistakes.not_a_component_type(get_args(kind)[0])
        return get_origin(kind), get_args(kind)[0]
    if not is_record_type(kind, "event"):
        raise TypeError(
            f"{mistakes.shown(kind)} cannot be observed. "
            "Pass a class that derives from Event, or OnAdd[...] or OnRemove[...] of a component."
        )
    return kind
