import numpy as np
import pytest

from covey import Color, Entity, Mode, Quat, Vec2, Vec3
from covey.assets import Assets
from covey.render import Anchor, Camera, Camera2D, Visibility
from covey.sprite import Filter, Rectangle
from covey.tilemap import Map, MapLayer, Orientation, TileMap, TileMapPlugin
from covey.transform import Transform

from ..canvas import assert_close, assert_same, box_of, light, noise, pasted, placeholder, srgb
from .map_files import SHEET, D, H, V, layer, mosaic, objects, picture, png, tileset, tmx


@pytest.fixture
def stage(canvas):
    canvas.app.add_plugins(TileMapPlugin())
    canvas.files.write("sheet.png", png(SHEET))
    return canvas


def show(stage, source, x=-32, y=24, **settings):
    """The map's top left corner is in that of the window."""
    handle = stage.add(source) if isinstance(source, Map) else stage.load("level.tmx", source)
    stage.root = stage.spawn(TileMap(handle, Anchor.TOP_LEFT, **settings), x=x, y=y)
    return stage.shot()


def from_array(stage, ids, pixels=SHEET, **options):
    return Map.from_arrays({"ground": ids}, stage.image(pixels), 4, **options)


def painted(*pieces):
    window = np.zeros((48 + 32, 64 + 32, 3))
    for pixels, left, top in pieces:
        window[16 + top :, 16 + left :][: len(pixels), : len(pixels[0])] = pixels
    return window[16:-16, 16:-16]


def test_a_map_is_centred_on_its_entity_and_behind_it(stage):
    stage.spawn(Rectangle(Vec2(2, 2)))
    stage.spawn(TileMap(stage.load("level.tmx", tmx(layer([[1, 0], [7, 4]])))))
    expected = pasted(mosaic([[1, 0], [7, 4]]), 28, 20)
    expected[23:25, 31:33] = 255
    assert_same(stage.shot(), expected)
    assert stage.draw_calls == 1


def flipped(pixels, flips):
    pixels = pixels.swapaxes(0, 1) if flips & D else pixels
    return pixels[:: -1 if flips & V else 1, :: -1 if flips & H else 1]


def test_all_flips_keep_the_bottom_left_corner_of_an_oblong_tile(stage):
    every = [number << 29 for number in range(8)]
    shot = show(stage, tmx(layer([[1 | f for f in every]]), (8, 1), (8, 8), tileset(size=(4, 6))))
    pieces = [(flipped(SHEET[:6, :4], f), 8 * x, 4 if f & D else 2) for x, f in enumerate(every)]
    assert_same(shot, painted(*pieces))


@pytest.mark.parametrize("order", ["right-down", "right-up", "left-down", "left-up"])
def test_large_tiles_overlap_in_the_render_order(stage, order):
    ids = [[1, 2], [3, 4]]
    sets = tileset('<tileoffset x="1" y="3"/>')
    shot = show(stage, tmx(layer(ids), cell=(2, 2), sets=sets, renderorder=order))
    columns, rows = [0, 1][:: -1 if "left" in order else 1], [0, 1][:: -1 if "up" in order else 1]
    pieces = [(picture(ids[y][x]), 2 * x + 1, 2 * y + 1) for y in rows for x in columns]
    assert_same(shot, painted(*pieces))


STAGGERED = {"orientation": "staggered", "staggeraxis": "y", "staggerindex": "odd"}
HEXAGONAL = {"orientation": "hexagonal", "hexsidelength": 2, "staggeraxis": "x"}


@pytest.mark.parametrize(
    ("options", "places"),  # of the tiles 1 to 4, from back to front
    [
        ({"orientation": "isometric"}, {1: (2, 0), 3: (0, 2), 2: (4, 2), 4: (2, 4)}),
        (STAGGERED, {1: (0, 0), 2: (4, 0), 3: (2, 2), 4: (6, 2)}),
        (STAGGERED | {"staggerindex": "even"}, {1: (2, 0), 2: (6, 0), 3: (0, 2), 4: (4, 2)}),
        (HEXAGONAL, {1: (0, 0), 2: (3, 2), 3: (0, 4), 4: (3, 6)}),
        (HEXAGONAL | {"staggerindex": "even"}, {2: (3, 0), 1: (0, 2), 4: (3, 4), 3: (0, 6)}),
    ],
)
def test_orientations(stage, options, places):
    shot = show(stage, tmx(layer([[1, 2], [3, 4]]), **options))
    assert_same(shot, painted(*((picture(id), *at) for id, at in places.items())))


@pytest.mark.parametrize(("flags", "spot"), [(0, (16, 4)), (D, (26, 10)), (1 << 28, (26, 22))])
def test_a_hexagon_turns_clockwise(stage, flags, spot):
    dot = np.zeros((32, 32, 3))
    dot[2:6, 14:18] = 255
    stage.files.write("dot.png", png(dot))
    sets = tileset(image='<image source="dot.png"/>', size=(32, 32))
    left, top, width, height = box_of(
        show(stage, tmx(layer([[1 | flags]]), (1, 1), (32, 32), sets, **HEXAGONAL))
    )
    assert (left + width / 2, top + height / 2) == pytest.approx(spot, abs=1)


def test_margin_spacing_and_the_transparent_colour(stage):
    pixels = noise(11, 11)
    pixels[6, 7] = 255, 0, 255
    stage.files.write("gaps.png", png(pixels))
    image = '<image source="gaps.png" trans="ff00ff" width="11" height="11"/>'
    shot = show(stage, tmx(layer([[4]]), sets=tileset("", 'margin="1" spacing="1"', image)))
    pixels[6, 7] = 0
    assert_same(shot, pasted(pixels[6:10, 6:10], 0, 0))


def test_a_collection_of_images_that_are_cut_and_fitted_to_the_cells(stage):
    tile = '<tile id="5" x="4" y="0" width="4" height="2"><image source="sheet.png"/></tile>'
    sets = tileset(tile, 'tilerendersize="grid" fillmode="preserve-aspect-fit"', image="")
    shot = show(stage, tmx(layer([[6]]), (1, 1), (8, 8), sets))
    assert_same(shot, pasted(SHEET[:2, 4:8].repeat(2, 0).repeat(2, 1), 0, 2))


def test_groups_pass_down_offset_tint_opacity_and_visibility(stage):
    inner = layer([[1]], 'name="a" offsetx="1" opacity="0.5"')
    hidden = f'<group visible="0">{layer([[2, 2]])}</group>'
    body = f'<group offsetx="2" offsety="5" tintcolor="#ff00ff" opacity="0.5">{inner}</group>'
    expected = srgb(light(picture(1)) * [0.25, 0, 0.25])
    assert_close(show(stage, tmx(body + hidden)), pasted(expected, 3, 5))
    for shown in stage.world.query(Visibility):
        shown.visible = not shown.visible
    assert box_of(stage.shot()) is None


def test_background_and_a_repeating_image(stage):
    image = (
        '<imagelayer offsetx="-3" offsety="2" repeatx="1"><image source="sheet.png"/></imagelayer>'
    )
    shot = show(stage, tmx(image, (16, 12), backgroundcolor="#0000ff"))
    expected = np.tile([0, 0, 255], (48, 64, 1))
    expected[2:10] = np.tile(SHEET, (1, 5, 1))[:, 3:67]
    assert_same(shot, expected)


def test_parallax_rests_at_the_maps_origin_and_multiplies(stage):
    inner = layer([[1]], 'name="far" parallaxx="0.5" offsetx="20"')
    text = tmx(f'<group parallaxx="0.5">{inner}</group>', parallaxoriginx=32, parallaxoriginy=24)
    camera = stage.spawn(Camera2D(), x=100)
    assert_same(show(stage, text, x=68), pasted(picture(1), 20, 0))
    stage.world.get(camera, Transform).x += 8
    assert_same(stage.shot(), pasted(picture(1), 18, 0))


def test_tile_objects(stage):
    given = f"""<object gid="{2 | H}" x="2" y="12" width="8" height="8"/>
        <object gid="3" x="20" y="4" rotation="90"/><object gid="1" x="40" y="9" visible="0"/>
        <object gid="4" x="0" y="6"/>"""
    large = picture(2)[:, ::-1].repeat(2, 0).repeat(2, 1)
    expected = painted((picture(4), 0, 2), (large, 2, 4), (np.rot90(picture(3), -1), 20, 4))
    assert_same(show(stage, tmx(objects(given))), expected)


def test_a_text_keeps_to_its_side_of_its_box(stage):
    def ink(more):
        text = f'<text color="#ffffff" {more}>H</text>'
        stage.load("level.tmx", tmx(objects(f'<object width="64" height="48">{text}</object>')))
        return box_of(stage.shot())

    show(stage, tmx(""))
    first, last = ink(""), ink('halign="right" valign="bottom"')
    assert first[0] < 3 and first[1] < 8
    assert last[0] + last[2] > 61 and last[1] + last[3] > 40


ANIMATED = tileset(
    '<tile id="0"><animation><frame tileid="1" duration="100"/><frame tileid="2" duration="50"/>'
    "</animation></tile>"
)


def test_animated_tiles_and_objects_keep_their_flips(stage):
    body = layer([[1 | D | H, 4]]) + objects(f'<object gid="{1 | V}" x="8" y="4"/>')
    show(stage, tmx(body, sets=ANIMATED))  # 17 ms
    for delta, id in [(0.07, 2), (0.03, 3), (0.05, 2), (0.1, 3)]:
        row = [flipped(picture(id), D | H), picture(4), flipped(picture(id), V)]
        assert_same(stage.shot(delta), pasted(np.hstack(row), 0, 0))


def test_in_edit_mode_tiles_stream_but_do_not_play(stage):
    stage.app.mode = Mode.EDIT
    camera = stage.spawn(Camera2D())
    show(stage, tmx(layer([[0] * 100 + [1]]), (101, 1), sets=ANIMATED))
    stage.world.get(camera, Transform).x = 400
    assert_same(stage.shot(0.12), pasted(picture(2), 0, 0))


def test_a_moving_camera_sees_all_edits_and_only_its_surroundings_have_quads(stage):
    random = np.random.default_rng(3)
    ids = random.integers(0, 9, (300, 300))
    camera = stage.spawn(Camera2D())
    show(stage, from_array(stage, ids))
    x = y = 0
    for step in range(40):
        x, y = np.clip([x, y] + random.integers(-3, 5, 2) * (20 if step % 7 == 0 else 1), 0, 280)
        stage.world.insert(camera, Transform(x=4.0 * x, y=-4.0 * y))
        if step % 2:
            column, row = np.minimum([x, y] + random.integers(0, 30, 2), 299)
            ids[row, column] = random.integers(0, 9)
            stage.world.get(stage.root, TileMap).set("ground", column, row, ids[row, column])
        assert_same(stage.shot(), mosaic(ids[y : y + 12, x : x + 16]))
        assert stage.quads < 2000


def test_two_cameras_far_apart(stage):
    ids = np.random.default_rng(4).integers(1, 9, (12, 500))
    for half, x in enumerate([-16, 1584]):
        stage.spawn(Camera2D(), Camera(0, Vec2(half / 2, 0), Vec2(0.5, 1)), x=x)
    assert_same(show(stage, from_array(stage, ids)), mosaic(ids[:, np.r_[:8, 400:408]]))


@pytest.mark.parametrize("filter", Filter)
def test_no_cracks_and_no_bleeding_at_any_pose(stage, filter):
    sheet = np.full((12, 12, 3), (255, 0, 0))
    sheet[4:8, 4:8] = 0, 255, 0
    camera = stage.spawn(Camera2D())
    data = from_array(stage, np.full((999, 999), 5), sheet)
    root = stage.spawn(TileMap(stage.add(data), filter=filter))
    for x, y, angle, zoom in np.random.default_rng(5).uniform(0.3, 4, (8, 4)):
        pose = Transform(Vec3(50 * x, -50 * y, 0), Quat.from_rotation_z(angle))
        stage.world.insert(camera, pose, Camera2D(zoom))
        stage.world.get(root, Transform).scale = Vec3(-x, y, 1)
        assert_same(stage.shot(), [0, 255, 0])


def test_a_vast_map_from_afar_has_bounded_quads(stage):
    stage.spawn(Camera2D(48 / 8192))
    stage.spawn(
        TileMap(stage.add(from_array(stage, np.ones((2048, 2048), int), np.full((4, 4), 255))))
    )
    assert_same(stage.shot(), pasted(np.full((48, 48, 3), 255), 8, 0))
    assert stage.quads < 300_000


def test_unknown_tiles_and_missing_images_show_the_placeholder(stage, caplog):
    lost = tileset(image='<image source="lost.png" width="4" height="4"/>')
    shot = show(stage, tmx(layer([[1, 2]]), sets=lost))
    assert_same(shot, pasted(np.hstack([placeholder(4)] * 2), 0, 0))
    assert "lost.png" in caplog.text and "tile id 2" in caplog.text
    stage.files.write("lost.png", png(picture(3)))
    assert_same(stage.shot(), pasted(np.hstack([picture(3), placeholder(4)]), 0, 0))


def test_an_id_beyond_the_image_of_a_map_from_arrays_is_named(stage, caplog):
    assert_same(show(stage, from_array(stage, [[9]])), pasted(placeholder(4), 0, 0))
    assert "tile id 9" in caplog.text


def test_the_picture_follows_tints_reloads_restores_and_despawns(stage):
    show(stage, tmx(layer([[1, 2]])))
    before = stage.world.snapshot()
    stage.world.get(stage.root, TileMap).set("ground", 0, 0, 5)
    stage.files.write("level.tmx", tmx(layer([[1, 3]])))
    assert_same(stage.shot(), pasted(mosaic([[5, 3]]), 0, 0))
    stage.world.query(MapLayer).single().color = Color(0, 1, 0)
    assert_same(stage.shot(), pasted(mosaic([[5, 3]]) * [0, 1, 0], 0, 0))
    stage.world.restore(before)
    assert_same(stage.shot(), pasted(mosaic([[1, 3]]), 0, 0))
    stage.world.despawn(stage.root)
    assert box_of(stage.shot()) is None


def test_drawing_changes_nothing_in_the_world(make_canvas):
    def play(size, is_drawn):
        canvas = make_canvas(*size)
        canvas.app.add_plugins(TileMapPlugin())
        data = from_array(canvas, np.ones((99, 99), int), orientation=Orientation.ISOMETRIC)
        canvas.spawn(TileMap(canvas.world.resource(Assets[Map]).add(data, name="map")))
        for _ in range(3):
            canvas.shot() if is_drawn else canvas.step()
        return canvas.world.checksum(), list(canvas.world.query(Entity))

    assert play((64, 48), True) == play((300, 200), True) == play((64, 48), False)


def uses_of(image):
    """Maps of 4 x 4 pixels in which an image begins at the left, and the top or bottom is fixed."""
    collection = tileset(f'<tile id="0">{image}</tile>', image="")
    return {
        "image layer": tmx(f'<imagelayer offsety="8">{image}</imagelayer>', sets=""),
        "collection": tmx(layer([[0], [0], [1]]), (1, 3), sets=collection),
        "tile object": tmx(objects('<object gid="1" x="0" y="12"/>'), sets=collection),
        "sheet": tmx(layer([[0], [0], [1]]), (1, 3), sets=tileset(image=image)),
        "object of a sheet": tmx(objects('<object gid="1" y="12"/>'), sets=tileset(image=image)),
    }


@pytest.mark.parametrize("use", ["image layer", "collection", "tile object"])
def test_a_picture_is_drawn_at_its_real_size_also_after_a_reload(stage, caplog, use):
    text = uses_of('<image source="art.png" width="4" height="4"/>')[use]
    for number, (height, width) in enumerate([(6, 7), (3, 2), (8, 5)]):
        stage.files.write("art.png", png(art := SHEET[:height, :width]))
        shot = stage.shot() if number else show(stage, text)
        assert_same(shot, pasted(art, 0, 8 if use == "image layer" else 12 - height))
    assert not caplog.records


@pytest.mark.parametrize("use", uses_of(""))
@pytest.mark.parametrize("stated", ["", 'width="4" height="4" trans="ff00ff"'])
def test_a_missing_picture_is_a_placeholder_until_it_appears(stage, caplog, use, stated):
    shot = show(stage, uses_of(f'<image source="lost.png" {stated}/>')[use])
    assert_same(shot, pasted(placeholder(4), 0, 8))
    assert "lost.png" in caplog.text and "tile id" not in caplog.text
    stage.files.write("lost.png", png(picture(3)))
    assert_same(stage.shot(), pasted(picture(3), 0, 8))


def test_a_tile_object_with_a_size_keeps_it(stage):
    sets = tileset('<tile id="0"><image source="art.png" width="8" height="8"/></tile>', image="")
    stage.files.write("art.png", png(picture(1)))
    shot = show(stage, tmx(objects('<object gid="1" y="8" width="8" height="8"/>'), sets=sets))
    assert_same(shot, pasted(picture(1).repeat(2, 0).repeat(2, 1), 0, 0))


def test_a_sheet_is_cut_by_its_real_size(stage, caplog):
    taller = tileset(image='<image source="sheet.png" width="16" height="4"/>')
    assert_same(show(stage, tmx(layer([[3, 6]]), sets=taller)), pasted(mosaic([[3, 6]]), 0, 0))
    assert not caplog.records
    stage.files.write("level.tmx", tmx(layer([[3, 6]])))
    stage.files.write("sheet.png", png(SHEET[:, :8]))
    assert_same(stage.shot(), pasted(np.hstack([picture(5), placeholder(4)]), 0, 0))
    assert "has 2 columns of tiles and had 4" in caplog.text


def test_a_tiles_rectangle_ends_where_its_image_does(stage):
    tile = '<tile id="0" x="14" y="0" width="4" height="4"><image source="sheet.png"/></tile>'
    shot = show(stage, tmx(layer([[1]]), (1, 1), sets=tileset(tile, image="")))
    assert_same(shot, pasted(SHEET[:4, 14:], 0, 0))
