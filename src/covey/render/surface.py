"""The window, as wgpu sees it.

It uses wgpu's internals where the public calls are not safe. `present` releases the texture even if
presenting has lost the device, which aborts. `get_preferred_format` makes up a format for a window
that the adapter cannot reach. `on_submitted_work_done` polls on a thread that no error can leave.
And only the collector would release a surface, perhaps after its window has gone.
"""

from __future__ import annotations

import contextlib
from typing import TYPE_CHECKING, Any

from covey.render.gpu import DRIVER_ADVICE, Gpu, GpuError, working_gpu
from covey.render.targets import RenderTarget
from covey.window import WindowError
from covey.window.native import NativeWindow
from covey.window.pacing import UNSEEN_RATE, Pacer

if TYPE_CHECKING:
    import wgpu


class Surface:
    """Making one replaces the shared device, if only another can draw to the window."""

    def __init__(self, window: NativeWindow, *, is_srgb: bool = True) -> None:
        """Raises WindowError. Without `is_srgb`, what is drawn is shown with no conversion."""
        self.window = window
        self.format = ""
        self.is_occluded = False
        """Whether the window has refused the last frame."""
        self._is_srgb = is_srgb
        self._gpu: Gpu | None = None
        self._context: Any = None
        self._info: dict[str, Any] = {}
        self._pacer = Pacer()
        try:
            self.working_gpu()
        except GpuError as error:
            raise WindowError(str(error)) from None

    def working_gpu(self) -> Gpu:
        """The device that draws to the window, which is a new one if the last was lost."""
        if self._gpu is None or self._gpu.is_lost():
            self.close()
            try:
                self._gpu = working_gpu(self._check_adapter)
            except GpuError:
                self.close()
                raise
            with self._gpu._ignoring_loss():
                self._configure(self._gpu)
        return self._gpu

    def acquire(self, target: RenderTarget) -> bool:
        """False if the window cannot take this frame, as when it is covered or being resized.

        Then it waits, in place of the display.
        """
        import wgpu

        if self._gpu is None or self._gpu.is_lost():
            return False
        if self.window.present_info() != self._info:
            self._disconnect()
            self._configure(self._gpu)
        if self._context.physical_size != target.size:
            self._drop_texture()
            self._context.set_physical_size(*target.size)
        try:
            texture = self._context.get_current_texture()
        except wgpu.DrawCancelled:
            self.is_occluded = True
            self._pacer.wait(UNSEEN_RATE)
            return False
        except KeyboardInterrupt:
            # Ctrl-C mostly comes in the wait for the display. wgpu then loses the texture that it
            # has just got, and would abort the process on closing a surface that has one out.
            if self._context._texture is None:
                self._context._present_screen()
            raise
        target.view, target.format, self.is_occluded = texture.create_view(), self.format, False
        return True

    def present(self) -> None:
        if self._gpu is None or self._gpu.is_lost():
            return
        if self.window.is_hidden:  # It would be black while the first frame is being drawn.
            self._gpu.device._poll_wait()
            self.window.reveal()
        try:
            self._context._present_screen()
            self._drop_texture()
        except KeyboardInterrupt:  # wgpu would give the next frame the texture that it has shown.
            self._drop_texture()
            raise

    def close(self) -> None:
        """A surface must end before its window does, and a window can have only one."""
        self._disconnect()
        self._gpu = None

    def _check_adapter(self, adapter: wgpu.GPUAdapter) -> None:
        # On OpenGL, and with a driver that cannot reach the display, wgpu would abort the process.
        if adapter.info["backend_type"].startswith("OpenGL"):
            raise GpuError(f"Only OpenGL was found, which cannot draw here. {DRIVER_ADVICE}")
        if not self._formats_of(adapter):
            raise GpuError(
                f"The graphics driver ({adapter.summary}) cannot draw to this display. "
                f"{DRIVER_ADVICE}"
            )

    def _formats_of(self, adapter: wgpu.GPUAdapter) -> list[str]:
        import wgpu

        if self._context is None:
            self._info = self.window.present_info()
            self._context = wgpu.gpu.get_canvas_context(self._info)
        try:
            capabilities = self._context._get_capabilities_screen(adapter)
        except RuntimeError:
            return []
        # For a surface that the adapter cannot reach, wgpu makes up formats, but no usages.
        formats = capabilities["formats"] if capabilities["usages"] else []
        return [each for each in formats if each.endswith("-srgb")]

    def _configure(self, gpu: Gpu) -> None:
        format = self._formats_of(gpu.device.adapter)[0]
        self.format = format if self._is_srgb else format.removesuffix("-srgb")
        self._context.configure(device=gpu.device, format=self.format)

    def _disconnect(self) -> None:
        if self._context is None:
            return
        if self._gpu is not None:
            with contextlib.suppress(GpuError):
                self._gpu.device._poll_wait()
        self._drop_texture()
        self._context._release()
        self._context = None

    def _drop_texture(self) -> None:
        """wgpu aborts on releasing a texture that a lost device has not presented."""
        texture = self._context._texture
        if texture is not None and self._gpu is not None and self._gpu.is_lost():
            texture.destroy()
            texture._internal = None
        self._context._drop_texture()
