"""Keeping the time of the voices together with that of the mixer."""

from time import perf_counter
from typing import NamedTuple

from covey.audio._mixer import Mixer, MixerChannel
from covey.audio.voice import Voice

# All are in seconds.
_TOLERANCE = 0.1  # A device takes its samples in blocks, so the two times never quite agree.
_PATIENCE = 0.25  # with a device that takes nothing
_LONGEST_SKIP = 5.0  # Skipping decodes and mixes, within the frame.


class FrameAdvance(NamedTuple):
    """How far the voices move in one frame."""

    seconds: float
    corrections: dict[int, float]
    """What is added to the positions of some voices, by their places among all."""


class MixerClock:
    """While a device plays, the voices follow it. While none does, the mixer follows the frames."""

    def __init__(self, mixer: Mixer) -> None:
        self.is_rewound = False
        """The voices have gone back, so what was heard since the last frame is not theirs."""
        self._mixer = mixer
        self._last_frame = self._last_fed = perf_counter()
        self._fed = mixer.seconds_fed
        self._block = 0.0  # what the device took last, and needs time to play
        self._unfed = self._skipped = 0.0  # since then
        # For each channel, how much of it its voice takes to be played.
        self._counted: dict[MixerChannel, float] = {}

    def advance(self, voices: list[Voice], seconds: float, is_real_time: bool) -> FrameAdvance:
        """Only a frame whose `seconds` came from the real clock gets any other progress."""
        is_real_time, self.is_rewound = is_real_time and not self.is_rewound, False
        before, self._last_frame = self._last_frame, perf_counter()
        gap = self._last_frame - before
        # A frame's length has a stall one frame late, and even one from before a voice began.
        if is_real_time and abs(gap - seconds) > _TOLERANCE:
            seconds = gap
        has_moved = self._keep_mixer_moving(seconds)
        corrections, counted, self._counted = {}, self._counted, {}
        for place, voice in enumerate(voices):
            if (channel := voice._channel) is None or (played := channel.seconds_played) is None:
                continue
            step = 0.0 if voice._paused else seconds * voice._pitch
            total = counted.get(channel, 0.0) + step if is_real_time else played
            if has_moved and abs(played - total) > _TOLERANCE * voice._pitch:
                corrections[place] = max(played - total, -step)  # It waits, and never goes back.
                total += corrections[place]
            self._counted[channel] = total
        return FrameAdvance(seconds, corrections)

    def _keep_mixer_moving(self, seconds: float) -> bool:
        """Skip what no device takes. False while it is too early to tell whether one will."""
        before, self._fed = self._fed, self._mixer.seconds_fed
        if self._fed > before:
            self._last_fed, self._block = self._last_frame, self._fed - before
            self._unfed = self._skipped = 0.0
            return True
        self._unfed += seconds
        if min(self._unfed, self._last_frame - self._last_fed) <= self._block + _PATIENCE:
            return False
        self._skipped = max(self._skipped, self._unfed - _LONGEST_SKIP)
        self._skipped += self._mixer.skip(max(0.0, self._unfed - self._skipped))
        return True
