"""One widget for each type of field. A new type is one new subclass of FieldEditor."""

import functools
from collections.abc import Callable
from typing import Any

from imgui_bundle import imgui

from covey.editor.fields import choices, numbers  # noqa: F401 (they define editors)
from covey.editor.fields.slot import FieldEditor, ShownField
from covey.editor.fields.texts import JsonEditor
from covey.plugin import field_values
from covey.tooling.values import Field, from_values


@functools.lru_cache(maxsize=2048)
def editor_for(field: Field) -> FieldEditor:
    """The first that fits, in the order of their definitions."""
    editors = (kind() for kind in FieldEditor.__subclasses__())
    return next((each for each in editors if each.fits(field)), JsonEditor())


class NestedEditor(FieldEditor):
    """A small record such as a Timer: a line for each of its own fields."""

    def fits(self, field: Field) -> bool:
        return field.type.nested is not None

    def draw(self, slot: ShownField) -> None:
        cls, values = type(slot.value), field_values(slot.value)
        for at, field in enumerate(cls.__schema__.fields):

            def propose(make: Callable[[], Any], at: int = at) -> None:
                slot.propose(lambda: from_values(cls, [*values[:at], make(), *values[at + 1 :]]))

            if field.name[0] != "_":
                imgui.set_next_item_width(imgui.get_content_region_avail().x / 2)
                name = f"{slot.name}.{field.name}"
                editor_for(field).draw(ShownField(slot.editor, field, values[at], name, propose))
                imgui.same_line()
                imgui.text_disabled(field.name)
