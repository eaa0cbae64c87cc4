"""What a scene consists of, as its function declares it."""

import os
from collections.abc import Callable
from typing import Any, Self, Unpack

from covey import Schedule, ScheduleError, Startup, Subscription, external
from covey.app.services import Services
from covey.ecs import mistakes
from covey.ecs.system import SystemRunner
from covey.schedule.additions import Additions, read_systems
from covey.schedule.entry import SystemEntry
from covey.schedule.labels import ScheduleLabel
from covey.schedule.options import SystemOptions, Systems, read_options

SceneStartup = Schedule("SceneStartup", every_mode=True)


@external
class SceneBuilder:
    """What a scene's function gets. All that it adds ends when the scene is left.

    Nothing happens until the function has returned, so if it raises, the old scene goes on.
    """

    def __init__(self, name: str, services: Services) -> None:
        self._name = name
        self._services = Services(services)
        self._files: list[str | os.PathLike[str]] = []
        self._resources: list[object] = []
        self._systems: dict[ScheduleLabel, Additions] = {}
        self._observers: list[tuple[Any, Callable[..., object], float]] = []
        self._subscriptions: list[Subscription] = []
        self._handlers: list[SystemRunner | None] = []  # of those, also once they are closed
        self._is_open = True

    def load(self, path: str | os.PathLike[str]) -> Self:
        """Spawn a scene file, by its path as an asset."""
        self._check_open()
        self._files.append(path)
        return self

    def add_systems(
        self, schedule: ScheduleLabel, *systems: Systems, **options: Unpack[SystemOptions]
    ) -> Self:
        """As for an app. Those in `Startup` run once, when the files have been spawned."""
        self._check_open()
        if not isinstance(schedule, ScheduleLabel):
            raise ScheduleError(
                f"add_systems takes a schedule first, not {mistakes.shown(schedule)}. "
                "Write add_systems(Update, ...)."
            )
        added = read_systems(schedule, systems, read_options(options))
        for entry in added.entries:
            entry.services = self._services
        own = self._systems.setdefault(
            SceneStartup if schedule == Startup else schedule, Additions()
        )
        own.entries += added.entries
        own.chains += added.chains
        return self

    def insert_resource(self, resource: object) -> Self:
        """Add a resource that is removed with the scene."""
        self._check_open()
        mistakes.check_resource(resource)
        self._resources.append(resource)
        return self

    def provide(self, service: object, as_type: type | None = None) -> Self:
        """Offer an object to this scene's class systems, which prefer it to one of the app's."""
        self._check_open()
        self._services.provide(service, as_type)
        return self

    def observe(self, kind: type, handler: Callable[..., object], priority: float = 0) -> Self:
        """Add an observer, as `World.observe` does, that ends when the scene is left."""
        self._check_open()
        self._observers.append((kind, handler, priority))
        return self

    @property
    def _entries(self) -> list[SystemEntry]:
        return [entry for added in self._systems.values() for entry in added.entries]

    def _check_open(self) -> None:
        if not self._is_open:
            raise ScheduleError(
                f"The scene {self._name} has been set up, so nothing more can be added to it. "
                "Add it in the scene's function."
            )
