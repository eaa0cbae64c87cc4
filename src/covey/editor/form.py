"""The fields of one component or resource, a line each."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from imgui_bundle import imgui

from covey.editor import theme, widgets
from covey.editor.fields import editor_for
from covey.editor.fields.slot import ShownField
from covey.editor.model.components import public_fields
from covey.editor.panel import mark
from covey.plugin import read_field
from covey.tooling.scenes import name_in_files
from covey.tooling.values import Field

if TYPE_CHECKING:
    from covey.editor.editor import Editor


def header(cls: Any, *, is_open: bool = True) -> bool:
    """Whether the fields are to be shown."""
    flags = imgui.TreeNodeFlags_.allow_overlap | (imgui.TreeNodeFlags_.default_open * is_open)
    flags |= 0 if public_fields(cls) else imgui.TreeNodeFlags_.leaf
    imgui.push_style_color(imgui.Col_.header, theme.RAISED)
    is_open = imgui.collapsing_header(name_in_files(cls).removeprefix("covey."), flags)
    imgui.pop_style_color()
    mark(name_in_files(cls))
    widgets.tooltip(cls.__doc__ and inspect.cleandoc(cls.__doc__).partition("\n\n")[0])
    return is_open


class Form:
    """As it is, it only shows the fields."""

    def __init__(self, editor: Editor, record: Any) -> None:
        self.editor, self.record, self.cls = editor, record, type(record)

    def can_set(self, field: Field) -> bool:
        return False

    def set(self, field: Field, value: Any) -> None:
        raise NotImplementedError

    def reset_of(self, field: Field) -> Callable[[], object] | None:
        """What takes back the field's own value, if it has one."""
        return None

    def draw(self) -> None:
        fields = public_fields(self.cls)
        if fields and imgui.begin_table(name_in_files(self.cls), 2):
            imgui.table_setup_column("name", imgui.TableColumnFlags_.width_stretch, 0.36)
            imgui.table_setup_column("value", imgui.TableColumnFlags_.width_stretch, 0.64)
            for field in fields:
                self._draw_line(field)
            imgui.end_table()

    def _draw_line(self, field: Field) -> None:
        editor, name = self.editor, f"{name_in_files(self.cls)}.{field.name}"
        reset = self.reset_of(field)
        imgui.table_next_column()
        imgui.align_text_to_frame_padding()
        label = field.name.replace("_", " ").capitalize()
        imgui.text_colored(theme.TEXT if reset else theme.DIM, label)
        mark(f"Label/{name}")
        widgets.tooltip(field.options.tooltip)
        if reset and imgui.begin_popup_context_item(f"reset {name}"):
            if widgets.menu_item("Reset"):
                editor.later(reset, name)
            imgui.end_popup()

        def propose(make: Callable[[], Any]) -> None:
            editor.later(lambda: self.set(field, make()), name)

        imgui.table_next_column()
        imgui.begin_disabled(not self.can_set(field))
        imgui.set_next_item_width(-1)
        value = read_field(self.record, field.name)
        editor_for(field).draw(ShownField(editor, field, value, name, propose))
        imgui.end_disabled()
        if editor.refusal and editor.refusal[0] == name:
            widgets.note(editor.refusal[1], theme.ERROR)
