"""Small widgets that several panels use."""

from collections.abc import Iterator, Sequence
from typing import Any

from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui

from covey.editor import theme
from covey.editor.panel import mark

_carried: list[Any] = []


def tooltip(text: str | None) -> None:
    flags = imgui.HoveredFlags_.for_tooltip | imgui.HoveredFlags_.allow_when_disabled
    if text and imgui.is_item_hovered(flags) and imgui.begin_tooltip():
        imgui.push_text_wrap_pos(420)
        imgui.text_unformatted(text)
        imgui.pop_text_wrap_pos()
        imgui.end_tooltip()


def note(text: str, color: imgui.ImVec4 = theme.DIM) -> None:
    imgui.push_style_color(imgui.Col_.text, color)
    imgui.text_wrapped(text)
    imgui.pop_style_color()


def button(name: str, label: str = "", tip: str = "", lit: imgui.ImVec4 | None = None) -> bool:
    for each in (imgui.Col_.button, imgui.Col_.button_hovered) if lit is not None else ():
        imgui.push_style_color(each, lit or theme.SELECTED)
    is_pressed = imgui.button(f"{label or name}###{name}")
    imgui.pop_style_color(0 if lit is None else 2)
    mark(name)
    tooltip(tip)
    return is_pressed


def toggle(name: str, label: str, tip: str, is_on: bool) -> bool:
    """Whether it was clicked."""
    return button(name, label, tip, theme.SELECTED if is_on else None)


def menu_item(name: str, keys: str = "", *, enabled: bool = True, label: str = "") -> bool:
    is_chosen = imgui.menu_item(f"{label or name}###{name}", keys, False, enabled)[0]
    mark(name)
    return is_chosen


def search_box(name: str, text: str, width: float = -1.0) -> str:
    imgui.set_next_item_width(width)
    hint = f"{icons.ICON_FA_MAGNIFYING_GLASS}  Search"
    text = imgui.input_text_with_hint(f"##{name}", hint, text)[1]
    mark(name)
    return text


def visible_rows(count: int, height: float = -1.0) -> Iterator[int]:
    """Those that are in view. The others cost nothing."""
    clipper = imgui.ListClipper()
    clipper.begin(count, height)
    while clipper.step():
        yield from range(clipper.display_start, clipper.display_end)


def choose(labels: Sequence[str], prefix: str = "Choice") -> int | None:
    """A list in a popup, which closes on a choice."""
    chosen = None
    if imgui.begin_child("choices", (0, 260)):
        for row in visible_rows(len(labels)):
            if imgui.selectable(f"{labels[row]}###{row}", False)[0]:
                chosen = row
            mark(f"{prefix}/{labels[row]}")
    imgui.end_child()
    if chosen is not None:
        imgui.close_current_popup()
    return chosen


def offer(kind: str, value: object, label: str) -> None:
    """Let the last widget be dragged."""
    if imgui.begin_drag_drop_source():
        _carried[:] = [value]
        imgui.set_drag_drop_payload_py_id(kind, 0)
        imgui.text_unformatted(label)
        imgui.end_drag_drop_source()


def dropped(kind: str) -> Any:
    """What has just been dropped on the last widget, or None."""
    if not imgui.begin_drag_drop_target():
        return None
    payload = imgui.accept_drag_drop_payload_py_id(kind)
    imgui.end_drag_drop_target()
    return None if payload is None else _carried[0]
