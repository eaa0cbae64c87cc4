"""All the schedules of one app: keeping them built, switching systems on and off, running one."""

from collections.abc import Callable, Iterable, Set
from typing import Any

from covey.app import failures
from covey.app.failures import Failure
from covey.app.lifetimes import Lifetimes
from covey.app.profiler import Profiler
from covey.app.services import Services
from covey.app.switches import Switches
from covey.app.tracing import Tracer, run_traced
from covey.ecs import mistakes
from covey.ecs._core import Runner, ThreadPool, clock
from covey.ecs.cloning.cloner import Cloner
from covey.ecs.errors import CompileErrors, ScheduleError
from covey.ecs.system import SystemFunction, SystemRunner, name_of_system
from covey.ecs.world import World
from covey.schedule.class_systems import System
from covey.schedule.coroutines import AllCoroutines
from covey.schedule.entry import SystemEntry, key_of
from covey.schedule.labels import (
    FRAME,
    STEP,
    FixedUpdate,
    Schedule,
    ScheduleLabel,
    Startup,
    StateLabel,
)
from covey.schedule.modes import Mode
from covey.schedule.options import SystemSet
from covey.schedule.plan import SchedulePlan
from covey.schedule.removal import retire
from covey.schedule.schedule import ScheduledSystems
from covey.schedule.state_transfer import runners_of


class Schedules:
    def __init__(
        self,
        world: World,
        thread_pool: Callable[[], ThreadPool],
        profiler: Profiler,
        family: Callable[[], list["Schedules"]],
    ) -> None:
        self.family = family
        """Returns the schedules of the main app and of all its sub-apps."""
        self.on_failure: failures.Policy = failures.raise_first
        self.thread_pool = thread_pool
        self.profiler = profiler
        self.services = Services()
        self.lifetimes = Lifetimes(world, self.services)
        self.phases: list[ScheduleLabel] = list(FRAME)
        self.by_label: dict[ScheduleLabel, ScheduledSystems] = {
            label: ScheduledSystems(label, world) for label in (Startup, *FRAME, *STEP)
        }
        self.is_stale = True
        """Something was added or switched since `refresh`."""
        self.deferred: dict[SystemRunner, ScheduleLabel] | None = None
        """While compiling is left until between frames, the runners that have had no kernel."""
        self.mode = Mode.PLAY
        self.tracers: list[Tracer] = []
        self._world = world
        self._coroutines = world.extension(AllCoroutines)
        self._unbuilt: set[ScheduleLabel] = set()
        self.switches = Switches(self._entries, self._note_change)
        world.add_extension(self.switches)
        world._scheduler = self

    def __covey_clone__(self, cloner: Cloner) -> "Schedules":
        """The twin builds its executors anew, for threads of its own."""
        built = {label for label, each in self.by_label.items() if each.executor is not None}
        twin = cloner.by_attributes(self, is_stale=True, _unbuilt=set())
        twin._unbuilt.update(cloner.whole(built | self._unbuilt))
        return twin

    def to_change(self, label: ScheduleLabel, user: str) -> ScheduledSystems:
        self._world._held.forget_systems()
        if not isinstance(label, ScheduleLabel):
            raise ScheduleError(
                f"{user} takes a schedule first, not {mistakes.shown(label)}. "
                f"Write {user}(Update, ...) or {user}(OnEnter(state), ...)."
            )
        if label not in self.by_label:
            self.by_label[label] = ScheduledSystems(label, self._world)
        self.rebuild(label)
        return self.by_label[label]

    def remove(
        self,
        gone: Set[SystemEntry],
        carried: Set[Runner] = frozenset(),
        kept: Iterable[System] = (),
    ) -> list[Failure]:
        """Take systems out, and end all that is theirs but these runners and instances."""
        runners = []
        for label, schedule in self.by_label.items():
            if own := [entry for entry in schedule.entries if entry in gone]:
                self.to_change(label, "remove").remove(gone)
                runners += runners_of(own)
        errors: list[Exception] = []
        retire(self._world, [each for each in runners if each not in carried], errors)
        return failures.failures_of("Coroutines", errors) + self.lifetimes.end(gone, kept)

    def add_phase(self, label: ScheduleLabel, before: Any, after: Any) -> None:
        neighbour = after if before is None else before
        if (before is None) == (after is None) or neighbour not in self.phases:
            phases = ", ".join(map(repr, self.phases))
            raise ScheduleError(f"add_schedule takes before= or after=, with one of {phases}.")
        if not isinstance(label, Schedule) or label in (Startup, *self.phases, *STEP):
            raise ScheduleError(
                f'{label!r} cannot be added to the frame. Pass a new Schedule("name").'
            )
        self.to_change(label, "add_schedule")
        self.phases.insert(self.phases.index(neighbour) + (before is None), label)

    def set_enabled(self, target: Any, enabled: bool, *, is_in_play: bool) -> None:
        key, entries = key_of(target), self._entries()
        if not isinstance(target, SystemSet) and not any(key in each.keys() for each in entries):  # noqa: SIM118
            raise ScheduleError(
                f"{name_of_system(target)} is not a system of this app. Add it first."
            )
        self.switches.put(target, enabled, is_in_play=is_in_play)
        for schedule in self.by_label.values() if enabled else ():
            schedule.pardon(key)

    def _note_change(self) -> None:
        self.is_stale = True

    def _entries(self) -> list[SystemEntry]:
        return [entry for schedule in self.by_label.values() for entry in schedule.entries]

    def systems(self) -> list[SystemFunction]:
        entries = self._entries()
        own = [entry.system for entry in entries if entry.system is not None]
        return own + [each.system for entry in entries for each in entry.conditions]

    def plans(self) -> list[SchedulePlan]:
        """Those of the schedules with systems."""
        return [schedule.plan() for schedule in self._in_order() if schedule.entries]

    def _in_order(self) -> list[ScheduledSystems]:
        """Startup, then the frame's schedules, then the others."""
        frame = [each for one in self.phases for each in (STEP if one == FixedUpdate else [one])]
        return [self.by_label[label] for label in dict.fromkeys([Startup, *frame, *self.by_label])]

    def refresh(self) -> None:
        """Build what has changed. A schedule that is running is left until it has finished."""
        errors = CompileErrors()
        plans = self.prepare(errors)
        for other in self.family() if errors.found else ():
            if other is not self:
                other.prepare(errors)
        errors.raise_together()
        for schedule, plan in plans.items():
            schedule.build(plan, self.thread_pool())
            self._unbuilt.discard(schedule.label)
        failed = self.lifetimes.begin() if self.lifetimes.has_newcomers else []
        disabled = self.switches.disabled()
        for schedule in self.by_label.values():
            if not schedule.is_running:
                schedule.switch(self.mode, disabled)
        self.is_stale = bool(self._unbuilt) or any(s.is_running for s in self.by_label.values())
        if failed:
            self.on_failure(failed)

    def prepare(self, errors: CompileErrors) -> dict[ScheduledSystems, SchedulePlan]:
        """Plan, bind and compile the schedules that have changed, and are not running."""
        changed = [schedule for schedule in self._in_order() if schedule.label in self._unbuilt]
        plans = {schedule: schedule.plan() for schedule in changed if not schedule.is_running}
        for plan in plans.values():
            self.lifetimes.enrol(plan.entries[system] for system in plan.ordering.linear)
        # Binding all first lets each kernel know which changes it must stamp.
        self.lifetimes.bind()
        for schedule in plans:
            schedule.bind(errors)
        for schedule in plans:
            self._make_ready(schedule, errors)
        return plans

    def _make_ready(self, schedule: ScheduledSystems, errors: CompileErrors) -> None:
        # What is compiled though it runs only now and then must be too slow to interpret.
        is_one_off = schedule.label == Startup or isinstance(schedule.label, StateLabel)
        for runner in schedule.runners():
            with errors:
                # Once there is an error, it has to name all the systems that are refused.
                if self.deferred is None or errors.found:
                    runner.make_ready()
                else:
                    runner.defer(may_interpret=not is_one_off)
                    if runner.is_deferred and not runner.is_lazy:
                        self.deferred[runner] = schedule.label

    def rebuild(self, label: ScheduleLabel) -> None:
        """Have the executor of a schedule made anew before it runs again."""
        self._unbuilt.add(label)
        self.is_stale = True

    def runners(self) -> list[SystemRunner]:
        return [runner for schedule in self._in_order() for runner in schedule.runners()]

    def run_by_label(self, label: Any) -> None:
        if label not in self.by_label:
            raise ScheduleError(f"This app has no schedule {label!r}. Add systems to it first.")
        if self.by_label[label].is_running:
            raise ScheduleError(f"{label} is running already, and a schedule cannot run itself.")
        self._world._check_idle()
        self.run(self.by_label[label])

    def run(self, schedule: ScheduledSystems) -> None:
        if self.is_stale:
            self.refresh()
        if schedule.executor is None:
            return
        start = clock() if self.profiler._is_timing else 0
        schedule.is_running = True
        try:
            if self.tracers:
                reported = run_traced(schedule, self.tracers)
            else:
                reported = schedule.executor.run()
        finally:
            schedule.is_running = False
            if start:
                self.profiler._end_schedule(repr(schedule.label), start)
        if self._coroutines.cancelled:
            self.guarded("Coroutines", self._coroutines.close_cancelled)
        if self._world._stray_commands:
            self.guarded("Commands", self._world._apply_stray_commands)
        if reported:
            self.on_failure(failures.in_linear_order(reported))

    def guarded(self, name: str, action: Callable[[], object]) -> None:
        """Do something that runs users' code outside a schedule, under the failure policy."""
        try:
            action()
        except Exception as error:
            failed = failures.failures_of(name, [error])
        else:
            return
        self.on_failure(failed)
