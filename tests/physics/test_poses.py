"""Scales of zero, and rotations that are not about z."""

import math

import pytest
from pytest import approx

from covey import ChildOf, Quat, Vec2, Vec3
from covey.physics import (
    BoxCollider,
    CapsuleCollider,
    CharacterController,
    CircleCollider,
    Collider,
    PolygonCollider,
    RigidBody,
)
from covey.transform import Transform

ARROW = PolygonCollider.from_points([(-9, -9), (0, -4), (9, -9), (0, 9)])
HALF_TURN = Quat.from_rotation_y(math.pi)


@pytest.mark.parametrize("shape", [CircleCollider(), BoxCollider(), CapsuleCollider(), ARROW])
@pytest.mark.parametrize("mover", [(), RigidBody(), CharacterController()])
@pytest.mark.parametrize("is_of_parent", [False, True])
def test_a_scale_of_zero_meets_nothing_until_it_grows(space, shape, mover, is_of_parent):
    parent = space.spawn(Transform())
    thing = space.spawn(shape, mover, ChildOf(parent))
    scaled = space.get(parent if is_of_parent else thing, Transform)
    found = []
    for scale in ((0, 0), (1e-30, 1e-30), (1, 1), (0, 1), (1e-9, 1), (-1, 1), (1, 0), (1, 1)):
        scaled.scale = Vec3(*scale, 1)
        space.run(2)
        found.append(len(space.physics.overlapping(CircleCollider(50), Vec2())))
    assert (found, space.at(thing)) == ([0, 0, 1, 0, 0, 1, 0, 1], (0, 0))


def test_a_contact_ends_when_its_sensor_shrinks_to_nothing(space):
    coin = space.spawn(BoxCollider(), Collider(sensor=True))
    ball = space.spawn(CircleCollider(), RigidBody())
    for scale in (1, 0.1, 1e-3, 1e-5, 0):
        space.get(coin, Transform).scale = Vec3(scale, scale, 1)
        space.run()
    assert space.ended == [(coin, ball)]


@pytest.mark.parametrize("half_turn", [HALF_TURN, Quat(0, 1, 0, 0)])
def test_a_half_turn_about_y_mirrors_the_shapes_and_survives(space, half_turn):
    spinning = RigidBody(angular_velocity=math.pi / 2)
    body = space.spawn(BoxCollider(Vec2(8, 8)), spinning, Transform(rotation=half_turn))
    nose = space.spawn(CircleCollider(2), Collider(sensor=True), Transform(x=20), ChildOf(body))
    space.app.update(0)
    assert space.physics.at_point(Vec2(-20, 0), sensors=True) == [nose]
    space.run(60)
    assert space.physics.at_point(Vec2(0, -20), sensors=True) == [nose]
    place = space.get(body, Transform)
    assert (*place.right, place.forward.z) == approx((0, -1, 0, 1), abs=1e-4)
    assert place.angle == approx(math.pi / 2, abs=1e-4)


def test_a_body_below_a_half_turn_moves_in_the_worlds_axes(space):
    parent = space.spawn(Transform(rotation=HALF_TURN))
    moving = RigidBody(velocity=Vec2(60, 0))
    body = space.spawn(CircleCollider(2), moving, Transform(x=10), ChildOf(parent))
    space.run(60)
    assert (space.at(body)[0], space.physics.at_point(Vec2(50, 0))) == (approx(-50), [body])


def test_a_tilt_survives(space):
    tilted = Transform(rotation=Quat.from_rotation_x(0.5))
    body = space.spawn(RigidBody(angular_velocity=2), tilted)
    space.run(60)
    assert space.get(body, Transform).forward.z == approx(-math.cos(0.5), abs=1e-4)


def test_a_character_that_turns_round_keeps_walking(lab):
    lab.floor()
    hero = lab.block(-6, 0.1, 6, 24.1, CharacterController(Vec2(-60, 0)))
    lab.get(hero, Transform).rotation = HALF_TURN
    lab.run(60)
    assert lab.at(hero) == approx((-60, 12.1), abs=0.01)
    assert lab.get(hero, Transform).right.x == approx(-1)
