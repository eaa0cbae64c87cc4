"""Models from glTF 2.0 files, and their animations."""

# Saves look for the engine's classes here, also for those that are not public.
from covey.gltf.components import ModelMember, ModelNodes, ModelRoot, ModelSpawned  # noqa: F401
from covey.gltf.model import Model
from covey.gltf.player import AnimatedNode, AnimationPlayer, ClipFinished, HeldWeights  # noqa: F401
from covey.gltf.plugin import GltfPlugin

__all__ = [
    "AnimationPlayer",
    "ClipFinished",
    "GltfPlugin",
    "Model",
    "ModelNodes",
    "ModelRoot",
    "ModelSpawned",
]
