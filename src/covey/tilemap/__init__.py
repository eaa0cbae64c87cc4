"""Tile maps, from Tiled or from arrays."""

# Saves look for the engine's classes here, also for those that are not public.
from covey.tilemap.colliders import ChunkCollider, TileColliders  # noqa: F401
from covey.tilemap.components import MapLayer, MapMember, TileMap  # noqa: F401
from covey.tilemap.events import MapSpawned, ObjectSpawned
from covey.tilemap.lattice import Orientation
from covey.tilemap.layers import Layer
from covey.tilemap.map import Map
from covey.tilemap.objects import MapObject
from covey.tilemap.plugin import TileMapPlugin
from covey.tilemap.tiles import Flip, Tile

__all__ = [
    "Flip",
    "Layer",
    "Map",
    "MapLayer",
    "MapObject",
    "MapSpawned",
    "ObjectSpawned",
    "Orientation",
    "Tile",
    "TileColliders",
    "TileMap",
    "TileMapPlugin",
]
