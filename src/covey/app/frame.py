"""What happens in one frame, and before the first."""

import enum
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

from covey.app.failures import Failure
from covey.app.lifetimes import setting_up
from covey.app.schedules import Schedules
from covey.ecs import mistakes
from covey.ecs._core import review_kept_mirrors
from covey.ecs.entity import Entity
from covey.ecs.epochs import Rewindable
from covey.ecs.errors import ScheduleError
from covey.ecs.system import SystemRunner
from covey.ecs.world import World
from covey.schedule.class_systems import System, class_systems_of
from covey.schedule.coroutines import AllCoroutines
from covey.schedule.labels import (
    STEP,
    FixedUpdate,
    OnEnter,
    OnExit,
    OnTransition,
    ScheduleLabel,
    Startup,
    StateLabel,
    Update,
)
from covey.schedule.modes import Mode
from covey.schedule.schedule import ScheduledSystems
from covey.schedule.states import DespawnOnExit, state_class
from covey.schedule.time import Time


class _CapturedFrame(NamedTuple):
    owed: list[Callable[[], None]]
    started: list[System]
    starts: int


class FrameRunner(Rewindable):
    """Runs the schedules of one world in their order."""

    def __init__(self, world: World, schedules: Schedules, fixed_hz: float) -> None:
        self.app: object = None
        self.has_started = False
        self.is_running = False
        """A frame is under way, and the age of events has yet to rise for it."""
        self.follows_game_time = False
        """A sub-app's delta has been clamped and scaled by its owner already."""
        self.interruptions = 0
        """How many frames Ctrl-C has ended. It may leave a plugin's own state half updated."""
        self.given_delta = 0.0
        """The length of this frame, before `Time` limits and scales it."""
        self.measured_delta: float | None = None
        """What the real clock gave for it, if `update` was called with no time."""
        self._world = world
        self._schedules = schedules
        self._fixed_hz = fixed_hz
        self._met_in_play: list[type] = []
        self._known_slots = 0  # how many the world had as this frame began
        self.before_states: list[Callable[[], None]] = []
        """Called in each frame, outside any schedule, just before states change."""
        self.before_start: Callable[[], None] | None = None
        """Called whenever `start` is, before anything else runs."""
        self._coroutines = world.extension(AllCoroutines)
        self._fixed = schedules.by_label[FixedUpdate]
        self._step = [schedules.by_label[label] for label in STEP]
        self._update = schedules.by_label[Update]
        self._phases: list[ScheduledSystems] = []
        self._time = world._slot_for(Time)
        self._mode = world._slot_for(Mode)
        self._states: dict[Any, Callable[[], None]] = {}  # by State[...] class, its first entry
        # One-off steps. If one raises, the rest still run, before the next frame.
        self._start_up: Callable[[], None] = self._run_start_up
        self._owed: list[Callable[[], None]] = [self._start_up]
        world.add_extension(self)
        world.insert_resource(Time())

    @property
    def owes_start_up(self) -> bool:
        return self._start_up in self._owed

    @property
    def is_bound(self) -> bool:
        """Whether Startup has begun, and every system has its arguments."""
        entries = (entry for each in self._schedules.by_label.values() for entry in each.entries)
        return self.has_started and all(each.runner or not each.system for each in entries)

    def resources_met_in_play(self) -> list[type]:
        """The resource types that the world first heard of within a frame, and so after set-up."""
        new = list(self._world._slots)[self._known_slots :] if self.is_running else []
        return [*self._met_in_play, *new]

    def init_state(self, first: enum.Enum) -> None:
        kind = state_class(type(first))
        if kind in self._states:
            raise ValueError(
                f"{kind.__name__} has its first state already. To change state, call set() on it."
            )
        self._world.insert_resource(kind(first, first))
        self._states[kind] = partial(self._run_label, OnEnter(first))
        self._owed.append(self._states[kind])

    def count_as_entered(self, kinds: Iterable[type]) -> None:
        """A save has the entities that entering these types of state made."""
        entered = [self._states.get(kind) for kind in kinds]
        self._owed = [each for each in self._owed if each not in entered]

    def count_as_unentered(self, kinds: Collection[type]) -> None:
        """A save is older than their first entry, so the next frame begins with that."""
        self._owed += [enter for kind, enter in self._states.items() if kind in kinds]

    def unentered_states(self) -> list[type]:
        return [kind for kind, enter in self._states.items() if enter in self._owed]

    def capture(self) -> _CapturedFrame:
        return _CapturedFrame(
            self._owed[:], self._schedules.lifetimes.started, self._schedules.lifetimes.starts
        )

    def objects(self) -> dict[str, object]:
        found = class_systems_of(self._world).items()
        return {f"the system {name}": each for name, each in found}

    def after_set_up(self, captured: _CapturedFrame) -> _CapturedFrame:
        return self.capture()

    def foresee(self, captured: _CapturedFrame | None, errors: list[Exception]) -> None:
        lifetimes = self._schedules.lifetimes
        if captured is not None and captured.starts != lifetimes.starts:
            failures = lifetimes.undo_starts(captured.started)
            self._schedules.is_stale |= failures is not None
            errors += [each.error for each in failures or ()]

    def rewind(self, captured: _CapturedFrame | None) -> None:
        """Loading a save ends a change of state that is under way."""
        if captured is None:
            first = (self._start_up, *self._states.values())
            self._owed = [each for each in self._owed if each in first]
        else:
            self._owed = captured.owed[:]

    def runners(self) -> Iterator[tuple[str, SystemRunner]]:
        for label in sorted(self._schedules.by_label, key=repr):
            for entry in self._schedules.by_label[label].entries:
                for each in entry.conditions:
                    if each.runner is not None:
                        yield f"{entry.name}/{each.system.name}", each.runner
                if entry.runner is not None:
                    yield entry.name, entry.runner
        yield from self._schedules.lifetimes.hooks()

    def services(self) -> Iterator[tuple[str, object]]:
        entries = (entry for each in self._schedules.by_label.values() for entry in each.entries)
        of_scenes = dict.fromkeys(entry.services for entry in entries if entry.services)
        for services in (self._schedules.services, *of_scenes):
            yield from services.provided()
        yield "app", self.app

    def start_up(self) -> None:
        """Run all that comes before the first frame, except that no state is entered."""
        entries = [each for each in self._owed if each is not self._start_up]
        self._owed = [each for each in self._owed if each is self._start_up]
        try:
            self.start()
        finally:
            self._owed += entries

    def start(self) -> None:
        """Catch up with what was added or changed, and run what comes before a frame."""
        if self.before_start is not None:
            self.before_start()
        schedules = self._schedules
        if self._mode.value is not schedules.mode:
            schedules.mode, schedules.is_stale = checked_mode(self._mode.value), True
        if schedules.is_stale or len(self._phases) != len(schedules.phases):
            self._check_states()
            self._phases = [schedules.by_label[label] for label in schedules.phases]
            schedules.refresh()
        self.has_started = True
        if self._world._before_use is not None:
            self._recover_unknown()
        while self._owed:
            self._owed.pop(0)()

    def run(self, delta: float, elapsed: float | None) -> None:
        self.start()
        time: Time | None = self._time.value
        if time is None:
            raise mistakes.missing_resource(Time, None)
        self.given_delta = delta
        steps = time._advance(delta, elapsed, self._fixed_hz, self.follows_game_time)
        interruptions = self.interruptions
        self.is_running, self._known_slots = True, len(self._world._slots)
        try:
            review_kept_mirrors(self._world)
            for step in self.before_states:
                step()
            if self._world._before_use is not None:
                self._recover_unknown()
            for kind in tuple(self._states):
                self._change_state(kind)
            for schedule in self._phases:
                if schedule is self._update and self._coroutines.adopted.handles:
                    self._resume_adopted()
                if schedule is self._fixed:
                    self._run_steps(time, steps)
                elif schedule.entries:
                    self._schedules.run(schedule)
        except KeyboardInterrupt:
            self.interruptions += 1
            raise
        finally:
            if len(self._world._slots) > self._known_slots:
                self._met_in_play = self.resources_met_in_play()
            self.is_running = False
            is_running = time.delta > 0.0
            if self.interruptions == interruptions:  # Or else readers may have yet to run.
                for queue in self._world._queues:
                    queue.end_frame(is_running)

    def _recover_unknown(self) -> None:
        """The game may have gained a class that loaded data has been waiting for."""
        assert self._world._before_use is not None
        self._schedules.guarded("Loading", partial(self._world._before_use, None))

    def _check_states(self) -> None:
        for label in self._schedules.by_label:
            if isinstance(label, StateLabel) and state_class(label.state_type) not in self._states:
                advice = state_class(label.state_type)._advice_when_missing
                raise ScheduleError(
                    f"{label} would never run, as the app has no such state. {advice}."
                )

    def _run_start_up(self) -> None:
        with setting_up(self._world):
            self._run_label(Startup)

    def _run_label(self, label: ScheduleLabel) -> None:
        if label in self._schedules.by_label:
            self._schedules.run(self._schedules.by_label[label])

    def _resume_adopted(self) -> None:
        if self._schedules.mode is Mode.PLAY:
            with self._world._marker("Coroutines"):
                self._schedules.guarded("Coroutines", self._coroutines.resume_adopted)

    def _run_steps(self, time: Time, steps: int) -> None:
        first, _, last = self._step
        if not (steps and (self._fixed.entries or first.entries or last.entries)):
            time._steps += steps
            return
        delta, elapsed, epoch = time.delta, time.elapsed, self._world.epoch
        try:
            for _ in range(steps):
                time._begin_step(self._fixed_hz)
                for queue in self._world._queues:
                    queue.begin_step()
                self._schedules.run(first)
                try:
                    self._schedules.run(self._fixed)
                finally:  # What FixedFirst has set up for the step must not outlast it.
                    self._schedules.run(last)
                for queue in self._world._queues:
                    queue.end_step()
                if self._world.epoch != epoch:  # A step has restored the clock.
                    break
        finally:
            if self._world.epoch == epoch:
                time.delta, time.elapsed = delta, elapsed

    def _change_state(self, kind: Any) -> None:
        state = self._world.resource(kind)
        old, new = state._current, state._next
        if new is old:
            return
        self._owed += [
            partial(self._run_label, OnExit(old)),
            partial(self._despawn_tied, old),
            partial(setattr, state, "_current", new),
            partial(self._run_label, OnTransition(old, new)),
            partial(self._run_label, OnEnter(new)),
        ]
        while self._owed:
            self._owed.pop(0)()

    def _despawn_tied(self, state: enum.Enum) -> None:
        world = self._world
        tied = [entity for entity, tie in world.query(Entity, DespawnOnExit) if tie.state is state]
        failed: list[Failure] = []
        for entity in filter(world.is_alive, tied):
            try:
                world.despawn(entity)
            except Exception as error:  # It is an observer's, and the entity has gone all the same.
                failed.append(Failure("DespawnOnExit", error))
        if failed:
            self._schedules.on_failure(failed)


def checked_mode(mode: Any) -> Mode:
    if not isinstance(mode, Mode) or len(mode) != 1:
        raise ValueError(f"An app is in Mode.EDIT, Mode.PREVIEW or Mode.PLAY, not in {mode!r}.")
    return mode
