"""Rays, for picking. Compiled systems compile all but `hit_mesh`, so they keep to what compiles."""

import math
from weakref import WeakKeyDictionary

import numpy as np

from covey.math import Vec3
from covey.mesh.mesh import Mesh, Topology
from covey.plugin import Nested, wrong_type
from covey.transform import GlobalTransform

_UP, _ORIGIN = Vec3(0.0, 1.0, 0.0), Vec3()
_OVERLAP = 1e-9  # of a triangle's size, so that no ray slips between two
_balls: "WeakKeyDictionary[Mesh, tuple[Vec3, float]]" = WeakKeyDictionary()


class Ray(Nested):
    """A half line. Each `hit_` method gives the distance to the first surface ahead, or None.

    `direction` is given the length 1. A surface is hit from either side.
    """

    origin: Vec3 = Vec3()
    direction: Vec3 = Vec3(0.0, 0.0, -1.0)

    def __post_init__(self) -> None:
        if not self.direction:
            raise ValueError("A Ray needs a direction that is not the zero vector.")
        self.direction = self.direction.normalize()

    def at(self, distance: float) -> Vec3:
        """Return the point that lies this far along the ray."""
        return self.origin + self.direction * distance

    def hit_plane(self, point: Vec3 = _ORIGIN, normal: Vec3 = _UP) -> float | None:
        """Return the distance to the endless plane through `point`, or by default to the ground."""
        approach = normal.dot(self.direction)
        if approach == 0.0:
            return None
        distance = normal.dot(point - self.origin) / approach
        return distance if distance >= 0.0 else None

    def hit_sphere(self, center: Vec3, radius: float) -> float | None:
        """Return the distance to the surface of a sphere, or None if the ray misses it."""
        offset = center - self.origin
        closest = offset.dot(self.direction) / self.direction.length_squared()
        # Unlike the quadratic formula, this stays exact for a small sphere that is far away.
        slack = radius * radius - (offset - self.direction * closest).length_squared()
        if not slack >= 0.0:
            return None
        half = math.sqrt(slack)
        distance = closest - half if closest >= half else closest + half
        return distance if distance >= 0.0 else None

    def hit_mesh(self, mesh: Mesh | None, placed: GlobalTransform | None = None) -> float | None:
        """Return the distance to a mesh before skinning and morphing, or None if it is missed.

        A mesh that has not loaded is missed.
        """
        if mesh is not None and not isinstance(mesh, Mesh):
            advice = "For a handle, pass meshes.get(handle), where meshes is Assets[Mesh]."
            raise wrong_type("Ray.hit_mesh", "a Mesh", mesh, advice)
        if placed is not None and not isinstance(placed, GlobalTransform):
            raise wrong_type("Ray.hit_mesh", "the entity's GlobalTransform", placed)
        if mesh is None or mesh.topology is not Topology.TRIANGLES or not len(mesh.indices):
            return None
        placed = GlobalTransform() if placed is None else placed
        axes = placed.x_axis, placed.y_axis, placed.z_axis
        center, radius = _ball_round(mesh)
        stretch = math.sqrt(sum(axis.length_squared() for axis in axes))  # at most, even if sheared
        if self.hit_sphere(placed.transform_point(center), radius * stretch) is None:
            return None
        # The mesh is moved, and not the ray, since a flat scale has no inverse.
        points = mesh.positions @ np.array([tuple(axis) for axis in axes])
        points += tuple(placed.translation - self.origin)
        return _nearest(np.array(tuple(self.direction)), points[mesh.indices.reshape(-1, 3).T])


def _ball_round(mesh: Mesh) -> tuple[Vec3, float]:
    if mesh not in _balls:
        low, high = mesh.bounds
        _balls[mesh] = (low + high) / 2, low.distance(high) / 2
    return _balls[mesh]


def _nearest(direction: np.ndarray, corners: np.ndarray) -> float | None:
    """Möller and Trumbore's test, from the origin. `corners` has the shape (3, triangles, 3)."""
    first, second, third = corners
    side, other_side = second - first, third - first
    across, along = np.cross(direction, other_side), np.cross(side, first)
    with np.errstate(all="ignore"):  # A triangle that is seen edge on fails every comparison.
        share = 1 / (side * across).sum(1)
        u, v = -(first * across).sum(1) * share, along @ direction * share
        distances = (other_side * along).sum(1) * share
        is_hit = (u >= -_OVERLAP) & (v >= -_OVERLAP) & (u + v <= 1 + _OVERLAP) & (distances >= 0)
    return float(distances[is_hit].min()) if is_hit.any() else None
