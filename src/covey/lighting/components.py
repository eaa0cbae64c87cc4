"""Lights, and what stands in their way."""

import math
from typing import ClassVar

from covey import Component, f32, field
from covey.math import Color, Vec2
from covey.render import InheritedVisibility
from covey.transform import Transform


class AmbientLight2D(Component, requires=(InheritedVisibility,), category="Lighting"):
    """The light that is everywhere. Several add up; a camera that sees none has plain white."""

    _plugin: ClassVar[str] = "LightingPlugin"

    color: Color = Color(0.25, 0.28, 0.42)
    intensity: f32 = field(default=1.0, range=(0, 4), tooltip="Multiplies it in linear light.")


class PointLight2D(Component, requires=(Transform, InheritedVisibility), category="Lighting"):
    """Adds `color * intensity * (1 - distance / radius) ** falloff` to the light round it."""

    _plugin: ClassVar[str] = "LightingPlugin"

    color: Color = Color(1.0, 0.88, 0.7)
    intensity: f32 = field(default=1.5, range=(0, 10), tooltip="Multiplies it in linear light.")
    radius: f32 = field(default=300.0, range=(0, 2000), tooltip="Where it ends.")
    falloff: f32 = field(default=2.0, range=(0, 8), tooltip="0 is even. Higher fades sooner.")
    shadows: bool = field(default=True, tooltip="Whether occluders stop it.")
    softness: f32 = field(
        default=6.0, range=(0, 50), tooltip="The radius of the lamp itself. 0 gives hard shadows."
    )


class SpotLight2D(PointLight2D, requires=(Transform, InheritedVisibility), category="Lighting"):
    """A cone of a point light. It turns with its entity."""

    direction: f32 = field(default=0.0, range=(-math.pi, math.pi), tooltip="0 is right.")
    spread: f32 = field(default=1.0, range=(0, math.tau), tooltip="The whole cone, in radians.")
    edge: f32 = field(default=0.4, range=(0, 1), tooltip="The outer share of it, which fades.")


class Occluder2D(Component, requires=(Transform, InheritedVisibility), category="Lighting"):
    """Casts shadows behind itself. It is a box, an ellipse, or any number of polygons."""

    size: Vec2 = Vec2(100, 100)
    round: bool = field(default=False, tooltip="The ellipse that fits the size.")
    offset: Vec2 = field(default=Vec2(), tooltip="From the entity.")
    outlines: tuple[tuple[Vec2, ...], ...] = field(
        native=False,
        default=(),
        tooltip="Filled polygons, in place of the size. Two points make a thin wall.",
    )
