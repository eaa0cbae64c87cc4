"""The systems of one schedule, and the executor that is built from them."""

import itertools
from collections.abc import Iterator, Set
from typing import Any

from covey.ecs._core import Executor, Task, ThreadPool
from covey.ecs.cloning.cloner import Cloner
from covey.ecs.errors import CompileErrors, ScheduleError
from covey.ecs.system import SystemRunner
from covey.ecs.world import World
from covey.schedule.additions import Additions, Link
from covey.schedule.entry import Condition, OptionSource, SystemEntry
from covey.schedule.labels import STEP, ScheduleLabel
from covey.schedule.modes import EVERY_MODE, Mode
from covey.schedule.options import Chain, CheckedOptions, SystemSet, members
from covey.schedule.plan import SchedulePlan, ScheduleSettings
from covey.schedule.tasks import TaskGraph


class ScheduledSystems:
    def __init__(self, label: ScheduleLabel, world: World) -> None:
        self.label = label
        self.entries: list[SystemEntry] = []
        self.settings = ScheduleSettings()
        self.executor: Executor | None = None
        self.is_running = False
        self._world = world
        self._default_modes = EVERY_MODE if label.every_mode else Mode.PLAY
        self.chains: list[Link] = []
        self.sets: dict[SystemSet, list[OptionSource]] = {}
        self._tasks: dict[SystemEntry | Condition, Task] = {}

    def __covey_clone__(self, cloner: Cloner) -> "ScheduledSystems":
        return cloner.by_attributes(self, executor=None)

    def add(self, added: Additions) -> None:
        for entry in added.entries:
            for system in (entry.system, *(each.system for each in entry.own_conditions)):
                if system is not None:
                    system.queues_read(self._world)  # From now on, removals are logged for it.
        self.entries += added.entries
        self.chains += added.chains

    def remove(self, gone: Set[SystemEntry]) -> None:
        """If the schedule is running, they are passed over from now on."""
        self.entries = [entry for entry in self.entries if entry not in gone]
        self.chains = [link for link in self.chains if gone.isdisjoint(link[0])]
        for entry in gone & self._tasks.keys():
            self._tasks[entry].enabled = False

    def configure_set(self, sets: Any, options: CheckedOptions) -> None:
        sources = [OptionSource(options, _checked_set(each)) for each in members(sets)]
        for earlier, later in _neighbours(sets):
            after = CheckedOptions([("after", each) for each in earlier])
            sources += [OptionSource(after, each) for each in later]
        for source in sources:
            assert source.of_set is not None
            self.sets.setdefault(source.of_set, []).append(source)

    def plan(self) -> SchedulePlan:
        for entry in self.entries:
            self._join_sets(entry)
        filled = {each for entry in self.entries for each in entry.sets}
        stand_ins = []
        for empty in (each for each in self.sets if each not in filled):
            stand_ins.append(SystemEntry(None, [OptionSource(CheckedOptions(sets=[empty]))]))
            stand_ins[-1].name = repr(empty)
            self._join_sets(stand_ins[-1])
        masks = {entry: 1 << at for at, entry in enumerate(self.entries)}
        chains = [
            (sum(masks[each] for each in earlier), sum(masks[each] for each in later))
            for earlier, later in self.chains
        ]
        entries = self.entries + stand_ins
        return SchedulePlan(self.label, entries, chains, self.settings, self._default_modes)

    def _join_sets(self, entry: SystemEntry) -> None:
        entry.sources, entry.sets = list(entry.own), []
        for source in entry.sources:  # It grows on the way, which reaches the sets of sets.
            for joined in source.options.sets:
                if joined not in entry.sets:
                    entry.sets.append(joined)
                    entry.sources += self.sets.get(joined, ())

    def bind(self, errors: CompileErrors) -> None:
        """Give each new system its arguments. From here on, it misses no change or event."""
        for entry in self.entries:
            if entry.instance is not None and entry.system is not None:
                entry.system.function = entry.instance.update
            owners: list[SystemEntry | Condition] = [*entry.conditions, entry]
            for owner in owners:
                if owner.runner is None and owner.system is not None:
                    with errors:
                        owner.runner = owner.system.bind(self._world, owner.earlier)
                        owner.earlier = None
                        for queue in owner.system.queues_read(self._world):
                            queue.read_in_steps |= self.label in STEP

    def runners(self) -> list[SystemRunner]:
        """Those of the systems and conditions that have been bound."""
        owners: list[SystemEntry | Condition] = []
        for entry in self.entries:
            owners += [entry, *entry.conditions]
        return [each.runner for each in dict.fromkeys(owners) if each.runner is not None]

    def build(self, plan: SchedulePlan, thread_pool: ThreadPool) -> None:
        """Make the executor, once the runners are ready."""
        graph = TaskGraph(
            plan, self._world, thread_pool, {o: t.failures for o, t in self._tasks.items()}
        )
        self._tasks = graph.tasks
        self.executor = graph.executor if self.entries else None

    def switch(self, mode: Mode, disabled: Set[Any]) -> None:
        """Enable the systems that are to run, and their conditions."""
        for owner, task in self._tasks.items():
            task.enabled = isinstance(owner, SystemEntry) and (
                mode in owner.runs_in(self._default_modes)
                and not (owner.is_halted or owner.failed_to_start)
                and disabled.isdisjoint(owner.keys())
            )
        for entry in self.entries:
            if entry in self._tasks and self._tasks[entry].enabled:
                for condition in entry.conditions:
                    self._tasks[condition].enabled = not condition.is_halted

    def pardon(self, key: Any) -> None:
        """Let the systems that are known by this key run again, however often they have failed."""
        for entry in (each for each in self.entries if key in each.keys()):  # noqa: SIM118
            owners: list[SystemEntry | Condition] = [entry, *entry.conditions]
            for owner in owners:
                owner.is_halted = False
                if owner in self._tasks:
                    self._tasks[owner].failures = 0


def _neighbours(sets: Any) -> Iterator[tuple[list[SystemSet], list[SystemSet]]]:
    """Each two links that follow one another in a chain, however deep that is nested."""
    if isinstance(sets, Chain):
        links = [list(members(link)) for link in sets.links]
        yield from itertools.pairwise(link for link in links if link)
    if isinstance(sets, (Chain, tuple, list)):
        for each in sets.links if isinstance(sets, Chain) else sets:
            yield from _neighbours(each)


def _checked_set(value: Any) -> SystemSet:
    if not isinstance(value, SystemSet):
        raise ScheduleError(f'configure_set takes a SystemSet("name"), and {value!r} is not one.')
    return value
