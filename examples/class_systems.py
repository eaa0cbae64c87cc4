"""A class system gets a service, loads before the first frame, and tidies up at the end.

Output:
    spawned goblin
    spawned troll
    2 in the world
"""

from covey import App, Commands, Name, System, Update, World


class Bestiary:
    async def load(self) -> list[str]:
        return ["troll", "goblin"]


class Spawner(System):
    def __init__(self, bestiary: Bestiary) -> None:
        self.bestiary = bestiary
        self.waiting: list[str] = []

    async def prepare(self) -> None:
        self.waiting = await self.bestiary.load()

    def update(self, commands: Commands) -> None:
        if self.waiting:
            name = self.waiting.pop()
            commands.spawn(Name(name))
            print("spawned", name)

    def stop(self, world: World) -> None:
        print(len(world), "in the world")


with App().provide(Bestiary()).add_systems(Update, Spawner) as app:
    for _ in range(3):
        app.update(1 / 60)
