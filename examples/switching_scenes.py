"""Each scene has its own entities, systems and services, and leaving it ends them.

Output:
    cave: dripping starts
    cave has ['hero', 'bat']
    cave: dripping stops
    meadow: birdsong starts
    meadow has ['hero']
    meadow: birdsong stops
"""

from dataclasses import dataclass

from covey import App, Commands, Name, Query, Res, Startup, System, Update
from covey.scene import Persistent, SceneBuilder, ScenePlugin, Scenes


@dataclass
class Mood:
    place: str
    sound: str


class Ambience(System):
    def __init__(self, mood: Mood) -> None:
        self.mood = mood

    def start(self) -> None:
        print(f"{self.mood.place}: {self.mood.sound} starts")

    def update(self, scenes: Res[Scenes], names: Query[Name]) -> None:
        print(scenes.current, "has", sorted((name.value for name in names), reverse=True))

    def stop(self) -> None:
        print(f"{self.mood.place}: {self.mood.sound} stops")


def populate(commands: Commands) -> None:
    commands.spawn(Name("hero"), Persistent())
    commands.spawn(Name("bat"))


def cave(scene: SceneBuilder) -> None:
    scene.provide(Mood("cave", "dripping"))
    scene.add_systems(Startup, populate).add_systems(Update, Ambience)


def meadow(scene: SceneBuilder) -> None:
    scene.provide(Mood("meadow", "birdsong")).add_systems(Update, Ambience)


with App().add_plugins(ScenePlugin(cave, meadow)) as app:
    app.update()
    app.world.resource(Scenes).switch(meadow)
    app.update()
