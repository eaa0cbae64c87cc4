"""Widgets that offer a list: of members, of assets, or of entities."""

from __future__ import annotations

import enum
from typing import Any, get_args

from imgui_bundle import imgui

from covey import Entity
from covey.editor import widgets
from covey.editor.fields.slot import FieldEditor, ShownField
from covey.editor.model.catalogue import assets_of, paths_for
from covey.editor.panel import mark
from covey.tooling.fields import EntityDescriptor, HandleDescriptor
from covey.tooling.values import EnumDescriptor, Field, union_members, without_marks


class EnumEditor(FieldEditor):
    def fits(self, field: Field) -> bool:
        return isinstance(field.type, EnumDescriptor)

    def draw(self, slot: ShownField) -> None:
        value = slot.value
        is_open = _combo(slot.name, value.name or "None")
        for member in type(value) if is_open else ():
            if isinstance(value, enum.Flag):
                if imgui.checkbox(member.name, member in value)[0]:
                    slot.set(value ^ member)
            elif imgui.selectable(member.name, member is value)[0]:
                slot.set(member)
            mark(f"Choice/{member.name}")
        if is_open:
            imgui.end_combo()


class AssetPicker(FieldEditor):
    _search, _paths = "", list[str]()

    def fits(self, field: Field) -> bool:
        return isinstance(field.type, HandleDescriptor)

    def draw(self, slot: ShownField) -> None:
        world, handle_of, value = slot.editor.world, slot.editor.preview.handle_of, slot.value
        members = union_members(without_marks(slot.field.type.annotation)[0])
        named = [each for m in members for kind in get_args(m) for each in union_members(kind)]
        kinds = tuple(k for k in named if isinstance(k, type) and k is not Any) or (object,)
        if not _combo(slot.name, "None" if value is None else value.path or "Made in code"):
            if (asset := widgets.dropped("asset")) and issubclass(asset.kind, kinds):
                slot.propose(lambda: handle_of(asset.path))
            return
        if imgui.is_window_appearing():
            self._search, self._paths = "", paths_for(world, assets_of(world), kinds)
            imgui.set_keyboard_focus_here()
        search = self._search = widgets.search_box("Search choices", self._search, 260)
        paths = [each for each in self._paths if search.casefold() in each.casefold()]
        paths = paths or [search] * bool(search)  # Any path can be typed.
        if (row := widgets.choose(["None", *paths])) is not None:
            slot.propose(lambda: handle_of(paths[row - 1]) if row else None)
        imgui.end_combo()


class EntityPicker(FieldEditor):
    _search, _found, _names = "", list[tuple[Entity, str]](), list[str]()

    def fits(self, field: Field) -> bool:
        return isinstance(field.type, EntityDescriptor)

    def draw(self, slot: ShownField) -> None:
        editor, value = slot.editor, slot.value
        is_alive = value is not None and editor.world.is_alive(value)
        shown = editor.name_of(value) if is_alive else "None" if value is None else "Missing"
        if not _combo(slot.name, shown):
            if (entity := widgets.dropped("entity")) is not None:
                slot.set(entity)
            return
        if is_new := imgui.is_window_appearing():
            imgui.set_keyboard_focus_here()
        search = widgets.search_box("Search choices", "" if is_new else self._search, 260)
        if is_new or search != self._search:
            keys = editor.preview.keys
            named = [
                (Entity(e), k if "/" in k else editor.name_of(Entity(e))) for e, k in keys.items()
            ]
            self._found = [pair for pair in named if search.casefold() in pair[1].casefold()]
            self._search, self._names = search, ["None", *(name for _, name in self._found)]
        if (row := widgets.choose(self._names)) is not None:
            slot.set(self._found[row - 1][0] if row else None)
        imgui.end_combo()


def _combo(name: str, shown: str) -> bool:
    is_open = imgui.begin_combo(f"##{name}", shown, imgui.ComboFlags_.height_largest)
    if not is_open:
        mark(name)
    return is_open
