"""What a 3D view shows and hides, and how it sits among 2D views."""

import numpy as np

from covey import ChildOf, Color, Quat, Vec2, Vec3
from covey.mesh import Camera3D, Mesh, ToneMapping, Topology
from covey.render import (
    Camera,
    Camera2D,
    Image,
    RenderFrame,
    ScreenAnchor,
    Visibility,
    screenshot,
)
from covey.sprite import Gizmos, Rectangle

from ..canvas import BLUE, GREEN, RED, assert_close, assert_same, box_of, light, pasted, srgb
from ..studio import quad


def test_a_mesh_covers_the_pixels_of_its_place(studio):
    studio.show(quad(), color=Color(0.2, 0.4, 0.6), x=10, y=4, scale=Vec3(1, 0.5, 1))
    assert_close(studio.shot(), pasted(np.tile((51, 102, 153), (8, 16, 1)), 34, 16))


def test_what_is_twice_as_far_is_half_as_large(studio):
    studio.rays((0, 0, 24), (0, 0, 0), np.pi / 2)
    near = studio.show(quad())
    assert box_of(studio.shot()) == (24, 16, 16, 16)
    studio.world.despawn(near)
    studio.show(quad(), z=-24)
    assert box_of(studio.shot()) == (28, 20, 8, 8)


def test_the_nearer_hides_the_further_pixel_by_pixel(studio):
    studio.show(quad(), color=RED)
    studio.show(quad(32, 16), color=BLUE, rotation=Quat.from_rotation_y(np.pi / 3))
    shot = studio.shot()
    assert_same(shot[16:32, 24:32], (0, 0, 255))
    assert_same(shot[16:32, 32:40], (255, 0, 0))


def test_backs_are_drawn_only_when_double_sided(studio):
    turned = Quat.from_rotation_y(np.pi)
    studio.show(quad(), x=-16, rotation=turned)
    studio.show(quad(), studio.material(unlit=True, double_sided=True), x=16, rotation=turned)
    assert box_of(studio.shot()) == (40, 16, 16, 16)


def test_msaa_gives_a_pixel_its_share_however_bright_the_mesh(studio):
    glowing = studio.material(emissive=Color(1, 1, 1), emissive_strength=500)
    studio.show(quad(17, 16), glowing)
    assert_close(studio.shot()[24, 22:25, 0], [0, srgb(0.5), 255])
    studio.lens.msaa = False
    assert set(studio.shot().ravel()) == {0, 255}


def test_blending_goes_from_far_to_near_across_materials(studio):
    mesh, first, second = studio.add(quad()), *(studio.material(unlit=True) for _ in range(2))
    studio.show(mesh, first, color=RED.with_alpha(0.5), z=3)
    studio.show(mesh, first, color=BLUE.with_alpha(0.5), z=1)
    studio.show(mesh, second, color=GREEN.with_alpha(0.5), z=2)
    studio.show(quad(4, 4), color=Color(0, 0, 0), z=2.5)
    shot = studio.shot()
    assert_close(shot[18, 26], srgb(np.array([0.5, 0.25, 0.125])), 2)
    assert_close(shot[24, 32], srgb(np.array([0.5, 0, 0])))


def test_at_equal_depths_the_later_is_blended_on_top(studio):
    studio.show(quad(), None, Visibility(), color=RED.with_alpha(0.75))
    studio.show(quad(), color=BLUE.with_alpha(0.75))
    studio.show(quad(), None, Visibility(), color=GREEN.with_alpha(0.75))
    assert_close(studio.shot()[24, 32], srgb(np.array([3 / 64, 3 / 4, 3 / 16])), 2)


def test_visibility_and_layers_are_inherited(studio):
    parent = studio.spawn(Visibility(layers=2))
    studio.show(quad(), None, ChildOf(parent))
    assert box_of(studio.shot()) is None
    studio.world.get(studio.camera, Camera).layers = 3
    assert box_of(studio.shot()) == (24, 16, 16, 16)
    studio.world.get(parent, Visibility).visible = False
    assert box_of(studio.shot()) is None


def test_lines_and_points_are_a_pixel_wide_and_unlit(studio):
    studio.lens.msaa, lit = False, studio.material()
    studio.show(Mesh([(-8, 0.5, 0), (8, 0.5, 0)], topology=Topology.LINES), lit)
    studio.show(Mesh([(20.5, 0.5, 0)], topology=Topology.POINTS), lit)
    shot = studio.shot()
    assert box_of(shot[:, 45:]) == (7, 23, 1, 1)
    assert box_of(shot[:, :45])[1::2] == (23, 1)
    assert_same(shot[23, 25:39], 255)


def test_2d_is_drawn_over_it_and_never_in_it(studio):
    studio.show(quad(), color=RED)
    studio.spawn(Rectangle(Vec2(4, 4), GREEN), x=-4)
    studio.spawn(Rectangle(Vec2(4, 4), BLUE), ScreenAnchor(), x=4)
    studio.app.update(1 / 60)
    studio.world.resource(Gizmos).line(Vec2(-30, 0), Vec2(30, 0))
    shot = screenshot(studio.app).pixels[24, :, :3]
    assert shot[[10, 28, 36]].tolist() == [[0, 0, 0], [255, 0, 0], [0, 0, 255]]
    flat = studio.spawn(Camera2D(), Camera(order=1))
    assert_same(studio.shot()[24, 28], (0, 255, 0))
    studio.world.get(flat, Camera).order = -1
    assert_same(studio.shot()[24, 28], (255, 0, 0))


def test_a_viewport_has_its_own_background(studio):
    corner = Camera(viewport_position=Vec2(0.5, 0.5), viewport_size=Vec2(0.5, 0.5), background=BLUE)
    studio.world.insert(studio.camera, corner)
    studio.show(quad(), color=RED.with_alpha(0.25))
    expected = np.tile((0.0, 0, 255), (24, 32, 1))
    expected[8:16, 12:20] = srgb(np.array([0.25, 0, 0.75]))
    assert_close(studio.shot(), pasted(expected, 32, 24))


def test_one_camera_can_film_the_map_of_what_another_sees(studio):
    target = studio.add(Image.blank(16, 16))
    lens = Camera3D(orthographic=True, height=16, tone_mapping=ToneMapping.NONE)
    studio.spawn(lens, Camera(target=target), x=500, z=10)
    studio.show(quad(8, 8), color=Color(0.6, 0.2, 1), x=496, y=4)
    studio.show(quad(), studio.material(color_map=target, unlit=True))
    assert_close(studio.shot(), pasted(np.tile((153, 51, 255), (8, 8, 1)), 24, 16))
    assert_close(light(screenshot(studio.app, target).pixels[12, 12]), 0)


def test_clip_from_world_is_that_of_the_camera(studio):
    studio.rays((5, 0, 24), (5, 0, 0), np.pi / 2)
    studio.shot()
    view = studio.drawing.world.resource(RenderFrame).views[0]
    x, y, z, w = view.clip_from_world @ (21, -6, 0, 1)
    np.testing.assert_allclose((x / w, y / w), (0.5, -0.25), 1e-5)
    assert 0 < z < w


def test_meshes_without_a_camera_are_reported_once(studio, caplog):
    studio.show(quad())
    studio.shot()
    studio.world.despawn(studio.camera)
    assert box_of(studio.shot()) is box_of(studio.shot()) is None
    assert caplog.text.count("Spawn a Camera3D") == 1


def test_it_is_as_exact_far_from_the_origin(studio):
    studio.aim(studio.camera, (4e6, 0, 100), (4e6, 0, 0))
    studio.show(quad(1, 1), x=4e6 + 2.5, y=0.5, scale=Vec3(1, 1, 1))
    assert box_of(studio.shot()) == (34, 23, 1, 1)


def test_the_plugin_leaves_no_order_open(studio):
    assert not studio.app.ambiguities()
