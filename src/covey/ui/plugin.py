"""The system that works the buttons, and the plugin that adds it."""

from collections.abc import Callable
from dataclasses import dataclass

from covey import App, Commands, Entity, EventWriter, Local, Mut, PostUpdate, PreUpdate, Query, Res
from covey.input import Gamepads, InputQueue, Keyboard, Mouse, MouseButton
from covey.math import Vec2
from covey.plugin import EVERY_MODE, spawn_order
from covey.render import InheritedVisibility
from covey.sprite import Rectangle, SpritePlugin
from covey.transform import GlobalTransform
from covey.ui.button import Button, Clicked, style_buttons
from covey.ui.focus import is_confirmed, next_focus
from covey.ui.pointing import Cameras, ShownButton, button_at
from covey.window import Window


@dataclass
class _Cursor:
    """Where it was as the frame began. None is outside the window."""

    position: Vec2 | None = None


def work_buttons(
    buttons: Query[tuple[Entity, Mut[Button], Rectangle, GlobalTransform, InheritedVisibility]],
    cameras: Cameras,
    window: Res[Window],
    mouse: Res[Mouse],
    keys: Res[Keyboard],
    pads: Res[Gamepads],
    clicks: EventWriter[Clicked],
    commands: Commands,
    queue: Res[InputQueue],
    cursor: Local[_Cursor],
) -> None:
    """It goes by where the last frame drew them, which is what the player has seen."""
    began_at, cursor.position = cursor.position, mouse.position if mouse.inside else None
    if not len(buttons):
        return
    every = [ShownButton(*row, spawn_order(buttons, row[0])) for row in buttons]
    visible = [shown for shown in every if shown.inherited.visible and shown.button._is_shown]
    usable = [shown for shown in visible if shown.button.enabled]

    def usable_at(position: Vec2 | None) -> ShownButton | None:
        found = None if position is None else button_at(position, visible, window, cameras)
        return found if found is not None and found.button.enabled else None

    under = usable_at(cursor.position)
    held = next((shown for shown in every if shown.button.pressed), None)
    held, clicked = _follow_mouse(queue, began_at, held, usable_at)
    for shown in every:
        _set(shown.button, "pressed", shown is held and mouse.held(MouseButton.LEFT))
        _set(shown.button, "hovered", shown is under)
    if focused := [shown for shown in usable if shown.button.focused]:
        focus = max(focused, key=lambda shown: shown.birth)  # That of the newest menu wins.
        if under is not None and (mouse.motion or mouse.just_pressed(MouseButton.LEFT)):
            focus = under
        focus = next_focus(focus, usable, keys, pads, window)
        for shown in usable:
            _set(shown.button, "focused", shown is focus)
        clicked = clicked or ([focus] if is_confirmed(keys, pads) else [])
    for shown in clicked:
        clicks.send(Clicked(shown.entity))
        commands.trigger(Clicked(shown.entity), shown.entity)


def _follow_mouse(
    queue: InputQueue,
    position: Vec2 | None,
    held: ShownButton | None,
    usable_at: Callable[[Vec2 | None], ShownButton | None],
) -> tuple[ShownButton | None, list[ShownButton]]:
    """The button that is held now, and those that were clicked.

    A click is a press and a release on the same button, wherever the cursor has gone since.
    """
    clicked = []
    for entry in queue.applied:
        match entry:
            case ("move_cursor" | "resume", x, y, inside, *_):
                position = Vec2(x, y) if inside else None
            case ("press", "MouseButton.LEFT", *_):
                held = usable_at(position)
            case ("release", "MouseButton.LEFT", *_):
                if held is not None and usable_at(position) is held:
                    clicked.append(held)
                held = None
            case ("focus", False):
                held = None
    return held, clicked


def _set(button: Button, name: str, value: bool) -> None:
    """Only if it differs, so that `Changed[Button]` means something."""
    if getattr(button, name) != value:
        setattr(button, name, value)


@dataclass(frozen=True)
class ButtonPlugin:
    """Lets each Button be clicked, in PreUpdate, and gives it its look, in PostUpdate."""

    def build(self, app: App) -> None:
        """Add the systems that work and style buttons."""
        app.require_plugin(SpritePlugin)
        app.add_systems(PreUpdate, work_buttons, before_readers_of=(Button, Clicked))
        app.add_systems(PostUpdate, style_buttons, modes=EVERY_MODE)
