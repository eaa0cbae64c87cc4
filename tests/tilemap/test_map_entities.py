import json
import math

import numpy as np
import pytest

from covey import AssetError, ChildOf, Commands, Component, Entity, Name, Quat, Vec2, Vec3
from covey.assets import Assets
from covey.render import Anchor
from covey.scene import Persistent, ScenePlugin, SceneRoot, load, save
from covey.tilemap import Flip, Map, MapSpawned, ObjectSpawned, Orientation, TileMap
from covey.transform import GlobalTransform, Transform

from .map_files import layer, objects, properties, tileset, tmx

COIN = '<object id="7" name="gold" type="coin" x="2" y="2" width="2" height="4"/>'
LEVEL = tmx(layer([[1, 2], [3, 4]]) + objects(COIN, 'name="things" offsetx="1"'))


class Coin(Component): ...


def make_coins(event: ObjectSpawned, commands: Commands) -> None:
    if event.object.kind == "coin":
        commands.spawn(Coin(), event.transform)


def from_arrays(game, ids, **options):
    data = Map.from_arrays({"ground": ids}, game.server.load("mem://sheet.png"), 4, **options)
    game.root = game.world.spawn(TileMap(game.world.resource(Assets[Map]).add(data)))
    return game.tilemap


def test_observers_hear_of_each_object_in_world_terms_and_then_of_the_map(game):
    heard = []
    game.world.observe(ObjectSpawned, heard.append)
    game.world.observe(MapSpawned, heard.append)
    turned = Transform(Vec3(100, 0, 5), Quat.from_rotation_z(math.pi / 2), Vec3(2, 2, 1))
    game.show(LEVEL, Transform(x=1), ChildOf(game.world.spawn(turned)), anchor=Anchor.TOP_LEFT)
    coin, whole = heard
    assert (coin.object.name, coin.layer.name, coin.map) == ("gold", "things", game.root)
    assert (*coin.position, coin.z, coin.rotation) == pytest.approx((108, 10, 4, math.pi / 2))
    placed = game.world.get(coin.entity, GlobalTransform)
    assert tuple(placed.translation) == pytest.approx((108, 10, 4))
    assert whole.objects == {7: coin.entity}
    assert game.world.get(whole.layers["ground"], Transform).z == -2


def test_what_observers_spawn_goes_with_the_map(game):
    bystander = game.world.spawn(Name("bystander"))
    game.world.observe(ObjectSpawned, make_coins)
    game.show(LEVEL)
    first = game.world.query(Entity, Coin).single()[0]
    game.files.write("level.tmx", LEVEL.replace('x="2"', 'x="3"'))
    game.step()
    assert not game.world.is_alive(first)
    assert game.world.query(Transform, Coin).single()[0].x == 1
    game.world.despawn(game.root)
    game.step()
    assert list(game.world.query(Entity)) == [bystander]


def test_a_persistent_entity_outlives_the_map_whose_observer_spawned_it(game):
    def make_hero(event: ObjectSpawned, commands: Commands) -> None:
        commands.spawn(Coin(), ChildOf(commands.spawn(Persistent())))

    game.world.observe(ObjectSpawned, make_hero)
    game.show(LEVEL)
    game.world.despawn(game.root)
    game.step()
    assert (len(game.world), len(game.world.query(Coin))) == (2, 1)


@pytest.mark.parametrize("how", ["remove", "none"])
def test_without_its_map_an_entity_is_left_alone(game, how):
    game.show(LEVEL)
    if how == "remove":
        game.world.remove(game.root, TileMap)
    else:
        game.tilemap.map = None
    game.step()
    assert list(game.world.query(Entity)) == [game.root]


def test_a_failing_observer_stops_no_other_object_and_is_not_repeated(game):
    def fail(event):
        if event.object.id == 1:
            raise KeyError("oops")

    game.world.observe(ObjectSpawned, fail)
    game.world.observe(ObjectSpawned, make_coins)
    with pytest.raises(KeyError):
        game.show(tmx(objects('<object id="1"/>' + COIN)))
    game.step()
    assert len(game.world.query(Coin)) == 1


def test_a_bad_reload_keeps_the_map_and_another_map_drops_the_edits(game):
    game.show(LEVEL).set("ground", 0, 0, 8)
    layers = game.layers
    game.files.write("level.tmx", "<map")
    game.step()
    assert (game.layers, game.tilemap.get("ground", 0, 0)) == (layers, 8)
    game.tilemap.map = game.load(tmx(layer([[6]])), "next.tmx")
    assert not game.tilemap.is_loaded
    game.step()
    assert (len(game.layers), game.tilemap.get("ground", 0, 0)) == (1, 6)


def test_a_scene_has_only_the_map_and_its_edits(make_game, tmp_path, caplog):
    game, later = make_game(ScenePlugin()), make_game(ScenePlugin())
    for each in (game, later):
        each.world.observe(ObjectSpawned, make_coins)
        each.files.write("level.tmx", LEVEL)
    game.show(LEVEL).set("ground", 1, 1, 8)
    save(game.world, tmp_path / "a.json")
    (entry,) = json.loads((tmp_path / "a.json").read_text())["entities"]
    assert entry["TileMap"]["map"] == "mem://level.tmx"
    later.world.spawn(SceneRoot(later.load((tmp_path / "a.json").read_text(), "a.json")))
    later.step(2)
    assert later.world.query(TileMap).single().read("ground", 0, 0, 2, 2).tolist() == [
        [1, 2],
        [3, 8],
    ]
    assert len(later.world.query(Coin)) == 1
    save(later.world, tmp_path / "b.json")
    assert len(json.loads((tmp_path / "b.json").read_text())["entities"]) == 1
    assert not caplog.records


@pytest.mark.parametrize("frames_before", [0, 2])
def test_a_save_resumes_without_spawning_again(make_game, tmp_path, frames_before):
    game, later = make_game(), make_game()
    for each in (game, later):
        each.world.observe(ObjectSpawned, make_coins)
        each.files.write("level.tmx", LEVEL)
    game.show(LEVEL).set("ground", 1, 1, 8)
    game.world.despawn(game.world.query(Entity, Coin).single()[0])
    save(game.world, tmp_path / "a.covey")
    later.step(frames_before)
    load(later.world, tmp_path / "a.covey", replace=True)
    game.step()
    later.step()
    assert later.world.get(game.root, TileMap).get("ground", 1, 1) == 8
    assert later.world.checksum() == game.world.checksum()
    assert not len(later.world.query(Coin))


def test_edits_count_in_the_checksum_and_go_back_with_a_snapshot(game):
    game.show(LEVEL)
    pristine = game.world.checksum()
    game.tilemap.set("ground", 0, 0, 5)
    snapshot, edited = game.world.snapshot(), game.world.checksum()
    game.tilemap.set("ground", 0, 0, 1)
    assert game.world.checksum() == pristine != edited
    game.world.restore(snapshot)
    assert game.tilemap.get("ground", 0, 0) == 5


def test_random_edits_agree_with_an_array(game):
    random = np.random.default_rng(0)
    model = np.zeros((200, 200), int)
    model[100:170, 100:150] = random.integers(0, 9, (70, 50))
    tilemap = from_arrays(game, model[100:170, 100:150], is_infinite=True)
    for _ in range(50):
        (x, y), (width, height) = random.integers(0, 130, 2), random.integers(0, 70, 2)
        tiles = random.integers(0, 9, (height, width) if x % 2 else ())
        tilemap.fill("ground", x - 100, y - 100, width, height, tiles)
        model[y : y + height, x : x + width] = tiles
        assert (tilemap.read("ground", -100, -100, 200, 200) == model).all()


def test_get_leaves_out_flips_and_tiles_have_their_sets_properties(game):
    lava = f'{properties(wet=False, heat=0)}<tile id="1" class="lava">{properties(heat=9)}</tile>'
    tilemap = game.show(tmx(layer([[1, 1]]), sets=tileset(lava)))
    tilemap.set("ground", 1, 0, 2 | Flip.VERTICAL)
    assert [tilemap.get("ground", x, 0) for x in (-1, 0, 1, 99)] == [0, 1, 2, 0]
    assert tilemap.read("ground", 1, 0, 1, 1).tolist() == [[2 + 2**30]]
    assert tilemap.tile("ground", 1, 0).properties == {"wet": False, "heat": 9}
    assert tilemap.tile("ground", 0, 0).properties == {"wet": False, "heat": 0}


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        (("groud", 0, 0, 1), ValueError, "Did you mean 'ground'"),
        (("things", 0, 0, 1), ValueError, "has no cells"),
        (("ground", 2, 0, 1), IndexError, r"from \(0, 0\) to \(1, 1\)"),
        (("ground", 0, -1, 1), IndexError, "not all on the map"),
        (("ground", 0, 0, 9), ValueError, "a tile with the id 9"),
        (("ground", 0, 0, -1), ValueError, "0 for an empty cell"),
        (("ground", 0, 0, 1.5), TypeError, "whole numbers"),
    ],
)
def test_a_bad_edit_changes_nothing(game, arguments, error, message):
    tilemap = game.show(LEVEL)
    with pytest.raises(error, match=message):
        tilemap.set(*arguments)
    assert tilemap.read("ground", 0, 0, 2, 2).tolist() == [[1, 2], [3, 4]]


def test_a_map_that_has_not_loaded_says_so(game):
    root = game.world.spawn(TileMap(game.load(LEVEL)))
    with pytest.raises(AssetError, match="has not loaded"):
        game.world.get(root, TileMap).get("ground", 0, 0)


def test_layers_of_one_name_are_told_apart_by_path(game):
    body = "".join(f'<group name="{name}">{layer([[id]])}</group>' for id, name in enumerate("ab"))
    tilemap = game.show(tmx(body))
    assert tilemap.get("b/ground", 0, 0) == 1
    with pytest.raises(ValueError, match="'a/ground' and 'b/ground'"):
        tilemap.get("ground", 0, 0)


DIAMOND = [(0, -6), (10, 0), (0, 6), (-10, 0)]
STAGGERS = [{"stagger_axis": a, "stagger_index": i} for a in "xy" for i in ("odd", "even")]
HEXAGONS = {
    "x": [(-10, 0), (-2, -6), (2, -6), (10, 0), (2, 6), (-2, 6)],
    "y": [(0, -6), (10, -2), (10, 2), (0, 6), (-10, 2), (-10, -2)],
}


@pytest.mark.parametrize(
    ("orientation", "options", "corners"),
    [
        ("orthogonal", {}, [(-10, -6), (10, -6), (10, 6), (-10, 6)]),
        ("isometric", {}, DIAMOND),
        *(("staggered", each, DIAMOND) for each in STAGGERS),
        *(("hexagonal", each, HEXAGONS[each["stagger_axis"]]) for each in STAGGERS),
    ],
)
def test_a_cell_reaches_just_to_its_corners(game, orientation, options, corners):
    shape = {"orientation": Orientation(orientation), "cell_size": (20, 12), "hex_side": 4}
    tilemap = from_arrays(game, np.ones((3, 4), int), **shape, **options)
    placed = GlobalTransform(Vec3(5, 7, 0), Vec3(0, 2, 0), Vec3(3, 0, 0))
    for cell in [(x, y) for x in range(-2, 3) for y in range(-2, 3)]:
        center = tilemap.center_of(*cell)
        assert tilemap.center_of(*cell, placed) == Vec2(5 + 3 * center.y, 7 + 2 * center.x)
        assert tilemap.cell_at(tilemap.center_of(*cell, placed), placed) == cell
        for corner in corners:
            assert tilemap.cell_at(center + Vec2(*corner) * 0.97) == cell
            assert tilemap.cell_at(center + Vec2(*corner) * 1.03) != cell


def test_the_anchor_and_a_layers_offset_move_the_cells(game):
    text = tmx(layer([[1, 2], [3, 4]], 'name="ground" offsety="3"'))
    tilemap = game.show(text, anchor=Anchor.BOTTOM_LEFT)
    assert tilemap.center_of(1, 0) == Vec2(6, 6)
    assert tilemap.center_of(1, 0, layer="ground") == Vec2(6, 3)
