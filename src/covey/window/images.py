"""The images that the desktop draws for the window: its cursor and its icon."""

import logging
import math
from typing import Any

from covey.assets import AssetServer, Handle
from covey.window.window import CursorShape, Window

_LARGEST_SIDE = 256  # Desktops show no larger cursor or icon.
_ICON_SIDES = (16, 32, 48, _LARGEST_SIDE)

_log = logging.getLogger("covey")


class WindowImages:
    """An image is given to glfw when it has loaded, and again when it is reloaded."""

    def __init__(self, glfw: Any, handle: Any, assets: AssetServer | None) -> None:
        self._glfw, self._handle, self._assets = glfw, handle, assets
        self._icon: Any = None
        self._look: object = CursorShape.ARROW
        self._cursor: Any = None
        self._refused: set[int] = set()

    def follow(self, window: Window, units: float) -> None:
        """`units` is how many of glfw's window units make a logical pixel."""
        if (icon := self._image(window.icon, "icon")) is not self._icon:
            self._icon = icon
            sizes = [] if icon is None else _icon_in_sizes(icon)
            self._glfw.set_window_icon(self._handle, len(sizes), sizes)
        if (image := self._image(window.cursor_image, "cursor_image")) is not None:
            # X11 ends the process if the hotspot is outside the image.
            x, y = window.cursor_hotspot
            hotspot = _within(x, image.width), _within(y, image.height)
            if (look := (image, hotspot, units)) != self._look:
                self._show(look, self._glfw.create_cursor(*_scaled_cursor(*look)))
        elif (shape := window.cursor_shape) is not self._look:
            code = getattr(self._glfw, f"{shape.name}_CURSOR")
            self._show(shape, self._glfw.create_standard_cursor(code))

    def close(self) -> None:
        self._show(CursorShape.ARROW, None)

    def _show(self, look: object, cursor: Any) -> None:
        """A shape that the desktop lacks is a null pointer, which stands for the arrow."""
        old, self._look, self._cursor = self._cursor, look, cursor
        self._glfw.set_cursor(self._handle, cursor)
        if old:
            self._glfw.destroy_cursor(old)

    def _image(self, handle: Handle[Any] | None, field: str) -> Any:
        if handle is None or self._assets is None:
            return None
        asset = self._assets.look_up(handle.id)[1]
        if asset is None or hasattr(asset, "pixels"):  # The class Image is in a higher layer.
            return asset
        if handle.id not in self._refused:
            self._refused.add(handle.id)
            kind = type(asset).__name__
            _log.error("Window.%s is %s, a %s. Give it an Image.", field, handle, kind)
        return None


def _within(coordinate: float, side: int) -> int:
    return 0 if math.isnan(coordinate) else int(min(max(coordinate, 0), side - 1))


def _scaled_cursor(image: Any, hotspot: tuple[int, int], units: float) -> tuple[Any, int, int]:
    import PIL.Image  # It is slow to import.

    factor = min(units, _LARGEST_SIDE / max(image.width, image.height))
    width, height = (max(1, round(side * factor)) for side in (image.width, image.height))
    filters = PIL.Image.Resampling
    method = filters.NEAREST if factor.is_integer() else filters.LANCZOS
    picture = PIL.Image.fromarray(image.pixels).resize((width, height), method)
    return picture, _within(hotspot[0] * factor, width), _within(hotspot[1] * factor, height)


def _icon_in_sizes(image: Any) -> list[Any]:
    """Square copies, among which the desktop chooses. None is larger than the image."""
    import PIL.Image

    longest = max(image.width, image.height)
    square = PIL.Image.new("RGBA", (longest, longest))
    corner = (longest - image.width) // 2, (longest - image.height) // 2
    square.paste(PIL.Image.fromarray(image.pixels), corner)
    sides = sorted({min(side, longest) for side in _ICON_SIDES})
    return [square.resize((side, side), PIL.Image.Resampling.LANCZOS) for side in sides]
