"""Rays, for picking."""

from covey.ecs.records import Component
from covey.math import Vec3


class Ray(Component, category="Rendering"):
    origin: Vec3 = Vec3()
    direction: Vec3 = Vec3(0, 0, -1)
