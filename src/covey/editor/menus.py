"""The menu bar with its shortcuts, the buttons of the modes, and the status bar."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from covey import Mode
from covey.editor import theme, widgets
from covey.editor.dialogs import Dialogs
from covey.editor.editor import Editor
from covey.editor.panel import mark
from covey.editor.panels.viewport import TOOL_KEYS, ViewportPanel


@dataclass
class Command:
    name: str
    keys: str
    """As "Ctrl+S". Others may follow, after a space, and are not shown."""
    run: Callable[[], object]
    is_enabled: bool = True
    label: str = ""
    is_urgent: bool = False
    """It works even while keys go to the game, or into a text."""

    def is_pressed(self) -> bool:
        return any(imgui.is_key_chord_pressed(_chord(each)) for each in self.keys.split())


def _chord(keys: str) -> int:
    *modifiers, key = keys.lower().split("+")
    return sum(int(getattr(imgui.Key, each)) for each in (key, *(f"mod_{m}" for m in modifiers)))


class Menus:
    def __init__(self, editor: Editor, dialogs: Dialogs, viewport: ViewportPanel) -> None:
        self._editor, self._dialogs, self._viewport = editor, dialogs, viewport

    def draw(self) -> None:
        menus = self._commands()
        imgui.push_style_var(imgui.StyleVar_.frame_padding, (8.0, 8.0))
        is_shown = imgui.begin_main_menu_bar()
        imgui.pop_style_var()
        if is_shown:
            for title, commands in menus.items():
                self._draw_menu(title, commands)
            self._draw_modes()
            imgui.end_main_menu_bar()
        self._draw_status()
        is_busy = self._viewport.has_game_focus or imgui.is_any_item_active()
        for each in (each for commands in menus.values() for each in commands):
            is_heard = each.is_enabled and (each.is_urgent or not is_busy)
            if is_heard and self._dialogs.question is None and each.is_pressed():
                self.run_after_typing(each.run)

    def run_after_typing(self, request: Callable[[], object]) -> None:
        """A text that is being typed is taken first. Call it before the panels are drawn."""
        if imgui.get_io().want_text_input:
            imgui.internal.clear_active_id()
        self._editor.later(partial(self._editor.later, request))

    def _commands(self) -> dict[str, list[Command]]:
        editor, dialogs, viewport = self._editor, self._dialogs, self._viewport
        history, edits, selected = editor.history, editor.scene_edits, editor.all_selected
        can_change = bool(selected) and editor.mode is not Mode.PLAY
        undo, redo = (
            "".join(s.label for s in steps[-1:]) for steps in (history.done, history.undone)
        )
        return {
            "File": [
                Command("New scene", "Ctrl+N", partial(dialogs.ask_to_open, is_new=True)),
                Command("Open", "Ctrl+O", dialogs.ask_to_open),
                Command("Save", "Ctrl+S", dialogs.save, is_urgent=True),
                Command("Save as", "Ctrl+Shift+S", dialogs.save_as),
                Command("Recover unsaved work", "", dialogs.recover),
                Command("Quit", "Ctrl+Q", dialogs.quit, is_urgent=True),
            ],
            "Edit": [
                Command("Undo", "Ctrl+Z", history.undo, bool(undo), f"Undo {undo}"),
                Command("Redo", "Ctrl+Y Ctrl+Shift+Z", history.redo, bool(redo), f"Redo {redo}"),
                Command("Duplicate", "Ctrl+D", partial(edits.duplicate, selected), can_change),
                Command("Delete", "Delete", partial(edits.delete, selected), can_change),
            ],
            "View": [
                Command("Frame the selection", "F", partial(viewport.frame_selection, editor)),
                *(
                    Command(f"{tool.label} tool", key, partial(setattr, viewport, "tool", tool))
                    for tool, key in zip(viewport.tools, TOOL_KEYS, strict=True)
                ),
            ],
            "Game": [
                Command("Play or stop", "F5", partial(self._toggle, Mode.PLAY), is_urgent=True),
                Command("Pause", "F6", self._pause, editor.timeline is not None, is_urgent=True),
                Command("Preview or stop", "F7", partial(self._toggle, Mode.PREVIEW)),
            ],
        }

    def _toggle(self, mode: Mode) -> None:
        self._editor.set_mode(Mode.EDIT if self._editor.mode is mode else mode)

    def _pause(self) -> None:
        if (timeline := self._editor.timeline) is not None:
            (timeline.play if timeline.is_paused else timeline.pause)()

    def _draw_menu(self, title: str, commands: list[Command]) -> None:
        if not imgui.begin_menu(title):
            mark(f"Menu/{title}")
            return
        for each in commands:
            keys = each.keys.partition(" ")[0]
            if widgets.menu_item(each.name, keys, enabled=each.is_enabled, label=each.label):
                self._editor.later(each.run)
        imgui.end_menu()

    def _draw_modes(self) -> None:
        editor, timeline = self._editor, self._editor.timeline
        imgui.set_cursor_pos_x(max(imgui.get_cursor_pos_x(), imgui.get_window_width() / 2 - 150))
        for mode, name, icon, tip in (
            (Mode.PREVIEW, "Preview", icons.ICON_FA_EYE, "Play animations and effects (F7)"),
            (Mode.PLAY, "Play", icons.ICON_FA_PLAY, "Run the game from this scene (F5)"),
        ):
            lit = theme.PLAYING if editor.mode is mode else None
            if editor.mode is mode:
                name, icon, tip = "Stop", icons.ICON_FA_STOP, "Back to the scene as it is edited"
            imgui.set_cursor_pos_y(5)
            if widgets.button(name, f" {icon}  {name} ", tip, lit):
                editor.later(partial(self._toggle, mode))
        imgui.begin_disabled(timeline is None)
        imgui.set_cursor_pos_y(5)
        is_paused = timeline is not None and timeline.is_paused
        if widgets.toggle("Pause game", icons.ICON_FA_PAUSE, "Pause (F6)", is_paused):
            editor.later(self._pause)
        imgui.end_disabled()

    def _draw_status(self) -> None:
        editor, flags = self._editor, imgui.WindowFlags_.menu_bar | imgui.WindowFlags_.no_scrollbar
        side = "status", imgui.get_main_viewport(), imgui.Dir.down, imgui.get_frame_height(), flags
        if imgui.internal.begin_viewport_side_bar(*side) and imgui.begin_menu_bar():
            is_changed, count = editor.draft.is_changed, len(editor.world)
            name = editor.draft.path.name + " (unsaved)" * is_changed
            imgui.text_colored(theme.WARNING if is_changed else theme.TEXT, name)
            if editor.autosave.problem:
                imgui.text_colored(theme.ERROR, "Autosave is failing")
                widgets.tooltip(editor.autosave.problem)
            imgui.text_disabled(f"   {count:,} {'entity' if count == 1 else 'entities'}   ")
            if editor.journal.messages:
                last = editor.journal.messages[-1]
                color = theme.ERROR if last.level >= logging.WARNING else theme.DIM
                imgui.text_colored(color, last.text.rpartition("\n")[2])
            imgui.end_menu_bar()
        imgui.end()
