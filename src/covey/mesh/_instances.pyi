from collections.abc import Mapping
from typing import Any, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

from covey import Query
from covey.sprite._batch import Mirror as Mirror

_Floats: TypeAlias = NDArray[np.float32]
_Runs: TypeAlias = list[tuple[int, int, int, int]]

@final
class Batch:
    revision: int
    is_stale: bool
    @property
    def placements(self) -> Mirror: ...
    @property
    def looks(self) -> Mirror: ...
    def sync(self, rows: Query[Any], pairs: Mapping[tuple[int, int, bool], object]) -> None: ...

@final
class Poses:
    def __new__(cls, batch: Batch) -> Poses: ...
    @property
    def values(self) -> Mirror: ...
    def begin(self, placed: Query[Any]) -> None: ...
    def add(
        self,
        entity: int,
        joints: tuple[int, ...],
        inverse_binds: _Floats,
        joint_boxes: _Floats,
        weights: tuple[float, ...],
        morph_reaches: _Floats,
    ) -> int: ...

@final
class Listing:
    def __new__(cls, batch: Batch) -> Listing: ...
    @property
    def instances(self) -> Mirror: ...
    def see(
        self,
        matrix: NDArray[np.float64],
        layers: int,
        origin: tuple[float, ...],
        forward: tuple[float, ...],
        measures: bool,
    ) -> _Runs: ...
    def measures(self) -> tuple[list[float], list[float], float, float]: ...
    def shade(self, matrix: NDArray[np.float64], number: int) -> _Runs: ...
