"""Widgets for numbers, and for what is made of them."""

from __future__ import annotations

import math
from typing import Any, ClassVar

from imgui_bundle import imgui

from covey import Color, Quat, Vec3
from covey.editor import theme
from covey.editor.fields.doubles import drag_double
from covey.editor.fields.slot import FieldEditor, ShownField
from covey.editor.fields.texts import JsonEditor
from covey.editor.model import angles
from covey.editor.panel import mark
from covey.tooling.values import Field, VectorDescriptor


def _number(name: str, value: float, limits: Any = None, speed: float = 0.0) -> float | None:
    """Its new value, if it has one. A range bounds dragging, but not what is typed."""
    low, high = limits if limits and math.isfinite(limits[1] - limits[0]) else (0, 0)
    size = min(abs(value), 1e6) if math.isfinite(value) else 0.0
    speed = speed or min((high - low) / 250 or math.inf, max(0.01, size / 100, (high - low) / 2000))
    new: float
    if isinstance(value, int):
        low, high = (int(max(-(2**31), min(each, 2**31 - 1))) for each in (low, high))
        changed, new = imgui.drag_int(f"##{name}", value, max(speed, 0.15), low, high)
    else:
        changed, new = drag_double(f"##{name}", value, speed, low, high)
    mark(name)
    if high > low and math.isfinite(value):
        start, end = imgui.get_item_rect_min(), imgui.get_item_rect_max()
        right = start.x + (end.x - start.x) * max(0.0, min((value - low) / (high - low), 1.0))
        color = theme.packed(theme.ACCENT, 0.7)
        imgui.get_window_draw_list().add_rect_filled((start.x, end.y - 2), (right, end.y), color)
    return new if changed else None


def _numbers(
    slot: ShownField, names: Any, values: list[float], speed: float = 0.0
) -> list[float] | None:
    width = (imgui.get_content_region_avail().x - 3 * (len(values) - 1)) / len(values)
    found = None
    for axis, (name, value) in enumerate(zip(names, values, strict=True)):
        if axis:
            imgui.same_line(0, 3)
        imgui.set_next_item_width(width)
        new = _number(f"{slot.name}.{name}", value, slot.field.options.range, speed)
        start, end = imgui.get_item_rect_min(), imgui.get_item_rect_max()
        color = theme.packed(theme.AXES[axis], 0.8)
        imgui.get_window_draw_list().add_rect_filled(start, (start.x + 2, end.y), color)
        if new is not None:
            found = [*values[:axis], new, *values[axis + 1 :]]
    return found


class BoolEditor(FieldEditor):
    def fits(self, field: Field) -> bool:
        return field.type.is_scalar and field.leaves[0].dtype.kind == "b"

    def draw(self, slot: ShownField) -> None:
        if imgui.checkbox(f"##{slot.name}", slot.value)[0]:
            slot.set(not slot.value)
        mark(slot.name)


class NumberEditor(FieldEditor):
    def fits(self, field: Field) -> bool:
        return field.type.is_scalar

    def draw(self, slot: ShownField) -> None:
        if isinstance(slot.value, int) and abs(slot.value) >= 2**31:
            JsonEditor().draw(slot)  # imgui's integers have 32 bits.
        elif (new := _number(slot.name, slot.value, slot.field.options.range)) is not None:
            slot.set(new)


class ColorEditor(FieldEditor):
    def fits(self, field: Field) -> bool:
        return isinstance(field.type, VectorDescriptor) and field.type.cls is Color

    def draw(self, slot: ShownField) -> None:
        flags = imgui.ColorEditFlags_
        style = flags.alpha_bar | flags.alpha_preview_half | flags.no_options | flags.hdr
        is_bright = max(slot.value) > 1  # No hex code has it.
        style |= flags.float if is_bright else flags.display_hex
        changed, parts = imgui.color_edit4(f"##{slot.name}", list(slot.value), style)
        mark(slot.name)
        if changed:
            slot.set(Color(*(round(each, 4) for each in parts)))


class RotationEditor(FieldEditor):
    """As degrees. While they are dragged they stay as they are, since many mean the same."""

    _last: ClassVar[dict[str, tuple[Quat, Vec3]]] = {}

    def fits(self, field: Field) -> bool:
        return isinstance(field.type, VectorDescriptor) and field.type.cls is Quat

    def draw(self, slot: ShownField) -> None:
        turn, degrees = self._last.get(slot.name, (Quat(), Vec3()))
        if not max(abs(a - b) for a, b in zip(turn, slot.value, strict=True)) < 1e-6:
            degrees = angles.degrees_of(slot.value)
        if (new := _numbers(slot, "xyz", list(degrees), 0.5)) and math.isfinite(sum(new)):
            self._last[slot.name] = angles.rotation_of(Vec3(*new)), Vec3(*new)
            slot.set(self._last[slot.name][0])


class VectorEditor(FieldEditor):
    def fits(self, field: Field) -> bool:
        return isinstance(field.type, VectorDescriptor)

    def draw(self, slot: ShownField) -> None:
        speed = 0.25 if slot.field.name == "translation" else 0.0
        if new := _numbers(slot, slot.field.type.part_names, list(slot.value), speed):
            slot.set(type(slot.value)(*new))
