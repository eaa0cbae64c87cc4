"""What happens in one frame, and before the first."""

import enum
from collections.abc import Callable
from functools import partial
from typing import Any

from covey.ecs._core import Task
from covey.ecs.entity import Entity
from covey.ecs.errors import ScheduleError
from covey.ecs.world import World
from covey.schedule.labels import (
    FRAME,
    FixedUpdate,
    OnEnter,
    OnExit,
    OnTransition,
    ScheduleLabel,
    Startup,
)
from covey.schedule.schedule import Schedule
from covey.schedule.states import DespawnOnExit, State, state_class
from covey.schedule.time import Time

FailurePolicy = Callable[[list[tuple[Task, Exception]]], None]


class Frame:
    """Runs the schedules of one world in their order."""

    def __init__(self, world: World, fixed_hz: float, on_failure: FailurePolicy) -> None:
        self.on_failure = on_failure
        self._world = world
        self._fixed_hz = fixed_hz
        self._schedules: dict[ScheduleLabel, Schedule] = {}
        self._is_built = False
        self._has_started = False
        self._phases = [self.schedule(label) for label in FRAME]
        self._states: list[Any] = []  # the State[...] classes
        # One-off steps. If one raises, the rest still run, before the next frame.
        self._owed: list[Callable[[], None]] = [partial(self._run_label, Startup)]
        world.insert_resource(Time())

    def schedule(self, label: ScheduleLabel) -> Schedule:
        """The schedule to add systems to."""
        if label is Startup and self._has_started:
            raise ScheduleError(
                "Startup has begun already, so a system added to it now would never run. "
                "Add it before the first update(), or to another schedule."
            )
        self._is_built = False
        if label not in self._schedules:
            self._schedules[label] = Schedule(label, self._world)
        return self._schedules[label]

    def init_state(self, first: enum.Enum) -> None:
        kind = state_class(type(first))
        if kind in self._states:
            raise ValueError(
                f"{kind.__name__} has its first state already. To change state, call set() on it."
            )
        self._world.insert_resource(kind(first, first))
        self._states.append(kind)
        self._owed.append(partial(self._run_label, OnEnter(first)))

    def run(self, delta: float, elapsed: float | None) -> None:
        if not self._is_built:
            self._build()
        self._has_started = True
        self._run_owed()
        time = self._world.resource(Time)
        steps = time._advance(delta, elapsed, self._fixed_hz)
        try:
            for kind in self._states:
                self._change_state(kind)
            for schedule in self._phases:
                if schedule.label is FixedUpdate:
                    self._run_steps(schedule, time, steps)
                elif not schedule.is_empty:
                    self._run(schedule)
        finally:
            is_running = time.scale > 0.0 and not time.paused
            for queue in self._world._queues:
                queue.end_frame(is_running)

    def _build(self) -> None:
        # Binding all first lets each kernel know which changes it must stamp.
        for schedule in self._schedules.values():
            schedule.bind()
        for schedule in self._schedules.values():
            schedule.build()
        self._is_built = True

    def _run_label(self, label: ScheduleLabel) -> None:
        if label in self._schedules:
            self._run(self._schedules[label])

    def _run(self, schedule: Schedule) -> None:
        if failures := schedule.build().run():
            self.on_failure(failures)

    def _run_steps(self, schedule: Schedule, time: Time, steps: int) -> None:
        if schedule.is_empty:
            time._steps += steps
            return
        delta, elapsed = time.delta, time.elapsed
        try:
            for _ in range(steps):
                time._begin_step(self._fixed_hz)
                for queue in self._world._queues:
                    queue.begin_step()
                self._run(schedule)
                for queue in self._world._queues:
                    queue.end_step()
        finally:
            time.delta, time.elapsed = delta, elapsed

    def _change_state(self, kind: Any) -> None:
        state = self._world.resource(kind)
        old, new = state._current, state._next
        if new is old:
            return
        self._owed += [
            partial(self._run_label, OnExit(old)),
            partial(self._switch, state, new),
            partial(self._run_label, OnTransition(old, new)),
            partial(self._run_label, OnEnter(new)),
        ]
        self._run_owed()

    def _switch(self, state: State[Any], new: enum.Enum) -> None:
        for entity, tie in list(self._world.query(Entity, DespawnOnExit)):
            if self._world.is_alive(entity) and tie.state is state.current:
                self._world.despawn(entity)
        state._current = new

    def _run_owed(self) -> None:
        while self._owed:
            self._owed.pop(0)()
