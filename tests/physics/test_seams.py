"""A floor of many pieces against one of a single piece."""

import random

import pytest
from pytest import approx

from covey import ChildOf, Vec2
from covey.physics import (
    BodyKind,
    BoxCollider,
    CapsuleCollider,
    CircleCollider,
    Collider,
    PolygonCollider,
    RigidBody,
)
from covey.transform import Transform

SHAPES = [
    CircleCollider(6),
    CircleCollider(1.5),
    BoxCollider(Vec2(14, 14)),
    CapsuleCollider(Vec2(8, 20)),
    CapsuleCollider(Vec2(20, 8)),
]


def slab(lab, parent):
    lab.block(-160, -32, 1200, 0, parent)


def tiles(lab, *more):
    for left in range(-160, 1200, 16):
        for top in (0, -16):
            lab.block(left, top - 16, left + 16, top, *more)


def kinematic_tiles(lab, parent):
    tiles(lab, parent, RigidBody(BodyKind.KINEMATIC))


def concave(lab, parent):
    underside = [(1200 - 10 * at, -32 + at % 2 * 5) for at in range(137)]
    lab.spawn(PolygonCollider.from_points([(-160, 0), (1200, 0), *underside]), parent)


def throws(lab, floor, slope):
    floor(lab, ChildOf(lab.spawn(Transform(angle=slope))))
    chance, thrown = random.Random(1), []
    speeds = [30, 200, 900]
    for at in range(150):
        velocity = Vec2(chance.choice(speeds), -chance.choice(speeds)).rotate(slope)
        body = RigidBody(velocity=velocity, fixed_rotation=at % 5 == 3)
        settings = Collider(friction=0, restitution=chance.choice([0, 1]), layers=2, mask=1)
        place = Vec2(chance.uniform(-99, 99), chance.uniform(11, 20)).rotate(slope)
        entity = lab.spawn(SHAPES[at % 5], body, settings, Transform(position=place, angle=slope))
        thrown.append((entity, velocity))
    lab.run(60)
    return [(start, lab.get(entity, RigidBody).velocity) for entity, start in thrown]


@pytest.mark.parametrize("floor", [slab, tiles, kinematic_tiles, concave])
@pytest.mark.parametrize("slope", [0, -0.15])
def test_a_smooth_floor_takes_no_speed_along_it(lab, floor, slope):
    along = Vec2.from_angle(slope)
    # On a slope, a body that is stopped by a hit misses the pull of the rest of that step.
    gains = [(end - start).dot(along) for start, end in throws(lab, floor, slope)]
    assert gains == approx([-1000 * along.y] * len(gains), abs=10 if slope else 0.01)


def test_the_shapes_of_one_dynamic_body_have_no_seams(lab):
    raft = lab.spawn(RigidBody(mass=1e9, gravity_scale=0))
    tiles(lab, ChildOf(raft), Collider(friction=0))
    box = lab.block(-7, 0, 7, 14, RigidBody(fixed_rotation=True))
    ball = lab.spawn(CircleCollider(6), RigidBody(), Transform(x=-90, y=10))
    for each in (box, ball):
        lab.get(each, RigidBody).velocity = Vec2(200, 0)
    lab.run(120)
    assert [lab.at(box)[0], lab.at(ball)[0]] == approx([400, 310], abs=0.1)


def test_a_ball_rolls_on_tiles_as_on_a_slab(new_lab):
    def rolled(floor):
        lab = new_lab()
        floor(lab, ())
        rolling = RigidBody(velocity=Vec2(200, 0))
        ball = lab.spawn(CircleCollider(6), rolling, Transform(x=3, y=10))
        lab.run(180)
        return (*lab.at(ball), lab.get(ball, RigidBody).velocity.x)

    assert rolled(tiles) == approx(rolled(slab), abs=0.1)


def test_a_corner_that_lands_on_a_seam_is_held(lab):
    tiles(lab)
    diamond = RigidBody(fixed_rotation=True), Transform(y=20, angle=0.7853982)
    box = lab.spawn(BoxCollider(Vec2(10, 10)), diamond)
    lab.run(120)
    assert lab.at(box) == approx((0, 50**0.5), abs=0.3)


def test_the_edge_of_a_tiled_cliff_is_a_corner(lab):
    tiles(lab)
    ball = lab.spawn(CircleCollider(6), RigidBody(), Transform(x=1203, y=20))
    lab.run(30)
    assert lab.get(ball, RigidBody).velocity.x > 20


def test_a_corner_in_the_angle_of_a_floor_and_a_wall_is_held(lab):
    lab.floor()
    lab.block(-16, -50, 0, 50)
    sunk = Vec2(-0.15, -0.15) + Vec2(20, 2).rotate(0.1)
    plank = BoxCollider(Vec2(40, 4)), RigidBody(fixed_rotation=True)
    body = lab.spawn(plank, Transform(position=sunk, angle=0.1))
    lab.run(60)
    assert (lab.at(body)[1], lab.get(body, RigidBody).sleeping) == (approx(sunk.y, abs=0.1), True)


def test_a_ball_that_is_spawned_in_a_tiled_floor_comes_up(lab):
    tiles(lab)
    ball = lab.spawn(CircleCollider(6), RigidBody(), Transform(x=1, y=-3))
    lab.run(90)
    assert lab.at(ball) == approx((1, 6), abs=0.3)
