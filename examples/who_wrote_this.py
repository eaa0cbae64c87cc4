"""A potion does nothing, and the poison never works. Two logs say why.

Output:
    1 Update drink (who_wrote_this.py:27): points 40 -> 90
    1 Update refresh (who_wrote_this.py:32): points 90 -> 40
    1 Update poison: did not run, as its condition is_night was false
"""

from covey import App, Component, Mut, Query, Update, chain
from covey.diagnostics import RunLog, WriteLog


class Health(Component):
    points: int = 40


class Sheet(Component):
    """What the menu shows."""

    health: int = 40


def is_night() -> bool:
    return False


def drink(heroes: Query[Mut[Health]]) -> None:
    for health in heroes:
        health.points += 50


def refresh(heroes: Query[tuple[Mut[Health], Mut[Sheet]]]) -> None:
    for health, sheet in heroes:
        health.points = sheet.health  # The mistake: it copies the wrong way round.


def poison(heroes: Query[Mut[Health]]) -> None:
    for health in heroes:
        health.points -= 1


app = App().add_systems(Update, chain(drink, refresh)).add_systems(Update, poison, run_if=is_night)
hero = app.world.spawn(Health(), Sheet())

writes, runs = WriteLog(app, hero, Health), RunLog(app)
app.update(1 / 60)
print(writes)
print(runs.of(poison)[-1])
