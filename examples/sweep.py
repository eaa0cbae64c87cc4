"""A game is run over seeds and parameters, on every core, to see how hard each setting is.

Output:
    with armour 0, the hero lasts 19 rounds
    with armour 3, the hero lasts 36 rounds
    with armour 6, the hero lasts 102 rounds
"""

from statistics import mean

from covey import App, AppExit, EventWriter, Random, ResMut, Resource, Update, World
from covey.sweep import sweep


class Hero(Resource):
    health: int = 100
    rounds: int = 0


def create_app(armour: int = 0) -> App:
    def fight(hero: ResMut[Hero], random: ResMut[Random], exits: EventWriter[AppExit]) -> None:
        hero.health -= max(0, random.integer(1, 11) - armour)
        hero.rounds += 1
        if hero.health <= 0:
            exits.send(AppExit())

    return App().insert_resource(Hero()).add_systems(Update, fight)


def measure(world: World) -> dict[str, int]:
    return {"rounds": world.resource(Hero).rounds}


if __name__ == "__main__":
    armours = [0, 3, 6]
    results = sweep(create_app, {"armour": armours}, seeds=20, frames=1000)
    for armour in armours:
        rounds = [r.measurements["rounds"] for r in results if r.parameters["armour"] == armour]
        print(f"with armour {armour}, the hero lasts {mean(rounds):.0f} rounds")
