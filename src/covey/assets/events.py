"""What the server tells systems, at the start of a frame."""

from typing import Any

from covey import Event
from covey.ecs.handle import Handle


class AssetLoaded(Event):
    """An asset has a value. If it is `reloaded`, that took the place of another."""

    handle: Handle[Any]
    reloaded: bool = False


class AssetFailed(Event):
    """A load or a reload failed. `AssetServer.error` has the cause."""

    handle: Handle[Any]


class AssetFreed(Event):
    """Nothing used an asset, so its value was dropped."""

    handle: Handle[Any]
