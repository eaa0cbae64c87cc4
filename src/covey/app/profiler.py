"""The profiler: what ran, on which thread, and for how long."""

import contextlib
import os
from collections.abc import Iterator
from numbers import Real
from typing import Protocol, TypeAlias

from covey.app.recording import Marker, ProfileRecording
from covey.app.trace import report, write_trace
from covey.ecs import mistakes
from covey.ecs._core import Task, ThreadPool, clock, thread_number
from covey.ecs.cloning.cloner import Cloner
from covey.ecs.external import external

_OFF = contextlib.nullcontext()

Span: TypeAlias = tuple[Task, int, bool, int, int]
"""A task, its thread, whether it only helped with another thread's loop, its start and its end."""


class ProfilerListener(Protocol):
    """A protocol for tools that receive every timing, whether or not it is recorded."""

    def add_spans(self, spans: list[Span]) -> None: ...
    def add_marker(self, marker: Marker) -> None: ...
    def end_frame(self, frame: Marker) -> None: ...


@external
class Profiler:
    """A resource that records how long each system takes. It is also `app.profiler`.

    It records nothing until `start()`.
    """

    def __init__(self) -> None:
        self._is_recording = False
        self._is_timing = False  # for a recording, or for a listener
        self._listener: ProfilerListener | None = None
        self._recording = ProfileRecording()
        self._spans: list[Span] = []
        self._thread_pool: ThreadPool | None = None

    def __covey_clone__(self, cloner: Cloner) -> "Profiler":
        return cloner.by_attributes(
            self, _recording=ProfileRecording(), _spans=[], _thread_pool=None
        )

    @property
    def is_recording(self) -> bool:
        """Whether the profiler is recording now."""
        return self._is_recording

    def start(self) -> None:
        """Begin a new recording."""
        self._recording = ProfileRecording()
        self._spans.clear()
        self._set_recording(True)

    def stop(self) -> None:
        """Stop recording, and keep what was recorded for `save` and `report`."""
        self._set_recording(False)

    def marker(self, name: str) -> contextlib.AbstractContextManager[None]:
        """Return a context manager that records the time of its `with` block under a name."""
        return self._marked(str(name)) if self._is_timing else _OFF

    def counter(self, name: str, value: float) -> None:
        """Record the value of a counter, which the trace shows as a graph."""
        if self._is_recording:
            if not isinstance(value, Real):
                raise mistakes.wrong_type(f"The counter {name}", "a number", value)
            self._recording.counters.append((str(name), clock(), float(value)))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the recording in the Chrome trace format, which Perfetto opens.

        If writing fails, a file that was there stays whole.
        """
        write_trace(self._recording, path)

    def report(self) -> str:
        """Return a table of the systems and markers, and the longest chain of waiting systems."""
        return report(self._recording)

    @contextlib.contextmanager
    def _marked(self, name: str) -> Iterator[None]:
        start = clock()
        try:
            yield
        finally:
            marker = Marker(name, thread_number(), start, clock())
            if self._is_keeping():
                self._recording.markers.append(marker)
            if self._listener is not None:
                self._listener.add_marker(marker)

    def _listen(self, listener: ProfilerListener | None) -> None:
        self._listener = listener
        self._set_recording(self._is_recording)

    def _use(self, thread_pool: ThreadPool) -> None:
        self._thread_pool = thread_pool
        self._set_recording(self._is_recording)

    def _set_recording(self, is_recording: bool) -> None:
        self._is_recording = is_recording
        self._is_timing = is_recording or self._listener is not None
        if self._thread_pool is not None:
            self._thread_pool.record_into(self._spans if self._is_timing else None)

    def _end_schedule(self, name: str, start: int) -> None:
        """Spans that began earlier belong to a schedule that ran this one."""
        own = [span for span in self._spans if span[3] >= start]
        self._spans[:] = [span for span in self._spans if span[3] < start]
        if self._is_keeping():
            self._recording.add_schedule(name, start, clock(), own)
        if self._listener is not None:
            self._listener.add_spans(own)

    def _end_frame(self, number: int, start: int) -> None:
        frame = Marker(f"Frame {number}", 0, start, clock())
        if self._is_keeping():
            self._recording.frames.append(frame)
        if self._listener is not None:
            self._listener.end_frame(frame)

    def _is_keeping(self) -> bool:
        """Without a listener, what was timed began during a recording, and so belongs to it."""
        return self._is_recording or self._listener is None
