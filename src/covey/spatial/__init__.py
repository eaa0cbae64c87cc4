"""Finding what is near, from compiled and interpreted systems alike."""

from covey.spatial.grid import Grid

__all__ = ["Grid"]
