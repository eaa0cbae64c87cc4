import math
import random

import numpy as np
import pytest

from covey import (
    ChildOf,
    FixedUpdate,
    Mut,
    PostUpdate,
    Quat,
    Query,
    ScheduleError,
    Time,
    Update,
    Vec3,
    World,
    batch,
)
from covey.schedule.labels import FixedFirst, FixedLast
from covey.transform import (
    GlobalTransform,
    Interpolated,
    Transform,
    interpolate_transforms,
    propagate_transforms,
)

STEP = 1 / 60


def move(bodies: Query[tuple[Mut[Transform], Interpolated]]):
    for transform, _ in bodies:
        transform.x += 8


def shown_after(app, entity, *steps):
    shown = []
    for each in steps:
        app.update(each * STEP)
        shown.append(app.world.get(entity, GlobalTransform).x)
    return pytest.approx(shown, abs=1e-4)


def angle_of(app, entity):
    axis = app.world.get(entity, GlobalTransform).x_axis
    return math.degrees(math.atan2(axis.y, axis.x))


@pytest.fixture
def ball(app):
    """It goes 8 in a step, from 100."""
    app.add_systems(FixedUpdate, move)
    return app.world.spawn(Transform(x=100), Interpolated())


def test_it_shows_between_the_last_two_steps_and_leaves_transform_alone(app, ball):
    assert shown_after(app, ball, 0.5, 0.5, 0.25, 0.5, 0.5) == [100, 100, 102, 106, 110]
    assert app.world.get(ball, Transform).x == 116


def test_a_frame_of_several_steps_blends_the_last(app, ball):
    assert shown_after(app, ball, 3.5) == [120]


def test_children_follow_the_blend(app, ball):
    child = app.world.spawn(Transform(x=1), ChildOf(ball))
    assert shown_after(app, child, 1.25, 0.25) == [103, 105]


def test_a_child_blends_within_its_parent(app, ball):
    app.world.insert(ball, ChildOf(app.world.spawn(Transform(scale=Vec3(2, 2, 2)))))
    assert shown_after(app, ball, 1.25, 0.25) == [204, 208]


@pytest.mark.parametrize(
    ("start", "end", "expected"), [(0, 120, 30), (170, -170, 175), (-170, 170, -175), (0, 2, 0.5)]
)
def test_rotation_takes_the_shorter_arc_and_scale_is_linear(app, start, end, expected):
    def turn(bodies: Query[Mut[Transform]]):
        bodies.single().rotation = Quat.from_rotation_z(math.radians(end))
        bodies.single().scale = Vec3(5, 9, 1)

    rotation = Quat.from_rotation_z(math.radians(start))
    entity = app.world.spawn(Transform(rotation=rotation), Interpolated())
    app.add_systems(FixedUpdate, turn).update(1.25 * STEP)
    assert angle_of(app, entity) == pytest.approx(expected, abs=1e-3)
    assert tuple(app.world.get(entity, GlobalTransform).scale) == pytest.approx((2, 3, 1))


def test_a_write_outside_the_steps_shows_at_once(app, ball):
    app.update(1.25 * STEP)
    app.world.get(ball, Transform).x = 500
    assert shown_after(app, ball, 0.25, 0.25, 0.5) == [500, 500, 502]


def test_aiming_in_update_leaves_the_movement_smooth(app, ball):
    def aim(bodies: Query[Mut[Transform]]):
        bodies.single().rotation = Quat.from_rotation_z(math.radians(10)) * bodies.single().rotation

    app.add_systems(Update, aim)
    assert shown_after(app, ball, 1.25, 0.25) == [102, 104]
    assert angle_of(app, ball) == pytest.approx(20, abs=1e-3)


@pytest.mark.parametrize("side", ["before", "after"])
def test_a_write_just_before_propagation_shows_in_that_frame(app, ball, side):
    def pin(bodies: Query[Mut[Transform]]):
        bodies.single().x = -7

    late = {"after": interpolate_transforms, "before": propagate_transforms}
    app.add_systems(PostUpdate, pin, **(late if side == "after" else {side: late["after"]}))
    assert shown_after(app, ball, 1.5) == [-7]
    assert app.ambiguities() == []


def test_propagating_by_hand_places_a_new_entity(app):
    entity = app.world.spawn(Transform(x=40), Interpolated())
    seen = []

    def look(world: World):
        world.run_system(propagate_transforms)
        seen.append(world.get(entity, GlobalTransform).x)

    app.add_systems(FixedUpdate, look).add_systems(Update, look).update(1.5 * STEP)
    assert seen == [40, 40]


def test_a_spawn_inside_a_step_does_not_fly_in_from_the_origin(app):
    spawned = []

    def fire(world: World):
        spawned.append(world.spawn(Transform(x=50), Interpolated()))

    app.add_systems(FixedUpdate, fire).add_systems(FixedUpdate, move, before=fire)
    app.update(1.5 * STEP)
    assert shown_after(app, spawned[0], 0.25, 0.5) == [50, 52]


def test_skip_teleports_for_one_step(app, ball, mode):
    @mode
    def wrap(bodies: Query[tuple[Mut[Transform], Mut[Interpolated]]]):
        for transform, interpolated in bodies:
            if transform.x > 110:
                transform.x = 0.0
                interpolated.skip()

    app.add_systems(FixedUpdate, wrap, after=move)
    assert shown_after(app, ball, 1.5, 1, 0.25, 0.5) == [104, 0, 0, 2]


def test_systems_in_fixed_first_and_fixed_last_are_inside_the_step(app, ball):
    app.add_systems(FixedFirst, move).add_systems(FixedLast, move)
    assert shown_after(app, ball, 1.5) == [112]
    assert app.ambiguities() == []


def test_removing_it_settles_the_entity(app, ball):
    child = app.world.spawn(Transform(x=1), ChildOf(ball))
    app.update(1.25 * STEP)
    app.world.remove(ball, Interpolated)
    assert shown_after(app, child, 0.25) == [109]


def test_only_rows_whose_pose_differs_are_stamped(app, step):
    _, moving = (app.world.spawn(Transform(x=x), Interpolated()) for x in (1, 2))

    def creep(bodies: Query[Mut[Transform]]):
        if bodies[moving].x < 4:
            bodies[moving].x += 1

    app.add_systems(FixedUpdate, creep).update(0.5 * STEP)
    assert [step() for _ in range(4)] == [{moving}, {moving}, {moving}, set()]
    assert app.world.get(moving, GlobalTransform).x == 4


def test_a_pause_holds_the_blend_and_it_goes_on_afterwards(app, ball):
    app.update(1.25 * STEP)
    app.world.resource(Time).paused = True
    assert shown_after(app, ball, 1, 1) == [102, 102]
    app.world.resource(Time).paused = False
    assert shown_after(app, ball, 0.25) == [104]


def test_the_system_cannot_be_called():
    with pytest.raises(ScheduleError, match="interpolate_transforms is native code"):
        interpolate_transforms(None, None)


@pytest.mark.parametrize("seed", range(3))
def test_a_crowd_under_random_edits_matches_a_plain_model(app, seed):
    world, chance = app.world, random.Random(seed)
    crowd = world.spawn_batch(700, batch(Transform, x=np.arange(700)), Interpolated()).tolist()
    spans = {}  # entity -> its x before and after the last step

    def play(world: World):
        spans.clear()
        spans.update({each: [world.get(each, Transform).x] * 2 for each in crowd})
        for each in chance.sample(crowd, chance.choice([0, 1, 3, len(crowd)])):
            world.get(each, Transform).x += 16
            spans[each][1] += 16
            if chance.random() < 0.002:
                world.get(each, Interpolated).skip()
                del spans[each]

    app.add_systems(FixedUpdate, play)
    for number in range(40):
        each = chance.choice(crowd)
        if number % 7 == 3:
            world.get(each, Transform).x -= 1000
            spans.pop(each, None)
        elif number % 7 == 5:
            world.despawn(each)
            crowd[crowd.index(each)] = world.spawn(Transform(x=number), Interpolated())
        app.update(chance.choice([0.2, 0.4, 1.3, 2.1]) * STEP)
        fraction = world.resource(Time).overstep
        ends = np.array([spans.get(each) or [world.get(each, Transform).x] * 2 for each in crowd])
        shown = [world.get(each, GlobalTransform).x for each in crowd]
        assert np.allclose(shown, ends @ [1 - fraction, fraction], rtol=0, atol=1e-3)


def test_crowds_of_one_shape_and_of_many_are_exact(app, assert_recomputed):
    alike = Transform(rotation=Quat.from_rotation_z(0.3), scale=Vec3(2, -3, 0))
    crowd = app.world.spawn_batch(600, alike)
    for odd in (None, 0, 255, 256, 599):
        for transforms in app.world.query(Transform).columns():
            transforms.x += np.arange(600)
            transforms.scale.x[:] = 2
        if odd is not None:
            app.world.get(crowd[odd], Transform).scale = Vec3(7, -3, 0)
        app.update(STEP)
        assert_recomputed()
