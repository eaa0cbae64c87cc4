"""F5 saves the game, even with the ball in flight. F9, or Continue in the menu, loads it."""

import logging
import os
from pathlib import Path

import platformdirs

from covey import (
    App,
    Component,
    EventReader,
    Headless,
    Last,
    Mut,
    Query,
    Res,
    ResMut,
    Resource,
    SceneError,
    Startup,
    State,
    Time,
    Update,
    With,
    World,
)
from covey.demos.breakout.art import NEON
from covey.demos.breakout.model import SHOW, VIEW, Act, Game
from covey.demos.breakout.scene import show_hint
from covey.input import Actions
from covey.replay import recorded
from covey.scene import load, save
from covey.text import Text
from covey.transform import Transform
from covey.ui import Clicked


class SaveFile(Resource, transient=True):  # What is transient is left out of the save.
    path: Path
    is_in_use: bool
    exists: bool = False


class Notice(Resource, transient=True):
    text: str = ""
    seconds_left: float = 2.0


class NoticeBoard(Component): ...


class ContinueButton(Component): ...


def set_up(world: World) -> None:
    """A headless run leaves the player's own save alone, unless BREAKOUT_SAVE names a file."""
    chosen = os.environ.get("BREAKOUT_SAVE")
    usual = platformdirs.user_data_path("covey", appauthor=False) / "breakout.covey"
    is_in_use = recorded(world, lambda: bool(chosen) or not world.has_resource(Headless))
    world.insert_resource(SaveFile(Path(chosen or usual), is_in_use))
    look_for_save(world)
    world.spawn(NoticeBoard(), Text(size=22, color=NEON), Transform(y=34 - VIEW.y / 2, z=20))


def look_for_save(world: World) -> bool:
    """With `recorded`, a replay gets the answer that its recording got, whatever is on the disk."""
    file = world.resource(SaveFile)
    file.exists = file.is_in_use and recorded(world, lambda: os.path.isfile(file.path))
    return file.exists


def wants_to_save(actions: Res[Actions[Act]], game: State[Game], file: Res[SaveFile]) -> bool:
    is_under_way = game.current in (Game.PLAYING, Game.PAUSED)
    return actions.just_pressed(Act.SAVE) and is_under_way and file.is_in_use


def wants_to_load(
    actions: Res[Actions[Act]], clicks: EventReader[Clicked], buttons: Query[ContinueButton]
) -> bool:
    return any(click.entity in buttons for click in clicks) or actions.just_pressed(Act.LOAD)


def save_game(world: World) -> None:
    try:
        save(world, world.resource(SaveFile).path)
        world.resource(SaveFile).exists = True
        world.insert_resource(Notice("Saved"))
    except SceneError as error:
        complain(world, "The game could not be saved", error)


def load_game(world: World) -> None:
    if not look_for_save(world):
        world.insert_resource(Notice("There is no saved game. F5 makes one."))
        return
    try:
        load(world, world.resource(SaveFile).path, replace=True)
        world.insert_resource(Notice("Loaded"))
    except SceneError as error:  # The game goes on as it was.
        complain(world, "The saved game could not be loaded", error)


def complain(world: World, text: str, error: SceneError) -> None:
    logging.getLogger(__name__).error("%s", error)
    world.insert_resource(Notice(text, seconds_left=4))


def show_notice(
    time: Res[Time], notice: ResMut[Notice], boards: Query[Mut[Text], With[NoticeBoard]]
) -> None:
    notice.seconds_left -= time.delta
    text = notice.text if notice.seconds_left > 0 else ""
    if boards.single().value != text:
        boards.single().value = text


def plugin(app: App) -> None:
    app.insert_resource(Notice())
    app.add_systems(Startup, set_up, order=1)
    app.add_systems(Update, show_notice, after=show_hint, in_set=SHOW)
    # A save has whole frames, so both happen at the end of one.
    app.add_systems(Last, save_game, run_if=wants_to_save, order=1)
    app.add_systems(Last, load_game, run_if=wants_to_load, order=2)
