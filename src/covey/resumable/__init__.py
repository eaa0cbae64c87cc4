"""Coroutines as plain data, from which they go on at their `await`, also in a new process."""

from covey.resumable.errors import MissingSource, NotResumable
from covey.resumable.pause import PAUSE
from covey.resumable.places import find_code, layout, place_of
from covey.resumable.routine import Routine, abandon

__all__ = [
    "PAUSE",
    "MissingSource",
    "NotResumable",
    "Routine",
    "abandon",
    "find_code",
    "layout",
    "place_of",
]
