import math
from dataclasses import dataclass

import pytest

from covey import (
    App,
    AppExit,
    EventWriter,
    Last,
    Res,
    ResMut,
    ScheduleError,
    Startup,
    Time,
    Update,
    World,
)


@dataclass
class Spawner:
    count: int

    def build(self, app):
        app.world.spawn_batch(self.count)


def spawn_one(app):
    app.world.spawn()


def test_a_bare_app_has_time_and_no_entities():
    app = App()
    assert isinstance(app.world, World)
    assert (app.world.resource(Time), len(app.world)) == (Time(), 0)


def test_plugins_are_objects_or_functions_and_tuples_nest():
    app = App()
    assert app.add_plugins(Spawner(10), (spawn_one, (Spawner(100),))) is app
    assert len(app.world) == 111


def test_a_plugin_that_is_added_twice_is_built_once():
    app = App().add_plugins(spawn_one, Spawner(10), lambda app: app.add_plugins(spawn_one))
    assert len(app.add_plugins(Spawner(10)).world) == 11


@pytest.mark.parametrize(("bad", "advice"), [(Spawner, r"Spawner\(\)"), (3, r"build\(app\)")])
def test_what_is_no_plugin_is_refused(bad, advice):
    with pytest.raises(TypeError, match=advice):
        App().add_plugins(bad)


@pytest.mark.parametrize(
    ("name", "value"),
    [("threads", 0), ("fixed_hz", 0), ("fixed_hz", math.nan), ("on_error", "ignore")],
)
def test_impossible_settings_are_refused(name, value):
    with pytest.raises(ValueError, match=name):
        App(**{name: value})


def test_run_finishes_the_frame_of_the_exit_and_returns_its_code(mode):
    frames = []

    @mode
    def leave(time: Res[Time], exits: EventWriter[AppExit]):
        if time.frame == 3:
            exits.send(AppExit(7))
            exits.send(AppExit(8))

    def note(time: Res[Time]):
        frames.append(time.frame)

    assert App().add_systems(Update, leave).add_systems(Last, note).run() == 7
    assert frames == [1, 2, 3]


def test_run_hands_over_to_the_runner_and_closes():
    def five_frames(app):
        for _ in range(5):
            app.update(1 / 60)

    app = App().set_runner(five_frames)
    assert (app.run(), app.world.resource(Time).frame) == (0, 5)
    with pytest.raises(ScheduleError, match="closed"):
        app.update(0)


def test_the_exit_code_outlasts_its_event():
    app = App()
    app.world.send(AppExit(2))
    for _ in range(4):
        app.update(0)
    assert app.exit_code == 2


def test_leaving_the_with_block_closes_the_app():
    with App() as app:
        app.update(0)
    with pytest.raises(ScheduleError, match="closed"):
        app.update(0)


def test_a_system_cannot_start_a_frame():
    app = App().add_systems(Update, lambda: app.update(0))
    with pytest.raises(ScheduleError, match="during a frame"):
        app.update(0)


def test_a_system_may_add_systems():
    ran = []
    app = App().add_systems(Startup, lambda: app.add_systems(Update, lambda: ran.append(1)))
    app.update(0)
    assert ran == [1]


def test_adding_to_startup_too_late_is_refused():
    app = App()
    app.update(0)
    with pytest.raises(ScheduleError, match="would never run"):
        app.add_systems(Startup, lambda: None)


def test_one_system_serves_two_apps(mode):
    @mode
    def hurry(time: ResMut[Time]):
        time.scale += 1.0

    first, second = (App().add_systems(Update, hurry) for _ in range(2))
    for app in (first, second, first):
        app.update(0)
    assert [app.world.resource(Time).scale for app in (first, second)] == [3, 2]
