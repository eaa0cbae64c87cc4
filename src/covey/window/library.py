"""Loading and starting glfw, and saying why that failed."""

import importlib
import importlib.util
import logging
import os
import sys
import threading
from pathlib import Path
from typing import Any

from covey.window.errors import WindowError

_PACKAGES = "On Debian and Ubuntu: apt install libx11-6 libxcursor1 libxi6 libxrandr2"
_NO_SCREEN = "With no screen, run it under xvfb-run (apt install xvfb xauth), or headless."

_log = logging.getLogger("covey")
_last_problem = [""]


def start_glfw() -> Any:
    """The glfw module, ready for use.

    It is never terminated: a GPU driver may use the connection to the display until it exits.
    """
    needs_display = sys.platform not in ("win32", "darwin")
    displays = {name: os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY")}
    if needs_display and not any(displays.values()):
        raise WindowError(
            "There is no display: neither DISPLAY nor WAYLAND_DISPLAY is set. Start the game "
            f"from a desktop, or set DISPLAY. {_NO_SCREEN}"
        )
    if sys.platform == "darwin" and threading.current_thread() is not threading.main_thread():
        raise WindowError("macOS opens windows only on the main thread. Call app.run() from it.")
    glfw = _import_glfw()
    glfw.set_error_callback(_note_problem)
    if not glfw.init():
        given = ", ".join(f"{name}={value}" for name, value in displays.items() if value)
        advice = (
            f" Check that {given} names a running display, and that its libraries are installed. "
            f"{_PACKAGES}. {_NO_SCREEN}"
        )
        raise WindowError(
            f"The display cannot be opened: {last_problem()}.{advice if needs_display else ''}"
        )
    return glfw


def last_problem() -> str:
    return _last_problem[0] or "glfw gave no reason"


def platform_of(glfw: Any) -> str:
    """The window system, as wgpu names it."""
    if sys.platform in ("win32", "darwin"):
        return "windows" if sys.platform == "win32" else "cocoa"
    if hasattr(glfw, "get_platform"):
        return "wayland" if glfw.get_platform() == glfw.PLATFORM_WAYLAND else "x11"
    return "x11" if hasattr(glfw, "get_x11_window") else "wayland"


def printable(text: str) -> str:
    """glfw takes UTF-8 that ends at a NUL, and a file's name can have lone surrogates."""
    return text.encode(errors="replace").decode().replace("\0", "")


def _note_problem(code: int, description: bytes | str) -> None:
    """In place of glfw's warnings, most of which are about what a platform does not offer."""
    text = description.decode(errors="replace") if isinstance(description, bytes) else description
    _last_problem[0] = text
    _log.debug("glfw: %s", text)


def _import_glfw() -> Any:
    # Left to itself, the package starts a second Python for each library that it finds.
    chosen = os.environ.get("PYGLFW_LIBRARY")
    bundled = None if chosen else _bundled_library()
    if bundled:
        os.environ["PYGLFW_LIBRARY"] = bundled
    try:
        return importlib.import_module("glfw")
    except (ImportError, OSError, AttributeError) as error:
        advice = (
            f"PYGLFW_LIBRARY is {chosen}. Set it to a glfw library, or unset it."
            if chosen
            else f"Install it again: pip install --force-reinstall glfw. {_PACKAGES} libglfw3."
        )
        raise WindowError(f"glfw cannot be loaded: {str(error).rstrip('.')}. {advice}") from None
    finally:
        if bundled:
            del os.environ["PYGLFW_LIBRARY"]


def _bundled_library() -> str | None:
    spec = None if "glfw" in sys.modules else importlib.util.find_spec("glfw")
    if spec is None or spec.origin is None or sys.platform == "win32":
        return None
    # Where both are there, X11 is taken: under Wayland a hidden window can block a game's loop.
    variant = os.environ.get("PYGLFW_LIBRARY_VARIANT", "").lower()
    variant = variant or ("x11" if os.environ.get("DISPLAY") else "wayland")
    name = "libglfw.3.dylib" if sys.platform == "darwin" else f"{variant}/libglfw.so"
    path = Path(spec.origin).parent / name
    return str(path) if path.is_file() else None
