"""Where the editor's own picture goes: its window, or a texture."""

from typing import Any

import wgpu
from imgui_bundle import imgui
from wgpu.utils.imgui import ImguiWgpuBackend

from covey import World
from covey.input import InputQueue
from covey.render import Gpu, Image
from covey.render.drawing import Texture, shared_gpu
from covey.tooling.rendering import MAX_SIDE, RenderTarget, Surface, read_back, working_gpu
from covey.tooling.window import start_glfw
from covey.window import Window, WindowError
from covey.window.native import NativeWindow

_PLAIN = "rgba8unorm"


class _PlainTexture(Texture):
    """Its bytes are taken as they are, since imgui blends in sRGB and not in light."""

    def __init__(self, gpu: Gpu, size: tuple[int, int], format: Any = _PLAIN) -> None:
        usage: Any = "TEXTURE_BINDING|RENDER_ATTACHMENT|COPY_SRC|COPY_DST"
        self.gpu, self.size = gpu, size
        self.texture = gpu.device.create_texture(size=(*size, 1), format=format, usage=usage)
        self.view = self.texture.create_view()


class Display:
    """All that happens to the window lands in `input`, and so can injected input."""

    def __init__(self, width: float, height: float, scale: float = 1.0) -> None:
        self.window = Window("Covey", width, height, scale)
        self.input = InputQueue()
        self.native: NativeWindow | None = None
        self.gpu = shared_gpu()
        self._surface: Surface | None = None
        self._backend: Any = None
        self._format: Any = _PLAIN
        self._offscreen: Texture | None = None
        self._picture: tuple[Texture, imgui.ImTextureRef] | None = None

    def open_window(self, game: World) -> None:
        """The game's mappings go for its gamepads. Raises WindowError."""
        self.native = NativeWindow(start_glfw(), self.window, self.input, game)
        try:
            self._surface = Surface(self.native, is_srgb=False)
            self.native._show(self.window)
        except WindowError:
            self.close()
            raise

    def close(self) -> None:
        if self._surface is not None:
            self._surface.close()
        if self.native is not None:
            self.native._destroy()
        self.native = self._surface = None

    def begin_frame(self) -> None:
        """Call it before imgui's frame. On a new device, imgui sends its textures again."""
        gpu = working_gpu() if self._surface is None else self._surface.working_gpu()
        if gpu is self.gpu and self._backend is not None:
            return
        self.gpu, self._offscreen, self._picture = gpu, None, None
        for texture in imgui.get_platform_io().textures:
            texture.set_tex_id(0)
            texture.set_status(imgui.ImTextureStatus.destroyed)
        with gpu._ignoring_loss():
            self._format = self._surface.format if self._surface else _PLAIN
            self._backend = ImguiWgpuBackend(gpu.device, self._format)

    @property
    def pixels(self) -> tuple[int, int]:
        window = self.window
        sides = (round(each * window.scale_factor) for each in (window.width, window.height))
        width, height = (
            min(each, MAX_SIDE) for each in (self.native.size if self.native else sides)
        )
        return width, height

    def show(self, source: Texture) -> imgui.ImTextureRef:
        """The game's picture, as imgui takes it. A frame that loses the device is never shown."""
        with self.gpu._ignoring_loss():
            return self._copy(source)
        return imgui.ImTextureRef()

    def present(self) -> None:
        """Draw what imgui has last rendered."""
        with self.gpu._ignoring_loss():
            if self._surface is None:
                self._draw_offscreen()
            elif min(self.pixels) and self._surface.acquire(
                target := RenderTarget(self.pixels, (0, 0, 0, 1))
            ):
                self._draw(target.view)
                self._surface.present()

    def screenshot(self) -> Image:
        image = read_back(self._draw_offscreen())
        return Image(image.pixels[:, :, [2, 1, 0, 3]]) if "bgra" in self._format else image

    def _copy(self, source: Texture) -> imgui.ImTextureRef:
        if self._picture is None or self._picture[0].size != source.size:
            if self._picture is not None:
                self._backend.unregister_texture(self._picture[1])
            copy = _PlainTexture(self.gpu, source.size)
            self._picture = copy, self._backend.register_texture(copy.view)
        encoder = self.gpu.device.create_command_encoder()
        ends: Any = {"texture": source.texture}, {"texture": self._picture[0].texture}
        encoder.copy_texture_to_texture(ends[0], ends[1], (*source.size, 1))
        self.gpu.queue.submit([encoder.finish()])
        return self._picture[1]

    def _draw_offscreen(self) -> Texture:
        if self._offscreen is None or self._offscreen.size != self.pixels:
            self._offscreen = _PlainTexture(self.gpu, self.pixels, self._format)
        self._draw(self._offscreen.view)
        return self._offscreen

    def _draw(self, view: wgpu.GPUTextureView | None) -> None:
        encoder = self.gpu.device.create_command_encoder()
        onto: Any = {"view": view, "clear_value": (0, 0, 0, 1), "load_op": "clear"}
        drawing = encoder.begin_render_pass(color_attachments=[onto | {"store_op": "store"}])
        self._backend.render(imgui.get_draw_data(), drawing)
        drawing.end()
        self.gpu.queue.submit([encoder.finish()])
