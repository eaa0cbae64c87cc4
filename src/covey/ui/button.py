"""The Button component, its event, and its look."""

from covey import Changed, Component, Entity, Event, Mut, Query, f32, field
from covey.math import Color, Vec2
from covey.sprite import Rectangle


class Button(Component, requires=(Rectangle,), category="UI"):
    """A box that can be clicked. For a label, give the entity a Text too."""

    size: Vec2 = Vec2(240, 56)
    color: Color = Color(0.2, 0.23, 0.31)
    highlight_color: Color = field(
        default=Color(0.25, 0.42, 0.8), tooltip="While it is hovered or has the focus."
    )
    pressed_color: Color = Color(0.17, 0.29, 0.58)
    corner_radius: f32 = 10.0
    enabled: bool = True
    focused: bool = field(default=False, tooltip="Keys and gamepads act on the one that has it.")
    hovered: bool = field(default=False, transient=True)
    pressed: bool = field(default=False, transient=True)
    _is_shown: bool = field(default=False, transient=True)  # Until then its place is unknown.


class Clicked(Event):
    """Sent, and triggered on the entity, when a Button is clicked."""

    entity: Entity


def style_buttons(buttons: Query[tuple[Mut[Button], Mut[Rectangle]], Changed[Button]]) -> None:
    for button, box in buttons:
        box.size, box.corner_radius = button.size, button.corner_radius
        if not button.enabled:
            box.color = button.color.with_alpha(button.color.a * 0.4)
        elif button.pressed and button.hovered:
            box.color = button.pressed_color
        else:
            box.color = button.highlight_color if button.hovered or button.focused else button.color
        if not button._is_shown:
            button._is_shown = True
