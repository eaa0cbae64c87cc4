"""Images and a mesh, from NumPy arrays. The images repeat without a seam."""

import math

import numpy as np

from covey.mesh import Mesh
from covey.render import Image


def normal_map(heights: np.ndarray) -> Image:
    """The heights are in texels. Red is to the right, green is up, and blue is outwards."""
    right = (np.roll(heights, 1, axis=1) - np.roll(heights, -1, axis=1)) / 2
    up = (np.roll(heights, -1, axis=0) - np.roll(heights, 1, axis=0)) / 2
    normals = np.dstack([right, up, np.ones_like(heights)])
    return Image(normals / np.linalg.norm(normals, axis=2, keepdims=True) / 2 + 0.5)


def paving(slabs: int = 4, side: int = 128) -> tuple[np.ndarray, np.ndarray]:
    """The heights and the greys of slabs with bevelled edges."""
    along = np.arange(slabs * side) % side + 0.5
    to_joint = np.minimum(along, side - along)
    bevel = (np.minimum.outer(to_joint, to_joint) / 4).clip(0, 1)
    greys = np.random.default_rng(seed=3).uniform(0.8, 1.0, (slabs, slabs))
    return bevel * 2.5, greys.repeat(side, 0).repeat(side, 1) * (0.55 + 0.45 * bevel)


def dimples(side: int = 64) -> np.ndarray:
    """The height of one round dent."""
    along = (np.arange(side) + 0.5) / side * 2 - 1
    heights: np.ndarray = np.add.outer(along**2, along**2).clip(0, 0.8) * side / 8
    return heights


def ring(radius: float, thickness: float, segments: int = 96, sides: int = 12) -> Mesh:
    """A torus about y. A Mesh works out its own normals if it is given none."""
    around = np.linspace(0, math.tau, segments, endpoint=False)[:, np.newaxis]
    across = np.linspace(0, math.tau, sides, endpoint=False)
    out, up = radius + thickness * np.cos(across), thickness * np.sin(across)
    points = np.dstack(np.broadcast_arrays(out * np.sin(around), up, out * np.cos(around)))
    here = np.arange(segments * sides).reshape(segments, sides)
    ahead, above, opposite = np.roll(here, -1, 0), np.roll(here, -1, 1), np.roll(here, -1, (0, 1))
    triangles = np.dstack([here, ahead, opposite, here, opposite, above])
    return Mesh(points.reshape(-1, 3), triangles.ravel())
