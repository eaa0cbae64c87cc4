"""Gives tools the geometry of sprites, tile maps and 3D views. It is not public."""

from covey.mesh.projection import Projection3D
from covey.sprite.pictures import PLACEHOLDER_SIDE
from covey.tilemap.extent import extent_of, images_of, is_shown
from covey.tilemap.members import placement_of
from covey.tilemap.tiled.loader import TiledLoader

__all__ = [
    "PLACEHOLDER_SIDE",
    "Projection3D",
    "TiledLoader",
    "extent_of",
    "images_of",
    "is_shown",
    "placement_of",
]
