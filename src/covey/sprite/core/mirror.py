"""Growing memory that knows which of its bytes the GPU lacks."""

import cython
import numpy as np
from cython import cast, p_char, size_t
from cython.cimports.libc.stdint import int64_t
from cython.cimports.libc.string import memcmp, memcpy

GAP = cython.declare(int64_t, 32768)  # Sending this much more is cheaper than one more call.
MOST_SPANS = cython.declare(int64_t, 32)


@cython.final
@cython.cclass
class Mirror:
    array = cython.declare(object, visibility="readonly")
    data: p_char
    capacity: int64_t
    spans: list  # finished ones, as (start, stop)
    start: int64_t
    stop: int64_t

    def __cinit__(self):
        self.array, self.spans = np.zeros(0, np.uint8), []
        self.fit(1024)

    def take_spans(self) -> list:
        """The ranges of bytes that have changed since the last call."""
        self.finish_span()
        spans, self.spans = self.spans, []
        return spans

    @cython.cfunc
    def fit(self, size: int64_t) -> p_char:
        """What is added is zero. Pointers into the old memory are void."""
        if size > self.capacity:
            capacity: int64_t = max(size, 2 * self.capacity)
            wider = np.zeros(capacity, np.uint8)
            wider[: self.capacity] = self.array
            self.array, self.capacity = wider, capacity
            self.data = cast(p_char, cast(size_t, wider.ctypes.data))
        return self.data

    @cython.cfunc
    def touch(self, start: int64_t, size: int64_t) -> cython.int:
        if not (self.start < self.stop and self.start <= start <= self.stop + GAP):
            self.finish_span()
            self.start = self.stop = start
        self.stop = max(self.stop, start + size)
        return 0

    @cython.cfunc
    def finish_span(self) -> cython.int:
        if self.start < self.stop:
            self.spans.append((self.start, self.stop))
            self.start = self.stop = 0
            if len(self.spans) > MOST_SPANS:
                self.spans = [(min(self.spans)[0], max([span[1] for span in self.spans]))]
        return 0

    @cython.cfunc
    def write(self, start: int64_t, source: p_char, size: int64_t) -> cython.int:
        """Copy bytes in, and note only the pieces that differ."""
        self.fit(start + size)
        done: int64_t = 0
        while done < size:
            piece: int64_t = min(size - done, 4096)
            if memcmp(self.data + start + done, source + done, piece) != 0:
                memcpy(self.data + start + done, source + done, piece)
                self.touch(start + done, piece)
            done += piece
        return 0
