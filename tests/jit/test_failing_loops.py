"""A loop that raises leaves the interpreter's world, however many threads shared its rows."""

import math

import numpy as np
import pytest

from covey import (
    App,
    Changed,
    Commands,
    Component,
    Entity,
    Event,
    EventReader,
    EventWriter,
    Last,
    Mut,
    Query,
    Timer,
    Update,
    Vec2,
    With,
    Without,
    batch,
    chain,
    compiled,
    u8,
)

ROWS = 12_000


class Body(Component):
    mass: float = 1.0
    x: float = 0.0
    count: u8 = 0
    heading: Vec2 = Vec2(0, 0)
    clock: Timer = Timer(100)


class Drag(Component):
    factor: float = 1.0
    x: float = 0.0


class Odd(Component): ...


class Hot(Component, storage="sparse"):
    heat: float = 0.0


class Pulled(Event):
    entity: Entity


def pull(bodies: Query[Mut[Body]]):
    for body in bodies:
        body.count += 1
        body.clock.tick(0.5)
        body.x = math.sin(body.x) + 1 / body.mass
        body.heading = Vec2(body.x, 1)


def pull_changed(bodies: Query[tuple[Mut[Body], Mut[Hot] | None], Changed[Body]]):
    for body, hot in bodies:
        if hot is not None:
            hot.heat += 1
        body.x = math.sin(body.x) + 1 / body.mass


def pull_and_tell(
    bodies: Query[tuple[Entity, Mut[Body]]], pulled: EventWriter[Pulled], commands: Commands
):
    for entity, body in bodies:
        pulled.send(Pulled(entity))
        body.x = math.sin(body.x) + 1 / body.mass
        if body.x > 1.999:
            commands.despawn(entity)


def pull_cold(bodies: Query[Mut[Body], Without[Hot]]):
    for body in bodies:
        body.x = math.sin(body.x) + 1 / body.mass


def push_hot(bodies: Query[Mut[Body], With[Hot]]):
    for body in bodies:
        body.x += 1


def shift(bodies: Query[Mut[Body]]):
    for body in bodies:
        body.x += 0.25


def slow(bodies: Query[tuple[Body, Mut[Drag]], Changed[Body]]):
    for body, drag in bodies:
        drag.x += body.x
        drag.x /= drag.factor


def fail_if_pulled(bodies: Query[tuple[Body, Mut[Drag]]]):
    """It raises only in a row that `pull` should never have come to."""
    for body, drag in bodies:
        drag.x += 1 / (body.count - drag.factor - 1)


def play(systems, threads, prepare, spoil):
    """Return all that can be seen of four frames, of which the second and the third go wrong."""
    seen = []

    def watch(
        bodies: Query[Entity, Changed[Body]],
        drags: Query[Entity, Changed[Drag]],
        hot: Query[Entity, Changed[Hot]],
        pulled: EventReader[Pulled],
    ):
        seen.append([hash(tuple(each)) for each in (bodies, drags, hot)])
        seen.append(hash(tuple(event.entity for event in pulled)))

    with App(threads=threads) as app:
        world, xs = app.world, np.random.default_rng(1).random(ROWS)
        ids = [
            entity
            for extra in ((), Odd(), (Odd(), Hot()))
            for entity in world.spawn_batch(ROWS, batch(Body, x=xs), Drag(1000), extra)
        ]
        for entity in ids[1 : 2 * ROWS : 3]:
            world.insert(entity, Hot())
        app.add_systems(Update, prepare(systems)).add_systems(Last, watch)
        for frame in range(4):
            if frame in (1, 3):
                spoil(world, ids, frame == 1)
            try:
                app.update(0)
            except ZeroDivisionError as error:
                seen.append(error.__notes__)
                world.run_schedule(Last)
            seen.append(world.checksum())
    return seen


def check(systems, spoil, group=tuple):
    expected = play(systems, 1, group, spoil)
    assert any("In the system" in str(each) for each in expected)
    for threads in (1, 2, 3, 8):
        assert play(systems, threads, lambda s: group(map(compiled, s)), spoil) == expected


def weightless(*rows):
    def spoil(world, ids, is_wrong):
        for row in rows:
            world.get(ids[row], Body).mass = 0 if is_wrong else 1

    return spoil


@pytest.mark.parametrize("system", [pull, pull_changed, pull_and_tell])
@pytest.mark.parametrize("rows", [(0,), (4_000, 30_000), (ROWS + 5_001,)])
def test_a_split_loop_has_written_just_the_rows_before_the_failure(system, rows):
    check([system], weightless(*rows))


def test_a_system_beside_it_keeps_what_it_wrote_to_the_same_column():
    check([pull_cold, push_hot], weightless(3_000))


def in_a_chain(systems):
    return chain(*systems)


@pytest.mark.parametrize("row", [700, 20_000, 3 * ROWS - 1])
def test_fused_loops_see_just_what_the_failed_one_had_written(row):
    check([shift, pull, slow, shift], weightless(row), in_a_chain)


@pytest.mark.parametrize("rows", [(1_000, 25_000), (25_000, 1_000), (1_000, 1_100)])
def test_two_fused_loops_fail_at_rows_of_their_own(rows):
    def spoil(world, ids, is_wrong):
        weightless(rows[0])(world, ids, is_wrong)
        world.get(ids[rows[1]], Body).x = 0
        world.get(ids[rows[1]], Drag).factor = 0 if is_wrong else 1000

    check([pull, slow, shift], spoil, in_a_chain)


def test_a_failure_that_follows_from_a_write_that_is_taken_back_does_not_count():
    def spoil(world, ids, is_wrong):
        weightless(500)(world, ids, is_wrong)
        for entity in ids[501:]:
            world.get(entity, Drag).factor = 1 if is_wrong else 1000

    check([pull, fail_if_pulled], spoil, in_a_chain)


def test_an_endless_loop_in_a_row_after_the_failure_does_not_hang():
    @compiled
    def settle(bodies: Query[Mut[Body]]):
        for body in bodies:
            for _ in range(200):
                body.x = math.sin(body.x)
            body.x /= body.mass
            while body.mass < 0:
                body.x = math.cos(body.x)

    with App(threads=4).add_systems(Update, settle) as app:
        masses = np.repeat([1.0, 0.0, -1.0], [1_500, 1, 98_499])
        last = app.world.spawn_batch(len(masses), batch(Body, mass=masses, x=0.5))[-1]
        with pytest.raises(ZeroDivisionError):
            app.update(0)
        assert [body.x for body in app.world.query(Body)].count(0.5) == 98_499
        assert app.world.get(last, Body).x == 0.5
