"""Subscription, the handle by which a game ends an observer."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from covey.ecs._core import Cursor, running_system
from covey.ecs.external import external
from covey.ecs.system import SystemRunner
from covey.reflect.descriptor import External

if TYPE_CHECKING:
    from covey.ecs.observers import Observers

stepping = threading.local()
"""Its `handle` is that of the coroutine that this thread is in."""


class Terms(NamedTuple):
    key: Any
    handler: Callable[..., object]
    entity: int | None
    priority: float
    owner: int | None
    """The entity that it ends with. It comes and goes with that when a snapshot is restored."""


@external
class Subscription:
    """The handle of an observer, which `World.observe` returns.

    The observer lasts until `close()`, the end of a `with` block, or the despawn of its entity.
    """

    _name: str | None = None  # among the standing observers

    def __init__(
        self, observers: Observers, terms: Terms, runner: SystemRunner, serial: int
    ) -> None:
        self._observers = observers
        self._terms = terms
        self._runner: SystemRunner | None = runner
        self._rank: tuple[float, float] = -terms.priority, serial
        maker = running_system()
        self._maker: Cursor | None = None if maker is None else maker.cursor
        self._is_loaded = False
        self._is_of_coroutine = getattr(stepping, "handle", None) is not None
        self._is_of_set_up = observers._world._is_setting_up and not self._is_of_coroutine

    @classmethod
    def _closed(cls, observers: Observers) -> Self:
        """One that a loaded object can hold before its observer has been read."""
        closed = cls.__new__(cls)
        closed._observers, closed._runner = observers, None
        return closed

    def _hand_over_to(self, other: Subscription) -> None:
        """Let the other be this observer of a loaded game."""
        vars(other).update(vars(self), _is_loaded=True, _is_of_set_up=False, _name=None)
        self.close()
        self._observers.enlist(other)

    @property
    def _is_state(self) -> bool:
        """Whether it has come about in play, so that no new run of the program would make it."""
        return (
            self._is_loaded
            or self._is_of_coroutine
            or bool(self._terms.owner)
            or not (self._maker is None or self._is_of_set_up)
        )

    def close(self) -> None:
        """End the observer, so that its handler is not called again."""
        if self._name is None:
            self._end()
        elif self._observers._world._is_setting_up:
            self._observers.standing.drop(lambda each: each is self)
        else:
            self._observers.standing.close(self._name)

    def _end(self) -> None:
        if self._runner is not None:
            self._observers.ended.add(self._runner.cursor)
            self._runner = None
            self._observers.unlist(self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class SubscriptionDescriptor(External):
    """Keeps a Subscription as it is in a snapshot, since `Observers` rewinds it."""

    cls = Subscription
    is_outside = False

    @classmethod
    def describes(cls, kind: type) -> bool:
        return kind is Subscription
