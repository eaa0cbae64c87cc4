"""The tree of entities."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from covey import Entity, Vec3
from covey.editor import theme, widgets
from covey.editor.model.components import components_of
from covey.editor.model.outline import HierarchyRows
from covey.editor.panel import Dock, mark
from covey.editor.panels.viewport import ViewportPanel

if TYPE_CHECKING:
    from covey.editor.editor import Editor

_ROW, _INDENT = 22.0, 16.0
_KINDS: dict[str, dict[str, Any]] = {
    "Empty": {},
    "Sprite": {"Sprite": {"size": [64, 64]}},
    "Rectangle": {"Rectangle": {}},
    "Circle": {"Circle": {}},
    "Text": {"Text": {"value": "Text"}},
    "Camera": {"Camera2D": {}},
}


class HierarchyPanel:
    title, dock = "Hierarchy", Dock.LEFT

    def __init__(self, viewport: ViewportPanel) -> None:
        self.outline = HierarchyRows()
        self._viewport = viewport
        self._shown: Entity | None = None

    def draw(self, editor: Editor) -> None:
        outline, can_change = self.outline, not editor.preview.is_playing
        imgui.begin_disabled(not can_change)
        if widgets.button("Create", icons.ICON_FA_PLUS, "Create an entity"):
            imgui.open_popup("create")
        imgui.end_disabled()
        if imgui.begin_popup("create"):
            self._offer_kinds(editor, None)
            imgui.end_popup()
        imgui.same_line()
        outline.search = widgets.search_box("Search entities", outline.search)
        selected = editor.selected
        if is_new := selected is not None and selected != self._shown:
            outline.reveal(editor.preview, selected or Entity(0))
        self._shown = selected
        outline.refresh(editor.preview)
        if imgui.begin_child("rows"):
            if is_new:
                _scroll_to(np.flatnonzero(outline.entities == selected))
            self._draw_rows(editor)
        imgui.end_child()

    def _draw_rows(self, editor: Editor) -> None:
        outline, selected = self.outline, set(editor.all_selected)
        for row in widgets.visible_rows(len(outline.entities), _ROW):
            entity, top = Entity(outline.entities[row]), imgui.get_cursor_pos_y()
            if editor.world.is_alive(entity):
                imgui.push_id(str(int(entity)))
                self._draw_row(editor, entity, row, entity in selected)
                imgui.pop_id()
            imgui.set_cursor_pos_y(top + _ROW - imgui.get_style().item_spacing.y)
            imgui.dummy((0, 0))
        room = imgui.get_content_region_avail()
        if imgui.invisible_button("top level", (max(room.x, 1), max(room.y, _ROW))):
            editor.select(None)
        mark("Top level")
        self._take_drop(editor, None)

    def _draw_row(self, editor: Editor, entity: Entity, row: int, is_selected: bool) -> None:
        preview, at, name = editor.preview, imgui.get_cursor_screen_pos(), editor.name_of(entity)
        left, key = at.x + int(self.outline.depths[row]) * _INDENT, preview.keys.get(entity)
        can_open = bool(self.outline.are_parents[row])
        is_on_arrow = can_open and left - 4 <= imgui.get_mouse_pos().x < left + _INDENT
        if imgui.selectable("##row", is_selected, 0, (0, _ROW - 4))[0]:
            if is_on_arrow:
                self.outline.toggle(preview, entity)
            else:
                editor.select(entity, toggles=imgui.get_io().key_ctrl)
        mark(f"Hierarchy/{key or name}")
        if imgui.is_item_hovered() and imgui.is_mouse_double_clicked(0) and not is_on_arrow:
            editor.later(lambda: self._viewport.frame_selection(editor))
        widgets.tooltip(None if key else "The game has spawned it, so it is not saved.")
        widgets.offer("entity", entity, name)
        self._take_drop(editor, entity)
        if key and not preview.is_playing and imgui.begin_popup_context_item("menu"):
            if not is_selected:
                editor.select(entity)
            self._draw_menu(editor, entity)
            imgui.end_popup()
        is_instance = "prefab" in editor.draft.entries.get((key or "").partition("/")[0], ())
        color = theme.packed(theme.DIM if not key else theme.ACCENT if is_instance else theme.TEXT)
        paint = imgui.get_window_draw_list()
        if can_open:
            is_open = self.outline.is_open(preview, entity)
            arrow = icons.ICON_FA_CARET_DOWN if is_open else icons.ICON_FA_CARET_RIGHT
            paint.add_text((left, at.y), theme.packed(theme.DIM), arrow)
        icon = theme.icon_of(components_of(preview.world, entity))
        icon = icons.ICON_FA_BOX if is_instance and "/" not in str(key) else icon
        paint.add_text((left + _INDENT, at.y), color, icon)
        paint.add_text((left + _INDENT + 21, at.y), color, name.partition("\n")[0])
        if not key:
            right = imgui.get_item_rect_max().x - 20
            paint.add_text((right, at.y), theme.packed(theme.DIM, 0.6), icons.ICON_FA_BOLT)

    def _take_drop(self, editor: Editor, parent: Entity | None) -> None:
        if not editor.preview.is_playing and (entity := widgets.dropped("entity")) is not None:
            moved = editor.all_selected if entity in editor.all_selected else [entity]
            editor.later(lambda: editor.scene_edits.reparent(moved, parent))
            self._shown = None

    def _draw_menu(self, editor: Editor, entity: Entity) -> None:
        edits = editor.scene_edits
        if imgui.begin_menu("Create a child"):
            self._offer_kinds(editor, entity)
            imgui.end_menu()
        actions: dict[tuple[str, str], Callable[[], object]] = {
            ("Duplicate", "Ctrl+D"): lambda: edits.duplicate(editor.all_selected),
            ("Move to the top level", ""): lambda: edits.reparent(editor.all_selected, None),
            ("Delete", "Delete"): lambda: edits.delete(editor.all_selected),
        }
        for (name, keys), action in actions.items():
            if widgets.menu_item(name, keys):
                editor.later(action)

    def _offer_kinds(self, editor: Editor, parent: Entity | None) -> None:
        for name, parts in _KINDS.items():
            is_known = all(map(editor.preview.known.find, parts))
            if is_known and widgets.menu_item(f"Create/{name}", label=name):
                at = self._viewport.middle if parent is None else Vec3()
                title = name.lower() if parts else "entity"
                editor.later(
                    functools.partial(editor.scene_edits.create, title, at, parent, **parts)
                )


def _scroll_to(rows: Any) -> None:
    if len(rows):
        top, height = int(rows[0]) * _ROW, imgui.get_window_height()
        if not imgui.get_scroll_y() - _ROW < top < imgui.get_scroll_y() + height - _ROW / 2:
            imgui.set_scroll_y(max(0.0, top - height / 2))
