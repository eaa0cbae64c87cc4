"""Entity ids."""

from typing import Any, Self, TypeAlias

import numpy as np


class Entity(int):
    """An id. It carries a generation, so that a stale one never names a newer entity."""

    __slots__ = ()

    def __deepcopy__(self, memo: object) -> Self:
        return self  # Snapshots copy containers of ids, and rebuilding each is slow.

    def __repr__(self) -> str:
        generation, index = divmod(self, 1 << 32)
        return f"Entity({index}v{generation})" if generation > 0 else f"Entity({int(self)})"


EntityLike: TypeAlias = Entity | np.integer[Any]
