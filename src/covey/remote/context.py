"""What the calls of one request work with."""

import operator
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from covey import App, Entity, World
from covey.ecs import mistakes
from covey.plugin import WorldExtension
from covey.reflect.errors import ConversionError
from covey.remote.errors import Code, Refusal
from covey.remote.values import Allowance, Reader, Writer, entity_id
from covey.replay.outside import Outside
from covey.scene.loading.known import Known, name_in_files

ERROR_OF = {"component": Code.COMPONENT_ERROR, "resource": Code.RESOURCE_ERROR}


class _Registry(WorldExtension):
    """Finding the game's classes takes milliseconds, which a client that polls must not cost."""

    def __init__(self) -> None:
        self._known: Known | None = None
        self._signs: object = None

    def known_in(self, world: World) -> Known:
        signs = len(world._stores), len(world._slots), len(sys.modules), list(world._systems())
        if self._known is None or signs != self._signs:
            self._known, self._signs = Known(world), signs
        return self._known

    def after_reload(self, replaced: object) -> None:
        self._known = None


class Context:
    """It lasts until the next frame, which may bring other classes."""

    def __init__(self, app: App, allowance: Allowance) -> None:
        self.app, self.world = app, app.world
        self.allowance = allowance
        self.writer = Writer(allowance)

    @cached_property
    def known(self) -> Known:
        return self.world.extension(_Registry).known_in(self.world)

    def reader(self) -> Reader:
        return Reader(self.known, self.allowance)

    def find(self, name: str, role: str = "component") -> Any:
        if (cls := self.known.find(name, role)) is None:
            advice = mistakes.did_you_mean(name, self.names(role))
            advice = advice or f" world.list_{role}s gives the names."
            raise Refusal(ERROR_OF[role], f"There is no {role} called {name!r}.{advice}")
        return cls

    def names(self, role: str) -> list[str]:
        return [name_in_files(cls) for cls in self.known.of_role(role)]

    def living(self, plain: int | str) -> Entity:
        try:
            entity = Entity(entity_id(plain))
        except ConversionError as problem:
            raise Refusal(Code.INVALID_PARAMS, problem.cause) from None
        if not self.world.is_alive(entity):
            raise Refusal(Code.ENTITY_NOT_FOUND, f"The entity {int(entity)} is not alive.")
        return entity

    def check_may_change(self) -> None:
        if self.world.extension(Outside).ask is not operator.call:
            raise Refusal(
                Code.NOT_NOW,
                "The game is being recorded or replayed, and a recording cannot hold a remote "
                "edit. Run it without --record.",
            )


@contextmanager
def about(cls: Any) -> Iterator[None]:
    """Turns a ConversionError into the answer."""
    try:
        yield
    except ConversionError as problem:
        message = f"In {name_in_files(cls)}{problem.within}: {problem.cause}"
        raise Refusal(ERROR_OF[cls.__schema__.options.role], message) from None


def not_present(cls: Any, entity: int) -> Refusal:
    message = f"The entity {int(entity)} has no {name_in_files(cls)}."
    return Refusal(Code.COMPONENT_NOT_PRESENT, message)
