"""Maps, alpha, edits, and assets that come late or fail."""

import gc
import io
import math
import weakref

import numpy as np
import PIL.Image
import pytest

from covey import Color, Vec2, Vec3
from covey.assets import Assets
from covey.mesh import (
    AlphaMode,
    DirectionalLight,
    Mesh,
    Mesh3D,
    StandardMaterial,
    TextureMap,
    ToneMapping,
    Wrap,
)
from covey.render import Image
from covey.sprite import Filter

from ..canvas import BLUE, RED, assert_close, assert_same, box_of, light, noise, pasted, srgb
from ..studio import UVS, grey, quad, reflected

ART = noise(16, 16)
FORWARD = (0, 0, 1)


def unlit(studio, pixels, alpha_mode=AlphaMode.AUTO, **mapping):
    image = TextureMap(studio.image(pixels), **mapping)
    return studio.material(color_map=image, unlit=True, alpha_mode=alpha_mode)


def is_placeholder(pixels):
    return {tuple(each) for each in pixels.reshape(-1, 3).tolist()} == {(255, 0, 255), (0, 0, 0)}


@pytest.mark.parametrize("curve", ToneMapping)
def test_an_unlit_texel_keeps_its_value(studio, curve):
    studio.lens.tone_mapping, studio.lens.exposure = curve, 3
    every = np.dstack([np.arange(256).reshape(16, 16), ART[..., :2]])
    studio.show(quad(), unlit(studio, every))
    assert_close(studio.shot(), pasted(every, 24, 16))


def test_the_colours_of_map_material_vertex_and_entity_multiply(studio):
    material = studio.material(grey(0.8), color_map=studio.image(ART), unlit=True)
    studio.show(quad(colors=[(1, 0.5, 0.25)] * 4), material, color=grey(0.5))
    assert_close(studio.shot()[16:32, 24:40], srgb(light(ART) * (0.4, 0.2, 0.1)), 1.5)


@pytest.mark.parametrize(
    ("mapping", "expected"),
    [
        ({"offset": Vec2(0.25, 0)}, np.roll(ART, -4, 1)),
        ({"offset": Vec2(1, 0), "wrap_u": Wrap.MIRROR}, ART[:, ::-1]),
        ({"offset": Vec2(0, 1), "wrap_v": Wrap.CLAMP}, ART[[15] * 16]),
        ({"scale": Vec2(0.5, 1)}, ART[:, :8].repeat(2, 1)),
        ({"rotation": math.pi / 2}, np.rot90(ART, -1)),
        ({"uv_set": 1}, ART[::-1, ::-1]),
    ],
)
def test_a_map_is_laid_as_it_says(studio, mapping, expected):
    material = unlit(studio, ART, filter=Filter.NEAREST, mipmaps=False, **mapping)
    studio.show(quad(second_uvs=1 - UVS), material)
    assert_close(studio.shot(), pasted(expected, 24, 16))


@pytest.mark.parametrize("side", [64, 45])
def test_mipmaps_are_averaged_in_linear_light(studio, side):
    stripes = np.zeros((side, side))
    stripes[:, 1::2] = stripes[-3:] = 255
    studio.show(quad(), unlit(studio, stripes, scale=Vec2(99, 99)))
    assert_close(studio.shot()[16:32, 24:40], srgb(stripes.mean() / 255), 2)


def test_the_colour_of_a_hole_does_not_seep_into_mipmaps(studio):
    pixels = np.tile([(255, 0, 0, 255), (0, 255, 0, 0)], (8, 4, 1))
    studio.show(quad(), unlit(studio, pixels, AlphaMode.BLEND, scale=Vec2(99, 99)))
    assert_close(studio.shot()[24, 32], (srgb(0.5), 0, 0), 2)


@pytest.mark.parametrize(
    ("mode", "expected"),
    [
        (AlphaMode.AUTO, (1, 1)),
        (AlphaMode.OPAQUE, (1, 1)),
        (AlphaMode.MASK, (0, 1)),
        (AlphaMode.BLEND, (0.2, 0.8)),
    ],
)
def test_alpha_modes(studio, mode, expected):
    pixels = [[(255, 0, 0, 51), (255, 0, 0, 204)]]
    studio.show(quad(), unlit(studio, pixels, mode, filter=Filter.NEAREST))
    studio.show(quad(), color=BLUE, z=-1)
    shown = np.array([(share, 0, 1 - share) for share in expected])
    assert_close(studio.shot()[24, [28, 36]], srgb(shown), 1.5)


def test_metallic_and_roughness_are_numbers_in_blue_and_green(studio):
    image = studio.image([[(0, 153, 102)]])
    material = studio.material(grey(0.3), metallic=1, roughness=1, metallic_roughness_map=image)
    studio.show(quad(), material)
    studio.aim(studio.spawn(DirectionalLight(shadows=False)), (1, 0, 3))
    assert_close(studio.shot()[24, 32], srgb(reflected(FORWARD, (1, 0, 3), FORWARD, 0.3, 0.4, 0.6)))


def test_occlusion_dims_ambient_light_and_emission_is_added(studio):
    studio.flood(0.5)
    maps = {"occlusion_map": [[(51, 255, 255)]], "emissive_map": [[(128, 0, 0)]]}
    maps = {name: studio.image(pixels) for name, pixels in maps.items()}
    studio.show(quad(), studio.material(emissive=grey(0.5), occlusion_strength=0.5, **maps))
    assert_close(studio.shot()[24, 32], srgb(0.5 * 0.6 + 0.5 * light([128, 0, 0])))


@pytest.mark.parametrize("tangents", [None, [(1, 0, 0, 1)] * 4])
@pytest.mark.parametrize("mirror", [(1, 1, 1), (-1, 1, 1), (1, -1, 1), (1, 1, -1)])
def test_a_normal_map_has_red_right_and_green_up(studio, tangents, mirror):
    image = studio.image([[(191, 159, 230)]])
    material = studio.material(grey(0.5), normal_map=image, normal_scale=0.5, double_sided=True)
    studio.show(quad(tangents=tangents), material, scale=Vec3(*mirror))
    studio.aim(studio.spawn(DirectionalLight(shadows=False)), (3, 2, 2))
    normal = (np.array([191, 159, 230]) / 127.5 - 1) * (0.5, 0.5, 1) * mirror * mirror[2]
    assert_close(studio.shot()[24, 30], srgb(reflected(normal, (3, 2, 2), FORWARD, 0.5)))


def test_an_edit_shows_in_the_next_frame(studio):
    handle = studio.material(RED, unlit=True)
    studio.show(quad(), handle)
    assert_same(studio.shot()[24, 32], (255, 0, 0))
    material = studio.value(handle)
    for name, value, expected in [
        ("color", BLUE, (0, 0, 255)),
        ("color", Color(1, 1, 1, 0.25), srgb(0.25)),
        ("color_map", studio.image([[(0, 255, 0)]]), (0, srgb(0.25), 0)),
        ("alpha_mode", AlphaMode.OPAQUE, (0, 255, 0)),
        ("unlit", False, 0),
    ]:
        setattr(material, name, value)
        assert_close(studio.shot()[24, 32], expected)


def test_replaced_assets_show(studio):
    mesh, material = studio.add(quad()), studio.material(unlit=True)
    studio.show(mesh, material)
    studio.shot()
    studio.replace(mesh, quad(4, 2))
    assert box_of(studio.shot()) == (30, 23, 4, 2)
    studio.replace(material, StandardMaterial(RED, unlit=True))
    assert_same(studio.shot()[24, 32], (255, 0, 0))
    studio.replace(mesh, Mesh([]))
    assert box_of(studio.shot()) is None


def test_a_bad_map_is_a_placeholder_until_its_file_is_mended(studio, caplog):
    image = studio.load("wood.png", b"no picture")
    studio.show(quad(), studio.material(color_map=image, unlit=True))
    assert is_placeholder(studio.shot()[16:32, 24:40])
    assert caplog.text.count("wood.png") == 1
    for pixels in (ART, ART[::-1]):
        data = io.BytesIO()
        PIL.Image.fromarray(pixels).save(data, "PNG")
        studio.files.write("wood.png", data.getvalue())
        assert_close(studio.shot(), pasted(pixels, 24, 16), 2)


def test_a_missing_or_mistaken_asset_is_a_placeholder(studio, caplog):
    missing = studio.server.load("code://nothing")
    studio.show(missing, x=-20, scale=Vec3(16, 16, 16))
    studio.show(quad(), missing)
    studio.show(quad(), studio.image(ART), x=20)
    shot = studio.shot()
    assert all(is_placeholder(shot[16:32, left : left + 16]) for left in (4, 24, 44))
    assert "has the type Image, but is drawn as StandardMaterial" in caplog.text


def test_what_nothing_uses_is_freed(studio):
    values = quad(), Image(ART)
    entity = studio.show(values[0], studio.material(color_map=studio.add(values[1]), unlit=True))
    studio.shot()
    references = [weakref.ref(value) for value in values]
    del values
    gc.collect()  # The handles of earlier tests' apps have the same ids.
    studio.world.insert(entity, Mesh3D())
    for _ in range(6):
        studio.step(60)
        assert box_of(studio.shot()) is None
    gc.collect()
    assert [each() for each in references] == [None, None]
    assert not len(studio.world.resource(Assets[StandardMaterial]))
