from collections.abc import Callable
from typing import Any, final

import numpy as np
from numpy.typing import NDArray

@final
class Swarm:
    @property
    def count(self) -> int: ...
    def living(self) -> NDArray[np.float32]: ...
    def state(self) -> tuple[Any, ...]: ...
    @staticmethod
    def of_state(state: tuple[Any, ...], settings: dict[str, Any], most: int) -> Swarm: ...

@final
class Swarms:
    def __new__(cls, state_leaf: int, most: int) -> Swarms: ...
    @property
    def by_entity(self) -> dict[int, Swarm]: ...
    def copy(self) -> Swarms: ...
    def advance(
        self,
        matches: int,
        since: int,
        delta: float,
        is_playing: bool,
        settings_of: Callable[[int], dict[str, Any] | None],
        complain: Callable[[int, str], None],
    ) -> list[int]: ...

@final
class Brush:
    def __new__(cls, stroke: dict[str, Any]) -> Brush: ...

@final
class Sketch:
    @property
    def array(self) -> NDArray[np.uint8]: ...
    @property
    def count(self) -> int: ...
    def begin(
        self,
        placements: NDArray[np.uint8],
        looks: NDArray[np.uint8],
        sight: tuple[float, ...],
    ) -> None: ...
    def add(self, swarm: Swarm, brush: Brush, slot: int, record: int) -> None: ...
