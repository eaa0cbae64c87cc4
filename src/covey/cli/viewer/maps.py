"""Tiled's maps in the viewer."""

import contextlib
import itertools
from pathlib import Path

from covey import App, Color, Vec2
from covey.cli.viewer.file import ViewedFile
from covey.cli.viewer.viewpoint_2d import Bounds2D, FlatSubject
from covey.input import Key, Keyboard
from covey.render import Anchor
from covey.sprite import Filter, Gizmos, Sprite
from covey.tilemap import Map, TileMap, TileMapPlugin
from covey.tooling.drawables import TiledLoader, extent_of, images_of, is_shown

_OUTLINE = Color(1, 0.9, 0.3)
_LARGEST_JSON = 1 << 30


class MapSubject(FlatSubject):
    plural = "Tiled maps"
    extensions = (".tmx", ".tmj", ".json")
    keys = ("O: outlines", "P: parallax")

    @classmethod
    def takes(cls, path: Path) -> bool:
        if not path.name.lower().endswith(".json"):
            return super().takes(path)
        with contextlib.suppress(OSError):
            is_readable = path.is_file() and path.stat().st_size <= _LARGEST_JSON
            return is_readable and TiledLoader().recognises(path.read_bytes())
        return False

    def __init__(self, app: App, file: ViewedFile) -> None:
        super().__init__(app, file)
        app.add_plugins(TileMapPlugin())
        self._handle = file.load()
        # Parallax would move layers off the map, which is to be seen whole.
        shown = TileMap(self._handle, Anchor.TOP_LEFT, layer_spacing=1 / 1024, parallax=False)
        self._entity = self.world.spawn(shown)
        self.world.insert(self._entity, Sprite(self._handle))  # the placeholder, if it fails
        self._has_outlines = True
        # These follow from the map.
        self._map: Map | None = None
        self._bounds = Bounds2D(-32, -32, 32, 32)
        self._outlines: list[list[Vec2]] = []

    def update(self) -> None:
        keys, gizmos = self.world.resource(Keyboard), self.world.resource(Gizmos)
        self._has_outlines ^= keys.just_pressed(Key.O)
        if keys.just_pressed(Key.P):
            self.world.get(self._entity, TileMap).parallax ^= True
        if isinstance(data := self.file.value_of(self._handle), Map) and data is not self._map:
            self._measure(data)
        for points in self._outlines if self._has_outlines else ():
            if len(points) == 1:
                gizmos.circle(points[0], 3, _OUTLINE)
            for start, end in itertools.pairwise(points):
                gizmos.line(start, end, _OUTLINE)

    def zoomed(self, pixels_per_unit: float) -> None:
        wanted = Filter.NEAREST if pixels_per_unit >= 1 else Filter.LINEAR
        self.world.get(self._entity, TileMap).filter = wanted

    def bounds(self) -> Bounds2D:
        return self._bounds

    def summary(self) -> str:
        if (data := self._map) is None:
            return ""
        (left, top, right, bottom), (width, height) = data.cells, data.cell_size
        counts = {
            "layer": len(data.layers),
            "object": sum(len(each.objects) for each in data.layers),
            "warning": len(data.problems),
        }
        return ", ".join(
            [
                f"{right - left} x {bottom - top} {data.orientation.value} cells of "
                f"{width:g} x {height:g}",
                *(f"{count} {name}{'s' * (count > 1)}" for name, count in counts.items() if count),
            ]
        )

    def fault(self) -> str:
        if self.file.label:
            return f"A map is shown whole. Leave out #{self.file.label}."
        if cause := self.file.cause_of(self._handle):
            return cause
        for image in images_of(self._map) if self._map else ():
            if cause := self.file.cause_of(image):
                return f"Its image {self.file.path_of(image)}: {cause}"
        return ""

    def _measure(self, data: Map) -> None:
        self._map, corner = data, data._corner(Anchor.TOP_LEFT)
        self.world.remove(self._entity, Sprite)
        left, bottom, right, top = extent_of(data)
        self._bounds = Bounds2D(
            left + corner.x, bottom + corner.y, right + corner.x, top + corner.y
        )
        self._outlines = []
        for layer in filter(is_shown, data.layers):
            for each in layer.objects:
                if each.visible and each.shape not in ("tile", "text"):
                    points = [Vec2(*at) for at in each._outline()] or [each.position]
                    points += points[:1] if len(points) > 2 and each.shape != "polyline" else []
                    self._outlines.append([at + corner + layer.offset for at in points])
