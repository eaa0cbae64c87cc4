"""A map in Tiled's format: its objects become entities, its tiles collide, and one is dug away.

Output:
    the map has 5 x 4 cells
    the crate rests in the cell (2, 1), on sand
    the crate rests in the cell (2, 2), on rock
"""

import io

import PIL.Image

from covey import App, Commands, Component, DefaultPlugins, Headless, Startup
from covey.assets import AssetServer, MemorySource
from covey.physics import BoxCollider, PhysicsPlugin, RigidBody
from covey.sprite import Rectangle
from covey.tilemap import ObjectSpawned, TileColliders, TileMap, TileMapPlugin
from covey.transform import Transform

LEVEL = """
<map orientation="orthogonal" width="5" height="4" tilewidth="32" tileheight="32">
  <tileset firstgid="1" name="earth" tilewidth="32" tileheight="32">
    <image source="earth.png" width="64" height="32"/>
    <tile id="0" type="sand"/>
    <tile id="1" type="rock"/>
  </tileset>
  <layer name="Ground" width="5" height="4">
    <data encoding="csv">0,0,0,0,0, 0,0,0,0,0, 1,1,1,1,1, 2,2,2,2,2</data>
  </layer>
  <objectgroup name="Things">
    <object id="1" type="crate" x="68" y="0" width="24" height="24"/>
  </objectgroup>
</map>
"""


class Crate(Component): ...


def earth_png() -> bytes:
    image, file = PIL.Image.new("RGB", (64, 32), "tan"), io.BytesIO()
    image.paste("slategray", (32, 0, 64, 32))
    image.save(file, "PNG")
    return file.getvalue()


def spawn_level(commands: Commands) -> None:
    commands.spawn(TileMap(server.load("memory://level.tmx")), TileColliders(("Ground",)))


def spawn_crate(event: ObjectSpawned, commands: Commands) -> None:
    if event.object.kind == "crate":
        size = event.object.size
        commands.spawn(Crate(), Rectangle(size), RigidBody(), BoxCollider(size), event.transform)


app = App().add_plugins(DefaultPlugins(), TileMapPlugin(), PhysicsPlugin())
app.add_systems(Startup, spawn_level).insert_resource(Headless())  # Frames then wait for files.
app.world.observe(ObjectSpawned, spawn_crate)
server = app.world.resource(AssetServer)  # A game would load "level.tmx" from its folder.
server.add_source("memory", MemorySource({"level.tmx": LEVEL, "earth.png": earth_png()}))

app.update(1 / 60)
tilemap = app.world.query(TileMap).single()
print("the map has {2} x {3} cells".format(*tilemap.data.cells))
for _ in range(2):
    for _ in range(60):
        app.update(1 / 60)
    place, _crate = app.world.query(Transform, Crate).single()
    x, y = tilemap.cell_at(place.translation)
    print(f"the crate rests in the cell ({x}, {y}), on {tilemap.tile('Ground', x, y + 1).kind}")
    tilemap.set("Ground", x, y + 1, 0)
app.close()
