"""Widgets that are typed into."""

from __future__ import annotations

import json
from collections.abc import Sized
from typing import Any, ClassVar

from imgui_bundle import imgui

from covey.editor import widgets
from covey.editor.fields.slot import FieldEditor, ShownField
from covey.editor.panel import mark
from covey.plugin.fields import ConversionError
from covey.tooling.documents import BadText, parse
from covey.tooling.values import Field


class TextEditor(FieldEditor):
    def fits(self, field: Field) -> bool:
        return field.type.annotation is str

    def draw(self, slot: ShownField) -> None:
        text = slot.value.encode(errors="replace").decode()
        height = imgui.get_frame_height() + imgui.get_font_size() * min(text.count("\n"), 5)
        flags = imgui.InputTextFlags_.ctrl_enter_for_new_line
        changed, text = imgui.input_text_multiline(f"##{slot.name}", text, (-1, height), flags)
        mark(slot.name)
        if changed:
            slot.set(text)


class JsonEditor(FieldEditor):
    """Anything else, as a scene's file has it. It is read once the typing is over."""

    _typed: ClassVar[dict[int, str]] = {}

    def fits(self, field: Field) -> bool:
        return False  # It is what remains.

    def draw(self, slot: ShownField) -> None:
        preview, value = slot.editor.preview, slot.value
        size = getattr(value, "size", len(value) if isinstance(value, Sized) else 0)
        try:
            if isinstance(size, int) and size > 200:
                raise ConversionError(f"It has {size:,} items, which is too many to edit here.")
            text = json.dumps(preview.to_plain(slot.field, value))
        except (ConversionError, TypeError, ValueError) as error:
            imgui.align_text_to_frame_padding()
            imgui.text_disabled(type(value).__name__)
            widgets.tooltip(str(error))
            return
        changed, text = imgui.input_text(f"##{slot.name}", text)
        own = imgui.get_item_id()
        mark(slot.name)
        if changed:
            self._typed[own] = text
        if not imgui.is_item_active() and (typed := self._typed.pop(own, None)) is not None:
            slot.propose(lambda: preview.from_plain(slot.field, _parsed(typed), is_typed=True))


def _parsed(text: str) -> Any:
    try:
        return parse(text)
    except BadText as bad:
        raise ConversionError(f"That is not JSON. {bad}") from None
