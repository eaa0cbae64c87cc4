"""Scenes as assets."""

import posixpath
from pathlib import Path
from typing import final

from covey import AssetError, SceneError
from covey.assets import LoadContext
from covey.assets.paths import beside
from covey.assets.text_files import searchable_text
from covey.scene.documents.document import Document, Folder, read_document


@final
class Scene:
    """A scene or a prefab that the AssetServer has read, for `SceneRoot` and `spawn_prefab`."""

    _document: Document

    def __init__(self) -> None:
        raise TypeError('A Scene comes from a file: AssetServer.load("level.json").')

    def __repr__(self) -> str:
        return f"<Scene {self._document.title}>"


class SceneLoader:
    """It reads the prefabs too, so a change to any of them reloads the scene."""

    kind = Scene
    extensions: tuple[str, ...] = ("scene.json", "prefab.json", "json")

    def recognises(self, data: bytes) -> bool:
        """Sprite sheets end in .json too."""
        return '"covey_scene"' in searchable_text(data)

    def load(self, data: bytes, context: LoadContext) -> Scene:
        name, title = posixpath.basename(context._address.file), repr(context.path)
        scene = object.__new__(Scene)
        try:
            scene._document = read_document(_AssetFolder(context), name, data, title)
        except SceneError as error:  # The server names the file.
            raise AssetError(str(error).removeprefix(f"Cannot load {title}. ")) from None
        return scene


class _AssetFolder(Folder):
    def __init__(self, context: LoadContext) -> None:
        self._context = context

    def read(self, path: str) -> bytes:
        return self._context.read(path)

    def on_disk(self, path: str) -> Path | None:
        try:
            return self._context._files.on_disk(beside(self._context._address, path, None))
        except AssetError:  # Reading it says why.
            return None
