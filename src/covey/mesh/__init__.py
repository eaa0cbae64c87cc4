"""3D: meshes, materials, lights with shadows, and cameras."""

from covey.mesh.camera import Camera3D, ToneMapping
from covey.mesh.components import Mesh3D, MorphWeights, Skin
from covey.mesh.drawing.systems import draw_meshes
from covey.mesh.fly import FlyControls
from covey.mesh.lights import AmbientLight, DirectionalLight, PointLight, SpotLight
from covey.mesh.material import AlphaMode, StandardMaterial, TextureMap, Wrap
from covey.mesh.mesh import Mesh, MorphTarget, Topology
from covey.mesh.orbit import OrbitControls
from covey.mesh.plugin import MeshPlugin
from covey.mesh.primitives import capsule, cuboid, cylinder, plane, sphere
from covey.mesh.ray import Ray

__all__ = [
    "AlphaMode",
    "AmbientLight",
    "Camera3D",
    "DirectionalLight",
    "FlyControls",
    "Mesh",
    "Mesh3D",
    "MeshPlugin",
    "MorphTarget",
    "MorphWeights",
    "OrbitControls",
    "PointLight",
    "Ray",
    "Skin",
    "SpotLight",
    "StandardMaterial",
    "TextureMap",
    "ToneMapping",
    "Topology",
    "Wrap",
    "capsule",
    "cuboid",
    "cylinder",
    "draw_meshes",
    "plane",
    "sphere",
]
