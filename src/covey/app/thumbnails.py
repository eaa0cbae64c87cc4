"""How a save gets a picture of the game, from a plugin that it knows nothing of."""

from collections.abc import Callable

from covey.ecs.extensions import WorldExtension


class Thumbnails(WorldExtension):
    """The hook by which the renderer, if there is one, gives a save its picture."""

    def __init__(self) -> None:
        self.take: Callable[[], bytes] = bytes
        """It gives a small PNG of the last frame that was drawn, or no bytes."""
