"""A server's sources, and which assets were made from which of their files."""

import os
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias, TypeVar

from covey import AssetError
from covey.assets.paths import CODE, AssetPath, is_source_name
from covey.assets.sources import FolderSource, Source
from covey.assets.watcher import FileWatcher
from covey.ecs import mistakes

T = TypeVar("T")
_Measurement: TypeAlias = tuple[Callable[[bytes], object], object]
"""A function of a file's bytes, and what it gave."""


class Files:
    """`on_change` is called, on any thread, with the id of each asset that is out of date."""

    def __init__(self, folder: Path, on_change: Callable[[int], None]) -> None:
        self.folder = folder
        self.watcher = FileWatcher(self.on_disk, self._changed)
        self._on_change = on_change
        self._lock = threading.RLock()
        self._sources: dict[str, Source] = {"": FolderSource(folder)}
        self._listeners: list[Callable[[str], None]] = []  # Sources hold them only weakly.
        # A user with a measurement depends only on that, and not on all of the file.
        self._users: dict[AssetPath, dict[int, _Measurement | None]] = {}
        self._used: dict[int, set[AssetPath]] = {}

    def add_source(self, name: str, source: Source) -> None:
        if not (isinstance(name, str) and is_source_name(name)):
            raise ValueError(f"A source's name is a word of 2 or more letters, not {name!r}.")
        if name in self._sources or name == CODE:
            raise ValueError(f"There is a source called {name!r} already. Pick another name.")
        self._sources[name] = source
        self._listeners.append(lambda file: self._changed(AssetPath(name, file)))
        source._tell(self._listeners[-1])
        for address in [each for each in list(self._users) if each.source == name]:
            self._changed(address)

    def note(self, address: AssetPath, user: int) -> None:
        with self._lock:
            self._users.setdefault(address, {})[user] = None
            self._used.setdefault(user, set()).add(address)

    def read(self, address: AssetPath, user: int) -> bytes:
        self.note(address, user)
        source = self.source_of(address)
        self.watcher.follow(address)
        data = source.read(address.file)
        if not isinstance(data, bytes):
            raise AssetError(f"{type(source).__name__}.read gave {type(data).__name__}, not bytes.")
        return data

    def measure(self, address: AssetPath, user: int, measure: Callable[[bytes], T]) -> T | None:
        """What `measure` gives for the file, or None if reading or measuring it fails.

        The user is out of date only when that changes.
        """
        with self._lock:
            needs_all = self._users.get(address, {}).get(user, ()) is None
        try:
            value = measure(self.read(address, user))
        except Exception:
            value = None
        with self._lock:
            if not needs_all and user in self._users.get(address, {}):
                self._users[address][user] = measure, value
        return value

    def measure_again(self, address: AssetPath) -> None:
        """Report the users whose measurement has changed. A broken file changes none."""
        with self._lock:
            users = [(user, how) for user, how in self._users.get(address, {}).items() if how]
        for user, (measure, value) in sorted(users):
            try:
                has_changed = measure(self.source_of(address).read(address.file)) != value
            except Exception:
                continue
            if has_changed:
                self._on_change(user)

    def forget(self, user: int, keep: AssetPath | None = None) -> None:
        with self._lock:
            addresses = self._used.pop(user, set())
            if keep is not None:
                self.note(keep, user)
            for address in addresses - {keep}:
                del self._users[address][user]
                if not self._users[address]:
                    del self._users[address]
                    self.watcher.forget(address)

    def source_of(self, address: AssetPath) -> Source:
        name = address.source
        if name not in self._sources and name.lower() in ("http", "https"):
            origin, _, rest = address.file.partition("/")
            raise AssetError(
                "Nothing is downloaded unless the game asks for it. Call "
                f'add_source("web", HttpSource("{name}://{origin}")), and load "web://{rest}".'
            )
        if name not in self._sources:
            near = mistakes.did_you_mean(name, list(self._sources))
            raise AssetError(f"There is no source {name!r}.{near} Add one with add_source.")
        if name and address.is_outside:
            raise AssetError(f"The path leads out of the source {name!r}. Name a file in it.")
        if "\0" in address.file:
            raise AssetError("The path has a null character, which no file's name can have.")
        return self._sources[name]

    def on_disk(self, address: AssetPath) -> Path | None:
        return self.source_of(address)._on_disk(address.file)

    def check_links(self, owner: AssetPath, named: AssetPath) -> None:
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

    def _changed(self, address: AssetPath) -> None:
        with self._lock:
            users = sorted(user for user, how in self._users.get(address, {}).items() if not how)
        for user in users:
            self._on_change(user)
        self.measure_again(address)
