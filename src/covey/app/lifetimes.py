"""Making class systems, and their `prepare`, `start` and `stop`."""

import contextlib
import inspect
from collections.abc import Callable, Iterable, Iterator, Set
from dataclasses import dataclass, field
from typing import Any

from covey.app.failures import Failure, failures_of
from covey.app.services import Services
from covey.ecs.cloning.cloner import Cloner
from covey.ecs.copying import WorldRecorder
from covey.ecs.external import is_external
from covey.ecs.system import SystemFunction, SystemRunner, run_once
from covey.ecs.world import World
from covey.reflect.copying import Copier
from covey.reflect.rewinding import Recorded
from covey.schedule.class_systems import Instances, System, overrides
from covey.schedule.entry import SystemEntry
from covey.schedule.removal import retire


@dataclass(eq=False)
class _SystemInstance:
    instance: System
    entries: list[SystemEntry] = field(default_factory=list)
    hooks: dict[str, SystemRunner] = field(default_factory=dict)
    earlier: dict[str, SystemRunner] = field(default_factory=dict)
    """The hooks that its own are to go on from."""
    has_failed: bool = False
    unstarted: tuple[list[Recorded], dict[int, Any]] | None = None
    """Its fields as they were before `start`, if a snapshot is older than that."""

    def __covey_clone__(self, cloner: Cloner) -> "_SystemInstance":
        twin = cloner.by_attributes(self, unstarted=None)
        if self.unstarted is not None:
            twin.unstarted = cloner.part(self.unstarted[0]), cloner.by_ids(self.unstarted[1])
        return twin


class Lifetimes:
    """Makes, starts and stops the instances of class systems.

    A class has one instance in an app, or in a scene, however many schedules it is added to.
    """

    def __init__(self, world: World, services: Services) -> None:
        self._world = world
        self._services = services
        self._made: dict[tuple[object, type], System] = {}
        self._lives: dict[int, _SystemInstance] = {}  # by the id of the instance
        self._unprepared: list[_SystemInstance] = []
        self._unstarted: list[_SystemInstance] = []
        self._started: list[_SystemInstance] = []
        self.on_made: Callable[[System], None] | None = None
        self.starts = 0
        """How often an instance has been started."""

    def __covey_clone__(self, cloner: Cloner) -> "Lifetimes":
        twin = cloner.by_attributes(self, _lives={})
        for life in self._lives.values():
            twin._lives[id(cloner.part(life.instance))] = cloner.part(life)
        return twin

    def enrol(self, entries: Iterable[SystemEntry]) -> None:
        """Make the instances that are missing. The entries come in their linear order."""
        for entry in entries:
            if entry.cls is None:
                continue
            if entry.added is entry.cls:
                key = entry.services, entry.cls
                if key not in self._made:
                    self._made[key] = entry.instance or self.make(entry)
                entry.instance = self._made[key]
            assert entry.instance is not None
            if id(entry.instance) not in self._lives:
                life = self._lives[id(entry.instance)] = _SystemInstance(
                    entry.instance, earlier=entry.hooks
                )
                self._world.extension(Instances).found.append(entry.instance)
                self._unprepared.append(life)
                self._unstarted.append(life)
            life = self._lives[id(entry.instance)]
            if entry not in life.entries:
                life.entries.append(entry)
                entry.hooks = life.hooks
                entry.failed_to_start = life.has_failed

    def make(self, entry: SystemEntry) -> System:
        assert entry.cls is not None
        instance: System = (entry.services or self._services).make(entry.cls)
        if self.on_made is not None:
            self.on_made(instance)
        return instance

    def bind(self) -> None:
        self._world.extension(Instances).hand_out()
        for life in self._unstarted:
            for name, hook in hooks_of(life.instance).items():
                if name not in life.hooks:
                    life.hooks[name] = hook.bind(self._world, life.earlier.get(name))

    def rebind(self, instance: System) -> None:
        """Its class has other code now."""
        if life := self._lives.get(id(instance)):
            for name, hook in hooks_of(instance).items():
                life.hooks[name] = hook.bind(self._world, life.hooks.get(name))
            if not overrides(type(instance), "stop"):
                life.hooks.pop("stop", None)

    def end(self, gone: Set[SystemEntry], kept: Iterable[System] = ()) -> list[Failure]:
        """Stop the instances that have no entry but these, unless they are to be `kept`."""
        for life in self._lives.values():
            life.entries = [entry for entry in life.entries if entry not in gone]
        spared = set(map(id, kept))
        ended = [v for key, v in self._lives.items() if not v.entries and key not in spared]
        failures = self._retire(ended, "start") + self.stop(ended) + self._retire(ended, "stop")
        for life in ended:
            del self._lives[id(life.instance)]
            self._world.extension(Instances).withdraw(life.instance)
        self._made = {key: each for key, each in self._made.items() if id(each) in self._lives}
        self._unprepared = [life for life in self._unprepared if life not in ended]
        self._unstarted = [life for life in self._unstarted if life not in ended]
        return failures

    def _retire(self, lives: list[_SystemInstance], hook: str) -> list[Failure]:
        errors: list[Exception] = []
        retire(self._world, [life.hooks[hook] for life in lives if hook in life.hooks], errors)
        return failures_of("Coroutines", errors)

    @property
    def has_newcomers(self) -> bool:
        return bool(self._unstarted)

    def begin(self) -> list[Failure]:
        """Prepare all that are new, and then start them. One that fails never updates or stops."""
        failures: list[Failure] = []
        if any(overrides(type(life.instance), "prepare") for life in self._unprepared):
            _run_to_end(self._prepare(failures))
        self._unprepared.clear()
        while self._unstarted:
            life = self._unstarted.pop(0)
            if len(self._world._snapshots) and not is_external(type(life.instance)):
                (recorder := WorldRecorder(self._world)).record({_name(life): life.instance})
                life.unstarted = recorder.recorded[::-1], recorder.kept
            if not life.has_failed and "start" in life.hooks:
                with _running(life, "start", failures), setting_up(self._world):
                    run_once(life.hooks["start"], self._world)
            if not life.has_failed:
                self._started.append(life)
                self.starts += 1
        return failures

    @property
    def started(self) -> list[System]:
        return [life.instance for life in self._started]

    def hooks(self) -> Iterator[tuple[str, SystemRunner]]:
        for life in self._lives.values():
            yield from ((runner.system.name, runner) for runner in life.hooks.values())

    def undo_starts(self, kept: Iterable[System]) -> list[Failure] | None:
        """Stop the app's other instances, and let them start again as they did at first.

        It returns None if there are no others.
        """
        spared = set(map(id, kept))
        lives = [
            life
            for life in self._started
            if life.unstarted
            and id(life.instance) not in spared
            and all(entry.services is None for entry in life.entries)
        ]
        if not lives:
            return None
        failures = self.stop(lives)
        for recorded, objects in (life.unstarted for life in lives if life.unstarted):
            copier = Copier(objects)
            for each in [each.prepared(copier) for each in recorded]:
                each.put_back([])
        self._unstarted[:0] = lives
        return failures

    async def _prepare(self, failures: list[Failure]) -> None:
        while self._unprepared:
            life = self._unprepared.pop(0)
            with _running(life, "prepare", failures):
                outcome: Any = life.instance.prepare()
                if inspect.isawaitable(outcome):
                    await outcome

    def stop(self, only: list[_SystemInstance] | None = None) -> list[Failure]:
        failures: list[Failure] = []
        for life in [each for each in reversed(self._started) if only is None or each in only]:
            self._started.remove(life)
            if "stop" in life.hooks:
                with _running(life, "stop", failures):
                    run_once(life.hooks["stop"], self._world)
        return failures


def _name(life: _SystemInstance) -> str:
    return f"the system {type(life.instance).__name__}"


@contextlib.contextmanager
def setting_up(world: World) -> Iterator[None]:
    """The block runs in every run of the program, so the observers that it makes are no state."""
    was, world._is_setting_up = world._is_setting_up, True
    try:
        yield
    finally:
        world._is_setting_up = was


def hooks_of(instance: System) -> dict[str, SystemFunction]:
    cls = type(instance)
    return {
        hook: SystemFunction(getattr(instance, hook), "one-off", f"{cls.__name__}.{hook}")
        for hook in ("start", "stop")
        if overrides(cls, hook)
    }


@contextlib.contextmanager
def _running(life: _SystemInstance, hook: str, failures: list[Failure]) -> Iterator[None]:
    """A hook that does not finish halts its system. Ctrl-C does that too, and then gets through."""
    try:
        yield
    except BaseException as error:
        life.has_failed = True
        for entry in life.entries:
            entry.failed_to_start = True
        if not isinstance(error, Exception):
            raise
        failures.append(Failure(f"{type(life.instance).__name__}.{hook}", error))


def _run_to_end(coroutine: Any) -> None:
    import asyncio  # It is slow to import, and few apps need it.
    from concurrent.futures import ThreadPoolExecutor

    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:  # As in a notebook. A thread can run only one loop.
        with ThreadPoolExecutor(1) as pool:
            pool.submit(asyncio.run, coroutine).result()
        return
    asyncio.run(coroutine)
