"""The boids demo, against the same flock on esper."""

from collections.abc import Iterator

import numpy as np

from benchmarks import esper_bodies, esper_flock
from benchmarks.bodies import DELTA, Bodies
from benchmarks.race import Contender, Scale, race
from benchmarks.table import Row, speed_up
from covey import App, World
from covey.demos import boids

# Covey rounds to 32 bits as it stores, esper does not, and a flock makes small differences grow.
DRIFT = 2e-6


def against_esper(scale: Scale) -> Iterator[Row]:
    count = scale.entities(10_000)
    app = App(threads=1).add_plugins(boids.Flock(count))
    # Birds in flocks have more neighbours than scattered ones, and that is the cost that lasts.
    for _ in range(scale.repeats(300)):
        app.update(DELTA)
    with esper_bodies.empty_world():
        esper_bodies.spawn_bodies(_read_birds(app.world))
        contenders = [
            Contender("Covey", lambda: app.update(DELTA), lambda: _read_birds(app.world)),
            esper_bodies.contender(1, esper_flock.Flock(app.world.resource(boids.Sky).side)),
        ]
        ours, theirs = race(contenders, scale.repeats(20), DRIFT)
    work = f"Boids, compiled, {count:,}"
    yield speed_up(work, ours / count, "esper", theirs / count, at_least=40)


def _read_birds(world: World) -> Bodies:
    birds = world.query(boids.Position, boids.Velocity)
    return np.array([(*p.value, *v.value) for p, v in birds], np.float32).T
