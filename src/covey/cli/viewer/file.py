"""The file that is viewed. This is all that the viewer knows of the asset server's inside."""

import os
import re
from pathlib import Path
from typing import Any

from covey import World
from covey.assets import AssetServer, Handle
from covey.tooling.assets import AssetPath, composed


def split_label(name: str) -> tuple[Path, str]:
    """Split `hero.json#run`. A `#` can be part of a name too, so the disk decides."""
    splits = [(name, "")]
    splits += reversed([(name[: at.start()], name[at.end() :]) for at in re.finditer("#", name)])
    existing = (each for each in splits if os.path.isfile(each[0]))
    likely = (each for each in splits if re.search(r"\.\w+$", each[0]))
    path, label = next(existing, None) or next(likely, splits[0])
    return Path(path), composed(label)


class ViewedFile:
    def __init__(self, world: World, path: Path, label: str) -> None:
        self.path = path
        """As the user gave it."""
        self.label = label
        self.name = path.name.encode(errors="replace").decode()
        self._server = world.resource(AssetServer)
        self._catalogue = self._server._catalogue
        # Only the folder is resolved, since the target of a link may have no extension.
        full = Path(os.path.realpath(path.parent), path.name)
        self._address = AssetPath("", full.relative_to(full.anchor).as_posix())

    def load(self, label: str = "") -> Handle[Any]:
        """The file, or a part of it. `AssetServer.load` would misread `a.png#2.png`."""
        return Handle.from_id(self._catalogue.request(self._address._replace(label=label), None).id)

    def finish_loading(self) -> None:
        """Wait for all that was asked for, and publish it without running a frame."""
        self._server.wait()
        self._server._publish(self._server._choose_ids())

    def labels(self) -> list[str]:
        """Those of its parts."""
        return self._catalogue.entries[self.load().id].labels

    def value_of(self, handle: Handle[Any]) -> object:
        """The last version that loaded, or None."""
        return self._server.look_up(handle.id)[1]

    def cause_of(self, handle: Handle[Any]) -> str:
        """Why its latest load failed, or an empty string."""
        entry = self._server._entry_of(handle, "cause_of")
        cause = entry.cause or ""
        if entry.whole is not None:
            return cause
        # The server gives paths from its folder, which here is the root.
        root = self._catalogue.files.folder.as_posix()
        return re.sub(r"(Did you mean|It needs) ['\"]", lambda start: start[0] + root, cause)

    def path_of(self, handle: Handle[Any]) -> Path:
        return self._catalogue.files.folder / (handle.path or "")

    def has_read(self, path: Path) -> bool:
        """Whether that is this file, or one that it names."""
        files = self._catalogue.files
        read = [self.path, *(files.folder / each.file for each in list(files._users))]
        if not os.path.exists(path):
            return any(os.path.realpath(each) == os.path.realpath(path) for each in read)
        return any(os.path.exists(each) and os.path.samefile(each, path) for each in read)
