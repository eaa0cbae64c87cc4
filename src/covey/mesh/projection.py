"""Working out which part of the world a 3D camera puts on which pixels."""

import math
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from covey import Changed, Entity, Mut, Or, Query
from covey.math import Vec3
from covey.mesh.camera import Camera3D
from covey.render import Camera
from covey.render.drawing import CameraTargets
from covey.transform import GlobalTransform

Matrix: TypeAlias = NDArray[np.float64]
_SHORTEST, _LONGEST = 1e-18, 1e18  # A product of two lengths must survive as f32.


class Projection3D(NamedTuple):
    viewport: tuple[int, int, int, int]
    """Left, top, width and height, in physical pixels."""
    origin: Vec3
    right: Vec3
    up: Vec3
    forward: Vec3
    orthographic: bool
    half_height: float
    """Of what is seen. In perspective, that is at a depth of 1."""
    near: float
    far: float
    """It may be infinite in perspective."""

    @property
    def half_width(self) -> float:
        return self.half_height * self.viewport[2] / self.viewport[3]

    def view_from_world(self) -> Matrix:
        """Like all matrices here, it multiplies a column on its right."""
        matrix = np.identity(4)
        for row, axis in enumerate((self.right, self.up, -self.forward)):
            matrix[row] = (*axis, -axis.dot(self.origin))
        return matrix

    def clip_from_world(self) -> Matrix:
        return self.clip_from_view() @ self.view_from_world()

    def clip_from_view(self) -> Matrix:
        """Depth is reversed, from 1 at `near` to 0 at `far`, where floats are most precise."""
        near, far = self.near, self.far
        matrix = np.diag((1 / self.half_width, 1 / self.half_height, 0.0, 0.0))
        if self.orthographic:
            matrix[2:, 2:] = (1 / (far - near), far / (far - near)), (0, 1)
        else:
            slope = near / (far - near)
            matrix[2:, 2:] = (slope, near * (1 + slope)), (-1, 0)
        return matrix


def of_camera(
    camera: Camera, lens: Camera3D, placed: GlobalTransform, size: tuple[int, int]
) -> Projection3D | None:
    """None if it has no pixels to draw on. Raises ValueError if it cannot be worked out."""
    if (viewport := camera.viewport_in(size)) is None:
        return None
    if not placed.translation.length() < _LONGEST:
        raise ValueError("its position must be finite")
    if not 0 <= lens.exposure < math.inf:
        raise ValueError("its exposure must be finite, and not below 0")
    forward = -placed.z_axis.normalize()
    right = forward.cross(placed.y_axis.normalize()).normalize()
    if not right.length() > 0.5:
        raise ValueError("its scale must not be 0, and its scale and rotation must be finite")
    return Projection3D(
        viewport,
        placed.translation,
        right,
        right.cross(forward),
        forward,
        lens.orthographic,
        _half_height(lens),
        lens.near,
        lens.far,
    )


def _half_height(lens: Camera3D) -> float:
    if not lens.near < lens.far:
        raise ValueError("its near must be less than its far")
    if lens.orthographic:
        if not _SHORTEST < lens.height < _LONGEST:
            raise ValueError("its height must be finite, and above 0")
        if not lens.far - lens.near < _LONGEST:
            raise ValueError("its near and far must be finite, since it is orthographic")
        return lens.height / 2
    if not 1e-9 < lens.field_of_view < math.pi:
        raise ValueError("its field_of_view is in radians, and must be between 0 and pi")
    if not _SHORTEST < lens.near < _LONGEST:
        raise ValueError("its near must be above 0")
    return math.tan(lens.field_of_view / 2)


Cameras: TypeAlias = tuple[Entity, Camera, Mut[Camera3D], GlobalTransform]
CameraChanges: TypeAlias = Or[Changed[Camera], Changed[Camera3D], Changed[GlobalTransform]]


def update_3d_cameras(
    targets: CameraTargets, cameras: Query[Cameras], changed: Query[Cameras, CameraChanges]
) -> None:
    """Bring `screen_to_ray` and its kin up to date."""
    outdated = targets.outdated(cameras, changed, lambda *a: of_camera(*a[:-1]))
    for lens, found, scale, middle, extent in outdated:
        lens._extent = extent
        if found is None:
            continue
        lens._middle = middle
        lens._origin, lens._forward = found.origin, found.forward
        lens._right, lens._up = found.right, found.up
        pixel = 2 * found.half_height * scale / found.viewport[3]
        lens._pixel, lens._spread = (pixel, 0.0) if found.orthographic else (0.0, pixel)
