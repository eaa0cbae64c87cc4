"""Skins and morph targets."""

import math

import numpy as np
import pytest

from covey import Quat, Vec3
from covey.mesh import DirectionalLight, MorphTarget, MorphWeights, Skin
from covey.transform import Transform

from ..canvas import assert_close, box_of, srgb
from ..studio import grey, quad, reflected

LEFT_AND_RIGHT = {"joints": [[0], [0], [1], [1]], "weights": [[1]] * 4}
WHOLE = {"joints": [[0]] * 4, "weights": [[1]] * 4}
WIDER = MorphTarget([(0, 0, 0), (0, 0, 0), (8, 0, 0), (8, 0, 0)])
RAISED = MorphTarget([(0, 10, 0)] * 4)


def test_vertices_follow_their_joints_and_not_their_entity(studio):
    joints = studio.spawn(), studio.spawn()
    entity = studio.show(quad(**LEFT_AND_RIGHT), None, Skin(joints), x=500)
    assert box_of(studio.shot()) == (24, 16, 16, 16)
    studio.world.get(joints[1], Transform).x = 10
    assert box_of(studio.shot()) == (24, 16, 26, 16)
    studio.world.remove(entity, Skin)
    studio.world.get(entity, Transform).x = -10
    assert box_of(studio.shot()) == (14, 16, 16, 16)


def test_weights_blend_and_inverse_binds_come_first(studio):
    binds = np.array([np.identity(4)] * 4)
    binds[3, 0, 3] = -6
    joints = [studio.spawn() for _ in range(3)]
    joints.append(studio.spawn(y=8, scale=Vec3(2, 1, 1)))
    mesh = quad(joints=[[0, 1, 2, 3]] * 4, weights=[[0.125, 0.125, 0.25, 0.5]] * 4)
    studio.show(mesh, None, Skin(tuple(joints), binds))
    # x goes to (x + 2 * (x - 6)) / 2, and y to y + 4.
    assert box_of(studio.shot()) == (14, 12, 24, 16)


@pytest.mark.parametrize("mirror", [1, -1])
def test_normals_turn_with_the_joint(studio, mirror):
    joint = studio.spawn(rotation=Quat.from_rotation_y(0.5), scale=Vec3(mirror, 1, 1))
    studio.show(quad(**WHOLE), studio.material(grey(0.5)), Skin((joint,)))
    studio.aim(studio.spawn(DirectionalLight(shadows=False)), (3, 0, 1))
    expected = reflected((math.sin(0.5), 0, math.cos(0.5)), (3, 0, 1), (0, 0, 1), 0.5)
    assert_close(studio.shot()[24, 32], srgb(expected))


def test_morph_targets_add_up_and_each_entity_has_its_own_weights(studio):
    mesh, material = studio.add(quad(morph_targets=[WIDER, RAISED])), studio.material(unlit=True)
    left = studio.show(mesh, material, MorphWeights((0.5, -1)), x=-16)
    studio.show(mesh, material, x=16)
    shot = studio.shot()
    assert (box_of(shot[:, :32]), box_of(shot[:, 32:])) == ((8, 26, 20, 16), (8, 16, 16, 16))
    assert len(studio.stage.runs) == 1
    studio.world.get(left, MorphWeights).weights = (-1,)
    assert box_of(studio.shot()[:, :32]) == (8, 16, 8, 16)


def test_normals_are_morphed(studio):
    mesh = quad(morph_targets=[MorphTarget(normals=[(2, 0, 0)] * 4)])
    studio.show(mesh, studio.material(grey(0.5)), MorphWeights((0.25,)))
    studio.aim(studio.spawn(DirectionalLight(shadows=False)), (3, 0, 1))
    assert_close(studio.shot()[24, 32], srgb(reflected((0.5, 0, 1), (3, 0, 1), (0, 0, 1), 0.5)))


def test_culling_and_shadows_go_by_the_deformed_shape(studio):
    joint = studio.spawn(x=-100, y=-400, z=100, scale=Vec3(1, 2, 1))
    mesh = quad(16, 8, morph_targets=[RAISED], **WHOLE)
    studio.show(mesh, None, Skin((joint,)), MorphWeights((20,)))
    studio.show(quad(64, 48), studio.material())
    studio.aim(studio.spawn(DirectionalLight()), (-1, 0, 1))
    assert box_of(studio.shot()[..., 0] < 100) == (24, 16, 16, 16)
    assert studio.instances == 1


@pytest.mark.parametrize(
    ("count", "binds", "message"),
    [
        (1, None, "uses 2 joints, but its Skin has 1"),
        (2, np.zeros((1, 4, 4)), "not (2, 4, 4)"),
        (2, np.zeros((2, 16)), "shape (2, 16)"),
        (2, None, "is gone"),
    ],
)
def test_a_wrong_skin_is_reported_once_and_drawn_at_rest(studio, caplog, count, binds, message):
    joint = studio.spawn(x=9)
    studio.world.despawn(joint)
    studio.spawn(x=9)
    studio.show(quad(**LEFT_AND_RIGHT), None, Skin((joint,) * count, binds), y=4)
    assert box_of(studio.shot()) == box_of(studio.shot()) == (24, 12, 16, 16)
    assert caplog.text.count(message) == 1
