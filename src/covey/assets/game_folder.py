"""Where the game is, whatever the working directory."""

import inspect
import traceback
from pathlib import Path

from covey import App

__all__ = ["game_folder"]

_ENGINE = Path(__file__).parent.parent
_INSTALLED = {"site-packages", "dist-packages"}


def game_folder() -> Path:
    """Return the folder of the game, for a plugin to call in its `build`.

    That is the folder of the nearest calling file that is neither Covey nor an installed plugin.
    For a REPL, or an app that the command line makes itself, it is the working directory.
    """
    frames = [frame for frame, _ in traceback.walk_stack(inspect.currentframe())]
    adding = [n for n, frame in enumerate(frames) if frame.f_code is App.add_plugins.__code__]
    for depth, frame in enumerate(frames):
        file = frame.f_globals.get("__file__")
        if not isinstance(file, str) or file.startswith("<"):
            break
        path = Path(file)
        if path.is_relative_to(_ENGINE / "cli"):
            break
        is_engine = path.is_relative_to(_ENGINE) and not path.is_relative_to(_ENGINE / "demos")
        is_in_a_plugin = depth < max(adding, default=0)
        if not (is_engine or (is_in_a_plugin and _INSTALLED.intersection(path.parts))):
            return path.resolve().parent
    return Path.cwd()
