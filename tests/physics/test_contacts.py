from pytest import approx

from covey import ChildOf, Vec2
from covey.physics import CircleCollider, Collider, PolygonCollider, RigidBody
from covey.transform import Transform


def test_a_hit_reports_its_point_normal_and_impulse(space):
    wall = space.block(50, -50, 70, 50)
    settings = Collider(restitution=1, report_contacts=True)
    moving = RigidBody(velocity=Vec2(60, 0), mass=2)
    ball = space.spawn(CircleCollider(10), settings, moving, Transform(x=0.5, y=7))
    space.run(60)
    (hit,) = space.began
    assert (hit.first, hit.second, hit.impulse) == (ball, wall, approx(2 * 120))
    assert (*hit.point, *hit.normal) == approx((50.25, 7, 1, 0))
    assert space.ended == [(ball, wall)]


def test_nothing_is_reported_unasked(lab):
    lab.floor()
    lab.spawn(CircleCollider(10), RigidBody(), Transform(y=12))
    lab.run(30)
    assert lab.began == []


def test_a_sensor_reports_and_stops_nothing(space):
    ball = space.spawn(CircleCollider(5), RigidBody(velocity=Vec2(60, 0)))
    halves = [[(x, -9), (x + 10, -9), (x + 10, 9), (x, 9)] for x in (20, 30)]
    zone = space.spawn(PolygonCollider.from_points(*halves), Collider(sensor=True))
    space.run(30)
    assert (space.physics.touching(ball), space.physics.touching(zone)) == ([zone], [ball])
    space.run(30)
    assert [(each.first, each.second, each.impulse) for each in space.began] == [(zone, ball, 0)]
    assert (space.ended, space.physics.touching(ball)) == ([(zone, ball)], [])
    assert space.at(ball) == approx((60, 0))


def test_a_resting_contact_lasts_through_an_edit_and_ends_with_a_despawn(lab):
    floor = lab.floor(Collider(report_contacts=True))
    body = lab.spawn(RigidBody(), Transform(y=10))
    part = lab.spawn(CircleCollider(10), ChildOf(body))
    lab.run(30)
    lab.get(part, Collider).friction = 0.1
    lab.run(30)
    assert ([(each.first, each.second) for each in lab.began], lab.ended) == ([(floor, part)], [])
    lab.world.despawn(body)
    lab.run()
    assert lab.ended == [(floor, part)]


def test_the_parts_of_a_collider_take_its_settings_and_its_name(space):
    zone = space.spawn(Collider(sensor=True))
    for left in (20, 40):
        space.block(left, -9, left + 20, 9, Collider(part_of_parent=True), ChildOf(zone))
    ball = space.spawn(CircleCollider(5), RigidBody(velocity=Vec2(60, 0)))
    space.run(90)
    assert (len(space.began), space.ended) == (1, [(zone, ball)])
    assert space.physics.at_point(Vec2(40, 0), sensors=True) == [zone]
    space.get(zone, Collider).sensor = False
    space.run()
    assert space.physics.raycast(Vec2(), Vec2(50, 0)).entity == zone
