from collections.abc import Mapping
from typing import Any, TypeAlias, final

import numpy as np
from numpy.typing import NDArray
from typing_extensions import disjoint_base

from covey import Query

_Floats: TypeAlias = NDArray[np.float32]
_Runs: TypeAlias = list[tuple[int, int, int, int]]

@final
class StagingBuffer:
    @property
    def array(self) -> NDArray[np.uint8]: ...
    def take_spans(self) -> list[tuple[int, int]]: ...

@disjoint_base
class BlockReader:
    is_stale: bool

@final
class MeshBatch(BlockReader):
    revision: int
    @property
    def placements(self) -> StagingBuffer: ...
    @property
    def looks(self) -> StagingBuffer: ...
    def sync(self, rows: Query[Any], pairs: Mapping[tuple[int, int, bool], object]) -> None: ...

@final
class PoseBuffer:
    def __new__(cls, batch: MeshBatch) -> PoseBuffer: ...
    @property
    def values(self) -> StagingBuffer: ...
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
class MeshDrawList:
    def __new__(cls, batch: MeshBatch) -> MeshDrawList: ...
    @property
    def instances(self) -> StagingBuffer: ...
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
