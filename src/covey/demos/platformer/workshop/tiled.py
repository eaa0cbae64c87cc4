"""Cuts the painted layers into tiles, and writes a map and a tile set as Tiled would."""

from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

import numpy as np

from covey.demos.platformer.workshop import terrain
from covey.demos.platformer.workshop.backdrops import HEIGHT, WIDTH
from covey.demos.platformer.workshop.paint import CLEAR, Picture, blank, save, stamp
from covey.demos.platformer.workshop.terrain import FRAMES, TILE, places

COLUMNS = 24
OUTLINES = {
    "#": "0,0 16,0 16,16 0,16",
    "/": "0,16 16,0 16,16",
    "\\": "0,0 16,16 0,16",
    "=": "0,0 16,0 16,4 0,4",
}
# An object's class is the name of its prefab. Its height is in pixels above the cell's floor.
OBJECTS = {
    "o": ("ember", 8),
    "B": ("beetle", 5),
    "V": ("bat", 8),
    "C": ("crate", 8),
    "-": ("raft", 10),
    "|": ("raft", 10),
    "L": ("lantern", -20),
    "!": ("torch", 22),
    "x": ("crystal", 8),
}
TRIPS = {"-": {"across": 112, "up": 0}, "|": {"across": 0, "up": 112}}
# Each image's parallax across and down, its size, and how far down the view it begins.
BACKDROPS = {
    "sky": ((0.2, 0), (2 * WIDTH, HEIGHT), 0),
    "mountains": ((0.26, 0.08), (WIDTH, 256), 78),
    "far_pines": ((0.38, 0.22), (WIDTH, 256), 104),
    "near_pines": ((0.55, 0.45), (WIDTH, 256), 104),
}
EYE_LEVEL = 250


def add(parent: Element, tag: str, **attributes: object) -> Element:
    return SubElement(parent, tag, {key: str(value) for key, value in attributes.items()})


def add_properties(parent: Element, **values: object) -> None:
    properties = add(parent, "properties")
    for name, value in values.items():
        kind = type(value).__name__
        add(properties, "property", name=name, type=kind, value=str(value).lower())


class TileSet:
    """Keeps each different tile once."""

    def __init__(self) -> None:
        self.pictures: list[Picture] = []
        self.root = Element("tileset", version="1.10", name="tiles", columns=str(COLUMNS))
        self.root.attrib |= {"tilewidth": str(TILE), "tileheight": str(TILE)}
        self.image = add(self.root, "image", source="tiles.png")
        self.ids: dict[tuple[bytes, str], int] = {}

    def id_of(self, frames: list[Picture], mark: str) -> int:
        """The id in the map, where 0 is an empty cell."""
        if (np.array(frames) == frames[0]).all():
            frames = frames[:1]
        if (np.array(frames) == CLEAR).all():
            return 0
        key = np.array(frames).tobytes(), mark
        if key not in self.ids:
            first = len(self.pictures)
            self.ids[key] = first + 1
            self.pictures += frames
            if mark:
                tile = add(self.root, "tile", id=first)
                if mark == "=":
                    add_properties(tile, one_way=True)
                shape = add(add(tile, "objectgroup", draworder="index"), "object", id=1, x=0, y=0)
                add(shape, "polygon", points=OUTLINES[mark])
            elif len(frames) > 1:
                animation = add(add(self.root, "tile", id=first), "animation")
                for number in range(len(frames)):
                    add(animation, "frame", tileid=first + number, duration=140)
        return self.ids[key]

    def cut(self, frames: list[Picture], marks: Picture) -> str:
        """A layer's ids, as CSV. Cells that have one of the OUTLINES' marks collide."""
        rows = []
        for row, line in enumerate(marks.tolist()):
            strips = [frame[row * TILE : (row + 1) * TILE] for frame in frames]
            cells = zip(*(np.hsplit(strip, len(line)) for strip in strips), strict=True)
            ids = [
                self.id_of(list(cell), mark if mark in OUTLINES else "")
                for cell, mark in zip(cells, line, strict=True)
            ]
            rows.append(",".join(map(str, ids)))
        return "\n" + ",\n".join(rows) + "\n"

    def write(self, folder: Path) -> None:
        rows = -(-len(self.pictures) // COLUMNS)
        sheet = blank(COLUMNS * TILE, rows * TILE)
        for number, picture in enumerate(self.pictures):
            stamp(sheet, picture, number % COLUMNS * TILE, number // COLUMNS * TILE)
        save(sheet, folder / "tiles.png")
        self.root.set("tilecount", str(rows * COLUMNS))
        self.image.attrib |= {"width": str(COLUMNS * TILE), "height": str(rows * TILE)}
        write_xml(self.root, folder / "tiles.tsx")


def add_objects(group: Element, plan: Picture) -> None:
    for mark, (kind, height) in OBJECTS.items():
        for left, top in places(plan, mark):
            x, y = left + TILE // 2, top + TILE - height
            point = add(group, "object", id=len(group) + 1, type=kind, x=x, y=y)
            if mark in TRIPS:
                add_properties(point, **TRIPS[mark])
            add(point, "point")
    # One box covers the top of each stretch of water or spikes.
    deadly = np.isin(plan, ["~", "^"])
    surface = np.pad(deadly & ~np.roll(deadly, 1, 0), ((0, 0), (1, 1)))
    for (row, start), (_, end) in np.argwhere(np.diff(surface)).reshape(-1, 2, 2).tolist():
        box = {"x": start * TILE, "y": row * TILE + 9, "width": (end - start) * TILE, "height": 16}
        add(group, "object", id=len(group) + 1, type="hazard", **box)


def write_map(folder: Path) -> None:
    plan, tiles = terrain.read_plan(), TileSet()
    height, width = plan.shape
    root = Element("map", version="1.10", orientation="orthogonal", renderorder="right-down")
    add(root, "tileset", firstgid=1, source="tiles.tsx")
    for name, ((across, down), (wide, tall), top) in BACKDROPS.items():
        place = {"offsetx": -WIDTH // 2, "offsety": top + EYE_LEVEL - HEIGHT // 2}
        scrolling = {"parallaxx": across, "parallaxy": down, "repeatx": 1}
        layer = add(root, "imagelayer", id=len(root), name=name, **place, **scrolling)
        add(layer, "image", source=f"{name}.png", width=wide, height=tall)

    def add_layer(name: str, frames: list[Picture], marks: Picture) -> None:
        layer = add(root, "layer", id=len(root), name=name, width=width, height=height)
        add(layer, "data", encoding="csv").text = tiles.cut(frames, marks)

    unmarked = blank(width, height)
    add_layer("backdrop", [terrain.backdrop(plan)], unmarked)
    add_layer("details", [terrain.details(plan, frame) for frame in range(FRAMES)], unmarked)
    things = add(root, "objectgroup", id=len(root), name="things")
    add_objects(things, plan)
    add_layer("water", [terrain.water(plan, frame) for frame in range(FRAMES)], unmarked)
    add_layer("ground", [terrain.ground(plan)], plan)

    numbers = {"width": width, "height": height, "tilewidth": TILE, "tileheight": TILE}
    numbers |= {"infinite": 0, "parallaxoriginx": 0, "parallaxoriginy": EYE_LEVEL}
    numbers |= {"nextlayerid": len(root), "nextobjectid": len(things) + 1}
    root.attrib |= {key: str(value) for key, value in numbers.items()}
    write_xml(root, folder / "level.tmx")
    tiles.write(folder)


def write_xml(root: Element, path: Path) -> None:
    indent(root, " ")
    root.tail = "\n"
    with path.open("wb") as file:
        ElementTree(root).write(file, encoding="UTF-8", xml_declaration=True)
