"""The editor's colours, fonts and icons."""

import importlib.util
from collections.abc import Iterable
from pathlib import Path

import imgui_bundle
from imgui_bundle import icons_fontawesome_6 as icons
from imgui_bundle import imgui


def _color(code: int) -> imgui.ImVec4:
    return imgui.ImVec4((code >> 16) / 255, (code >> 8 & 255) / 255, (code & 255) / 255, 1.0)


BACKDROP, PANEL, FIELD = _color(0x131519), _color(0x1F2229), _color(0x15171C)
RAISED, HOVERED, SELECTED = _color(0x2C313B), _color(0x3A414E), _color(0x2C4A74)
TEXT, DIM, ACCENT = _color(0xDDE1E8), _color(0x8A92A1), _color(0x5EA2FF)
WARNING, ERROR, PLAYING = _color(0xF2C14E), _color(0xFF7A70), _color(0x2E7D52)
HOT = _color(0xFFE066)
AXES = _color(0xF0605D), _color(0x7CCB5B), _color(0x5EA2FF), DIM
CLEAR = imgui.ImVec4(0, 0, 0, 0)
FONT_SIZE = 17.0

PLAIN_ICON = icons.ICON_FA_CIRCLE_DOT
_ICONS = {
    "Camera": icons.ICON_FA_VIDEO,
    "TileMap": icons.ICON_FA_MAP,
    "MapLayer": icons.ICON_FA_LAYER_GROUP,
    "Sprite": icons.ICON_FA_IMAGE,
    "Text": icons.ICON_FA_FONT,
    "Mesh3D": icons.ICON_FA_CUBE,
    **dict.fromkeys(("Rectangle", "Circle", "Line"), icons.ICON_FA_SHAPES),
    **dict.fromkeys(("PointLight2D", "PointLight", "SpotLight"), icons.ICON_FA_LIGHTBULB),
    **dict.fromkeys(("AmbientLight2D", "AmbientLight", "DirectionalLight"), icons.ICON_FA_SUN),
    "ParticleEmitter": icons.ICON_FA_WAND_MAGIC_SPARKLES,
}
_COLORS = {
    "text": TEXT,
    "text_disabled": DIM,
    "window_bg tab_selected tab_dimmed_selected": PANEL,
    "frame_bg": FIELD,
    "menu_bar_bg title_bg title_bg_active tab tab_dimmed docking_empty_bg": BACKDROP,
    "popup_bg": _color(0x262A33),
    "button frame_bg_hovered frame_bg_active tab_hovered separator border": RAISED,
    "button_hovered header_hovered scrollbar_grab": HOVERED,
    "header header_active button_active text_selected_bg": SELECTED,
    "check_mark slider_grab slider_grab_active tab_selected_overline drag_drop_target": ACCENT,
    "separator_hovered separator_active nav_cursor": ACCENT,
    "child_bg scrollbar_bg tab_dimmed_selected_overline resize_grip": CLEAR,
    "modal_window_dim_bg": imgui.ImVec4(0, 0, 0, 0.55),
}


def packed(color: imgui.ImVec4, alpha: float = 1.0) -> int:
    return imgui.color_convert_float4_to_u32((color.x, color.y, color.z, alpha))


def icon_of(types: Iterable[type]) -> str:
    names = {cls.__name__ for cls in types}
    return next((icon for name, icon in _ICONS.items() if name in names), PLAIN_ICON)


def apply() -> None:
    """To the current context."""
    style = imgui.get_style()
    for names, color in _COLORS.items():
        for name in names.split():
            style.set_color_(getattr(imgui.Col_, name), color)
    style.window_padding, style.frame_padding = imgui.ImVec2(8, 8), imgui.ImVec2(6, 3)
    style.item_spacing, style.cell_padding = imgui.ImVec2(6, 4), imgui.ImVec2(3, 2)
    style.frame_rounding = style.grab_rounding = style.tab_rounding = 3
    style.popup_rounding = style.window_rounding = style.scrollbar_rounding = 5
    style.window_border_size, style.tab_bar_border_size, style.scrollbar_size = 0, 0, 11
    style.docking_separator_size, style.window_menu_button_position = 3, imgui.Dir.none
    style.font_size_base = FONT_SIZE
    _add_fonts()


def _add_fonts() -> None:
    package = importlib.util.find_spec("font_source_sans_pro")
    assert package is not None and package.origin is not None
    fonts = imgui.get_io().fonts
    text = Path(package.origin).parent / "files/SourceSansPro-Regular.ttf"
    fonts.add_font_from_file_ttf(str(text), FONT_SIZE)
    merged = imgui.ImFontConfig()
    merged.merge_mode, merged.glyph_min_advance_x = True, 14.0
    symbols = Path(imgui_bundle.__file__).parent / "assets/fonts/Font_Awesome_6_Free-Solid-900.otf"
    fonts.add_font_from_file_ttf(str(symbols), 12.0, merged)
