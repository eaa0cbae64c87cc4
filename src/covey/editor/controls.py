"""From the editor's InputQueue to imgui, and on to a game that is played."""

from typing import Any

from imgui_bundle import imgui

from covey import Vec2
from covey.editor.display import Display
from covey.editor.input_backlog import InputBacklog
from covey.input import InputQueue, Key, MouseButton
from covey.tooling.input import Entry, control_named

_SPELLINGS = {"digit": "", "numpad_": "keypad_", "control": "ctrl"}
_MODIFIERS = {
    imgui.Key.mod_ctrl: {Key.LEFT_CONTROL, Key.RIGHT_CONTROL},
    imgui.Key.mod_shift: {Key.LEFT_SHIFT, Key.RIGHT_SHIFT},
    imgui.Key.mod_alt: {Key.LEFT_ALT, Key.RIGHT_ALT},
    imgui.Key.mod_super: {Key.LEFT_SUPER, Key.RIGHT_SUPER},
}


def _imgui_key(name: str) -> Any:
    for ours, theirs in _SPELLINGS.items():
        name = name.replace(ours, theirs)
    spellings = f"{name}_arrow", name, name.replace("_", "")
    return next((getattr(imgui.Key, each) for each in spellings if hasattr(imgui.Key, each)), None)


class Controls:
    def __init__(self, display: Display) -> None:
        self.entries: list[Entry] = []
        """Those that imgui has got in this frame."""
        self.game_entries: list[Entry] = []
        """Those that a game with the focus gets in this frame."""
        self._backlog = InputBacklog()
        self._passed_on = 0  # how many of the backlog's entries the game has had already
        self._display = display
        self._held: set[Key] = set()

    def feed(self, *, has_game_focus: bool) -> None:
        """Give imgui the input of one frame. A game with the focus does not wait for imgui."""
        display, io, window = self._display, imgui.get_io(), self._display.window
        waiting = self._backlog.waiting
        waiting.extend(display.input._waiting)
        display.input._waiting.clear()
        self.entries = self._backlog.take()
        early = list(waiting) if has_game_focus else []
        self.game_entries = (self.entries + early)[self._passed_on :]
        self._passed_on = max(len(early), self._passed_on - len(self.entries))
        for entry in self.entries:
            match entry:
                case ("press" | "release" as action, name):
                    self._button(control_named(name), action == "press")
                case ("move_cursor", x, y, _):
                    io.add_mouse_pos_event(x, y)
                case ("scroll", x, y):
                    io.add_mouse_wheel_event(-x, y)
                case ("type_text", text):
                    io.add_input_characters_utf8(text)
                case ("focus", focused):
                    window.focused = focused
                    self._held.clear()
                    io.add_focus_event(focused)
                case ("resize", width, height, scale):
                    window.width, window.height, window.scale_factor = width, height, scale
        width, height = (max(each, 1) for each in display.pixels)
        io.display_size = imgui.ImVec2(window.width, window.height)
        io.display_framebuffer_scale = imgui.ImVec2(width / window.width, height / window.height)

    def _button(self, button: object, is_down: bool) -> None:
        io = imgui.get_io()
        if isinstance(button, MouseButton) and button.value < 5:
            io.add_mouse_button_event(button.value, is_down)
        elif isinstance(button, Key):
            (self._held.add if is_down else self._held.discard)(button)
            for modifier, keys in _MODIFIERS.items():
                io.add_key_event(modifier, bool(keys & self._held))
            if (key := _imgui_key(self._printed_on(button))) is not None:
                io.add_key_event(key, is_down)

    def _printed_on(self, key: Key) -> str:
        """Ctrl+Z goes by the letter on the key, and a Key by its place."""
        if (native := self._display.native) is not None and len(key.name) == 1:
            letter = str(native._glfw.get_key_name(ord(key.name), 0))
            if len(letter) == 1 and letter.isascii() and letter.isalpha():
                return letter.lower()
        return key.name.lower()


class Relay:
    """Passes input on to the game, which never keeps a button that it has not seen go up."""

    def __init__(self) -> None:
        self._held: set[Entry] = set()

    def release_all(self, queue: InputQueue) -> None:
        queue._waiting.extend(("release", *each) for each in sorted(self._held))
        self._held.clear()

    def relay(
        self, entries: list[Entry], queue: InputQueue, corner: Vec2, scale: float, hovered: bool
    ) -> None:
        """`scale` is how many of the game's logical pixels one of the editor's is."""
        for entry in entries:
            match entry:
                case ("move_cursor", x, y, inside):
                    at = (Vec2(x, y) - corner) * scale
                    queue.move_cursor(at.x, at.y, inside and hovered)
                case ("press", name, *_) if hovered or not name.startswith("MouseButton"):
                    self._held.add(entry[1:])
                    queue._waiting.append(entry)
                case ("release", *_) if entry[1:] in self._held:
                    self._held.remove(entry[1:])
                    queue._waiting.append(entry)
                case ("scroll", *_) if hovered:
                    queue._waiting.append(entry)
                case ("repeat" | "type_text" | "move_axis" | "connect" | "disconnect", *_):
                    queue._waiting.append(entry)
                case ("focus", False):
                    self.release_all(queue)
