"""The game's assets, prefabs and scenes."""

from __future__ import annotations

import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from covey.editor import theme, widgets
from covey.editor.model.catalogue import AssetFile, assets_of
from covey.editor.panel import Dock, mark
from covey.editor.panels.viewport import ViewportPanel
from covey.scene import Scene

if TYPE_CHECKING:
    from covey.editor.editor import Editor

_SECONDS_BETWEEN_SCANS = 3.0
_ICONS = {
    "Scene": icons.ICON_FA_BOX,
    "Image": icons.ICON_FA_IMAGE,
    "SpriteSheet": icons.ICON_FA_FILM,
    "Map": icons.ICON_FA_MAP,
    "Sound": icons.ICON_FA_MUSIC,
    "Font": icons.ICON_FA_FONT,
    "Model": icons.ICON_FA_CUBE,
}


class AssetsPanel:
    title, dock = "Assets", Dock.BOTTOM_LEFT

    def __init__(self, viewport: ViewportPanel, open_scene: Callable[[Path], None]) -> None:
        self._viewport, self._open = viewport, open_scene
        self._assets: list[AssetFile] = []
        self._search = ""
        self._scan_at = 0.0

    def draw(self, editor: Editor) -> None:
        if (start := time.monotonic()) >= self._scan_at:
            self._assets = sorted(assets_of(editor.world), key=lambda a: a.kind is not Scene)
            self._scan_at = start + max(_SECONDS_BETWEEN_SCANS, 100 * (time.monotonic() - start))
        self._search = widgets.search_box("Search assets", self._search)
        text = self._search.strip().casefold()
        found = [a for a in self._assets if text in a.path.casefold()] if text else self._assets
        if imgui.begin_child("files"):
            for row in widgets.visible_rows(len(found)):
                self._draw_row(editor, found[row])
        imgui.end_child()

    def _draw_row(self, editor: Editor, asset: AssetFile) -> None:
        icon, is_scene = _ICONS.get(asset.kind.__name__, icons.ICON_FA_FILE), asset.kind is Scene
        path = asset.path.encode(errors="replace").decode()
        imgui.push_style_color(imgui.Col_.text, theme.ACCENT if is_scene else theme.TEXT)
        imgui.selectable(f"{icon}  {path}", asset.file == editor.draft.path)
        imgui.pop_style_color()
        mark(f"Assets/{path}")
        if is_scene and imgui.is_item_hovered() and imgui.is_mouse_double_clicked(0):
            self._open(asset.file)
        tip = "Drag it into the viewport, or double-click to open it."
        widgets.tooltip(tip if is_scene else f"{asset.kind.__name__}. Drag it onto a field.")
        widgets.offer("asset", asset, path)
        if is_scene and imgui.begin_popup_context_item():
            if widgets.menu_item("Add to the scene", enabled=not editor.preview.is_playing):
                at = self._viewport.middle
                editor.later(lambda: editor.scene_edits.instantiate(asset.file, at))
            if widgets.menu_item("Open it"):
                self._open(asset.file)
            imgui.end_popup()
