"""A reload, from start to end. It either happens whole, or leaves the old code running."""

import logging
import sys
import weakref
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from covey import App
from covey.assets import AssetServer
from covey.plugin import Cloner, resource_slot
from covey.reloading import assets
from covey.reloading.apps import AppChange
from covey.reloading.classes import Classes, classes_of
from covey.reloading.declaration import DeclaredContents
from covey.reloading.departures import Departures
from covey.reloading.descriptors import DescriptorsChange
from covey.reloading.edit import CodeEdit
from covey.reloading.first_values import FirstValues, first_values_of
from covey.reloading.functions import functions_of, link_globals, patch_functions
from covey.reloading.hooks import drop_close_hooks
from covey.reloading.instances import InstancesChange
from covey.reloading.loose_records import LooseRecordsChange
from covey.reloading.refusal import needs_restart
from covey.reloading.set_aside import RetainedByObject
from covey.reloading.sources import (
    ModuleSource,
    is_module_in,
    modules_in,
    read_all,
    run_again,
    without_bytecode,
)
from covey.reloading.variables import VariablesChange, first_values
from covey.tooling.schedules import isolate, with_sub_apps
from covey.tooling.world import resource_values

log = logging.getLogger("covey")


class Reloader:
    """Make it as soon as the game is loaded. What is added later stays through reloads.

    `find_app` gives the app that the files in `folder` have built, once they have run again.
    """

    __covey_clone__ = Cloner.refuse("is reloaded as its files change", "Run the game with python.")

    def __init__(self, app: App, folder: Path, find_app: Callable[[], App]) -> None:
        self._app, self._folder, self._find_app = app, folder.resolve(), find_app
        self._sources = read_all(modules_in(self._folder))
        self._first_values = first_values(self._sources.values())
        self._module_count = len(sys.modules)
        self._declared = {each: DeclaredContents.of_app(each) for each in with_sub_apps(app)}
        self._first_of_instances: dict[int, FirstValues] = {}
        for each, declared in self._declared.items():
            CodeEdit(self._sources).note_first_values(declared)
            each._schedules.lifetimes.on_made = self._note_instance
        self._native_systems: set[str] = set()
        self._departed: list[type] = []
        self._objects_aside = RetainedByObject()
        self._server = _server_of(app)
        self._unnamed_assets = self._server._count if self._server else 0

    def files(self) -> list[Path]:
        """Those of the modules that the game has imported by now."""
        if len(sys.modules) != self._module_count:
            self._module_count = len(sys.modules)
            if late := read_all([m for m in modules_in(self._folder) if m not in self._sources]):
                self._sources |= late
                self._first_values |= first_values(late.values(), is_late=True)
        return [Path(source.code.co_filename) for source in self._sources.values()]

    def reload(self) -> list[str]:
        """Call it between frames. It returns notes for the user, or raises with nothing changed."""
        self.files()
        edit = CodeEdit(self._sources, self._objects_aside)
        edit.first_of_instances = self._first_of_instances
        edit.native_systems = self._native_systems
        with ExitStack() as scratch_work:
            try:
                commit = self._prepare(edit, scratch_work)
            except BaseException:
                edit.undo.roll_back()
                raise
            try:
                commit()
                scratch_work.close()
            except Exception:  # To raise would say that nothing has changed.
                log.exception("The reload has failed after it began to change the game.")
                edit.notes.append("The new code may be in use only in part, so restart.")
        if edit.failures:
            isolate(edit.failures)
        return list(dict.fromkeys(edit.notes))

    def _prepare(self, edit: CodeEdit, scratch_work: ExitStack) -> Callable[[], None]:
        old = self._sources
        new = [ModuleSource.read(m) for m, s in old.items() if Path(s.code.co_filename).exists()]
        changes = [AppChange(app, declared, edit) for app, declared in self._declared.items()]
        old_functions = functions_of(old.values())
        namespaces = {module: dict(vars(module)) for module in old}
        edit.undo.later(self._forget_new_modules)
        if self._server is not None:
            self._server.wait()  # A loader of the game's must not run while its module does.
        departures = Departures(old.values(), new, self._departed)
        classes = Classes(old, departures, self._folder, edit.undo)
        variables = VariablesChange(self._first_values, old.values(), edit)
        worlds = [change.app.world for change in changes]
        descriptors = DescriptorsChange(classes_of(old), worlds, edit.undo)
        instances = InstancesChange(edit)
        with classes.keeping(descriptors), without_bytecode():
            run_again(old, new, edit.undo)
            scratch = self._find_app()
        if scratch is self._app:
            raise needs_restart(f"The app is made outside {self._folder}")
        scratch_work.callback(scratch.close)
        scratch_work.callback(drop_close_hooks, scratch, edit)
        if (server := _server_of(scratch)) is not None:
            scratch_work.callback(server._close)
            assets.check_numbering(self._unnamed_assets, server)
        added = read_all([m for m in modules_in(self._folder) if m not in old])
        edit.modules += added
        sources = old | {source.module: source for source in new} | added
        edit.replaced = classes.replaced
        instances.prepare()
        loose = LooseRecordsChange(edit, descriptors)
        kept = variables.prepare(list(sources.values()))
        edit.made_differently = classes.made_differently()
        known = set(map(id, old_functions))
        functions = [f for f in functions_of([*new, *added.values()]) if id(f) not in known]
        patch_functions(old_functions, functions, [(old[s.module], s) for s in new], edit.undo)
        for module, before in namespaces.items():
            link_globals(before, vars(module))
        for change, twin in zip(changes, with_sub_apps(scratch), strict=False):
            change.prepare(twin, descriptors)
            edit.notes += departures.notes(change.app.world)
        stored = [*kept, *(each for change in changes for each in change.stored(descriptors))]
        instances.check(stored)
        loose.check(stored)

        def commit() -> None:
            self._sources = sources
            self._departed, self._objects_aside = departures.unclaimed, edit.objects_aside
            self._declared = {change.app: change.declared for change in changes}
            if self._server is not None and server is not None:
                assets.take_assets(self._server, server)
            variables.commit(each for c in changes for each in resource_values(c.app.world))
            for change in changes:
                change.commit_data()
            instances.commit()
            entries = [entry for change in changes for entry in change.systems.entries]
            others = [each for e in entries for each in (e.added, e.instance)]
            others += [each for change in changes for each in change.commit_hooks()]
            edit.redirect(functions, others)
            self._first_values = variables.first_values()
            for change in changes:
                edit.failures += change.commit_systems(departures.unclaimed)

        return commit

    def _note_instance(self, instance: object) -> None:
        if is_module_in(sys.modules.get(type(instance).__module__), self._folder):
            self._first_of_instances[id(instance)] = first_values_of(instance)
            weakref.finalize(instance, self._first_of_instances.pop, id(instance))

    def _forget_new_modules(self) -> None:
        """They hold classes of the code that has failed."""
        for module in modules_in(self._folder):
            if module not in self._sources:
                sys.modules.pop(module.__name__, None)


def _server_of(app: App) -> AssetServer | None:
    server: AssetServer | None = resource_slot(app.world, AssetServer).value
    return server
