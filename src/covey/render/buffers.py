"""GPU memory for what is sent anew in each frame."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from covey.render.gpu import shared_gpu

if TYPE_CHECKING:
    import wgpu


class GrowingBuffer:
    buffer: wgpu.GPUBuffer
    """It exists from the first write on."""

    def __init__(self, usage: str) -> None:
        self._usage: Any = f"{usage}|COPY_DST"
        self._size = 0

    def write(self, data: np.ndarray | bytearray) -> bool:
        """Returns whether `buffer` is a new one, which has to be bound again."""
        gpu, size = shared_gpu(), memoryview(data).nbytes  # type: ignore[arg-type]
        is_new = size > self._size or not self._size
        if is_new:
            self._size = 1 << max(size - 1, 255).bit_length()
            self.buffer = gpu.device.create_buffer(size=self._size, usage=self._usage)
        if size:
            gpu.queue.write_buffer(self.buffer, 0, data)
        return is_new
