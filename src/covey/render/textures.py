"""Images on the GPU. Each lasts as long as its Image does."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import numpy as np

from covey.render.gpu import Gpu
from covey.render.image import Image

if TYPE_CHECKING:
    import wgpu

FORMAT = "rgba8unorm-srgb"
"""The format of each Texture."""


class Texture:
    """An sRGB `texture` with its `view`. A target has premultiplied alpha; others have straight."""

    def __init__(self, gpu: Gpu, size: tuple[int, int], *, is_target: bool = False) -> None:
        usage: Any = "TEXTURE_BINDING|" + (
            "RENDER_ATTACHMENT|COPY_SRC" if is_target else "COPY_DST"
        )
        self.size = size
        self.is_target = is_target
        self.texture = gpu.device.create_texture(size=(*size, 1), format=FORMAT, usage=usage)
        self.view: wgpu.GPUTextureView = self.texture.create_view()
        self.gpu = gpu

    def write(self, pixels: np.ndarray, x: int = 0, y: int = 0) -> None:
        """Send RGBA bytes of the shape (height, width, 4), with their top left at x and y."""
        if pixels.dtype != np.uint8 or pixels.shape[2:] != (4,) or not pixels.size:
            raise ValueError(
                "Texture.write takes at least one pixel, as uint8 of the shape (height, width, 4), "
                f"not {pixels.dtype} of the shape {pixels.shape}. Pass Image(pixels).pixels."
            )
        height, width = pixels.shape[:2]
        self.gpu.queue.write_texture(
            {"texture": self.texture, "origin": (x, y, 0)},
            np.ascontiguousarray(pixels),
            {"bytes_per_row": 4 * width},
            (width, height, 1),
        )


class Textures:
    """The Texture of each Image. It is a resource of the render world."""

    def __init__(self, gpu: Gpu) -> None:
        self.revision = 0
        """Rises when an image gets another texture."""
        self._gpu = gpu
        self._of: WeakKeyDictionary[Image, Texture] = WeakKeyDictionary()

    def find(self, image: Image) -> Texture | None:
        """Return the image's texture, or None if it has none."""
        return self._of.get(image)

    def upload(self, image: Image) -> Texture:
        """Return the image's own texture, which is made if it has none."""
        if image not in self._of:
            self._of[image] = Texture(self._gpu, (image.width, image.height))
            self._of[image].write(image.pixels)
        return self._of[image]

    def draw_onto(self, image: Image) -> Texture:
        """Make the image a target, which shows what cameras have drawn and not its pixels."""
        if image not in self._of or not self._of[image].is_target:
            self._of[image] = Texture(self._gpu, (image.width, image.height), is_target=True)
            self.revision += 1
        return self._of[image]
