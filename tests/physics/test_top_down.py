import math
import random

import pytest
from pytest import approx

from covey import Vec2
from covey.physics import BodyKind, BoxCollider, CharacterController, CircleCollider, RigidBody
from covey.transform import Transform

WAYS = [0, math.pi / 2, math.pi, -math.pi / 2, 1]


def walk(lab, hero, velocity, steps):
    for _ in range(steps):
        lab.get(hero, CharacterController).velocity = velocity
        lab.run()
    return lab.get(hero, CharacterController)


def wall(lab, middle, angle, *more):
    return lab.spawn(BoxCollider(Vec2(10, 900)), Transform(position=middle, angle=angle), *more)


@pytest.fixture
def hero(lab):
    return lab.spawn(CircleCollider(6), CharacterController(top_down=True))


@pytest.mark.parametrize("way", WAYS)
def test_it_slides_along_a_slanted_wall_alike_in_every_direction(lab, hero, way):
    wall(lab, Vec2(40, 0).rotate(way), way + math.pi / 4)
    state = walk(lab, hero, Vec2(100, 0).rotate(way), 120)
    free = 40 - 11.1 * math.sqrt(2)
    slid = (200 - free) / 2
    assert tuple(Vec2(*lab.at(hero)).rotate(-way)) == approx((free + slid, -slid), abs=0.1)
    assert tuple(state.velocity.rotate(-way)) == approx((50, -50), abs=0.01)
    assert (state.on_wall, state.on_ground, state.on_ceiling) == (True, False, False)


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("slant", [0.2, math.pi / 4, 1.3])
def test_it_comes_to_rest_in_a_corner(lab, hero, way, slant):
    for side in (1, -1):
        wall(lab, Vec2(90, 0).rotate(way), way + side * slant)
    lab.get(hero, Transform).position = Vec2(0, 2).rotate(way)
    walk(lab, hero, Vec2(200, 0).rotate(way), 60)
    before = lab.at(hero)
    state = walk(lab, hero, Vec2(200, 0).rotate(way), 1)
    assert (*lab.at(hero), *state.velocity) == approx((*before, 0, 0), abs=1e-3)


@pytest.mark.parametrize("way", WAYS)
def test_it_pushes_a_crate_in_every_direction(space, way):
    hero = space.spawn(CircleCollider(6), CharacterController(top_down=True))
    place = Transform(position=Vec2(30, 0).rotate(way), angle=way)
    crate = space.spawn(BoxCollider(Vec2(16, 16)), RigidBody(damping=5), place)
    walk(space, hero, Vec2(60, 0).rotate(way), 120)
    x, y = Vec2(*space.at(crate)).rotate(-way)
    assert x > 115 and y == approx(0, abs=0.1)


def test_a_moving_wall_below_pushes_it_and_does_not_carry_it(lab, hero):
    lab.block(-200, -30, 200, -10, RigidBody(BodyKind.KINEMATIC, Vec2(50, 60)))
    lab.run(60)
    assert lab.at(hero) == approx((0, 56.1), abs=0.01)


def test_random_play_never_leaves_it_inside_anything(lab, hero):
    chance = random.Random(4)
    for _ in range(40):
        place = Vec2.from_angle(chance.uniform(0, 7)) * chance.uniform(50, 150)
        size = Vec2(chance.uniform(2, 70), chance.uniform(2, 30))
        lab.spawn(BoxCollider(size), Transform(position=place, angle=chance.uniform(0, 3)))
    for _ in range(60):
        velocity = Vec2.from_angle(chance.uniform(0, 7)) * 900 - Vec2(*lab.at(hero)) * 5
        for _ in range(10):
            walk(lab, hero, velocity, 1)
            assert lab.physics.overlapping(CircleCollider(6), Vec2(*lab.at(hero))) == [hero]
