"""Leaving one scene and entering another."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from covey import App, ChildOf, Entity, SceneError, System, With, Without
from covey.app.failures import Failure, failures_of
from covey.ecs._core import CommandLog
from covey.ecs.errors import blame
from covey.ecs.system import SystemRunner
from covey.plugin import Rewindable
from covey.scene.prefabs.instances import check_now, spawn_now
from covey.scene.saves.reading import fill_like
from covey.scene.saves.resuming import Resumption
from covey.scene.saves.startup_rerun import rerun_startup
from covey.scene.saves.substitution import substitute
from covey.scene.switching.builder import SceneBuilder, SceneStartup
from covey.scene.switching.scenes import Persistent, SceneFunction, Scenes, is_file, name_of_scene
from covey.schedule.class_systems import Instances, overrides
from covey.schedule.removal import retire
from covey.schedule.state_transfer import hand_down, paired_entries, runners_of

_MOST_SWEEPS = 100


class Switcher(Rewindable):
    """Keeps the app's systems those of the scene that the resource `Scenes` names."""

    def __init__(self, app: App, scenes: Iterable[Any]) -> None:
        self.functions: dict[str, SceneFunction] = {}
        self.active: SceneBuilder | None = None
        self._world = app.world
        self._schedules = app._schedules
        self._slot = app.world._slot_for(Scenes)
        self._restored: SceneBuilder | None = None  # whose systems a snapshot has the state of
        self._unresumable = ""
        resumption = app.world.extension(Resumption)
        resumption.is_scene_due, resumption.with_due_scene = self._is_due, self._listing_restored
        for scene in filter(callable, scenes):
            if self.functions.setdefault(name_of_scene(scene), scene) is not scene:
                raise SceneError(f"Two scenes are called {name_of_scene(scene)}. Rename one.")

    def begin_frame(self) -> None:
        scenes = self._slot.value
        if scenes is None:
            return
        if self._is_due():
            self._schedules.guarded(scenes._current, self._resume)
        self._world.extension(Resumption).go_on()
        if name := scenes._next:
            scenes._next = ""
            self._schedules.guarded(name, lambda: self._switch(name))

    def _is_due(self) -> bool:
        """Whether a load or a restore has brought a scene whose systems are not there."""
        running = self.active._name if self.active else ""
        scenes = self._slot.value
        return scenes is not None and scenes._current not in (running, self._unresumable)

    def declared(self, name: str, function: SceneFunction | None = None) -> SceneBuilder:
        scene = SceneBuilder(name, self._schedules.services)
        if is_file(name):
            scene.load(name)
        elif function := function or self.functions.get(name):
            try:
                function(scene)
            except Exception as error:
                blame(error, name)
                raise
        else:
            raise SceneError(
                f"The saved game is in the scene {name!r}, which this one does not have. "
                "Pass its function to ScenePlugin(...)."
            )
        scene._is_open = False
        return scene

    def capture(self) -> SceneBuilder | None:
        return self.active or self._restored

    def foresee(self, captured: SceneBuilder | None, errors: list[Exception]) -> None:
        """The systems stop while the world is still theirs."""
        if captured is not self.active:
            errors += [failure.error for failure in self._stop()]

    def rewind(self, captured: SceneBuilder | None) -> None:
        self._restored = scene = None if captured is self.active else captured
        self._unresumable = ""
        if scene is not None:  # Its systems have ids set aside again, before they are back.
            hooks = [hook for entry in scene._entries for hook in entry.hooks.values()]
            runners = filter(None, (*runners_of(scene._entries), *hooks, *scene._handlers))
            arguments = [each for runner in runners for each in runner.arguments]
            self._world._logs.update({a: None for a in arguments if isinstance(a, CommandLog)})

    def runners(self) -> Iterator[tuple[str, SystemRunner]]:
        for entry in self._restored._entries if self._restored else ():
            yield from ((hook.system.name, hook) for hook in entry.hooks.values())

    @contextmanager
    def _listing_restored(self) -> Iterator[None]:
        """Within it the state of the scene's systems is found where it always is. None may run."""
        if (scene := self._restored) is None:
            yield
            return
        by_label, instances = self._schedules.by_label, self._world.extension(Instances)
        entries = {label: by_label[label].entries for label in scene._systems}
        for label, added in scene._systems.items():
            by_label[label].entries = entries[label] + added.entries
        self._world._held.forget_systems()
        instances.returning = _instances_of(scene)
        for subscription, runner in zip(scene._subscriptions, scene._handlers, strict=True):
            subscription._runner = runner
            self._world._observers.enlist(subscription)
        try:
            yield
        finally:
            for subscription in scene._subscriptions:
                subscription.close()
            instances.returning = []
            for label, own in entries.items():
                by_label[label].entries = own
            self._world._held.forget_systems()

    def _resume(self) -> None:
        """A save or a snapshot has brought the entities and the resources."""
        name = self._unresumable = self._slot.value._current
        with self._listing_restored():
            held = self._world._held.objects() if self._restored else {}
        restored, self._restored = self._restored, None
        failures = self._stop()
        if name:
            scene = self.declared(name)
            for label, added in restored._systems.items() if restored else ():
                if label in scene._systems:
                    hand_down(pairs := paired_entries(added.entries, scene._systems[label].entries))
                    for old, new in (
                        pair for pair in pairs if pair[0].cls is pair[1].cls is not None
                    ):
                        # The snapshot has rewound its fields, and the coroutines of its hooks.
                        new.instance, new.hooks = old.instance, old.hooks
            missing = [each for each in scene._resources if not self._has(each)]
            self._start(scene, missing, restored._handlers if restored else ())
            earlier = restored._subscriptions if restored else ()
            for new_observer, old_observer in zip(scene._subscriptions, earlier, strict=False):
                new_observer._rank = old_observer._rank  # Those made in play since come after it.
            if any(entry.cls and overrides(entry.cls, "start") for entry in scene._entries):
                self._start_aside(scene)
            self._schedules.refresh()
            self._take_over(held)
        self._unresumable = ""
        self._report(failures)

    def _take_over(self, earlier: dict[str, object]) -> None:
        """The scene's function has made the objects of its bound methods anew."""
        heirs = {}
        for name, new in self._world._held.objects().items():
            if (old := earlier.get(name, new)) is not new and type(old) is type(new):
                fill_like(new, old)
                heirs[id(old)] = new
        if heirs:
            substitute(self._world, heirs, [])

    def _start_aside(self, scene: SceneBuilder) -> None:
        """The world has what `start` had done to it when the scene was entered."""
        instances = self._world.extension(Instances)
        instances.returning = _instances_of(scene)
        try:
            rerun_startup(self._world, self._schedules.refresh, self._world.has_resource)
        finally:
            instances.returning = []

    def _switch(self, name: str) -> None:
        scene = self.declared(name)
        for path in scene._files:
            check_now(self._world, path)
        scenes, left = self._slot.value, self.active
        failures = self._stop()
        if scenes._current:
            failures += self._despawn()
        else:
            for root in list(self._world.query(Entity, where=Without[ChildOf])):
                self._world.insert(root, Persistent())
        for resource in left._resources if left else ():
            self._world.remove_resource(type(resource))
        scenes._current, self._unresumable = name, ""
        self._start(scene, scene._resources)
        for path in scene._files:
            try:
                spawn_now(self._world, path)
            except Exception as error:  # An observer's, as the file has been checked.
                failures += failures_of(name, [error])
        self._schedules.refresh()
        if SceneStartup in scene._systems:
            self._schedules.run(self._schedules.by_label[SceneStartup])
        self._report(failures)

    def _start(
        self, scene: SceneBuilder, resources: list[object], earlier: Iterable[Any] = ()
    ) -> None:
        self.active = scene
        for resource in resources:
            self._world.insert_resource(resource)
        for label, added in scene._systems.items():
            self._schedules.to_change(label, "add_systems").add(added)
        runners = iter(earlier)
        for kind, handler, priority in scene._observers:
            made = self._world._observers.subscribe(
                kind, handler, None, priority, earlier=next(runners, None)
            )
            scene._subscriptions.append(made)
            scene._handlers.append(made._runner)

    def _stop(self) -> list[Failure]:
        scene, self.active = self.active, None
        if scene is None:
            return []
        errors: list[Exception] = []
        for subscription in scene._subscriptions:
            subscription.close()
        retire(self._world, filter(None, scene._handlers), errors)
        return failures_of(scene._name, errors) + self._schedules.remove(set(scene._entries))

    def _despawn(self) -> list[Failure]:
        """What observers spawn meanwhile, such as an explosion, goes too."""
        world = self._world
        errors: list[Exception] = []
        for _ in range(_MOST_SWEEPS):
            for entity in list(world.query(Entity, where=(With[Persistent], With[ChildOf]))):
                if not self._has_persistent_ancestor(entity):
                    world.remove(entity, ChildOf)
            roots = list(world.query(Entity, where=(Without[Persistent], Without[ChildOf])))
            if not roots:
                break
            for root in filter(world.is_alive, roots):
                try:
                    world.despawn(root)
                except Exception as error:
                    errors.append(error)
        else:
            errors.append(SceneError("An observer spawns an entity for each that is despawned."))
        return failures_of("Leaving a scene", errors)

    def _has_persistent_ancestor(self, entity: Entity) -> bool:
        while (link := self._world.try_get(entity, ChildOf)) is not None:
            if self._world.has(entity := link.parent, Persistent):
                return True
        return False

    def _has(self, resource: object) -> bool:
        return self._world.has_resource(type(resource))

    def _report(self, failures: list[Failure]) -> None:
        if failures:
            self._schedules.on_failure(failures)


def _instances_of(scene: SceneBuilder) -> list[System]:
    """Each comes once, however many schedules it is in."""
    found = {id(each.instance): each.instance for each in scene._entries}
    return [each for each in found.values() if each is not None]
