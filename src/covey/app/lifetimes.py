"""Making class systems, and their `prepare`, `start` and `stop`."""

import contextlib
import inspect
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from covey.app.failures import Failure
from covey.app.services import Services
from covey.ecs._core import Runner
from covey.ecs.system import SystemFunction, run_once
from covey.ecs.world import World
from covey.schedule.class_systems import Instances, System, overrides
from covey.schedule.entry import Entry


@dataclass
class _Life:
    instance: System
    entries: list[Entry] = field(default_factory=list)
    hooks: dict[str, Runner] = field(default_factory=dict)
    has_failed: bool = False


class Lifetimes:
    """A class has one instance in an app, however many schedules it is added to."""

    def __init__(self, world: World, services: Services) -> None:
        self._world = world
        self._services = services
        self._made: dict[type, System] = {}
        self._lives: dict[int, _Life] = {}  # by the id of the instance
        self._unprepared: list[_Life] = []
        self._unstarted: list[_Life] = []
        self._started: list[_Life] = []

    def enrol(self, entries: Iterable[Entry]) -> None:
        """Make the instances that are missing. The entries come in their linear order."""
        for entry in entries:
            if entry.cls is None:
                continue
            if entry.instance is None:
                if entry.cls not in self._made:
                    self._made[entry.cls] = self._services.make(entry.cls)
                entry.instance = self._made[entry.cls]
            if id(entry.instance) not in self._lives:
                life = self._lives[id(entry.instance)] = _Life(entry.instance)
                self._world._extension(Instances).found.append(entry.instance)
                self._unprepared.append(life)
                self._unstarted.append(life)
            life = self._lives[id(entry.instance)]
            if entry not in life.entries:
                life.entries.append(entry)
                entry.failed_to_start = life.has_failed

    def bind(self) -> None:
        self._world._extension(Instances).hand_out()
        for life in self._unstarted:
            cls = type(life.instance)
            for hook in ("start", "stop"):
                if hook not in life.hooks and overrides(cls, hook):
                    method = SystemFunction(
                        getattr(life.instance, hook), "one-off", f"{cls.__name__}.{hook}"
                    )
                    life.hooks[hook] = method.bind(self._world)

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
            if not life.has_failed and "start" in life.hooks:
                with _running(life, "start", failures):
                    run_once(life.hooks["start"], self._world)
            if not life.has_failed:
                self._started.append(life)
        return failures

    async def _prepare(self, failures: list[Failure]) -> None:
        while self._unprepared:
            life = self._unprepared.pop(0)
            with _running(life, "prepare", failures):
                outcome: Any = life.instance.prepare()
                if inspect.isawaitable(outcome):
                    await outcome

    def stop(self) -> list[Failure]:
        failures: list[Failure] = []
        while self._started:
            life = self._started.pop()
            if "stop" in life.hooks:
                with _running(life, "stop", failures):
                    run_once(life.hooks["stop"], self._world)
        return failures


@contextlib.contextmanager
def _running(life: _Life, hook: str, failures: list[Failure]) -> Iterator[None]:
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
