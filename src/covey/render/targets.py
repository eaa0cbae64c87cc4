"""What frames are drawn onto: the window, a texture that stands in for it, or an image."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from covey.render.colors import decoded
from covey.render.gpu import DRIVER_ADVICE, Gpu
from covey.render.image import Image
from covey.render.shortcuts import shortcuts
from covey.render.textures import FORMAT, Texture
from covey.window.errors import WindowError
from covey.window.native import NativeWindow

if TYPE_CHECKING:
    import wgpu


@dataclass(eq=False)
class Target:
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

    def __init__(self, gpu: Gpu) -> None:
        self.texture: Texture | None = None
        self._gpu = gpu

    def acquire(self, target: Target) -> bool:
        if self.texture is None or self.texture.size != target.size:
            self.texture = Texture(self._gpu, target.size, is_target=True)
        target.view, target.format = self.texture.view, FORMAT
        return True

    def present(self) -> None:
        """Nobody is looking."""


class Surface:
    """The window, as wgpu sees it."""

    def __init__(self, gpu: Gpu, window: NativeWindow) -> None:
        # On OpenGL, and with a driver that cannot reach the display, wgpu would abort the process.
        if gpu.device.adapter.info["backend_type"].startswith("OpenGL"):
            raise WindowError(f"Only OpenGL was found, which cannot draw here. {DRIVER_ADVICE}")
        self.window = window
        self._gpu = gpu
        self._context: wgpu.GPUCanvasContext | None = None
        self._connect()

    def acquire(self, target: Target) -> bool:
        """False if the window cannot take this frame, as happens while it is being resized."""
        import wgpu

        if self.window.present_info() != self._info:
            self._connect()
        assert self._context is not None
        if self._context.physical_size != target.size:
            self._context.set_physical_size(*target.size)
        try:
            texture = self._context.get_current_texture()
        except wgpu.DrawCancelled:
            return False
        except KeyboardInterrupt:
            # Ctrl-C mostly comes in the wait for the display. wgpu then loses the texture that it
            # has just got, and would abort the process on closing a surface that has one out.
            if self._context._texture is None:
                self._context._present_screen()
            raise
        target.view, target.format = texture.create_view(), self._format
        return True

    def present(self) -> None:
        assert self._context is not None
        if self.window.is_hidden:  # It would be black while the first frame is being drawn.
            self._gpu.device._poll_wait()
            self.window.reveal()
        self._context.present()

    def close(self) -> None:
        """A surface must end before its window does, and a window can have only one."""
        if self._context is not None:
            self._gpu.device._poll_wait()
            self._context._release()
            self._context = None

    def _connect(self) -> None:
        import wgpu

        self.close()
        self._info = self.window.present_info()
        context = self._context = wgpu.gpu.get_canvas_context(self._info)
        try:
            formats = _formats_of(context, self._gpu)
        except RuntimeError:
            formats = []
        usable = [each for each in formats if each.endswith("-srgb")]
        if not usable:
            self.close()
            raise WindowError(
                f"The graphics driver ({self._gpu.device.adapter.summary}) cannot draw to this "
                f"display. {DRIVER_ADVICE}"
            )
        self._format = usable[0]
        context.configure(device=self._gpu.device, format=self._format)


def _formats_of(context: wgpu.GPUCanvasContext, gpu: Gpu) -> list[str]:
    capabilities = context._get_capabilities(gpu.device.adapter)
    # For a surface that the adapter cannot reach, wgpu makes up formats, but no usages.
    return list(capabilities["formats"]) if capabilities["usages"] else []


def read_back(gpu: Gpu, texture: Texture) -> Image:
    """Wait for the GPU, and copy a target's pixels."""
    width, height = texture.size
    layout = {"offset": 0, "bytes_per_row": 4 * width}
    data = gpu.queue.read_texture({"texture": texture.texture}, layout, (width, height, 1))
    pixels = np.frombuffer(data, np.uint8).reshape(height, width, 4)
    return Image(pixels if pixels[:, :, 3].min() == 255 else _with_straight_alpha(pixels))


def _with_straight_alpha(pixels: np.ndarray) -> np.ndarray:
    alpha = pixels[:, :, 3:] / 255
    light = np.array([decoded(byte / 255) for byte in range(256)])[pixels[:, :, :3]]
    light = np.minimum(light / np.maximum(alpha, 1 / 255), 1.0)
    encoded = np.where(light <= 0.0031308, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055)
    return np.concatenate([encoded, alpha], axis=2)
