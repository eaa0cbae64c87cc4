"""Coroutines as plain data, from which they go on at their `await`, also in a new process."""

from covey.resumable.errors import MissingSource as MissingSource
from covey.resumable.errors import NotResumable as NotResumable
from covey.resumable.pause import PAUSE as PAUSE
from covey.resumable.places import find_code as find_code
from covey.resumable.places import layout as layout
from covey.resumable.places import place_of as place_of
from covey.resumable.routine import Routine as Routine
from covey.resumable.routine import abandon as abandon
from covey.resumable.routine import as_call as as_call
