"""One widget for each type of field. A new type is one new subclass of FieldEditor."""

from __future__ import annotations

import enum
import functools
import json
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sized
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, get_args

from imgui_bundle import imgui

from covey.ecs._core import Field, field_values, from_values
from covey.ecs.annotations import union_members, without_marks
from covey.ecs.entity import Entity
from covey.ecs.field_types import EntityField, EnumField, HandleField, VectorField
from covey.editor import theme, widgets
from covey.editor.model import angles
from covey.editor.model.catalogue import assets_of, paths_for
from covey.editor.panel import mark
from covey.math import Color, Quat, Vec3
from covey.scene.json_text import BadText, parse
from covey.scene.misfit import Misfit

if TYPE_CHECKING:
    from covey.editor.editor import Editor


@dataclass
class Slot:
    """A field that is shown."""

    editor: Editor
    field: Field
    value: Any
    name: str
    propose: Callable[[Callable[[], Any]], None]
    """Takes what makes the new value. If that raises, the user is told and nothing changes."""

    def set(self, value: Any) -> None:
        self.propose(lambda: value)


class FieldEditor(ABC):
    @abstractmethod
    def fits(self, field: Field) -> bool: ...

    @abstractmethod
    def draw(self, slot: Slot) -> None: ...


@functools.lru_cache(maxsize=2048)
def editor_for(field: Field) -> FieldEditor:
    """The first that fits, in the order of this file."""
    return next(each for kind in FieldEditor.__subclasses__() if (each := kind()).fits(field))


def _number(name: str, value: float, limits: Any = None, speed: float = 0.0) -> float | None:
    """Its new value, if it has one. A range bounds dragging, but not what is typed."""
    low, high = limits if limits and math.isfinite(limits[1] - limits[0]) else (0, 0)
    size = min(abs(value), 1e6) if math.isfinite(value) else 0.0
    speed = speed or min((high - low) / 250 or math.inf, max(0.01, size / 100, (high - low) / 2000))
    if isinstance(value, int):
        bounds = (int(max(-(2**31), min(each, 2**31 - 1))) for each in (low, high))
        changed, new = imgui.drag_int(f"##{name}", value, max(speed, 0.15), *bounds)
    else:
        changed, new = imgui.drag_float(f"##{name}", value, speed, low, high, "%.6g")  # type: ignore[assignment]
        new = float(f"{new:.7g}")  # type: ignore[assignment]
    mark(name)
    if high > low and math.isfinite(value):
        start, end = imgui.get_item_rect_min(), imgui.get_item_rect_max()
        right = start.x + (end.x - start.x) * max(0.0, min((value - low) / (high - low), 1.0))
        color = theme.packed(theme.ACCENT, 0.7)
        imgui.get_window_draw_list().add_rect_filled((start.x, end.y - 2), (right, end.y), color)
    return new if changed else None


def _numbers(slot: Slot, names: Any, values: list[float], speed: float = 0.0) -> list[float] | None:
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


class Switch(FieldEditor):
    def fits(self, field: Field) -> bool:
        return field.type.is_scalar and field.leaves[0].dtype.kind == "b"

    def draw(self, slot: Slot) -> None:
        if imgui.checkbox(f"##{slot.name}", slot.value)[0]:
            slot.set(not slot.value)
        mark(slot.name)


class Number(FieldEditor):
    def fits(self, field: Field) -> bool:
        return field.type.is_scalar

    def draw(self, slot: Slot) -> None:
        if isinstance(slot.value, int) and abs(slot.value) >= 2**31:
            Json().draw(slot)  # imgui's integers have 32 bits.
        elif (new := _number(slot.name, slot.value, slot.field.options.range)) is not None:
            slot.set(new)


class Swatch(FieldEditor):
    def fits(self, field: Field) -> bool:
        return isinstance(field.type, VectorField) and field.type.cls is Color

    def draw(self, slot: Slot) -> None:
        flags = imgui.ColorEditFlags_
        style = flags.alpha_bar | flags.alpha_preview_half | flags.no_options | flags.hdr
        is_bright = max(slot.value) > 1  # No hex code has it.
        style |= flags.float if is_bright else flags.display_hex
        changed, parts = imgui.color_edit4(f"##{slot.name}", list(slot.value), style)
        mark(slot.name)
        if changed:
            slot.set(Color(*(round(each, 4) for each in parts)))


class Rotation(FieldEditor):
    """As degrees. While they are dragged they stay as they are, since many mean the same."""

    _last: ClassVar[dict[str, tuple[Quat, Vec3]]] = {}

    def fits(self, field: Field) -> bool:
        return isinstance(field.type, VectorField) and field.type.cls is Quat

    def draw(self, slot: Slot) -> None:
        turn, degrees = self._last.get(slot.name, (Quat(), Vec3()))
        if not max(abs(a - b) for a, b in zip(turn, slot.value, strict=True)) < 1e-6:
            degrees = angles.degrees_of(slot.value)
        if (new := _numbers(slot, "xyz", list(degrees), 0.5)) and math.isfinite(sum(new)):
            self._last[slot.name] = angles.rotation_of(Vec3(*new)), Vec3(*new)
            slot.set(self._last[slot.name][0])


class Vector(FieldEditor):
    def fits(self, field: Field) -> bool:
        return isinstance(field.type, VectorField)

    def draw(self, slot: Slot) -> None:
        speed = 0.25 if slot.field.name == "translation" else 0.0
        if new := _numbers(slot, slot.field.type.part_names, list(slot.value), speed):
            slot.set(type(slot.value)(*new))


class Choice(FieldEditor):
    def fits(self, field: Field) -> bool:
        return isinstance(field.type, EnumField)

    def draw(self, slot: Slot) -> None:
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


class Group(FieldEditor):
    """A small record such as a Timer: a line for each of its own fields."""

    def fits(self, field: Field) -> bool:
        return field.type.nested is not None

    def draw(self, slot: Slot) -> None:
        cls, values = type(slot.value), field_values(slot.value)
        for at, field in enumerate(cls.__schema__.fields):

            def propose(make: Callable[[], Any], at: int = at) -> None:
                slot.propose(lambda: from_values(cls, [*values[:at], make(), *values[at + 1 :]]))

            if field.name[0] != "_":
                imgui.set_next_item_width(imgui.get_content_region_avail().x / 2)
                name = f"{slot.name}.{field.name}"
                editor_for(field).draw(Slot(slot.editor, field, values[at], name, propose))
                imgui.same_line()
                imgui.text_disabled(field.name)


class AssetPicker(FieldEditor):
    _search, _paths = "", list[str]()

    def fits(self, field: Field) -> bool:
        return isinstance(field.type, HandleField)

    def draw(self, slot: Slot) -> None:
        world, handle_of, value = slot.editor.world, slot.editor.stage.handle_of, slot.value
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
        return isinstance(field.type, EntityField)

    def draw(self, slot: Slot) -> None:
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
            keys = editor.stage.keys
            named = [
                (Entity(e), k if "/" in k else editor.name_of(Entity(e))) for e, k in keys.items()
            ]
            self._found = [pair for pair in named if search.casefold() in pair[1].casefold()]
            self._search, self._names = search, ["None", *(name for _, name in self._found)]
        if (row := widgets.choose(self._names)) is not None:
            slot.set(self._found[row - 1][0] if row else None)
        imgui.end_combo()


class Line(FieldEditor):
    def fits(self, field: Field) -> bool:
        return field.type.annotation is str

    def draw(self, slot: Slot) -> None:
        text = slot.value.encode(errors="replace").decode()
        height = imgui.get_frame_height() + imgui.get_font_size() * min(text.count("\n"), 5)
        flags = imgui.InputTextFlags_.ctrl_enter_for_new_line
        changed, text = imgui.input_text_multiline(f"##{slot.name}", text, (-1, height), flags)
        mark(slot.name)
        if changed:
            slot.set(text)


class Json(FieldEditor):
    """Anything else, as a scene's file has it. It is read once the typing is over."""

    _typed: ClassVar[dict[int, str]] = {}

    def fits(self, field: Field) -> bool:
        return True

    def draw(self, slot: Slot) -> None:
        stage, value = slot.editor.stage, slot.value
        size = getattr(value, "size", len(value) if isinstance(value, Sized) else 0)
        try:
            if isinstance(size, int) and size > 200:
                raise Misfit(f"It has {size:,} items, which is too many to edit here.")
            text = json.dumps(stage.to_plain(slot.field, value))
        except (Misfit, TypeError, ValueError) as error:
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
            slot.propose(lambda: stage.from_plain(slot.field, _parsed(typed)))


def _parsed(text: str) -> Any:
    try:
        return parse(text)
    except BadText as bad:
        raise Misfit(f"That is not JSON. {bad}") from None


def _combo(name: str, shown: str) -> bool:
    is_open = imgui.begin_combo(f"##{name}", shown, imgui.ComboFlags_.height_largest)
    if not is_open:
        mark(name)
    return is_open
