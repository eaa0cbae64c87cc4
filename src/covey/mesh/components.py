"""What can be drawn in 3D."""

from typing import ClassVar

import numpy as np

from covey import Component, Entity, field
from covey.assets import Handle
from covey.math import Color
from covey.mesh.material import StandardMaterial
from covey.mesh.mesh import Mesh
from covey.render import InheritedVisibility
from covey.transform import Transform


class Mesh3D(Component, requires=(Transform, InheritedVisibility), category="Rendering"):
    """Draws a mesh. Entities with the same mesh and material are drawn together, in one call."""

    _plugin: ClassVar[str] = "MeshPlugin"

    mesh: Handle[Mesh] | None = field(default=None, tooltip="None draws nothing.")
    material: Handle[StandardMaterial] | None = field(default=None, tooltip="None is plain white.")
    color: Color = field(default=Color(1, 1, 1), tooltip="Multiplies the material's colour.")
    casts_shadows: bool = True
    receives_shadows: bool = True


class Skin(Component, category="Rendering"):
    """Has other entities move the vertices of this one's mesh, in place of its own transform.

    `inverse_binds` has the shape (joints, 4, 4). Each matrix, as in `matrix @ point`, leads from
    the mesh's space into that of its joint at rest. With None, the two spaces are the same.
    """

    _plugin: ClassVar[str] = "MeshPlugin"

    joints: tuple[Entity, ...] = field(
        default=(), native=False, tooltip="What the mesh's joints count through."
    )
    inverse_binds: np.ndarray | None = field(default=None, tooltip="A 4 x 4 matrix per joint.")


class MorphWeights(Component, category="Rendering"):
    """How much of each of its mesh's morph targets an entity shows. Those left out are 0."""

    _plugin: ClassVar[str] = "MeshPlugin"

    weights: tuple[float, ...] = field(default=(), tooltip="One per morph target.")
