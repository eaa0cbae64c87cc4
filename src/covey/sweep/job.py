"""What every run of a sweep has in common, in a form that can go to another machine."""

import importlib.metadata
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

Run: TypeAlias = tuple[int, dict[str, Any], int]
"""Its number in the plan, its parameters and its seed."""

WORKER_VARIABLE = "COVEY_SWEEP_WORKER"
"""Set in the processes that run a game for a sweep."""


@dataclass(frozen=True)
class Reference:
    """How a worker finds a function."""

    module: str
    name: str


@dataclass(frozen=True)
class GameSource:
    file: str
    text: str


@dataclass(frozen=True)
class Job:
    """A file is named as "0/assets/ship.png": the number of its root, and its path in there."""

    identifier: str
    version: str
    game: Reference
    measure: Reference
    roots: list[str]
    """The folders that the game's modules are imported from."""
    sources: dict[str, GameSource]
    """By module. They are read once, so that an edit does not reach a sweep that is running."""
    digests: dict[str, str]
    """By file, of the sources and the data."""
    parameters: dict[str, list[Any]]
    frames: int | None
    threads: int
    timeout: float | None
    directory: str
    search_path: list[str]


def path_of(file: str, roots: list[str]) -> Path:
    number, _, inside = file.partition("/")
    return Path(roots[int(number)], inside)


def covey_version() -> str:
    return importlib.metadata.version("covey")
