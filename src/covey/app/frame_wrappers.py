"""Frame wrappers, by which plugins and tools run code around each frame of an app."""

import enum
from collections.abc import Callable
from functools import partial
from typing import TypeAlias

RunFrame: TypeAlias = Callable[[float, float | None], None]
"""Runs one frame. It takes the `delta` and the `time` of `App.update`."""
FrameWrapper: TypeAlias = Callable[[RunFrame, float, float | None], None]
"""A function for `App.wrap_frame`. It takes what runs the frame, and the arguments for that."""


class WrapperDepth(enum.IntEnum):
    """The layers of frame wrappers, from the innermost to the outermost."""

    FRAME = enum.auto()
    PAUSING = enum.auto()  # A Timeline is here, and calls what is within only if it is playing.
    UPDATE = enum.auto()


class FrameWrappers:
    def __init__(self, innermost: RunFrame) -> None:
        self.run = self._rest = self._innermost = innermost
        self.all: list[tuple[WrapperDepth, FrameWrapper]] = []

    def add(self, wrapper: FrameWrapper, depth: WrapperDepth) -> None:
        self._chain([*self.all, (depth, wrapper)])

    def remove(self, wrapper: FrameWrapper) -> None:
        self._chain([each for each in self.all if each[1] != wrapper])

    def _chain(self, wrappers: list[tuple[WrapperDepth, FrameWrapper]]) -> None:
        self.all = sorted(wrappers, key=lambda each: each[0])
        outer = [wrapper for depth, wrapper in self.all if depth is WrapperDepth.UPDATE]
        inner = [wrapper for depth, wrapper in self.all if depth is not WrapperDepth.UPDATE]
        self._rest = _wrapped(self._innermost, inner)
        self.run = _wrapped(self._run_rest, outer) if outer else self._rest

    def _run_rest(self, delta: float, time: float | None) -> None:
        """An outer wrapper may just have added a Timeline, which must stop this very frame."""
        self._rest(delta, time)


def _wrapped(run: RunFrame, wrappers: list[FrameWrapper]) -> RunFrame:
    for wrapper in wrappers:
        run = partial(wrapper, run)
    return run
