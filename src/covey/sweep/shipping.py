"""Getting a game's files to a machine that does not have them."""

import os
import shutil
import tempfile
from pathlib import Path

from covey.sweep.inventory import digest_of
from covey.sweep.job import Job, path_of

MOST_BYTES = 256 * 2**20


def pack(job: Job) -> dict[str, bytes] | None:
    """None if the files are too large to send."""
    paths = {file: path_of(file, job.roots) for file in job.digests}
    if sum(path.stat().st_size for path in paths.values()) > MOST_BYTES:
        return None
    return {file: path.read_bytes() for file, path in paths.items()}


def find_roots(job: Job, files: dict[str, bytes] | None) -> list[str] | None:
    """Folders on this machine that hold the game: its own, or else a copy, made from `files`."""
    if _holds_game(job.roots, job):
        return job.roots
    from covey.tooling.kernel_cache import cache

    copy = cache.folder() / "sweeps" / digest_of(repr(sorted(job.digests.items())).encode())
    if files is not None and not _holds_game(_roots_in(copy, job), job):
        _unpack(job, files, copy)
    return _roots_in(copy, job) if _holds_game(_roots_in(copy, job), job) else None


def _roots_in(copy: Path, job: Job) -> list[str]:
    return [str(copy.resolve() / str(number)) for number in range(len(job.roots))]


def _holds_game(roots: list[str], job: Job) -> bool:
    try:
        return all(
            digest_of(path_of(file, roots).read_bytes()) == digest
            for file, digest in job.digests.items()
        )
    except OSError:
        return False


def _unpack(job: Job, files: dict[str, bytes], copy: Path) -> None:
    """Each file arrives by a rename, so that workers can do this at the same time."""
    copy.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    staging = Path(tempfile.mkdtemp(dir=copy.parent))
    try:
        for file, data in files.items():
            path = path_of(file, _roots_in(copy, job))
            path.parent.mkdir(parents=True, exist_ok=True)
            (staging / "file").write_bytes(data)
            os.replace(staging / "file", path)
    finally:
        shutil.rmtree(staging)
