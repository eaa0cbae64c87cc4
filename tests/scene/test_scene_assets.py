import io
import itertools

import pytest
from PIL import Image

from covey import (
    App,
    AssetError,
    ChildOf,
    Commands,
    Component,
    DeadEntityError,
    Entity,
    Headless,
    Name,
    OnAdd,
    SceneError,
    Update,
    field,
)
from covey.assets import AssetPlugin, Assets, AssetServer, MemorySource
from covey.scene import Scene, ScenePlugin, SceneRoot, load, save, spawn_prefab
from covey.scene.prefabs import library
from covey.scene.prefabs.instances import check_now, spawn_now
from covey.sprite import SpritePlugin, SpriteSheet
from covey.transform import Transform

from .scene_files import (
    Aim,
    Enemy,
    Health,
    Patrol,
    Stunned,
    entries,
    label,
    named,
    outline,
    scene,
    under,
    write,
)

counter = itertools.count()


class Serial(Component):
    number: int = field(default_factory=lambda: next(counter))


def names_the_classes():
    """The classes of a system's module are known."""


class Game:
    def __init__(self, folder, *plugins):
        self.app = App(threads=1).add_plugins(AssetPlugin(folder), *plugins, ScenePlugin())
        self.app.insert_resource(Headless()).add_systems(Update, names_the_classes)
        self.world, self.folder = self.app.world, folder
        self.files = MemorySource()
        self.server = self.world.resource(AssetServer).add_source("mem", self.files)

    def write(self, name, *entities):
        self.files.write(name, scene(*entities))

    def root(self, name):
        return self.world.spawn(Name("root"), SceneRoot(self.server.load(f"mem://{name}", Scene)))

    def step(self, frames=1):
        for _ in range(frames):
            self.app.update(1 / 60)
        return outline(self.world)


@pytest.fixture
def make_game(tmp_path):
    games = []

    def make(*plugins):
        games.append(game := Game(tmp_path, *plugins))
        game.write("gun.json", label("gun"), {**label("muzzle"), **under("gun")})
        game.write("level.json", label("wall"), {"prefab": "gun.json"})
        return game

    yield make
    for game in games:
        game.app.close()


@pytest.fixture
def game(make_game):
    return make_game()


LEVEL = "root(wall gun(muzzle))"


def test_a_root_gets_the_scene_once_and_in_the_first_frame(game):
    game.root("level.json")
    assert game.step() == LEVEL
    ids = sorted(game.world.query(Entity))
    assert game.step(130) == LEVEL and sorted(game.world.query(Entity)) == ids


def test_a_change_to_the_file_or_a_prefab_respawns_only_the_scenes_entities(game):
    game.world.spawn(Name("mine"), ChildOf(game.root("level.json")))
    game.step()
    game.world.remove(named(game.world, "muzzle"), ChildOf)
    game.write("gun.json", label("bow"))
    assert game.step() == "root(mine wall bow)"
    game.write("level.json", label("door"))
    assert game.step() == "root(mine door)"


def test_another_handle_or_none_takes_the_scenes_place(game):
    root = game.root("level.json")
    game.step()
    game.world.insert(root, SceneRoot(game.server.load("mem://gun.json", Scene)))
    assert game.step() == "root(gun(muzzle))"
    game.world.get(root, SceneRoot).scene = None
    assert game.step() == "root"


@pytest.mark.parametrize(
    ("text", "cause"),
    [("{", "ends too early"), (scene({"Helth": {}}), "Did you mean 'Health'?")],
)
def test_a_bad_reload_keeps_what_is_there_and_logs_once(game, caplog, text, cause):
    game.root("level.json")
    game.step()
    ids = sorted(game.world.query(Entity))
    game.files.write("gun.json", text)
    assert game.step(3) == LEVEL and sorted(game.world.query(Entity)) == ids
    (message,) = caplog.messages
    assert cause in message and "gun.json, a prefab of 'mem://level.json'" in message
    game.root("level.json")
    assert game.step() == f"{LEVEL} {LEVEL}"
    game.write("gun.json", label("bow"))
    assert game.step() == "root(wall bow) root(wall bow)"


def test_a_scene_that_first_failed_comes_when_it_is_mended(game, caplog):
    game.write("late.json", {"prefab": "missing.json"})
    game.root("late.json")
    assert game.step(2) == "root" and "missing.json" in caplog.text
    game.write("missing.json", {"Helth": {}})
    assert game.step(3) == "root" and len(caplog.messages) == 2
    game.write("missing.json", label("found"))
    assert game.step() == "root(found)"


def test_a_restore_spawns_nothing_twice(game):
    game.root("level.json")
    before = game.world.snapshot()
    game.step()
    after, checksum = game.world.snapshot(), game.world.checksum()
    game.world.restore(before)
    assert game.step() == LEVEL and game.world.checksum() == checksum
    game.world.restore(after)
    assert game.step(2) == LEVEL


def test_a_save_keeps_the_scenes_entities_as_they_were(game, make_game, tmp_path):
    game.root("level.json")
    game.step()
    game.world.despawn(named(game.world, "wall"))
    save(game.world, tmp_path / "game.covey")
    other = make_game(SpritePlugin())
    load(other.world, tmp_path / "game.covey", replace=True)
    other.app._sub_apps.clear()  # It needs no graphics device.
    assert other.step(2) == "root(gun(muzzle))"
    other.write("gun.json", label("bow"))
    assert other.step() == "root(wall bow)"


def test_a_json_scene_has_just_the_root(game, make_game, tmp_path, caplog):
    game.root("level.json")
    game.step()
    game.world.spawn(Name("stray"), ChildOf(named(game.world, "wall")))
    (entry,) = entries(game.world, tmp_path / "outer.json")
    assert entry["SceneRoot"] == {"scene": "mem://level.json"} and "'stray'" in caplog.text
    other = make_game()
    load(other.world, tmp_path / "outer.json")
    assert other.step() == LEVEL


def test_roots_nest_but_not_in_a_cycle(game, caplog):
    game.write("a.json", {**label("a"), "SceneRoot": {"scene": "mem://b.json"}})
    game.write("b.json", {**label("b"), "SceneRoot": {"scene": "mem://a.json"}})
    game.root("a.json")
    assert game.step(5) == "root(a(b))"
    (message,) = caplog.messages
    assert "mem://a.json -> mem://b.json -> mem://a.json" in message


@pytest.mark.parametrize("sprites_first", [True, False])
def test_json_is_a_scene_or_a_sheet_by_its_content(tmp_path, sprites_first):
    plugins = [SpritePlugin(), ScenePlugin()][:: 1 if sprites_first else -1]
    with App().add_plugins(AssetPlugin(tmp_path), *plugins) as app:
        server = app.world.resource(AssetServer)
        Image.new("RGB", (2, 2)).save(picture := io.BytesIO(), "png")
        (tmp_path / "hero.png").write_bytes(picture.getvalue())
        frame = '{"frame": {"x": 0, "y": 0, "w": 2, "h": 2}}'
        (tmp_path / "hero.json").write_text(
            f'{{"frames": [{frame}], "meta": {{"image": "hero.png"}}}}'
        )
        for name in ("a.json", "b.scene.json", "c.prefab.json", "d.json"):
            write(tmp_path / name)
        scenes = [server.load_now("a.json", Scene)]
        scenes += map(server.load_now, ("b.scene.json", "c.prefab.json", "d.json"))
        assert all(each in app.world.resource(Assets[Scene]) for each in scenes)
        assert server.load_now("hero.json") in app.world.resource(Assets[SpriteSheet])


def test_a_scene_needs_no_type_beside_sheets_even_if_it_comes_late(make_game, caplog):
    game = make_game(SpritePlugin())
    handle = game.server.load("mem://level.json")
    assert game.world.resource(Assets[Scene]).get(handle) is None
    game.world.spawn(Name("root"), SceneRoot(handle))
    assert game.step() == LEVEL and not caplog.records
    game.world.spawn(Name("late"), SceneRoot(game.server.load("mem://late.json")))
    game.step()
    game.files.write("late.json", scene(label("tree")).encode("utf-16"))
    assert game.step(2) == f"{LEVEL} late(tree)"


def test_a_scene_with_a_bad_byte_fails_its_handle(make_game):
    game = make_game(SpritePlugin())
    game.files.write("bad.json", b'{"covey_scene": 1,\n"entities": ["\xe9"]}')
    handle = game.server.load("mem://bad.json")
    game.step()
    assert str(game.server.error(handle)).startswith(
        "Cannot load 'mem://bad.json'. Line 2: the byte"
    )


def test_json_keeps_the_type_that_it_was_asked_for_or_loaded_as(make_game):
    game = make_game(SpritePlugin())
    level, gun = game.server.load("mem://level.json"), game.server.load("mem://gun.json")
    with pytest.raises(AssetError, match="is used as str"):
        game.server.load("mem://level.json", str)
    game.server.load("mem://gun.json", SpriteSheet)
    game.step()
    assert "no sprite sheet" in str(game.server.error(gun))
    with pytest.raises(AssetError, match="has the type Scene, but is used as SpriteSheet"):
        game.server.load("mem://level.json", SpriteSheet)
    game.files.write("level.json", '{"frames": []}')
    game.step(2)
    assert "It is not a scene" in str(game.server.error(level))


def test_a_prefab_cannot_lie_outside_the_source(game):
    game.write("sly.json", {"prefab": "../gun.json"})
    with pytest.raises(SceneError, match="outside the folder"):
        check_now(game.world, "mem://sly.json")


def test_spawn_now_spawns_at_the_top_and_saves_instances_of_files(game, tmp_path):
    write(tmp_path / "parts/gun.json", label("gun"))
    write(tmp_path / "level.json", {"id": 1, "prefab": "parts/gun.json"}, label("wall"))
    check_now(game.world, "level.json")
    assert len(game.world) == 0 and len(spawn_now(game.world, "level.json")) == 2
    spawn_prefab(game.world, "parts/gun.json", Stunned(2))
    spawn_prefab(game.world, "mem://gun.json")  # No path leads to it, so it is written in full.
    first, _, second, *rest = entries(game.world, tmp_path / "level.json")
    assert first == {"id": 1, "prefab": "parts/gun.json"}
    assert second == {"id": 2, "prefab": "parts/gun.json", "Stunned": {"seconds": 2.0}}
    assert [each["Name"]["value"] for each in rest] == ["gun", "muzzle"]


def test_a_system_spawns_prefabs_that_are_checked_once(game, monkeypatch):
    fits, fit = [], library.blueprint_of
    monkeypatch.setattr(library, "blueprint_of", lambda *given: fits.append(1) or fit(*given))
    game.write("bullet.json", {"Transform": {"x": 9}, "Health": {"points": 2}, "Serial": {}})
    fired, seen = [], []

    def fire(commands: Commands):
        fired.append(spawn_prefab(commands, "mem://bullet.json", Transform(y=len(fired))))

    world = game.world
    world.observe(OnAdd[Health], lambda event: seen.append(world.get(event.entity, Transform).y))
    game.app.add_systems(Update, fire)
    game.step(3)
    assert [world.get(each, Transform) for each in fired] == [Transform(y=y) for y in range(3)]
    assert seen == [0, 1, 2] and len(fits) == 1
    assert len({each.number for each in world.query(Serial)}) == 3
    game.write("bullet.json", {"Helth": {}})
    game.step()
    game.write("bullet.json", {"Health": {"points": 5}})
    game.step()
    assert [world.get(each, Health).points for each in fired] == [2, 2, 2, 2, 5]


def test_spawning_a_prefab_gives_what_loading_an_instance_gives(game, make_game, tmp_path):
    route = {"route": [{"place": [1, 2], "guard": "b"}]}
    write(
        tmp_path / "odd.json",
        {**label("a"), **under("top"), "Aim": {"target": "b"}, "Patrol": route},
        {**label("top"), "child_order": ["b"], "Enemy": {}, "Health": None},
        {**label("b"), **under("top"), "Aim": {"target": 0}},
        {**label("other"), "Stunned": {}},
    )
    other = make_game()
    for _ in range(2):
        load(other.world, write(tmp_path / "one.json", {"prefab": "odd.json"}))
        spawn_prefab(game.world, "odd.json")
    assert outline(game.world) == "?(top(b a) other) ?(top(b a) other)"
    assert entries(game.world, tmp_path / "a.json") == entries(other.world, tmp_path / "b.json")
    first, second = (each.route for each in game.world.query(Patrol))
    assert first != second and not game.world.query(Enemy, Health) and game.world.query(Aim)


def test_a_prefab_that_cannot_be_spawned_leaves_nothing(game):
    game.write("bad.json", {"Helth": {}})
    world = game.world
    for path, cause in [("mem://nothing.json", "has no file"), ("mem://bad.json", "Helth")]:
        with pytest.raises(SceneError, match=cause):
            spawn_prefab(world, path)
    world.despawn(gone := world.spawn())
    with pytest.raises(DeadEntityError):
        spawn_prefab(world, "mem://gun.json", ChildOf(gone))
    with pytest.raises(TypeError, match="Commands or a World"):
        spawn_prefab(game.app, "mem://gun.json")
    assert len(world) == 0


def test_an_observer_that_raises_does_not_cut_a_prefab_short(game):
    game.world.observe(OnAdd[Name], lambda event: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        spawn_prefab(game.world, "mem://gun.json")
    assert outline(game.world) == "gun(muzzle)"
