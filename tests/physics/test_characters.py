import math
import random

import pytest
from pytest import approx

from covey import Quat, Vec2
from covey.physics import (
    BodyKind,
    BoxCollider,
    CapsuleCollider,
    CharacterController,
    Collider,
    PolygonCollider,
    RigidBody,
)
from covey.transform import Transform


class Hero:
    """It is 12 by 24, with its origin at its feet."""

    def __init__(self, lab, shape, x, y):
        self.lab = lab
        collider = shape(Vec2(12, 24), Vec2(0, 12))
        self.entity = lab.spawn(collider, CharacterController(), Transform(x=x, y=y))
        lab.run(30)

    @property
    def state(self):
        return self.lab.get(self.entity, CharacterController)

    @property
    def at(self):
        return self.lab.at(self.entity)

    def walk(self, speed, steps):
        """Returns whether it was on the ground all the way."""
        grounded = True
        for _ in range(steps):
            self.state.velocity = Vec2(speed, self.state.velocity.y)
            self.lab.run()
            grounded &= self.state.on_ground
        return grounded

    def jump(self, speed):
        self.state.velocity = Vec2(0, speed)


@pytest.fixture(params=[BoxCollider, CapsuleCollider])
def new_hero(lab, request):
    return lambda x=0, y=1: Hero(lab, request.param, x, y)


def hill(lab, degrees, *more):
    height = 100 * math.tan(math.radians(degrees))
    corners = [(50, 0), (150, height), (200, height), (300, 0)]
    lab.spawn(PolygonCollider.from_points(corners), *more)
    return height


def test_it_lands_and_runs_over_seams_at_full_speed(lab, new_hero):
    for left in range(-32, 400, 16):
        lab.block(left + 50_000, -16, left + 50_016, 0)
    hero = new_hero(50_000, 60)
    hero.state.step_height = 0
    assert hero.walk(150, 120)
    assert hero.at == approx((50_300, 0.1), abs=0.02)


def test_a_wall_stops_it_and_it_slides_up_and_down_that(lab, new_hero):
    lab.floor()
    for bottom in range(0, 160, 16):
        lab.block(50, bottom, 51, bottom + 16)
    hero = new_hero()
    hero.walk(6000, 2)
    assert hero.at == approx((43.9, 0.1), abs=0.01)
    assert (hero.state.on_wall, hero.state.wall_normal.x, hero.state.velocity.x) == (True, -1, 0)
    hero.jump(400)
    hero.walk(100, 24)
    assert hero.at == approx((43.9, 400**2 / 2000 - 400 / 120 + 0.1), abs=0.05)
    assert (hero.state.ground, hero.state.air_time) == (None, approx(0.4))
    hero.walk(100, 30)
    assert (hero.state.on_ground, hero.state.air_time) == (True, 0)


def test_a_ceiling_ends_a_jump(lab, new_hero):
    lab.floor()
    lab.block(-50, 30, 50, 40)
    hero = new_hero()
    hero.jump(600)
    lab.run()
    assert (hero.state.on_ceiling, hero.state.velocity.y) == (True, 0)
    assert hero.at == approx((0, 5.9), abs=0.01)


@pytest.mark.parametrize("degrees", [15, 45, 49])
@pytest.mark.parametrize("speed", [60, 420])
@pytest.mark.parametrize("one_way", [False, True])
def test_it_keeps_to_the_ground_over_a_hill(lab, new_hero, degrees, speed, one_way):
    lab.floor()
    height = hill(lab, degrees, Collider(one_way=one_way))
    hero = new_hero()
    assert hero.walk(speed, 175 * 60 // speed)
    assert hero.at == approx((175, height + 0.1), abs=0.3)
    assert hero.walk(speed, 175 * 60 // speed)
    assert hero.at == approx((350, 0.1), abs=0.3)


def test_it_stands_still_on_a_slope(lab, new_hero):
    hill(lab, 40)
    hero = new_hero(100, 60)
    before = hero.at
    assert hero.walk(0, 200)
    assert hero.at == approx((100, before[1]), abs=1e-4)
    assert hero.state.ground_normal.y == approx(math.cos(math.radians(40)))


def test_it_cannot_climb_a_steep_slope_and_slides_down_it(lab, new_hero):
    lab.floor()
    hill(lab, 60)
    hero = new_hero()
    assert hero.walk(100, 90)
    assert hero.at[1] == approx(0.1, abs=0.1)
    lab.world.insert(hero.entity, Transform(x=100, y=110))
    hero.walk(0, 90)
    assert hero.at[0] < 50
    assert hero.state.on_ground


def test_it_can_stand_in_a_steep_notch(lab, new_hero):
    lab.spawn(PolygonCollider.from_points([(-30, 90), (0, 0), (30, 90), (30, -9), (-30, -9)]))
    hero = new_hero(3, 50)
    assert hero.walk(0, 10)


@pytest.mark.parametrize("speed", [15, 60, 300])
@pytest.mark.parametrize(("height", "passes"), [(2, True), (4, True), (4.5, False), (7, False)])
def test_it_walks_up_and_down_low_steps_only(lab, new_hero, speed, height, passes):
    lab.floor()
    lab.block(10, 0, 25, height)
    hero = new_hero()
    assert hero.walk(speed, 40 * 60 // speed)
    assert hero.at[0] == (approx(40, abs=1) if passes else approx(4, abs=0.3))
    assert hero.at[1] == approx(0.1, abs=0.06)


def test_it_walks_off_a_ledge_without_snapping_down(lab, new_hero):
    lab.floor()
    lab.block(-20, 0, 20, 16)
    hero = new_hero(0, 17)
    assert not hero.walk(300, 8)
    assert hero.at[1] > 8


def test_it_jumps_up_through_one_way_platforms_and_drops_through_one(lab, new_hero):
    lab.floor()
    shelves = [[(-50, y - 4), (50, y - 4), (50, y), (-50, y)] for y in (30, 46)]
    lab.spawn(PolygonCollider.from_points(*shelves), Collider(one_way=True))
    hero = new_hero()
    hero.jump(400)
    heights = []
    for _ in range(4):
        lab.run(60)
        heights.append(hero.at[1])
        hero.state.drop_through = True
    assert heights == approx([46.1, 30.1, 0.1, 0.1], abs=0.01)


@pytest.mark.parametrize("velocity", [Vec2(90, 0), Vec2(-40, 300), Vec2(40, -600)])
@pytest.mark.parametrize("one_way", [False, True])
@pytest.mark.parametrize("by_velocity", [False, True])
def test_a_platform_carries_it(lab, new_hero, velocity, one_way, by_velocity):
    platform = lab.block(-30, -8, 30, 0, RigidBody(BodyKind.KINEMATIC), Collider(one_way=one_way))
    hero = new_hero()
    for _ in range(60):
        if by_velocity:
            lab.get(platform, RigidBody).velocity = velocity
        else:
            lab.get(platform, Transform).x += velocity.x / 60
            lab.get(platform, Transform).y += velocity.y / 60
        assert hero.walk(10, 1)
    assert hero.at == approx((velocity.x + 10, velocity.y + 0.1), abs=0.02)
    assert tuple(hero.state.ground_velocity) == approx(tuple(velocity), abs=0.01)


def test_a_fast_one_way_lift_catches_it(lab, new_hero):
    lift = RigidBody(BodyKind.KINEMATIC, Vec2(0, 700))
    platform = lab.block(-30, -308, 30, -300, lift, Collider(one_way=True))
    assert new_hero().state.ground == platform


def test_a_moving_wall_pushes_it(lab, new_hero):
    lab.floor()
    lab.block(-50, 0, -40, 50, RigidBody(BodyKind.KINEMATIC, Vec2(60, 0)))
    hero = new_hero()
    lab.run(60)
    assert hero.at == approx((56.1, 0.1), abs=0.02)


# It reaches the crate after 14 steps. In each of the rest, friction takes 10 off the crate's 60.
@pytest.mark.parametrize(("mass", "reached"), [(1, 14 + 106 * 50 / 60), (50, 14)])
def test_it_pushes_what_is_light_enough(lab, new_hero, mass, reached):
    lab.floor()
    crate = lab.block(20, 0, 44, 24, RigidBody(mass=mass))
    hero = new_hero()
    assert hero.walk(60, 120)
    assert hero.at[0] == approx(reached, abs=0.5)
    assert lab.at(crate) == approx((hero.at[0] + 18, 12), abs=0.5)


def test_it_cannot_push_a_crate_into_a_wall_and_can_stand_on_it(lab, new_hero):
    lab.floor()
    lab.block(60, 0, 70, 90)
    crate = lab.block(20, 0, 44, 24, RigidBody())
    hero = new_hero()
    hero.walk(100, 90)
    hero.jump(300)
    hero.walk(100, 90)
    assert (hero.state.ground, *lab.at(crate)) == approx((crate, 48, 12), abs=0.5)


def test_it_reports_ground_sensors_and_other_characters(lab, new_hero):
    floor, coin = lab.floor(), lab.block(20, 5, 25, 10, Collider(sensor=True))
    hero, enemy = new_hero(), new_hero(60)
    hero.walk(100, 60)
    pairs = [(coin, hero.entity), (hero.entity, enemy.entity)]
    began = [(each.first, each.second) for each in lab.began]
    assert began == [(hero.entity, floor), (enemy.entity, floor), *pairs]
    assert (lab.ended, lab.began[-1].normal.x) == (pairs, approx(1))
    assert hero.at[0] == approx(100, abs=0.01)


def test_random_play_never_leaves_it_inside_anything(lab, new_hero):
    chance = random.Random(2)
    lab.floor()
    lab.block(-210, 0, -200, 900)
    lab.block(200, 0, 210, 900)
    for _ in range(25):
        turn = Quat.from_rotation_z(chance.uniform(0, 3))
        place = Transform(x=chance.uniform(-200, 200), y=chance.uniform(0, 200), rotation=turn)
        lab.spawn(BoxCollider(Vec2(chance.uniform(2, 70), chance.uniform(2, 30))), place)
    hero = new_hero(0, 260)
    shape = lab.world.try_get(hero.entity, BoxCollider) or lab.get(hero.entity, CapsuleCollider)
    for _ in range(150):
        speed = chance.uniform(-500, 500)
        if hero.state.on_ground and chance.random() < 0.5:
            hero.jump(chance.uniform(100, 600))
        for _ in range(10):
            hero.walk(speed, 1)
            assert lab.physics.overlapping(shape, Vec2(*hero.at), exclude=hero.entity) == []


def test_still_ground_far_from_the_origin_carries_it_by_exactly_nothing(lab, new_hero):
    lab.block(-30_000.3, -20, 29_000, 0.3)
    heroes = [new_hero(20_000 + 17.7 * at) for at in range(4)]
    assert [each.state.ground_velocity for each in heroes] == [Vec2()] * 4


def test_a_crusher_does_not_press_it_through_a_thin_floor(lab, new_hero):
    lab.block(-200, -4, 200, 0)
    hero = new_hero()
    lab.block(-90, 30, 90, 70, RigidBody(BodyKind.KINEMATIC, Vec2(0, -60)))
    assert min(lab.run() or hero.at[1] for _ in range(120)) > 0


def test_a_pusher_does_not_press_it_through_a_thin_wall(lab, new_hero):
    lab.floor()
    lab.block(30, 0, 34, 500)
    hero = new_hero()
    lab.block(-60, 0, -20, 200, RigidBody(BodyKind.KINEMATIC, Vec2(60, 0)))
    assert max(lab.run() or hero.at[0] for _ in range(120)) < 24


@pytest.mark.parametrize("speed", [-300, -60, 60])
def test_it_drops_through_a_moving_lift(lab, new_hero, speed):
    lift = lab.block(-30, -4, 30, 0, RigidBody(BodyKind.KINEMATIC), Collider(one_way=True))
    hero = new_hero()
    lab.get(lift, RigidBody).velocity = Vec2(0, speed)
    lab.run(5)
    hero.state.drop_through = True
    lab.run(30)
    assert hero.at[1] < lab.at(lift)[1] - 50


def test_a_platform_does_not_carry_it_once_it_has_been_teleported(lab, new_hero):
    lab.block(-30, -8, 30, 0, RigidBody(BodyKind.KINEMATIC, Vec2(6, 0)))
    hero = new_hero()
    lab.get(hero.entity, Transform).x = 3000
    lab.run()
    assert hero.at[0] == 3000
