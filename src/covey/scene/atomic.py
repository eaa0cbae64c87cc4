"""Writing a file so that a kill or a full disk leaves the old one whole."""

import contextlib
import os
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from covey.ecs.errors import SceneError


def write_atomically(path: Path, pieces: Iterable[Any]) -> None:
    """The pieces go to a file beside it, which takes its place once it is on the disk."""
    target = Path(os.path.realpath(path))  # A link stays a link.
    draft = target.with_name(f".{target.name[:100]}.{os.urandom(4).hex()}.tmp")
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
