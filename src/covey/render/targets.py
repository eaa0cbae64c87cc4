"""What frames are drawn onto, and the texture that stands in for a window."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from covey.render.colors import decoded
from covey.render.gpu import shared_gpu
from covey.render.image import Image
from covey.render.shortcuts import shortcuts
from covey.render.textures import FORMAT, Texture

if TYPE_CHECKING:
    import wgpu


@dataclass(eq=False)
class RenderTarget:
    """What views draw onto. In each frame, the first pass clears it."""

    size: tuple[int, int]
    clear_color: tuple[float, float, float, float]
    view: wgpu.GPUTextureView | None = None
    """That of the window comes after extraction, since getting it waits for the display."""
    format: str = FORMAT
    texture: Texture | None = None
    """Only that of an image, which can be drawn in its turn."""
    is_cleared: bool = False

    def begin_pass(self, encoder: wgpu.GPUCommandEncoder) -> wgpu.GPURenderPassEncoder:
        clear_color, self.is_cleared = None if self.is_cleared else self.clear_color, True
        return shortcuts().begin_pass(encoder, self.view, clear_color)


class Offscreen:
    """Stands in for the window."""

    def __init__(self) -> None:
        self.texture: Texture | None = None

    def acquire(self, target: RenderTarget) -> bool:
        gpu, texture = shared_gpu(), self.texture
        if texture is None or texture.size != target.size or texture.gpu is not gpu:
            texture = self.texture = Texture(gpu, target.size, is_target=True)
        target.view, target.format = texture.view, FORMAT
        return True

    def present(self) -> None:
        """Nobody is looking."""


def read_back(texture: Texture) -> Image:
    """Wait for the GPU, and copy a target's pixels."""
    width, height = texture.size
    layout = {"offset": 0, "bytes_per_row": 4 * width}
    queue = texture.gpu.queue
    data = queue.read_texture({"texture": texture.texture}, layout, (width, height, 1))
    pixels = np.frombuffer(data, np.uint8).reshape(height, width, 4)
    return Image(pixels if pixels[:, :, 3].min() == 255 else _with_straight_alpha(pixels))


def _with_straight_alpha(pixels: np.ndarray) -> np.ndarray:
    alpha = pixels[:, :, 3:] / 255
    light = np.array([decoded(byte / 255) for byte in range(256)])[pixels[:, :, :3]]
    light = np.minimum(light / np.maximum(alpha, 1 / 255), 1.0)
    encoded = np.where(light <= 0.0031308, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055)
    return np.concatenate([encoded, alpha], axis=2)
