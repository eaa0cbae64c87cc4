"""A level in JSON with two instances of a prefab, which follows that prefab as it is edited.

Output:
    scout has 20, boss has 500
    scout has 35, boss has 500
"""

from covey import App, Component, Headless, Name, Query, Update
from covey.assets import AssetServer, MemorySource
from covey.scene import ScenePlugin, SceneRoot

SHIP = """{
  "covey_scene": 1,
  "entities": [{"Health": {"points": 20}}]
}"""

LEVEL = """{
  "covey_scene": 1,
  "entities": [
    {"prefab": "ship.json", "Name": {"value": "scout"}},
    {"prefab": "ship.json", "Name": {"value": "boss"}, "Health": {"points": 500}}
  ]
}"""


class Health(Component):
    points: int = 10


def report(ships: Query[tuple[Name, Health]]) -> None:
    print(", ".join(f"{name} has {health.points}" for name, health in ships))


app = App().add_plugins(ScenePlugin()).insert_resource(Headless()).add_systems(Update, report)
files = MemorySource({"level.json": LEVEL, "ship.json": SHIP})  # A game has these on the disk.
server = app.world.resource(AssetServer).add_source("levels", files)

app.world.spawn(SceneRoot(server.load("levels://level.json")))
app.update(1 / 60)

files.write("ship.json", SHIP.replace("20", "35"))
app.update(1 / 60)
