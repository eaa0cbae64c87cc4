"""Kinematic bodies that are moved by their Transforms."""

import pytest
from pytest import approx

from covey import ChildOf, FixedUpdate, Res, Time, Update, Vec2, World
from covey.physics import (
    BodyKind,
    CharacterController,
    CircleCollider,
    Collider,
    PhysicsSet,
    RigidBody,
)
from covey.transform import Transform
from covey.tween import Ease, Tween, TweenPlugin


def loaded_lift(lab, *more):
    lift = lab.block(-200, -8, 200, 8, RigidBody(BodyKind.KINEMATIC), *more)
    crate = lab.block(-8, 8, 8, 24, RigidBody())
    lab.run(60)
    return lift, crate


def offset(lab, crate, lift):
    return tuple(Vec2(*lab.at(crate)) - Vec2(*lab.at(lift)))


@pytest.mark.parametrize("velocity", [Vec2(0, 120), Vec2(60, 0), Vec2(30, -90), Vec2(0, 900)])
@pytest.mark.parametrize("rate", [20, 30, 60, 75, 144])
def test_a_fixed_system_carries_a_crate_at_any_frame_rate(lab, velocity, rate):
    def move(world: World, time: Res[Time]):
        world.get(lift, Transform).position += velocity * time.delta

    lift, crate = loaded_lift(lab)
    lab.app.add_systems(FixedUpdate, move, in_set=PhysicsSet.MOVEMENT)
    for _ in range(2 * rate):
        lab.app.update(1 / rate)
    across, up = offset(lab, crate, lift)
    assert (across, up) == (approx(0, abs=8), approx(16, abs=0.3))
    assert tuple(lab.get(crate, RigidBody).velocity) == approx(tuple(velocity), abs=0.1)
    assert lab.get(lift, RigidBody).velocity == Vec2()


@pytest.mark.parametrize("rate", [20, 30, 60, 75, 144])
@pytest.mark.parametrize("one_way", [False, True])
def test_a_tween_carries_a_crate_without_throwing_it(lab, rate, one_way):
    lab.app.add_plugins(TweenPlugin())
    lift, crate = loaded_lift(lab, Collider(one_way=one_way))
    rise = Tween("Transform.position", to=Vec2(120, 360), seconds=3, ease=Ease.LINEAR)
    lab.world.insert(lift, rise)
    for _ in range(2 * rate):
        lab.app.update(1 / rate)
        across, up = offset(lab, crate, lift)
        assert abs(across) < 8 and 16 - 120 / rate - 2.5 < up < 16.5


def test_a_parent_that_moves_a_lift_carries_the_crate(lab):
    parent = lab.spawn(Transform())
    _, crate = loaded_lift(lab, ChildOf(parent))
    for _ in range(60):
        lab.get(parent, Transform).y += 2
        lab.run()
    assert lab.at(crate) == approx((0, 136), abs=0.3)


def test_a_turned_flipper_throws_a_ball(space):
    flipper = space.block(-100, -3, 100, 3, RigidBody(BodyKind.KINEMATIC))
    ball = space.spawn(CircleCollider(4), RigidBody(), Collider(friction=0), Transform(x=60, y=30))
    space.run()
    for _ in range(4):
        space.get(flipper, Transform).angle += 0.2
        space.run()
    assert space.get(ball, RigidBody).velocity.length() == approx(0.2 * 60 * 67, rel=0.1)


@pytest.mark.parametrize("rate", [30, 60])
def test_a_nudge_lifts_a_crate_and_does_not_fling_it(lab, rate):
    lift, crate = loaded_lift(lab)
    lab.get(lift, Transform).y += 20
    heights = [lab.app.update(1 / rate) or lab.at(crate)[1] for _ in range(20)]
    assert heights == approx([36] * 20, abs=0.5)


def test_a_long_jump_is_a_teleport(lab):
    lift, crate = loaded_lift(lab)
    lab.get(lift, Transform).y += 300
    lab.run(10)
    assert lab.at(crate)[1] < 16 and lab.at(lift) == (0, 300)


def test_a_ride_goes_on_from_any_snapshot_as_it_did(lab):
    def move(world: World, time: Res[Time]):
        world.get(lift, Transform).y += 100 * time.delta

    def play():
        return [lab.app.update(1 / 25) or lab.world.checksum() for _ in range(5)]

    lift, _ = loaded_lift(lab)
    lab.app.add_systems(Update, move)
    for _ in range(4):
        snapshot, first = lab.world.snapshot(), play()
        lab.world.restore(snapshot)
        assert play() == first


def rising(lab, speed):
    lab.app.add_plugins(TweenPlugin())
    lift, crate = loaded_lift(lab, Collider(report_contacts=True))
    hero = lab.block(50, 8.1, 62, 32.1, CharacterController())
    lab.run(5)
    lab.world.insert(lift, Tween("Transform.y", to=9 * speed, seconds=9, ease=Ease.LINEAR))
    return lift, crate, hero


@pytest.mark.parametrize("rate", [20, 30, 45, 75, 144])
def test_a_steady_tween_is_steady_for_its_riders(lab, rate):
    _, _, hero = rising(lab, 200)
    for frame in range(2 * rate):
        lab.app.update(1 / rate)
        if frame == rate:
            lab.ended.clear()
        if frame > rate:
            assert lab.get(hero, CharacterController).ground_velocity.y == approx(200, abs=0.1)
    assert lab.ended == []


def test_a_slow_frame_is_no_teleport(lab):
    lift, crate, _ = rising(lab, 400)
    lab.run(30)
    lab.app.update(0.25)
    lab.run(30)
    assert offset(lab, crate, lift) == approx((0, 16 - 400 / 60), abs=1)


def test_a_teleport_takes_a_character_along_and_gives_it_no_speed(lab):
    lift = lab.block(-50, -8, 50, 0, RigidBody(BodyKind.KINEMATIC))
    hero = lab.block(-6, 0.1, 6, 24.1, CharacterController())
    lab.run(5)
    lab.get(lift, Transform).y += 700
    lab.run()
    assert lab.at(hero) == approx((0, 708.1 + 4), abs=0.01)
    assert lab.get(hero, CharacterController).ground_velocity == Vec2()
