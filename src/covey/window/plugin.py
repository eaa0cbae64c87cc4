"""The plugin, and the systems that bring the Window resource up to date."""

import os
from dataclasses import dataclass

from covey import App, AppExit, EventWriter, First, ResMut, Resource, field
from covey.assets import AssetPlugin, AssetServer
from covey.assets.game_folder import game_folder
from covey.input import InputPlugin, InputQueue, apply_input
from covey.input.backend import EARLY
from covey.plugin import EVERY_MODE
from covey.window.gamepads.mappings import MappingFile
from covey.window.runner import run_in_window
from covey.window.window import CloseRequested, Window, WindowResized, is_size, mistake_in

_NOT_FIELDS = ("exit_on_close", "icon", "gamepad_mappings")


class WindowHistory(Resource, transient=True):
    """A restore rewinds this but not the Window, so the game hears of the size that it has now."""

    exit_on_close: bool = field(transient=True)
    size: tuple[float, float, float] = field(transient=True)
    """As the last WindowResized had it."""
    mistake: str = field(default="", transient=True)


def update_window(
    queue: ResMut[InputQueue],
    window: ResMut[Window],
    history: ResMut[WindowHistory],
    resized: EventWriter[WindowResized],
    closing: EventWriter[CloseRequested],
    exits: EventWriter[AppExit],
) -> None:
    """Act on the window's part of the input, and on what the game wrote.

    No call comes between noting an event as sent and sending it, so Ctrl-C cannot either.
    """
    if queue.new_size is not None:
        width, height, window.scale_factor = queue.new_size
        window.width, window.height = max(width, 1.0), max(height, 1.0)
        queue.new_size = None
    if queue.new_focus is not None:
        window.focused, queue.new_focus = queue.new_focus, None
    while queue.close_requests:
        if history.exit_on_close:
            exits.send(AppExit())
        request = CloseRequested()
        queue.close_requests -= 1
        closing.send(request)
    if mistake := mistake_in(window):
        history.mistake = mistake
        if not is_size(window.width, window.height):
            window.width, window.height = history.size[:2]
        if window.max_fps is not None and not window.max_fps > 0:
            window.max_fps = None
    size = (window.width, window.height, window.scale_factor)
    if size != history.size:
        event, history.size = WindowResized(*size), size
        resized.send(event)


def report_window_mistake(history: ResMut[WindowHistory]) -> None:
    """A system that keeps raising is disabled, and the close button must outlive that."""
    if mistake := history.mistake:
        history.mistake = ""
        raise ValueError(mistake)


@dataclass(frozen=True)
class WindowPlugin:
    """Adds the Window resource and input. The window itself opens in `app.run()`.

    With `exit_on_close=False`, the close button only sends CloseRequested. `icon` is the path of
    an image among the assets. `gamepad_mappings` is a file in SDL's format, relative to the game;
    by default it is gamecontrollerdb.txt, if the game has one.
    """

    title: str = "Covey"
    width: float = 1280
    height: float = 720
    fullscreen: bool = False
    resizable: bool = True
    vsync: bool = True
    max_fps: float | None = None
    cursor_visible: bool = True
    exit_on_close: bool = True
    cursor_captured: bool = False
    icon: str | os.PathLike[str] | None = None
    gamepad_mappings: str | os.PathLike[str] | None = None

    is_unique = True

    def build(self, app: App) -> None:
        """Add the Window resource and input, and set the runner that opens the window."""
        window = Window(**{k: value for k, value in vars(self).items() if k not in _NOT_FIELDS})
        if mistake := mistake_in(window):
            raise ValueError(mistake)
        app.world.extension(MappingFile).choose(game_folder(), self.gamepad_mappings)
        app.require_plugin(InputPlugin)
        if self.icon is not None:
            app.require_plugin(AssetPlugin)
            window.icon = app.world.resource(AssetServer).load(self.icon)
        app.insert_resource(window)
        app.insert_resource(WindowHistory(self.exit_on_close, (window.width, window.height, 1.0)))
        app.add_systems(
            First,
            update_window,
            after=apply_input,
            before_readers_of=(InputQueue, Window, WindowResized, CloseRequested, AppExit),
            order=EARLY,
            modes=EVERY_MODE,
        )
        app.add_systems(
            First, report_window_mistake, after=update_window, order=EARLY, modes=EVERY_MODE
        )
        app.set_runner(run_in_window)
