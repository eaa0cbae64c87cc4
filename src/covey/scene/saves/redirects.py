"""Where `.covey` saves are really read and written, which a recording or a replay takes over."""

import operator
from collections.abc import Callable
from pathlib import Path
from typing import Any
from weakref import WeakSet

from covey import World
from covey.app.frame import FrameRunner
from covey.ecs._core import running_system
from covey.plugin import WorldExtension

_REDIRECTED: WeakSet[World] = WeakSet()


class SaveRedirects(WorldExtension):
    """Take one over through `redirects_of`."""

    def __init__(self) -> None:
        self.to_read: Callable[[Path], Path] = Path
        self.to_write: Callable[[Path], Path] = Path
        """Those two turn the game's path into the one to use."""
        self.header: Callable[[Callable[[], str]], Any] = operator.call
        """It gets what reads a save's header as text, and returns the text to use."""


def redirects_of(world: World) -> SaveRedirects:
    _REDIRECTED.add(world)
    return world.extension(SaveRedirects)


def redirects_under_way() -> SaveRedirects:
    """Those of the game whose code is calling, for a call that is not given the world."""
    found = next(filter(_is_under_way, list(_REDIRECTED)), None)
    return SaveRedirects() if found is None else found.extension(SaveRedirects)


def _is_under_way(world: World) -> bool:
    if (runner := running_system()) is not None:
        return runner.cursor in world._cursors
    frame: FrameRunner | None = world.find_extension(FrameRunner)
    return world._is_setting_up or (frame is not None and frame.is_running)
