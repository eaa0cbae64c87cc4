"""Gives tools the input queue's entries and the names of controls. It is not public."""

from covey.input.controls import control_named, name_of
from covey.input.queue import Entry

__all__ = ["Entry", "control_named", "name_of"]
