"""What a plugin needs to draw: the device, buffers, textures, caches of assets, and cameras."""

from covey.render.bindings import bind_group, blank_texture, group_layout, texture_layout
from covey.render.buffers import MAX_STORAGE_BYTES, GpuCopy, GrowingBuffer, StagedBytes
from covey.render.colors import linear, linear_array
from covey.render.follow import follow_targets
from covey.render.frame import CameraProjection
from covey.render.gpu import on_any_device, per_device, shared_gpu
from covey.render.image_loader import decode_texture, image_size
from covey.render.projection import Projection2D
from covey.render.render_assets import RenderAssets, StillLoading, Undrawable
from covey.render.reporting import ErrorReporter
from covey.render.textures import FORMAT, Texture, Textures
from covey.render.tracking import layers_and_shift, track_drawn
from covey.render.views import CameraTargets, extract_views, update_cameras

__all__ = [
    "FORMAT",
    "MAX_STORAGE_BYTES",
    "CameraProjection",
    "CameraTargets",
    "ErrorReporter",
    "GpuCopy",
    "GrowingBuffer",
    "Projection2D",
    "RenderAssets",
    "StagedBytes",
    "StillLoading",
    "Texture",
    "Textures",
    "Undrawable",
    "bind_group",
    "blank_texture",
    "decode_texture",
    "extract_views",
    "follow_targets",
    "group_layout",
    "image_size",
    "layers_and_shift",
    "linear",
    "linear_array",
    "on_any_device",
    "per_device",
    "shared_gpu",
    "texture_layout",
    "track_drawn",
    "update_cameras",
]
