"""Instancing and culling, and that what is kept between frames never shows."""

import numpy as np
import pytest

from covey import Color, Component, Vec3, batch
from covey.assets import Assets
from covey.mesh import (
    DirectionalLight,
    Mesh,
    Mesh3D,
    MorphWeights,
    PointLight,
    Skin,
    SpotLight,
    StandardMaterial,
    cuboid,
)
from covey.render import Visibility, screenshot
from covey.scene import load, save
from covey.transform import Transform

from ..canvas import RED, assert_same, box_of
from ..studio import quad


class Tag(Component): ...


def test_a_mesh_and_a_material_are_one_call_in_each_pass(studio):
    cube, random = studio.add(cuboid()), np.random.default_rng(1)
    for others in ((), (Tag(),)):
        x, y = random.uniform(-20, 20, (2, 700))
        studio.world.spawn_batch(700, Mesh3D(cube), batch(Transform, x=x, y=y), *others)
    studio.spawn(Mesh3D(cube, color=RED))
    studio.spawn(DirectionalLight())
    studio.shot()
    assert [run[3] for run in studio.stage.runs] == [1401]
    assert studio.draw_calls == 3  # the shadow map, the camera, and laying that over the window
    studio.shot()
    assert studio.draw_calls == 2  # Nothing has moved, so the shadows are kept.


def test_just_what_reaches_into_the_view_is_drawn(studio):
    studio.lens.far = 150
    x, y, z = places = np.random.default_rng(2).uniform(-1, 1, (3, 3000)) * [[60], [60], [130]]
    studio.world.spawn_batch(3000, Mesh3D(studio.add(cuboid(6))), batch(Transform, x=x, y=y, z=z))
    studio.shot()
    is_seen = (abs(places[:2].T) < (35, 27)).all(1) & (z > -53) & (z < 102.9)
    assert studio.instances == is_seen.sum()


@pytest.mark.parametrize("seed", range(2))
def test_random_edits_always_show(studio, seed):
    """Each entity is one pixel, whose place and colour the world itself tells."""
    world, random = studio.world, np.random.default_rng(seed)
    meshes = [studio.add(quad(1, 1)) for _ in range(3)]
    material, cells = studio.material(unlit=True), iter(random.permutation(64 * 48).tolist())

    def place():
        row, column = divmod(next(cells), 64)
        return Transform(x=column - 31.5, y=23.5 - row, scale=Vec3(random.choice([-1, 1]), 1, 1))

    def look():
        return Mesh3D(meshes[random.integers(3)], material, Color(*random.integers(0, 2, 3)))

    alive = [world.spawn(look(), place()) for _ in range(530)]
    edits = [
        lambda entity: world.insert(entity, place()),
        lambda entity: world.insert(entity, look()),
        lambda entity: world.insert(entity, Tag()),
        lambda entity: world.insert(entity, Visibility(bool(random.integers(2)))),
        lambda entity: (world.despawn(entity), alive.remove(entity)),
        lambda entity: alive.append(world.spawn(look(), place())),
    ]
    for frame in range(25):
        if frame == 5:
            saved = world.snapshot(), alive[:]
        for _ in range(random.choice([0, 1, 2, 60])):
            edits[random.integers(len(edits))](alive[random.integers(len(alive))])
        if frame % 9 == 8:
            world.restore(saved[0])
            alive[:] = saved[1]
        expected = np.zeros((48, 64, 3))
        for entity in alive:
            own, color = world.get(entity, Transform), world.get(entity, Mesh3D).color
            if (world.try_get(entity, Visibility) or Visibility()).visible:
                expected[int(24 - own.y), int(own.x + 32)] = np.multiply(tuple(color)[:3], 255)
        assert_same(studio.shot(), expected)


def test_a_restore_brings_back_the_camera_and_the_lights(studio):
    studio.show(quad(), studio.material())
    light = studio.spawn(PointLight(intensity=50), z=9)
    before, saved = studio.shot(), studio.world.snapshot()
    studio.lens.exposure, studio.lens.height = 3, 20
    studio.world.get(light, PointLight).color = RED
    assert box_of(studio.shot()) != box_of(before)
    studio.world.restore(saved)
    assert_same(screenshot(studio.app).pixels[..., :3], before)


@pytest.mark.parametrize("name", ["level.json", "level.covey"])
def test_a_saved_scene_looks_the_same(make_studio, tmp_path, name):
    first, second = make_studio(), make_studio()
    for studio in (first, second):
        skinned = quad(joints=[[0]] * 4, weights=[[1]] * 4)
        mesh = studio.world.resource(Assets[Mesh]).add(skinned, name="flag")
        paint = studio.world.resource(Assets[StandardMaterial]).add(StandardMaterial(RED), name="a")
    skin = Skin((first.spawn(x=9),), np.diag([0.5, 1, 1, 1])[np.newaxis])
    first.show(mesh, paint, skin, MorphWeights((0.5,)))
    first.spawn(SpotLight(intensity=900), z=40)
    before = first.shot()
    save(first.world, tmp_path / name)
    second.world.despawn(second.camera)
    load(second.world, tmp_path / name)
    assert box_of(before) == (37, 16, 8, 16)
    assert_same(second.shot(), before)
