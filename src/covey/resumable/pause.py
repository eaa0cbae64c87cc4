"""The awaitable at which a chain of coroutines stands between two steps."""

from collections.abc import Generator
from typing import Self


class Pause:
    """Awaiting a pause yields it once. It has no state, so a coroutine can be resumed there."""

    def __await__(self) -> Generator[Self, None, None]:
        yield self


PAUSE = Pause()
