"""Modes."""

import enum

from covey.ecs.external import external


@external
class Mode(enum.Flag):
    """What an app is doing. A system runs in the modes that it names, and by default in PLAY."""

    EDIT = enum.auto()
    PREVIEW = enum.auto()
    PLAY = enum.auto()


EVERY_MODE = Mode.EDIT | Mode.PREVIEW | Mode.PLAY
