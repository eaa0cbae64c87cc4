"""A compiled system moves a batch of entities, with a plain function as its helper.

Output:
    2000 bodies, 1000 on the floor
"""

import numpy as np

from covey import App, Component, Mut, Query, Res, Time, Update, batch, compiled, f32

GRAVITY = -8.0


class Body(Component):
    height: f32 = 0.0
    speed: f32 = 0.0


def land(body: Body) -> None:
    body.height = body.speed = 0.0


@compiled
def fall(time: Res[Time], bodies: Query[Mut[Body]]) -> None:
    for body in bodies:
        body.speed += GRAVITY * time.delta
        body.height += body.speed * time.delta
        if body.height < 0.0:
            land(body)


app = App().add_systems(Update, fall)
app.world.spawn_batch(2000, batch(Body, height=np.repeat([1.0, 100.0], 1000)))
for _ in range(60):
    app.update(1 / 60)
landed = sum(body.height == 0.0 for body in app.world.query(Body))
print(len(app.world), "bodies,", landed, "on the floor")
