"""The run conditions that come with Covey."""

import enum
import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

from covey.ecs._core import Argument, Cursor, EventQueue, EventReader, Query
from covey.ecs.access import Claim
from covey.ecs.entity import Entity
from covey.ecs.parameters import Local, Parameter, Res, ResourceParameter
from covey.ecs.query_spec import With
from covey.ecs.records import Component, Event, Resource
from covey.ecs.system import SystemFunction, SystemRunner
from covey.ecs.world import World
from covey.schedule.labels import check_state
from covey.schedule.states import state_class
from covey.schedule.time import Time
from covey.schedule.timer import Timer

Condition: TypeAlias = Callable[..., bool]


def _condition(name: str, function: Any, **annotations: Any) -> Condition:
    """Give a function the name that errors show, and annotations that are only known now."""
    function.__qualname__ = function.__name__ = name
    function.__annotations__ = annotations
    function.__covey_pure__ = True
    condition: Condition = function
    return condition


def in_state(state: enum.Enum) -> Condition:
    """Return a run condition that holds while the game is in this state."""
    check_state(state, "in_state")
    return _condition(
        f"in_state({type(state).__name__}.{state.name})",
        lambda states: states._current is state,
        states=_CurrentState(state_class(type(state))),
    )


def on_timer(seconds: float) -> Condition:
    """Return a run condition that holds once each time that this much game time has passed."""
    Timer(seconds)  # This refuses what is no length of time.
    return _condition(
        f"on_timer({seconds})",
        lambda time, local: local.timer.tick(time.delta) > 0,
        time=Res[Time],
        local=Local[_period_of(seconds)],  # type: ignore[misc]
    )


@functools.cache
def _period_of(seconds: float) -> type:
    """One class for each length, so that an equal condition can go on with another's timer."""

    class Period(Resource):
        timer: Timer = Timer(seconds, repeating=True)

    return Period


def on_event(kind: type[Event]) -> Condition:
    """Return a run condition that holds if such an event was sent since it was last evaluated."""

    def holds(events: Any) -> bool:
        waiting = len(events)
        events.clear()
        return waiting > 0

    return _condition(f"on_event({_name(kind)})", holds, events=EventReader[kind])  # type: ignore[valid-type]


def any_with(component: type[Component]) -> Condition:
    """Return a run condition that holds while some entity has this component."""
    return _condition(
        f"any_with({_name(component)})",
        lambda entities: len(entities) > 0,
        entities=Query[Entity, With[component]],  # type: ignore[valid-type]
    )


def resource_exists(kind: type) -> Condition:
    """Return a run condition that holds while the world has this resource."""
    return _condition(
        f"resource_exists({_name(kind)})",
        lambda resource: resource is not None,
        resource=Res[kind] | None,  # type: ignore[misc, valid-type]
    )


def resource_changed(kind: type) -> Condition:
    """Return a run condition that holds if a resource was written or added.

    It looks at the time since it was last evaluated, and does not hold while the resource is
    absent.
    """
    condition = _condition(
        f"resource_changed({_name(kind)})", lambda changed: changed(), changed=_ChangeOf(kind)
    )
    # It keeps its place among interpreted systems, which may write the resource undeclared.
    vars(condition)["__covey_pure__"] = False
    return condition


def any_of(*conditions: Condition) -> Condition:
    """Return a run condition that holds if any of these does. All of them are evaluated."""
    return _combined("any_of", any, conditions)


def not_(condition: Condition) -> Condition:
    """Return a run condition that holds if the given condition does not."""
    return _combined("not_", lambda answers: not answers[0], (condition,))


def _combined(
    name: str, decide: Callable[[list[bool]], bool], conditions: tuple[Condition, ...]
) -> Condition:
    parts = _Conditions([SystemFunction(each, "condition") for each in conditions])
    names = ", ".join(part.name for part in parts.conditions)
    combined = _condition(
        f"{name}({names})", lambda runners: decide([each.ask() for each in runners]), runners=parts
    )
    vars(combined)["__covey_pure__"] = all(map(is_pure, conditions))
    return combined


def is_pure(condition: object) -> bool:
    """Whether it is known to touch nothing but its parameters, so that it can be asked early."""
    return bool(getattr(condition, "__covey_pure__", False))


def _name(kind: object) -> str:
    if not isinstance(kind, type):
        raise TypeError(f"A run condition takes a class here, and {kind!r} is not one.")
    return kind.__name__


class _OwnParameter(Parameter):
    """A parameter that stands in the place of its annotation."""

    @classmethod
    def recognise(cls, annotation: Any) -> Self | None:
        return annotation if isinstance(annotation, cls) else None


@dataclass
class _CurrentState(_OwnParameter):
    """A parameter for the current state. It needs no access, as no system changes that."""

    kind: type

    def bind(self, world: World, cursor: Cursor) -> Argument:
        return ResourceParameter(self.kind, False).bind(world, cursor)


@dataclass
class _ChangeOf(_OwnParameter):
    """A parameter that tells whether a resource has changed, even if it is an ordinary object."""

    kind: type

    def bind(self, world: World, cursor: Cursor) -> Argument:
        slot = world._slot_for(self.kind)
        return Argument(lambda: slot.value is not None and slot.marks[0] > cursor.marks[0])

    def claims(self) -> Iterator[Claim]:
        return ResourceParameter(self.kind, False).claims()


@dataclass
class _Conditions(_OwnParameter):
    conditions: list[SystemFunction]

    def bind(self, world: World, cursor: Cursor) -> Argument:
        return Argument([condition.bind(world) for condition in self.conditions])

    def take_over(self, earlier: Parameter, argument: Argument, world: World) -> bool:
        if not isinstance(earlier, _Conditions):
            return False
        old = {runner.system.name: runner for runner in argument.value}
        argument.value = [each.bind(world, old.pop(each.name, None)) for each in self.conditions]
        return True

    def claims(self) -> Iterator[Claim]:
        return (claim for condition in self.conditions for claim in condition.claims())

    def queues_read(self, world: World) -> Iterator[EventQueue]:
        return (queue for condition in self.conditions for queue in condition.queues_read(world))

    def runners(self, argument: Argument) -> list[SystemRunner]:
        return list(argument.value)

    def for_condition(self) -> Parameter:
        return self
