"""While R is held, the game runs backwards: each frame restores the snapshot of the one before.

Output:
    after 60 frames the ball is at 60
    after 20 frames of R it is at 40
    after 10 more it is at 50
"""

from collections import deque

from covey import App, Component, Last, Mut, Query, Snapshot, System, Update, World
from covey.input import InputPlugin, InputQueue, Key, Keyboard


class Ball(Component):
    x: int = 0


def roll(balls: Query[Mut[Ball]]) -> None:
    for ball in balls:
        ball.x += 1


class Rewind(System):
    """A restore rewinds the fields of a class system, but spares a collection of snapshots."""

    def __init__(self) -> None:
        self.past: deque[Snapshot] = deque(maxlen=600)

    def update(self, world: World) -> None:
        if not (self.past and world.resource(Keyboard).held(Key.R)):
            self.past.append(world.snapshot())
            return
        if len(self.past) > 1:
            self.past.pop()
        world.restore(self.past[-1])


app = App().add_plugins(InputPlugin()).add_systems(Update, roll).add_systems(Last, Rewind)
ball = app.world.spawn(Ball())


def play(frames: int, rewinding: bool = False) -> int:
    for _ in range(frames):
        if rewinding:  # With no window, a restore rewinds the keys too.
            app.world.resource(InputQueue).press(Key.R)
        app.update(1 / 60)
    return app.world.get(ball, Ball).x


print(f"after 60 frames the ball is at {play(60)}")
print(f"after 20 frames of R it is at {play(20, rewinding=True)}")
print(f"after 10 more it is at {play(10)}")
