"""Meshes on the GPU."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from covey.assets import Handle
from covey.mesh.drawing.limits import MOST_BUFFER
from covey.mesh.drawing.pipelines import VERTEX, deformation_layout
from covey.mesh.mesh import Floats, Mesh, Topology
from covey.mesh.primitives import cuboid
from covey.render.drawing import (
    MAX_STORAGE_BYTES,
    RenderAssets,
    StillLoading,
    Undrawable,
    bind_group,
    per_device,
    shared_gpu,
)

if TYPE_CHECKING:
    import wgpu

_PARTS = ("positions", "normals", "tangents")


class GpuMesh:
    def __init__(self, mesh: Mesh) -> None:
        """Raises ValueError if it is too large."""
        if max(len(mesh.positions) * VERTEX.itemsize, mesh.indices.nbytes) > MOST_BUFFER:
            vertices, indices = MOST_BUFFER // VERTEX.itemsize, MOST_BUFFER // 4
            raise ValueError(f"it has over {vertices:,} vertices or over {indices:,} indices")
        self.topology, self.index_count = mesh.topology, len(mesh.indices)
        self.is_lit = mesh.topology is Topology.TRIANGLES or mesh.normals is not None
        self.box = [part for corner in mesh.bounds for part in corner]
        self.vertices = _buffer(_interleaved(mesh), "VERTEX")
        self.indices = _buffer(mesh.indices, "INDEX")
        self.is_deformed = mesh.joints is not None or bool(mesh.morph_targets)
        self.group = _bound(_deformation(mesh)) if self.is_deformed else _rigid()
        self.joint_boxes = _joint_boxes(mesh)
        """For each joint, the box round the vertices that it moves."""
        self.morph_reaches = np.zeros((len(mesh.morph_targets), 3), np.float32)
        """For each morph target, the most that it moves a vertex along each axis."""
        for reach, target in zip(self.morph_reaches, mesh.morph_targets, strict=True):
            if target.positions is not None:
                reach[:] = np.abs(target.positions).max(0)


class GpuMeshes(RenderAssets[GpuMesh | None]):
    """By the id of a Mesh. It is None while that is loading, or if it is empty."""

    def __missing__(self, key: int) -> GpuMesh | None:
        shape = None
        try:
            mesh = self.asset(key, key, Mesh)
            shape = GpuMesh(mesh) if len(mesh.indices) else None
        except StillLoading:
            pass
        except Undrawable as problem:
            self.report(problem)
            shape = stand_in()
        except ValueError as error:
            self.errors.report(f"{Handle.from_id(key)} cannot be drawn: {error}. Split it up.")
            shape = stand_in()
        self[key] = shape
        return shape


@per_device
def stand_in() -> GpuMesh:
    return GpuMesh(cuboid())


@per_device
def _rigid() -> wgpu.GPUBindGroup:
    return _bound(np.zeros(4, np.uint32))


def _buffer(data: np.ndarray, usage: Any) -> wgpu.GPUBuffer:
    return shared_gpu().device.create_buffer_with_data(data=data.view(np.uint8), usage=usage)


def _bound(deformation: np.ndarray) -> wgpu.GPUBindGroup:
    return bind_group(deformation_layout(), _buffer(deformation, "STORAGE"))


def _interleaved(mesh: Mesh) -> np.ndarray:
    """A normal or a tangent of zero has the shader work one out."""
    vertices = np.zeros(len(mesh.positions), VERTEX)
    vertices["position"], vertices["color"] = mesh.positions, 1
    for name, directions in (("normal", mesh.normals), ("tangent", mesh.tangents)):
        if directions is not None:
            wide = directions[:, :3].astype(np.float64)
            lengths = np.maximum(np.linalg.norm(wide, axis=1, keepdims=True), 1e-100)
            vertices[name][:, :3] = np.rint(wide * (32767 / lengths))
    if mesh.tangents is not None:
        sides = np.where(mesh.tangents[:, 3] < 0, -32767, 32767)
        vertices["tangent"][:, 3] = sides * mesh.tangents[:, :3].any(1)
    for start, uvs in ((0, mesh.uvs), (2, mesh.second_uvs)):
        if uvs is not None:
            vertices["uvs"][:, start : start + 2] = uvs
    if mesh.colors is not None:
        vertices["color"][:, : mesh.colors.shape[1]] = np.clip(mesh.colors, 0, 65504)
    return vertices


def _deformation(mesh: Mesh) -> np.ndarray:
    """Words: the count of vertices, where the morph targets start, and how many parts those have.

    From the fifth on, each vertex has its joints in two and its weights in four. Then come the
    offsets, by target, vertex and part.
    """
    count, targets = len(mesh.positions), mesh.morph_targets
    used = [at for at, part in enumerate(_PARTS) for t in targets if getattr(t, part) is not None]
    parts = max(used, default=0) + 1
    start = 4 + (0 if mesh.joints is None else 6 * count)
    size = start + len(targets) * count * parts * 3
    if 4 * size > MAX_STORAGE_BYTES:
        raise ValueError(f"its morph targets take over {MAX_STORAGE_BYTES >> 20} MiB")
    words = np.zeros(size, np.uint32)
    words[:3] = count, start, parts
    if mesh.joints is not None and mesh.weights is not None:
        joints = np.ascontiguousarray(np.where(mesh.weights > 0, mesh.joints, 0), np.uint16)
        weights = np.ascontiguousarray(mesh.weights)
        words[4:start] = np.hstack([joints.view(np.uint32), weights.view(np.uint32)]).ravel()
    offsets = words[start:].view(np.float32).reshape(len(targets), count, parts, 3)
    for own, target in zip(offsets, targets, strict=True):
        for at, part in enumerate(_PARTS):
            has_base = at == 0 or getattr(mesh, part) is not None
            if has_base and (given := getattr(target, part)) is not None:
                own[:, at] = given
    return words


def _joint_boxes(mesh: Mesh) -> Floats:
    if mesh.joints is None or mesh.weights is None:
        return np.zeros((0, 6), np.float32)
    vertices, columns = np.nonzero(mesh.weights)
    joints = mesh.joints[vertices, columns]
    boxes = np.tile(
        np.repeat(np.array([np.inf, -np.inf], np.float32), 3), (int(joints.max()) + 1, 1)
    )
    for axis, values in enumerate(mesh.positions[vertices].T):
        np.minimum.at(boxes[:, axis], joints, values)
        np.maximum.at(boxes[:, axis + 3], joints, values)
    return boxes
