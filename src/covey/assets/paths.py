"""The one spelling of an asset's path: `[source://]file[#label]`. None of it touches a disk."""

import os
import posixpath
import re
import unicodedata
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from covey import AssetError
from covey.ecs import mistakes

__all__ = ["normalize_path"]

CODE = "code"
"""The source of the assets that are made in code and have a name."""

_SOURCE = re.compile(r"([\w+.-]{2,})://")
_DRIVE = re.compile(r"[A-Za-z]:")
_LABEL_MARK = re.compile(r"\.\w+#")


class AssetPath(NamedTuple):
    source: str  # The game's folder has the empty name.
    file: str
    label: str = ""

    def __str__(self) -> str:
        source = f"{self.source}://" if self.source else ""
        return f"{source}{self.file}#{self.label}" if self.label else source + self.file

    @property
    def whole(self) -> "AssetPath":
        return AssetPath(self.source, self.file)

    @property
    def is_outside(self) -> bool:
        """Whether the file lies outside the root of its source."""
        return _is_absolute(self.file) or self.file.partition("/")[0] == ".."


def composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def text_of(path: object) -> str:
    text = os.fspath(path) if isinstance(path, os.PathLike) else path
    if not isinstance(text, str):
        raise mistakes.wrong_type("An asset's path", "a str or a pathlib.Path", path)
    return composed(text)


def normalize_path(file: str) -> str:
    """Return a path with forward slashes, and with no `.` or `..` that can be left out."""
    return posixpath.normpath(file.replace("\\", "/"))


def is_source_name(name: str) -> bool:
    return _SOURCE.fullmatch(f"{name}://") is not None


def parse(path: object, folder: Path, has_loader: Callable[[str], bool]) -> AssetPath:
    """The address of a path that the game's code gives."""
    text = text_of(path)
    if source := _SOURCE.match(text):
        file, label = _split(text[source.end() :], has_loader)
        return AssetPath(source[1], normalize_path(file.lstrip("/\\")), label)
    file, label = _split(text, has_loader)
    address = AssetPath("", normalize_path(file), label)
    if address.is_outside:  # It may lead back in, and then it must be the same asset.
        root = composed(folder.as_posix()).rstrip("/") + "/"
        full = address.file if _is_absolute(address.file) else normalize_path(root + address.file)
        if full.startswith(root):
            return AssetPath("", full.removeprefix(root), label)
    return address


def named(name: object) -> AssetPath:
    """The address of an asset that is made in code."""
    if not isinstance(name, str):
        raise mistakes.wrong_type("An asset's name", "a str", name)
    address = AssetPath(CODE, composed(name))
    if "#" in name or normalize_path(address.file) != address.file or address.is_outside:
        raise ValueError(
            f"An asset cannot be called {name!r}. Name it like a file, without a '#': "
            "'ball' or 'bricks/red'."
        )
    return address


def beside(
    owner: AssetPath, relative: object, has_loader: Callable[[str], bool] | None
) -> AssetPath:
    """The address of a path that the file `owner` gives. With no `has_loader`, it has no label."""
    text = text_of(relative)
    file, label = (text, "") if has_loader is None else _split(text, has_loader)
    if _SOURCE.match(text) or _is_absolute(normalize_path(file)):
        raise AssetError(f"It names {text!r}, but a file may only give paths relative to itself.")
    found = AssetPath(
        owner.source, normalize_path(posixpath.join(posixpath.dirname(owner.file), file)), label
    )
    # A file that the game fetched from elsewhere has only its own folder.
    if (AssetPath("", normalize_path(file)) if owner.is_outside else found).is_outside:
        raise AssetError(
            f"It names {text!r}, which is outside the folder that it may read from. "
            "Move that file in, and correct the path."
        )
    return found


def _is_absolute(file: str) -> bool:
    return file.startswith("/") or _DRIVE.match(file) is not None


def _split(text: str, has_loader: Callable[[str], bool]) -> tuple[str, str]:
    """A `#` starts a label only where it follows an extension, so `take #2.wav` is a file."""
    if "#" not in text:
        return text, ""
    splits = [(text[: mark.end() - 1], text[mark.end() :]) for mark in _LABEL_MARK.finditer(text)]
    for file, label in splits:
        if has_loader(file):
            return file, label
    # Its loader may be added later. Dots that could climb a folder then must be dealt with now.
    if splits and not has_loader(text) and ".." not in splits[0][1]:
        return splits[0]
    return text, ""
