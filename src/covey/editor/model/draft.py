"""The scene that is being edited. No running world ever writes to it."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from covey import SceneError
from covey.editor.model.entries import Changes, Entry, parts_of, with_components, without
from covey.plugin.fields import ConversionError
from covey.tooling.documents import (
    FORMAT,
    DiskFolder,
    Document,
    Template,
    _name_entries,
    _schema_of,
    read_document,
    scene_text,
)
from covey.tooling.files import write_atomically
from covey.tooling.scenes import TypeRegistry, migrate, name_in_files


@dataclass(frozen=True)
class DraftSnapshot:
    """A draft as it was at one moment. Another thread may read it while the draft is edited."""

    path: Path
    folder: Path
    on_disk: bytes | None
    versions: dict[str, int]
    order: list[str]
    by_id: dict[str, Entry]
    dropped: dict[str, set[str]]

    def entries(self) -> Iterator[Entry]:
        """The entries that a save would write, in their order."""
        for own in self.order:
            if (entry := self.by_id.get(own)) is not None:
                yield _less(entry, self.dropped) if self.dropped else entry


class Draft:
    """It holds the file's own entries, so it outlasts every world and every class."""

    def __init__(self, path: Path, text: bytes | None = None) -> None:
        """A file that does not exist is an empty scene. A bad one raises SceneError.

        If there is a `text`, it is read in place of the file.
        """
        self.path = Path(os.path.abspath(path))
        if self.path.suffix.lower() != ".json":
            raise SceneError(f"Cannot open {path}. The name of a scene ends in .json.")
        self.folder = self.path.parent
        """What the entries' prefabs are relative to, wherever it is saved since."""
        self.revision = 0
        """It grows whenever what a save would write may have changed."""
        self._on_disk = _contents(self.path) if text is None else text
        empty = scene_text({"covey_scene": FORMAT}, [])
        self._first_text = self._saved_text = empty if self._on_disk is None else self._on_disk
        document = self._take_entries()
        self.prefab_files = {each for each in document.files() - {self.path} if each}
        self._ranks = {own: at for at, own in enumerate(self.entries)}  # of deleted ones too
        self._class_versions: dict[str, int] = {}  # ahead of the entries', if nothing migrates
        self._is_migrated = self._is_kept = False
        self._saved: Changes = {}  # how the entries that differ from the file are in it
        self._first: Changes = {}  # the same, for the file as it was opened
        self._past: dict[int, Entry] = {}  # those that an undo or a redo may bring back
        self._fields: dict[str, set[str]] = {}  # all that each class has ever had
        self._dropped: dict[str, set[str]] = {}
        self._dropped_in_file: dict[str, set[str]] = {}
        self._is_outdated = False  # Those two differ in a field that an entry gives.

    @property
    def is_changed(self) -> bool:
        return self._is_kept or self._differs

    @property
    def lost_fields(self) -> list[str]:
        """Those that entries give, and the next save leaves out since the code has dropped them."""
        every = parts_of(self.entries.values()) if self._is_outdated else []
        return [
            f"{name}.{field}"
            for name, fields in sorted(self._dropped.items())
            for field in sorted(fields)
            if any(field in (part.get(name) or ()) for part in every)
        ]

    @property
    def _differs(self) -> bool:
        return self._is_outdated or bool(self._saved)

    def keep(self) -> None:
        """The file has become something else, so this is unsaved work even without an edit."""
        self._is_kept = True
        self.revision += 1

    def apply(self, changes: Changes) -> None:
        self.revision += 1
        for own, entry in changes.items():
            old = self.entries.get(own)
            for differences in (self._saved, self._first):
                if differences.setdefault(own, old) == entry:
                    del differences[own]
            self._past |= {id(each): each for each in (old, entry) if each is not None}
            if entry is None:
                self.entries.pop(own, None)
            else:
                self.entries[own] = entry
                self._ranks.setdefault(own, len(self._ranks))

    def snapshot(self) -> DraftSnapshot:
        """It shares the entries, which only `fit_to` changes in place."""
        contents = list(self._ranks), self.entries.copy(), self._dropped.copy()
        versions = self._versions_to_write()
        return DraftSnapshot(self.path, self.folder, self._on_disk, versions, *contents)

    def changes_to(self, other: "Draft") -> Changes:
        """The changes that give this draft the other's entries."""
        theirs = {own: other._moved(each, self.folder) for own, each in other.entries.items()}
        gone: Changes = {own: None for own in self.entries if own not in theirs}
        return gone | {own: each for own, each in theirs.items() if each != self.entries.get(own)}

    def free_id(self, name: str, taken: Iterable[str] = ()) -> str:
        stem = re.sub(r" \d+$", "", name.replace("/", " ").strip())
        own = stem = stem if stem and not stem.isdigit() else "entity"
        number, taken = 1, set(taken)
        while own in self._ranks or own in taken:
            number += 1
            own = f"{stem} {number}"
        return own

    def rank_of(self, own: str) -> int:
        return self._ranks[own]

    def document(self, entries: Iterable[Entry] | None = None) -> Document:
        """Of all its entries, or of these."""
        if entries is None and not self._differs and self.folder == self.path.parent:
            return self._read(self._saved_text)
        return self._read(self._text(self._in_order() if entries is None else entries, {}))

    def fit_to(self, known: TypeRegistry) -> None:
        """Follow the game's classes, which a reload may have changed."""
        self.revision += 1
        if self._is_migrated and not self._past:  # The migration itself may have been mended.
            self._take_entries()
        for cls in known.of_role("component"):
            name, schema = name_in_files(cls), cls.__schema__
            self._class_versions[name] = version = schema.options.version
            if version > self._versions.get(name, 1) and hasattr(cls, "migrate"):
                self._migrate(name, cls)
            readable = {*schema.by_name, *(old for f in schema.fields for old in f.options.was)}
            self._fields.setdefault(name, set()).update(schema.by_name)
            self._dropped[name] = self._fields[name] - readable
        self._dropped = {name: fields for name, fields in self._dropped.items() if fields}
        self._class_versions = {name: n for name, n in self._class_versions.items() if n > 1}
        self._is_outdated = self._dropped != self._dropped_in_file and any(
            _less(each, self._dropped) != _less(each, self._dropped_in_file)
            for each in filter(None, (*self.entries.values(), *self._saved.values()))
        )

    def has_changed_on_disk(self) -> bool:
        return _contents(self.path) != self._on_disk

    def save(self, path: Path) -> None:
        """Raises SceneError, and then the file is as it was."""
        path = Path(os.path.abspath(path))
        if path.suffix.lower() != ".json":
            raise SceneError(f"Cannot save {path}. The name of a scene ends in .json.")
        if os.path.realpath(path) in map(os.path.realpath, self.prefab_files):
            raise SceneError(f"Cannot save {path}. It is a prefab of this scene. Pick another.")
        text = self._saved_text
        if not (self._first or self._dropped) and path.parent == self.folder:
            text = self._first_text
        elif self._differs or path.parent != self.path.parent:
            entries = [self._moved(each, path.parent) for each in self._in_order()]
            text = self._text(entries, _schema_of(path))
        write_atomically(path, [text])
        self.path, self._on_disk, self._saved_text = path, text, text
        self._saved, self._is_outdated, self._dropped_in_file = {}, False, dict(self._dropped)
        self._is_kept = False
        if text is not self._first_text:
            self._versions = self._versions_to_write()

    def _take_entries(self) -> Document:
        template = Template(document := self._read(self._first_text))
        _name_entries(template)
        self.entries: dict[str, Entry] = {
            str(own): {"id": own, **entry}
            for own, entry in zip(template.ids, document.entries, strict=True)
        }
        self._versions = dict(document.versions)
        return document

    def _in_order(self) -> list[Entry]:
        return [self.entries[own] for own in sorted(self.entries, key=self._ranks.__getitem__)]

    def _read(self, text: bytes) -> Document:
        return read_document(DiskFolder(self.folder), self.path.name, text, str(self.path))

    def _text(self, entries: Iterable[Entry], head: dict[str, Any]) -> bytes:
        entries = [_less(each, self._dropped) if self._dropped else each for each in entries]
        head["covey_scene"] = FORMAT
        versions = self._versions_to_write()
        if versions and (used := versions.keys() & {n for p in parts_of(entries) for n in p}):
            head["versions"] = {name: versions[name] for name in sorted(used)}
        return scene_text(head, entries)

    def _versions_to_write(self) -> dict[str, int]:
        ahead = {c: n for c, n in self._class_versions.items() if n > self._versions.get(c, 1)}
        return self._versions | ahead

    def _moved(self, entry: Entry, folder: Path) -> Entry:
        if "prefab" not in entry or folder == self.folder:
            return entry
        return entry | {"prefab": relative_path(self.folder / entry["prefab"], folder)}

    def _migrate(self, name: str, cls: Any) -> None:
        """An edit has the fields of today's version, so all entries must."""
        version = self._versions.get(name, 1)

        def migrated(entry: Entry) -> Entry:
            def change(other: str, given: Any) -> Any:
                is_due = other == name and (given or "prefab" not in entry)  # as in loading
                return migrate(cls, given, version) if is_due else given

            return with_components(entry, change)

        every = self._past | {id(each): each for each in self.entries.values()}
        try:
            pairs = [(each, migrated(each)) for each in every.values()]
        except ConversionError as problem:
            raise SceneError(f"Cannot load {self.path}. In {name}: {problem.cause}") from problem
        for entry, new in pairs:
            entry.update(new)
        self._versions[name], self._is_migrated = cls.__schema__.options.version, True


def relative_path(file: Path, folder: Path) -> str:
    try:
        return Path(os.path.relpath(file, folder)).as_posix()
    except ValueError:
        raise SceneError(f"{file} is on another drive than the scene. Copy it there.") from None


def _less(entry: Entry, dropped: dict[str, set[str]]) -> Entry:
    """The entry itself keeps the fields that the code has dropped, in case they come back."""
    return with_components(entry, lambda name, given: without(given, *dropped.get(name, ())))


def _contents(path: Path) -> bytes | None:
    try:
        return DiskFolder(path.parent).read(path.name)
    except FileNotFoundError:
        return None
    except OSError as error:
        raise SceneError(f"Cannot load {path}: {error.strerror or error}.") from None
