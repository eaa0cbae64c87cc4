import numpy as np
import pytest
from numpy.testing import assert_allclose

from covey.mesh import StandardMaterial
from covey.render import Image

from ..canvas import light, srgb
from .gltf_files import Gltf, picture

EXTENSION = "KHR_materials_pbrSpecularGlossiness"
GOLD = [1.0, 0.766, 0.336]


def converted(game, file, *more, **given):
    file.json["extensionsUsed"] = file.json["extensionsRequired"] = [EXTENSION]
    file.add("materials", extensions={EXTENSION: given, **{name: {} for name in more}})
    game.problems = game.model(file).problems
    return game.part("Material0", StandardMaterial)


def color_of(material):
    return light(np.multiply(tuple(material.color)[:3], 255))


@pytest.mark.parametrize(
    ("diffuse", "specular", "base", "metallic"),
    [
        ([0.8, 0.2, 0.1], [0.04] * 3, [0.8, 0.2, 0.1], 0),
        ([0.48, 0, 0], [0] * 3, [0.5, 0, 0], 0),
        ([0] * 3, [0] * 3, [0] * 3, 0),
        ([0] * 3, GOLD, GOLD, 1),
        ([0.6 * 0.96 * 0.5 / 0.68] * 3, [0.32] * 3, [0.6] * 3, 0.5),
    ],
)
def test_factors_become_those_that_give_the_same_light(game, diffuse, specular, base, metallic):
    given = {"diffuseFactor": [*diffuse, 0.5], "specularFactor": specular, "glossinessFactor": 0.75}
    made = converted(game, Gltf(), **given)
    assert_allclose(color_of(made), base, atol=0.01)
    assert (made.color.a, made.roughness, game.problems) == (0.5, 0.25, ())
    assert made.metallic == pytest.approx(metallic, abs=0.01)


def test_a_surface_that_is_no_metal_keeps_its_texture(game):
    file = Gltf()
    use = {"index": file.texture(picture([[[9, 99, 199]]]))}
    made = converted(game, file, diffuseTexture=use, specularFactor=[0, 0, 0])
    assert made.color_map.image.path.endswith("#Image0")
    assert (made.metallic, made.metallic_roughness_map) == (0, None)


def test_textures_of_different_sizes_are_converted_pixel_by_pixel(game):
    file, plastic, gold = Gltf(), np.rint(srgb(np.full(3, 0.04))), np.rint(srgb(np.array(GOLD)))
    diffuse = file.texture(picture([[[200, 30, 10, 128], [0, 0, 0, 255]]]))
    row = [[*plastic, 0], [*plastic, 102], [*gold, 255], [*gold, 204]]
    made = converted(
        game,
        file,
        diffuseTexture={"index": diffuse, "texCoord": 1},
        specularGlossinessTexture={"index": file.texture(picture([row] * 2)), "texCoord": 1},
        glossinessFactor=0.5,
    )
    colors = game.get(made.color_map.image, Image).pixels
    surfaces = game.get(made.metallic_roughness_map.image, Image).pixels
    assert_allclose(colors, [[[200, 30, 10, 128]] * 2 + [[*gold, 255]] * 2] * 2, atol=3)
    assert_allclose(surfaces[1, :, 1:3], [[255, 0], [204, 0], [128, 255], [153, 255]], atol=3)
    assert (*made.color, made.metallic, made.roughness) == (1,) * 6
    assert made.color_map.uv_set == made.metallic_roughness_map.uv_set == 1


@pytest.mark.parametrize("name", ["diffuseTexture", "specularGlossinessTexture"])
def test_one_texture_is_converted_with_the_factor_of_the_other(game, name):
    file = Gltf()
    use = {"index": file.texture(picture([[[255, 255, 255]]]))}
    made = converted(game, file, diffuseFactor=[0, 0, 0, 1], specularFactor=GOLD, **{name: use})
    assert_allclose(
        game.get(made.color_map.image, Image).pixels[0, 0, :3], srgb(np.array(GOLD)), atol=1
    )


def test_a_specular_texture_that_is_laid_otherwise_is_averaged(game):
    file = Gltf()
    use = {"index": file.texture(picture([[[0, 0, 0, 0], [0, 0, 0, 255]]]))}
    other = use | {"texCoord": 1}
    made = converted(game, file, diffuseTexture=use, specularGlossinessTexture=other)
    assert (made.metallic, made.roughness, made.color_map.uv_set) == (0, 0.5, 0)
    assert "only the average" in game.problems[0]


def test_an_unlit_surface_has_its_diffuse_colour(game):
    made = converted(game, Gltf(), "KHR_materials_unlit", diffuseFactor=[1, 0, 0, 1])
    assert (tuple(made.color), made.unlit) == ((1, 0, 0, 1), True)


@pytest.mark.parametrize(
    ("listed", "fallback", "expected"),
    [
        ("extensionsUsed", {"baseColorFactor": [0, 1, 0, 1]}, (0, 1, 0)),
        ("extensionsUsed", {"metallicFactor": 0}, (1, 0, 0)),
        ("extensionsRequired", {"baseColorFactor": [0, 1, 0, 1]}, (1, 0, 0)),
    ],
)
def test_a_fallback_is_kept_unless_it_is_a_stub_or_the_extension_is_required(
    game, listed, fallback, expected
):
    file, red = Gltf(), {"diffuseFactor": [1, 0, 0, 1], "specularFactor": [0, 0, 0]}
    file.json[listed] = [EXTENSION]
    file.add("materials", pbrMetallicRoughness=fallback, extensions={EXTENSION: red})
    assert game.model(file).problems == ()
    assert_allclose(color_of(game.part("Material0", StandardMaterial)), expected, atol=0.01)
