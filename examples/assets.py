"""A loader of your own, and an asset that is loaded again when its file changes.

Output:
    loaded levels://first.map: 3 bricks
    reloaded levels://first.map: 5 bricks
"""

from dataclasses import dataclass

from covey import App, EventReader, Res, Update
from covey.assets import AssetLoaded, AssetPlugin, Assets, AssetServer, LoadContext, MemorySource


@dataclass
class Level:
    bricks: int


class LevelLoader:
    kind = Level
    extensions = ("map",)

    def load(self, data: bytes, context: LoadContext) -> Level:
        return Level(bricks=data.count(b"#"))


def report(loaded: EventReader[AssetLoaded], levels: Res[Assets[Level]]) -> None:
    for event in loaded:
        if event.handle in levels and (level := levels.get(event.handle)):
            verb = "reloaded" if event.reloaded else "loaded"
            print(f"{verb} {event.handle.path}: {level.bricks} bricks")


app = App().add_plugins(AssetPlugin()).add_systems(Update, report)
files = MemorySource({"first.map": "#.#.#"})
server = app.world.resource(AssetServer)
server.add_loader(LevelLoader()).add_source("levels", files)

first = server.load("levels://first.map", Level)
server.wait()
app.update(1 / 60)

files.write("first.map", "#####")
server.wait()
app.update(1 / 60)
