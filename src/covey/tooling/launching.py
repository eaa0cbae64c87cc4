"""Gives tools the loading of a game's file and the wording of its errors. It is not public."""

from covey.app.loading import refusing_to_run
from covey.app.tracebacks import describe

__all__ = ["describe", "refusing_to_run"]
