"""`save` and `load`."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

from covey import SceneError, World
from covey.ecs import mistakes
from covey.scene.documents.reader import load_scene, read_scene
from covey.scene.documents.writer import write_scene
from covey.scene.loading.payload import Ids
from covey.scene.loading.placing import place
from covey.scene.loading.registry import TypeRegistry
from covey.scene.saves.reader import read_save
from covey.scene.saves.summary import PngSource, SaveHeader, header_of
from covey.scene.saves.unknown_data import UnknownData
from covey.scene.saves.writer import write_save


def save(
    world: World,
    path: str | os.PathLike[str],
    *,
    summary: Any = None,
    thumbnail: PngSource | bytes | bool | None = True,
) -> None:
    """Write the entities as a readable `.json` scene, or the whole game as a `.covey` save.

    A save keeps the `summary` and the `thumbnail` for `read_header`. A game that draws gets a small
    picture of its last frame, unless `thumbnail` is False. If anything goes wrong it
    raises SceneError, and a file that was there stays whole.
    """
    file = _checked(world, path, "save")
    if world._before_use is not None:
        world.extension(UnknownData).catch_up()
    if file.suffix.lower() == ".covey":
        write_save(world, file, summary, False if thumbnail is None else thumbnail)
    elif summary is None and isinstance(thumbnail, bool | None):
        write_scene(world, file)
    else:
        raise SceneError(f"Cannot save {file}. Only a .covey save has a summary or a thumbnail.")


def read_header(path: str | os.PathLike[str]) -> SaveHeader:
    """Read a save's time, thumbnail and summary, and nothing else of it. Raises SceneError."""
    if not isinstance(path, str | os.PathLike):
        raise mistakes.wrong_type("read_header", "only a path", path)
    return header_of(Path(path))


def load(
    world: World,
    path: str | os.PathLike[str],
    types: Iterable[type | ModuleType] = (),
    *,
    replace: bool = False,
) -> Ids:
    """Add a file's entities to the world, and return them. A save also sets resources and states.

    `types` has classes, or modules of them, that neither the world nor its app knows. With
    `replace`, all other entities are despawned first. After a SceneError, nothing has changed.
    """
    file = _checked(world, path, "load")
    known = TypeRegistry(world, types)
    if world._before_use is not None:
        world.extension(UnknownData).catch_up(known)
    if file.suffix.lower() == ".json":
        with _reading(file):
            document = read_scene(file)
        return load_scene(world, document, known, replace)
    with _reading(file):
        payload = read_save(world, file, known)
    is_new = world._issued == 1 and payload.allocator is not None and not world._observers.is_firing
    return place(world, payload, replace=replace or is_new)


@contextmanager
def _reading(file: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SceneError(f"Cannot load {file}: {error.strerror or error}.") from None


def _checked(world: World, path: str | os.PathLike[str], action: str) -> Path:
    if not isinstance(world, World):
        raise mistakes.wrong_type(action, "a World first", world, "For an app, pass app.world.")
    if not isinstance(path, str | os.PathLike):
        raise mistakes.wrong_type(action, "a path", path)
    if (file := Path(path)).suffix.lower() not in (".json", ".covey"):
        raise SceneError(
            f"Cannot {action} {file}. End the name in .json for a scene, or in .covey for a save."
        )
    return file
