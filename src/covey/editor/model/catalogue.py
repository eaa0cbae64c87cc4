"""The files in the game's asset folder."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from covey import World
from covey.assets import AssetServer
from covey.tooling.assets import kind_of, recognises

_MOST_FILES = 5000
_PEEK = 4096
_SKIPPED = ("__pycache__", "node_modules", "site-packages")


@dataclass(frozen=True)
class AssetFile:
    path: str
    """As `AssetServer.load` takes it."""
    file: Path
    kind: type


def assets_of(world: World) -> list[AssetFile]:
    """The files that the game has a loader for."""
    if not world.has_resource(AssetServer):
        return []
    catalogue = world.resource(AssetServer)._catalogue
    folder, loaders, found = catalogue.files.folder, catalogue.loaders, []
    for file in islice(_files_in(folder), _MOST_FILES):
        if (loader := loaders.pick(file.name)) is not None:
            rivals = [r for r in loaders.rivals_for(file.name) if recognises(r, _start_of(file))]
            kind = kind_of(rivals[0] if rivals else loader)
            found.append(AssetFile(file.relative_to(folder).as_posix(), file, kind))
    return found


def paths_for(world: World, assets: list[AssetFile], kinds: tuple[type, ...]) -> list[str]:
    """Those that a handle can name: files, parts of loaded files, and what code has named."""
    paths = {each.path for each in assets if issubclass(each.kind, kinds)}
    if world.has_resource(AssetServer):
        entries = list(world.resource(AssetServer)._catalogue.entries.values())
        paths |= {str(e.address) for e in entries if e.address and isinstance(e.value, kinds)}
    return sorted(paths, key=str.casefold)


def _files_in(folder: Path) -> Iterator[Path]:
    for at, folders, names in os.walk(folder):
        folders[:] = sorted(each for each in folders if each[0] != "." and each not in _SKIPPED)
        yield from (Path(at, name) for name in sorted(names) if name[0] != ".")


def _start_of(file: Path) -> bytes:
    try:
        if not file.is_file():
            return b""
        with file.open("rb") as opened:
            return opened.read(_PEEK)
    except OSError:
        return b""
