"""The buffers of one list of quads."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from covey.render import Gpu
from covey.render.drawing import ErrorReporter, GpuCopy, bind_group, blank_texture
from covey.sprite._batch import QuadDrawList
from covey.sprite.pipelines import view_layout
from covey.sprite.quads import QUAD

if TYPE_CHECKING:
    import wgpu

VIEW_BYTES = 80
TOO_MANY = (
    QUAD.itemsize,
    "sprites and shapes can exist, and as many glyphs or gizmos be in view",
)


class QuadBuffers:
    """A draw list, with all that its draw calls bind but pages and materials."""

    group: wgpu.GPUBindGroup
    instances: wgpu.GPUBuffer

    def __init__(self, gpu: Gpu, errors: ErrorReporter) -> None:
        self.draw_list = QuadDrawList()
        self._gpu = gpu
        self._instances = GpuCopy(self.draw_list.instances, errors)
        self._parts = GpuCopy(self.draw_list.parts, errors, TOO_MANY)
        usage: Any = "UNIFORM|COPY_DST"
        self._view = gpu.device.create_buffer(size=VIEW_BYTES, usage=usage)
        self._view_bytes = b""
        self._bound: tuple[object, ...] = ()

    def upload(
        self,
        view: bytes,
        placements: wgpu.GPUBuffer,
        looks: wgpu.GPUBuffer,
        light_map: wgpu.GPUTextureView | None,
        moving_along: wgpu.GPUBuffer,
    ) -> None:
        if view != self._view_bytes:
            self._view_bytes = view
            self._gpu.queue.write_buffer(self._view, 0, view)
        self.instances = self._instances.update()
        parts = self._parts.update()
        bound = placements, looks, parts, moving_along, light_map or blank_texture()
        if bound != self._bound:
            self.group = bind_group(view_layout(), self._view, *bound)
            self._bound = bound
