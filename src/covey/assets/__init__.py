"""Loading files off the main thread, and again when they change."""

from covey.assets.context import LoadContext
from covey.assets.entry import LoadState
from covey.assets.events import AssetFailed, AssetFreed, AssetLoaded
from covey.assets.http_source import HttpSource
from covey.assets.loaders import Loader
from covey.assets.plugin import AssetPlugin, PublishAssets
from covey.assets.server import AssetServer
from covey.assets.sources import FolderSource, MemorySource, PackageSource, Source
from covey.assets.store import Assets
from covey.ecs.handle import Handle

__all__ = [
    "AssetFailed",
    "AssetFreed",
    "AssetLoaded",
    "AssetPlugin",
    "AssetServer",
    "Assets",
    "FolderSource",
    "Handle",
    "HttpSource",
    "LoadContext",
    "LoadState",
    "Loader",
    "MemorySource",
    "PackageSource",
    "PublishAssets",
    "Source",
]
