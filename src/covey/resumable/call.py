"""The copy of a coroutine that has yet to be awaited."""

from __future__ import annotations

from collections.abc import Generator
from types import CoroutineType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from covey.resumable.routine import Routine


class Call:
    """It passes for a native coroutine, but Python does not warn if it is never awaited.

    Without a routine, it is one that has ended.
    """

    __slots__ = ("__name__", "__weakref__", "_native", "routine")

    def __init__(self, name: str, routine: Routine | None) -> None:
        self.__name__, self.routine = name, routine
        self._native: Any = None

    @property  # type: ignore[misc]
    def __class__(self) -> type:  # type: ignore[override]
        """`inspect.iscoroutine` goes by this."""
        return CoroutineType

    def __repr__(self) -> str:
        return f"<coroutine object {self.__name__}>"

    def __await__(self) -> Generator[Any, None, Any]:
        steps: Generator[Any, None, Any] = self._made().__await__()
        return steps

    def __getattr__(self, name: str) -> Any:
        if not hasattr(CoroutineType, name):
            raise AttributeError(f"'coroutine' object has no attribute {name!r}")
        return getattr(self._made(), name)

    def _made(self) -> Any:
        if self._native is None:
            routine, self.routine = self.routine, None
            self._native = _nothing() if routine is None else routine.run()
            if routine is None:
                self._native.close()
        return self._native


async def _nothing() -> None:
    """A call of this is closed at once."""
