"""Saves in an App: resources, states, Startup, and the frames that follow."""

import enum
import math

import pytest

from covey import (
    App,
    AppExit,
    Commands,
    Component,
    DefaultPlugins,
    DespawnOnExit,
    Entity,
    Event,
    EventReader,
    FixedUpdate,
    Headless,
    Last,
    Mut,
    Name,
    OnEnter,
    OnExit,
    OnLoad,
    Query,
    Random,
    Res,
    ResMut,
    Resource,
    Startup,
    State,
    System,
    Time,
    Update,
    World,
    external,
    field,
    resource_changed,
)
from covey.assets import Assets
from covey.audio import Audio
from covey.render import Image
from covey.scene import load, save
from covey.window import Window


class Game(enum.Enum):
    MENU = 1
    PLAYING = 2


class Weather(enum.Enum):
    RAIN = 1


class Spark(Component):
    life: float


class Bag(Resource):
    items: list[str] = field(default_factory=list)


class Boss(Resource): ...


@external
class Notes(list):
    """It is no part of a save."""


class Scenery(System):
    def start(self, commands: Commands):
        commands.spawn(Name("tree"))

    def update(self): ...


def make_app(decorate=lambda system: system, threads=1):
    def set_up(world: World):
        world.spawn(Name("camera"))
        world.resource(Bag).items.append("map")
        world.insert_resource(notes := Notes())
        world.observe(OnLoad[Name], lambda e: notes.append(str(world.get(e.entity, Name))))

    def enter(commands: Commands, game: State[Game]):
        commands.spawn(Name(game.current.name), DespawnOnExit(game.current))

    def emit(commands: Commands, random: ResMut[Random]):
        for _ in range(random.integer(0, 4)):
            commands.spawn(Spark(random.uniform(0, 0.2)))

    def fade(commands: Commands, time: Res[Time], sparks: Query[tuple[Entity, Mut[Spark]]]):
        for entity, spark in sparks:
            spark.life -= time.delta
            if spark.life < 0:
                commands.despawn(entity)

    app = App(threads=threads).init_state(Game.MENU)
    app.insert_resource(Random(1)).insert_resource(Bag())
    app.add_systems(Startup, set_up).add_systems(Update, Scenery)
    app.add_systems(OnEnter(Game.MENU), enter).add_systems(OnEnter(Game.PLAYING), enter)
    return app.add_systems(FixedUpdate, decorate(emit), decorate(fade))


def run(app, frames=20):
    for _ in range(frames):
        app.update(1 / 45)
    return app.world.checksum()


def names(app):
    return sorted(name.value for name in app.world.query(Name))


@pytest.fixture
def file(tmp_path):
    return tmp_path / "game.covey"


@pytest.fixture
def played(file):
    """It has just been saved."""
    app = make_app()
    app.world.resource(State[Game]).set(Game.PLAYING)
    run(app)
    save(app.world, file)
    return app


@pytest.mark.parametrize("when", ["before the first frame", "in Startup", "later"])
def test_a_resumed_game_goes_on_as_the_saved_one_does(played, file, when, mode):
    app = make_app(mode, threads=2)

    def resume(world: World):
        load(world, file, replace=True)

    if when == "in Startup":
        app.add_systems(Startup, resume, order=math.inf)
    else:
        run(app, 7 if when == "later" else 0)
        resume(app.world)
        assert app.world.checksum() == played.world.checksum()
    assert run(app) == run(played)
    assert names(app) == ["PLAYING", "camera", "tree"]
    assert app.world.resource(Bag).items == ["map"]
    assert sorted(app.world.resource(Notes)) == names(app)


def test_what_is_changed_between_loading_and_the_first_frame_stays(played, file):
    app, heard = make_app(), []
    load(app.world, file)
    for each in (app, played):
        each.world.resource(Bag).items.append("key")
        guest = each.world.spawn(Name("guest"))
    app.world.observe(Ping, heard.append, guest)
    assert run(app) == run(played)
    app.world.trigger(Ping(), guest)
    assert heard == [Ping()]


def test_the_save_outlasts_a_start_up_that_fails(played, file):
    app = make_app()
    load(app.world, file)
    app.add_systems(Startup, lambda: 1 / 0, order=1)
    with pytest.raises(ZeroDivisionError):
        app.update(1 / 45)
    assert run(app) == run(played)


def test_a_state_that_the_save_does_not_have_is_entered(played, file):
    def rain(commands: Commands):
        commands.spawn(Name("cloud"))

    app = make_app().init_state(Weather.RAIN).add_systems(OnEnter(Weather.RAIN), rain)
    load(app.world, file)
    run(app, 2)
    assert names(app) == ["PLAYING", "camera", "cloud", "tree"]


@pytest.mark.parametrize("make_world", [World, lambda: make_app().world])
def test_a_world_that_never_ran_is_only_a_starting_point(file, make_world):
    world = make_world()
    world.spawn(Name("wall"))
    world.has_resource(Time)
    save(world, file)
    load((app := make_app()).world, file)
    run(app, 1)
    assert names(app) == ["MENU", "camera", "tree", "wall"]


def test_loading_neither_leaves_nor_enters_a_state_but_a_pending_change_happens(played, file):
    played.world.resource(State[Game]).set(Game.MENU)
    save(played.world, file)
    app, left = make_app(), []
    for state in Game:
        app.add_systems(OnExit(state), lambda: left.append(names(app)))
    run(app, 1)
    load(app.world, file, replace=True)
    assert (left, app.world.resource(State[Game]).current) == ([], Game.PLAYING)
    assert run(app) == run(played)
    assert left == [["PLAYING", "camera", "tree"]]


@pytest.mark.parametrize("schedule", [Update, Last])
def test_a_system_can_save_and_load(file, schedule):
    orders = {}

    def obey(world: World):
        if order := orders.pop(world.resource(Time).frame, None):
            order(world)

    app = make_app().add_systems(schedule, obey)
    orders[5] = lambda world: save(world, file)
    expected = run(app, 15)
    orders[16] = lambda world: load(world, file, replace=True)
    assert run(app, 11) == expected


def test_resources_count_as_changed_and_those_that_came_since_go(played, file):
    seen = []

    def look(bag: Res[Bag]):
        seen.append(bag.items[:])

    played.add_systems(Update, look, run_if=resource_changed(Bag))
    assert not played.world.has_resource(Boss)
    save(played.world, file)
    run(played, 2)
    played.world.insert_resource(Boss())
    load(played.world, file, replace=True)
    run(played, 2)
    assert seen == [["map"], ["map"]]
    assert not played.world.has_resource(Boss)


class Ping(Event): ...


def test_unread_events_of_the_game_that_is_replaced_are_dropped(played, file):
    heard = []

    def listen(pings: EventReader[Ping]):
        heard.append(len(list(pings)))

    played.add_systems(Update, listen)
    played.world.send(Ping())
    played.world.send(AppExit(3))
    load(played.world, file, replace=True)
    played.world.send(Ping())
    run(played, 1)
    assert (heard, played.exit_code) == ([1], 3)


def test_assets_the_window_and_audio_are_no_part_of_a_save(file):
    with App().add_plugins(DefaultPlugins()).insert_resource(Headless()) as app:
        world = app.world
        run(app, 1)
        save(world, file)
        image = world.resource(Assets[Image]).add(Image([[[0.0, 0.0, 0.0, 1.0]]]))
        world.resource(Window).title = "Later"
        world.resource(Audio).master.muted = True
        run(app, 1)
        load(world, file, replace=True)
        run(app, 1)
        assert image in world.resource(Assets[Image])
        assert (world.resource(Window).title, world.resource(Audio).master.muted) == ("Later", True)


def summon_boss(world: World):
    if world.resource(Time).frame == 3:
        world.insert_resource(Boss())


def test_a_load_removes_a_resource_of_later_play_and_keeps_one_that_the_game_has_gained(tmp_path):
    earlier = App().add_systems(Update, summon_boss)
    earlier.update()
    save(earlier.world, tmp_path / "game.covey")
    app = App().add_systems(Update, summon_boss).insert_resource(Bag())
    for _ in range(4):
        app.update()
    assert app.world.has_resource(Boss)
    load(app.world, tmp_path / "game.covey", replace=True)
    assert not app.world.has_resource(Boss) and app.world.has_resource(Bag)
