"""A campfire or F5 saves the game, even in the cut-scene. F9 loads it, also in a later run."""

import logging
import os
from pathlib import Path

import platformdirs

from covey import (
    App,
    EventReader,
    Headless,
    Last,
    Mode,
    Res,
    Resource,
    SceneError,
    Startup,
    Time,
    World,
)
from covey.demos.platformer.model import Act, Cue, Happened, Notice
from covey.input import Actions
from covey.replay import recorded
from covey.scene import load, save


class SaveFile(Resource, transient=True):  # What is transient is left out of saves.
    path: Path = Path()
    is_in_use: bool = False


def find_save(world: World) -> None:
    """A headless run leaves the player's own save alone, unless PLATFORMER_SAVE names a file."""
    chosen = os.environ.get("PLATFORMER_SAVE")
    usual = platformdirs.user_data_path("covey", appauthor=False) / "platformer.covey"
    is_in_use = recorded(world, lambda: bool(chosen) or not world.has_resource(Headless))
    world.insert_resource(SaveFile(Path(chosen or usual), is_in_use))
    if has_save(world):
        announce(world, "Press F9 to continue from your checkpoint", seconds=8)


def has_save(world: World) -> bool:
    """With `recorded`, a replay gets the answer that its recording got, whatever is on the disk."""
    file = world.resource(SaveFile)
    return file.is_in_use and recorded(world, lambda: os.path.isfile(file.path))


def wants_to_save(
    actions: Res[Actions[Act]], events: EventReader[Happened], file: Res[SaveFile]
) -> bool:
    has_made_camp = Cue.CAMP in [event.cue for event in events]
    return (has_made_camp or actions.just_pressed(Act.SAVE)) and file.is_in_use


def wants_to_continue(actions: Res[Actions[Act]]) -> bool:
    return actions.just_pressed(Act.CONTINUE)


def save_game(world: World) -> None:
    announce(world, "Checkpoint")  # The notice is saved too, so it shows again after a load.
    try:
        save(world, world.resource(SaveFile).path)
    except SceneError as error:
        logging.getLogger(__name__).error("%s", error)
        announce(world, "The game could not be saved")


def load_game(world: World) -> None:
    if not has_save(world):
        announce(world, "There is no saved game. A campfire or F5 makes one.")
        return
    try:
        load(world, world.resource(SaveFile).path, replace=True)
    except SceneError as error:  # The game goes on as it was.
        logging.getLogger(__name__).error("%s", error)
        announce(world, "The saved game could not be loaded")


def announce(world: World, text: str, seconds: float = 2.5) -> None:
    world.insert_resource(Notice(text, until=world.resource(Time).elapsed + seconds))


def plugin(app: App) -> None:
    app.insert_resource(SaveFile())
    app.add_systems(Startup, find_save, modes=Mode.PLAY, order=1)
    # A save has whole frames, so both happen at the end of one.
    app.add_systems(Last, save_game, run_if=wants_to_save, order=1)
    app.add_systems(Last, load_game, run_if=wants_to_continue, order=2)
