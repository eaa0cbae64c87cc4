"""Whole games, written against the public API only. `covey demo NAME` runs one.

Each has `create_app()`, and `summary(world)`, which says how the run went.
"""

__all__: list[str] = []
