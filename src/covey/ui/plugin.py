"""The system that works the buttons, and the plugin that adds it."""

from dataclasses import dataclass

from covey.app.app import App
from covey.ecs._core import EventWriter, Query
from covey.ecs.commands import Commands
from covey.ecs.entity import Entity
from covey.ecs.parameters import Local, Res
from covey.ecs.query_spec import Mut
from covey.input import Gamepads, Keyboard, Mouse, MouseButton
from covey.render import InheritedVisibility
from covey.schedule.labels import PostUpdate, PreUpdate
from covey.schedule.modes import EVERY_MODE
from covey.sprite import Rectangle, SpritePlugin
from covey.transform import GlobalTransform
from covey.ui.button import Button, Clicked, style_buttons
from covey.ui.focus import is_confirmed, next_focus
from covey.ui.pointing import Cameras, Shown, button_at
from covey.window import Window


@dataclass
class _LastFrame:
    had_focus: bool = True


def work_buttons(
    buttons: Query[tuple[Entity, Mut[Button], Rectangle, GlobalTransform, InheritedVisibility]],
    cameras: Cameras,
    window: Res[Window],
    mouse: Res[Mouse],
    keys: Res[Keyboard],
    pads: Res[Gamepads],
    clicks: EventWriter[Clicked],
    commands: Commands,
    last: Local[_LastFrame],
) -> None:
    """It goes by where the last frame drew them, which is what the player has seen."""
    has_lost_focus, last.had_focus = last.had_focus and not window.focused, window.focused
    if not len(buttons):
        return
    every = [Shown(*row, buttons._birth_of(row[0])) for row in buttons]
    visible = [shown for shown in every if shown.inherited.visible and shown.button._is_shown]
    usable = [shown for shown in visible if shown.button.enabled]
    under = button_at(mouse.position, visible, window, cameras) if mouse.inside else None
    # Losing the focus releases the mouse's button, which the player has not done.
    if has_lost_focus or (under is not None and not under.button.enabled):
        under = None
    clicked = _follow_mouse(every, under, mouse)
    if focused := [shown for shown in usable if shown.button.focused]:
        focus = max(focused, key=lambda shown: shown.birth)  # That of the newest menu wins.
        if under is not None and (mouse.motion or mouse.just_pressed(MouseButton.LEFT)):
            focus = under
        focus = next_focus(focus, usable, keys, pads, window)
        for shown in usable:
            _set(shown.button, "focused", shown is focus)
        clicked = clicked or (focus if is_confirmed(keys, pads) else None)
    if clicked is not None:
        clicks.send(Clicked(clicked.entity))
        commands.trigger(Clicked(clicked.entity), clicked.entity)


def _follow_mouse(every: list[Shown], under: Shown | None, mouse: Mouse) -> Shown | None:
    """A click is a press and a release on the same button. Returns the one that got it."""
    left, clicked = MouseButton.LEFT, None
    if under is not None and mouse.just_released(left):
        began_now = mouse.just_pressed(left) and not mouse.held(left)
        clicked = under if under.button.pressed or began_now else None
    for shown in every:
        is_pressed = shown is under if mouse.just_pressed(left) else shown.button.pressed
        _set(shown.button, "pressed", is_pressed and mouse.held(left))
        _set(shown.button, "hovered", shown is under)
    return clicked


def _set(button: Button, name: str, value: bool) -> None:
    """Only if it differs, so that `Changed[Button]` means something."""
    if getattr(button, name) != value:
        setattr(button, name, value)


@dataclass(frozen=True)
class ButtonPlugin:
    """Lets each Button be clicked, in PreUpdate, and gives it its look, in PostUpdate."""

    def build(self, app: App) -> None:
        app._require(SpritePlugin)
        app.add_systems(PreUpdate, work_buttons, before_readers_of=(Button, Clicked))
        app.add_systems(PostUpdate, style_buttons, modes=EVERY_MODE)
