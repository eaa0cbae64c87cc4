"""A game is saved, and another app goes on from there.

Output:
    saved at 2.0 m
    resumed at 3.0 m, with 1 snail
    the same as the first game: True
"""

import tempfile
from pathlib import Path

from covey import App, Commands, Component, Mut, Query, Res, Startup, Time, Update
from covey.scene import load, save


class Snail(Component):
    metres: float = 0.0


def hatch(commands: Commands) -> None:
    commands.spawn(Snail())


def crawl(time: Res[Time], snails: Query[Mut[Snail]]) -> None:
    for snail in snails:
        snail.metres += 4 * time.delta


def create_app() -> App:
    return App().add_systems(Startup, hatch).add_systems(Update, crawl)


first, second = create_app(), create_app()
first.update(0.25)
first.update(0.25)
with tempfile.TemporaryDirectory() as folder:
    path = Path(folder, "snail.covey")
    save(first.world, path)
    print(f"saved at {first.world.query(Snail).single().metres} m")
    load(second.world, path, replace=True)

first.update(0.25)
second.update(0.25)
snails = second.world.query(Snail)
print(f"resumed at {snails.single().metres} m, with {len(snails)} snail")
print("the same as the first game:", second.world.checksum() == first.world.checksum())
