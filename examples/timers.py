"""A timer in a component fires a turret twice a second, on the fixed step.

Output:
    fired at 0.50 s
    fired at 1.00 s
"""

from covey import App, Component, FixedUpdate, Mut, Query, Res, Time, Timer


class Turret(Component):
    reload: Timer


def fire(time: Res[Time], turrets: Query[Mut[Turret]]) -> None:
    for turret in turrets:
        if turret.reload.tick(time.delta):
            print(f"fired at {time.elapsed:.2f} s")


app = App(fixed_hz=50).add_systems(FixedUpdate, fire)
app.world.spawn(Turret(Timer(0.5, repeating=True)))
for _ in range(144):
    app.update(1 / 144)
