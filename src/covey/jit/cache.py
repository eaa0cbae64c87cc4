"""Kernels on disk. A damaged, missing or unwritable cache costs time, and nothing else."""

import contextlib
import functools
import hashlib
import importlib.util
import json
import os
import sys
import tempfile
from pathlib import Path

import llvmlite
import numpy as np
import platformdirs

from covey.ecs._core import layout
from covey.ecs.heap import _runtime
from covey.jit.extension import CompilerExtension
from covey.jit.kernel import Kernel, host

MOST_FILES = 4000
_SUFFIX = ".kernel"
# The compiler, and the vectors and colours whose methods a Program knows by name alone.
_COMPILER_PACKAGES = ("covey.jit", "covey.math")


def folder() -> Path:
    chosen = os.environ.get("COVEY_CACHE_DIR")
    return Path(chosen) if chosen else platformdirs.user_cache_path("covey", appauthor=False)


@functools.cache
def _toolchain() -> str:
    """All that decides a kernel's code, other than the program."""
    versions = (sys.version, np.__version__, llvmlite.__version__)
    sources = [_digest_of_source(package) for package in _COMPILER_PACKAGES]
    return repr(
        (
            versions,
            host(),
            layout(),
            _runtime.layout(),
            _runtime.text_codes(),
            sys.flags.optimize,
            sources,
        )
    )


@functools.cache
def key_of_extension(extension: CompilerExtension) -> str:
    """What decides the code of a kernel that uses this extension, and of no other."""
    return repr((_digest_of_source(extension.rules), extension.layout))


def _digest_of_source(module: str) -> str:
    """Of a module's file, or of all the files of a package. The module is not imported."""
    spec = importlib.util.find_spec(module)
    assert spec is not None and spec.origin is not None
    origin, is_package = Path(spec.origin), spec.submodule_search_locations is not None
    digest = hashlib.sha256()
    for source in sorted(origin.parent.rglob("*.py")) if is_package else [origin]:
        digest.update(source.read_bytes())
    return digest.hexdigest()


def _path(key: str) -> Path:
    return folder() / (hashlib.sha256((key + _toolchain()).encode()).hexdigest()[:40] + _SUFFIX)


def _seal(path: Path, body: bytes) -> bytes:
    # With the name in it, a file that was copied over another is refused too.
    return hashlib.sha256(path.name.encode() + body).digest()


def load(key: str) -> Kernel | None:
    """A file is a SHA-256, a line of JSON with the tables, and then the object code."""
    path = _path(key)
    try:
        data = path.read_bytes()
    except OSError:
        return None
    if data[:32] != _seal(path, data[32:]):
        return None
    tables, _, object_code = data[32:].partition(b"\n")
    return Kernel(object_code, *json.loads(tables))


def store(key: str, kernel: Kernel) -> None:
    path = _path(key)
    tables = [kernel.sites, kernel.bundles, kernel.split_parameters, kernel.inputs, kernel.defers]
    body = json.dumps(tables).encode() + b"\n" + kernel.object_code
    with contextlib.suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Renaming is atomic, so that processes can share the folder.
        handle, temporary = tempfile.mkstemp(_SUFFIX, dir=path.parent)
        try:
            with os.fdopen(handle, "wb") as file:
                file.write(_seal(path, body) + body)
            os.replace(temporary, path)
        except OSError:
            os.unlink(temporary)
        _prune(path.parent)


def _prune(directory: Path) -> None:
    files = list(directory.glob(f"*{_SUFFIX}"))
    if len(files) > MOST_FILES:
        for oldest in sorted(files, key=lambda file: file.stat().st_mtime)[: len(files) // 2]:
            oldest.unlink(missing_ok=True)
