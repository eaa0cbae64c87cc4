"""Putting the systems that the code adds now in the place of those that it added before."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from covey import Startup, System, World
from covey.plugin import component_types, track_changes
from covey.reloading.declaration import DeclaredContents, Sets
from covey.reloading.edit import CodeEdit
from covey.reloading.functions import link_versions
from covey.reloading.references import replace_references
from covey.reloading.undo import Undo
from covey.tooling.scenes import SceneStartup
from covey.tooling.schedules import (
    Additions,
    Failure,
    Instances,
    OptionSource,
    ScheduledSystems,
    ScheduleLabel,
    Schedules,
    SystemEntry,
    entries_of,
    failures_of,
    hand_down,
    hand_down_conditions,
    hooks_of,
    key_of,
    paired_entries,
    retire_arguments,
    runners_of,
)
from covey.tooling.systems import DeferrableRunner, SystemFunction
from covey.tooling.world import CompileErrors


@dataclass
class _Label:
    """One schedule as it will be, and the entries that new ones succeed."""

    schedule: ScheduledSystems
    pairs: list[tuple[SystemEntry, SystemEntry]] = field(default_factory=list)


class SystemsChange:
    """Making it plans and compiles all, and changes nothing. `commit` puts it in place."""

    def __init__(
        self,
        live: Schedules,
        scratch: Schedules,
        groups: list[tuple[DeclaredContents, DeclaredContents]],
        edit: CodeEdit,
    ) -> None:
        """The first group is the app's, as it was and is. That of the scene may follow."""
        self._live, self._edit = live, edit
        self._edits: list[Callable[[], None]] = []
        self._heirs: list[tuple[object, object]] = []
        """Each instance that gives way, and the one that snapshots and all others then hold."""
        labels = [*live.by_label, *(label for _, new in groups for label in new.systems)]
        self._labels = {label: _Label(ScheduledSystems(label, live._world)) for label in labels}
        self._substitute(*groups[0])
        self._renew_others({entry for old, _ in groups for entry in old.entries})
        for old, new in groups[1:]:
            self._substitute(old, new)
        for label, each in self._labels.items():
            sets = (group.sets.get(label, {}) for group in groups[0])
            each.schedule.sets = _merged(self._was(label).sets, *sets)
            each.schedule.settings = scratch.by_label.get(label, self._was(label)).settings
            edit.undo.later(partial(self._plan_again, label))
            each.schedule.plan()
        self._try_out(scratch._world)

    @property
    def entries(self) -> list[SystemEntry]:
        return [entry for each in self._labels.values() for entry in each.schedule.entries]

    def commit(self) -> list[Failure]:
        live, final = self._live, self.entries
        carried = hand_down(pair for each in self._labels.values() for pair in each.pairs)
        for label, each in self._labels.items():
            old, new = self._was(label).sets, each.schedule.sets
            for name in old.keys() & new.keys():
                fresh = [c for s in new[name] if s not in old[name] for c in s.conditions]
                hand_down_conditions([c for s in old[name] for c in s.conditions], fresh, carried)
        for step in self._edits:
            step()
        instances = [entry.instance for entry in final if entry.instance is not None]
        for instance in filter(self._is_of_game, live._world.extension(Instances).found):
            live.lifetimes.rebind(instance)
        present = set(entries_of(live))
        failures = live.remove(present - set(final), carried | set(runners_of(final)), instances)
        for label, each in self._labels.items():
            schedule = live.to_change(label, "reload")
            schedule.entries, schedule.chains = [], []
            schedule.add(Additions(each.schedule.entries, each.schedule.chains))
            schedule.sets, schedule.settings = each.schedule.sets, each.schedule.settings
        errors: list[Exception] = []
        try:
            live.refresh()
        except Exception as error:  # A new class system's `start` has failed.
            errors.append(error)
        in_use = {each for runner in runners_of(final) for each in runner.arguments}
        earlier = runners_of(was for each in self._labels.values() for was, _ in each.pairs)
        unused = [each for runner in earlier if runner in carried for each in runner.arguments]
        retire_arguments(live._world, [each for each in unused if each not in in_use], errors)
        replace_references([old for old, _ in self._heirs], [new for _, new in self._heirs], Undo())
        return failures + failures_of("The reload", errors)

    def _was(self, label: ScheduleLabel) -> ScheduledSystems:
        return self._live.by_label.get(label) or ScheduledSystems(label, self._live._world)

    def _plan_again(self, label: ScheduleLabel) -> None:
        """Planning has given the entries that stay the new sets' options."""
        if label in self._live.by_label:
            self._live.to_change(label, "reload")

    def _substitute(self, old: DeclaredContents, new: DeclaredContents) -> None:
        """The engine's own systems stay, since their twins work on the scratch app."""
        staying: dict[SystemEntry, SystemEntry] = {}
        targets = {}
        for label, added in new.systems.items():
            pairs = paired_entries(old.systems.get(label, Additions()).entries, added.entries)
            for was, entry in pairs:
                link_versions(was.added, entry.added)
                if self.is_affected(was) or self.is_affected(entry):
                    self._labels[label].pairs.append((was, entry))
                    if entry.added is entry.instance is not None and self._goes_on(was, entry):
                        targets[key_of(entry.added)] = was.added
                        self._keep_instance(was, entry, old, new)
                else:
                    staying[entry], targets[key_of(entry.added)] = was, was.added
            if label in (Startup, SceneStartup):
                for entry in set(added.entries) - {entry for _, entry in pairs}:
                    self._edit.notes.append(f"{entry.name} is in Startup, and so has not run.")
        self._find_instances(old, [entry for entry in new.entries if entry not in staying])
        for was, entry in (pair for label in new.systems for pair in self._labels[label].pairs):
            self._continue_instance(was, entry, old, new)
        sources = [each for sets in new.sets.values() for own in sets.values() for each in own]
        for source in (*sources, *(each for entry in new.entries for each in entry.own)):
            rules = source.options.rules
            rules[:] = [(option, targets.get(key_of(each), each)) for option, each in rules]
        for label, added in new.systems.items():
            self._append(label, added, staying)

    def _renew_others(self, declared: set[SystemEntry]) -> None:
        """Those that were added while the game ran. Their functions have the new code."""
        for label, schedule in self._live.by_label.items():
            entries = [entry for entry in schedule.entries if entry not in declared]
            chains = [link for link in schedule.chains if link[0][0] not in declared]
            sources = {each: OptionSource(each.options) for entry in entries for each in entry.own}
            renewed = {}
            for was in filter(self.is_affected, entries):
                is_one_off = was.system is not None and was.system.role == "one-off"
                entry = SystemEntry(was.added, [sources[each] for each in was.own], is_one_off)
                renewed[was], entry.instance = entry, was.instance
                self._labels[label].pairs.append((was, entry))
                if any(map(self._edit.uses_replaced, _systems_of(entry))):
                    self._edit.notes.append(f"{entry.name} has a former class until you restart.")
            self._append(label, Additions(entries, chains), renewed)

    def _append(
        self, label: ScheduleLabel, added: Additions, swaps: dict[SystemEntry, SystemEntry]
    ) -> None:
        def swapped(entries: list[SystemEntry]) -> list[SystemEntry]:
            return [swaps.get(entry, entry) for entry in entries]

        added.entries = swapped(added.entries)
        added.chains = [(swapped(earlier), swapped(later)) for earlier, later in added.chains]
        self._labels[label].schedule.entries += added.entries
        self._labels[label].schedule.chains += added.chains

    def is_affected(self, entry: SystemEntry) -> bool:
        """Whether it is the game's own, or uses a class that has been replaced."""
        edit = self._edit
        if entry.cls is not None and edit.is_of_game(entry.cls):
            return True
        return any(edit.is_of_game(each) or edit.uses_replaced(each) for each in _systems_of(entry))

    def _is_of_game(self, instance: System) -> bool:
        return self._edit.is_of_game(type(instance))

    def _goes_on(self, was: SystemEntry, entry: SystemEntry) -> bool:
        is_same = was.cls is entry.cls and (was.added is was.cls) == (entry.added is entry.cls)
        is_sound = was.instance is not None and not was.failed_to_start
        return is_same and is_sound and was.cls not in self._edit.made_differently

    def _keep_instance(
        self, was: SystemEntry, entry: SystemEntry, old: DeclaredContents, new: DeclaredContents
    ) -> None:
        if entry in new.first_values:
            first = old.first_values.get(was, {}), new.first_values[entry]
            self._edit.expect_edits(was.added, *first)
            self._edits.append(partial(self._edit.take_edited, was.added, entry.added, *first))
        self._edit.stands_for(entry.added, was.added)
        entry.added = entry.instance = was.added

    def _continue_instance(
        self, was: SystemEntry, entry: SystemEntry, old: DeclaredContents, new: DeclaredContents
    ) -> None:
        made = self._edit.first_of_instances
        before = old.first_values.get(was, made.get(id(was.instance)))
        after = new.first_values.get(entry, made.get(id(entry.instance)))
        is_remade = entry.instance is not was.instance and not was.failed_to_start
        if is_remade and before is not None and after is not None:
            self._edit.give_played(was.instance, entry.instance, before, after)
            self._heirs.append((was.instance, entry.instance))

    def _find_instances(self, old: DeclaredContents, entries: list[SystemEntry]) -> None:
        made: dict[object, System | None] = {}
        for entry in (each for each in entries if each.added is each.cls):
            if entry.cls not in made:
                earlier = (was.instance for was in old.entries if self._goes_on(was, entry))
                made[entry.cls] = next(earlier, None) or self._live.lifetimes.make(entry)
            entry.instance = made[entry.cls]

    def _try_out(self, trial: World) -> None:
        """Binding to the running world would disturb the systems that may have to go on."""
        instances = {id(e.instance): e.instance for e in self.entries if e.instance is not None}
        trial.extension(Instances).found = list(instances.values())
        for cls in filter(self._live._world._is_tracked, component_types(self._live._world)):
            track_changes(trial, self._edit.replaced.get(cls, cls))
        owners: dict[Any, None] = {each: None for e in self.entries for each in (e, *e.conditions)}
        systems = [each.system for each in owners if each.runner is None and each.system]
        for instance in filter(self._is_of_game, instances.values()):
            systems += hooks_of(instance).values()
        errors, runners = CompileErrors(), []
        for system in systems:
            with errors:
                runners.append(system.bind(trial))
        native = self._edit.native_systems
        native.update(
            each.system.name
            for each in runners_of(entries_of(self._live))
            if isinstance(each, DeferrableRunner) and not each.is_deferred
        )
        for runner in runners:
            if isinstance(runner, DeferrableRunner) and runner.system.name in native:
                runner.end_deferral()  # A lazy system that has needed its kernel will do so again.
            with errors:
                runner.make_ready()
        errors.raise_together()


def _systems_of(entry: SystemEntry) -> Iterator[SystemFunction]:
    yield from filter(None, [entry.system, *(each.system for each in entry.own_conditions)])


def _merged(live: Sets, old: Sets, new: Sets) -> Sets:
    """What was configured while the game ran stays."""
    merged = {name: sources[:] for name, sources in new.items()}
    for name, sources in live.items():
        if later := [each for each in sources if each not in old.get(name, ())]:
            merged.setdefault(name, []).extend(later)
    return merged
