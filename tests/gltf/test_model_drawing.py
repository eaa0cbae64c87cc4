"""The camera shows x from -4 to 4 and y from -3 to 3, with 8 pixels to a unit."""

import pytest

from covey.gltf import AnimationPlayer, GltfPlugin, ModelRoot
from covey.mesh import AmbientLight, Camera3D, DirectionalLight, ToneMapping

from ..canvas import assert_close, box_of, enlarged, pasted, srgb
from .gltf_files import SQUARE, Gltf, arm, picture

UNLIT = {"KHR_materials_unlit": {}}


@pytest.fixture
def show(canvas):
    canvas.app.add_plugins(GltfPlugin())
    camera = Camera3D(orthographic=True, height=6, msaa=False, tone_mapping=ToneMapping.NONE)
    canvas.spawn(camera, z=10)

    def show(file, *components):
        canvas.spawn(ModelRoot(canvas.load("model.glb", file.glb())), *components)
        return canvas.shot()

    return show


def test_a_skin_bends_with_its_joints(canvas, show):
    assert box_of(show(arm(), AnimationPlayer("Bend", looping=False))) == (30, 8, 4, 16)
    canvas.step(4, 0.25)
    # The forearm lies from x = -1 to 0, and reaches y = 1.25. The shoulder ends at x = 0.25.
    assert box_of(canvas.shot()) == (24, 14, 10, 10)


def test_morph_weights_move_vertices(canvas, show):
    file = Gltf()
    targets = [{"POSITION": file.accessor([[2, 0, 0]] * 4)}]
    material = file.add("materials", extensions=UNLIT)
    node = file.node(
        mesh=file.mesh(file.primitive(SQUARE, mode=5, targets=targets, material=material))
    )
    file.animation("Slide", (node, "weights", [0, 1], [0, 1]))
    assert box_of(show(file, AnimationPlayer())) == (24, 16, 16, 16)
    assert box_of(canvas.shot(0.25)) == (28, 16, 16, 16)


@pytest.mark.parametrize("is_turned", [False, True])
def test_a_texture_is_upright_or_as_its_transform_turns_it(show, is_turned):
    red, green, blue, grey = [255, 0, 0], [0, 255, 0], [0, 0, 255], [90, 90, 90]
    file, pixels = Gltf(), [[red, green], [blue, grey]]
    use = {"index": file.texture(picture(pixels), sampler=file.add("samplers", magFilter=9728))}
    if is_turned:  # The uvs turn anticlockwise, to (v, -u), and so the image turns clockwise.
        use["extensions"] = {"KHR_texture_transform": {"rotation": 1.5707963}}
        pixels = [[blue, red], [grey, green]]
    material = file.add(
        "materials", pbrMetallicRoughness={"baseColorTexture": use}, extensions=UNLIT
    )
    uvs = file.accessor([[0, 1], [1, 1], [0, 0], [1, 0]])
    file.node(mesh=file.mesh(file.primitive(SQUARE, mode=5, material=material, TEXCOORD_0=uvs)))
    assert_close(show(file), pasted(enlarged(pixels, 8), 24, 16))


def test_a_factor_and_a_vertex_colour_multiply_in_linear_light(show):
    file = Gltf()
    factor = {"baseColorFactor": [0.5, 0.1, 1, 1]}
    material = file.add("materials", pbrMetallicRoughness=factor, extensions=UNLIT)
    colors = file.accessor([[0.5, 1, 0.25]] * 4)
    file.node(mesh=file.mesh(file.primitive(SQUARE, mode=5, material=material, COLOR_0=colors)))
    assert_close(show(file)[24, 32], srgb([0.25, 0.1, 0.25]))


def test_a_mirrored_mesh_without_normals_is_seen_and_lit_like_the_other(canvas, show):
    file = Gltf()
    matte = {"metallicFactor": 0, "baseColorFactor": [0.5, 0.5, 0.5, 1]}
    mesh = file.mesh(file.primitive(material=file.add("materials", pbrMetallicRoughness=matte)))
    file.node(mesh=mesh, translation=[1, 0, 0], scale=[2, 1.7, 1])
    file.node(mesh=mesh, translation=[-1, 0, 0], scale=[-2, 1.7, 1])
    canvas.spawn(DirectionalLight(shadows=False))
    canvas.spawn(AmbientLight(intensity=0))
    shot = show(file)
    assert_close(shot[22, 42], srgb(0.5), within=3)
    assert_close(shot, shot[:, ::-1])
