"""The title, pause and end screens."""

from covey import (
    App,
    AppExit,
    ChildOf,
    Color,
    Commands,
    Component,
    DespawnOnExit,
    EventReader,
    EventWriter,
    OnEnter,
    Query,
    Res,
    State,
    Update,
    Vec2,
)
from covey.demos.breakout.art import DUSK, FAINT, NEON, NIGHT, RAINBOW
from covey.demos.breakout.model import PLAY, Game, Score
from covey.demos.breakout.saving import ContinueButton, SaveFile
from covey.sprite import Rectangle
from covey.text import Align, Text
from covey.transform import Transform
from covey.ui import Button, Clicked

HELP = """Move with the mouse, ← →, A D or a gamepad
Esc pauses  ·  M mutes  ·  F11 fills the screen
F5 saves  ·  F9 loads"""
AGAIN: dict[str, Game | None] = {"Play again": Game.PLAYING, "Menu": Game.MENU}
SCREENS: dict[Game, tuple[str, Color, dict[str, Game | None]]] = {
    Game.MENU: ("BREAKOUT", NEON, {"Play": Game.PLAYING, "Quit": None}),
    Game.PAUSED: ("PAUSED", NEON, {"Resume": Game.PLAYING, "Menu": Game.MENU}),
    Game.GAME_OVER: ("GAME OVER", RAINBOW[0], AGAIN),
    Game.WON: ("YOU WIN!", RAINBOW[2], AGAIN),
}


class Choice(Component):
    leads_to: Game | None
    """None quits."""


def open_menu(
    commands: Commands, game: State[Game], score: Res[Score], file: Res[SaveFile]
) -> None:
    title, color, choices = SCREENS[game.current]
    note = HELP
    if choices is AGAIN:
        record = "That is your best yet" if score.value == score.best > 0 else "Try for more"
        note = f"{score.value:,} points, on level {score.level}\n{record}"

    buttons: dict[str, Component] = {label: Choice(state) for label, state in choices.items()}
    if game.current is Game.MENU and file.exists:
        buttons = {"Continue": ContinueButton(), **buttons}

    size = Vec2(440, 202 + 64 * len(buttons))
    top = size.y / 2
    panel = commands.spawn(
        Rectangle(size, NIGHT.with_alpha(0.99), corner_radius=18),
        Transform(y=top - 225, z=10),
        DespawnOnExit(game.current),  # Its children go with it.
    )
    on_panel = ChildOf(panel)
    commands.spawn(Rectangle(size, color, outline=2, corner_radius=18), on_panel)
    commands.spawn(Text(title, 64, color), Transform(y=top - 53), on_panel)
    commands.spawn(Text(note, 17, FAINT, align=Align.CENTER), Transform(y=top - 125), on_panel)
    for row, (label, role) in enumerate(buttons.items()):
        button = Button(
            Vec2(260, 50),
            color=DUSK.lerp(NIGHT, 0.75),
            highlight_color=DUSK,
            pressed_color=DUSK.lerp(NIGHT, 0.3),
            focused=row == 0,  # With a focus, keys and gamepads work the buttons too.
        )
        commands.spawn(button, Text(label), role, Transform(y=top - 207 - 64 * row), on_panel)


def choose(
    clicks: EventReader[Clicked],
    choices: Query[Choice],
    game: State[Game],
    exits: EventWriter[AppExit],
) -> None:
    for click in clicks:
        if click.entity not in choices:
            continue
        leads_to = choices[click.entity].leads_to
        if leads_to is None:
            exits.send(AppExit())
        else:
            game.set(leads_to)


def plugin(app: App) -> None:
    for state in SCREENS:
        app.add_systems(OnEnter(state), open_menu, after_writers_of=Score)
    app.add_systems(Update, choose, before=PLAY)
