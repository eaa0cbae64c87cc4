import pytest

from covey import (
    AccessError,
    Event,
    EventReader,
    EventWriter,
    Name,
    Res,
    ResMut,
    Time,
    Update,
)


class Hit(Event):
    damage: int = 0


class Said(Event):
    words: str


@pytest.fixture
def read(mode, Log):
    @mode
    def read(log: ResMut[Log], hits: EventReader[Hit]):
        for hit in hits:
            log.add(hit.damage)

    return read


def test_each_reader_sees_each_event_once_in_order(app, world, frame, read):
    app.add_systems(Update, read, read)
    for damage in (3, 1, 2):
        world.send(Hit(damage))
    assert (frame(), frame()) == ([3, 1, 2, 3, 1, 2], [])


@pytest.mark.parametrize(("option", "read_in"), [("after", 10), ("before", 11)])
def test_a_hit_sent_in_frame_ten(app, frame, mode, read, option, read_in):
    @mode
    def send(time: Res[Time], hits: EventWriter[Hit]):
        if time.frame == 10:
            hits.send(Hit(7))

    app.add_systems(Update, send).add_systems(Update, read, **{option: send})
    assert {number: seen for number in range(1, 14) if (seen := frame())} == {read_in: [7]}


def test_a_reader_that_stops_early_gets_the_rest_next_time(app, world, frame, mode, Log):
    @mode
    def read_one(log: ResMut[Log], hits: EventReader[Hit]):
        for hit in hits:
            log.add(hit.damage)
            break

    app.add_systems(Update, read_one)
    world.send(Hit(1))
    world.send(Hit(2))
    assert (frame(), frame(), frame()) == ([1], [2], [])


def test_a_system_that_answers_each_event_does_not_loop_for_ever(app, world, frame, mode, Log):
    @mode
    def echo(log: ResMut[Log], hits: EventReader[Hit], more: EventWriter[Hit]):
        for hit in hits:
            for _ in range(20):
                more.send(Hit(hit.damage + 1))
            log.add(hit.damage)

    app.add_systems(Update, echo)
    world.send(Hit(1))
    assert (frame(), frame()) == ([1], [2] * 20)


def test_len_counts_and_clear_drops_what_is_unread(app, world):
    seen = []

    def drop(hits: EventReader[Hit]):
        seen.append(len(hits))
        hits.clear()
        seen.extend(hits)

    world.send(Hit())
    world.send(Hit())
    app.add_systems(Update, drop).update(0)
    assert seen == [2]


def test_events_are_copied_when_sent_and_may_be_kept(app, world):
    kept = []

    def keep(said: EventReader[Said]):
        kept.extend(said)

    event = Said("first")
    world.send(event)
    event.words = "second"
    world.send(event)
    app.add_systems(Update, keep)
    for _ in range(4):
        app.update(1 / 60)
    assert kept == [Said("first"), Said("second")]


def test_an_event_that_is_kept_as_a_resource_can_be_sent(app):
    seen = []

    def repeat(last: Res[Hit], hits: EventWriter[Hit], reader: EventReader[Hit]):
        hits.send(last)
        seen.extend(reader)

    app.insert_resource(Hit(9)).add_systems(Update, repeat).update(0)
    assert seen == [Hit(9)]


def test_a_reader_cannot_change_an_event(app, world):
    def soften(hits: EventReader[Hit]):
        for hit in hits:
            hit.damage = 0

    world.send(Hit(1))
    with pytest.raises(AccessError, match=r"soften writes Hit\.damage.*Send a new one"):
        app.add_systems(Update, soften).update(0)


def test_a_writer_refuses_another_type(app):
    def send(hits: EventWriter[Hit]):
        hits.send(Said("ouch"))

    with pytest.raises(TypeError, match=r"EventWriter\[Hit\] cannot send.*Send a Hit"):
        app.add_systems(Update, send).update(0)


@pytest.mark.parametrize(("bad", "advice"), [(Hit, "Call it"), (Name(), "derive from Event")])
def test_the_world_sends_only_events(world, bad, advice):
    with pytest.raises(TypeError, match=advice):
        world.send(bad)
