"""Runners that replay at the recorded pace, in a window or without."""

import copy

from covey import App
from covey.plugin.frames import LONGEST_FRAME
from covey.replay.replayer import Replayer
from covey.tooling.window import Interrupts, close_window, open_window
from covey.window import Window
from covey.window.native import NativeWindow
from covey.window.pacing import Pacer

_SHORTEST_FRAME = 1e-6


def run_paced(replayer: Replayer, app: App) -> None:
    pacer = Pacer()
    while replayer.coming is not None:
        pacer.wait(_rate(replayer.coming.delta))
        app.update()


def open_for_replay(app: App) -> None:
    """It neither fills the screen nor captures the cursor, so the close button is in reach."""
    window = app.world.resource(Window)
    wanted = window.fullscreen, window.cursor_captured
    window.fullscreen = window.cursor_captured = False
    try:
        open_window(app)
    finally:
        window.fullscreen, window.cursor_captured = wanted


def run_shown(replayer: Replayer, app: App) -> None:
    """The real window follows the recorded one. All that it has to say is when to stop."""
    pacer, follower = Pacer(), _Follower(replayer, app)

    def frame_while_dragged() -> None:
        if replayer.coming is not None and not replayer.queue.heard_close:
            pacer.wait(_rate(replayer.coming.delta))
            app.update()
            replayer.queue.heard_close = False

    try:
        with Interrupts() as interrupts:
            while replayer.coming is not None:
                pacer.wait(_rate(replayer.coming.delta))
                replayer.queue.heard_close = False  # The game's own requests are in the recording.
                interrupts.held_back(follower.native._poll, False, frame_while_dragged)
                if replayer.queue.heard_close or replayer.coming is None:
                    break
                app.update()
                interrupts.held_back(follower.follow)
    finally:
        close_window(app)


class _Follower:
    def __init__(self, replayer: Replayer, app: App) -> None:
        self.native = app.world.resource(NativeWindow)
        self._world = app.world
        self._asked = (0.0, 0.0)
        recording = replayer.recording
        # Waiting for this screen would slow down what was recorded on a faster one.
        self._can_wait = recording.frame_count <= recording.seconds * self.native._refresh_rate

    def follow(self) -> None:
        """It gets the recorded size in physical pixels, so that the picture is the same."""
        shown, real = copy.copy(self._world.resource(Window)), self.native._known
        factor = shown.scale_factor / real.scale_factor
        size = (shown.width * factor, shown.height * factor)
        shown.width, shown.height = (real.width, real.height) if size == self._asked else size
        self._asked = size
        shown.vsync &= self._can_wait
        shown.focused = real.focused
        shown.fullscreen, shown.cursor_captured, shown.cursor_visible = False, False, True
        self.native._follow(shown)


def _rate(delta: float) -> float:
    """A stall is as short as the game took it to be."""
    return 1.0 / min(max(delta, _SHORTEST_FRAME), LONGEST_FRAME)
