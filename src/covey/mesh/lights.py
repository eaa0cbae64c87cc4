"""Lights in 3D. With an intensity of 1, a matte white surface that faces one looks white."""

import math
from typing import ClassVar

from covey import Component, f32, field
from covey.math import Color
from covey.render import InheritedVisibility
from covey.transform import Transform

_WHITE = Color(1, 1, 1)


class AmbientLight(Component, requires=(InheritedVisibility,), category="Lighting"):
    """The light from all round. Several add up; a camera that sees none has the default one."""

    _plugin: ClassVar[str] = "MeshPlugin"

    color: Color = _WHITE
    intensity: f32 = field(default=0.35, range=(0, 2), tooltip="Multiplies it in linear light.")
    ground: Color = field(
        default=Color(0.55, 0.52, 0.5), tooltip="Multiplies what comes from below. White is even."
    )


class DirectionalLight(Component, requires=(Transform, InheritedVisibility), category="Lighting"):
    """A light such as the sun, which shines along its entity's -z, everywhere."""

    _plugin: ClassVar[str] = "MeshPlugin"

    color: Color = _WHITE
    intensity: f32 = field(default=1.0, range=(0, 10), tooltip="Multiplies it in linear light.")
    shadows: bool = True
    shadow_distance: f32 = field(
        default=0.0, range=(0, 1000), tooltip="From the camera. 0 takes in all that is seen."
    )


class PointLight(Component, requires=(Transform, InheritedVisibility), category="Lighting"):
    """A light at a point, which falls with the square of the distance and ends at `range`."""

    _plugin: ClassVar[str] = "MeshPlugin"

    color: Color = _WHITE
    intensity: f32 = field(default=10.0, range=(0, 200), tooltip="At a distance of 1.")
    range: f32 = field(default=0.0, range=(0, 100), tooltip="0 is as far as it can be seen.")
    shadows: bool = True


class SpotLight(PointLight, requires=(Transform, InheritedVisibility), category="Lighting"):
    """A cone of a point light, along its entity's -z."""

    spread: f32 = field(default=1.0, range=(0, math.pi), tooltip="The whole cone, in radians.")
    edge: f32 = field(default=0.3, range=(0, 1), tooltip="The outer share of it, which fades.")
