"""The game's code: making apps of it, and noticing that it has been edited."""

import linecache
import sys
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

from covey import App
from covey.reloading.reloader import Reloader
from covey.reloading.saved_files import SavedFiles
from covey.reloading.sources import modules_in, without_bytecode


class GameProject(ABC):
    """The command line knows how a game is imported."""

    def __init__(self, name: str, folder: Path, *, is_installed: bool = False) -> None:
        self.name = name
        self.folder = folder.resolve()
        self.is_installed = is_installed
        """Its files are Covey's own, and so are not to be overwritten by accident."""
        self.types: tuple[Any, ...] = ()
        self._files: list[Path] = []
        self._reloader: Reloader | None = None
        self._watcher: SavedFiles | None = None
        self._is_edited = False

    @abstractmethod
    def import_code(self) -> None: ...

    @abstractmethod
    def find_app(self) -> App:
        """The app of the code that has last run."""

    @abstractmethod
    def describe(self, error: BaseException) -> str: ...

    def new_app(self, *, reloads: bool = False) -> App:
        """From a fresh import, so that no global variable remembers an earlier run."""
        keeps_modules = self.is_installed and not self._is_edited
        old = {} if keeps_modules else {m.__name__: m for m in modules_in(self.folder)}
        for name, module in old.items():
            sys.modules.pop(name, None)
            linecache.cache.pop(str(module.__file__), None)
        try:
            with without_bytecode():
                self.import_code()
                app = self.find_app()
        except BaseException:
            for module in modules_in(self.folder) if old else ():
                sys.modules.pop(module.__name__, None)
            sys.modules.update(old)
            self._watch_neighbours(True)
            raise
        self._files = [Path(str(module.__file__)) for module in modules_in(self.folder)]
        self._reloader = Reloader(app, self.folder, self.find_app) if reloads else None
        self._watcher = SavedFiles(self._reloader.files if self._reloader else lambda: self._files)
        return app

    def has_changed(self) -> bool:
        has_changed = self._watcher is not None and self._watcher.has_changed()
        self._is_edited |= has_changed
        return has_changed

    def reload(self) -> list[str]:
        """Give the app that `reloads` the new code. It returns notes, or raises."""
        assert self._reloader is not None
        self._watch_neighbours(True)
        notes = self._reloader.reload()
        self._watch_neighbours(False)
        return notes

    def _watch_neighbours(self, included: bool) -> None:
        if self._watcher is not None:
            self._watcher.include_neighbours(included)
