"""Where entities are: relative to their parents, and in the world."""

from covey.transform.components import GlobalTransform, Interpolated, Transform
from covey.transform.interpolation import interpolate_transforms
from covey.transform.plugin import TransformPlugin
from covey.transform.propagation import propagate_transforms

__all__ = [
    "GlobalTransform",
    "Interpolated",
    "Transform",
    "TransformPlugin",
    "interpolate_transforms",
    "propagate_transforms",
]
