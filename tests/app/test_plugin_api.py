"""What a plugin from outside can do with an app and its world."""

import copy
from dataclasses import dataclass

import pytest

from covey import App, Component, Query, QueryError, Time, Update, Vec2, World, f32
from covey.diagnostics import Timeline
from covey.plugin import (
    Rewindable,
    WorldExtension,
    component_types,
    resource_slot,
    resource_types,
    spawn_order,
    track_spawn_order,
)
from covey.plugin.fields import values_by_name
from covey.plugin.native import column_index, core_function, term_index
from covey.scene import load, save
from covey.transform import Transform


@dataclass(frozen=True)
class Weather:
    wind: float = 1.0

    is_unique = True

    def build(self, app):
        app.insert_resource(self)


def test_a_required_plugin_is_added_with_its_defaults():
    app = App().require_plugin(Weather)
    assert app.has_plugin(Weather) and app.world.resource(Weather).wind == 1


def test_requiring_keeps_the_options_that_the_game_gave():
    app = App().add_plugins(Weather(5)).require_plugin(Weather)
    assert app.world.resource(Weather).wind == 5


def test_a_unique_plugin_with_other_options_is_refused():
    app = App().require_plugin(Weather).add_plugins(Weather())
    with pytest.raises(ValueError, match=r"has its Weather already.*Add yours first\.$"):
        app.add_plugins(Weather(5))
    assert app.world.resource(Weather).wind == 1


def test_requiring_takes_a_class():
    with pytest.raises(TypeError, match="require_plugin takes the class of a plugin"):
        App().require_plugin(Weather())


def noting(log, name):
    def wrapper(run, delta, time):
        log.append(name)
        run(delta, time)

    return wrapper


def test_a_later_wrapper_goes_around_earlier_ones_but_within_those_that_run_while_paused():
    log = []
    app = App().add_systems(Update, lambda: log.append("frame"))
    app.wrap_frame(noting(log, "always"), while_paused=True)
    app.wrap_frame(noting(log, "first")).wrap_frame(second := noting(log, "second"))
    app.update(0.1)
    app.unwrap_frame(second).update(0.1)
    assert log == ["always", "second", "first", "frame", "always", "first", "frame"]


def test_a_wrapper_can_change_the_delta_and_run_several_frames():
    app = App().wrap_frame(lambda run, delta, time: [run(delta / 2, None) for _ in range(2)])
    app.update(0.125)
    assert app.world.resource(Time).delta == 0.0625
    assert app.world.resource(Time).elapsed == 0.125


def test_a_paused_timeline_stops_all_but_the_wrappers_that_ask_to_go_on():
    log, app = [], App()
    app.update(0.1)
    timeline = Timeline(app)
    app.wrap_frame(noting(log, "always"), while_paused=True).wrap_frame(noting(log, "frame"))
    timeline.pause()
    app.update(0.1)
    assert log == ["always"]


def test_a_timeline_that_a_wrapper_adds_stops_that_very_frame():
    def pause(run, delta, time):
        Timeline(app).pause()
        run(delta, time)

    app = App()
    app.update(0.125)
    app.wrap_frame(pause, while_paused=True).update(0.125)
    assert app.world.resource(Time).elapsed == 0.125


def test_the_frames_of_a_sub_app_can_be_wrapped():
    log = []
    App().add_sub_app("inner", App().wrap_frame(noting(log, "inner"))).update(0.1)
    assert log == ["inner"]


def test_callbacks_come_as_a_frame_starts_and_as_the_app_closes():
    log = []
    with App().add_systems(Update, lambda: log.append("system")) as app:
        app.on_frame_start(lambda: log.append(app.world.resource(Time).elapsed))
        app.on_close(lambda: log.append("first")).on_close(lambda: log.append("second"))
        app.update(0.125)
    assert log == [0.125, "system", "second", "first"]


class Counter(Rewindable):
    count = 0

    def capture(self):
        return self.count

    def rewind(self, captured):
        self.count = captured or 0

    to_save = capture

    def from_save(self, state):
        self.count = state


def test_an_extension_is_made_once_and_from_its_world():
    class Owner(WorldExtension):
        @classmethod
        def from_world(cls, world):
            made = cls()
            made.world = world
            return made

    world = World()
    assert world.find_extension(Owner) is None
    assert world.extension(Owner) is world.find_extension(Owner)
    assert world.extension(Owner).world is world
    with pytest.raises(ValueError, match="has a Owner already"):
        world.add_extension(Owner())


def test_a_rewindable_follows_snapshots_saves_and_clones(tmp_path):
    app, other = App(), App()
    counter = app.world.extension(Counter)
    counter.count = 3
    snapshot = app.world.snapshot()
    save(app.world, tmp_path / "game.covey")
    counter.count = 4
    clone = copy.deepcopy(app)
    app.world.restore(snapshot)
    other.world.extension(Counter)
    load(other.world, tmp_path / "game.covey", replace=True)
    other.update(0)
    assert [each.world.extension(Counter).count for each in (app, other, clone)] == [3, 3, 4]


def test_two_rewindables_that_a_save_could_not_tell_apart_are_refused():
    world = World()
    world.extension(Counter)
    with pytest.raises(ValueError, match="another Rewindable called Counter"):
        world.extension(type("Counter", (Rewindable,), {}))


class Body(Component):
    mass: f32 = 1.0
    position: Vec2 = Vec2()


class Tag(Component):
    pass


def test_a_slot_follows_its_resource():
    world = World()
    slot = resource_slot(world, Weather)
    assert slot.value is None and Weather not in resource_types(world)
    world.insert_resource(Weather(2))
    assert slot.value.wind == 2 and Weather in resource_types(world)


def test_the_order_of_spawning_does_not_follow_reused_ids():
    world = World()
    track_spawn_order(world)
    gone, early = world.spawn(Body()), world.spawn(Body())
    world.despawn(gone)
    late = world.spawn(Body())
    assert spawn_order(world.query(Body), early) < spawn_order(world.query(Body), late)
    assert Body in component_types(world)


def test_native_code_finds_columns_and_terms_by_name():
    assert [column_index(Body, name) for name in ("mass", "position", "position.y")] == [0, 1, 2]
    assert term_index(Query[tuple[Tag, Body]], Body) == 2
    assert term_index(World().query(Body, Tag), Body) == 1
    with pytest.raises(QueryError, match=r"no column 'mas'\. Did you mean 'mass'"):
        column_index(Body, "mas")
    with pytest.raises(QueryError, match="does not name Tag"):
        term_index(Query[Body], Tag)
    with pytest.raises(KeyError, match="Did you mean 'next_run'"):
        core_function("next_rum")


def test_a_save_keeps_the_state_of_an_extension_that_is_missing(tmp_path):
    app, without, late = App(), App(), App()
    app.world.extension(Counter).count = 5
    app.update(0)
    for source, target in ((app, without), (without, late)):
        save(source.world, tmp_path / "game.covey")
        load(target.world, tmp_path / "game.covey", replace=True)
        target.update(0)
    assert late.world.extension(Counter).count == 5


def test_hooks_that_could_not_work_are_refused():
    class Pool(Rewindable):
        def __init__(self):
            self.objects = []

    class Cache(WorldExtension):
        def rewind(self, captured):
            pass

    with pytest.raises(TypeError, match="'objects' of Pool hides the method"):
        World().extension(Pool)
    with pytest.raises(TypeError, match=r"Cache\.rewind would never be called"):
        World().extension(Cache)


@pytest.mark.parametrize("delta", [-0.1, float("nan")])
def test_the_delta_of_a_wrapper_is_checked(delta):
    with pytest.raises(ValueError, match="finite delta"):
        App().wrap_frame(lambda run, *_: run(delta, None)).update(0.1)


def test_no_frame_runs_after_the_app_has_closed():
    app = App().wrap_frame(lambda run, *times: [run(*times) for _ in range(2)])
    app.add_systems(Update, lambda: app.close()).update(0.125)
    assert app.world.resource(Time).elapsed == 0.125


class Frames:
    def __init__(self):
        self.count = 0

    def add_one(self):
        self.count += 1


def test_the_object_of_a_callback_for_each_frame_is_rewound():
    app = App().on_frame_start((frames := Frames()).add_one)
    app.update(0.1)
    snapshot = app.world.snapshot()
    app.update(0.1)
    app.world.restore(snapshot)
    assert frames.count == 1


def test_the_values_of_a_component_leave_out_its_aliases():
    assert list(values_by_name(Transform())) == ["translation", "rotation", "scale"]
