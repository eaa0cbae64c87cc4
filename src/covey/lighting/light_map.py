"""The light that falls on each pixel of one view. It takes one draw call."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from covey.lighting.light_arrays import COLUMNS
from covey.lighting.shadows import RAYS
from covey.render import View
from covey.render.drawing import GrowingBuffer, bind_group, group_layout, per_device, shared_gpu

if TYPE_CHECKING:
    import wgpu

_FORMAT = "rgba16float"
_BRIGHTEST = 60_000.0
_ADD = {"src_factor": "one", "dst_factor": "one"}
_LAMPS = {
    "array_stride": 4 * COLUMNS,
    "step_mode": "instance",
    "attributes": [
        {"format": "float32x4", "offset": 16 * number, "shader_location": number}
        for number in range(4)
    ],
}


class LightMap:
    def __init__(self, size: tuple[int, int]) -> None:
        usage: Any = "TEXTURE_BINDING|RENDER_ATTACHMENT"
        self._gpu, self._size = shared_gpu(), size
        texture = self._gpu.device.create_texture(size=(*size, 1), format=_FORMAT, usage=usage)
        self.view = texture.create_view()
        self._lamps = GrowingBuffer("VERTEX")
        self._lens, self._shadows = GrowingBuffer("UNIFORM"), GrowingBuffer("STORAGE")
        self._group: wgpu.GPUBindGroup | None = None

    def fits(self, view: View) -> bool:
        return self._size == view.viewport[2:] and self._gpu is shared_gpu()

    def draw(
        self, view: View, ambient: list[float], lamps: np.ndarray, shadows: np.ndarray
    ) -> None:
        """The lamps' positions count from the view's origin."""
        clear = *(min(part, _BRIGHTEST) for part in ambient), 1.0
        drawing = view.frame.begin_pass(self.view, clear)
        try:
            if len(lamps):
                self._lamps.write(lamps)
                self._lens.write(np.array(view.projection.clip_from_offset(), np.float32))
                if self._shadows.write(shadows) or self._group is None:
                    self._group = bind_group(_layout(), self._lens.buffer, self._shadows.buffer)
                drawing.set_pipeline(_pipeline())
                drawing.set_bind_group(0, self._group)
                drawing.set_vertex_buffer(0, self._lamps.buffer)
                drawing.draw(4, len(lamps))
                view.frame.draw_calls += 1
        finally:
            drawing.end()


@per_device
def _layout() -> wgpu.GPUBindGroupLayout:
    kinds = ({"buffer": {"type": kind}} for kind in ("uniform", "read-only-storage"))
    return group_layout("VERTEX|FRAGMENT", *kinds)


@per_device
def _pipeline() -> wgpu.GPURenderPipeline:
    device = shared_gpu().device
    source = Path(__file__).with_name("lights.wgsl").read_text(encoding="utf-8")
    module = device.create_shader_module(code=f"const RAYS = {RAYS};\n{source}")
    target = {"format": _FORMAT, "blend": {"color": _ADD, "alpha": _ADD}}
    return device.create_render_pipeline(
        layout=device.create_pipeline_layout(bind_group_layouts=[_layout()]),
        vertex={"module": module, "entry_point": "vertex", "buffers": [_LAMPS]},
        primitive={"topology": "triangle-strip"},
        fragment={"module": module, "entry_point": "fragment", "targets": [target]},
    )
