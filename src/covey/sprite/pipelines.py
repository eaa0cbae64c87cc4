"""The layouts and pipelines that draw quads. Like the device, they are shared by all apps."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from covey.render.drawing import group_layout, per_device, shared_gpu, texture_layout
from covey.sprite.quads import CONSTANTS

if TYPE_CHECKING:
    import wgpu

_OVER = {"src_factor": "one", "dst_factor": "one-minus-src-alpha"}
_INSTANCES = {
    "array_stride": 8,
    "step_mode": "instance",
    "attributes": [{"format": "uint32x2", "offset": 0, "shader_location": 0}],
}


@cache
def wgsl(name: str) -> str:
    return (Path(__file__).parent / f"{name}.wgsl").read_text(encoding="utf-8")


def quads_source() -> str:
    """Return the WGSL that draws quads, whose bindings and functions a shader may use too."""
    constants = [f"const COVEY_{name} = {value}u;\n" for name, value in CONSTANTS.items()]
    return "".join(constants) + wgsl("quads")


@per_device
def view_layout() -> wgpu.GPUBindGroupLayout:
    storage = {"buffer": {"type": "read-only-storage"}, "visibility": "VERTEX"}
    uniform, light_map = {"buffer": {"type": "uniform"}}, {"texture": {}, "visibility": "FRAGMENT"}
    return group_layout("VERTEX|FRAGMENT", uniform, *[storage] * 4, light_map)


@per_device
def _quads_module() -> wgpu.GPUShaderModule:
    return shared_gpu().device.create_shader_module(code=quads_source())


@per_device
def built_in_pipeline(entry_point: str, format: str) -> wgpu.GPURenderPipeline:
    return make_pipeline(_quads_module(), entry_point, format)


def make_pipeline(
    module: wgpu.GPUShaderModule,
    entry_point: str,
    format: str,
    *more: wgpu.GPUBindGroupLayout,
    vertex: tuple[str, dict[str, Any]] = ("covey_vertex", _INSTANCES),
) -> wgpu.GPURenderPipeline:
    """Make a pipeline for triangle strips with premultiplied alpha, as those of quads are.

    Group 0 is the view's, group 1 an atlas page, and `more` follow. `entry_point` is the fragment
    stage's. `vertex` has that stage's entry point, and the layout of its instances.
    """
    device = shared_gpu().device
    target = {"format": format, "blend": {"color": _OVER, "alpha": _OVER}}
    return device.create_render_pipeline(
        layout=device.create_pipeline_layout(
            bind_group_layouts=[view_layout(), texture_layout(), *more]
        ),
        vertex={"module": module, "entry_point": vertex[0], "buffers": [vertex[1]]},
        primitive={"topology": "triangle-strip"},
        fragment={"module": module, "entry_point": entry_point, "targets": [target]},
    )
