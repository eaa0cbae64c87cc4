"""How a game comes by its scene files."""

import contextlib
import os
from pathlib import Path

from covey import App, AssetError, Mode, World
from covey.assets import AssetServer
from covey.scene import SceneRoot, Scenes
from covey.tooling.documents import Document, SceneOverride
from covey.tooling.scenes import Switcher
from covey.tooling.schedules import isolate


def asset_folder(world: World) -> Path | None:
    if not world.has_resource(AssetServer):
        return None
    return world.resource(AssetServer)._catalogue.files.folder


def is_same_file(first: Path | None, second: Path | None) -> bool:
    return bool(first and second and os.path.realpath(first) == os.path.realpath(second))


def scene_files(world: World) -> list[tuple[str, Path]]:
    """Each of the game's scenes with each file that it loads. The first scene comes first."""
    switcher: Switcher | None = world.find_extension(Switcher)
    if switcher is None:
        return []
    found = []
    for name in filter(None, dict.fromkeys([world.resource(Scenes)._next, *switcher.functions])):
        with contextlib.suppress(Exception):  # Whoever enters that scene is told.
            files = [_on_disk(world, os.fspath(path)) for path in switcher.declared(name)._files]
            found += [(name, file) for file in files if file]
    return found


def entrance_to(world: World, file: Path) -> tuple[str, Path] | None:
    """The scene to enter, and which of its files the edited one stands in for.

    A file that no scene names, such as a new level, gets the systems of one that has a file.
    """
    found = scene_files(world)
    own = [pair for pair in found if is_same_file(pair[1], file)]
    others = [pair for pair in found if pair[0] in world.extension(Switcher).functions]
    return next(iter(own or sorted(others, key=lambda pair: pair[1].parent != file.parent)), None)


def rooted_files(world: World) -> list[Path]:
    """Those of the SceneRoots."""
    paths = [root.scene.path for root in world.query(SceneRoot) if root.scene]
    return [file for path in paths if path and (file := _on_disk(world, path))]


def first_scene(app: App) -> Path | None:
    """The file that the game begins with. It uses up the app."""
    placed: list[Path] = []

    def listen(document: Document) -> Document:
        document.on_placed = lambda *_: placed.extend(filter(None, [document.on_disk]))
        return document

    with app:
        if found := scene_files(app.world):
            return found[0][1]
        app.world.add_extension(SceneOverride(listen))
        app.mode, app._schedules.on_failure = Mode.EDIT, isolate
        app._frame.start()
        return next(iter(placed + rooted_files(app.world)), None)


def _on_disk(world: World, path: str) -> Path | None:
    catalogue = world.resource(AssetServer)._catalogue
    try:
        return catalogue.files.on_disk(catalogue.address_of(path))
    except AssetError:
        return None
