import base64
import gzip
import io
import json
import math
import re
import zlib

import numpy as np
import PIL.Image
import pytest

from covey import Color, Vec2
from covey.assets import Assets
from covey.scene import Scene, ScenePlugin
from covey.sprite import SpriteSheet
from covey.tilemap import Map
from covey.tilemap.tiled.encodings import zstd

from .map_files import SHEET, H, layer, objects, png, properties, tileset, tmx

IDS = [[1, 0, 3], [8 | H, 2, 2]]
RAW = np.array(IDS, "<u4").tobytes()


def packed(raw, compression=""):
    text = base64.b64encode(raw).decode()
    return f'<data encoding="base64" compression="{compression}">\n  {text}\n</data>'


def with_data(data):
    return tmx(f'<layer name="ground" width="3" height="2">{data}</layer>', (3, 2))


def as_json(**more):
    sheet = {"image": "sheet.png", "imagewidth": 16, "imageheight": 8}
    sizes = {"tilewidth": 4, "tileheight": 4}
    ground = {"type": "tilelayer", "name": "ground", "width": 3, "height": 2}
    whole = {"type": "map", "orientation": "orthogonal", "width": 3, "height": 2, **sizes}
    whole["tilesets"] = [{"firstgid": 1, **sheet, **sizes}]
    whole["layers"] = [ground | {"data": IDS[0] + IDS[1]}]
    return json.dumps(whole | more)


@pytest.mark.parametrize(
    "data",
    [
        '<data encoding="csv">1,0,3,\r\n2147483656,2,2\r\n</data>',
        '<data><tile gid="1"/><tile/><tile gid="3"/><tile gid="2147483656"/>'
        '<tile gid="2"/><tile gid="2"/></data>',
        packed(RAW),
        packed(zlib.compress(RAW), "zlib"),
        packed(gzip.compress(RAW, mtime=0), "gzip"),
        packed(zstd.compress(RAW), "zstd"),
    ],
    ids=["csv", "xml", "base64", "zlib", "gzip", "zstd"],
)
def test_every_encoding(game, data):
    tilemap = game.show(with_data(data))
    assert tilemap.read("ground", 0, 0, 3, 2).tolist() == IDS
    assert tilemap.data.problems == ()


def test_a_long_csv_is_read_in_pieces(game):
    ids = np.random.default_rng(0).integers(0, 9, (800, 800))
    tilemap = game.show(tmx(layer(ids.tolist()), (800, 800)))
    assert (tilemap.read("ground", 0, 0, 800, 800) == ids).all()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-8"])
@pytest.mark.parametrize("is_xml", [True, False])
def test_however_the_text_was_saved(game, encoding, is_xml):
    declared = '<?xml version="1.0" encoding="UTF-8"?>\r\n'
    text = declared + tmx(layer(IDS), (3, 2)) if is_xml else as_json()
    tilemap = game.show(text.replace("ground", "forêt").encode(encoding), name="a.tmj")
    assert tilemap.get("forêt", 2, 0) == 3


@pytest.mark.parametrize(
    ("declared", "encoding", "name"),
    [
        ("windows-1252", "cp1252", "forêt €"),
        ("ISO-8859-1", "latin-1", "forêt"),
        ("Shift_JIS", "shift_jis", "森"),
        ("UTF-16", "utf-8", "forêt"),
        ("ISO-8859-1", "utf-8-sig", "forêt"),
    ],
)
def test_xml_is_read_as_it_declares_unless_its_first_bytes_disagree(game, declared, encoding, name):
    text = f"<?xml version='1.0' encoding='{declared}'?>" + tmx(layer(IDS), (3, 2))
    assert game.show(text.replace("ground", name).encode(encoding)).get(name, 2, 0) == 3


@pytest.mark.parametrize("name", ["a.tmx", "a.json"])
def test_a_bad_byte_fails_with_its_line(game, name):
    text = tmx(layer(IDS), (3, 2)) if name == "a.tmx" else as_json()
    error = game.error_of(("\n" + text.replace("ground", "forêt")).encode("cp1252"), name)
    assert f"{name}'. Line 2: the byte 0xEA is not valid UTF-8. Save the file as UTF-8." in error


def test_a_bad_byte_in_a_tile_set_names_that_file(game):
    game.files.write("set.tsx", b'<?xml version="1.0" encoding="UTF-8"?>\n<tileset name="\xe9"/>')
    error = game.error_of(tmx("", sets='<tileset firstgid="1" source="set.tsx"/>'))
    assert "'set.tsx': Line 2: the byte 0xE9" in error


def test_json_files_are_told_apart_by_content(make_game):
    game = make_game(ScenePlugin())
    sheet = {
        "frames": [{"frame": {"x": 0, "y": 0, "w": 1, "h": 1}}],
        "meta": {"image": "sheet.png"},
    }
    texts = {Map: as_json(), SpriteSheet: json.dumps(sheet)}
    texts[Scene] = '{"covey_scene": 1, "entities": []}'
    handles = {kind: game.load(text, f"{kind.__name__}_.json") for kind, text in texts.items()}
    game.step()
    for kind, handle in handles.items():
        assert isinstance(game.world.resource(Assets[kind]).get(handle), kind)


def test_an_infinite_map_covers_its_tiles_however_far_apart(game):
    chunks = (
        '<chunk x="-16" y="-2" width="2" height="2">0,0,0,5</chunk>'
        '<chunk x="1000000" y="2000000" width="2" height="1">6,0</chunk>'
    )
    body = f'<layer name="ground"><data encoding="csv">{chunks}</data></layer>'
    body += '<layer name="empty"><data encoding="csv"/></layer>'
    tilemap = game.show(tmx(body, infinite=1))
    assert tilemap.data.cells == (-15, -1, 1_000_001, 2_000_001)
    assert [tilemap.get("ground", -15, -1), tilemap.get("ground", 10**6, 2 * 10**6)] == [5, 6]


def test_properties_have_their_types(game):
    given = """<properties>
        <property name="n" type="int" value="-3"/><property name="x" type="float" value="2"/>
        <property name="on" type="bool" value="true"/><property name="poem">a\nb</property>
        <property name="tint" type="color" value="#00ff0000"/>
        <property name="unset" type="color" value=""/>
        <property name="door" type="object" value="7"/>
        <property name="music" type="file" value="../sound/cave.ogg"/>
        <property name="loot" type="class" propertytype="Loot">
          <properties><property name="gold" type="int" value="5"/></properties></property>
    </properties>"""
    text = tmx(given, sets="", **{"class": "Cave"})
    data = game.show(text, name="maps/level.tmx").data
    assert data.kind == "Cave"
    assert data.properties == {
        **{"n": -3, "x": 2.0, "on": True, "poem": "a\nb", "tint": Color(1, 0, 0, 0)},
        **{"unset": None, "door": 7, "music": "mem://sound/cave.ogg", "loot": {"gold": 5}},
    }


@pytest.mark.parametrize("is_xml", [True, False])
def test_an_object_inherits_from_its_template_and_its_tile(game, is_xml):
    """The template's tile set is not among the map's, and lies in another folder."""
    if is_xml:
        image = '<image source="../sheet.png" width="16" height="8"/>'
        tile = f'<tile id="2" type="coin">{properties(a=1, b=1, c=1)}</tile>'
        game.files.write("sets/s.tsx", tileset(tile, image=image))
        inner = f'<object name="gold" gid="3" width="8" height="6">{properties(b=2, c=2)}</object>'
        template = f'<template><tileset firstgid="1" source="../sets/s.tsx"/>{inner}</template>'
    else:

        def listed(names, value):
            return [{"name": name, "type": "int", "value": value} for name in names]

        tiles = [{"id": 2, "class": "coin", "properties": listed("abc", 1)}]
        plain = {"image": "../sheet.png", "tilewidth": 4, "tileheight": 4, "tiles": tiles}
        game.files.write("sets/s.tsj", json.dumps(plain))
        inner = {"name": "gold", "gid": 3, "width": 8, "height": 6, "properties": listed("bc", 2)}
        template = json.dumps(
            {"tileset": {"firstgid": 1, "source": "../sets/s.tsj"}, "object": inner}
        )
    name = "templates/t.tx" if is_xml else "templates/t.tj"
    game.files.write(name, template)
    placed = f'<object id="4" template="{name}" x="10" y="20" width="2">{properties(c=3)}</object>'
    (found,) = game.show(tmx(objects(placed))).data.layer("things").objects
    assert (found.name, found.kind, found.tile, found.size) == ("gold", "coin", 11, Vec2(2, 6))
    assert (found.position, found.properties) == (Vec2(11, -17), {"a": 1, "b": 2, "c": 3})


def test_shapes_have_y_up_and_turn_about_tileds_origin(game):
    given = """<object x="10" y="20" width="8" height="4" rotation="90"/>
        <object x="1" y="21"><polygon points="0,0 4,0 0,3"/></object>
        <object x="2" y="22" width="4" height="2"><ellipse/></object>
        <object x="3" y="23"><point/></object>"""
    box, polygon, ellipse, point = game.show(tmx(objects(given))).data.layer("things").objects
    assert [box.shape, ellipse.shape, point.shape] == ["rectangle", "ellipse", "point"]
    assert (*box.position, box.rotation, *box.size) == pytest.approx((8, -24, -math.pi / 2, 8, 4))
    assert (polygon.position, polygon.points) == (Vec2(1, -21), (Vec2(), Vec2(4, 0), Vec2(0, -3)))
    assert (ellipse.position, point.position) == (Vec2(4, -23), Vec2(3, -23))
    assert [(p.x / 2) ** 2 + p.y**2 for p in ellipse.points] == pytest.approx([1] * 32, abs=1e-4)


def test_an_isometric_rectangle_is_a_diamond(game):
    text = tmx(objects('<object width="4" height="4"/>'), (3, 3), (8, 4), orientation="isometric")
    (found,) = game.show(text).data.layer("things").objects
    assert found.position == Vec2(12, -2)
    assert set(map(tuple, found.points)) == {(0, 2), (4, 0), (0, -2), (-4, 0)}


def test_a_changed_tile_set_reloads_the_map(game):
    game.files.write("s.tsx", tileset('<tile id="0" type="grass"/>'))
    game.show(tmx(layer([[1]]), sets='<tileset firstgid="1" source="s.tsx"/>'))
    game.files.write("s.tsx", tileset('<tile id="0" type="lava"/>'))
    game.step()
    assert game.tilemap.tile("ground", 0, 0).kind == "lava"


def external(path):
    return tmx("", sets=f'<tileset firstgid="1" source="{path}"/>')


BAD = {
    "It needs 'mem://gone.tsx'": external("gone.tsx"),
    "outside the folder": external("../s.tsx"),
    "only give paths relative": external("/sets/s.tsx"),
    "holds a map, and not a tileset": external("level.tmx"),
    "It needs 'mem://gone.tx'": tmx(objects('<object template="gone.tx"/>')),
    "It is empty": "",
    "XML is damaged": tmx("")[:-3],
    "truncated": as_json()[:-9],
    "XML entities": '<!DOCTYPE map [<!ENTITY a "b">]><map/>',
    "nested too deeply": tmx("<group>" * 3000 + "</group>" * 3000),
    "'oblique'": tmx("", orientation="oblique"),
    "cells are 0 x 4": tmx("", cell=(0, 4)),
    "at `opacity`": tmx('<group opacity="nan"/>'),
    "'red' is no colour": tmx("", backgroundcolor="red"),
    "'n' has the type int": tmx(
        '<properties><property name="n" type="int" value="x"/></properties>'
    ),
    "layer 'ground': It is 3 x 2, so it needs 6 tiles, but has 2": with_data(packed(RAW[:8])),
    "but has more": with_data(packed(zlib.compress(bytes(1 << 22)), "zlib")),
    "tiles, but has more": with_data(packed(zstd.compress(bytes(1 << 22)), "zstd")),
    "zlib data is cut short": with_data(packed(zlib.compress(RAW)[:-5], "zlib")),
    "zstd data is damaged": with_data(packed(RAW, "zstd")),
    "'lzma' is not supported": with_data(packed(RAW, "lzma")),
    "base64 is damaged": with_data('<data encoding="base64">!!</data>'),
    "-1 is no tile id": tmx(layer([[-1]])),
    "other than ids": tmx(layer([["x"]])),
    "134,217,728 cells": tmx('<layer width="99999" height="99999"><data/></layer>'),
}


@pytest.mark.parametrize("cause", BAD)
def test_a_bad_file_fails_with_its_cause(game, cause):
    assert cause in game.error_of(BAD[cause])


def test_what_is_unknown_or_unsupported_is_named_once(game, caplog):
    text = '<object id="3"><text bold="1">Hi</text></object>'
    body = layer([[9, 9]], 'name="ground" mode="burn" wobble="1"') + objects(text)
    game.show(tmx(body))
    game.tilemap.layer_spacing = 2
    game.step()
    said = [record.getMessage() for record in caplog.records]
    for line, part in zip(said, ["'wobble'", "'burn'", "tile id 9", "bold"], strict=True):
        assert part in line and "level.tmx" in line
    assert "the layer 'things', the object 3" in said[3]


def test_an_embedded_image(game):
    data = base64.b64encode(png(SHEET[:4, :8])).decode()
    image = f'<image format="png"><data encoding="base64">\n{data}\n</data></image>'
    (problem,) = game.show(tmx(layer([[2, 3]]), sets=tileset(image=image))).data.problems
    assert "tile id 3" in problem


def test_no_sample_has_a_problem(game, samples, caplog):
    folder = samples / "tiled"
    paths = [*folder.rglob("*.tmx"), *folder.rglob("*.json")]
    handles = {path.name: game.server.load(path) for path in paths if "sandbox" not in path.name}
    game.step()
    maps = {name: game.world.resource(Assets[Map]).get(each) for name, each in handles.items()}
    assert [each.problems for each in maps.values()] == [()] * 3 and not caplog.records
    assert maps["hexagonal-mini.tmx"].size == Vec2(287, 183)
    assert len(maps["orthogonal-outside.tmx"].layer("Objects").objects) == 29


def test_only_a_new_size_of_an_image_spawns_the_map_anew(game):
    data = game.show(tmx(layer([[1]]))).data
    for content in (png(SHEET[::-1]), png(SHEET)[:40], png(SHEET)):
        game.files.write("sheet.png", content)
        game.step()
        assert game.tilemap.data is data
    game.files.write("sheet.png", png(np.vstack([SHEET] * 2)))
    game.step()
    game.tilemap.set("ground", 0, 0, 16)
    assert game.tilemap.get("ground", 0, 0) == 16


def test_reloading_an_image_by_hand_brings_its_size_to_the_map(game, tmp_path):
    tile = tileset('<tile id="0"><image source="a.png"/></tile>', image="")
    (tmp_path / "a.tmx").write_text(tmx(objects('<object gid="1"/>'), sets=tile))
    (tmp_path / "a.png").write_bytes(png(SHEET))
    handle = game.server.load(tmp_path / "a.tmx")
    game.step()
    (tmp_path / "a.png").write_bytes(png(SHEET[:3, :5]))
    game.server.reload(game.server.load(tmp_path / "a.png"))
    game.step()
    assert game.world.resource(Assets[Map]).get(handle).layers[0].objects[0].size == Vec2(5, 3)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP"])
def test_a_photo_has_its_upright_size(game, kind):
    exif, file = PIL.Image.Exif(), io.BytesIO()
    exif[0x0112] = 6
    PIL.Image.new("RGB", (5, 3)).save(file, kind, exif=exif)
    game.files.write("photo.jpg", file.getvalue())
    sets = tileset('<tile id="0"><image source="photo.jpg"/></tile>', image="")
    (photo,) = game.show(tmx(objects('<object gid="1"/>'), sets=sets)).data.layers[0].objects
    assert photo.size == Vec2(3, 5)


@pytest.mark.parametrize("is_xml", [False, True])
def test_whole_numbers_may_have_a_point(game, is_xml):
    if is_xml:
        text = tmx(layer(IDS, 'name="ground" visible="1"'), (3, 2), infinite=0)
    else:
        text = as_json(infinite=0)
    tilemap = game.show(re.sub(r"(\d+)", r"\1.0", text))
    assert tilemap.read("ground", 0, 0, 3, 2).tolist() == IDS


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("good", "bad", "blamed"),
    [
        ('"name": "ground",', '"name": ground,', '"name"'),
        ('"imagewidth": 16', '"imagewidth": 16.5', '"imagewidth"'),
        ('"orthogonal"', '"oblique"', '"orientation"'),
        ('"id": 7', '"id": "x"', '"id"'),
        ("2147483656", "1.5", '{"type": "tilelayer"'),
    ],
)
def test_a_mistake_in_json_is_given_its_line(game, newline, good, bad, blamed):
    whole = {"class": "é" * 99} | json.loads(as_json())
    whole["layers"].append({"type": "objectgroup", "objects": [{"x": 1}, {"x": 2, "id": 7}]})
    text = json.dumps(whole, ensure_ascii=False).replace(good, bad)
    text = "\n" + text.replace(", ", ",\n").replace("[{", "[\n{")
    line = 1 + text[: text.index(blamed)].count("\n")
    assert re.search(rf"line {line}\b", game.error_of(text.replace("\n", newline), "level.tmj"))


def test_a_mistake_in_a_template_has_only_the_line_of_that_file(game):
    game.files.write("t.tj", '{"type": "template",\n\n"object": {"x": }}')
    things = {"type": "objectgroup", "objects": [{"template": "t.tj"}]}
    error = game.error_of(as_json(layers=[things]), "level.tmj")
    assert "'t.tj'" in error and re.findall(r"line (\d+)", error) == ["3"]
