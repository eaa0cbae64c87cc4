"""2D lighting: ambient, point and spot lights, shadows and flicker."""

from covey.lighting.components import AmbientLight2D, Occluder2D, PointLight2D, SpotLight2D
from covey.lighting.flicker import Flicker
from covey.lighting.plugin import LightingPlugin

__all__ = [
    "AmbientLight2D",
    "Flicker",
    "LightingPlugin",
    "Occluder2D",
    "PointLight2D",
    "SpotLight2D",
]
