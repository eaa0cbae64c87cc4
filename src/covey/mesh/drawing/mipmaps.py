"""Images as the maps of materials. Each texture lasts as long as its Image does."""

from __future__ import annotations

import enum
from itertools import pairwise
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from covey.mesh.drawing.pipelines import copy_pipeline
from covey.mesh.material import Wrap
from covey.render import Image
from covey.render.drawing import FORMAT, bind_group, per_device, shared_gpu, texture_layout
from covey.sprite import Filter

if TYPE_CHECKING:
    import wgpu

_ADDRESSING = {Wrap.REPEAT: "repeat", Wrap.MIRROR: "mirror-repeat", Wrap.CLAMP: "clamp-to-edge"}


class MapUsage(enum.Enum):
    """What an image's bytes stand for: the texture's format, and how its levels are made."""

    COLOR = FORMAT, "halve"
    SEE_THROUGH = FORMAT, "halve_by_alpha"
    NUMBERS = "rgba8unorm", "halve"


class Mipmaps:
    def __init__(self) -> None:
        self._of: WeakKeyDictionary[Image, dict[MapUsage, wgpu.GPUTextureView]] = (
            WeakKeyDictionary()
        )

    def view(self, image: Image, map_usage: MapUsage) -> wgpu.GPUTextureView:
        views = self._of.setdefault(image, {})
        if map_usage not in views:
            views[map_usage] = _upload(image, *map_usage.value)
        return views[map_usage]


def _upload(image: Image, format: str, halving: str) -> wgpu.GPUTextureView:
    """An sRGB texture is decoded as it is read, so its levels are averaged in linear light."""
    gpu, size = shared_gpu(), (image.width, image.height, 1)
    count = max(size).bit_length()
    usage: Any = "TEXTURE_BINDING|RENDER_ATTACHMENT|COPY_DST"
    texture = gpu.device.create_texture(
        size=size, format=format, usage=usage, mip_level_count=count
    )
    gpu.queue.write_texture(
        {"texture": texture}, image.pixels, {"bytes_per_row": 4 * size[0]}, size
    )
    levels = [texture.create_view(base_mip_level=at, mip_level_count=1) for at in range(count)]
    encoder = gpu.device.create_command_encoder()
    for larger, smaller in pairwise(levels):
        target = {"view": smaller, "load_op": "clear", "store_op": "store", "clear_value": (0,) * 4}
        drawing = encoder.begin_render_pass(color_attachments=[target])
        drawing.set_pipeline(copy_pipeline(halving, format))
        drawing.set_bind_group(0, bind_group(texture_layout(), larger))
        drawing.draw(3)
        drawing.end()
    gpu.queue.submit([encoder.finish()])
    return texture.create_view()


@per_device
def sampler(wrap_u: Wrap, wrap_v: Wrap, filter: Filter, mipmaps: bool) -> wgpu.GPUSampler:
    """With mipmaps, only what is enlarged is NEAREST: in the distance, that would only glitter."""
    device, mode = shared_gpu().device, filter.name.lower()
    # Mesa's software driver blurs all that it filters anisotropically, even when seen head on.
    is_software = device.adapter.info["adapter_type"] == "CPU"
    return device.create_sampler(
        address_mode_u=_ADDRESSING[wrap_u],
        address_mode_v=_ADDRESSING[wrap_v],
        mag_filter=mode,
        min_filter="linear" if mipmaps else mode,
        mipmap_filter="linear" if mipmaps else "nearest",
        lod_max_clamp=32 if mipmaps else 0,
        max_anisotropy=8 if mipmaps and filter is Filter.LINEAR and not is_software else 1,
    )
