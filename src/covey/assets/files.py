"""A server's sources, and which assets were made from which of their files."""

import os
import threading
from collections.abc import Callable
from pathlib import Path

from covey.assets.paths import CODE, Address, is_source_name
from covey.assets.sources import FolderSource, Source
from covey.assets.watcher import Watcher
from covey.ecs import mistakes
from covey.ecs.errors import AssetError


class Files:
    """`on_change` is called, on any thread, with the id of each asset that is out of date."""

    def __init__(self, folder: Path, on_change: Callable[[int], None]) -> None:
        self.folder = folder
        self.watcher = Watcher(self.on_disk, self._changed)
        self._on_change = on_change
        self._lock = threading.RLock()
        self._sources: dict[str, Source] = {"": FolderSource(folder)}
        self._listeners: list[Callable[[str], None]] = []  # Sources hold them only weakly.
        self._users: dict[Address, set[int]] = {}
        self._used: dict[int, set[Address]] = {}

    def add_source(self, name: str, source: Source) -> None:
        if not (isinstance(name, str) and is_source_name(name)):
            raise ValueError(f"A source's name is a word of 2 or more letters, not {name!r}.")
        if name in self._sources or name == CODE:
            raise ValueError(f"There is a source called {name!r} already. Pick another name.")
        self._sources[name] = source
        self._listeners.append(lambda file: self._changed(Address(name, file)))
        source._tell(self._listeners[-1])
        for address in [each for each in list(self._users) if each.source == name]:
            self._changed(address)

    def note(self, address: Address, user: int) -> None:
        with self._lock:
            self._users.setdefault(address, set()).add(user)
            self._used.setdefault(user, set()).add(address)

    def read(self, address: Address, user: int) -> bytes:
        self.note(address, user)
        source = self.source_of(address)
        self.watcher.follow(address)
        data = source.read(address.file)
        if not isinstance(data, bytes):
            raise AssetError(f"{type(source).__name__}.read gave {type(data).__name__}, not bytes.")
        return data

    def forget(self, user: int, keep: Address | None = None) -> None:
        with self._lock:
            addresses = self._used.pop(user, set())
            if keep is not None:
                self.note(keep, user)
            for address in addresses - {keep}:
                self._users[address].discard(user)
                if not self._users[address]:
                    del self._users[address]
                    self.watcher.forget(address)

    def source_of(self, address: Address) -> Source:
        name = address.source
        if name not in self._sources and name.lower() in ("http", "https"):
            origin, _, rest = address.file.partition("/")
            raise AssetError(
                "Nothing is downloaded unless the game asks for it. Call "
                f'add_source("web", HttpSource("{name}://{origin}")), and load "web://{rest}".'
            )
        if name not in self._sources:
            near = mistakes.closest(name, list(self._sources))
            raise AssetError(f"There is no source {name!r}.{near} Add one with add_source.")
        if name and address.is_outside:
            raise AssetError(f"The path leads out of the source {name!r}. Name a file in it.")
        if "\0" in address.file:
            raise AssetError("The path has a null character, which no file's name can have.")
        return self._sources[name]

    def on_disk(self, address: Address) -> Path | None:
        return self.source_of(address)._on_disk(address.file)

    def check_links(self, owner: Address, named: Address) -> None:
        """A link must not take a file's path out of the folders that the file itself is in."""
        start, target = self.on_disk(owner), self.on_disk(named)
        if start is None or target is None:
            return
        depth = 1 if owner.is_outside else owner.file.count("/") + 1
        allowed = [Path(os.path.realpath(folder)) for folder in start.parents[:depth]]
        real = Path(os.path.realpath(target))
        if not any(map(real.is_relative_to, [*allowed, Path(os.path.realpath(start)).parent])):
            raise AssetError(
                f"It names {named.file!r}, which a link leads outside the folder that it may "
                "read from. Put a copy in the place of the link."
            )

    def _changed(self, address: Address) -> None:
        with self._lock:
            users = sorted(self._users.get(address, ()))
        for user in users:
            self._on_change(user)
