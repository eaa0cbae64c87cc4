"""All that the render world has for 3D."""

from __future__ import annotations

from copy import copy
from functools import cache, partial
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from covey import Entity, Query
from covey.assets import AssetServer
from covey.mesh._instances import MeshBatch, PoseBuffer
from covey.mesh.camera import Camera3D
from covey.mesh.components import Mesh3D, MorphWeights, Skin
from covey.mesh.drawing.lights import Lights
from covey.mesh.drawing.materials import GpuStandardMaterials
from covey.mesh.drawing.meshes import GpuMesh, GpuMeshes
from covey.mesh.drawing.pairs import MeshMaterialPairs
from covey.mesh.drawing.views import MeshView, ViewSettings
from covey.mesh.mesh import Floats
from covey.mesh.projection import Projection3D, of_camera
from covey.render import Camera, RenderFrame, View
from covey.render.drawing import ErrorReporter, GpuCopy, Textures
from covey.transform import GlobalTransform

if TYPE_CHECKING:
    import wgpu

CameraRow: TypeAlias = tuple[Entity, Camera, Camera3D, GlobalTransform]
DeformedRow: TypeAlias = tuple[Entity, Mesh3D, Skin | None, MorphWeights | None]

_TOO_MANY = 48, "meshes can exist, and as many joints"


class MeshRenderer:
    """A resource of the render world."""

    def __init__(self, server: AssetServer, textures: Textures) -> None:
        self.errors = errors = ErrorReporter()
        self.batch, self.lights = MeshBatch(), Lights(errors)
        self.pairs = MeshMaterialPairs(
            GpuMeshes(server, errors), GpuStandardMaterials(server, errors, textures)
        )
        self.poses = PoseBuffer(self.batch)
        self.view_states: dict[Entity | None, MeshView] = {}
        self.settings: dict[Entity | None, ViewSettings] = {}
        self.light_count = -1
        self._copies = [
            GpuCopy(staged, errors, _TOO_MANY)
            for staged in (self.batch.placements, self.batch.looks, self.poses.values)
        ]
        self._shared: tuple[wgpu.GPUBuffer, ...] = ()
        self._uploaded_at = -1

    def mark_stale(self) -> None:
        self.batch.is_stale, self.light_count = True, -1
        self.settings = {}

    def read_cameras(self, cameras: Query[CameraRow], frame: RenderFrame) -> None:
        self.settings, frame.custom_projections = {}, {}
        for entity, camera, lens, placed in cameras:
            frame.custom_projections[entity] = partial(
                of_camera, copy(camera), copy(lens), copy(placed)
            )
            samples = 4 if lens.msaa else 1
            self.settings[entity] = ViewSettings(
                camera.layers, lens.exposure, lens.tone_mapping, samples
            )
        self.view_states = {
            key: state for key, state in self.view_states.items() if key in self.settings
        }

    def deform(self, row: DeformedRow) -> None:
        entity, drawn, skin, morph = row
        shape = None if (mesh := drawn.mesh) is None else self.pairs.shapes[mesh.id]
        if shape is None or not shape.is_deformed:
            return
        weights = () if morph is None else morph.weights
        try:
            joints, binds = _joints_of(skin, shape)
            boxes, reaches = shape.joint_boxes, shape.morph_reaches
            if self.poses.add(entity, joints, binds, boxes, weights, reaches):
                self.errors.report(f"A joint of {entity}'s Skin is gone, or has no Transform.")
        except (ValueError, TypeError, OverflowError) as error:
            self.errors.report(f"{entity} is drawn without its Skin and MorphWeights: {error}.")
            self.poses.add(entity, (), _identities(0), shape.joint_boxes, (), shape.morph_reaches)

    def draw(self, view: View) -> None:
        if not isinstance(view.custom_projection, Projection3D):
            return
        if self._uploaded_at != self.batch.revision:
            self._shared = tuple(each.update() for each in self._copies)
            self._uploaded_at = self.batch.revision
        if view.camera not in self.view_states:
            self.view_states[view.camera] = MeshView(
                self.batch, self.pairs, self.lights, self.errors
            )
        self.view_states[view.camera].draw(
            view, view.custom_projection, self.settings[view.camera], self._shared
        )


def _joints_of(skin: Skin | None, shape: GpuMesh) -> tuple[tuple[Entity, ...], Floats]:
    needed = len(shape.joint_boxes)
    if skin is None or not needed or not (joints := skin.joints):
        return (), _identities(0)
    if len(joints) < needed:
        raise ValueError(f"its mesh uses {needed} joints, but its Skin has {len(joints)}")
    if (binds := skin.inverse_binds) is None:
        return joints, _identities(needed)
    if binds.shape[1:] != (4, 4) or len(binds) < needed:
        raise ValueError(f"its inverse_binds have the shape {binds.shape}, not ({needed}, 4, 4)")
    return joints, np.ascontiguousarray(binds, np.float32)


@cache
def _identities(count: int) -> Floats:
    return np.tile(np.identity(4, np.float32), (count, 1, 1))
