from math import inf, nan

import pytest
from pytest import approx

from covey import ChildOf, Name, Quat, Vec2, Vec3
from covey.physics import (
    BoxCollider,
    CapsuleCollider,
    CharacterController,
    CircleCollider,
    Collider,
    DistanceJoint,
    HingeJoint,
    PhysicsError,
    PhysicsSettings,
    PolygonCollider,
    RigidBody,
    SliderJoint,
    SpringJoint,
)
from covey.transform import Transform

polygon = PolygonCollider.from_points


@pytest.mark.parametrize("is_running", [False, True])
@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (CircleCollider(0), "radius is 0"),
        (CircleCollider(nan), "radius is nan"),
        (CircleCollider(5, Vec2(inf, 0)), "offset"),
        (BoxCollider(Vec2(5, -1)), "BoxCollider.size"),
        (CapsuleCollider(Vec2(inf, 1)), "CapsuleCollider.size"),
        (polygon([]), "no area"),
        (polygon([(0, 0), (1, 1), (2, 2)]), r"polygons\[0\] has no area"),
        (polygon([(0, 0), (1, 0), (0, nan)]), "nan"),
        (polygon([(0, 0), (9, 9), (9, 0), (0, 5)]), "crosses itself"),
        (polygon([tuple(Vec2.from_angle(at * 2.513) * 9) for at in range(5)]), "crosses itself"),
        (polygon([(0, 0), (9, 0), (0, 9)] * 2), "overlaps itself"),
        (PolygonCollider((Vec2(0, 0), Vec2(1, 0), Vec2(0, 1))), "from_points"),
        (Collider(friction=-1), "friction -1"),
        (Collider(restitution=nan), "restitution nan"),
        (Transform(x=nan), "position"),
        (Transform(y=-inf), "position"),
        (Transform(rotation=Quat(0, 0, 0, 0)), "rotation"),
        (Transform(scale=Vec3(1, nan, 1)), "scaled by"),
        (RigidBody(mass=0), "mass"),
        (RigidBody(mass=-1), "mass"),
        (RigidBody(mass=inf), "mass"),
        (RigidBody(velocity=Vec2(nan, 0)), "velocity"),
        (RigidBody(angular_velocity=inf), "velocity"),
        (RigidBody(force=Vec2(0, inf)), "force"),
        (RigidBody(damping=-60), "damping"),
        (RigidBody(gravity_scale=nan), "gravity_scale"),
        (CharacterController(), "Remove one"),
    ],
)
def test_a_bad_value_is_named_once_and_can_be_mended(lab, bad, cause, is_running):
    good = CircleCollider(5), Collider(), RigidBody(), Transform(y=5)
    lab.floor()
    entity = lab.spawn(Name("crate"), good)
    other = lab.spawn(CircleCollider(5), RigidBody(), Transform(x=100, y=8))
    lab.run(5 * is_running)
    lab.world.insert(entity, bad)
    with pytest.raises(PhysicsError, match=rf"Entity\(2\) \('crate'\).*{cause}") as caught:
        lab.run()
    assert caught.value.entity == entity
    lab.run(25)
    assert lab.at(other) == approx((100, 5), abs=0.5)
    lab.world.remove(entity, type(bad))
    lab.world.insert(entity, good[:3], Transform(y=8))
    lab.run(25)
    assert lab.at(entity) == approx((0, 5), abs=0.5)


@pytest.mark.parametrize(
    "bad", [CharacterController(Vec2(nan, 0)), CharacterController(max_slope=45)]
)
def test_a_bad_character_waits(lab, bad):
    entity = lab.spawn(CircleCollider(5), bad)
    with pytest.raises(PhysicsError, match=r"Entity\(1\).*(velocity|radians)"):
        lab.run()
    lab.run(3)
    assert lab.at(entity) == (0, 0)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda body, _: HingeJoint(body, body), "twice"),
        (lambda body, _: HingeJoint(), "no body"),
        (lambda body, plain: HingeJoint(body, plain), "is no body"),
        (lambda body, _: HingeJoint(body, first_anchor=Vec2(nan, 0)), "first_anchor"),
        (lambda body, _: HingeJoint(body, min_angle=2, max_angle=1), "lower one first"),
        (lambda body, _: HingeJoint(body, motor_torque=-1), "motor_torque"),
        (lambda body, _: SliderJoint(body, travel=Vec2()), "travel"),
        (lambda body, _: DistanceJoint(body, max_length=-1), "lower one first"),
        (lambda body, _: SpringJoint(body, stiffness=inf), "stiffness"),
    ],
)
def test_a_bad_joint_is_named_once_and_can_be_mended(lab, make, cause):
    body = lab.spawn(CircleCollider(5), RigidBody())
    bad = make(body, lab.spawn())
    joint = lab.spawn(bad)
    with pytest.raises(PhysicsError, match=rf"Entity\(3\).*{cause}"):
        lab.run()
    lab.run(5)
    lab.world.remove(joint, type(bad))
    lab.world.insert(joint, HingeJoint(body))
    lab.run(90)
    assert lab.at(body) == approx((0, 0), abs=0.01)


def test_a_bad_parent_is_found_at_its_child(lab):
    child = lab.spawn(CircleCollider(5), ChildOf(lab.spawn(Transform(x=nan))))
    with pytest.raises(PhysicsError, match="ancestor") as caught:
        lab.run()
    assert caught.value.entity == child


def test_a_spring_that_blows_up_is_named_and_harms_nothing_else(lab):
    lab.floor()
    calm = lab.spawn(CircleCollider(5), RigidBody(), Transform(x=1500, y=5))
    wild = lab.spawn(CircleCollider(5), RigidBody(mass=1e-6), Transform(y=5))
    lab.spawn(SpringJoint(None, wild, stiffness=1e9, damping=0))
    with pytest.raises(PhysicsError, match="stiff spring"):
        lab.run(30)
    lab.run(30)
    assert lab.at(calm) == approx((1500, 5), abs=0.3)


def test_bad_settings_stop_the_step(lab):
    body = lab.spawn(RigidBody())
    lab.world.resource(PhysicsSettings).gravity = Vec2(nan, 0)
    with pytest.raises(PhysicsError, match="gravity"):
        lab.run()
    assert lab.at(body) == (0, 0)
