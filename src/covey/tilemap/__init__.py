"""Tile maps, from Tiled or from arrays."""

from covey.tilemap.colliders import TileColliders
from covey.tilemap.components import MapLayer, TileMap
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
