"""The phases of a frame, and how long events and removals last."""

import weakref

import pytest

from covey import (
    App,
    Component,
    Event,
    EventReader,
    EventWriter,
    First,
    FixedUpdate,
    Last,
    LateUpdate,
    PostUpdate,
    PreRender,
    PreUpdate,
    Removed,
    Res,
    ResMut,
    Resource,
    Startup,
    Time,
    Update,
)


class Hit(Event):
    cause: object = None


class Tally(Resource):
    hits: int = 0
    removals: int = 0


def count_hits(tally: ResMut[Tally], hits: EventReader[Hit]):
    for _hit in hits:
        tally.hits += 1


@pytest.fixture
def app():
    return App().insert_resource(Tally())


@pytest.fixture
def Brick(storage):
    class Brick(Component, storage=storage): ...

    return Brick


@pytest.fixture
def count(mode, Brick):
    @mode
    def count(tally: ResMut[Tally], hits: EventReader[Hit], removed: Removed[Brick]):
        for _hit in hits:
            tally.hits += 1
        for _entity in removed:
            tally.removals += 1

    return count


@pytest.fixture
def smash(Brick):
    """Makes one event and one removal."""

    def smash(world):
        world.send(Hit())
        world.despawn(world.spawn(Brick()))

    return smash


def test_startup_runs_once_and_then_the_phases_in_order(app):
    phases = [First, PreUpdate, FixedUpdate, Update, LateUpdate, PostUpdate, PreRender, Last]
    ran = []

    def note(label):
        return lambda: ran.append(label)

    for label in reversed([Startup, *phases]):
        app.add_systems(label, note(label))
    app.update(1 / 60)
    app.update(1 / 60)
    assert ran == [Startup, *phases, *phases]


def test_startup_comes_before_the_clock_advances(app):
    frames = []

    def note(time: Res[Time]):
        frames.append(time.frame)

    app.add_systems(Startup, note).add_systems(First, note).update(0.1)
    assert frames == [0, 1]


def test_an_event_from_startup_is_read_in_the_first_frame(app):
    def send(hits: EventWriter[Hit]):
        hits.send(Hit())

    app.add_systems(Startup, send).add_systems(First, count_hits).update(0)
    assert app.world.resource(Tally).hits == 1


@pytest.mark.parametrize(("skipped", "seen"), [(1, 1), (2, 0), (120, 0)])
def test_events_and_removals_last_to_the_end_of_the_next_frame(app, count, smash, skipped, seen):
    def is_awake(time: Res[Time]):
        return time.frame > 1 + skipped

    app.add_systems(Last, count, run_if=is_awake).update(1 / 60)
    smash(app.world)
    for _ in range(skipped + 2):
        app.update(1 / 60)
    assert app.world.resource(Tally) == Tally(seen, seen)


@pytest.mark.parametrize("rate", [10, 1000])
def test_a_reader_in_the_fixed_step_misses_nothing(app, count, smash, rate):
    app.add_systems(FixedUpdate, count).update(0)
    for _ in range(100):
        smash(app.world)
        app.update(1 / rate)
    app.update(1 / 60)
    assert app.world.resource(Tally) == Tally(100, 100)


def test_an_event_sent_late_in_one_step_waits_for_the_next(app):
    def send(hits: EventWriter[Hit]):
        hits.send(Hit())

    app.add_systems(FixedUpdate, count_hits, send)
    for _ in range(600):
        app.update(1 / 600)
    assert app.world.resource(Tally).hits == 59


@pytest.mark.parametrize(("name", "stopped"), [("paused", True), ("scale", 0.0)])
def test_queues_stay_bounded_while_the_game_is_paused(app, count, smash, name, stopped):
    app.add_systems(FixedUpdate, count).update(0)
    setattr(app.world.resource(Time), name, stopped)
    for _ in range(50):
        smash(app.world)
        app.update(1 / 60)
    app.insert_resource(Time()).update(1 / 60)
    assert app.world.resource(Tally) == Tally(1, 1)


def test_an_event_that_nobody_reads_is_released(app):
    class Cause: ...

    cause = Cause()
    alive = weakref.ref(cause)
    app.world.send(Hit(cause))
    del cause
    app.update(1 / 60)
    assert alive()
    app.update(1 / 60)
    assert alive() is None
