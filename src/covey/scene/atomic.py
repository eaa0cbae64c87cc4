"""Writing a file so that a kill or a full disk leaves the old one whole."""

import contextlib
import os
import re
import shutil
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from covey.ecs.errors import SceneError

_ABANDONED = 3600
"""The seconds after which no process can still be writing a draft."""


def write_atomically(path: Path, pieces: Iterable[Any]) -> None:
    """The pieces go to a file beside it, which takes its place once it is on the disk."""
    if "\0" in str(path):
        raise SceneError(f"Cannot save {str(path)!r}. No file's name can have a null character.")
    target = Path(os.path.realpath(path))  # A link stays a link.
    if os.path.exists(target) and not (os.path.isfile(target) and os.access(target, os.W_OK)):
        what = "read-only" if os.path.isfile(target) else "not a file"
        raise SceneError(f"Cannot save {path}. It is {what}, so pick another name.")
    stem = f".{target.name[:50]}."  # A name has 255 bytes, and a letter up to 4.
    draft = target.with_name(f"{stem}{os.urandom(4).hex()}.tmp")
    _remove_old_drafts(target.parent, stem)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with open(draft, "xb") as file:
            file.writelines(pieces)
            file.flush()
            os.fsync(file.fileno())
        with contextlib.suppress(OSError):
            shutil.copymode(target, draft)
        os.replace(draft, target)
    except BaseException as error:
        with contextlib.suppress(OSError):
            draft.unlink()
        if isinstance(error, OSError):
            cause = error.strerror or error
            raise SceneError(f"Cannot save {path}: {cause}. The file is as it was.") from error
        raise
    with contextlib.suppress(OSError):  # Windows cannot open a folder, and need not.
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def _remove_old_drafts(folder: Path, stem: str) -> None:
    """A process that was killed has left its own."""
    is_draft = re.compile(re.escape(stem) + r"[0-9a-f]{8}\.tmp").fullmatch
    with contextlib.suppress(OSError):
        for name in filter(is_draft, os.listdir(folder)):
            if time.time() - os.stat(folder / name).st_mtime > _ABANDONED:
                os.unlink(folder / name)
