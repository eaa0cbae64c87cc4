"""The box round a model at rest."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from covey.gltf.members import Member
from covey.math import Vec3
from covey.mesh import Mesh
from covey.transform import Transform

Array = NDArray[np.float64]


def bounds_of(members: Sequence[Member], order: Sequence[int]) -> tuple[Vec3, Vec3]:
    """`order` has the members that count, with parents before their children."""
    corners = []
    with np.errstate(all="ignore"):
        matrices: dict[int | None, Array] = {None: np.identity(4)}
        for index in order:
            matrices[index] = matrices[members[index].parent] @ _matrix_of(members[index].pose)
        for index in order:
            surface = members[index].surface
            if surface is not None and len(surface.mesh.indices):
                points = _placed(members[index], surface.mesh, matrices[index], matrices)
                corners += [points.min(0), points.max(0)]
    if not corners:
        return Vec3(), Vec3()
    return Vec3(*np.min(corners, 0).tolist()), Vec3(*np.max(corners, 0).tolist())


def _matrix_of(pose: Transform) -> Array:
    (x, y, z), turn = pose.scale, pose.rotation
    axes = turn * Vec3(x, 0, 0), turn * Vec3(0, y, 0), turn * Vec3(0, 0, z)
    return np.array([*((*axis, 0) for axis in axes), (*pose.translation, 1)]).T


def _placed(member: Member, mesh: Mesh, own: Array, matrices: dict[int | None, Array]) -> Array:
    """The vertices that are drawn. Primitives may share an accessor, and each use a part of it."""
    is_drawn = np.zeros(len(mesh.positions), bool)
    is_drawn[mesh.indices] = True
    points = mesh.positions[is_drawn].astype(np.float64)
    for weight, target in zip(member.weights, mesh.morph_targets, strict=False):
        if weight and target.positions is not None:
            points += weight * np.asarray(target.positions)[is_drawn]
    if member.rig is None or mesh.joints is None or mesh.weights is None:
        return np.asarray(points @ own[:3, :3].T + own[:3, 3])
    palette = np.array([matrices[joint] for joint in member.rig.joints])
    if member.rig.inverse_binds is not None:
        palette = palette @ member.rig.inverse_binds
    skinned = np.zeros_like(points)
    for joints, shares in zip(mesh.joints[is_drawn].T, mesh.weights[is_drawn].T, strict=True):
        moved = np.einsum("nij,nj->ni", palette[joints, :3, :3], points) + palette[joints, :3, 3]
        skinned += shares[:, np.newaxis] * moved
    return skinned
