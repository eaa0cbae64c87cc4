"""What a model's entities will be. They refer to each other by their places in the model's list."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from covey import Component
from covey.assets import Handle
from covey.mesh import Mesh, StandardMaterial
from covey.transform import Transform


@dataclass(frozen=True, slots=True)
class MeshPrimitive:
    """A primitive."""

    name: str
    mesh: Mesh
    handle: Handle[Mesh]
    material: Handle[StandardMaterial]
    joint_count: int
    """How many a skin must have for it. 0 if it cannot be skinned."""


@dataclass(frozen=True, slots=True, eq=False)
class Rig:
    joints: tuple[int, ...]
    inverse_binds: NDArray[np.float32] | None


@dataclass(slots=True)
class Member:
    """A node, or a primitive of a node that has several."""

    name: str
    parent: int | None
    pose: Transform
    children: list[int]
    fittings: tuple[Component, ...] = ()
    surface: MeshPrimitive | None = None
    rig: Rig | None = None
    weights: tuple[float, ...] = ()
    is_animated: bool = False
