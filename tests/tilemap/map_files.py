"""Small maps in Tiled's XML, and a game that shows them."""

import io

import numpy as np
import PIL.Image

from covey import App, Entity, Headless
from covey.assets import AssetServer, MemorySource
from covey.tilemap import MapLayer, TileMap, TileMapPlugin

from ..canvas import noise

SHEET = noise(8, 16)  # eight tiles of 4 x 4
IMAGE = '<image source="sheet.png" width="16" height="8"/>'
H, V, D = 1 << 31, 1 << 30, 1 << 29


def png(pixels):
    file = io.BytesIO()
    PIL.Image.fromarray(np.asarray(pixels, np.uint8)).save(file, "PNG")
    return file.getvalue()


def picture(id):
    row, column = divmod(id - 1, 4)
    return SHEET[4 * row : 4 * row + 4, 4 * column : 4 * column + 4]


def mosaic(rows):
    blank = np.zeros((4, 4, 3))
    return np.vstack([np.hstack([picture(id) if id else blank for id in row]) for row in rows])


def tileset(inner="", more="", image=IMAGE, size=(4, 4)):
    sizes = f'tilewidth="{size[0]}" tileheight="{size[1]}"'
    return f'<tileset firstgid="1" name="set" {sizes} {more}>{image}{inner}</tileset>'


def layer(rows, more='name="ground"', inner=""):
    ids = ",\n".join(",".join(map(str, row)) for row in rows)
    sizes = f'width="{len(rows[0])}" height="{len(rows)}"'
    return f'<layer {more} {sizes}>{inner}<data encoding="csv">\n{ids}\n</data></layer>'


def objects(inner, more='name="things"'):
    return f"<objectgroup {more}>{inner}</objectgroup>"


def properties(**values):
    lines = [
        f'<property name="{name}" type="{type(value).__name__.replace("str", "string")}" '
        f'value="{str(value).lower()}"/>'
        for name, value in values.items()
    ]
    return f"<properties>{''.join(lines)}</properties>"


def tmx(body, size=(2, 2), cell=(4, 4), sets=None, **more):
    given = {"orientation": "orthogonal", "width": size[0], "height": size[1]}
    given |= {"tilewidth": cell[0], "tileheight": cell[1], **more}
    attributes = " ".join(f'{name}="{value}"' for name, value in given.items())
    return f"<map {attributes}>{tileset() if sets is None else sets}{body}</map>"


class Game:
    """It draws nothing."""

    def __init__(self, *plugins, **options):
        self.app = App(threads=1, **options).add_plugins(*plugins, TileMapPlugin())
        self.world = self.app.insert_resource(Headless()).world
        self.files = MemorySource({"sheet.png": png(SHEET)})
        self.server = self.world.resource(AssetServer).add_source("mem", self.files)

    def load(self, text, name="level.tmx"):
        self.files.write(name, text)
        return self.server.load(f"mem://{name}")

    def step(self, frames=1):
        for _ in range(frames):
            self.app.update(1 / 60)

    def show(self, text, *components, name="level.tmx", **settings):
        self.root = self.world.spawn(TileMap(self.load(text, name), **settings), *components)
        self.step()
        return self.tilemap

    def error_of(self, text, name="level.tmx"):
        handle = self.load(text, name)
        self.step()
        return str(self.server.error(handle))

    @property
    def tilemap(self):
        return self.world.get(self.root, TileMap)

    @property
    def layers(self):
        return [entity for entity, _ in self.world.query(Entity, MapLayer)]
