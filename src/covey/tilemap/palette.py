"""From the ids of tiles to their quads."""

import bisect
import itertools
import math
from typing import NamedTuple

import numpy as np

from covey.assets import AssetServer, Handle
from covey.render import Image
from covey.render.drawing import RenderAssets, StillLoading, Undrawable
from covey.sprite.drawing import QUAD, QuadFlags, Region, SpriteRenderer
from covey.tilemap.map import Map
from covey.tilemap.placing import place_tile
from covey.tilemap.tiles import ID_BITS, Cut


class TileImage(NamedTuple):
    region: Region
    size: tuple[int, int]


class Images(RenderAssets[TileImage | None]):
    """None for one that is still loading, or has failed."""

    def __init__(self, renderer: SpriteRenderer, server: AssetServer) -> None:
        super().__init__(server, renderer.errors, renderer.atlas.textures)
        self.atlas = renderer.atlas
        self.loading: set[int] = set()

    def __missing__(self, key: int) -> TileImage | None:
        self[key] = None
        try:
            image = self.asset(key, key, Image)
            self[key] = TileImage(self.atlas.region_of(image), (image.width, image.height))
        except StillLoading:
            self.loading.add(key)
        except Undrawable as problem:
            self.report(problem)
        return self[key]

    def forget(self, key: int) -> None:
        super().forget(key)
        self.loading.discard(key)


class Palette(dict[int, bytes]):
    """By an id with its flips: a Look, from the bottom left of the cell."""

    def __init__(self, data: Map, handle: Handle[Map], images: Images, flags: int) -> None:
        self._data, self._images, self._flags = data, images, flags
        self._name = handle.path or "a map"
        self._ends = {
            id: list(itertools.accumulate(seconds for _, seconds in tile.frames))
            for id, tile in data._tiles.items()
            if tile.frames
        }

    def report(self, problem: Undrawable) -> None:
        self._images.report(problem)

    def is_animated(self, id: int) -> bool:
        return id & ID_BITS in self._ends

    def frame_at(self, id: int, time: float) -> tuple[int, float, float]:
        """The id that an animated one shows, with the same flips; and from when until when."""
        ends, frames = self._ends[id & ID_BITS], self._data.tile(id).frames
        if not ends[-1] > 0:
            return frames[0][0] | id & ~ID_BITS, -math.inf, math.inf
        into = (time + 1e-9) % ends[-1]  # Sums of deltas fall just short.
        at = min(bisect.bisect(ends, into), len(ends) - 1)
        end = time - into + ends[at]
        return frames[at][0] | id & ~ID_BITS, end - frames[at][1], end

    def __missing__(self, id: int) -> bytes:
        look, lattice = np.zeros(1, QUAD), self._data._lattice
        try:
            cut = self._cut_of(id & ID_BITS)
            look = self.look_of(cut)
            place = place_tile(self._data, id, (cut.width, cut.height))
            half_width, half_height = place.width / 2, place.height / 2
            if place.is_transposed:  # That is a quarter turn, and a mirroring.
                half_width, half_height = half_height, -half_width
                look["texels"][0, 2:] = cut.height, cut.width
                look["flags"] |= QuadFlags.ROTATED
            look["middle"] = place.x, place.y
            look["half_size"] = half_width * place.across, half_height * place.along
            look["flags"] |= place.sixth_turns * QuadFlags.SIXTH_TURN
        except StillLoading:
            pass
        except Undrawable as problem:
            self.report(problem)
            look["middle"] = look["half_size"] = lattice.width / 2, lattice.height / 2
            look["flags"] = QuadFlags.MISSING
        self[id] = look.tobytes()
        return self[id]

    def look_of(self, cut: Cut) -> np.ndarray:
        """One Look, with no place or size. Raises StillLoading or Undrawable."""
        region, (width, height) = self._picture_of(cut.image)
        if cut.x + cut.width > width or cut.y + cut.height > height:
            raise Undrawable(
                f"{cut.image} is {width} x {height} pixels, which is less than when {self._name} "
                "was read. Give it its old size, or reload the map."
            )
        look = np.zeros(1, QUAD)
        look["texels"] = region.x + cut.x, region.y + cut.y, cut.width, cut.height
        look["color"], look["style"] = 1, region.page.number
        is_target = region.page.texture.is_target
        look["flags"] = QuadFlags.PICTURE | self._flags | is_target * QuadFlags.PREMULTIPLIED
        return look

    def _cut_of(self, id: int) -> Cut:
        tileset = self._data._tileset_of(id)
        if tileset is not None and tileset.image is not None and tileset.image_size is None:
            if cut := tileset.cut(id, self._picture_of(tileset.image).size):
                return cut
            raise Undrawable(f"In {self._name}, the tile id {id} is beyond {tileset.image}.")
        if cut := tileset.cut(id) if tileset else None:
            return cut
        raise Undrawable  # It is among the map's problems.

    def _picture_of(self, image: Handle[Image]) -> TileImage:
        if (picture := self._images[image.id]) is None:
            raise StillLoading if image.id in self._images.loading else Undrawable
        return picture
