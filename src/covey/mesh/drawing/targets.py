"""The textures that a 3D view draws onto."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from covey.mesh.drawing.pipelines import DEPTH, copy_pipeline
from covey.render import View
from covey.render.drawing import FORMAT, bind_group, per_device, shared_gpu, texture_layout

if TYPE_CHECKING:
    import wgpu

_SAMPLED = "RENDER_ATTACHMENT|TEXTURE_BINDING"
_CLEAR_DEPTH = {"depth_load_op": "clear", "depth_clear_value": 0.0}


class MeshTarget:
    """Takes a view's meshes, with depth, and is then laid over its target.

    Each sample is tone-mapped before it is stored. So the edge of something very bright is as
    smooth as any other, and what is unlit keeps its colour.
    """

    def __init__(self, size: tuple[int, int], samples: int) -> None:
        self.size, self.samples = size, samples
        picture = _texture((*size, 1), FORMAT, _SAMPLED).create_view()
        self._group = bind_group(texture_layout(), picture)
        self._color: dict[str, Any] = {"view": picture, "load_op": "clear", "store_op": "store"}
        if samples > 1:
            many = _texture((*size, 1), FORMAT, "RENDER_ATTACHMENT", samples).create_view()
            self._color |= {"view": many, "resolve_target": picture, "store_op": "discard"}
        self._color["clear_value"] = 0, 0, 0, 0
        depth = _texture((*size, 1), DEPTH, "RENDER_ATTACHMENT", samples).create_view()
        self._depth = {"view": depth, "depth_store_op": "discard", **_CLEAR_DEPTH}

    def begin_pass(self, encoder: wgpu.GPUCommandEncoder) -> wgpu.GPURenderPassEncoder:
        return encoder.begin_render_pass(
            color_attachments=[self._color], depth_stencil_attachment=self._depth
        )

    def lay_over(self, view: View) -> None:
        with view.render_pass() as drawing:
            drawing.set_pipeline(copy_pipeline("copy", view.format))
            drawing.set_bind_group(0, self._group)
            drawing.draw(3)


class ShadowMaps:
    """An array of them, which grows."""

    def __init__(self, side: int) -> None:
        self._side = side
        self._layers: list[wgpu.GPUTextureView] = []
        self.view = _array(1, 1)[0]

    def fit(self, count: int) -> None:
        if count > len(self._layers):
            self.view, self._layers = _array(self._side, count)

    def begin_pass(self, encoder: wgpu.GPUCommandEncoder, layer: int) -> wgpu.GPURenderPassEncoder:
        depth = {"view": self._layers[layer], "depth_store_op": "store", **_CLEAR_DEPTH}
        return encoder.begin_render_pass(color_attachments=[], depth_stencil_attachment=depth)


@per_device
def comparer() -> wgpu.GPUSampler:
    device = shared_gpu().device
    return device.create_sampler(mag_filter="linear", min_filter="linear", compare="greater-equal")


def _array(side: int, count: int) -> tuple[wgpu.GPUTextureView, list[wgpu.GPUTextureView]]:
    count += count == 1 or count % 6 == 0  # On OpenGL, those would be a plain texture or a cube.
    texture = _texture((side, side, count), DEPTH, _SAMPLED)
    layers = [
        texture.create_view(dimension="2d", base_array_layer=layer, array_layer_count=1)
        for layer in range(count)
    ]
    return texture.create_view(dimension="2d-array"), layers


def _texture(
    size: tuple[int, int, int], format: str, usage: Any, samples: int = 1
) -> wgpu.GPUTexture:
    device = shared_gpu().device
    return device.create_texture(size=size, format=format, usage=usage, sample_count=samples)
