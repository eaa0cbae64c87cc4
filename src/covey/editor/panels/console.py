"""The log, and what the game prints."""

from __future__ import annotations

import logging
from typing import TYPE_CHECKING

from imgui_bundle import imgui

from covey.editor import theme, widgets
from covey.editor.panel import Dock

if TYPE_CHECKING:
    from covey.editor.editor import Editor


class ConsolePanel:
    title, dock = "Console", Dock.BOTTOM

    def __init__(self) -> None:
        self._search = ""
        self._lines: list[tuple[int, str]] = []
        self._basis: tuple[object, ...] = ()

    def draw(self, editor: Editor) -> None:
        journal = editor.journal
        if widgets.button("Clear"):
            journal.clear()
        imgui.same_line()
        if widgets.button("Copy"):
            imgui.set_clipboard_text("\n".join(text for _, text in self._lines))
        imgui.same_line()
        self._search = widgets.search_box("Search messages", self._search, 240)
        if is_new := self._basis != (journal.revision, self._search):
            self._basis = journal.revision, self._search
            self._lines = [
                (each.level, line)
                for each in list(journal.messages)
                if self._search.casefold() in each.text.casefold()
                for line in (each.text + f"  ({each.count} times)" * (each.count > 1)).split("\n")
            ]
        if imgui.begin_child("lines", window_flags=imgui.WindowFlags_.horizontal_scrollbar):
            for row in widgets.visible_rows(len(self._lines)):
                level, text = self._lines[row]
                color = theme.ERROR if level >= logging.ERROR else theme.WARNING
                imgui.text_colored(color if level >= logging.WARNING else theme.TEXT, text)
            if is_new and imgui.get_scroll_y() >= imgui.get_scroll_max_y():
                imgui.set_scroll_here_y(1.0)
        imgui.end_child()
