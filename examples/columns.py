"""NumPy works on whole columns of a query, without a copy.

Output:
    [20.0, 25.0, 30.0]
"""

import numpy as np

from covey import App, Component, Mut, Query, Update, batch


class Heat(Component):
    degrees: float = 0.0


def cool(things: Query[Mut[Heat]]) -> None:
    for heat in things.columns():
        heat.degrees = np.maximum(heat.degrees / 2, 20.0)


app = App().add_systems(Update, cool)
app.world.spawn_batch(3, batch(Heat, degrees=[30.0, 50.0, 60.0]))
app.update(1 / 60)
print([heat.degrees for heat in app.world.query(Heat)])
