"""The objects of a layer, with their templates."""

from typing import Any

from covey.math import Vec2
from covey.text import Align, Text, measure_text
from covey.tilemap.lattice import Isometric, Lattice
from covey.tilemap.map import tile_of, tileset_of
from covey.tilemap.objects import MapObject
from covey.tilemap.tiled.outlines import read_box, read_outline
from covey.tilemap.tiled.properties import color_of
from covey.tilemap.tiled.reading import MapReader, beside
from covey.tilemap.tiled.schema import (
    LayerElement,
    ObjectElement,
    Plain,
    TextElement,
    TilesetReference,
)
from covey.tilemap.tiled.tilesets import Tilesets
from covey.tilemap.tiles import ID_BITS, Flip

_SHAPES = ("ellipse", "capsule", "point", "polygon", "polyline", "text")


class Objects:
    def __init__(self, reading: MapReader, tilesets: Tilesets, lattice: Lattice) -> None:
        self._reading, self._tilesets, self._lattice = reading, tilesets, lattice
        self._templates: dict[str, tuple[Plain, dict[str, Any]]] = {}

    def of_layer(self, layer: LayerElement) -> tuple[MapObject, ...]:
        found: list[tuple[float, MapObject]] = []
        for plain in layer.objects:
            with self._reading.within(f"the object {plain.get('id', len(found) + 1)}", plain):
                found.append(self._read(plain))
        if layer.draworder == "topdown":
            found.sort(key=lambda pair: -pair[0])
        return tuple(each for _, each in found)

    def _read(self, plain: Plain) -> tuple[float, MapObject]:
        """It comes after the height that it is sorted by."""
        base, inherited = (
            self._template(str(plain["template"])) if "template" in plain else ({}, {})
        )
        if any(key in plain for key in _SHAPES):
            base = {key: value for key, value in base.items() if key not in _SHAPES}
        if "type" in plain:
            base = {key: value for key, value in base.items() if key != "class"}
        element = self._reading.typed(base | plain, ObjectElement)
        pivot = Vec2(*self._lattice.project(element.x, element.y))
        if element.gid & ID_BITS:
            fields = self._tile_fields(element, pivot)
        elif element.text is not None:
            fields = self._text_fields(element, pivot)
        else:
            fields = read_outline(element, self._lattice.project)
        tile = tile_of(self._tilesets.tiles, self._tilesets.sets, element.gid & ID_BITS)
        return pivot.y, MapObject(
            id=element.id,
            name=element.name,
            kind=element.kind or element.type or tile.kind,
            visible=element.visible,
            properties={**tile.properties, **inherited, **self._reading.properties(element, "")},
            _opacity=element.opacity,
            **fields,
        )

    def _template(self, path: str) -> tuple[Plain, dict[str, Any]]:
        """Its object, whose tile has the map's id for it; and its properties apart."""
        reading, file = self._reading, beside("", path)
        if file not in self._templates:
            with reading.within(f"the template {file!r}"):
                template = reading.open(file, "template")
                if not isinstance(plain := template.get("object"), dict):
                    raise ValueError("It has no object.")
                element = reading.typed(plain, ObjectElement)
                plain = plain | {"properties": None}
                if element.gid:
                    reference = reading.typed(template.get("tileset"), TilesetReference)
                    first_id = self._tilesets.first_id_of(beside(file, reference.source))
                    plain["gid"] = element.gid - reference.firstgid + first_id
                self._templates[file] = plain, reading.properties(element, file)
        return self._templates[file]

    def _tile_fields(self, element: ObjectElement, pivot: Vec2) -> dict[str, Any]:
        id, lattice = element.gid & ID_BITS, self._lattice
        cut, tileset = self._tilesets.cut(id), tileset_of(self._tilesets.sets, id)
        self._tilesets.add_sheet(id)
        if element.gid & (Flip.DIAGONAL | Flip.THIRD_TURN):
            self._reading.note("An object's tile cannot be flipped diagonally. Rotate the object")
        picture = (cut.width, cut.height) if cut else (lattice.width, lattice.height)
        room = element.width or picture[0], element.height or picture[1]
        x, y, width, height = tileset.placement(picture, room) if tileset else (0, 0, *room)
        alignment = tileset.alignment if tileset else "unspecified"
        if alignment == "unspecified":
            alignment = "bottom" if isinstance(lattice, Isometric) else "bottomleft"
        middle = Vec2(x, y) + Vec2(*room) * _towards_middle(alignment)
        box = read_box(element, pivot, middle, Vec2(width, height))
        return {"shape": "tile", "tile": element.gid, **box}

    def _text_fields(self, element: ObjectElement, pivot: Vec2) -> dict[str, Any]:
        given, size = (
            self._reading.typed(element.text, TextElement),
            Vec2(element.width, element.height),
        )
        lacking = [
            name for name in ("bold", "italic", "underline", "strikeout") if getattr(given, name)
        ]
        lacking += ["justify"] * (given.halign == "justify") + ["no kerning"] * (not given.kerning)
        if given.fontfamily.lower().replace(" ", "-") != "sans-serif":
            lacking.append(f"the font {given.fontfamily!r}")
        for each in lacking:
            self._reading.note(f"Text with {each} is not supported, and is drawn plainly")
        halign = given.halign.replace("justify", "left")
        style = Text(
            given.text, given.pixelsize, color_of(given.color), align=Align[halign.upper()]
        )
        style.width = max(size.x, 0) if given.wrap else 0
        # The entity is in the middle of the box, so the anchor has to bring the text to its side.
        spare = size - (block := measure_text(style))
        across, along = -_towards_middle(given.valign + halign) * spare
        style.anchor = Vec2(-across / (block.x or 1), -along / (block.y or 1))
        box = read_box(element, pivot, size * Vec2(0.5, -0.5), size)
        return {"shape": "text", "text": given.text, "_style": style, **box}


def _towards_middle(side: str) -> Vec2:
    """From a point of a box, such as "topleft", in fractions of its size."""
    return Vec2(("left" in side) - ("right" in side), ("bottom" in side) - ("top" in side)) / 2
