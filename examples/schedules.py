"""A schedule of your own runs on demand, here for two turns in a frame.

Output:
    hero moves
    monsters move
    hero moves
    monsters move
    hero moves
"""

from covey import App, Schedule, Update, World, system

Turn = Schedule("Turn")


def move_hero() -> None:
    print("hero moves")


@system(after=move_hero)
def move_monsters() -> None:
    print("monsters move")


def play_two_turns(world: World) -> None:
    for _ in range(2):
        world.run_schedule(Turn)


app = App().add_systems(Turn, move_monsters, move_hero).add_systems(Update, play_two_turns)
app.update(1 / 60)
app.set_enabled(move_monsters, False)
app.world.run_schedule(Turn)
