"""Entity ids."""

from typing import Any, Self, TypeAlias

import numpy as np


class Entity(int):
    """The id of an entity, which is an integer.

    It includes a generation, so the id of a despawned entity never names a newer one.
    """

    __slots__ = ()

    def __deepcopy__(self, memo: object) -> Self:
        return self  # Snapshots copy containers of ids, and rebuilding each is slow.

    def __repr__(self) -> str:
        generation, index = divmod(self, 1 << 32)
        return f"Entity({index}v{generation})" if generation > 0 else f"Entity({int(self)})"


EntityLike: TypeAlias = Entity | np.integer[Any]
"""An Entity, or a NumPy integer that holds one, as the result of `spawn_batch` does."""
