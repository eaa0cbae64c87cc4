"""3D: meshes, materials, lights with shadows, and cameras."""

from covey.mesh.components import Mesh3D, MorphWeights, Skin
from covey.mesh.lights import AmbientLight, DirectionalLight, PointLight, SpotLight
from covey.mesh.material import AlphaMode, StandardMaterial, TextureMap, Wrap
from covey.mesh.mesh import Mesh, MorphTarget, Topology
from covey.mesh.plugin import MeshPlugin

__all__ = [
    "AlphaMode",
    "AmbientLight",
    "DirectionalLight",
    "Mesh",
    "Mesh3D",
    "MeshPlugin",
    "MorphTarget",
    "MorphWeights",
    "PointLight",
    "Skin",
    "SpotLight",
    "StandardMaterial",
    "TextureMap",
    "Topology",
    "Wrap",
]
