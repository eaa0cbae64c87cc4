"""A scene's file and its prefabs, checked as far as that goes without the game's classes."""

import os
import posixpath
import re
import stat
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import Any

from covey import AssetError, SceneError
from covey.assets.json_lines import Place, line_of
from covey.assets.text_files import EncodingError, decode_text
from covey.ecs import mistakes
from covey.reflect.errors import wrong
from covey.scene.documents import limits
from covey.scene.documents.json_text import BadText, parse

FORMAT = 1
ENTITY_KEYS = ("id", "prefab", "overrides", "child_order")
_FILE_KEYS = ("$schema", "covey_scene", "versions", "entities")
_ABSOLUTE = re.compile(r"/|[A-Za-z]:|[\w+.-]+://")


class Folder(ABC):
    """Where the files are. Paths are relative to the folder of the outermost one."""

    @abstractmethod
    def read(self, path: str) -> bytes:
        """Raises OSError or AssetError."""

    @abstractmethod
    def on_disk(self, path: str) -> Path | None: ...


class DiskFolder(Folder):
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def read(self, path: str) -> bytes:
        status = (file := self._folder / path).stat()
        if not stat.S_ISREG(status.st_mode):
            raise OSError("It is a folder, a pipe or a device, and no file")
        if status.st_size > limits.LARGEST_FILE:
            raise OSError(_too_large(status.st_size))
        return file.read_bytes()

    def on_disk(self, path: str) -> Path:
        return Path(os.path.abspath(self._folder / path))


class Document:
    def __init__(self, data: bytes, title: str, on_disk: Path | None) -> None:
        self.title = title
        self.on_disk = on_disk
        self.prefabs: dict[str, Document] = {}
        """By the path that the file gives."""
        self.on_placed: Callable[[Any, list[int]], None] | None = None
        """For the editor. It gets the Template and the new ids, unless those are an instance."""
        self.weight = len(data)
        self.depth = 0
        if len(data) > limits.LARGEST_FILE:
            raise SceneError(f"Cannot load {title}. {_too_large(len(data))}.")
        try:
            text = decode_text(data)
            self._text = text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
            plain = parse(self._text)
        except (BadText, EncodingError) as bad:
            raise SceneError(f"Cannot load {title}. {bad}") from None
        self._check_format(plain)
        self.versions: dict[str, int] = plain.get("versions", {})
        self.entries: list[dict[str, Any]] = plain.get("entities", [])
        self._check_parts()
        self.count = len(self.entries)
        """With the prefabs' entities. An instance is counted beside its root."""

    def line_of(self, place: Place) -> int:
        return line_of(self._text, place)

    def error(self, place: Place, cause: str, within: str = "") -> SceneError:
        where = f"Line {self.line_of(place)}" + (f", in {within}" if within else "")
        return SceneError(f"Cannot load {self.title}. {where}: {cause}")

    def files(self) -> set[Path | None]:
        """Its own, and those of all prefabs below it."""
        found = {id(self): self}
        for each in (pending := [self]):
            fresh = {id(p): p for p in each.prefabs.values() if id(p) not in found}
            found |= fresh
            pending += fresh.values()
        return {each.on_disk for each in found.values()}

    def _check_format(self, plain: Any) -> None:
        if not isinstance(plain, dict) or "covey_scene" not in plain:
            raise self.error((), 'It is not a scene. One starts with {"covey_scene": 1, ...')
        if not _is_count(version := plain["covey_scene"]):
            raise self.error(["covey_scene"], wrong("1", version).cause, '"covey_scene"')
        if version > FORMAT:
            cause = f"It is of format {version}, and this Covey reads up to {FORMAT}."
            raise self.error(["covey_scene"], f"{cause} Upgrade Covey.")
        for key in plain:
            if key not in _FILE_KEYS:
                advice = (
                    mistakes.did_you_mean(key, _FILE_KEYS) or f" It has {', '.join(_FILE_KEYS)}."
                )
                raise self.error([key], f"A scene has no key {key!r}.{advice}")

    def _check_parts(self) -> None:
        if not isinstance(self.versions, dict) or not all(map(_is_count, self.versions.values())):
            cause = wrong("an object with a whole number from 1 for each class", self.versions)
            raise self.error(["versions"], cause.cause, '"versions"')
        if not isinstance(self.entries, list):
            raise self.error(["entities"], wrong("a list", self.entries).cause, '"entities"')
        for at, entry in enumerate(self.entries):
            if type(entry) is not dict:
                cause = wrong('an object of components, as {"Name": {"value": "hero"}}', entry)
                raise self.error(["entities", at], cause.cause, "an entity")


def read_document(folder: Folder, name: str, data: bytes, title: str) -> Document:
    """With its prefabs. Each file is read once, and nothing is expanded yet."""
    return _DocumentReader(folder, title).read([name], data)


class _DocumentReader:
    def __init__(self, folder: Folder, title: str) -> None:
        self._folder = folder
        self._title = title
        self._done: dict[str, Document] = {}
        self._bytes = 0

    def read(self, chain: list[str], data: bytes) -> Document:
        title = f"{chain[-1]}, a prefab of {self._title}" if chain[1:] else self._title
        document = Document(data, title, self._folder.on_disk(chain[-1]))
        self._bytes += len(data)
        for at, entry in enumerate(document.entries):
            if "prefab" in entry:
                prefab = self._prefab(document, at, chain)
                document.count += prefab.count
                document.weight += prefab.weight
                document.depth = max(document.depth, prefab.depth + 1)
                self._check_size(document, ["entities", at, "prefab"])
        self._check_size(document, ["entities"])
        return document

    def _prefab(self, document: Document, at: int, chain: list[str]) -> Document:
        written, place = document.entries[at]["prefab"], ("entities", at, "prefab")
        if isinstance(written, str) and written in document.prefabs:
            return document.prefabs[written]
        relative = written.replace("\\", "/") if isinstance(written, str) else ""
        if not relative or _ABSOLUTE.match(relative):
            cause = wrong("a path that is relative to this file", written).cause
            raise document.error(place, cause, '"prefab"')
        path = posixpath.normpath(posixpath.join(posixpath.dirname(chain[-1]), relative))
        same = self._folder.on_disk(path)
        if path in chain or (same and same in map(self._folder.on_disk, chain)):
            cycle = " -> ".join([*chain, path])
            raise document.error(place, f"The prefabs form a cycle: {cycle}. Remove one link.")
        if path not in self._done:
            if len(chain) > limits.DEEPEST_PREFAB:
                raise document.error(place, _TOO_DEEP)
            try:
                data = self._folder.read(path)
            except (OSError, ValueError, AssetError) as error:
                cause = str(getattr(error, "strerror", None) or error).rstrip(".")
                raise document.error(place, f"Cannot read {written!r}. {cause}.") from None
            self._done[path] = self.read([*chain, path], data)
        document.prefabs[written] = self._done[path]
        return self._done[path]

    def _check_size(self, document: Document, place: Place) -> None:
        if document.depth > limits.DEEPEST_PREFAB:
            raise document.error(place, _TOO_DEEP)
        if document.count > limits.MOST_ENTITIES:
            most = f"{limits.MOST_ENTITIES:,} entities"
            raise document.error(place, f"With its prefabs it has more than {most}. Split it.")
        if max(document.weight, self._bytes) > limits.LARGEST_EXPANSION:
            most = f"{limits.LARGEST_EXPANSION >> 20:,} MiB"
            raise document.error(place, f"With its prefabs it is larger than {most}. Split it.")


_TOO_DEEP = f"Prefabs are nested more than {limits.DEEPEST_PREFAB} deep."


def _too_large(size: int) -> str:
    return f"It has {size:,} bytes, and a scene may have {limits.LARGEST_FILE >> 20} MiB"


def _is_count(plain: Any) -> bool:
    return (type(plain) is int or (type(plain) is float and plain.is_integer())) and plain >= 1
