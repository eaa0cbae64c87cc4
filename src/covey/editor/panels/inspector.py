"""The components of the selected entity."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from covey import ChildOf, Entity, Name
from covey.editor import theme, widgets
from covey.editor.form import Form, header
from covey.editor.model.components import addable, components_of, in_inspector_order
from covey.editor.model.entries import id_in, part_of, spellings_of
from covey.editor.panel import Dock, mark
from covey.tooling.documents import is_in_scenes
from covey.tooling.scenes import name_in_files
from covey.tooling.values import Field

if TYPE_CHECKING:
    from covey.editor.editor import Editor


class _ComponentForm(Form):
    def __init__(self, editor: Editor, entity: Entity, cls: Any) -> None:
        super().__init__(editor, editor.world.get(entity, cls))
        self._entity, key = entity, editor.preview.keys.get(entity, "")
        entry = None if editor.preview.is_playing else editor.draft.entries.get(id_in(key))
        self._given = (entry and part_of(entry, key).get(name_in_files(cls))) or {}

    def can_set(self, field: Field) -> bool:
        is_saved = is_in_scenes(self.cls) and not field.options.transient
        return self.editor.can_edit(self._entity) and (is_saved or self.editor.preview.is_playing)

    def set(self, field: Field, value: Any) -> None:
        self.editor.edits.set_field(self._entity, self.cls, field.name, value)

    def reset_of(self, field: Field) -> Callable[[], object] | None:
        if self._given.keys().isdisjoint(spellings_of(self.cls, field)):
            return None
        return partial(self.editor.scene_edits.reset_field, self._entity, self.cls, field.name)


class InspectorPanel:
    title, dock = "Inspector", Dock.RIGHT

    def __init__(self) -> None:
        self._search = ""

    def draw(self, editor: Editor) -> None:
        if (entity := editor.selected) is None:
            widgets.note("Select an entity in the viewport or the hierarchy.")
            return
        imgui.push_id(editor.preview.keys.get(entity) or str(int(entity)))
        self._draw_head(editor, entity)
        if imgui.begin_child("components"):
            every = in_inspector_order(components_of(editor.world, entity))
            for cls in every:
                if is_in_scenes(cls) and cls not in (Name, ChildOf):
                    self._draw_component(editor, entity, cls)
            imgui.spacing()
            if others := [
                cls for cls in every if not is_in_scenes(cls) and "." not in name_in_files(cls)
            ]:
                imgui.separator_text("Not saved")
            for cls in others:
                self._draw_component(editor, entity, cls)
        imgui.end_child()
        imgui.pop_id()

    def _draw_head(self, editor: Editor, entity: Entity) -> None:
        label, key = editor.world.try_get(entity, Name), editor.preview.keys.get(entity)
        name = editor.name_of(entity)
        imgui.begin_disabled(not editor.can_edit(entity))
        imgui.set_next_item_width(-132)
        text = label.value.encode(errors="replace").decode() if label else ""
        changed, text = imgui.input_text_with_hint("##name", name, text)
        mark("Name")
        if changed:
            editor.later(lambda: editor.edits.rename(entity, text))
        imgui.same_line()
        if widgets.button("Add component", f"{icons.ICON_FA_PLUS} Add component"):
            self._search = ""
            imgui.open_popup("add")
        imgui.end_disabled()
        imgui.set_next_window_size((280, 400))
        if imgui.begin_popup("add"):
            self._offer_components(editor, entity)
            imgui.end_popup()
        if editor.preview.is_playing:
            widgets.note("Changes last until Stop.", theme.WARNING)
        elif key is None:
            widgets.note(f"{icons.ICON_FA_BOLT} The game has spawned it, so it is not saved.")
        elif prefab := editor.draft.entries[id_in(key)].get("prefab"):
            role = "Part of" if "/" in key else "Instance of"
            widgets.note(f"{icons.ICON_FA_BOX}  {role} {prefab}", theme.ACCENT)

    def _draw_component(self, editor: Editor, entity: Entity, cls: Any) -> None:
        is_open, name = header(cls, is_open=is_in_scenes(cls)), name_in_files(cls)
        if imgui.is_item_clicked():
            editor.selected_component = cls
        if is_in_scenes(cls) and editor.can_edit(entity):
            imgui.same_line(imgui.get_content_region_avail().x - 24)
            if widgets.button(f"Remove {name}", icons.ICON_FA_XMARK, f"Remove {name}"):
                editor.later(lambda: editor.edits.remove_component(entity, cls), name)
        if editor.refusal and editor.refusal[0] == name:
            widgets.note(editor.refusal[1], theme.ERROR)
        if is_open:
            _ComponentForm(editor, entity, cls).draw()

    def _offer_components(self, editor: Editor, entity: Entity) -> None:
        if imgui.is_window_appearing():
            imgui.set_keyboard_focus_here()
        self._search = widgets.search_box("Search components", self._search)
        text, chosen = self._search.strip().casefold(), None
        takes_first = bool(text) and imgui.is_key_pressed(imgui.Key.enter)
        imgui.begin_child("classes")
        for category, classes in addable(editor.preview, entity).items():
            fitting = [c for c in classes if text in f"{name_in_files(c)} {category}".casefold()]
            if fitting:
                imgui.separator_text(category)
            for cls in fitting:
                if imgui.selectable(name_in_files(cls), False)[0] or (takes_first and not chosen):
                    chosen = cls
                mark(f"Add/{name_in_files(cls)}")
                widgets.tooltip(cls.__doc__ and cls.__doc__.partition("\n")[0])
        imgui.end_child()
        if chosen is not None:
            editor.later(lambda: editor.edits.add_component(entity, chosen))
            imgui.close_current_popup()
