from typing import Protocol, Self, final, type_check_only

import numpy as np
from numpy.typing import NDArray

@type_check_only
class Stream(Protocol):
    gains: NDArray[np.float32] | None
    """The left and the right gain of each channel, if the decoder gives more than two."""
    def addresses(self) -> tuple[int, int, int]:
        """Of a miniaudio decoder that gives float32, and of the functions that read and seek."""

@final
class Lock: ...

@final
class MixerChannel:
    is_spare: bool
    """Whether it may be cut off when the mixer is full."""
    def __init__(
        self,
        lock: Lock,
        output_rate: float,
        source_rate: float,
        width: int,
        source: NDArray[np.float32] | Stream,
    ) -> None: ...
    @property
    def has_started(self) -> bool: ...
    @property
    def seconds_played(self) -> float | None:
        """How much of its source has been mixed, with all rounds of a loop. None once it ended."""
    def adjust(self, gain: float, pan: float, pitch: float, looping: bool, paused: bool) -> None:
        """`gain` multiplies the volume that `fade` sets."""
    def fade(self, volume: float, seconds: float) -> None: ...
    def stop(self, seconds: float) -> None: ...

@final
class Mixer:
    def __new__(cls, rate: float, capacity: int) -> Self: ...
    def __len__(self) -> int: ...
    @property
    def seconds_fed(self) -> float:
        """How much `mix` and the device's callback have given out."""
    def channel(
        self, source: NDArray[np.float32] | Stream, rate: float, width: int
    ) -> MixerChannel:
        """A channel that is not heard until `update` starts it. `width` is 1 or 2 channels."""
    def update(self, starting: list[MixerChannel]) -> None:
        """Let go of finished channels, and start these on one frame."""
    def mix(self, frames: int) -> NDArray[np.float32]:
        """The next frames, as rows of left and right within -1 to 1."""
    def skip(self, seconds: float) -> float:
        """Move all channels on unheard. Returns the seconds, rounded to whole frames."""
    def device_callback(self, offset: int) -> tuple[int, int]:
        """A miniaudio data callback and its user data, which a device keeps at `offset`."""

def silent_handler() -> int:
    """The address of a C function that ignores its arguments."""
