"""Compiled systems in an app: states, locals, conditions, fastmath, tracebacks and the GIL."""

import enum
import math
import threading
import traceback

import numpy as np
import pytest

from covey import (
    App,
    Array,
    Commands,
    Component,
    Entity,
    Local,
    Mut,
    Query,
    Random,
    Res,
    ResMut,
    Resource,
    State,
    Time,
    Update,
    Vec2,
    compiled,
    f32,
    is_added,
)
from covey.spatial import Grid


class Phase(enum.Enum):
    DAY = 1
    NIGHT = 2


class Body(Component):
    at: Vec2 = Vec2()
    heat: f32 = 0.0


class Count(Resource):
    value: int = 0


class Signals(Resource):
    raised: Array[np.int64]


def test_states_locals_random_numbers_and_grids(both_ways):
    def breed(state: State[Phase], frames: Local[Count], dice: ResMut[Random], commands: Commands):
        frames.value += 1
        state.set(Phase.NIGHT if frames.value % 2 else Phase.DAY)
        if state.current is Phase.DAY:
            commands.spawn(Body(Vec2(dice.uniform(0, 1), dice.normal(0, 0.1)), dice.integer(0, 9)))

    def warm(bodies: Query[tuple[Entity, Mut[Body]]], grid: ResMut[Grid], count: Res[Count] | None):
        grid.clear()
        for entity, body in bodies:
            grid.add(entity, body.at)
        for _, body in bodies:
            body.heat += sum(at.x for _, at in grid.near(body.at, 2)) + is_added(body)
            body.heat += count.value if count else 0

    def set_up(app):
        app.init_state(Phase.DAY).insert_resource(Random(3)).insert_resource(Grid(1.0))

    assert len(both_ways([breed, warm], set_up, frames=6)) == 3


def test_a_compiled_condition_decides_whether_a_system_runs():
    @compiled
    def is_low(count: Res[Count]) -> bool:
        return count.value < 2

    def step(count: ResMut[Count]):
        count.value += 1

    app = App().insert_resource(Count()).add_systems(Update, step, run_if=is_low)
    for _ in range(4):
        app.update()
    assert app.world.resource(Count).value == 2


def test_fastmath_gives_close_results():
    def drift(bodies: Query[Mut[Body]], time: Res[Time]):
        for body in bodies:
            body.at += body.at.normalize() * time.delta
            body.heat = max(0, math.hypot(*body.at) ** 2 % 70, sum(body.at)) + int(body.at.x)

    heats = []
    for system in (drift, compiled(drift, fastmath=True)):
        app = App().add_systems(Update, system)
        entity = app.world.spawn(Body(Vec2(3.3, 4.1)))
        app.update(0.1)
        heats.append(app.world.get(entity, Body).heat)
    assert heats[1] == pytest.approx(heats[0], rel=1e-5)


def test_a_traceback_shows_the_users_lines():
    def share(count):
        return 10 // count.value

    @compiled
    def divide(count: ResMut[Count]):
        count.value = share(count)

    with pytest.raises(ZeroDivisionError) as caught:
        App().insert_resource(Count()).add_systems(Update, divide).update()
    lines = [frame.line for frame in traceback.extract_tb(caught.tb)]
    assert lines[-2:] == ["count.value = share(count)", "return 10 // count.value"]


def test_python_runs_while_a_kernel_does():
    @compiled
    def wait(signals: ResMut[Signals]):
        # The stores keep LLVM from reading the answer only once.
        while signals.raised[1] == 0 and signals.raised[0] < 2_000_000_000:
            signals.raised[signals.raised[2]] += 1

    app = App().insert_resource(Signals(np.zeros(3, int))).add_systems(Update, wait)
    raised, is_over = app.world.resource(Signals).raised, threading.Event()

    def answer():
        while raised[0] == 0 and not is_over.wait(0.001):
            pass
        raised[1] = 1

    thread = threading.Thread(target=answer)
    thread.start()
    try:
        app.update()
    finally:
        is_over.set()
        thread.join()
    assert 0 < raised[0] < 2_000_000_000
