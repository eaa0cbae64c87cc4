"""The Text component."""

from covey import Component, f32, field
from covey.assets import Handle
from covey.math import Color, Vec2
from covey.render import Anchor, InheritedVisibility
from covey.text.font import Font, default_font
from covey.text.layout import Align, Layout, lay_out
from covey.transform import Transform


class Text(Component, requires=(Transform, InheritedVisibility), category="Rendering"):
    """Text in the world; or on the screen, with a ScreenAnchor."""

    value: str = ""
    size: f32 = field(default=24.0, tooltip="The height of an em, in world units.")
    color: Color = Color(1, 1, 1)
    font: Handle[Font] | None = None
    anchor: Vec2 = field(default=Anchor.CENTER, tooltip="The point of it that is at the entity.")
    width: f32 = field(default=0.0, tooltip="Lines wrap at this. At 0 they do not.")
    align: Align = Align.LEFT
    line_spacing: f32 = 1.0


def measure_text(text: Text, font: Font | None = None) -> Vec2:
    """Return the size of a text. If it names a font, pass what that handle has loaded."""
    if not isinstance(font, Font | None):
        raise TypeError(
            f"measure_text takes a Font, not {font!r}. "
            "Assets[Font].get(handle) gives the Font once it has loaded."
        )
    layout = layout_of(text, font or default_font())
    return Vec2(layout.width, layout.height)


def layout_of(text: Text, font: Font) -> Layout:
    return lay_out(
        text.value,
        font,
        text.size,
        width=text.width,
        align=text.align,
        line_spacing=text.line_spacing,
    )
