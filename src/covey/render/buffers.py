"""Buffers on the GPU that grow with their contents."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from covey.render.gpu import shared_gpu
from covey.render.reporting import ErrorReporter

if TYPE_CHECKING:
    import wgpu

MAX_STORAGE_BYTES = 128 << 20
"""The size of the largest storage buffer that every WebGPU device can bind."""


class GrowingBuffer:
    """A buffer whose contents are sent whole. `usage` is wgpu's, such as "VERTEX"."""

    buffer: wgpu.GPUBuffer
    """The buffer exists from the first write on."""

    def __init__(self, usage: str) -> None:
        self._usage: Any = f"{usage}|COPY_DST"
        self._size = 0

    def write(self, data: np.ndarray | bytearray) -> bool:
        """Send the data, and return whether `buffer` is a new one, which has to be bound again."""
        gpu, size = shared_gpu(), memoryview(data).nbytes  # type: ignore[arg-type]
        is_new = size > self._size or not self._size
        if is_new:
            self._size = 1 << max(size - 1, 255).bit_length()
            self.buffer = gpu.device.create_buffer(size=self._size, usage=self._usage)
        if size:
            gpu.queue.write_buffer(self.buffer, 0, data)
        return is_new


class StagedBytes(Protocol):
    """Memory that knows which of its bytes have changed. `batching.pxi` has one for Cython."""

    @property
    def array(self) -> np.ndarray:
        """The whole memory, as an array of bytes."""

    def take_spans(self) -> list[tuple[int, int]]:
        """Return the start and the stop of each range that has changed since the last call."""


class GpuCopy:
    """The GPU's copy of StagedBytes, to which only the bytes that have changed are sent.

    It is for vertices, or with a `limit` for storage. That has the bytes of one thing, and the end
    of the sentence "Only about 1,000 ...", which is reported when they do not all fit.
    """

    def __init__(
        self, staged: StagedBytes, errors: ErrorReporter, limit: tuple[int, str] | None = None
    ) -> None:
        self.buffer: wgpu.GPUBuffer | None = None
        self._gpu, self._staged, self._errors, self._limit = shared_gpu(), staged, errors, limit
        self._usage: Any = f"{'STORAGE' if limit else 'VERTEX'}|COPY_DST|COPY_SRC"

    def update(self) -> wgpu.GPUBuffer:
        """Send the changes, and return the buffer, which is a new one if it had to grow."""
        array, spans = self._staged.array, self._staged.take_spans()
        if self._limit and len(array) > MAX_STORAGE_BYTES:
            array, given = array[:MAX_STORAGE_BYTES], spans
            spans = [(start, min(stop, len(array))) for start, stop in given if start < len(array)]
            if spans != given:
                size, what = self._limit
                self._errors.report(
                    f"Only about {len(array) // size:,} {what}. The rest may be drawn wrongly."
                )
        if self.buffer is None or self.buffer.size != len(array):
            self.buffer = self._gpu.device.create_buffer(size=len(array), usage=self._usage)
            spans = [(0, len(array))]
        for start, stop in spans:
            self._gpu.queue.write_buffer(self.buffer, start, array, start, stop - start)
        return self.buffer
