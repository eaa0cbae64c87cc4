"""Writing and reading a `.covey` save, against NumPy's own file of the same columns."""

import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.bodies import Bodies, Position, Velocity, random_bodies, read_bodies, spawn_bodies
from benchmarks.race import Contender, Scale, race
from benchmarks.table import Row, time_ratio
from covey import World
from covey.scene import load, save


def saving(scale: Scale) -> Iterator[Row]:
    bodies = random_bodies(scale.entities(1_000_000))
    world = World()
    ids = spawn_bodies(world, bodies)
    with tempfile.TemporaryDirectory() as folder:
        ours, theirs = Path(folder, "bodies.covey"), Path(folder, "bodies.npz")
        contenders = [
            Contender("Covey", lambda: save(world, ours), lambda: read_bodies(_loaded(ours))),
            Contender("NumPy", lambda: _savez(theirs, ids, bodies), lambda: _columns(theirs)[1:]),
        ]
        mine, peer = race(contenders, scale.repeats(15), expected=bodies)
    work = f"Saving {len(ids):,} entities, flushed to the disk"
    yield time_ratio(work, mine, "`numpy.savez`", peer, at_most=3)


def loading(scale: Scale) -> Iterator[Row]:
    bodies = random_bodies(scale.entities(1_000_000))
    world = World()
    ids = spawn_bodies(world, bodies)
    # What a round made is kept, so that freeing it is timed for neither.
    worlds: list[World] = []
    columns: list[Any] = []
    with tempfile.TemporaryDirectory() as folder:
        ours, theirs = Path(folder, "bodies.covey"), Path(folder, "bodies.npz")
        save(world, ours)
        _savez(theirs, ids, bodies)
        contenders = [
            Contender(
                "Covey",
                lambda: worlds.append(_loaded(ours)),
                lambda: read_bodies(worlds[0]),
                worlds.clear,
            ),
            Contender(
                "NumPy",
                lambda: columns.extend(_columns(theirs)),
                lambda: columns[1:],
                columns.clear,
            ),
        ]
        mine, peer = race(contenders, scale.repeats(15), expected=bodies)
    yield time_ratio(f"Loading {len(ids):,} entities", mine, "`numpy.load`", peer, at_most=3)


def _loaded(path: Path) -> World:
    world = World()
    load(world, path, (Position, Velocity))
    return world


def _savez(path: Path, ids: Any, bodies: Bodies) -> None:
    """Covey flushes the file and its folder, so this does too."""
    with open(path, "wb") as file:
        np.savez(file, ids, *bodies)
        file.flush()
        os.fsync(file.fileno())
    if os.name == "posix":
        folder = os.open(path.parent, os.O_RDONLY)
        os.fsync(folder)
        os.close(folder)


def _columns(path: Path) -> list[Any]:
    with np.load(path) as archive:
        return [archive[name] for name in archive.files]
