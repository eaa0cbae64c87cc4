import math
import random

import pytest
from pytest import approx

from covey import Quat, Vec2
from covey.physics import BoxCollider, CapsuleCollider, CircleCollider, Collider, PolygonCollider
from covey.transform import Transform


def test_rays_give_the_nearest_first_and_can_be_filtered(space):
    far = space.spawn(CircleCollider(5), Transform(x=100, y=-3), Collider(layers=2))
    near = space.block(40, -10, 60, 10)
    zone = space.block(10, -10, 20, 10, Collider(sensor=True))
    space.block(-5, -5, 5, 5)
    space.run()
    ray = Vec2(), Vec2(200, 0)
    hits = space.physics.raycast_all(*ray)
    assert [(hit.entity, hit.distance) for hit in hits] == [(near, 40), (far, approx(96))]
    assert (*hits[1].point, *hits[1].normal) == approx((96, 0, -0.8, 0.6), abs=1e-5)
    assert space.physics.raycast(*ray, mask=2).entity == far
    assert space.physics.raycast(*ray, exclude=near).entity == far
    assert space.physics.raycast(*ray, sensors=True).entity == zone
    assert space.physics.raycast(Vec2(), Vec2(39, 0)) is None
    assert space.physics.raycast(Vec2(30, 0), Vec2(30, 0)) is None


def test_a_ray_down_a_seam_hits_both_sides(space):
    sides = [space.block(0, -9, 9, 0), space.block(-9, -9, 0, 0)]
    space.run()
    hits = space.physics.raycast_all(Vec2(0, 20), Vec2(0, -20))
    assert [(hit.entity, hit.distance, hit.normal.y) for hit in hits] == [(e, 20, 1) for e in sides]


@pytest.mark.parametrize(
    ("shape", "angle", "distance"),
    [
        (CircleCollider(5), 0, 85),
        (BoxCollider(Vec2(8, 30)), 0, 86),
        (CapsuleCollider(Vec2(8, 30)), 0, 86),
        (CapsuleCollider(Vec2(8, 30)), math.pi / 2, 75),
    ],
)
def test_a_shape_is_cast_onto_a_corner(space, shape, angle, distance):
    turned = Transform(x=100, rotation=Quat.from_rotation_z(math.pi / 4))
    diamond = space.spawn(BoxCollider(Vec2(1, 1) * 200**0.5), turned)
    space.run()
    hit = space.physics.cast_shape(shape, Vec2(), Vec2(200, 0), angle=angle)
    assert (hit.entity, hit.distance, *hit.point) == approx((diamond, distance, 90, 0), abs=1e-3)


def test_overlaps_are_of_shapes_and_not_of_their_bounds(space):
    discs = [space.spawn(CircleCollider(10), Transform(x=x)) for x in (30, 0)]
    space.run()
    assert space.physics.overlapping(BoxCollider(Vec2(12, 2)), Vec2(15, 0)) == discs
    assert space.physics.overlapping(BoxCollider(Vec2(12, 2)), Vec2(15, 9)) == []
    assert space.physics.at_point(Vec2(0, 0)) == discs[1:]
    assert space.physics.at_point(Vec2(8, 8)) == []


def is_inside(x, y, corners):
    edges = zip(corners, corners[1:] + corners[:1], strict=True)
    crossings = [a + (y - b) * (c - a) / (d - b) for (a, b), (c, d) in edges if (b > y) != (d > y)]
    return sum(each > x for each in crossings) % 2 == 1


def stairs(chance):
    corners = [(60, -50), (-60, -50)]
    for x in range(-60, 60, 10):
        height = chance.randrange(-40, 50, 20)
        corners += [(x, height), (x + 10, height)]
    return corners


def star(chance):
    return [tuple(Vec2.from_angle(at * math.tau / 17) * chance.uniform(5, 60)) for at in range(17)]


def ring(_):
    outer = [(-50, -50), (50, -50), (50, 50), (-50, 50), (-50, -50)]
    return [*outer, (-20, -20), (-20, 20), (20, 20), (20, -20), (-20, -20)]


@pytest.mark.parametrize("outline", [stairs, star, ring])
def test_the_parts_of_a_concave_polygon_cover_just_it(space, outline):
    chance = random.Random(1)
    entity = space.spawn()
    for turn in range(20):
        corners = outline(chance)[:: 1 if turn % 2 else -1]
        space.world.insert(entity, PolygonCollider.from_points(corners))
        space.run()
        for _ in range(100):
            x, y = chance.uniform(-65, 65), chance.uniform(-65, 65)
            assert bool(space.physics.at_point(Vec2(x, y))) == is_inside(x, y, corners)


def test_bad_arguments_are_refused(space):
    with pytest.raises(ValueError, match="nan"):
        space.physics.raycast(Vec2(), Vec2(math.nan, 0))
    with pytest.raises(ValueError, match="radius is 0"):
        space.physics.overlapping(CircleCollider(0), Vec2())
    with pytest.raises(TypeError, match="takes a shape"):
        space.physics.overlapping(Collider(), Vec2())
