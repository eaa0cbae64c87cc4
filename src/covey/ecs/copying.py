"""How a snapshot copies the objects in a world."""

from __future__ import annotations

import logging
from collections.abc import Callable, Mapping
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from covey.ecs._core import Part, copy_plain
from covey.ecs.entity import Entity
from covey.ecs.errors import AccessError
from covey.ecs.module_variables import module_tables, module_variables
from covey.ecs.program import fixed_objects
from covey.reflect.copying import Copier
from covey.reflect.descriptor import DESCRIPTORS
from covey.reflect.origins import is_engine
from covey.reflect.rewinding import InPlaceCopier

if TYPE_CHECKING:
    from covey.ecs.world import World

_log = logging.getLogger("covey")


class WorldCopier(Copier):
    """The Copier for snapshots. Its errors say where in the world a value is."""

    in_place = False
    keeps_views = True

    def is_named(self, value: Any) -> bool:
        """The core asks before it copies an instance by itself."""
        return False

    def value(self, value: Any, place: Callable[[], str]) -> Any:
        try:
            return self.whole(value)
        except Exception as error:
            raise AccessError(
                f"A snapshot cannot copy {place()}, which is of the type {type(value).__name__}: "
                f"{error}. If it is no part of the game's state, put @external above its class, "
                "or above that of an object that wraps it."
            ) from error

    def column(self, column: list[Any], part: Part, position: int) -> list[Any]:
        if self.are_atoms(set(map(type, column))):
            return column[:]

        copies: list[Any] = []

        def place() -> str:
            fields, ids = part.component.__schema__.fields, part.table.entities()
            label = [each.label for each in fields if each.type.has_object and not each.cell][
                position
            ]
            return f"{label} of {Entity(ids[len(copies)])}" if len(copies) < len(ids) else label

        if self.in_place:
            copies.extend(self.value(each, place) for each in column)
        else:
            copies.extend(copy_plain(each, self, place, 0) for each in column)
        return copies

    def queue(self, state: tuple[Any, ...]) -> tuple[Any, ...]:
        *rest, objects = state
        return *rest, objects and self.value(objects, lambda: "the fields of an event")

    def log(self, state: tuple[Any, ...]) -> tuple[Any, ...]:
        """What a waiting command carries goes into the world, and will be changed there."""

        def own(argument: Any) -> Any:
            return argument if callable(argument) else self.value(argument, lambda: "a command")

        *rest, calls = state
        return *rest, [(call, tuple(map(own, arguments)), ids) for call, arguments, ids in calls]


class WorldRecorder(InPlaceCopier, WorldCopier):
    def __init__(self, world: World) -> None:
        super().__init__()
        self._world = world
        self.pinned = {  # An observer may have closed over one.
            id(slot.value) for kind, slot in world._slots.items() if not is_engine(kind.__module__)
        }

    def record(self, objects: Mapping[str, object]) -> None:
        """Record these in place, by the names of their owners. What cannot be copied is named."""
        was = self.in_place, self.on_failure
        self.in_place = True
        for owner, value in objects.items():
            self.on_failure = partial(self._report, owner)
            self.whole(value)
        self.in_place, self.on_failure = was

    def is_fixed(self, value: Any) -> bool:
        descriptor = DESCRIPTORS[type(value)]
        is_internal = descriptor.is_only_attributes and not descriptor.is_in_scenes
        is_engines = is_internal and is_engine(type(value).__module__)
        return is_engines or id(value) in self._fixed

    def is_named(self, value: Any) -> bool:
        cls: Any = type(value)
        return (
            cls.__eq__ is object.__eq__
            and not is_engine(cls.__module__)
            and id(value) in self._variables
        )

    @cached_property
    def _fixed(self) -> set[int]:
        return {*map(id, fixed_objects(self._world).values()), *module_tables(self._world)}

    @cached_property
    def _variables(self) -> dict[int, Any]:
        return module_variables(self._world)

    def _report(self, owner: str, value: Any, error: Exception) -> None:
        told, kind = self._world._told_of_snapshots, type(value).__name__
        if (owner, kind) not in told:
            told.add((owner, kind))
            _log.warning(
                "A snapshot cannot copy the %s that %s holds, so a restore leaves it as it is. If "
                "it is no part of the game's state, put @external above the class of its holder.",
                kind,
                owner,
            )
