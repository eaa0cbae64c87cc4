"""A mesh with a material, which is what one draw call has; and making those calls."""

from __future__ import annotations

from typing import TYPE_CHECKING, TypeAlias

from covey.mesh.drawing.materials import GpuStandardMaterial, GpuStandardMaterials, checkered
from covey.mesh.drawing.meshes import GpuMesh, GpuMeshes, stand_in
from covey.mesh.drawing.pipelines import Features, mesh_pipeline
from covey.mesh.material import AlphaMode

if TYPE_CHECKING:
    import wgpu

Runs: TypeAlias = list[tuple[int, int, int, int]]
Key: TypeAlias = tuple[int, int, bool]


class MeshMaterialPair:
    def __init__(self, shape: GpuMesh, surface: GpuStandardMaterial, is_tinted_clear: bool) -> None:
        material, mode = surface.material, surface.material.alpha_mode
        is_clear = mode is AlphaMode.AUTO and (is_tinted_clear or material.color.a < 1)
        is_masked, is_blended = mode is AlphaMode.MASK, is_clear or mode is AlphaMode.BLEND
        self.shape, self.surface = shape, surface
        self.features = Features(shape.is_deformed, surface.has_maps, is_masked, is_blended)
        self._for_shadows = self.features._replace(has_maps=surface.has_maps and is_masked)
        self._has_back = material.double_sided
        self.pipelines: dict[tuple[int, bool, int], wgpu.GPURenderPipeline] = {}

    def add_pipeline(self, samples: int, culls: bool, is_mirrored: int) -> wgpu.GPURenderPipeline:
        features = self.features if samples else self._for_shadows
        drops_backs = culls and not self._has_back
        is_reversed = bool(is_mirrored and (samples or drops_backs))
        made = mesh_pipeline(features, self.shape.topology, drops_backs, is_reversed, samples)
        self.pipelines[samples, culls, is_mirrored] = made
        return made


class MeshMaterialPairs(dict[Key, object]):
    """What `MeshBatch.sync` asks for."""

    def __init__(self, shapes: GpuMeshes, surfaces: GpuStandardMaterials) -> None:
        self.shapes, self.surfaces = shapes, surfaces
        self._numbered: list[MeshMaterialPair] = []

    def drop_outdated(self) -> bool:
        """Returns whether any was, in which case the pairs are numbered anew."""
        is_any = self.shapes.drop_outdated() | self.surfaces.drop_outdated()
        if is_any:
            self.clear()
            self._numbered.clear()
        return is_any

    def __missing__(self, key: Key) -> object:
        shape, surface = self.shapes[key[0]], self.surfaces[key[1]]
        found = None
        if shape is not None and surface is not None:
            pair = MeshMaterialPair(shape, checkered() if shape is stand_in() else surface, key[2])
            is_lit = shape.is_lit and not pair.surface.material.unlit
            found = len(self._numbered), pair.features.is_blended, is_lit, shape.box
            self._numbered.append(pair)
        self[key] = found
        return found

    def draw(
        self, drawing: wgpu.GPURenderPassEncoder, runs: Runs, samples: int, culls: bool = True
    ) -> None:
        """With no `samples`, it draws a shadow map. Only what differs from the last is bound."""
        last_pipeline = last_surface = last_shape = last_group = None
        for number, is_mirrored, first, count in runs:
            pair = self._numbered[number]
            shape, surface = pair.shape, pair.surface
            pipeline = pair.pipelines.get((samples, culls, is_mirrored))
            pipeline = pipeline or pair.add_pipeline(samples, culls, is_mirrored)
            if pipeline is not last_pipeline:
                drawing.set_pipeline(last_pipeline := pipeline)
            is_read = samples or pair.features.is_masked or last_surface is None
            if is_read and surface is not last_surface:
                drawing.set_bind_group(1, (last_surface := surface).group)
            if shape is not last_shape:
                drawing.set_vertex_buffer(0, (last_shape := shape).vertices)
                drawing.set_index_buffer(shape.indices, "uint32")
                if shape.group is not last_group:
                    drawing.set_bind_group(2, last_group := shape.group)
            drawing.draw_indexed(shape.index_count, count, 0, 0, first)
