"""The modes of an app, which decide which systems run."""

import enum

from covey.ecs.external import external


@external
class Mode(enum.Flag):
    """The mode of an app. A system runs in the modes that it names, and by default in PLAY."""

    EDIT = enum.auto()
    PREVIEW = enum.auto()
    PLAY = enum.auto()


EVERY_MODE = Mode.EDIT | Mode.PREVIEW | Mode.PLAY
"""All the modes together, for a system that must always run: `modes=EVERY_MODE`."""
