"""The least that wgpu needs to draw moving cubes: one upload of a ready buffer, and one draw."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmarks.bare_wgpu import FORMAT
from covey.mesh import Mesh

SHADER = """
@vertex
fn vertex(
    @location(0) corner: vec3f,
    @location(1) translation: vec3f,
    @location(2) x: vec3f,
    @location(3) y: vec3f,
    @location(4) z: vec3f,
) -> @builtin(position) vec4f {
    let point = translation + mat3x3f(x, y, z) * corner;
    return vec4f(point / vec3f(1280.0, 720.0, 2000.0) + vec3f(0.0, 0.0, 0.5), 1.0);
}

@fragment
fn fragment() -> @location(0) vec4f {
    return vec4f(1.0);
}
"""


class BareCubes:
    """An instance is 48 bytes, a position and three axes: what Covey sends for a moving mesh."""

    def __init__(self, device: Any, cube: Mesh, positions: NDArray[np.float32]) -> None:
        self._device, self._index_count = device, len(cube.indices)
        self._instances = np.zeros((positions.shape[1], 12), np.float32)
        self._instances[:, :3], self._instances[:, 3:] = positions.T, np.identity(3).ravel()
        self._buffer = device.create_buffer(size=self._instances.nbytes, usage="VERTEX|COPY_DST")
        self._corners = device.create_buffer_with_data(data=cube.positions, usage="VERTEX")
        self._indices = device.create_buffer_with_data(data=cube.indices, usage="INDEX")
        color, depth = (
            device.create_texture(size=(1280, 720, 1), format=each, usage="RENDER_ATTACHMENT")
            for each in (FORMAT, "depth32float")
        )
        self._color = {"view": color.create_view(), "load_op": "clear", "store_op": "store"}
        self._depth = {"view": depth.create_view(), "depth_clear_value": 1.0}
        self._depth |= {"depth_load_op": "clear", "depth_store_op": "discard"}
        corner, *placement = (
            {"format": "float32x3", "offset": 12 * max(at - 1, 0), "shader_location": at}
            for at in range(5)
        )
        layouts = [
            {"array_stride": 12, "attributes": [corner]},
            {"array_stride": 48, "step_mode": "instance", "attributes": placement},
        ]
        module = device.create_shader_module(code=SHADER)
        testing = {"format": "depth32float", "depth_write_enabled": True, "depth_compare": "less"}
        self._pipeline = device.create_render_pipeline(
            layout="auto",
            vertex={"module": module, "buffers": layouts},
            primitive={"cull_mode": "back"},
            depth_stencil=testing,
            fragment={"module": module, "targets": [{"format": FORMAT}]},
        )

    def frame(self) -> None:
        queue, encoder = self._device.queue, self._device.create_command_encoder()
        queue.write_buffer(self._buffer, 0, self._instances)
        drawing = encoder.begin_render_pass(
            color_attachments=[self._color], depth_stencil_attachment=self._depth
        )
        drawing.set_pipeline(self._pipeline)
        drawing.set_vertex_buffer(0, self._corners)
        drawing.set_vertex_buffer(1, self._buffer)
        drawing.set_index_buffer(self._indices, "uint32")
        drawing.draw_indexed(self._index_count, len(self._instances))
        drawing.end()
        queue.submit([encoder.finish()])
