"""The layouts and pipelines of 3D. Each is made when it is first needed, and all apps share it."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from covey.mesh.drawing import limits
from covey.mesh.material import MAPS
from covey.mesh.mesh import Topology
from covey.render.drawing import FORMAT, group_layout, per_device, shared_gpu, texture_layout

if TYPE_CHECKING:
    import wgpu

DEPTH = "depth32float"
VERTEX = np.dtype(
    [
        ("position", "f4", 3),
        ("normal", "i2", 4),
        ("tangent", "i2", 4),
        ("uvs", "f4", 4),
        ("color", "f2", 4),
    ]
)
_FORMATS = ("float32x3", "snorm16x4", "snorm16x4", "float32x4", "float16x4")
_TOPOLOGIES = {
    Topology.TRIANGLES: "triangle-list",
    Topology.LINES: "line-list",
    Topology.POINTS: "point-list",
}
_OVER = {"src_factor": "one", "dst_factor": "one-minus-src-alpha"}
_STORAGE = {"buffer": {"type": "read-only-storage"}, "visibility": "VERTEX"}
_UNIFORM = {"buffer": {"type": "uniform"}}


class Features(NamedTuple):
    """The constants that a shader is built with."""

    is_deformed: bool
    has_maps: bool
    is_masked: bool
    is_blended: bool


@per_device
def view_layout() -> wgpu.GPUBindGroupLayout:
    return group_layout("VERTEX|FRAGMENT", _UNIFORM, *[_STORAGE] * 3)


@per_device
def material_layout() -> wgpu.GPUBindGroupLayout:
    each: list[dict[str, Any]] = [{"texture": {}}, {"sampler": {}}]
    return group_layout("FRAGMENT", _UNIFORM, *each * len(MAPS))


@per_device
def deformation_layout() -> wgpu.GPUBindGroupLayout:
    return group_layout("VERTEX", _STORAGE)


@per_device
def shadows_layout() -> wgpu.GPUBindGroupLayout:
    maps = {"texture": {"sample_type": "depth", "view_dimension": "2d-array"}}
    return group_layout("FRAGMENT", maps, maps, {"sampler": {"type": "comparison"}})


@per_device
def mesh_pipeline(
    features: Features, topology: Topology, culls: bool, is_mirrored: bool, samples: int
) -> wgpu.GPURenderPipeline:
    """With no `samples`, it is for a shadow map."""
    device, module = shared_gpu().device, _mesh_module(features)
    layouts = [view_layout(), material_layout(), deformation_layout()]
    fragment: dict[str, Any] | None = None
    if samples:
        layouts.append(shadows_layout())
        target = _target(FORMAT, features.is_blended)
        fragment = {"module": module, "entry_point": "shade", "targets": [target]}
    elif features.is_masked:
        fragment = {"module": module, "entry_point": "cut_out", "targets": []}
    entry_point = "for_camera" if samples else "for_shadow"
    return device.create_render_pipeline(
        layout=device.create_pipeline_layout(bind_group_layouts=layouts),
        vertex={"module": module, "entry_point": entry_point, "buffers": _vertex_buffers()},
        primitive={
            "topology": _TOPOLOGIES[topology],
            "front_face": "cw" if is_mirrored else "ccw",
            "cull_mode": "back" if culls else "none",
        },
        depth_stencil={
            "format": DEPTH,
            "depth_write_enabled": not features.is_blended,
            "depth_compare": "greater-equal",
        },
        multisample={"count": samples or 1},
        fragment=fragment,
    )


@per_device
def copy_pipeline(entry_point: str, format: str) -> wgpu.GPURenderPipeline:
    device, module = shared_gpu().device, _copies_module()
    target = _target(format, entry_point == "copy")
    return device.create_render_pipeline(
        layout=device.create_pipeline_layout(bind_group_layouts=[texture_layout()]),
        vertex={"module": module, "entry_point": "cover"},
        fragment={"module": module, "entry_point": entry_point, "targets": [target]},
    )


def _target(format: str, blends: bool) -> dict[str, Any]:
    return {"format": format, "blend": {"color": _OVER, "alpha": _OVER} if blends else None}


def _vertex_buffers() -> list[dict[str, Any]]:
    assert VERTEX.fields is not None
    attributes = [
        {"format": _FORMATS[number], "offset": field[1], "shader_location": number}
        for number, field in enumerate(VERTEX.fields.values())
    ]
    instance = {"format": "uint32", "offset": 0, "shader_location": len(attributes)}
    return [
        {"array_stride": VERTEX.itemsize, "attributes": attributes},
        {"array_stride": 4, "step_mode": "instance", "attributes": [instance]},
    ]


def _wgsl(*names: str) -> str:
    return "".join(Path(__file__).with_name(f"{name}.wgsl").read_text("utf-8") for name in names)


@per_device
def _copies_module() -> wgpu.GPUShaderModule:
    return shared_gpu().device.create_shader_module(code=_wgsl("copies"))


@per_device
def _mesh_module(features: Features) -> wgpu.GPUShaderModule:
    constants = {name.upper(): str(value).lower() for name, value in features._asdict().items()}
    for name in ("MOST_LIGHTS", "MOST_MAPS", "SUN_SIDE", "LAMP_SIDE"):
        constants[name] = getattr(limits, name)
    heading = "".join(f"const {name} = {value};\n" for name, value in constants.items())
    source = heading + _wgsl("vertices", "lighting", "surfaces")
    return shared_gpu().device.create_shader_module(code=source)
