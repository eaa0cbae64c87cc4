"""Where entities are: relative to their parents, and in the world."""

from covey.transform.components import GlobalTransform, Transform
from covey.transform.plugin import TransformPlugin, propagate_transforms

__all__ = ["GlobalTransform", "Transform", "TransformPlugin", "propagate_transforms"]
