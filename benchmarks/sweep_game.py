"""The game that the sweep benchmark runs: balls that bounce."""

import numpy as np

from covey import App, Component, Mut, Query, Res, Time, Update, World, batch, compiled, f32


class Ball(Component):
    height: f32
    speed: f32 = 0.0


@compiled
def bounce(time: Res[Time], balls: Query[Mut[Ball]]) -> None:
    for ball in balls:
        ball.speed -= 9.8 * time.delta
        ball.height += ball.speed * time.delta
        if ball.height < 0:
            ball.height, ball.speed = -ball.height, -0.9 * ball.speed


def create_app(seed: int, count: int) -> App:
    app = App().add_systems(Update, bounce)
    heights = np.random.default_rng(seed).uniform(1, 10, count)
    app.world.spawn_batch(count, batch(Ball, height=heights))
    return app


def measure(world: World) -> float:
    return sum(float(balls.height.sum()) for balls in world.query(Ball).columns())
