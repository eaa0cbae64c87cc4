"""Neighbouring compiled systems take turns block by block, and no result can tell."""

import numpy as np
import pytest

from covey import (
    App,
    Changed,
    Component,
    Entity,
    Last,
    Mut,
    Query,
    Res,
    ResMut,
    Resource,
    Time,
    Update,
    Vec2,
    With,
    Without,
    batch,
    chain,
    compiled,
)
from covey.app.tracing import Tracer
from covey.schedule import fusion


class Place(Component):
    x: float = 0.0


class Speed(Component):
    x: float = 0.0


class Heavy(Component): ...


class Leader(Component): ...


class Glow(Component, storage="sparse"):
    level: float = 0.0


class Wind(Resource):
    force: float = 1.0


@compiled
def fall(time: Res[Time], bodies: Query[Mut[Speed], With[Heavy]]) -> None:
    for speed in bodies:
        speed.x -= 9.8 * time.delta


@compiled
def blow(wind: Res[Wind], bodies: Query[Mut[Speed]]) -> None:
    if wind.force == 0:
        return
    for speed in bodies:
        speed.x = speed.x * 0.9 + wind.force


@compiled
def move(bodies: Query[tuple[Mut[Place], Speed], Without[Leader]]) -> None:
    for place, speed in bodies:
        if speed.x > 0:
            place.x += speed.x


@compiled
def invert(bodies: Query[tuple[Place, Mut[Speed]], Changed[Place]]) -> None:
    for place, speed in bodies:
        speed.x += 1 / (place.x - 1e9)


@compiled
def follow(leaders: Query[Place, With[Leader]], bodies: Query[Mut[Place], Without[Leader]]) -> None:
    leader = leaders.single()
    for place in bodies:
        place.x += (leader.x - place.x) / 8


@compiled
def centre(bodies: Query[Mut[Place]]) -> None:
    total = sum(place.x for place in bodies)
    for place in bodies:
        place.x -= total / 50_000


@compiled
def copy_first(others: Query[Speed], bodies: Query[Mut[Place]]) -> None:
    total = sum(speed.x for speed in others)
    for place in bodies:
        place.x += total


@compiled
def calm(wind: ResMut[Wind], bodies: Query[Mut[Speed]]) -> None:
    wind.force /= 2
    for speed in bodies:
        speed.x /= 2


@compiled
def shine(bodies: Query[tuple[Speed, Mut[Glow] | None]]) -> None:
    for speed, glow in bodies:
        if glow is not None:
            glow.level = speed.x


@compiled
def accumulate(bodies: Query[tuple[Mut[Place], Speed]]) -> None:
    total = 0.0
    for place, speed in bodies:
        total += speed.x
        place.x = total


@compiled
def drift(bodies: Query[tuple[Mut[Place], Speed], With[Glow]]) -> None:
    for place, speed in bodies:
        place.x += speed.x


@compiled
def nudge(bodies: Query[tuple[Mut[Place], Speed]]) -> None:
    place, speed = bodies[Entity(5)]
    place.x += speed.x


FACTOR = Vec2(1, 1)


@compiled
def scale(bodies: Query[tuple[Mut[Place], Speed]]) -> None:
    factor = FACTOR
    for place, speed in bodies:
        place.x = speed.x * factor.x


def create_app(threads, *systems, is_fused=True):
    app = App(threads=threads).insert_resource(Wind()).add_systems(Update, *systems)
    values = np.random.default_rng(1).uniform(-2, 2, (2, 20_001))
    for extra in ((), (Heavy(),), (Glow(),)):
        app.world.spawn_batch(20_001, batch(Place, x=values[0]), batch(Speed, x=values[1]), extra)
    app.world.spawn_batch(700, Speed(), Heavy())
    app.world.spawn(Place(5), Leader())
    if not is_fused:
        app._schedules.tracers.append(Tracer())
    return app


@pytest.fixture
def groups(monkeypatch):
    """The names in each group for running in parallel, or in order."""

    def find(*systems, in_parallel=True):
        found = []

        class Spy:
            def __init__(self, segment):
                self.tasks = segment.tasks

            def fuse(self, tasks, arguments, is_parallel):
                if is_parallel == in_parallel:
                    found.append(" ".join(task.runner.cursor.name for task in tasks))

        monkeypatch.setattr(
            "covey.schedule.tasks.fuse_neighbours", lambda s: fusion.fuse_neighbours(Spy(s))
        )
        create_app(1, *systems).update(0.01)
        return found

    return find


def test_which_neighbours_are_fused(groups):
    assert groups(fall, blow, move, follow, invert) == ["fall blow move follow invert"]
    assert groups(fall, blow, centre, move, invert) == ["fall blow", "move invert"]
    for unfit in (copy_first, calm, shine):
        assert groups(blow, unfit, fall) == []
    assert groups(fall, follow) == []  # Two threads do better.
    assert groups(fall, follow, in_parallel=False) == ["fall follow"]


@pytest.mark.parametrize("threads", [1, 3])
def test_results_and_changes_are_those_of_one_system_after_another(threads):
    def play(is_fused):
        log = []

        def read(moved: Query[Entity, Changed[Place]], sped: Query[Entity, Changed[Speed]]) -> None:
            log.append((len(moved), len(sped)))

        systems = chain(fall, blow, move, invert, follow, shine, centre, move, calm, copy_first)
        with create_app(threads, systems, is_fused=is_fused).add_systems(Last, read) as app:
            for frame in range(8):
                app.world.resource(Wind).force = frame % 3
                app.set_enabled(fall, frame != 2).set_enabled(follow, frame < 4)
                app.set_enabled(centre, frame < 2).set_enabled(copy_first, frame < 2)
                if frame == 5:
                    app.world.spawn_batch(300, Place(1), Speed(1), Leader(), Heavy())
                app.update(0.01)
                log.append(app.world.checksum())
        return log

    assert play(True) == play(False)


@pytest.mark.parametrize("later", [accumulate, drift, nudge])
def test_a_system_whose_loop_cannot_be_split_does_not_overtake_its_neighbour(later):
    def play(is_fused):
        app = create_app(1, chain(blow, later), is_fused=is_fused)
        app.update(0.01)
        return app.world.checksum()

    assert play(True) == play(False)


def test_nor_does_one_that_is_compiled_anew_with_such_a_loop(monkeypatch):
    app = create_app(1, chain(blow, scale))
    app.update(0.01)
    monkeypatch.setitem(globals(), "FACTOR", Speed(1))  # Threads cannot share a component value.
    app.world.query(Entity, where=Changed[Place])  # Now it has to stamp what it writes.
    app.update(0.01)
    assert app.world.get(5, Place).x == app.world.get(5, Speed).x


def test_a_system_that_raises_stops_at_its_row_and_its_neighbours_finish():
    def play(is_fused):
        app = create_app(1, chain(fall, invert, blow), is_fused=is_fused)
        app.world.get(30_000, Place).x = 1e9
        with pytest.raises(ZeroDivisionError) as caught:
            app.update(0.01)
        app.world.remove_resource(Wind)
        app.world.get(30_000, Place).x = 0
        with pytest.raises(Exception, match="Wind"):
            app.update(0.01)
        return app.world.checksum(), caught.value.__notes__

    assert play(True) == play(False)
