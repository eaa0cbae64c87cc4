"""The Sound asset, and its loader."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from covey.audio.containers import examine
from covey.audio.decoder import SoundDecoder
from covey.audio.encoded import Encoded, truncated

LONGEST_DECODED = 10.0
"""Seconds. A longer file is streamed."""
_HIGHEST_RATE = 768_000
_PIECE = 1 << 17  # frames; after each piece the loading thread has to wait for the GIL


class Sound:
    """Something to play: a loaded file, or samples made in code.

    `samples` are numbers from -1 to 1, or int16. They have the shape `(frames,)` for mono or
    `(frames, 2)` for stereo, and are copied. `rate` is how many frames make a second.
    """

    __slots__ = ("__weakref__", "_channels", "_content", "_frames", "_rate")

    def __init__(self, samples: ArrayLike, rate: int = 44100) -> None:
        is_number = isinstance(rate, (int, float, np.number))
        if not (is_number and 1 <= rate <= _HIGHEST_RATE and rate == int(rate)):
            raise ValueError(
                f"A sound's rate is a whole number of frames a second, from 1 to "
                f"{_HIGHEST_RATE:,}, not {rate!r}."
            )
        frames = _as_frames(samples)
        self._content: NDArray[np.float32] | Encoded = frames
        self._rate = int(rate)
        self._frames: int = frames.shape[0]
        self._channels: int = frames.shape[1]

    @property
    def rate(self) -> int:
        """The sample rate, in frames a second."""
        return self._rate

    @property
    def channels(self) -> int:
        """The number of channels, which is 1 or 2. A file that has more is mixed down."""
        return self._channels

    @property
    def duration(self) -> float:
        """The length of the sound in seconds."""
        return self._frames / self._rate

    @property
    def samples(self) -> NDArray[np.float32] | None:
        """The read-only samples, with a row for each frame, or None if the sound is streamed."""
        return None if isinstance(self._content, Encoded) else self._content

    def __repr__(self) -> str:
        layout = "mono" if self._channels == 1 else "stereo"
        streamed = ", streamed" if self.samples is None else ""
        return f"<Sound of {self.duration:.2f} s, {layout}, {self._rate} Hz{streamed}>"

    @classmethod
    def _of_file(cls, data: bytes) -> Self:
        """All of it is decoded once, since no header can be trusted for its length or health."""
        encoded = examine(data)
        decoder = SoundDecoder(encoded)
        most_kept = LONGEST_DECODED * min(decoder.rate, _HIGHEST_RATE)
        pieces: list[NDArray[np.float32]] = []
        frames = 0
        while len(piece := decoder.read(_PIECE)):
            if not np.isfinite(piece).all():
                raise ValueError("The file has samples that are NaN or infinite. Export it again.")
            frames += len(piece)
            if frames <= most_kept or not pieces:
                pieces.append(piece)
        _check_length(encoded, frames, decoder.rate)
        if not frames:
            raise ValueError(f"The {encoded.format} file has no samples in it.")
        if frames <= most_kept:
            return cls(np.concatenate(pieces), decoder.rate)
        sound = cls(pieces[0], decoder.rate)
        sound._content, sound._frames = encoded, frames
        return sound

    def _open(self) -> NDArray[np.float32] | SoundDecoder:
        """What one channel of the mixer reads from."""
        return SoundDecoder(self._content) if isinstance(self._content, Encoded) else self._content


class SoundLoader:
    kind = Sound
    # Opus is claimed so that it is refused by name.
    extensions: tuple[str, ...] = ("wav", "wave", "ogg", "oga", "mp3", "flac", "opus")

    def load(self, data: bytes, context: object) -> Sound:
        return Sound._of_file(data)


def _check_length(encoded: Encoded, frames: int, rate: int) -> None:
    """Programs miscount by a few samples or a block. A file that lacks more has been cut off."""
    stated = encoded.stated_frames
    miscount = 1152 if encoded.format == "MP3" else 64
    if stated - frames > max(miscount, min(rate / 10, stated / 20)) or (stated and not frames):
        raise truncated(encoded.format, f"it has {frames:,} of {stated:,} frames")


def _as_frames(samples: ArrayLike) -> NDArray[np.float32]:
    given = np.asarray(samples)
    if given.dtype.kind not in "fiu":
        raise TypeError(
            f"Sound takes an array of numbers, not {type(samples).__name__} ({given.dtype}). "
            "To play a file, load it with the AssetServer."
        )
    if given.ndim == 0 or given.shape[1:] not in ((), (1,), (2,)) or not given.size:
        raise ValueError(
            "A sound's samples have the shape (frames,) or (frames, 2), with at least one frame, "
            f"not {given.shape}. For stereo, write np.column_stack([left, right])."
        )
    with np.errstate(over="ignore"):
        frames = np.array(given, np.float32, order="C").reshape(len(given), -1)
    if given.dtype.type is np.int16:
        frames /= 32768
    elif given.dtype.kind != "f" and np.abs(frames).max() > 1:
        raise ValueError(
            f"A sound's samples are from -1 to 1, or int16, but these {given.dtype} go from "
            f"{given.min()} to {given.max()}. Scale them."
        )
    if not np.isfinite(frames).all():
        frame = np.flatnonzero(~np.isfinite(frames).all(axis=1))[0]
        raise ValueError(f"A sound's samples must be finite, but frame {frame} is {given[frame]}.")
    frames.flags.writeable = False
    return frames
