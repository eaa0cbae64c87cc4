import pytest

from covey import (
    App,
    AppExit,
    Commands,
    Component,
    EventWriter,
    Headless,
    Res,
    ResMut,
    Resource,
    Startup,
    Time,
    Update,
    World,
)
from covey.input import InputPlugin, InputQueue, Key, Keyboard
from covey.replay import ReplayError, record, recorder, replay
from covey.replay.fingerprints import interval_for


class Count(Resource):
    value: int = 0


class Stray(Component): ...


def counting(*systems, **options):
    return App(threads=1, **options).insert_resource(Count()).add_systems(Update, *systems)


def record_frames(app, path, frames, checksum_every=1):
    with record(app, path, checksum_every=checksum_every):
        for _ in range(frames):
            app.update(0.02)
    return app


def slipping(at):
    def count(time: Res[Time], count: ResMut[Count]):
        count.value += 1 + (time.frame == at)

    return counting(count)


def test_a_replay_gives_the_same_world(game, recorded, path):
    with game.create_app() as app:
        replay(app, path)
        assert app.world.checksum() == recorded.world.checksum()
        assert app.world.resource(game.Notes).first_width == 640
        assert app.world.query(game.Walker).single().x > 0


def test_the_seed_that_the_game_picked_is_restored(game, recorded, path):
    with game.create_app(seed=99) as app:
        replay(app, path)
        assert app.world.checksum() == recorded.world.checksum()


def test_the_app_runs_on_after_some_frames_with_its_own_input(game, recorded, path):
    with game.create_app() as app:
        replay(app, path, frames=2)
        app.world.resource(InputQueue).type_text("mine")
        app.update(0.125)
        assert (app.world.resource(Time).frame, app.world.resource(Time).delta) == (3, 0.125)
        assert app.world.resource(Keyboard).text == "mine"


def test_the_real_clock_is_recorded_exactly_and_needs_no_plugin(path):
    with slipping(0) as app, record(app, path):
        for _ in range(5):
            app.update()
    with slipping(0) as again:
        replay(again, path)
        assert again.world.resource(Time) == app.world.resource(Time)


def test_input_that_the_game_injects_arrives_once(path):
    def inject(queue: ResMut[InputQueue]):
        queue.type_text("a")

    def count(keys: Res[Keyboard], count: ResMut[Count]):
        count.value += len(keys.text)

    def create():
        return counting(inject, count).add_plugins(InputPlugin()).add_systems(Startup, inject)

    with create() as app:
        app.world.resource(InputQueue).type_text("bc")
        record_frames(app, path, 3)
    with create() as app:
        replay(app, path)
        assert app.world.resource(Count).value == 5


@pytest.mark.parametrize("was_headless", [False, True])
def test_the_game_sees_headless_as_it_was(path, was_headless):
    def count(headless: Res[Headless] | None, count: ResMut[Count]):
        count.value += headless is not None

    with counting(count) as first, counting(count) as second:
        (first if was_headless else second).insert_resource(Headless())
        record_frames(first, path, 3)
        replay(second, path)
        assert second.world.resource(Count).value == 3 * was_headless


def test_the_first_frame_that_differs_is_named_with_its_types(path):
    record_frames(slipping(0), path, 10).close()
    with slipping(4) as app, pytest.raises(ReplayError) as caught:
        replay(app, path)
    assert caught.value.frame == app.world.resource(Time).frame == 4
    assert str(caught.value).splitlines()[:2] == [
        "Frame 4 is the first that differs from the recording.",
        "  Values differ in: Count",
    ]


@pytest.mark.parametrize(("slip", "found", "span"), [(7, 11, "7 to 11"), (13, 13, "12 to 13")])
def test_with_fewer_checksums_it_says_what_is_known(path, slip, found, span):
    record_frames(slipping(0), path, 13, checksum_every=5).close()
    with slipping(slip) as app, pytest.raises(ReplayError, match=f"frames {span}") as caught:
        replay(app, path)
    assert caught.value.frame == found


def test_new_entities_types_and_systems_are_named(path):
    def litter(commands: Commands):
        commands.spawn(Stray())

    record_frames(slipping(0), path, 2).close()
    with slipping(0).add_systems(Update, litter) as app, pytest.raises(ReplayError) as caught:
        replay(app, path)
    assert str(caught.value).splitlines()[1:] == [
        "  The set of living entities differs.",
        "  Only the replay has: Stray",
        "  This game has systems that the recorded one lacked: litter",
    ]


def test_without_checking_a_changed_game_gets_all_the_frames(path):
    record_frames(slipping(0), path, 10).close()
    with slipping(4) as app:
        replay(app, path, check=False)
        assert app.world.resource(Count).value == 11


def test_a_recording_of_another_game_is_refused_before_it_runs(game, path):
    record_frames(slipping(0), path, 2).close()
    with game.create_app() as app:
        with pytest.raises(ReplayError, match=r"recording of another game.*: count\."):
            replay(app, path)
        assert app.world.resource(Time).frame == 0


def quitting(at):
    def quit(time: Res[Time], exits: EventWriter[AppExit]):
        if time.frame == at:
            exits.send(AppExit())

    return counting(quit)


def test_an_exit_is_a_difference_only_if_the_recorded_run_had_none(path):
    record_frames(quitting(4), path, 6).close()
    with quitting(4) as app:
        replay(app, path)
        assert app.world.resource(Time).frame == 6
    with quitting(2) as app, pytest.raises(ReplayError, match=r"(?s)Frame 2 is the.*ends here"):
        replay(app, path)


def failing(*frames):
    def fail(time: Res[Time], count: ResMut[Count]):
        count.value += 1
        if time.frame in frames:
            raise KeyError("lost")

    return counting(fail)


def test_isolated_errors_are_isolated_again(path, caplog):
    app = failing(2, 3, 4).set_runner(lambda app: [app.update(0.02) for _ in range(8)])
    with record(app, path):
        app.run()
    caplog.clear()
    with failing(2, 3, 4) as app:
        replay(app, path)
        assert app.world.resource(Count).value == 4
    assert "is now disabled" in caplog.text


def test_the_error_that_ended_the_run_comes_again(path):
    with failing(3) as app, pytest.raises(KeyError):
        record_frames(app, path, 5)
    with failing(3) as app, pytest.raises(KeyError, match="ended in the same way, in frame 3"):
        replay(app, path)
    with failing(2) as app, pytest.raises(KeyError, match="had no such error"):
        replay(app, path)
    with failing() as app, pytest.raises(ReplayError, match=r"(?s)Frame 3 is.*raised KeyError"):
        replay(app, path)


def test_an_error_that_the_caller_survived_is_passed_over(path):
    with failing(1) as app, record(app, path):
        with pytest.raises(KeyError):
            app.update(0.02)
        app.update(0.02)
    with failing(1) as app:
        replay(app, path)
        assert app.world.resource(Count).value == 2


def test_a_game_that_rewinds_replays(path):
    def create():
        kept = []

        def rewind(world: World):
            keys = world.resource(Keyboard)
            world.resource(Count).value += 1
            if keys.just_pressed(Key.S):
                kept.append(world.snapshot())
            elif keys.just_pressed(Key.R):
                world.restore(kept[0])

        return counting(rewind).add_plugins(InputPlugin())

    with create() as app, record(app, path, checksum_every=1):
        for key in (Key.A, Key.S, Key.A, Key.A, Key.R, Key.A):
            app.world.resource(InputQueue).tap(key)
            app.update(0.02)
    with create() as app:
        replay(app, path)
        assert app.world.resource(Count).value == 3


def test_an_app_that_has_run_is_refused(recorded, path):
    before = path.read_bytes()
    with slipping(0) as app:
        app.update()
        with pytest.raises(ReplayError, match="has run already"), record(app, path):
            pass
        with pytest.raises(ReplayError, match="has run already"):
            replay(app, path)
    assert path.read_bytes() == before


def test_the_worse_the_hitch_the_rarer_the_checksum():
    costs = (0.0, 0.004, 0.01, 0.02, 10.0)
    assert [interval_for(cost) for cost in costs] == [1, 1, 16, 125, 3600]


def test_a_slow_world_gets_few_checksums_and_one_at_the_end(path, monkeypatch):
    ticks = iter(range(1000))
    monkeypatch.setattr(recorder.time, "thread_time", lambda: next(ticks) / 128)
    record_frames(slipping(0), path, 30, checksum_every=None).close()
    for slip, span in ((5, "3 to 10"), (28, "27 to 30")):
        with slipping(slip) as app, pytest.raises(ReplayError, match=span):
            replay(app, path)
