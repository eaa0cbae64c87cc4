import math
import subprocess
import sys

import pytest
from pytest import approx

from covey import (
    App,
    Changed,
    ChildOf,
    DefaultPlugins,
    Entity,
    FixedUpdate,
    Mode,
    Mut,
    Quat,
    Query,
    Vec2,
    Vec3,
)
from covey import compiled as compile_system
from covey.physics import (
    BodyKind,
    BoxCollider,
    CapsuleCollider,
    CharacterController,
    CircleCollider,
    Collider,
    PhysicsPlugin,
    PhysicsSet,
    PolygonCollider,
    RigidBody,
)
from covey.transform import GlobalTransform, Interpolated, Transform, TransformPlugin


def test_a_body_falls_by_the_sum_of_its_steps(lab):
    body = lab.spawn(RigidBody(gravity_scale=0.5))
    lab.run(60)
    assert lab.get(body, RigidBody).velocity.y == approx(-500, abs=0.01)
    assert lab.at(body) == approx((0, -500 * 61 / 120), abs=0.01)


@pytest.mark.parametrize(
    ("shape", "height"),
    [
        (CircleCollider(10), 10),
        (CircleCollider(10, Vec2(0, -5)), 15),
        (BoxCollider(Vec2(40, 20)), 10),
        (CapsuleCollider(Vec2(40, 12)), 6),
        (PolygonCollider.from_points([(-20, -7), (0, 9), (20, -7), (0, 20)]), 7),
    ],
)
def test_each_shape_comes_to_rest_on_the_floor(lab, shape, height):
    lab.floor()
    body = lab.spawn(shape, RigidBody(), Transform(y=50))
    lab.run(120)
    assert lab.at(body) == approx((0, height), abs=0.3)


def test_a_concave_cup_holds_a_ball(lab):
    cup = [(-50, 50), (-40, 50), (-40, 10), (40, 10), (40, 50), (50, 50), (50, 0), (-50, 0)]
    lab.spawn(PolygonCollider.from_points(cup))
    ball = lab.spawn(CircleCollider(5), RigidBody(), Transform(y=80))
    lab.run(90)
    assert lab.at(ball) == approx((0, 15), abs=0.3)


def test_friction_stops_a_box_where_it_should(lab):
    lab.floor(Collider(friction=0.25))
    box = lab.block(-20, -0.1, 20, 9.9, RigidBody(velocity=Vec2(300, 0)), Collider(friction=1))
    lab.run(60)
    assert lab.at(box)[0] == approx(300**2 / (2 * 0.5 * 1000), abs=3)


def test_an_elastic_hit_keeps_momentum_and_energy(space):
    heavy = RigidBody(velocity=Vec2(100, 0), mass=3)
    a = space.spawn(CircleCollider(10), heavy, Collider(restitution=1))
    b = space.spawn(CircleCollider(10), RigidBody(), Transform(x=40))
    space.run(30)
    assert [space.get(each, RigidBody).velocity.x for each in (a, b)] == approx([50, 150])


@pytest.mark.parametrize(
    ("shape", "moment"),
    [
        (CircleCollider(10, Vec2(30, 0)), 50),
        (BoxCollider(Vec2(30, 60), Vec2(30, 0)), (900 + 3600) / 12),
    ],
)
def test_a_force_lasts_a_step_and_turns_about_the_centre_of_mass(space, shape, moment):
    body = space.spawn(shape, RigidBody(mass=2))
    space.get(body, RigidBody).apply_force(Vec2(0, 1200), Vec2(5, 0))
    space.run(60)
    state = space.get(body, RigidBody)
    assert (state.velocity, state.force, state.torque) == (Vec2(0, 10), Vec2(), 0)
    assert state.angular_velocity == approx(6000 / 60 / (2 * moment))
    assert space.angle(body) == approx(state.angular_velocity, abs=1e-4)
    centre = Vec2(*space.at(body)) + Vec2(30, 0).rotate(space.angle(body))
    assert tuple(centre) == approx((30, 10), abs=0.01)


def test_damping_and_fixed_rotation(space):
    start = RigidBody(velocity=Vec2(100, 0), damping=1, fixed_rotation=True, torque=500)
    body = space.spawn(start)
    space.run(60)
    assert space.get(body, RigidBody).velocity.x == approx(100 / math.e, rel=0.01)
    assert space.angle(body) == 0


def test_a_kinematic_body_carries_a_dynamic_one(lab):
    lift = lab.block(-50, -10, 50, 0, RigidBody(BodyKind.KINEMATIC, Vec2(30, 60)))
    box = lab.block(-5, 0, 5, 10, RigidBody())
    lab.run(60)
    assert lab.at(lift) == approx((30, 55))
    assert lab.at(box) == approx((30, 65), abs=1)


def test_layers_must_match_both_ways(lab):
    lab.floor(Collider(layers=1, mask=2))
    settings = Collider(layers=2), Collider(layers=4), Collider(layers=2, mask=2)
    balls = [
        lab.spawn(CircleCollider(5), RigidBody(), each, Transform(x=50 * at, y=10))
        for at, each in enumerate(settings)
    ]
    lab.run(40)
    assert [lab.at(each)[1] > 0 for each in balls] == [True, False, False]


def test_a_one_way_platform_lets_a_body_up_and_not_down(lab):
    lab.block(-50, 40, 50, 50, Collider(one_way=True))
    ball = lab.spawn(CircleCollider(5), RigidBody(velocity=Vec2(0, 500)))
    lab.run(120)
    assert lab.at(ball) == approx((0, 55), abs=0.3)


@pytest.mark.parametrize("one_way", [False, True])
def test_a_box_glides_over_seams(lab, one_way):
    for left in range(-32, 640, 16):
        lab.block(left, -16, left + 16, 0, Collider(friction=0, one_way=one_way))
    box = lab.block(-7, 0, 7, 14, RigidBody(fixed_rotation=True))
    lab.run(30)
    lab.get(box, RigidBody).velocity = Vec2(61, 0)
    lab.run(300)
    assert lab.at(box) == approx((305, 7), abs=0.3)


def test_a_wall_on_a_floor_is_no_seam(lab):
    lab.floor(Collider(friction=0))
    lab.block(50, 0, 66, 16)
    box = lab.block(-7, 0, 7, 14, RigidBody(velocity=Vec2(100, 0)))
    lab.run(90)
    assert lab.at(box) == approx((43, 7), abs=0.5)


def test_bodies_follow_changes_of_their_components(lab):
    floor = lab.floor()
    ball = lab.spawn(CircleCollider(5), RigidBody(), Transform(y=5))

    def height():
        lab.run(60)
        return lab.at(ball)[1]

    lab.get(ball, CircleCollider).radius = 8
    assert height() == approx(8, abs=0.3)
    lab.get(ball, Transform).scale = Vec3(-2, 2, 1)
    assert height() == approx(16, abs=0.3)
    lab.get(floor, Transform).y -= 20
    assert height() == approx(-4, abs=0.3)
    lab.get(ball, RigidBody).kind = BodyKind.STATIC
    lab.get(ball, Transform).y = 30
    assert height() == 30
    lab.get(ball, RigidBody).kind = BodyKind.DYNAMIC
    assert height() == approx(-4, abs=0.3)
    lab.world.remove(ball, RigidBody)
    lab.world.remove(floor, BoxCollider)
    assert height() == approx(-4, abs=0.3)
    lab.world.insert(ball, RigidBody())
    assert height() < -200


def test_a_body_is_out_while_it_has_no_transform(lab):
    body = lab.spawn(CircleCollider(5), RigidBody(BodyKind.KINEMATIC))
    lab.run()
    lab.world.remove(body, Transform)
    lab.run()
    assert lab.physics.at_point(Vec2()) == []
    lab.world.insert(body, Transform())
    lab.run()
    assert lab.physics.at_point(Vec2()) == [body]


def test_a_collider_below_a_body_is_part_of_it(lab):
    lab.floor()
    body = lab.spawn(RigidBody(fixed_rotation=True), Transform(y=60))
    foot = lab.spawn(CircleCollider(5), Transform(y=-20), ChildOf(lab.spawn(ChildOf(body))))
    lab.run(60)
    assert (lab.at(body)[1], lab.at(foot)[1]) == approx((25, -20), abs=0.3)
    lab.get(foot, Transform).y = -10
    lab.run(60)
    assert lab.at(body)[1] == approx(15, abs=0.3)
    lab.world.despawn(foot)
    lab.run(60)
    assert lab.at(body)[1] < -100


@pytest.mark.parametrize("mirror", [1, -1])
def test_a_body_below_a_parent_moves_in_the_worlds_axes(space, mirror):
    space.app.add_plugins(TransformPlugin())
    pose = Transform(Vec3(100, 0, 0), Quat.from_rotation_z(math.pi / 2), Vec3(2 * mirror, 2, 1))
    parent = space.spawn(pose)
    moving = RigidBody(velocity=Vec2(60, 0), angular_velocity=0.5)
    body = space.spawn(BoxCollider(Vec2(10, 10)), moving, Transform(x=10), ChildOf(parent))
    space.run(60)
    placed = space.get(body, GlobalTransform)
    assert (placed.x, placed.y) == approx((160, 20 * mirror), abs=0.01)
    assert math.atan2(-placed.y_axis.x, placed.y_axis.y) == approx(math.pi / 2 + 0.5, abs=1e-4)
    space.get(parent, Transform).y = 500
    space.app.update(0)
    assert space.physics.at_point(Vec2(169, 500 + 20 * mirror)) == [body]


def test_only_what_differs_counts_as_changed(lab):
    lab.floor()
    lab.block(-5, 0, 5, 10, RigidBody())
    lab.block(20, 1, 30, 11, CharacterController())
    lift = lab.block(90, 0, 99, 9, RigidBody(BodyKind.KINEMATIC, Vec2(0, 1)))
    falling = lab.spawn(RigidBody()), lab.spawn(CharacterController())
    kinds = Transform, RigidBody, CharacterController
    changes = [lab.world.query(Entity, where=Changed[each]) for each in kinds]
    for steps in (180, 1):
        lab.run(steps)
        changed = [sorted(each) for each in changes]
    assert changed == [[lift, *falling], [falling[0]], [falling[1]]]


def test_a_body_can_be_interpolated(space):
    space.app.add_plugins(TransformPlugin())
    body = space.spawn(RigidBody(velocity=Vec2(600, 0)), Interpolated())
    space.run(2)
    space.app.update(1 / 120)
    assert (space.at(body)[0], space.get(body, GlobalTransform).x) == approx((20, 15))


def test_compiled_systems_steer_bodies_and_characters(lab):
    @compile_system
    def steer(bodies: Query[Mut[RigidBody]], characters: Query[Mut[CharacterController]]):
        for body in bodies:
            body.apply_force(Vec2(0, 1000))
            body.apply_impulse(Vec2(1, 0))
        for character in characters:
            if character.on_ground:
                character.velocity = Vec2(60, 0)

    lab.app.add_systems(FixedUpdate, steer, in_set=PhysicsSet.MOVEMENT)
    lab.floor()
    body = lab.spawn(RigidBody(), Transform(y=100))
    walker = lab.block(-5, 0.1, 5, 10.1, CharacterController())
    lab.run(11)
    assert tuple(lab.get(body, RigidBody).velocity) == approx((11, 0))
    assert lab.at(walker)[0] == approx(10)


def test_edit_mode_has_queries_and_no_steps(new_lab):
    lab = new_lab(mode=Mode.EDIT)
    squares = [[(x, 0), (x + 1, 0), (x + 1, 1), (x, 1)] for x in range(1500)]
    body = lab.spawn(PolygonCollider.from_points(*squares), RigidBody())
    for scale in range(1, 6):  # Enough old shapes for them to be freed without a step.
        lab.get(body, Transform).scale = Vec3(1, scale, 1)
        lab.run()
    assert (lab.at(body), lab.physics.at_point(Vec2(7.5, 4.5))) == ((0, 0), [body])
    assert lab.physics._mirror.simulation.litter < 4096


def test_the_systems_have_a_stated_order():
    with App().add_plugins(DefaultPlugins(), PhysicsPlugin()) as app:
        assert app.ambiguities() == []


def test_importing_the_components_does_not_load_pymunk():
    code = "import sys, covey.physics; print('pymunk' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_a_new_friction_takes_effect_and_builds_no_shape_anew(lab):
    floor = lab.floor()
    box = lab.block(-8, -0.1, 8, 15.9, RigidBody())
    lab.run(60)
    lab.get(floor, Collider).friction = 0
    lab.app.update(0)
    assert lab.physics._mirror.simulation.litter == 0
    lab.get(box, RigidBody).velocity = Vec2(60, 0)
    lab.run(60)
    assert lab.at(box)[0] == approx(60, abs=0.01)
