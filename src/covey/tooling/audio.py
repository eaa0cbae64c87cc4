"""Gives tools the audio clock. It is not public."""

from covey.audio.clock import FrameAdvance

__all__ = ["FrameAdvance"]
