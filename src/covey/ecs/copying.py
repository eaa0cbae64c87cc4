"""How a snapshot copies the objects in a world."""

from collections.abc import Callable
from typing import Any

from covey.ecs._core import Part
from covey.ecs.entity import Entity
from covey.ecs.errors import AccessError
from covey.reflect import copying


class Copier(copying.Copier):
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
            label = next(each.label for each in fields if each.object_column == position)
            return f"{label} of {Entity(ids[len(copies)])}" if len(copies) < len(ids) else label

        copies.extend(self.value(each, place) for each in column)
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


