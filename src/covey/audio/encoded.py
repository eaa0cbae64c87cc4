"""A sound file as the decoder gets it, and the errors that all formats share."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Encoded:
    """A sound file without what its decoder would trip over."""

    format: Literal["WAV", "Vorbis", "MP3", "FLAC"]
    data: bytes
    stated_frames: int = 0
    """The length that its header gives, if any. A decoder plays whatever part it finds."""
    channel_mask: int = 0
    """The speakers that its channels are for, if it says."""


def truncated(format: str, detail: str) -> ValueError:
    return ValueError(
        f"The {format} file is truncated or damaged: {detail}. Copy or export it again."
    )


def unplayable(what: str) -> ValueError:
    return ValueError(f"The file is {what}. Save it as WAV, Ogg Vorbis, MP3 or FLAC.")
