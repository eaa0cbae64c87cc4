"""A ball moves 60 times a second, and is shown smoothly at 120 frames a second.

Output:
    simulated at 0, shown at 0
    simulated at 10, shown at 0
    simulated at 10, shown at 5
    simulated at 20, shown at 10
    simulated at 20, shown at 15
    simulated at 0, shown at 0
    simulated at 0, shown at 0
"""

from covey import App, FixedUpdate, Last, Mut, Query
from covey.transform import GlobalTransform, Interpolated, Transform, TransformPlugin

RIGHT_EDGE = 25


def fly(balls: Query[tuple[Mut[Transform], Mut[Interpolated]]]) -> None:
    for transform, interpolated in balls:
        transform.x += 10
        if transform.x > RIGHT_EDGE:
            transform.x = 0
            interpolated.skip()  # Or it would be seen flying back across the screen.


def report(balls: Query[tuple[Transform, GlobalTransform]]) -> None:
    for simulated, shown in balls:
        print(f"simulated at {round(simulated.x)}, shown at {round(shown.x)}")


app = App().add_plugins(TransformPlugin()).add_systems(FixedUpdate, fly).add_systems(Last, report)
app.world.spawn(Transform(), Interpolated())
for _ in range(7):
    app.update(1 / 120)
