"""What the calls of one request work with."""

import operator
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from covey import App, Entity, World
from covey.plugin import WorldExtension
from covey.plugin.fields import ConversionError
from covey.remote.errors import ErrorCode, RpcError
from covey.remote.values import RemoteDecoder, RemoteEncoder, ResponseBudget, entity_id
from covey.replay.outside import Outside
from covey.tooling.scenes import TypeRegistry, name_in_files
from covey.tooling.world import mistakes

ERROR_OF = {"component": ErrorCode.COMPONENT_ERROR, "resource": ErrorCode.RESOURCE_ERROR}


class _Registry(WorldExtension):
    """Finding the game's classes takes milliseconds, which a client that polls must not cost."""

    def __init__(self) -> None:
        self._known: TypeRegistry | None = None
        self._signs: object = None

    def known_in(self, world: World) -> TypeRegistry:
        signs = len(world._stores), len(world._slots), len(sys.modules), list(world._systems())
        if self._known is None or signs != self._signs:
            self._known, self._signs = TypeRegistry(world), signs
        return self._known

    def after_reload(self, replaced: object) -> None:
        self._known = None


class RequestContext:
    """It lasts until the next frame, which may bring other classes."""

    def __init__(self, app: App, allowance: ResponseBudget) -> None:
        self.app, self.world = app, app.world
        self.allowance = allowance
        self.writer = RemoteEncoder(allowance)

    @cached_property
    def known(self) -> TypeRegistry:
        return self.world.extension(_Registry).known_in(self.world)

    def reader(self) -> RemoteDecoder:
        return RemoteDecoder(self.known, self.allowance)

    def find(self, name: str, role: str = "component") -> Any:
        if (cls := self.known.find(name, role)) is None:
            advice = mistakes.did_you_mean(name, self.names(role))
            advice = advice or f" world.list_{role}s gives the names."
            raise RpcError(ERROR_OF[role], f"There is no {role} called {name!r}.{advice}")
        return cls

    def names(self, role: str) -> list[str]:
        return [name_in_files(cls) for cls in self.known.of_role(role)]

    def living(self, plain: int | str) -> Entity:
        try:
            entity = Entity(entity_id(plain))
        except ConversionError as problem:
            raise RpcError(ErrorCode.INVALID_PARAMS, problem.cause) from None
        if not self.world.is_alive(entity):
            raise RpcError(ErrorCode.ENTITY_NOT_FOUND, f"The entity {int(entity)} is not alive.")
        return entity

    def check_may_change(self) -> None:
        if self.world.extension(Outside).ask is not operator.call:
            raise RpcError(
                ErrorCode.NOT_NOW,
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
        raise RpcError(ERROR_OF[cls.__schema__.options.role], message) from None


def not_present(cls: Any, entity: int) -> RpcError:
    message = f"The entity {int(entity)} has no {name_in_files(cls)}."
    return RpcError(ErrorCode.COMPONENT_NOT_PRESENT, message)
