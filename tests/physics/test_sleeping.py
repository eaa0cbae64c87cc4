import random

import pytest
from pytest import approx

from covey import ChildOf, Entity, FixedUpdate, Mut, Query, Vec2, Vec3, With
from covey.physics import (
    BodyKind,
    BoxCollider,
    CharacterController,
    CircleCollider,
    Collider,
    DistanceJoint,
    HingeJoint,
    PhysicsSet,
    PhysicsSettings,
    RigidBody,
)
from covey.scene import load, save
from covey.transform import Transform


def tower(lab, x=0, height=3, *more):
    return [
        lab.block(x - 8, 16 * at, x + 8, 16 * at + 16, RigidBody(), *more) for at in range(height)
    ]


def sleeping(lab, bodies):
    return [lab.get(each, RigidBody).sleeping for each in bodies]


def test_a_tower_falls_asleep_as_one_and_is_still_found(lab):
    lab.floor()
    boxes = tower(lab)
    states = {tuple(lab.run() or sleeping(lab, boxes)) for _ in range(120)}
    assert states == {(False,) * 3, (True,) * 3}
    assert lab.get(boxes[2], RigidBody).velocity == Vec2()
    assert lab.physics.at_point(Vec2(0, 40)) == [boxes[2]]


def write(component, name, value, which=0):
    return lambda lab, things: setattr(lab.get(things[which], component), name, value)


FLOOR = 3
DISTURBANCES = {
    "velocity": write(RigidBody, "velocity", Vec2(0.001, 0)),
    "force": write(RigidBody, "force", Vec2(0.001, 0)),
    "mass": write(RigidBody, "mass", 2),
    "gravity scale": write(RigidBody, "gravity_scale", -1),
    "can_sleep": write(RigidBody, "can_sleep", False),
    "teleport": write(Transform, "x", -500),
    "size": write(BoxCollider, "size", Vec2(8, 8)),
    "floor moved": write(Transform, "y", -90, FLOOR),
    "floor slippery": write(Collider, "friction", 0, FLOOR),
    "floor masked": write(Collider, "mask", 0, FLOOR),
    "floor a sensor": write(Collider, "sensor", True, FLOOR),
    "floor gone": lambda lab, things: lab.world.despawn(things[FLOOR]),
    "base gone": lambda lab, things: lab.world.despawn(things[0]),
    "base static": write(RigidBody, "kind", BodyKind.STATIC),
    "wall": lambda lab, _: lab.block(5, 0, 30, 10),
    "ball": lambda lab, _: lab.spawn(CircleCollider(4), RigidBody(), Transform(x=11, y=4)),
    "rope": lambda lab, things: lab.spawn(DistanceJoint(None, things[0], max_length=1)),
    "part": lambda lab, things: lab.spawn(CircleCollider(2), ChildOf(things[0])),
}


@pytest.mark.parametrize("name", DISTURBANCES)
def test_a_disturbance_wakes_its_island_and_no_other(lab, name):
    things = [*tower(lab), lab.block(-50, -50, 50, 0)]
    lab.block(150, -50, 250, 0)
    others = tower(lab, 200)
    lab.run(120)
    assert sleeping(lab, things[1:3] + others) == [True] * 5
    DISTURBANCES[name](lab, things)
    lab.run()
    assert sleeping(lab, things[1:3] + others) == [False] * 2 + [True] * 3


def test_new_gravity_wakes_all(lab):
    lab.floor()
    (box,) = tower(lab, height=1)
    lab.run(60)
    lab.world.resource(PhysicsSettings).gravity = Vec2(0, 1000)
    lab.run(30)
    assert lab.at(box)[1] > 100


def test_writing_the_same_values_wakes_nothing(lab, mode):
    @mode
    def touch(bodies: Query[tuple[Mut[RigidBody], Mut[Transform]]]):
        for body, place in bodies:
            body.damping = 0.0
            place.z = 1.0 if body.sleeping else 0.0

    lab.app.add_systems(FixedUpdate, touch, in_set=PhysicsSet.MOVEMENT)
    lab.floor()
    boxes = tower(lab)
    lab.run(120)
    assert {lab.run() or lab.get(boxes[0], Transform).z for _ in range(40)} == {1}


def test_a_woken_tower_does_not_sag(lab):
    lab.floor()
    top = tower(lab, height=10)[-1]
    lab.run(400)
    assert sleeping(lab, [top]) == [True]
    height = lab.at(top)[1]
    lab.get(top, RigidBody).can_sleep = False
    assert [lab.run() or lab.at(top)[1] for _ in range(30)] == approx([height] * 30, abs=0.05)


def test_a_slow_drift_goes_on(space):
    body = space.spawn(CircleCollider(4), RigidBody(velocity=Vec2(0.01, 0)))
    space.run(120)
    assert space.at(body)[0] == approx(0.02, rel=1e-3)


def test_a_slow_conveyor_and_a_slow_motor_keep_bodies_awake(lab):
    lab.block(-50, -10, 50, 0, RigidBody(BodyKind.KINEMATIC, Vec2(0.1, 0)))
    (box,) = tower(lab, height=1)
    wheel = lab.spawn(CircleCollider(4), RigidBody(), Transform(y=99))
    lab.spawn(HingeJoint(None, wheel, Vec2(0, 99), motor_speed=0.01, motor_torque=99))
    lab.run(120)
    assert (lab.at(box)[0], lab.angle(wheel)) == approx((0.2, 0.02), rel=0.1)


@pytest.mark.parametrize("change", ["cut", "pull", "lift"])
def test_a_chain_sleeps_and_wakes_as_one(lab, change):
    links = [lab.spawn(RigidBody(BodyKind.KINEMATIC))]
    ropes = []
    for at in (1, 2, 3):
        links.append(lab.spawn(CircleCollider(2), RigidBody(), Transform(y=-50 * at)))
        ropes.append(lab.spawn(DistanceJoint(*links[-2:], max_length=50)))
    lab.run(120)
    assert sleeping(lab, links[1:]) == [True] * 3
    if change == "cut":
        lab.world.despawn(ropes[0])
    else:
        lab.get(links[-1 if change == "pull" else 0], RigidBody).velocity = Vec2(0, 5)
    lab.run()
    assert sleeping(lab, links[1:]) == [False] * 3


def test_a_character_pushes_a_sleeping_crate_at_once(lab):
    lab.floor()
    (crate,) = tower(lab, height=1)
    hero = lab.block(-20.1, 0.1, -8.1, 24.1, CharacterController())
    lab.run(90)
    assert sleeping(lab, [crate]) == [True]
    lab.get(hero, CharacterController).velocity = Vec2(40, 0)
    lab.run()
    assert lab.get(crate, RigidBody).velocity.x == approx(40)


def test_contacts_last_through_sleep_and_end_with_their_colliders(lab):
    floor = lab.floor(Collider(report_contacts=True))
    box = lab.block(-8, -0.1, 8, 15.9, RigidBody())
    zone = lab.block(-20, 0, 20, 20, Collider(sensor=True))
    lab.run(90)
    assert (sleeping(lab, [box]), lab.physics.touching(box)) == ([True], [floor, zone])
    blast = lab.block(-9, 0, 9, 9, Collider(sensor=True))
    lab.run(90)
    lab.world.despawn(zone)
    lab.run(90)
    assert (sleeping(lab, [box]), lab.ended) == ([True], [(zone, box)])
    assert [each.first for each in lab.began] == [floor, zone, blast]
    lab.world.despawn(box)
    lab.run()
    assert lab.ended[1:] == [(floor, box), (blast, box)]


def test_a_moving_sensor_reports_a_sleeper_and_lets_it_sleep(lab):
    lab.floor(Collider(mask=1))
    (box,) = tower(lab, height=1)
    lab.run(60)
    moving = RigidBody(BodyKind.KINEMATIC, Vec2(60, 0))
    scanner = lab.block(-30, 2, -20, 9, Collider(sensor=True, layers=2), moving)
    assert all(lab.run() or sleeping(lab, [box])[0] for _ in range(60))
    assert lab.ended == [(scanner, box)]


def edit_at_random(lab, chance):
    world = lab.world
    entity = chance.choice(sorted(world.query(Entity, where=With[Collider]))[1:])
    place, body = lab.get(entity, Transform), world.try_get(entity, RigidBody) or RigidBody()
    near = Transform(x=place.x + chance.uniform(-9, 9), y=chance.uniform(0, 60))
    edits = [
        lambda: world.despawn(entity),
        lambda: setattr(place, "x", place.x + chance.choice([1, 5, 100])),
        lambda: setattr(place, "scale", Vec3(chance.choice([0, 1, -1]), 1, 1)),
        lambda: setattr(body, "mass", 2),
        lambda: setattr(body, "kind", BodyKind(chance.randrange(3))),
        lambda: setattr(lab.get(entity, Collider), "sensor", chance.random() < 0.5),
        lambda: lab.spawn(CircleCollider(6), Collider(sensor=chance.random() < 0.5), near),
        lambda: lab.spawn(BoxCollider(Vec2(9, 9)), RigidBody(bullet=True), near),
        lambda: (
            lab.spawn(DistanceJoint(None, entity, place.position + Vec2(0, 20), max_length=19))
            if world.has(entity, RigidBody)
            else None
        ),
    ]
    chance.choice(edits)()


@pytest.mark.parametrize("seed", range(3))
def test_sleepers_that_are_edited_go_on_from_any_snapshot_or_save(new_lab, tmp_path, seed):
    def play(lab, frame):
        lab.began.clear()
        lab.ended.clear()
        lab.app.update(1 / 50)
        if (chance := random.Random(1000 * seed + frame)).random() < 0.15:
            edit_at_random(lab, chance)
        return lab.world.checksum(), [each.second for each in lab.began], lab.ended[:]

    lab, other = new_lab(), new_lab()
    lab.floor(Collider(report_contacts=True))
    for x in range(0, 1500, 100):
        tower(lab, x)
    snapshots, original = [], []
    for frame in range(300):
        snapshots.append(lab.world.snapshot())
        if frame == 200:
            save(lab.world, tmp_path / "game.covey")
            assert {True, False} == {each.sleeping for each in lab.world.query(RigidBody)}
        original.append(play(lab, frame))
    for start in range(290, 0, -10):
        lab.world.restore(snapshots[start])
        assert [play(lab, frame) for frame in range(start, start + 10)] == original[start:][:10]
    load(other.world, tmp_path / "game.covey", replace=True)
    assert [play(other, frame) for frame in range(200, 300)] == original[200:]
