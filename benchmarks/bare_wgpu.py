"""The least that wgpu needs to draw moving quads: one upload of a ready buffer, and one draw."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

SHADER = """
@vertex
fn vertex(
    @builtin(vertex_index) corner: u32, @location(0) position: vec2f, @location(1) axes: vec4f
) -> @builtin(position) vec4f {
    let unit = vec2f(f32(corner & 1u), f32(corner >> 1u)) - 0.5;
    return vec4f((position + mat2x2f(axes.xy, axes.zw) * unit) / vec2f(640.0, 360.0), 0.0, 1.0);
}

@fragment
fn fragment() -> @location(0) vec4f {
    return vec4f(1.0);
}
"""
FORMAT = "rgba8unorm-srgb"


class BareQuads:
    """An instance is 24 bytes, a position and two axes: what Covey sends for a moving sprite."""

    def __init__(self, device: Any, positions: NDArray[np.float32], side: int) -> None:
        self._device = device
        self._instances = np.zeros((positions.shape[1], 6), np.float32)
        self._instances[:, :2], self._instances[:, 2:] = positions.T, (side, 0, 0, side)
        self._buffer = device.create_buffer(size=self._instances.nbytes, usage="VERTEX|COPY_DST")
        target = device.create_texture(
            size=(1280, 720, 1), format=FORMAT, usage="RENDER_ATTACHMENT"
        )
        self._attachment = {"view": target.create_view(), "load_op": "clear", "store_op": "store"}
        attributes = [
            {"format": "float32x2", "offset": 0, "shader_location": 0},
            {"format": "float32x4", "offset": 8, "shader_location": 1},
        ]
        layout = {"array_stride": 24, "step_mode": "instance", "attributes": attributes}
        module = device.create_shader_module(code=SHADER)
        self._pipeline = device.create_render_pipeline(
            layout="auto",
            vertex={"module": module, "buffers": [layout]},
            primitive={"topology": "triangle-strip"},
            fragment={"module": module, "targets": [{"format": FORMAT}]},
        )

    def frame(self) -> None:
        queue, encoder = self._device.queue, self._device.create_command_encoder()
        queue.write_buffer(self._buffer, 0, self._instances)
        drawing = encoder.begin_render_pass(color_attachments=[self._attachment])
        drawing.set_pipeline(self._pipeline)
        drawing.set_vertex_buffer(0, self._buffer)
        drawing.draw(4, len(self._instances))
        drawing.end()
        queue.submit([encoder.finish()])
