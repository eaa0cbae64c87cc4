"""Two compiled systems that do not conflict may overlap, and the world comes out the same.

Output:
    different checksums: 1
"""

import math

import numpy as np

from covey import App, Component, Mut, Query, Update, batch, compiled


class Wave(Component):
    height: float


class Ember(Component):
    heat: float


@compiled
def ripple(waves: Query[Mut[Wave]]) -> None:
    for wave in waves:
        wave.height = math.sin(wave.height + 1)


@compiled
def cool(embers: Query[Mut[Ember]]) -> None:
    for ember in embers:
        ember.heat = math.log1p(ember.heat)


def play(threads: int) -> str:
    with App(threads=threads).add_systems(Update, ripple, cool) as app:
        values = np.linspace(0, 1, 20_000)
        app.world.spawn_batch(len(values), batch(Wave, height=values), batch(Ember, heat=values))
        for _ in range(3):
            app.update(1 / 60)
        return app.world.checksum()


print("different checksums:", len({play(threads) for threads in (1, 2, 8)}))
