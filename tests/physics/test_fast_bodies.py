import itertools
import math
import random

import pytest
from pytest import approx

from covey import ChildOf, Vec2
from covey.physics import (
    BodyKind,
    BoxCollider,
    CapsuleCollider,
    CharacterController,
    CircleCollider,
    Collider,
    DistanceJoint,
    PolygonCollider,
    RigidBody,
)
from covey.transform import Transform

ALONE = {"layers": 2, "mask": 1}  # Such bodies meet the scenery, and not each other.


def shapes(size):
    thin = size / 4
    corner = [(0, 0), (size, 0), (size, thin), (thin, thin), (thin, size), (0, size)]
    return [
        CircleCollider(size / 2),
        CircleCollider(size / 2, Vec2(size, 0)),
        BoxCollider(Vec2(size, size)),
        BoxCollider(Vec2(4 * size, size / 2)),
        CapsuleCollider(Vec2(size / 2, 2 * size)),
        PolygonCollider.from_points(corner),
    ]


@pytest.mark.parametrize("shape", [CircleCollider(8), BoxCollider(Vec2(16, 16))])
@pytest.mark.parametrize("one_way", [False, True])
def test_what_falls_from_any_height_stays_on_a_thin_floor(lab, shape, one_way):
    lab.block(-50, -2, 50, 0, Collider(one_way=one_way))
    falling = [
        lab.spawn(shape, RigidBody(), Collider(**ALONE), Transform(y=y))
        for y in range(20, 2000, 31)
    ]
    lab.run(150)
    assert [lab.at(each)[1] for each in falling] == approx([8] * len(falling), abs=0.3)


@pytest.mark.parametrize(
    ("wall", "tile", "mover"),
    [
        (1, 448, ()),
        (16, 16, ()),
        (4, 448, RigidBody(BodyKind.KINEMATIC, Vec2(900, 500))),
        (4, 448, RigidBody(BodyKind.KINEMATIC, angular_velocity=3)),
    ],
)
def test_nothing_gets_out_of_a_closed_room(lab, wall, tile, mover):
    room, chance = lab.spawn(Transform(), mover), random.Random(3)
    for side in range(4):
        turned = lab.spawn(Transform(angle=side * math.pi / 2), ChildOf(room))
        for left in range(-224, 224, tile):
            lab.block(left, -200 - wall, left + tile, -200, ChildOf(turned))
    inside = []
    for _ in range(150):
        velocity = Vec2.from_angle(chance.uniform(0, 7)) * chance.choice([100, 1e3, 1e4, 1e5])
        body = RigidBody(velocity=velocity, angular_velocity=chance.choice([0, 5, 100]))
        settings = Collider(restitution=chance.choice([0, 0.5, 1]), **ALONE)
        inside.append(lab.spawn(chance.choice(shapes(chance.choice([1, 4, 16]))), body, settings))
    lab.run(150)
    middle = Vec2(*lab.at(room))
    assert max(Vec2(*lab.at(each)).distance(middle) for each in inside) < 320


def test_a_perfect_bounce_neither_gains_nor_loses_height(lab):
    lab.floor()
    ball = lab.spawn(CircleCollider(8), RigidBody(), Collider(restitution=1), Transform(y=300))
    heights = [lab.run() or lab.at(ball)[1] for _ in range(1000)]
    assert max(heights[-200:]) == approx(300, abs=1)


def test_a_fast_slide_loses_no_distance(lab):
    lab.floor(Collider(friction=0))
    box = lab.block(-8, -0.1, 8, 15.9, RigidBody(velocity=Vec2(1800, 0)))
    lab.run(60)
    assert lab.at(box) == approx((1800, 8), abs=0.3)


def test_a_fast_body_passes_up_through_a_one_way_platform(space):
    space.block(-50, 100, 50, 104, Collider(one_way=True))
    ball = space.spawn(CircleCollider(4), RigidBody(velocity=Vec2(0, 4200)))
    space.run(5)
    assert space.at(ball) == approx((0, 350))


def test_a_fast_body_passes_what_it_cannot_meet(space):
    ball = space.spawn(CircleCollider(4), RigidBody(velocity=Vec2(6000, 0)))
    space.block(30, -9, 32, 9, Collider(mask=2))
    space.spawn(DistanceJoint(space.block(60, -9, 62, 9), ball, max_length=9000))
    space.run(2)
    assert space.at(ball) == approx((200, 0))


@pytest.mark.parametrize("steps_at_rest", [0, 60])
def test_a_fast_paddle_hits_a_ball(space, steps_at_rest):
    ball = space.spawn(CircleCollider(3), RigidBody(), Transform(x=140))
    paddle = space.block(-1, -20, 1, 20, RigidBody(BodyKind.KINEMATIC))
    space.run(steps_at_rest)
    space.get(paddle, RigidBody).velocity = Vec2(6000, 0)
    space.run(4)
    assert space.at(ball)[0] == approx(404, abs=0.3)
    assert space.get(ball, RigidBody).velocity.x == approx(6000)


def test_a_fast_body_and_a_fast_paddle_meet_where_their_paths_cross(space):
    space.block(-51, -90, -49, -10, RigidBody(BodyKind.KINEMATIC, Vec2(6000, 0)))
    ball = space.spawn(CircleCollider(3), RigidBody(velocity=Vec2(0, 6000)), Transform(y=-100))
    space.run(2)
    assert space.get(ball, RigidBody).velocity.x == approx(6000)


@pytest.mark.parametrize("is_bullet", [False, True])
@pytest.mark.parametrize("steps_at_rest", [0, 60])
def test_only_a_bullet_is_sure_to_hit_a_dynamic_body(space, is_bullet, steps_at_rest):
    plank = space.block(140, -20, 142, 20, RigidBody(mass=9))
    space.run(steps_at_rest)
    space.spawn(CircleCollider(1), RigidBody(velocity=Vec2(6000, 0), bullet=is_bullet))
    space.run(5)
    assert space.get(plank, RigidBody).velocity.x == approx(600 * is_bullet)


def test_two_bullets_meet_head_on(space):
    def shoot(x, speed):
        body = RigidBody(velocity=Vec2(speed, 0), bullet=True)
        return space.spawn(CircleCollider(1), body, Transform(x=x))

    left, right = shoot(-130, 6000), shoot(130, -6000)
    space.run(9)
    assert (space.at(left)[0], space.at(right)[0]) == approx((-1, 1), abs=0.2)


@pytest.mark.parametrize("speed", [-200, 0, 200])
def test_a_fast_body_hits_a_character(space, speed):
    hero = space.block(140, -12, 148, 12, CharacterController(Vec2(speed, 0), top_down=True))
    shot = space.spawn(CircleCollider(1), RigidBody(velocity=Vec2(6000, 0)))
    space.run(4)
    assert [(each.first, each.second) for each in space.began] == [(hero, shot)]
    assert space.at(shot)[0] < space.at(hero)[0]


@pytest.mark.parametrize(
    "mover",
    [
        RigidBody(velocity=Vec2(6000, 0)),
        RigidBody(BodyKind.KINEMATIC, Vec2(6000, 0)),
        CharacterController(Vec2(6000, 0)),
    ],
)
@pytest.mark.parametrize("moving_one_senses", [False, True])
@pytest.mark.parametrize("other", [(), RigidBody(), RigidBody(BodyKind.KINEMATIC)])
def test_what_crosses_a_sensor_within_a_step_is_reported(space, mover, moving_one_senses, other):
    line = space.block(140, -20, 141, 20, Collider(sensor=not moving_one_senses), other)
    shot = space.spawn(CircleCollider(2), Collider(sensor=moving_one_senses), mover)
    pair = (shot, line) if moving_one_senses else (line, shot)
    space.run(2)
    (began,) = space.began
    assert ((began.first, began.second), space.physics.touching(shot)) == (pair, [line])
    assert (*began.point, began.normal.x) == approx((140, 0, moving_one_senses * 2 - 1), abs=0.05)
    space.run(2)
    assert (len(space.began), space.ended, space.at(shot)) == (1, [pair], approx((400, 0)))


def test_a_sensor_that_is_passed_by_or_lies_behind_a_wall_is_not_reported(space):
    space.block(50, 40, 60, 50, Collider(sensor=True))
    space.block(160, -50, 162, 50)
    space.block(170, 0, 180, 50, Collider(sensor=True))
    space.spawn(CircleCollider(2), RigidBody(velocity=Vec2(6000, 600)), Collider(friction=9))
    space.run(3)
    assert space.began == []


def test_a_swinging_sensor_reports_what_it_sweeps_over(space):
    blade = BoxCollider(Vec2(100, 1), Vec2(50, 0))
    swing = RigidBody(BodyKind.KINEMATIC, angular_velocity=60)
    sword = space.spawn(blade, Collider(sensor=True), swing)
    fly = space.spawn(CircleCollider(1), Transform(position=Vec2.from_angle(0.5) * 80))
    space.run(2)
    assert space.ended == [(sword, fly)]


@pytest.mark.parametrize("speed", [1000, 3000])
def test_a_ball_goes_round_a_lane_as_fast_as_its_velocity_says(space, speed):
    ring = [Vec2.from_angle(at * math.tau / 64) * 200 for at in range(65)]
    walls = [(a, b, b * 1.1, a * 1.1) for a, b in itertools.pairwise(ring)]
    space.spawn(PolygonCollider.from_points(*walls), Collider(friction=0))
    ball = space.spawn(CircleCollider(6), RigidBody(velocity=Vec2(speed, 0)), Transform(y=-193))
    gone = meant = 0
    for _ in range(60):
        before = Vec2(*space.at(ball))
        space.run()
        gone += before.distance(Vec2(*space.at(ball)))
        meant += space.get(ball, RigidBody).velocity.length() / 60
        assert Vec2(*space.at(ball)).length() == approx(193.5, abs=1.5)
    assert gone == approx(meant, rel=0.05) and gone > speed / 2


def test_a_heavy_block_does_not_press_a_ball_through_a_thin_floor(lab):
    lab.block(-200, -4, 200, 0)
    ball = lab.spawn(CircleCollider(8), RigidBody(), Transform(y=8))
    lab.block(-40, 160, 40, 240, RigidBody(mass=200))
    assert min(lab.run() or lab.at(ball)[1] for _ in range(90)) > 2


def test_a_fast_wall_does_not_pass_through_a_character(lab):
    lab.floor()
    hero = lab.block(144, 0.1, 156, 24.1, CharacterController())
    lab.block(-2, 1, 0, 50, RigidBody(BodyKind.KINEMATIC, Vec2(6000, 0)))
    lab.run(4)
    assert lab.at(hero) == approx((406.1, 12.1), abs=0.01)


def test_a_character_does_not_hold_down_a_fast_body_that_it_stands_on(lab):
    lab.floor()
    crate = lab.block(-12, 0, 12, 24, RigidBody())
    lab.block(-6, 24.1, 6, 48.1, CharacterController())
    lab.run(60)
    lab.get(crate, RigidBody).velocity = Vec2(0, 600)
    lab.run(6)
    assert lab.at(crate)[1] == approx(12 + 60 - 21 * 1000 / 3600, abs=0.3)
