"""The key that shows the overlay. All else is imported when it is first pressed."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from covey import App
from covey.input import InputQueue, Key
from covey.plugin import RunFrame, resource_slot
from covey.render import RenderPlugin
from covey.tooling.input import Entry, name_of
from covey.tooling.world import mistakes

if TYPE_CHECKING:
    from covey.diagnostics.overlay.overlay import Overlay


@dataclass(frozen=True)
class OverlayPlugin:
    """Shows frame times, the slowest systems and counts over the game.

    `key` shows and hides it, unless it is None. `shown` is how it is at first.
    """

    key: Key | None = Key.F3
    shown: bool = False

    is_unique = True

    def build(self, app: App) -> None:
        """Make the app show the overlay whenever its key is pressed."""
        if not isinstance(self.key, Key | None):
            raise mistakes.wrong_type("OverlayPlugin(key=...)", "a Key or None", self.key)
        app.require_plugin(RenderPlugin)
        if self.key is not None or self.shown:
            app.wrap_frame(_Switch(app, self).around_frame, while_paused=True)


class _Switch:
    """It is no system, so that it leaves the game's world alone, and works while that is paused."""

    def __init__(self, app: App, options: OverlayPlugin) -> None:
        self._app = app
        self._queue = resource_slot(app.world, InputQueue)
        self._press = None if options.key is None else ("press", name_of(options.key))
        self._seen: list[Entry] = []
        self._is_shown = options.shown
        self._overlay: Overlay | None = None

    def around_frame(self, run: RunFrame, delta: float, time: float | None) -> None:
        self.update()
        run(delta, time)

    def update(self) -> None:
        if (queue := self._queue.value) is not None and queue._waiting:
            # While the game is paused, the same entries are still waiting the next time.
            presses = [entry for entry in tuple(queue._waiting) if entry == self._press]
            for press in presses:
                self._is_shown ^= not any(press is seen for seen in self._seen)
            self._seen = presses
        if self._is_shown and self._overlay is None:
            from covey.diagnostics.overlay.overlay import Overlay

            self._overlay = Overlay(self._app)
        if self._overlay is not None:
            self._overlay.begin_update(self._is_shown)
