import subprocess
import sys
import time

import numpy as np
import pytest

from covey import DefaultPlugins, Entity, Headless, Name, Vec2, With
from covey.assets import MemorySource
from covey.lighting import LightingPlugin, Occluder2D
from covey.particles import ParticlePlugin
from covey.physics import (
    BoxCollider,
    CharacterController,
    CircleCollider,
    Collider,
    Physics,
    PhysicsPlugin,
    PolygonCollider,
    RigidBody,
)
from covey.render import Anchor
from covey.scene import ScenePlugin, load, save
from covey.tilemap import TileColliders, TileMap
from covey.tilemap.solids import merged
from covey.transform import Transform

from .map_files import SHEET, D, H, layer, objects, png, properties, tileset, tmx

TILES = tileset(
    f"""<tile id="0">{properties(solid=True)}</tile>
    <tile id="1"><objectgroup><object x="0" y="4"><polygon points="0,0 4,0 4,-2"/></object>
      </objectgroup></tile>
    <tile id="2">{properties(one_way=True)}<objectgroup><object width="4" height="1"/>
      </objectgroup></tile>
    <tile id="3" type="spikes">{properties(sensor=True)}</tile>
    <tile id="4">{properties(solid=True, friction=0.0)}</tile>
    <tile id="5">{properties(solid=False)}</tile>"""
)


@pytest.fixture
def game(make_game):
    return make_game(PhysicsPlugin())


def build(game, ids, more="", **settings):
    text = tmx(layer(ids) + more, (len(ids[0]), len(ids)), sets=TILES)
    game.show(text, TileColliders(**settings), anchor=Anchor.TOP_LEFT)


def polygons(game, wanted=lambda collider: True):
    pairs = game.world.query(Collider, PolygonCollider)
    found = [each for collider, shapes in pairs if wanted(collider) for each in shapes.polygons]
    return sorted(sorted(map(tuple, each)) for each in found)


def box(left, top, right, bottom):
    return sorted((x, -y) for x in (left, right) for y in (top, bottom))


def test_solid_tiles_merge_whatever_their_flips(game):
    build(game, [[1, 1 | H, 7], [1 | D, 1, 0], [1, 1, 1]])
    assert polygons(game) == sorted([box(0, 0, 8, 8), box(0, 8, 12, 12)])


def test_rectangles_cover_each_cell_once():
    cells = np.random.default_rng(0).random((32, 32)) < 0.7
    covered = np.zeros(cells.shape, int)
    for left, top, right, bottom in merged(cells, True, True):
        covered[top : bottom + 1, left : right + 1] += 1
    assert (covered == cells).all()


def test_a_solid_layer_has_all_but_the_tiles_that_opt_out(game):
    build(game, [[7, 8, 6, 7]], solid_layers=("ground",))
    assert polygons(game) == [box(0, 0, 8, 4), box(12, 0, 16, 4)]


def test_layers_can_opt_out_and_those_with_parallax_do(game):
    more = layer([[1]], 'name="a"', properties(solid=False)) + layer([[1]], 'parallaxx="0.5"')
    build(game, [[0]], more)
    assert polygons(game) == []


@pytest.mark.parametrize(
    ("flips", "corners"),
    [
        (0, [(0, -4), (4, -4), (4, -2)]),
        (H, [(0, -4), (0, -2), (4, -4)]),
        (D, [(2, -4), (4, -4), (4, 0)]),
    ],
)
def test_a_slope_flips_with_its_tile(game, flips, corners):
    build(game, [[2 | flips]])
    assert polygons(game) == [corners]


def test_each_surface_has_an_entity(game):
    build(game, [[3, 3, 4, 5], [3, 3, 0, 1]], friction=0.5, layers=4)
    assert polygons(game, lambda each: each.one_way) == sorted([box(0, 0, 8, 1), box(0, 4, 8, 5)])
    assert polygons(game, lambda each: each.friction == 0) == [box(12, 0, 16, 4)]
    assert polygons(game, lambda each: each.sensor) == [box(8, 0, 12, 4)]
    name, spikes = game.world.query(Name, Collider).single()
    assert (name.value, spikes.report_contacts, spikes.friction, spikes.layers) == (
        "spikes",
        True,
        0.5,
        4,
    )


def test_solid_objects(game, caplog):
    inner = '<object x="1" y="2" width="3" height="4"/><object id="9"><point/></object>'
    build(game, [[0]], objects(inner), solid_layers=("things",))
    assert polygons(game) == [box(1, 2, 4, 6)]
    assert "The object 9 is a point with no area" in caplog.text


def test_a_hexagon_collides_as_one(game):
    text = tmx(layer([[1]]), (1, 1), (4, 4), TILES, orientation="hexagonal", hexsidelength=2)
    game.show(text, TileColliders())
    assert polygons(game) == [[(0, -3), (0, -1), (2, -4), (2, 0), (4, -3), (4, -1)]]


def test_an_edit_rebuilds_only_its_chunk(game):
    build(game, [[1] * 64], shadows=True)
    (near, _), (far, shapes) = game.world.query(Entity, PolygonCollider)
    untouched = shapes.polygons
    game.tilemap.set("ground", 1, 0, 0)
    game.step()
    assert polygons(game) == [box(0, 0, 4, 4), box(8, 0, 128, 4), box(128, 0, 256, 4)]
    assert game.world.get(far, PolygonCollider).polygons is untouched and game.world.is_alive(near)
    outlines = game.world.query(Occluder2D).single().outlines
    assert sorted(sorted(map(tuple, each)) for each in outlines) == polygons(game)
    game.tilemap.fill("ground", 0, 0, 32, 1, 0)
    game.step()
    assert not game.world.is_alive(near)
    game.world.remove(game.root, TileColliders)
    game.step()
    assert polygons(game) == [] and not len(game.world.query(Occluder2D))


def test_colliders_follow_a_restore_a_save_and_a_changed_file(game, make_game, tmp_path):
    build(game, [[1, 1]])
    snapshot = game.world.snapshot()
    game.tilemap.set("ground", 0, 0, 0)
    save(game.world, tmp_path / "a.covey")
    game.step()
    same, changed = make_game(PhysicsPlugin()), make_game(PhysicsPlugin())
    for later, ids in ((same, [[1, 1]]), (changed, [[1, 1, 1]])):
        later.files.write("level.tmx", tmx(layer(ids), (len(ids[0]), 1), sets=TILES))
        load(later.world, tmp_path / "a.covey", replace=True)
        later.step()
    assert same.world.checksum() == game.world.checksum()
    assert (polygons(same), polygons(changed)) == ([box(4, 0, 8, 4)], [box(4, 0, 12, 4)])
    game.world.restore(snapshot)
    game.step()
    assert polygons(game) == [box(0, 0, 8, 4)]


def test_the_systems_have_no_ambiguous_order(make_game):
    others = DefaultPlugins(), ScenePlugin(), PhysicsPlugin(), LightingPlugin(), ParticlePlugin()
    names = ("spawn_maps", "build_tile_colliders", "animate_tiles", "extract_maps", "start_tiler")
    pairs = map(str, make_game(*others).app.ambiguities())
    assert [pair for pair in pairs if any(name in pair for name in names)] == []


def test_a_misspelt_layer_is_named(game):
    with pytest.raises(ValueError, match="Did you mean 'ground'"):
        build(game, [[1]], solid_layers=("Ground",))


def test_a_character_runs_over_the_seam_of_two_chunks_and_falls_into_a_new_hole(game):
    build(game, [[1] * 64] * 2)
    hero = game.world.spawn(CharacterController(), BoxCollider(Vec2(4, 8)), Transform(x=100, y=4.5))
    for _ in range(30):
        walker = game.world.get(hero, CharacterController)
        walker.velocity = Vec2(120, walker.velocity.y)
        game.step()
    place = game.world.get(hero, Transform)
    assert (place.x, place.y) == pytest.approx((160, 4), abs=0.3)
    game.tilemap.fill("ground", 34, 0, 30, 2, 0)
    game.step(20)
    assert place.y < -10


def test_a_sensor_is_one_entity_across_chunks_and_edits(game):
    build(game, [[4] * 64, [1] * 64])
    spikes, _ = game.world.query(Entity, Name, where=With[Collider]).single()
    rolling = RigidBody(velocity=Vec2(60, 0)), Collider(friction=0)
    ball = game.world.spawn(CircleCollider(1), rolling, Transform(x=100, y=-3))
    for frame in range(60):
        if frame == 45:
            game.tilemap.fill("ground", 0, 0, 32, 1, 0)
        game.step()
        assert game.world.resource(Physics).touching(ball) == [spikes]
    assert tuple(game.world.get(ball, Transform).position) == pytest.approx((160, -3), abs=0.3)
    game.tilemap.fill("ground", 32, 0, 32, 1, 0)
    game.step()
    assert not game.world.is_alive(spikes)


def test_a_game_without_physics_does_not_import_pymunk():
    code = "import sys, covey.tilemap; sys.exit('pymunk' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_nothing_falls_through_a_map_that_is_slow_to_load(game):
    class Slow(MemorySource):
        def read(self, path):
            time.sleep(0.1)
            return super().read(path)

    text = tmx(layer([[1, 1]]), (2, 1), sets=TILES)
    game.server.add_source("slow", Slow({"floor.tmx": text, "sheet.png": png(SHEET)}))
    game.world.remove_resource(Headless)
    game.world.spawn(TileMap(game.server.load("slow://floor.tmx")), TileColliders())
    hero = game.world.spawn(CharacterController(), BoxCollider(Vec2(2, 2)), Transform(y=4))
    game.app.update(0.25)
    assert game.world.get(hero, Transform).y == pytest.approx(3, abs=0.2)
