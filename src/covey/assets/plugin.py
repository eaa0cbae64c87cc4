"""The plugin that gives an app its AssetServer."""

import math
import os
from dataclasses import dataclass
from pathlib import Path

from covey import App, First, System, World, external
from covey.assets.game_folder import game_folder
from covey.assets.saving import LoadedAssets
from covey.assets.server import AssetServer
from covey.plugin import EVERY_MODE


@external
class PublishAssets(System):
    """The system that publishes what has been read. It is the first to run in each frame.

    Add a system to `First` with `after=PublishAssets` to act on an asset as soon as it arrives.
    """

    def __init__(self, server: AssetServer) -> None:
        self._server = server

    def update(self, world: World) -> None:
        """Publish the assets that are ready, free the unused ones, and send their events."""
        self._server._begin_frame()

    def stop(self) -> None:
        """End the threads that read and watch files."""
        self._server._close()


@dataclass(frozen=True)
class AssetPlugin:
    """Adds the AssetServer, which publishes what it has read at the start of each frame.

    Paths are relative to `folder`. That is itself relative to the game: the folder of the file
    that adds the plugin. With `watch`, an asset is loaded again when its file changes.
    """

    folder: str | os.PathLike[str] | None = None
    watch: bool = True

    is_unique = True

    def build(self, app: App) -> None:
        """Add the AssetServer, and the system that publishes its assets."""
        game = game_folder()
        folder = Path(os.path.abspath(game / (self.folder or "")))
        server = AssetServer(app.world, game, folder, self.watch)
        app.insert_resource(server).provide(server)
        app.world.add_extension(LoadedAssets(server))
        app.add_systems(First, PublishAssets(server), order=-math.inf, modes=EVERY_MODE)
