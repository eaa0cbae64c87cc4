import math

import pytest
from pytest import approx

from covey import Vec2
from covey.physics import (
    BodyKind,
    CircleCollider,
    DistanceJoint,
    HingeJoint,
    RigidBody,
    SliderJoint,
    SpringJoint,
    WeldJoint,
)
from covey.physics.library import lib
from covey.transform import Transform


def bob(lab, x=0, y=0, **options):
    return lab.spawn(CircleCollider(5), RigidBody(**options), Transform(x=x, y=y))


def test_a_pendulum_has_its_period(lab):
    body = bob(lab, 10, -math.sqrt(100**2 - 10**2))
    lab.spawn(HingeJoint(None, body, second_anchor=-Vec2(*lab.at(body))))
    lab.run(round(60 * math.pi * math.sqrt(100 / 1000)))
    assert lab.at(body)[0] == approx(-10, abs=0.2)


def test_a_motor_turns_the_second_body_up_to_the_limit(space):
    body = bob(space)
    space.spawn(HingeJoint(None, body, min_angle=0, max_angle=1, motor_speed=2, motor_torque=1e4))
    space.run(15)
    assert space.angle(body) == approx(0.5, abs=0.01)
    space.run(90)
    assert space.angle(body) == approx(1, abs=0.02)


def test_a_weld_holds_through_many_turns(space):
    hub = bob(space, kind=BodyKind.KINEMATIC, angular_velocity=3)
    arm = bob(space, 20)
    space.spawn(WeldJoint(hub, arm, Vec2(20, 0), angle=0.5))
    space.run(60)
    for _ in range(300):
        space.run()
        assert math.remainder(space.angle(arm) - space.angle(hub), math.tau) == approx(
            0.5, abs=0.01
        )
        assert tuple(Vec2(20, 0).rotate(space.angle(hub))) == approx(space.at(arm), abs=0.5)


def test_a_slider_runs_to_the_end_of_its_rail(lab):
    body = bob(lab)
    lab.spawn(SliderJoint(None, body, travel=Vec2(40, -30)))
    lab.run(120)
    assert lab.at(body) == approx((40, -30), abs=0.1)


@pytest.mark.parametrize(("shortest", "height"), [(0, -50), (50, 50)])
def test_a_rope_goes_slack_and_a_rod_does_not(lab, shortest, height):
    body = bob(lab, 0, 50)
    lab.spawn(DistanceJoint(None, body, min_length=shortest, max_length=50))
    lab.run(120)
    assert lab.at(body) == approx((0, height), abs=0.1)


def test_a_spring_stretches_by_the_weight_and_follows_edits(lab):
    body = bob(lab, 0, -50, mass=2)
    joint = lab.spawn(SpringJoint(None, body, length=50, stiffness=100, damping=15))
    lab.run(180)
    assert lab.at(body)[1] == approx(-70, abs=3)
    lab.get(joint, SpringJoint).length = 80
    lab.run(180)
    assert lab.at(body)[1] == approx(-100, abs=3)


@pytest.mark.parametrize(("strength", "breaks"), [(1900, True), (2100, False)])
def test_too_much_weight_breaks_a_joint(lab, strength, breaks):
    body = bob(lab, mass=2)
    lab.world.insert(body, HingeJoint(None, body, break_force=strength))
    lab.run(30)
    assert (lab.broke, lab.world.has(body, HingeJoint)) == ([body] * breaks, not breaks)
    assert (lab.at(body)[1] < -50) == breaks


def test_a_joint_breaks_when_a_body_goes(lab):
    hook, body = lab.spawn(CircleCollider(5)), bob(lab)
    joint = lab.spawn(WeldJoint(hook, body))
    lab.run(10)
    assert lab.at(body) == approx((0, 0), abs=1e-3)
    lab.world.despawn(hook)
    lab.run(30)
    assert (lab.broke, lab.world.has(joint, WeldJoint)) == ([joint], False)
    assert lab.at(body)[1] < -100


def test_a_joint_waits_while_nothing_can_give(space):
    a, b = bob(space, kind=BodyKind.KINEMATIC), bob(space, 30, kind=BodyKind.STATIC)
    space.spawn(WeldJoint(a, b, angle=1))
    space.run(5)
    assert space.at(b) == (30, 0)
    space.world.insert(b, RigidBody(fixed_rotation=True))
    space.run(90)
    assert (*space.at(b), space.angle(b)) == approx((0, 0, 0), abs=0.01)


def test_each_impulse_is_where_the_library_has_it(lab):
    kinds = set()
    for joint in (
        HingeJoint(min_angle=0.1, max_angle=0.2, motor_speed=-1, motor_torque=10),
        SliderJoint(angle=1),
        DistanceJoint(max_length=1),
        DistanceJoint(min_length=1, max_length=1),
        SpringJoint(),
    ):
        joint.second = bob(lab, 7, -9, gravity_scale=3)
        lab.spawn(joint)
    lab.run(2)
    for held in lab.physics._mirror.linkage.joints.values():
        for recipe, constraint, impulse in held.parts:
            if expected := abs(lib.cpConstraintGetImpulse(constraint)):
                assert math.hypot(*impulse) == approx(expected)
                kinds.add(recipe.kind)
    assert len(kinds) == 8
