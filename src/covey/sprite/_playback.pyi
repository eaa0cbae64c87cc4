from collections.abc import Callable
from typing import final

@final
class Playback:
    def advance(
        self,
        matches: int,
        tick: int,
        delta: float,
        revision: int,
        look_up: Callable[[int], tuple[bytes, int, bool] | None],
        finished: list[int],
    ) -> None: ...
