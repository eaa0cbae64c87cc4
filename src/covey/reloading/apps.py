"""One app's part of a reload."""

import math
from collections.abc import Iterator
from typing import Any

from covey import App, Time
from covey.plugin import component_types, resource_slot, track_changes
from covey.reloading.data import DataChange
from covey.reloading.declaration import DeclaredContents
from covey.reloading.descriptors import DescriptorsChange
from covey.reloading.edit import CodeEdit
from covey.reloading.extensions import ExtensionsChange
from covey.reloading.held import HeldChange
from covey.reloading.hooks import take_hooks
from covey.reloading.instances import update_snapshots
from covey.reloading.locals import LocalsChange
from covey.reloading.observers import ObserversChange, rebind_one_offs
from covey.reloading.refusal import needs_restart
from covey.reloading.systems import SystemsChange
from covey.scene import SceneBuilder, Scenes
from covey.tooling.scenes import Switcher, is_file
from covey.tooling.schedules import Failure, entries_of, paired_entries
from covey.tooling.scripts import WorldScripts


class AppChange:
    """Begin it before the files run, `prepare` it afterwards, and `commit` it if all went well."""

    def __init__(self, app: App, declared: DeclaredContents, edit: CodeEdit) -> None:
        self.app, self._edit = app, edit
        self._old = [declared]
        self._switcher: Switcher | None = app.world.find_extension(Switcher)
        self._scene = self._switcher.active if self._switcher else None
        if self._switcher and self._scene:
            self._old.append(_as_first_declared(self._switcher, self._scene, edit))

    def prepare(self, scratch: App, descriptors: DescriptorsChange) -> None:
        app, edit = self.app, self._edit
        self._scratch = scratch
        _check_plugins(app, scratch, edit)
        self.declared = DeclaredContents.of_app(scratch)
        self._new = [self.declared, *self._declare_scene()]
        groups = list(zip(self._old, self._new, strict=True))
        for old, new in groups:
            edit.note_first_values(new)
            self._keep_services(old, new)
            self._expect_edits(old, new)
        edit.stands_for(scratch, app)
        edit.stands_for(scratch.world, app.world)
        edit.stands_for(scratch._schedules, app._schedules)
        scratch._frame._check_states()
        if (scripts := app.world.find_extension(WorldScripts)) is not None:
            scripts.check_hooks(edit.replaced)
        self._data = DataChange(app, groups, edit, descriptors)
        self._extensions = ExtensionsChange(app.world, self._old[0], self.declared, edit)
        self.systems = SystemsChange(app._schedules, scratch._schedules, groups, edit)
        self._observers = ObserversChange(app.world, scratch.world, groups, edit)

    def stored(self, descriptors: DescriptorsChange) -> Iterator[object]:
        """The objects that the app goes on with: in fields, resources, Locals and the like."""
        world = self.app.world
        for store in world._stores.values():
            yield from (column for part in store.parts for column in part.kept)
        yield from (
            values := [slot.value for slot in (*world._slots.values(), *world._local_slots)]
        )
        yield from descriptors.native_values([*world._stores.values(), *values])
        yield from (entry.instance for entry in self.systems.entries)
        yield from world._all_extensions()

    def commit_data(self) -> None:
        self._held = HeldChange(self.app.world, self._edit.replaced)
        self._data.commit()
        declared = self._scratch.world
        track_changes(self.app.world, *filter(declared._is_tracked, component_types(declared)))
        self._observers.commit()
        rebind_one_offs(self.app.world, self._edit)
        self._take_frame()
        if self._switcher is not None:
            self._switcher.functions = self._scratch.world.extension(Switcher).functions
            self.app.world.resource(Scenes)._names = tuple(self._switcher.functions)
        if (scene := self._scene) is not None:
            leftovers = self._leftover_resources()
            vars(scene).update(vars(self._new_scene))
            scene._resources += leftovers
            scene._handlers = [each._runner for each in scene._subscriptions]

    def commit_hooks(self) -> list[object]:
        """Return the objects of hooks and extensions, which may hold parts of the scratch app."""
        self._extensions.commit()
        bound = take_hooks(self.app, self._old[0].hooks, self.declared.hooks, self._edit)
        return [*bound, *self.app.world._all_extensions()]

    def commit_systems(self, gone: list[type]) -> list[Failure]:
        """`gone` has the classes that the code no longer states."""
        own = LocalsChange(self.app.world, entries_of(self.app._schedules), gone)
        failures = self.systems.commit()
        self._edit.notes += own.commit(self.systems.entries)
        self._extensions.tell_all()
        self._restart_drawing()
        self._held.commit()
        update_snapshots(self.app.world, self._edit.reshaped)
        return failures

    def _restart_drawing(self) -> None:
        """RenderStartup can run again at any time, and any edit may change what it builds."""
        if self.app._parent is None:
            return
        from covey.render import RenderStartup
        from covey.tooling.rendering import Renderer

        renderer = self.app._parent.world.find_extension(Renderer)
        startup = self.app._schedules.by_label.get(RenderStartup)
        if renderer and startup and any(map(self.systems.is_affected, startup.entries)):
            renderer._started = []

    def _leftover_resources(self) -> list[object]:
        """What the scene no longer declares has still come with it, and so goes with it."""
        declared = {kind for each in self._new for kind in each.resources}
        kinds = [self._edit.replaced.get(kind, kind) for kind in self._old[-1].resources]
        values = [
            resource_slot(self.app.world, kind).value for kind in kinds if kind not in declared
        ]
        return [value for value in values if value is not None]

    def _declare_scene(self) -> list[DeclaredContents]:
        if self._switcher is None or self._scene is None:
            return []
        name = self._scene._name
        function = self._scratch.world.extension(Switcher).functions.get(name)
        if function is None and not is_file(name):
            raise needs_restart(f"The game is in the scene {name}, and that is gone")
        scene = self._new_scene = self._switcher.declared(name, function)
        for kind, handler, priority in scene._observers:
            made = self._scratch.world.observe(kind, handler, priority=priority)
            scene._subscriptions.append(made)
        return [DeclaredContents.of_scene(scene)]

    def _expect_edits(self, old: DeclaredContents, new: DeclaredContents) -> None:
        for kind in new.resources.keys() & new.first_values.keys():
            was = self._edit.former(kind)
            if was in old.first_values and self.app.world.has_resource(was):
                live = resource_slot(self.app.world, was).value
                self._edit.expect_edits(live, old.first_values[was], new.first_values[kind])

    def _keep_services(self, old: DeclaredContents, new: DeclaredContents) -> None:
        """Both end up with the running services, and with those that are new."""
        running, fresh = old.services._provided, new.services._provided
        self._edit.undo.keep(running)
        for kind, service in fresh.items():
            kept = running.get(self._edit.former(kind))
            running[kind] = kept if isinstance(kept, type(service)) else service
            self._edit.stands_for(service, running[kind])
        new.services._provided = running

    def _take_frame(self) -> None:
        frame, scratch = self.app._frame, self._scratch
        phases = self.app._schedules.phases
        for at, label in enumerate(scratch._schedules.phases):
            if label not in phases:
                phases.insert(
                    phases.index(scratch._schedules.phases[at - 1]) + 1 if at else 0, label
                )
        if frame._fixed_hz != scratch._frame._fixed_hz:
            frame._fixed_hz = scratch._frame._fixed_hz
            time = self.app.world.resource(Time)
            time._steps = math.floor(time.elapsed * frame._fixed_hz)


def _as_first_declared(switcher: Switcher, scene: SceneBuilder, edit: CodeEdit) -> DeclaredContents:
    """The scene's function only declares, so calling it again shows what it began with."""
    running, again = (
        DeclaredContents.of_scene(scene),
        DeclaredContents.of_scene(switcher.declared(scene._name)),
    )
    edit.note_first_values(again)
    running.first_values = again.first_values
    for entry, twin in paired_entries(running.entries, again.entries):
        running.first_values[entry] = again.first_values.get(twin, {})
    return running


def _check_plugins(app: App, scratch: App, edit: CodeEdit) -> None:
    """One that is not the game's own may have devices, threads and state that Covey cannot move."""

    def foreign(plugins: list[Any]) -> set[str]:
        kinds = [each if hasattr(each, "__qualname__") else type(each) for each in plugins]
        return {kind.__qualname__ for kind in kinds if not edit.is_of_game(kind)}

    if changed := foreign(app._plugins) ^ foreign(scratch._plugins):
        raise needs_restart(f"The plugin {min(changed)} has been added or removed")
    if app._sub_apps.keys() != scratch._sub_apps.keys():
        raise needs_restart("A sub-app has been added or removed")
