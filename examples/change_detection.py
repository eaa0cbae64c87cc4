"""A system visits only what was written since its last run.

Output:
    frame 1: knight has 10
    frame 1: archer has 10
    frame 3: archer has 4
"""

from covey import App, Changed, Component, Name, Query, Res, Time, Update


class Health(Component):
    points: int = 10


def report(time: Res[Time], hurt: Query[tuple[Name, Health], Changed[Health]]) -> None:
    for name, health in hurt:
        print(f"frame {time.frame}: {name} has {health.points}")


app = App().add_systems(Update, report)
app.world.spawn(Name("knight"), Health())
archer = app.world.spawn(Name("archer"), Health())
app.update(1 / 60)
app.update(1 / 60)
app.world.get(archer, Health).points = 4
app.update(1 / 60)
