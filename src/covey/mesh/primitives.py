"""Ready-made shapes. Each is centred on the origin, and those with an axis have it along y."""

import math
import operator
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from covey.assets import Assets
from covey.mesh.mesh import Mesh
from covey.plugin import wrong_type

_Axis = tuple[int, int, int]
_MOST_SEGMENTS = 2048
# The right and the up of each face, as it is seen from outside.
_TOP = (1, 0, 0), (0, 0, -1)
_FACES = (
    _TOP,
    ((1, 0, 0), (0, 0, 1)),
    *((right, (0, 1, 0)) for right in ((1, 0, 0), (0, 0, -1), (-1, 0, 0), (0, 0, 1))),
)


def cuboid(width: float = 1.0, height: float | None = None, depth: float | None = None) -> Mesh:
    """Make a box with these sides along x, y and z. One that is left out equals the width."""
    height, depth = (width if each is None else each for each in (height, depth))
    _check_sizes("cuboid", width=width, height=height, depth=depth)
    return _joined([_square(*face, 0.5, (width, height, depth)) for face in _FACES])


def plane(width: float = 1.0, depth: float | None = None) -> Mesh:
    """Make a rectangle that faces up, with the top of its image towards -z."""
    depth = width if depth is None else depth
    _check_sizes("plane", width=width, depth=depth)
    return _square(*_TOP, 0.0, (width, 1.0, depth))


def sphere(radius: float = 0.5, *, segments: int = 48) -> Mesh:
    """Make a sphere with `segments` round its equator. An image lies on it as on a globe."""
    _check_sizes("sphere", radius=radius)
    segments = _checked_segments("sphere", segments)
    normals = _arc(0.0, math.pi, (segments + 1) // 2)
    return _revolved(normals * radius, normals, segments)


def cylinder(radius: float = 0.5, height: float = 1.0, *, segments: int = 48) -> Mesh:
    """Make a closed cylinder. An image goes once round its side, and lies flat on each end."""
    _check_sizes("cylinder", radius=radius, height=height)
    segments, y = _checked_segments("cylinder", segments), height / 2
    side = _revolved([(radius, y), (radius, -y)], [(1, 0), (1, 0)], segments)
    top = _revolved([(0, y), (radius, y)], [(0, 1), (0, 1)], segments)
    bottom = _revolved([(radius, -y), (0, -y)], [(0, -1), (0, -1)], segments)
    width = 2 * radius
    ends = [
        Mesh(end.positions, end.indices, normals=end.normals, uvs=end.positions[:, ::2] / by + 0.5)
        for end, by in ((top, (width, width)), (bottom, (width, -width)))
    ]
    return _joined([side, *ends])


def capsule(radius: float = 0.5, height: float = 2.0, *, segments: int = 48) -> Mesh:
    """Make a cylinder with round ends, which its `height` includes."""
    _check_sizes("capsule", radius=radius, height=height)
    segments = _checked_segments("capsule", segments)
    if height < 2 * radius:
        raise ValueError(
            f"A capsule's height includes its ends, so with the radius {radius} it must be at "
            f"least {2 * radius}, not {height}."
        )
    if height == 2 * radius:
        return sphere(radius, segments=segments)
    steps, lift = (segments + 3) // 4, (0, height / 2 - radius)
    upper, lower = _arc(0.0, math.pi / 2, steps), _arc(math.pi / 2, math.pi, steps)
    outline = np.vstack([upper * radius + lift, lower * radius - lift])
    return _revolved(outline, np.vstack([upper, lower]), segments)


def name_primitives(meshes: Assets[Mesh]) -> None:
    """Add each in its default size, under a path that a scene can hold."""
    for make in (cuboid, plane, sphere, cylinder, capsule):
        meshes.add(make(), name=f"shapes/{make.__name__}")


def _check_sizes(shape: str, **sizes: float) -> None:
    for name, size in sizes.items():
        if not isinstance(size, Real):
            raise wrong_type(f"A {shape}'s {name}", "a number", size)
        if not 0 < size < math.inf:
            raise ValueError(f"A {shape}'s {name} must be finite and above 0, not {size}.")


def _checked_segments(shape: str, segments: int) -> int:
    if not hasattr(segments, "__index__"):
        raise wrong_type(f"A {shape}'s segments", "an int", segments)
    if not 3 <= segments <= _MOST_SEGMENTS:
        raise ValueError(f"A {shape} has from 3 to {_MOST_SEGMENTS} segments, not {segments}.")
    return operator.index(segments)


def _square(right: _Axis, up: _Axis, lift: float, size: tuple[float, ...]) -> Mesh:
    normal = np.cross(right, up)
    uvs = np.array([(0, 0), (0, 1), (1, 1), (1, 0)])
    corners = np.outer(uvs[:, 0] - 0.5, right) + np.outer(0.5 - uvs[:, 1], up) + normal * lift
    return Mesh(corners * size, [0, 1, 2, 0, 2, 3], normals=np.tile(normal, (4, 1)), uvs=uvs)


def _arc(start: float, end: float, steps: int) -> np.ndarray:
    """Points (out, up) of a circle, by their angle from the top. Poles are exactly on the axis."""
    angles = np.linspace(start, end, steps + 1)
    return np.column_stack([np.sin(angles), np.cos(angles)]).round(12)


def _revolved(outline: ArrayLike, normals: ArrayLike, segments: int) -> Mesh:
    """Turn points (out, up), which run from the top down, about y. The seam is at the back."""
    outline, normals = np.asarray(outline, float), np.asarray(normals, float)
    columns = np.arange(segments + 1)
    angles = columns % segments * (math.tau / segments)  # Both sides of the seam are equal.

    def swept(points: np.ndarray) -> np.ndarray:
        out, up = points.T[:, :, np.newaxis]
        parts = np.broadcast_arrays(-out * np.sin(angles), up, -out * np.cos(angles))
        return np.stack(parts, axis=-1).reshape(-1, 3)

    lengths = np.linalg.norm(np.diff(outline, axis=0, prepend=outline[:1]), axis=1).cumsum()
    u, v = np.meshgrid(columns / segments, lengths / lengths[-1])
    is_pole = outline[:, 0] == 0
    u[is_pole, :-1] += 0.5 / segments  # Each triangle there has a tip of its own, in its middle.
    grid = np.arange(u.size).reshape(u.shape)
    top_left, top_right = grid[:-1, :-1], grid[:-1, 1:]
    bottom_left, bottom_right = grid[1:, :-1], grid[1:, 1:]
    tips = np.where(is_pole[1:, np.newaxis], bottom_left, bottom_right)
    triangles = [
        np.dstack([top_left, bottom_left, bottom_right])[~is_pole[1:]],
        np.dstack([top_left, tips, top_right])[~is_pole[:-1]],
    ]
    uvs = np.column_stack([u.ravel(), v.ravel()])
    return Mesh(swept(outline), np.vstack(triangles).ravel(), normals=swept(normals), uvs=uvs)


def _joined(parts: list[Mesh]) -> Mesh:
    starts = np.cumsum([0] + [len(part.positions) for part in parts[:-1]])
    indices = np.hstack([part.indices + start for part, start in zip(parts, starts, strict=True)])
    positions, normals, uvs = (
        np.vstack([getattr(part, name) for part in parts])
        for name in ("positions", "normals", "uvs")
    )
    return Mesh(positions, indices, normals=normals, uvs=uvs)
