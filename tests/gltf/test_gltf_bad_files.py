import math
import random
import struct
import tracemalloc

import pytest

from covey import AssetError
from covey.assets import FolderSource, LoadState
from covey.gltf import AnimationPlayer, Model, ModelRoot
from covey.gltf.reader import limits

from .gltf_files import Gltf, arm, picture, triangle


def everything():
    file = arm()
    rows = {"bufferView": file.view(bytes([1])), "componentType": 5121}
    sparse = {"count": 1, "indices": rows, "values": {"bufferView": file.view(bytes(12))}}
    sampler = file.add("samplers", magFilter=9728, wrapS=33071)
    use = {"index": file.texture(picture([[[9, 9, 9]]]), sampler=sampler), "texCoord": 0}
    colour = {"baseColorTexture": use, "baseColorFactor": [1, 1, 1, 1]}
    painted = file.primitive(
        NORMAL=file.accessor([[0, 0, 1]] * 3, sparse=sparse),
        indices=file.accessor([0, 1, 2], "u2"),
        material=file.add("materials", pbrMetallicRoughness=colour, alphaMode="BLEND"),
    )
    file.add("cameras", type="perspective", perspective={"yfov": 1, "znear": 1})
    light = {"type": "spot", "intensity": 1, "spot": {"outerConeAngle": 1}}
    file.json["extensions"] = {"KHR_lights_punctual": {"lights": [light]}}
    matrix = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]
    file.node("Sign", mesh=file.mesh(painted, file.primitive(mode=6)), matrix=matrix, camera=0)
    file.node("Lamp", extensions={"KHR_lights_punctual": {"light": 0}}, rotation=[0, 0, 0, 1])
    file.animation("Grow", (4, "scale", [0, 1], [[1, 1, 1]] * 6, "CUBICSPLINE"))
    file.add("scenes", nodes=[0, 1, 4, 5])
    return file


def edited(path, value):
    file = everything()
    document = owner = file.document()
    *steps, last = (int(step) if step.isdigit() else step for step in path.split("."))
    for step in steps:
        owner = owner[step]
    owner[last] = value
    return file.glb(document)


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ("accessors.0.count", 7, "accessors[0] lies outside its buffer: it ends at byte 28"),
        ("accessors.0.byteOffset", 1, "accessors[0] lies outside its buffer"),
        ("accessors.0.count", 1 << 40, "accessors[0] lies outside its buffer"),
        ("accessors.0.count", 5, "primitives[0].JOINTS_0 has 5 elements, but there are 6"),
        ("accessors.0.count", -1, "at `accessors[0].count`"),
        ("accessors.0.type", "VEC2", "JOINTS_0 takes VEC4, but accessors[0] is VEC2"),
        ("accessors.0.componentType", 5120, "JOINTS_0 takes unsigned integers"),
        ("bufferViews.0.byteLength", 9999, "bufferViews[0] ends at byte 9,999"),
        ("bufferViews.0.byteStride", 2, "take 4 bytes, but the stride of bufferViews[0] is 2"),
        ("buffers.0.byteLength", 9999, "buffers[0] is truncated"),
        ("buffers.0.uri", "lost.bin", "It needs 'mem://lost.bin'"),
        ("buffers.0.uri", "data:;base64,a?cd", "data URI of buffers[0] is not base64"),
        ("images.0.uri", "lost%20one.png", "It needs 'mem://lost one.png'"),
        ("images.0.bufferView", 0, "texture images[0] cannot be read. This is no PNG"),
        ("nodes.3.children", [1], "cycle: nodes[1] ('Shoulder') -> nodes[2] ('Elbow') -> nodes[3]"),
        ("nodes.5.children", [5], "cycle: nodes[5] ('Lamp') -> nodes[5] ('Lamp')."),
        ("nodes.5.children", [3], "nodes[3] ('Hand') is a child of both"),
        ("nodes.5.children", [6], "nodes[5] ('Lamp') names nodes[6], but there are 6"),
        ("nodes.2.translation", [0, "nan", 0], "at `nodes[2].translation[1]`"),
        ("nodes.2.translation", [0, 1e300, 0], "at `nodes[2].translation[1]`"),
        ("skins.0.joints", [1], "nodes[0] ('Sleeve') names joint 1, but its skin has 1"),
        ("skins.0.joints", [1, 2, 3], "skins[0] has 3 joints, but 2 matrices"),
        ("scene", 1, "names scenes[1], but there are 1"),
        ("animations.3.samplers.0.interpolation", "STEP", "needs 6 numbers for its 2 times"),
        ("asset.version", "1.0", "It is glTF 1.0. Export it as glTF 2.0."),
        ("extensionsRequired", ["ACME_magic"], "requires ACME_magic, which Covey does not"),
        (
            "extensionsRequired",
            ["KHR_draco_mesh_compression"],
            "KHR_draco_mesh_compression, which Covey does not support. Export it without compr",
        ),
    ],
)
def test_a_mistake_fails_the_handle_and_is_named(game, path, value, message):
    handle = game.load(edited(path, value))
    assert game.server.state(handle) is LoadState.FAILED
    assert isinstance(error := game.server.error(handle), AssetError)
    assert message in str(error)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "The file is empty"),
        (b"version https://git-lfs.github.com/spec/v1", "git lfs pull"),
        (b"BLENDER-v402", "neither glTF's JSON nor a GLB"),
        (b"{}", 'it has no "asset"'),
        (b'{"asset": {', "Its JSON is damaged"),
        (b'{"extras":' + b"[" * 100_000, "nested too deeply"),
        (b"glTF" + struct.pack("<II", 1, 12), "The GLB has version 1"),
        (triangle().glb()[:-1], "The GLB is truncated"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_model(game, data, message):
    assert message in game.error(data)


def test_numbers_that_make_no_sense(game):
    files = Gltf(), Gltf(), triangle()
    files[0].mesh(files[0].primitive([[0, 0, 0], [math.nan, 0, 0], [0, 0, 0]]))
    files[1].mesh(files[1].primitive(indices=files[1].accessor([0, 1, 3], "u1")))
    files[2].animation("Back", (0, "scale", [1, 0], [[1, 1, 1]] * 2))
    assert "Element 1 of accessors[0], for meshes[0].primitives[0].POSITION" in game.error(files[0])
    assert "primitives[0] is wrong. A mesh's indices include 3" in game.error(files[1])
    assert "go backwards" in game.error(files[2])


@pytest.mark.parametrize(
    "uri",
    [
        "../secret.bin",
        "%2e%2e%2fsecret.bin",
        "a/../../secret.bin",
        "..\\secret.bin",
        "link.bin",
        "{secret}",
        "{escaped}",
        "file://{secret}",
        "mem://secret.bin",
        "mem%3A//secret.bin",
    ],
)
def test_a_uri_never_leaves_its_source(game, tmp_path, uri):
    folder, secret = tmp_path / "art", tmp_path / "secret.bin"
    folder.mkdir()
    secret.write_bytes(triangle().binary)
    game.files.write("secret.bin", triangle().binary)
    (folder / "link.bin").symlink_to(secret)
    (folder / "own.bin").write_bytes(triangle().binary)
    uri = uri.format(secret=secret.as_posix(), escaped=secret.as_posix().replace("/", "%2F"))
    (folder / "bad.gltf").write_text(triangle().text(uri))
    (folder / "good.gltf").write_text(triangle().text("own.bin"))
    game.server.add_source("art", FolderSource(folder))
    bad, good = (game.server.load(f"art://{name}.gltf") for name in ("bad", "good"))
    game.step()
    assert [*map(game.server.state, (bad, good))] == [LoadState.FAILED, LoadState.LOADED]


def test_a_web_address_is_refused_even_if_a_source_would_answer_it(game):
    game.server.add_source("https", game.files)  # in memory
    game.files.write("a.bin", triangle().binary)
    assert "may only name files relative to itself" in game.error(triangle().text("https://a.bin"))


def test_a_huge_accessor_is_refused_before_memory_is_taken(game):
    file = Gltf()
    zeros = file.add("accessors", componentType=5126, type="VEC3", count=100_000_000)
    file.mesh({"attributes": {"POSITION": zeros}})
    game.step()
    tracemalloc.start()
    try:
        assert "With accessors[0], it has more than the limit of 200,000,000" in game.error(file)
        assert tracemalloc.get_traced_memory()[1] < 20_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("limit", "value", "unit"),
    [
        ("MOST_JSON_VALUES", 100, "values"),
        ("MOST_ENTITIES", 7, "entities"),
        ("MOST_PRIMITIVES", 3, "primitives"),
        ("MOST_BYTES", 10, "bytes"),
        ("MOST_NUMBERS", 100, "numbers"),
        ("MOST_PIXELS", 0, "pixels"),
    ],
)
def test_each_limit_holds(game, monkeypatch, limit, value, unit):
    game.model(everything(), "fine.glb")
    monkeypatch.setattr(limits, limit, value)
    assert f"more than the limit of {value} {unit}" in game.error(everything())


def places_in(value):
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places_in(value[key])


ODD = [None, True, "", "x", [], {}, [[]], -1, 0.5, 1e-45, 3e38, 1e308, 1 << 47, 1 << 70, "\ud800"]
ODD += ["VEC3", "VEC4", "SCALAR", "MAT4", "weights", "rotation", 5120, 5121, 5123, 5125, 5126]


def mutant(file, chance):
    if chance.random() < 0.3:
        data = bytearray(file.glb())
        first = chance.choice([0, len(data) - len(file.binary)])
        for _ in range(chance.randint(1, 6)):
            data[chance.randrange(first, len(data))] = chance.choice([0, 127, 255, 48, 57, 128])
        return bytes(data)
    document = file.document()
    for _ in range(chance.randint(1, 2)):
        owner, key = chance.choice(list(places_in(document)))
        if (roll := chance.random()) < 0.2:
            del owner[key]
        else:
            owner[key] = chance.randrange(8) if roll < 0.7 else chance.choice(ODD)
    return file.glb(document)


@pytest.mark.filterwarnings("error")
def test_a_damaged_file_fails_with_advice_or_else_spawns_and_plays(game, count=600, seed=0):
    chance, file, loaded = random.Random(seed), everything(), 0
    for number in range(count):
        game.files.write(f"{number}.glb", mutant(file, chance))
    handles = [game.server.load(f"mem://{number}.glb", Model) for number in range(count)]
    game.step()
    for handle in handles:
        if (error := game.server.error(handle)) is not None:
            advice = ("again.", "2.0.", "files.", "those.", "down.", ".glb.", "UTF-8.")
            assert str(error).endswith(advice)
            continue
        loaded += len(game.get(handle).bounds) // 2
        for clip in range(len(game.get(handle).animations)):
            game.world.spawn(ModelRoot(handle), AnimationPlayer(clip))
    game.step(3)
    assert count / 10 < loaded < count * 0.9


@pytest.mark.parametrize(
    ("node", "cause"),
    [
        ('{"mesh": }', "damaged in line 4 "),
        ('{"name": "a",\n"mesh": 1.5}', "at `nodes[1].mesh`, in line 5."),
        ('{}], "samplers": [\n{"wrapS": 7.0}', "`wrapS` is 7, and not one of"),
        ('{}], "samplers": [\n{"wrapS": 7.0}', "at `samplers[0]`, in line 5."),
    ],
)
def test_a_mistake_in_the_json_is_given_its_line(game, node, cause):
    text = '{"asset": {"version": "2.0"},\n"nodes": [\n{"name": "%s"},\n%s\n]\n}'
    assert cause in game.error(text % ("é" * 50, node), "model.gltf")
