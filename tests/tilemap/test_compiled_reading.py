"""Compiled systems read the tiles that interpreted ones read."""

import numpy as np
import pytest

from covey import AssetError, CompileError, Mut, Query, Update, Vec2, compiled
from covey.assets import Assets
from covey.tilemap import Flip, Map, Orientation, Tile, TileMap
from covey.transform import GlobalTransform, Transform


def add_map(game, seed, **options):
    ids = np.random.default_rng(seed).integers(0, 4, (40, 70))
    ids[0, 0] = 2 | Flip.HORIZONTAL
    image = game.server.load("mem://sheet.png")
    made = Map.from_arrays({"ground": ids, "sky": [[0, 1]]}, image, 8, **options)
    return game.world.resource(Assets[Map]).add(made)


@pytest.fixture
def agree(game, capsys):
    """The system prints the same both ways, and raises the same."""
    fast = {}

    def check(system):
        outputs = []
        for each in (system, fast.setdefault(system, compiled(system))):
            try:
                game.world.run_system(each)
            except (ValueError, AssetError) as error:
                print(repr(error))
            outputs.append(capsys.readouterr().out)
        assert outputs[1] == outputs[0]
        return outputs[0]

    return check


def read_cells(maps: Query[TileMap]):
    for tilemap in maps:
        print(tilemap.is_loaded)
        print([tilemap.get("ground", x, x // 2) for x in range(-3, 75)], tilemap.get("sky", 1, 0))
        ids = tilemap.read("ground", -1, 0, 36, 2)
        print([int(ids[row, column]) for row in range(2) for column in range(36)])
    maps.single().get("grund", 0, 0)


def test_cells_follow_loading_editing_and_another_map(game, agree):
    first = game.world.spawn(TileMap())
    assert "has not loaded" in agree(read_cells)
    game.world.get(first, TileMap).map = add_map(game, 1)
    game.step()
    before = agree(read_cells)
    assert "Did you mean 'ground'" in before
    game.world.get(first, TileMap).fill("ground", 30, 1, 8, 20, 1)
    edited = agree(read_cells)
    game.world.get(first, TileMap).map = add_map(game, 2)
    assert "has not loaded" in agree(read_cells)
    game.step()
    assert len({before, edited, agree(read_cells)}) == 3


def test_two_entities_with_one_map_have_their_own_edits(game, agree):
    def corners(maps: Query[TileMap]):
        print([tilemap.get("ground", 0, 0) for tilemap in maps])

    handle = add_map(game, 1)
    first, second = game.world.spawn(TileMap(handle)), game.world.spawn(TileMap(handle))
    game.step()
    game.world.get(second, TileMap).set("ground", 0, 0, 3)
    assert agree(corners) == "[2, 3]\n"
    game.world.despawn(first)
    assert agree(corners) == "[3]\n"


def test_points_and_cells_convert_on_every_lattice(game, agree):
    def convert(maps: Query[tuple[TileMap, GlobalTransform]]):
        for tilemap, placed in maps:
            for n in range(-20, 20):
                x, y = tilemap.cell_at(Vec2(n * 7.3, n * n * 0.4), placed, "sky")
                print(x, y, tilemap.center_of(x, y), tilemap.center_of(x, y, placed))

    for orientation in Orientation:
        for axis in "xy":
            handle = add_map(game, 1, orientation=orientation, hex_side=4, stagger_axis=axis)
            game.world.spawn(TileMap(handle), Transform(x=5, y=-9))
    game.step(2)
    assert len(set(agree(convert).splitlines())) > 200


def test_the_properties_of_tiles_and_the_maps_data_can_be_read(game, agree):
    def describe(maps: Query[TileMap]):
        for tilemap in maps:
            print(tilemap.data.size, [layer.name for layer in tilemap.data.layers])
            for x in range(40):
                tile = tilemap.tile("ground", x, 0)
                print(tile.kind, tile.properties.get("damage", 0), "solid" in tile.properties)

    tiles = {1: Tile(kind="lava", properties={"damage": 2.5}), 2: Tile(properties={"solid": True})}
    game.world.spawn(TileMap(add_map(game, 1, tiles=tiles)))
    game.step()
    assert {"lava 2.5 False", " 0 True", " 0 False"} < {*agree(describe).splitlines()}


def test_changing_tiles_is_refused(game):
    @compiled
    def dig(maps: Query[Mut[TileMap]]):
        maps.single().set("ground", 0, 0, 0)

    with pytest.raises(CompileError, match="reads tiles, but cannot change them"):
        game.app.add_systems(Update, dig).update()
