"""Leaving one scene and entering another."""

import enum

import pytest

import covey
from covey import (
    App,
    ChildOf,
    Commands,
    Component,
    Coroutines,
    Event,
    Local,
    Name,
    OnEnter,
    OnRemove,
    Query,
    ResMut,
    Resource,
    SceneError,
    ScheduleError,
    Startup,
    State,
    System,
    Update,
    World,
    chain,
    wait_frames,
)
from covey.assets import AssetPlugin
from covey.scene import Persistent, ScenePlugin, Scenes, load, save


class Rock(Component):
    size: int = 1


class Ping(Event): ...


class Tally(Resource):
    count: int = 0


def empty(scene): ...


def started(*scenes, root=None):
    app = App()
    if root is not None:
        app.add_plugins(AssetPlugin(root))
    app.add_plugins(ScenePlugin(*scenes, empty)).update()
    return app


def go(app, scene):
    app.world.resource(Scenes).switch(scene)
    app.update()


def names(app):
    return sorted(name.value for name in app.world.query(Name))


def test_class_systems_stop_in_reverse_order_while_their_entities_exist_and_return_fresh():
    log = []

    class First(System):
        def start(self, world: World) -> None:
            self.frames = 0
            world.spawn(Rock())

        def update(self) -> None:
            self.frames += 1

        def stop(self, rocks: Query[Rock]) -> None:
            log.append((type(self).__name__, self.frames, len(rocks)))

    class Second(First): ...

    def level(scene):
        scene.add_systems(Update, chain(First, Second))

    app = started(level)
    app.update()
    go(app, level)
    go(app, empty)
    assert log == [("Second", 2, 2), ("First", 2, 2), ("Second", 1, 2), ("First", 1, 2)]
    assert len(app.world) == 0


def test_coroutines_and_subscriptions_end_with_their_scene():
    log = []

    async def forever(name):
        try:
            while True:
                await wait_frames(1)
        finally:
            log.append(name)

    def set_up(world: World, coroutines: Coroutines) -> None:
        coroutines.start(forever("from Startup"))
        world.observe(Ping, lambda event: log.append("subscribed by a system"))

    def each_frame(coroutines: Coroutines, seen: Local[list]) -> None:
        if not seen:
            seen.append(coroutines.start(forever("from Update")))

    def level(scene):
        scene.add_systems(Startup, set_up).add_systems(Update, each_frame)
        scene.observe(Ping, lambda event: log.append("declared"))

    app = started(level)
    app.world.trigger(Ping())
    assert log == ["declared", "subscribed by a system"]
    log.clear()
    go(app, empty)
    app.world.trigger(Ping())
    assert sorted(log) == ["from Startup", "from Update"]


def test_a_service_is_the_scenes_or_else_the_apps():
    got = []

    class Music:
        def __init__(self, title):
            self.title = title

    class Player(System):
        def __init__(self, music: Music) -> None:
            got.append(music.title)

        def update(self) -> None: ...

    def boss(scene):
        scene.provide(Music("boss")).add_systems(Update, Player)

    def town(scene):
        scene.add_systems(Update, Player)

    app = App().provide(Music("theme")).add_plugins(ScenePlugin(boss, town))
    app.update()
    go(app, "town")
    assert got == ["boss", "theme"]


def test_a_scenes_resource_is_fresh_on_each_visit_and_gone_between():
    def count(tally: ResMut[Tally]) -> None:
        tally.count += 1

    def level(scene):
        scene.insert_resource(Tally()).add_systems(Update, count)

    app = started(level)
    app.update()
    go(app, level)
    assert app.world.resource(Tally).count == 1
    go(app, empty)
    assert not app.world.has_resource(Tally)


def test_what_came_before_the_first_scene_and_what_is_persistent_stay():
    def camera(commands: Commands) -> None:
        commands.spawn(Name("camera"))

    app = App().add_plugins(ScenePlugin(empty)).add_systems(Startup, camera)
    app.update()
    world = app.world
    boat = world.spawn(Name("boat"))
    hero = world.spawn(Name("hero"), Persistent(), ChildOf(boat))
    world.spawn(Name("hat"), ChildOf(hero))
    go(app, empty)
    assert names(app) == ["camera", "hat", "hero"]


def test_what_an_observer_spawns_during_the_switch_goes_too():
    def explode(event: OnRemove[Rock], commands: Commands) -> None:
        commands.spawn(Name("dust"))

    app = started()
    app.world.observe(OnRemove[Rock], explode)
    app.world.spawn(Rock())
    go(app, empty)
    assert len(app.world) == 0


def test_a_file_is_a_scene_and_a_bad_one_leaves_the_old_scene(tmp_path):
    world = World()
    world.spawn(Name("tree"))
    save(world, tmp_path / "wood.json")
    (tmp_path / "bad.json").write_text((tmp_path / "wood.json").read_text()[:-9])
    app = started("wood.json", root=tmp_path)
    assert (names(app), app.world.resource(Scenes).current) == (["tree"], "wood.json")
    with pytest.raises(SceneError, match=r"bad\.json"):
        go(app, "bad.json")
    app.update()
    assert (names(app), app.world.resource(Scenes).current) == (["tree"], "wood.json")


def test_a_function_that_raises_leaves_the_old_scene():
    def broken(scene):
        scene.insert_resource(Tally())
        raise KeyError("map")

    app = App().add_plugins(ScenePlugin(empty, broken))
    app.update()
    app.world.spawn(Name("kept"))
    with pytest.raises(KeyError):
        go(app, broken)
    assert (names(app), app.world.has_resource(Tally)) == (["kept"], False)


def test_mistakes_name_the_fix():
    kept = []

    def level(scene):
        kept.append(scene)

    app = started(level)
    with pytest.raises(SceneError, match=r"no scene 'levle'.*level"):
        app.world.resource(Scenes).switch("levle")
    with pytest.raises(TypeError, match="a function with a name"):
        app.world.resource(Scenes).switch(lambda scene: None)
    with pytest.raises(ScheduleError, match="Add it in the scene's function"):
        kept[0].insert_resource(Tally())


def test_a_state_set_with_the_switch_is_entered_in_the_new_scene():
    class Phase(enum.Enum):
        CALM = 1
        STORM = 2

    def rain(commands: Commands) -> None:
        commands.spawn(Name("rain"))

    app = App().add_plugins(ScenePlugin(empty)).init_state(Phase.CALM)
    app.add_systems(OnEnter(Phase.STORM), rain).update()
    app.world.resource(State[Phase]).set(Phase.STORM)
    go(app, empty)
    assert names(app) == ["rain"]


def spawn_rock(commands: Commands) -> None:
    commands.spawn(Rock())


def grow(world: World, frames: Local[list]) -> None:
    frames.append(None)
    for rock in world.query(Rock):
        rock.size += len(frames)


def quarry(scene):
    scene.add_systems(Startup, spawn_rock).add_systems(Update, grow)


def test_a_coroutine_of_a_class_system_goes_back_into_its_scene_and_ends_with_it():
    class Waves(System):
        def start(self, coroutines: covey.Coroutines, commands: Commands):
            coroutines.start(self.run(commands))

        async def run(self, commands):
            while True:
                commands.spawn(Name("enemy"))
                await covey.wait_frames(2)

        def update(self, commands: Commands):
            for _ in range(20):
                commands.spawn()

    def arena(scene):
        scene.add_systems(Update, Waves)

    def credits(scene): ...

    def play_and_leave():
        sums = [(app.update(0.1), world.checksum())[1] for _ in range(12)]
        world.resource(Scenes).switch(credits)
        return sums, [(app.update(0.1), len(world))[1] for _ in range(4)]

    with App().add_plugins(ScenePlugin(arena, credits)) as app:
        world = app.world
        for _ in range(5):
            app.update(0.1)
        snapshot, expected = world.snapshot(), play_and_leave()
        assert expected[1] == [0] * 4
        for _ in range(2):
            world.restore(snapshot)
            assert play_and_leave() == expected


def test_a_restore_goes_back_into_a_scene_with_the_same_checksums():
    app = started(quarry)
    saved = app.world.snapshot()

    def run_on():
        app.update(0.1)
        sums = [app.world.checksum(), app.world.query(Rock).single().size]
        app.world.resource(Scenes).switch(empty)
        app.update(0.1)
        return [*sums, app.world.checksum(), len(app.world)]

    first = run_on()
    app.world.restore(saved)
    assert run_on() == first
    assert first[1::2] == [1 + 1 + 2, 0]


def test_a_save_resumes_its_scene_without_spawning_it_again(tmp_path):
    save(started(quarry).world, tmp_path / "game.covey")
    app = App().add_plugins(ScenePlugin(empty, quarry))
    app.update()
    load(app.world, tmp_path / "game.covey", replace=True, types=[Rock])
    app.update()
    assert app.world.resource(Scenes).current == "quarry"
    assert [rock.size for rock in app.world.query(Rock)] == [4]  # Its Local has gone on.


class Bell(Event):
    pass


def double_rocks(bell: Bell, world: World) -> None:
    for rock in world.query(Rock):
        rock.size *= 2


def chip_rocks(bell: Bell, world: World) -> None:
    for rock in world.query(Rock):
        rock.size -= 1


def listen_for_bell(world: World) -> None:
    world.observe(Bell, chip_rocks)


def belfry(scene):
    scene.add_systems(Startup, spawn_rock).observe(Bell, double_rocks)


@pytest.mark.parametrize("is_scene_first", [False, True])
def test_a_scenes_observer_keeps_its_place_among_those_made_in_play(tmp_path, is_scene_first):
    app = App().add_plugins(ScenePlugin(empty, belfry))
    world = app.world

    def enter(scene):
        world.resource(Scenes).switch(scene)
        app.update()

    def size_after_bell():
        app.update()
        world.trigger(Bell())
        return world.query(Rock).single().size

    enter(belfry if is_scene_first else empty)
    world.run_system(listen_for_bell)
    if not is_scene_first:
        enter(belfry)
    snapshot = world.snapshot()
    save(world, tmp_path / "game.covey")
    sizes = [size_after_bell()]
    enter(empty)
    world.restore(snapshot)
    sizes.append(size_after_bell())
    load(world, tmp_path / "game.covey", replace=True)
    assert [*sizes, size_after_bell()] == [1 if is_scene_first else 0] * 3
