import codecs
import json
import math
import struct

import numpy as np
import PIL.Image
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from covey import Vec2
from covey.gltf import Model
from covey.mesh import (
    AlphaMode,
    Camera3D,
    DirectionalLight,
    Mesh,
    PointLight,
    SpotLight,
    StandardMaterial,
    Topology,
    Wrap,
)
from covey.render import Camera, Image
from covey.sprite import Filter

from .gltf_files import SQUARE, TRIANGLE, Gltf, about_z, arm, picture, triangle

TEXT = triangle().text()
FORMS = {
    "glb": triangle().glb(),
    "glb with bytes after its end": triangle().glb() + b"\r\n",
    "data URI": TEXT,
    "byte order mark": codecs.BOM_UTF8 + TEXT.encode(),
    "UTF-16": TEXT.encode("utf-16"),
    "CRLF": json.dumps(json.loads(TEXT), indent=2).replace("\n", "\r\n"),
    "whole numbers with a point": TEXT.replace('"count": 3', '"count": 3.0'),
    "percent-encoded data": triangle().text(
        "data:," + "".join(f"%{b:02x}" for b in triangle().binary)
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_file_gives_the_same_mesh(game, form):
    mesh = game.mesh(FORMS[form])
    assert (mesh.positions.tolist(), mesh.indices.tolist()) == (TRIANGLE, [0, 1, 2])
    assert mesh.normals is None  # which is flat


@pytest.mark.parametrize("data", [TEXT.encode(), triangle().glb()], ids=["gltf", "glb"])
def test_a_bad_byte_fails_with_its_line(game, data):
    error = game.error(data.replace(b"Triangle", b"Tri\xe1ngle"))
    assert "model.glb'. Line 1: the byte 0xE1 is not valid UTF-8. Save the file as UTF-8." in error


@pytest.mark.parametrize(
    ("uri", "name"),
    [
        ("my%20data.bin", "art/my data.bin"),
        ("my data.bin", "art/my data.bin"),
        ("%E2%9D%A4.bin", "art/❤.bin"),
        ("é❤.bin", "art/é❤.bin"),
        ("100%25.bin", "art/100%25.bin"),
        ("../shared/a+b.bin", "shared/a+b.bin"),
        ("data\\a.bin", "art/data/a.bin"),
    ],
)
def test_uris_are_relative_to_the_file(game, uri, name):
    game.files.write(name, triangle().binary)
    assert tuple(game.model(triangle().text(uri), "art/a.gltf").bounds[1]) == (1, 1, 0)


@pytest.mark.parametrize("kind", ["u1", "u2", "u4"])
def test_index_types(game, kind):
    file = Gltf()
    file.mesh(file.primitive(SQUARE, indices=file.accessor([0, 1, 2, 2, 1, 3], kind)))
    assert game.mesh(file).indices.tolist() == [0, 1, 2, 2, 1, 3]


@pytest.mark.parametrize(
    ("mode", "topology", "indices"),
    [
        (0, Topology.POINTS, [0, 1, 2, 3]),
        (1, Topology.LINES, [0, 1, 2, 3]),
        (2, Topology.LINES, [0, 1, 1, 2, 2, 3, 3, 0]),
        (3, Topology.LINES, [0, 1, 1, 2, 2, 3]),
        (5, Topology.TRIANGLES, [0, 1, 2, 1, 3, 2]),
        (6, Topology.TRIANGLES, [0, 1, 2, 0, 2, 3]),
    ],
)
def test_modes(game, mode, topology, indices):
    file = Gltf()
    file.mesh(file.primitive(SQUARE, mode=mode))
    mesh = game.mesh(file)
    assert (mesh.topology, mesh.indices.tolist()) == (topology, indices)


def test_interleaved_attributes_whose_last_stride_is_cut_short(game):
    file = Gltf()
    rows = b"".join(struct.pack("<3f2H4x", *p, 65535 * p[0], 0) for p in TRIANGLE)
    common = {"bufferView": file.view(rows[:-4], byteStride=20), "count": 3}
    positions = file.add("accessors", **common, componentType=5126, type="VEC3")
    uvs = file.add(
        "accessors", **common, componentType=5123, type="VEC2", byteOffset=12, normalized=True
    )
    file.mesh({"attributes": {"POSITION": positions, "TEXCOORD_0": uvs}})
    mesh = game.mesh(file)
    assert (mesh.positions.tolist(), mesh.uvs.tolist()) == (TRIANGLE, [[0, 0], [1, 0], [0, 0]])


@pytest.mark.parametrize(
    ("kind", "normalized", "stored", "meant"),
    [
        ("i1", True, [-128, -127, 127], [-1, -1, 1]),
        ("u1", True, [0, 51, 255], [0, 0.2, 1]),
        ("i2", True, [-32768, 0, 32767], [-1, 0, 1]),
        ("u2", True, [0, 13107, 65535], [0, 0.2, 1]),
        ("i2", False, [-300, 0, 7], [-300, 0, 7]),
    ],
)
def test_quantised_positions(game, kind, normalized, stored, meant):
    file = Gltf()
    file.json["extensionsRequired"] = ["KHR_mesh_quantization"]
    file.mesh(
        {"attributes": {"POSITION": file.accessor([stored] * 3, kind, normalized=normalized)}}
    )
    assert_allclose(game.mesh(file).positions[0], meant, 1e-6)


@pytest.mark.parametrize("has_view", [True, False])
def test_sparse_accessors(game, has_view):
    file = Gltf()
    indices = {"bufferView": file.view(bytes([2])), "componentType": 5121}
    values = {"bufferView": file.view(struct.pack("<4f", 0, 7, 8, 9)), "byteOffset": 4}
    at = file.accessor(TRIANGLE, sparse={"count": 1, "indices": indices, "values": values})
    if not has_view:
        del file.json["accessors"][at]["bufferView"]
    file.mesh({"attributes": {"POSITION": at}})
    assert game.mesh(file).positions.tolist() == [[0, 0, 0], [int(has_view), 0, 0], [7, 8, 9]]


def test_colours_second_uvs_and_the_four_heaviest_of_eight_weights(game):
    file = Gltf()
    primitive = file.primitive(
        COLOR_0=file.accessor([[65535, 0, 13107, 65535]] * 3, "u2", normalized=True),
        TEXCOORD_1=file.accessor([[0.25, 0.5]] * 3),
        JOINTS_0=file.accessor([[0, 1, 2, 3]] * 3, "u1"),
        JOINTS_1=file.accessor([[4, 5, 6, 7]] * 3, "u2"),
        WEIGHTS_0=file.accessor([[0.05, 0.32, 0.05, 0.16]] * 3),
        WEIGHTS_1=file.accessor([[0.05, 0.24, 0.05, 0.08]] * 3),
    )
    file.mesh(primitive)
    mesh = game.mesh(file)
    assert_allclose(mesh.colors[0], [1, 0, 0.2, 1], 1e-6)
    assert mesh.second_uvs[0].tolist() == [0.25, 0.5]
    shares = dict(zip(mesh.joints[0].tolist(), mesh.weights[0].tolist(), strict=True))
    assert shares == pytest.approx({1: 0.4, 5: 0.3, 3: 0.2, 7: 0.1})


def test_a_material_with_everything(game):
    file = Gltf()
    sampler = file.add("samplers", magFilter=9728, minFilter=9729, wrapS=33071, wrapT=33648)
    texture = file.texture(picture([[[1, 2, 3]]]), sampler=sampler)
    moved = {"offset": [0.5, 0.25], "scale": [2, 3], "rotation": 1, "texCoord": 1}
    file.add(
        "materials",
        pbrMetallicRoughness={
            "baseColorFactor": [0.21404, 0, 1, 0.5],
            "roughnessFactor": 0.25,
            "baseColorTexture": {"index": texture, "extensions": {"KHR_texture_transform": moved}},
        },
        normalTexture={"index": texture, "scale": 2},
        occlusionTexture={"index": texture, "strength": 0.5},
        emissiveFactor=[1, 0, 0],
        alphaMode="MASK",
        alphaCutoff=0.75,
        doubleSided=True,
        extensions={"KHR_materials_emissive_strength": {"emissiveStrength": 5}},
    )
    game.model(file)
    made = game.part("Material0", StandardMaterial)
    assert_allclose(tuple(made.color), [0.5, 0, 1, 0.5], atol=1e-5)  # 21.4% of light is mid grey.
    assert (made.metallic, made.roughness, made.normal_scale, made.occlusion_strength) == (
        1,
        0.25,
        2,
        0.5,
    )
    assert (tuple(made.emissive), made.emissive_strength) == ((1, 0, 0, 1), 5)
    assert (made.alpha_mode, made.alpha_cutoff) == (AlphaMode.MASK, 0.75)
    assert (made.double_sided, made.unlit) == (True, False)
    laid = made.color_map
    assert (laid.wrap_u, laid.wrap_v, laid.filter) == (Wrap.CLAMP, Wrap.MIRROR, Filter.NEAREST)
    assert (laid.offset, laid.scale, laid.rotation) == (Vec2(0.5, 0.25), Vec2(2, 3), 1)
    assert (laid.uv_set, laid.mipmaps, made.normal_map.uv_set) == (1, False, 0)
    assert laid.image == made.normal_map.image
    assert game.get(laid.image, Image).pixels.tolist() == [[[1, 2, 3, 255]]]


def test_a_webp_texture_is_not_turned_by_its_exif(game):
    exif, file, pixels = PIL.Image.Exif(), Gltf(), [[[255, 0, 0], [0, 0, 255]]]
    exif[0x0112] = 6
    game.files.write("a.webp", picture(pixels, "WEBP", lossless=True, exif=exif))
    file.add(
        "textures", extensions={"EXT_texture_webp": {"source": file.add("images", uri="a.webp")}}
    )
    file.add("materials", emissiveTexture={"index": 0})
    game.model(file)
    assert game.part("Image0", Image).pixels[:, :, :3].tolist() == pixels


def test_cameras_are_inactive(game):
    file = Gltf()
    file.add("cameras", type="perspective", perspective={"yfov": 0.5, "znear": 0.25})
    file.add(
        "cameras", type="orthographic", orthographic={"xmag": 1, "ymag": 3, "znear": 0, "zfar": 9}
    )
    file.node("Eye", camera=0)
    file.node("Plan", camera=1)
    game.spawn(file)
    eye, plan = game.node("Eye", Camera3D), game.node("Plan", Camera3D)
    assert (eye.orthographic, eye.field_of_view, eye.near, eye.far) == (False, 0.5, 0.25, math.inf)
    assert (plan.orthographic, plan.height, plan.far) == (True, 6, 9)
    assert not game.node("Eye", Camera).active


def test_lights_are_as_bright_as_in_blender(game):
    file = Gltf()
    cone = {"innerConeAngle": 0.375, "outerConeAngle": 0.5}
    lights = [
        {"type": "directional", "intensity": 2145.7},  # a sun of strength pi
        {"type": "point", "intensity": 54351.4, "range": 8, "color": [1, 0, 0]},  # 1000 W
        {"type": "spot", "spot": cone},
    ]
    file.json["extensions"] = {"KHR_lights_punctual": {"lights": lights}}
    for index, light in enumerate(lights):
        file.node(light["type"], extensions={"KHR_lights_punctual": {"light": index}})
    game.spawn(file)
    assert game.node("directional", DirectionalLight).intensity == pytest.approx(1, 1e-4)
    point, spot = game.node("point", PointLight), game.node("spot", SpotLight)
    assert point.intensity == pytest.approx(1000 / (4 * math.pi**2), 1e-4)
    assert (point.range, tuple(point.color), spot.spread, spot.edge) == (8, (1, 0, 0, 1), 1, 0.25)


def test_an_extension_that_is_only_used_is_named_in_a_warning(game, caplog):
    file = triangle()
    file.json["extensionsUsed"] = ["KHR_materials_unlit", "KHR_materials_sheen"]
    (problem,) = game.model(file).problems
    assert problem == "It may look different, since Covey ignores KHR_materials_sheen."
    assert caplog.messages == [f"In 'mem://model.glb': {problem}"]


def test_bounds_follow_the_hierarchy_and_only_what_is_drawn(game):
    file = Gltf()
    drawn = file.primitive([*TRIANGLE, [50, 50, 50]], indices=file.accessor([0, 1, 2], "u1"))
    file.node(translation=[10, 0, 0], rotation=about_z(90), children=[1])
    file.node(scale=[2, 3, 1], mesh=file.mesh(drawn))
    assert_allclose([*map(tuple, game.model(file).bounds)], [[7, 0, 0], [10, 2, 0]], atol=1e-6)


def test_bounds_follow_joints_and_morph_weights_and_not_the_skinned_node(game):
    file = arm()
    file.json["nodes"][0] |= {"translation": [99, 0, 0], "weights": [0.5]}
    file.json["nodes"][2]["rotation"] = about_z(90)
    corners = [*map(tuple, game.model(file).bounds)]
    assert_allclose(corners, [[-1, 0, 0.5], [0.25, 1.25, 0.5]], atol=1e-6)


def test_animations_have_names_and_durations(game):
    file = arm()
    file.json["animations"][1]["name"] = "Bend"
    del file.json["animations"][2]["name"]
    model = game.model(file)
    assert model.animations == ("Bend", "Bend.001", "Animation2")
    assert (model.duration("Bend"), model.duration(1)) == (1, 2)
    with pytest.raises(LookupError, match=r"no animation 'bend'\. Did you mean 'Bend'"):
        model.duration("bend")


def test_a_part_loads_without_its_file_being_asked_for(game):
    file = Gltf()
    file.mesh(file.primitive(), file.primitive(SQUARE, mode=5))
    game.files.write("a.glb", file.glb())
    handle = game.server.load("mem://a.glb#Mesh0/Primitive1", Mesh)
    game.step()
    assert_array_equal(game.get(handle, Mesh).positions, SQUARE)


def test_the_samples_load(game, samples):
    paths = sorted((samples / "gltf").glob("*/*.gl*"))
    handles = {path.stem: game.server.load(path, Model) for path in paths}
    game.step()
    models = {name: game.get(handle) for name, handle in handles.items()}
    assert models["Fox"].animations == ("Survey", "Walk", "Run")
    assert_allclose(np.abs([*map(tuple, models["Box With Spaces"].bounds)]), 1)
    assert [each.problems for each in models.values()] == [()] * len(paths)


def test_whole_numbers_may_have_a_point(game):
    file = arm()
    sampler = file.add("samplers", magFilter=9728, minFilter=9729, wrapS=33071, wrapT=33648)
    file.texture(picture([[[1, 2, 3]]]), sampler=sampler)
    indices = {"bufferView": file.view(b"\1"), "componentType": 5121}
    values = {"bufferView": file.view(bytes(12))}
    file.json["accessors"][2]["sparse"] = {"count": 1, "indices": indices, "values": values}
    with_points = json.dumps(json.loads(file.text(), parse_int=float))
    assert '"mode": 5.0' in with_points
    assert game.model(with_points, "a.gltf")._digest == game.model(file.text(), "b.gltf")._digest
