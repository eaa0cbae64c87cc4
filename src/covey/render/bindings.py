"""Bind groups and their layouts, on the shared device."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from covey.render.gpu import per_device, shared_gpu
from covey.render.textures import Texture

if TYPE_CHECKING:
    import wgpu


def group_layout(stages: Any, *bindings: dict[str, Any]) -> wgpu.GPUBindGroupLayout:
    """Make a layout from wgpu's entries, numbered in order, for stages such as "VERTEX"."""
    entries = [{"binding": n, "visibility": stages, **each} for n, each in enumerate(bindings)]
    return shared_gpu().device.create_bind_group_layout(entries=entries)


def bind_group(layout: wgpu.GPUBindGroupLayout, *resources: Any) -> wgpu.GPUBindGroup:
    """Make a bind group of buffers, texture views and samplers, numbered in order."""
    if any(getattr(each, "size", None) == 0 for each in resources):  # wgpu would abort the process.
        raise ValueError("An empty buffer cannot be bound. Give it a size, or use a GrowingBuffer.")
    entries = [{"binding": n, "resource": each} for n, each in enumerate(resources)]
    return shared_gpu().device.create_bind_group(layout=layout, entries=entries)


@per_device
def texture_layout() -> wgpu.GPUBindGroupLayout:
    """Return the layout of a group that has one texture, for the fragment stage."""
    return group_layout("FRAGMENT", {"texture": {}})


@per_device
def blank_texture() -> wgpu.GPUTextureView:
    """Return a texture of one clear pixel, for a binding that the shader does not read."""
    return Texture(shared_gpu(), (1, 1)).view
