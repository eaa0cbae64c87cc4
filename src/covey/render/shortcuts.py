"""The three calls to wgpu that every frame makes, with descriptors that are built only once.

wgpu's own methods check and build theirs anew each time, which takes as long as the calls do,
and is much of a frame in which nothing moves. That is why this uses wgpu's internals.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from covey.render.gpu import per_device, shared_gpu

if TYPE_CHECKING:
    import wgpu


class Shortcuts:
    """For the main thread."""

    def __init__(self) -> None:
        from wgpu.backends.wgpu_native import _api

        self._api, self._calls, self._null = _api, _api.libf, _api.ffi.NULL
        self._gpu = shared_gpu()
        self._attachment = _api.ffi.new("WGPURenderPassColorAttachment *")
        self._attachment.storeOp = _api.lib.WGPUStoreOp_Store
        self._attachment.depthSlice = _api.lib.WGPU_DEPTH_SLICE_UNDEFINED
        self._pass = _api.ffi.new("WGPURenderPassDescriptor *")
        self._pass.colorAttachments, self._pass.colorAttachmentCount = self._attachment, 1
        self._commands = _api.ffi.new("WGPUCommandBuffer[1]")
        self._load, self._clear = _api.lib.WGPULoadOp_Load, _api.lib.WGPULoadOp_Clear

    def new_encoder(self) -> wgpu.GPUCommandEncoder:
        device = self._gpu.device
        made = self._calls.wgpuDeviceCreateCommandEncoder(device._internal, self._null)
        return self._api.GPUCommandEncoder("", made, device)

    def begin_pass(
        self, encoder: wgpu.GPUCommandEncoder, view: Any, clear_color: tuple[float, ...] | None
    ) -> wgpu.GPURenderPassEncoder:
        """Without a colour, it draws over what is there."""
        attachment = self._attachment
        attachment.view = view._internal
        attachment.loadOp = self._load if clear_color is None else self._clear
        if clear_color is not None:
            attachment.clearValue = clear_color
        made = self._calls.wgpuCommandEncoderBeginRenderPass(encoder._internal, self._pass)
        return self._api.GPURenderPassEncoder("", made, self._gpu.device)

    def submit(self, encoder: wgpu.GPUCommandEncoder) -> None:
        self._commands[0] = self._calls.wgpuCommandEncoderFinish(encoder._internal, self._null)
        try:
            self._calls.wgpuQueueSubmit(self._gpu.queue._internal, 1, self._commands)
        finally:
            self._calls.wgpuCommandBufferRelease(self._commands[0])


shortcuts = per_device(Shortcuts)
