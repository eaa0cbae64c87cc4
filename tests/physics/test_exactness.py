"""The same steps, after any past and in any process."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from covey import (
    App,
    ChildOf,
    Commands,
    Entity,
    EventReader,
    FixedUpdate,
    Mut,
    Name,
    Query,
    Random,
    Res,
    ResMut,
    Resource,
    Time,
    Update,
    Vec2,
    Vec3,
    Without,
)
from covey.physics import (
    BodyKind,
    BoxCollider,
    CapsuleCollider,
    CharacterController,
    CircleCollider,
    Collider,
    ContactBegan,
    ContactEnded,
    DistanceJoint,
    HingeJoint,
    Physics,
    PhysicsPlugin,
    PhysicsSet,
    PolygonCollider,
    RigidBody,
    SliderJoint,
    SpringJoint,
    WeldJoint,
)
from covey.physics.reading import BodyReader
from covey.scene import load, save
from covey.transform import Transform

SHAPES = (
    CircleCollider(7),
    BoxCollider(Vec2(16, 12)),
    CapsuleCollider(Vec2(8, 20), Vec2(2, 0)),
    PolygonCollider.from_points([(-9, -6), (0, 0), (9, -6), (0, 9)]),
)


class Tally(Resource):
    events: int = 0
    sight: float = 0.0


def churn(
    commands: Commands,
    chance: ResMut[Random],
    bodies: Query[tuple[Entity, Mut[RigidBody]], Without[HingeJoint]],
    walkers: Query[Mut[CharacterController]],
):
    place = Transform(x=chance.uniform(-90, 90), y=chance.uniform(60, 160))
    settings = Collider(restitution=chance.random() / 2, report_contacts=chance.random() < 0.3)
    new = commands.spawn(SHAPES[chance.integer(0, 4)], settings, RigidBody(), place)
    for entity, body in sorted(bodies, key=lambda row: row[0]):
        luck = chance.random()
        if luck < 0.006:
            commands.despawn(entity)
        elif luck < 0.008:
            body.kind = BodyKind(chance.integer(0, 3))
        elif luck < 0.009:
            commands.spawn(CircleCollider(3), Transform(x=9), ChildOf(entity))
        elif luck < 0.011:
            commands.spawn(DistanceJoint(entity, new, max_length=60, break_force=9000))
    for walker in walkers:
        walker.velocity = Vec2(chance.uniform(-200, 200), 300 if walker.on_ground else -50)


def count(tally: ResMut[Tally], began: EventReader[ContactBegan], ended: EventReader[ContactEnded]):
    for each in (*began, *ended):
        tally.events = (tally.events * 31 + each.first + 7 * each.second) % 1_000_003


def look(tally: ResMut[Tally], physics: Res[Physics], time: Res[Time]):
    hits = physics.raycast_all(Vec2(-90, 200), Vec2(time.frame % 90, 0))
    tally.sight += sum(hit.distance + len(physics.touching(hit.entity)) for hit in hits)


def create_app(threads=None, is_empty=False):
    app = App(threads=threads).add_plugins(PhysicsPlugin())
    app.insert_resource(Random(5)).insert_resource(Tally()).add_systems(Update, look)
    app.add_systems(FixedUpdate, churn, in_set=PhysicsSet.MOVEMENT)
    app.add_systems(FixedUpdate, count, in_set=PhysicsSet.CONTACTS)
    if is_empty:
        return app
    spawn = app.world.spawn
    cup = [(-100, 300), (-100, 0), (100, 0), (100, 300), (140, 300), (140, -40), (-140, -40)]
    spawn(PolygonCollider.from_points(cup))
    spawn(BoxCollider(Vec2(60, 4)), Collider(one_way=True), Transform(x=50, y=40))
    spawn(CircleCollider(30), Collider(sensor=True))
    spawn(CapsuleCollider(), CharacterController(), Transform(x=-50, y=20))
    last = None
    for at, joint in enumerate(
        [
            HingeJoint(min_angle=-1, max_angle=1, motor_speed=1, motor_torque=900),
            WeldJoint(),
            SliderJoint(travel=Vec2(9, 0)),
            DistanceJoint(min_length=5, max_length=5),
            SpringJoint(length=9),
        ]
    ):
        body = spawn(SHAPES[1], RigidBody(), Transform(x=20 * at, y=100))
        joint.first, joint.second = last, body
        joint.first_anchor = Vec2(20, 0) if last else Vec2(0, 100)
        app.world.insert(body, joint)
        last = body
    return app


def play(app, frames):
    sums = []
    for _ in range(frames):
        app.update(1 / 90)  # Some frames have no step.
        sums.append(app.world.checksum())
    return sums


@pytest.fixture(scope="module")
def original():
    with create_app() as app:
        sums = play(app, 240)
        assert len(app.world.query(RigidBody)) > 70
        assert app.world.resource(Tally).events
        return sums


def test_a_run_goes_on_from_any_snapshot_as_it_did(original):
    with create_app() as app:
        snapshots = []
        for frame in range(240):
            snapshots.append(app.world.snapshot())
            assert play(app, 1) == original[frame : frame + 1]
        for frame in (200, 31, 170, 171, 172, 0, 120, 120):
            app.world.restore(snapshots[frame])
            assert play(app, 40) == original[frame : frame + 40]


def test_a_save_goes_on_in_a_new_app_as_it_did(original, tmp_path):
    with create_app() as app, create_app(threads=1) as other:
        play(app, 150)
        save(app.world, tmp_path / "game.covey")
        play(other, 20)
        load(other.world, tmp_path / "game.covey", replace=True)
        for frame in range(150, 240):  # In turns, which shows that they share nothing.
            assert play(other, 1) == play(app, 1) == original[frame : frame + 1]


def test_a_save_that_is_added_brings_no_contacts(lab, new_lab, tmp_path):
    lab.floor(Collider(report_contacts=True))
    lab.spawn(CircleCollider(5), RigidBody(), Transform(y=5))
    lab.run(10)
    save(lab.world, tmp_path / "game.covey")
    other = new_lab()
    other.spawn()
    other.run(10)
    floor, ball = load(other.world, tmp_path / "game.covey")
    other.app.update(0)
    other.world.restore(other.world.snapshot())
    other.run(2)
    assert ([(each.first, each.second) for each in other.began], other.ended) == (
        [(floor, ball)],
        [],
    )


def test_a_save_from_before_bodies_slept_goes_on_with_its_contacts(lab):
    load(lab.world, Path(__file__).with_name("save-format-1.covey"), replace=True)
    named = {name.value: entity for entity, name in lab.world.query(Entity, Name)}
    lab.run(60)
    heights = {name: round(lab.at(entity)[1]) for name, entity in named.items()}
    boxes = {"box 0": 8, "box 1": 24, "box 2": 40}
    assert heights == {"floor": -10, **boxes, "lamp": 50, "hero": 12, "lift": 50}
    assert (lab.began, lab.ended, lab.get(named["box 2"], RigidBody).sleeping) == ([], [], True)
    assert lab.physics.touching(named["floor"]) == [named["box 0"], named["hero"]]


def test_a_scene_has_all_that_starts_a_run(original, tmp_path):
    with create_app() as app, create_app(is_empty=True) as other:
        save(app.world, tmp_path / "level.json")
        load(other.world, tmp_path / "level.json")
        assert play(other, 60) == original[:60]


def test_another_process_gives_the_same(original):
    code = (
        f"import runpy; game = runpy.run_path({__file__!r}); "
        "print(game['play'](game['create_app'](), 240)[-1])"
    )
    environment = os.environ | {"PYTHONHASHSEED": "123", "MALLOC_PERTURB_": "165"}
    printed = subprocess.check_output([sys.executable, "-c", code], text=True, env=environment)
    assert printed.strip() == original[-1]


@pytest.mark.parametrize(
    "change",
    [
        lambda world, ball: setattr(world.get(ball, CircleCollider), "radius", 20),
        lambda world, ball: setattr(world.get(ball, Collider), "mask", 0),
        lambda world, ball: setattr(world.get(ball, Transform), "scale", Vec3(4, 4, 1)),
        lambda world, ball: world.insert(ball, BoxCollider(Vec2(40, 40))),
        lambda world, ball: world.insert(ball, ChildOf(world.spawn(Transform(y=50)))),
        lambda world, ball: world.spawn(CircleCollider(20), ChildOf(ball)),
        lambda world, ball: world.remove(ball, RigidBody),
        lambda world, ball: world.remove(ball, Transform),
        lambda world, ball: world.despawn(ball),
    ],
)
@pytest.mark.parametrize("steps_before_snapshot", [0, 1])
def test_scrubbing_over_a_change_of_a_collider(lab, change, steps_before_snapshot):
    def future():
        lab.run(30)
        return lab.world.checksum()

    lab.floor()
    ball = lab.spawn(CircleCollider(5), RigidBody(), Transform(y=30))
    lab.run()
    before = lab.world.snapshot()
    unchanged = future()
    lab.world.restore(before)
    lab.run()
    change(lab.world, ball)
    lab.run(steps_before_snapshot)
    after = lab.world.snapshot()
    changed = future()
    for _ in range(2):
        lab.world.restore(before)
        assert future() == unchanged
        assert lab.at(ball) == pytest.approx((0, 5), abs=0.3)
        lab.world.restore(after)
        assert future() == changed


def test_a_restore_reads_only_the_colliders_that_differ(space, monkeypatch):
    balls = [space.spawn(CircleCollider(), RigidBody(), Transform(x=50 * at)) for at in range(100)]
    space.run(2)
    snapshot = space.world.snapshot()
    space.get(balls[7], CircleCollider).radius = 3
    space.run(2)
    read, collider = set(), BodyReader.collider
    monkeypatch.setattr(BodyReader, "collider", lambda self, at: read.add(at) or collider(self, at))
    space.world.restore(snapshot)
    space.run()
    assert read == {balls[7]}
