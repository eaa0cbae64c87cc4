"""Gives tools the asset server's entries, paths and loaders. It is not public."""

from covey.assets.entry import AssetEntry
from covey.assets.loaders import kind_of, recognises
from covey.assets.paths import AssetPath, composed
from covey.assets.watcher import FileWatcher

__all__ = ["AssetEntry", "AssetPath", "FileWatcher", "composed", "kind_of", "recognises"]
