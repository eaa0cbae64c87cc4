from collections.abc import Callable
from typing import Self, final

import numpy as np
from numpy.typing import NDArray

@final
class Tracks:
    @property
    def names(self) -> tuple[str, ...]: ...
    def __new__(
        cls,
        names: tuple[str, ...],
        durations: NDArray[np.float64],
        numbers: NDArray[np.float32],
        channels: NDArray[np.int64],
        starts: NDArray[np.int64],
        poses: NDArray[np.float32],
        weights: list[tuple[float, ...]],
    ) -> Self: ...
    def find(self, animation: object) -> int: ...
    def duration(self, clip: int) -> float: ...

def animate(
    players: int,
    nodes: int,
    tick: int,
    delta: float,
    look_up: Callable[[int], Tracks | None],
    finished: list[tuple[int, str]],
) -> list[tuple[int, object]]: ...
