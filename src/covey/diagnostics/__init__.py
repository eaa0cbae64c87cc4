"""Tools that explain a running game. See docs/debugging.md."""

from covey.diagnostics.timeline import Timeline

__all__ = ["Timeline"]
