"""Where `.covey` saves are really read and written, which a recording or a replay takes over."""

from collections.abc import Callable
from pathlib import Path


class Detours:
    """Reach it by `world._extension(Detours)`. Each turns the game's path into the one to use."""

    def __init__(self) -> None:
        self.to_read: Callable[[Path], Path] = Path
        self.to_write: Callable[[Path], Path] = Path
