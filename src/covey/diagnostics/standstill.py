"""Looking after the window of a game that stands still."""

from collections import deque

from covey import App
from covey.input import InputQueue
from covey.tooling.input import Entry
from covey.tooling.rendering import Renderer
from covey.tooling.window import WindowHistory
from covey.window import Window
from covey.window.native import NativeWindow

_FLEETING = ("repeat", "type_text", "scroll", "move_mouse")


def tend_window(app: App, *, polls: bool) -> bool:
    """Follow its size and draw it. It returns True if only the game can answer the close button."""
    world = app.world
    if not world.has_resource(NativeWindow):
        return False
    if polls:
        world.resource(NativeWindow)._poll(False)
    waiting = world.resource(InputQueue)._waiting
    _keep_outcome(waiting)
    window, must_answer = world.resource(Window), False
    for entry in waiting:
        match entry:
            case ("resize", *size) if size != [window.width, window.height, window.scale_factor]:
                window.width, window.height, window.scale_factor = size
            case ("focus", focused) if focused != window.focused:
                window.focused = focused
            case ("request_close",) if world.resource(WindowHistory).exit_on_close:
                app._exit_code = app.exit_code or 0
            case ("request_close",):
                must_answer = True
    if world.has_resource(Renderer):
        renderer = world.resource(Renderer)
        renderer.extract(world, renderer.world)
        renderer.draw(renderer.world)
    return must_answer


def _keep_outcome(waiting: deque[Entry]) -> None:
    """Leave only where each control has ended up. A key can so be held down for the next step."""
    last: dict[Entry, Entry] = {}
    for entry in (waiting.popleft() for _ in range(len(waiting))):
        if entry[0] not in _FLEETING:
            last.pop(subject := _subject_of(entry), None)
            last[subject] = entry
    waiting.extendleft(reversed(last.values()))


def _subject_of(entry: Entry) -> Entry:
    match entry:
        case ("press" | "release", *button):
            return ("button", *button)
        case ("move_axis", axis, _, pad):
            return ("axis", axis, pad)
        case ("move_cursor" | "resize", *_):
            return entry[:1]
    return entry
