"""The GPU's copies of native memory."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from covey.render import Gpu
from covey.render.complaints import Complaints
from covey.sprite._batch import Listing, Mirror
from covey.sprite.pipelines import bind_group, no_light_map, view_layout
from covey.sprite.quads import LOOK

if TYPE_CHECKING:
    import wgpu

VIEW_BYTES = 80
MOST_STORAGE = 128 << 20  # The most that every WebGPU device can bind.
_TOO_MANY = (
    LOOK.itemsize,
    "sprites and shapes can exist, and as many glyphs or gizmos be in view",
)


class Copy:
    def __init__(
        self,
        gpu: Gpu,
        complaints: Complaints,
        mirror: Mirror,
        usage: str = "STORAGE",
        when_full: tuple[int, str] = _TOO_MANY,
    ) -> None:
        """`when_full` has the bytes of one thing, and what to say of their limit."""
        self.buffer: wgpu.GPUBuffer | None = None
        self._gpu = gpu
        self._complaints = complaints
        self._mirror = mirror
        self._when_full = when_full
        self._limit = MOST_STORAGE if usage == "STORAGE" else None
        self._usage: Any = f"{usage}|COPY_DST|COPY_SRC"

    def update(self) -> wgpu.GPUBuffer:
        array, spans = self._mirror.array, self._mirror.take_spans()
        if self._limit is not None and len(array) > self._limit:
            array, given = array[: self._limit], spans
            spans = [(start, min(stop, len(array))) for start, stop in given if start < len(array)]
            if spans != given:
                size, what = self._when_full
                self._complaints.say(
                    f"Only about {self._limit // size:,} {what}. The rest may be drawn wrongly."
                )
        if self.buffer is None or self.buffer.size != len(array):
            self.buffer = self._gpu.device.create_buffer(size=len(array), usage=self._usage)
            spans = [(0, len(array))]
        for start, stop in spans:
            self._gpu.queue.write_buffer(self.buffer, start, array, start, stop - start)
        return self.buffer


class Layer:
    """A listing, with all that its draw calls bind but pages and materials."""

    group: wgpu.GPUBindGroup
    instances: wgpu.GPUBuffer

    def __init__(self, gpu: Gpu, complaints: Complaints) -> None:
        self.listing = Listing()
        self._gpu = gpu
        self._instances = Copy(gpu, complaints, self.listing.instances, "VERTEX")
        self._parts = Copy(gpu, complaints, self.listing.parts)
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
        bound = placements, looks, parts, moving_along, light_map or no_light_map()
        if bound != self._bound:
            self.group = bind_group(view_layout(), self._view, *bound)
            self._bound = bound
