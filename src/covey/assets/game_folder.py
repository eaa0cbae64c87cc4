"""Where the game is, whatever the working directory."""

import inspect
from pathlib import Path

_ENGINE = Path(__file__).parent.parent


def game_folder() -> Path:
    """The folder of the nearest calling file outside Covey; for a REPL, the working directory."""
    frame = inspect.currentframe()
    while frame is not None:
        file = frame.f_globals.get("__file__")
        if not isinstance(file, str) or file.startswith("<"):
            break
        path = Path(file)
        if not path.is_relative_to(_ENGINE) or path.is_relative_to(_ENGINE / "demos"):
            return path.resolve().parent
        frame = frame.f_back
    return Path.cwd()
