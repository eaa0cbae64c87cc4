"""Compiled systems find what interpreted ones find."""

import copy
import math
import random

import pytest

from covey import (
    App,
    CompileError,
    Component,
    Entity,
    Mut,
    Query,
    Res,
    Update,
    Vec2,
    batch,
    compiled,
)
from covey.physics import (
    BoxCollider,
    CapsuleCollider,
    CircleCollider,
    Collider,
    Physics,
    PhysicsPlugin,
    PolygonCollider,
    RigidBody,
)
from covey.transform import Transform


class Probe(Component):
    start: Vec2 = Vec2()
    end: Vec2 = Vec2()
    size: Vec2 = Vec2(20, 10)
    angle: float = 0.0
    mask: int = -1
    exclude: Entity | None = None


class Sight(Component):
    turn: float = 0.0
    seen: Entity | None = None
    distance: float = 0.0


def scatter(app):
    """Colliders of all sorts, of which some fall."""
    generator, ring = random.Random(1), [Vec2.from_angle(n * math.tau / 20) * 30 for n in range(20)]
    shapes = [
        CircleCollider(12),
        BoxCollider(),
        CapsuleCollider(),
        PolygonCollider.from_points(ring),
    ]
    app.add_plugins(PhysicsPlugin())
    return [
        app.world.spawn(
            shapes[n % 4],
            Transform(x=generator.uniform(-300, 300), y=generator.uniform(-300, 300)),
            Collider(layers=1 << n % 3, sensor=n % 7 == 0, report_contacts=True),
            (RigidBody(),) * (n % 2),
        )
        for n in range(120)
    ]


def search(physics: Res[Physics], probes: Query[Probe]):
    for p in probes:
        try:
            print(physics.raycast(p.start, p.end, exclude=p.exclude))
            print(physics.raycast_all(p.start, (p.end.x, 3), mask=p.mask, sensors=True))
            print(physics.at_point(p.start, sensors=p.angle > 0))
            print(physics.overlapping(BoxCollider(p.size), p.start, angle=p.angle))
            print(physics.overlapping(CircleCollider(p.size.x, Vec2(3, 4)), p.end, mask=p.mask))
            print(physics.cast_shape(CapsuleCollider(p.size), p.start, p.end, angle=p.angle))
            print(physics.touching(p.exclude or 0))
        except ValueError:
            print("unfit")


def test_each_search_gives_the_interpreters_answer(capsys):
    outputs = []
    for system in (search, compiled(search)):
        with App() as app:
            colliders, generator = scatter(app), random.Random(2)
            for n in range(40):
                x, y, u, v = (generator.uniform(-300, 300) for _ in range(4))
                size = Vec2(generator.uniform(1, 600 if n < 5 else 60), generator.uniform(1, 60))
                mask, exclude = generator.choice([-1, 1, 6]), generator.choice([None, *colliders])
                app.world.spawn(Probe(Vec2(x, y), Vec2(u, v), size, x / 50, mask, exclude))
            for unfit in (Probe(Vec2(2e9, 0)), Probe(size=Vec2(0, 1)), Probe(angle=math.nan)):
                app.world.spawn(unfit)
            app.add_systems(Update, system)
            for _ in range(3):
                app.update(0.05)
        outputs.append(capsys.readouterr().out.splitlines())
    assert outputs[1] == outputs[0]
    assert outputs[0].count("unfit") == 9
    assert any(line.count("Entity") > 32 and "Hit" not in line for line in outputs[0])


def look(physics: Res[Physics], sights: Query[Mut[Sight]]):
    for sight in sights:
        hit = physics.raycast(Vec2(), Vec2.from_angle(sight.turn) * 400)
        sight.seen, sight.distance = (hit.entity, hit.distance) if hit else (None, 0.0)


def looking(system, threads):
    app = App(threads=threads).add_systems(Update, system)
    scatter(app)
    app.world.spawn_batch(3000, batch(Sight, turn=[n / 100 for n in range(3000)]))
    return app


@pytest.mark.parametrize("threads", [1, 4])
def test_threads_can_share_a_loop_of_raycasts(threads):
    with looking(look, 1) as plain, looking(compiled(look), threads) as fast:
        for _ in range(4):
            plain.update(1 / 60), fast.update(1 / 60)
            assert fast.world.checksum() == plain.world.checksum()
        assert len({sight.seen for sight in fast.world.query(Sight)}) > 3


def test_a_clone_searches_its_own_world():
    with looking(compiled(look), 1) as app:
        app.update(1 / 60)
        with copy.deepcopy(app) as twin:
            for entity in list(twin.world.query(Entity, Collider)):
                twin.world.despawn(entity[0])
            twin.update(1 / 60), app.update(1 / 60)
            assert not any(sight.seen for sight in twin.world.query(Sight))
            assert any(sight.seen for sight in app.world.query(Sight))


def test_a_bad_search_raises_the_interpreters_error():
    def cast(physics: Res[Physics], probes: Query[Probe]):
        for probe in probes:
            physics.cast_shape(BoxCollider(probe.size), probe.start, probe.end, angle=probe.angle)

    with App().add_plugins(PhysicsPlugin()) as app:
        entity = app.world.spawn()
        for probe in (Probe(end=Vec2(math.nan, 0)), Probe(size=Vec2(-1, 1)), Probe(angle=math.inf)):
            app.world.insert(entity, probe)
            messages = []
            for system in (cast, compiled(cast)):
                with pytest.raises(ValueError, match="A physics query") as raised:
                    app.world.run_system(system)
                messages.append(str(raised.value))
            assert messages[0] == messages[1]


def test_an_optional_physics_is_none_until_there_is_one():
    @compiled
    def is_blocked(physics: Res[Physics] | None):
        return physics is not None and physics.raycast(Vec2(-50, 0), Vec2(50, 0)) is not None

    with App() as app:
        assert app.world.run_system(is_blocked) is False
        app.add_plugins(PhysicsPlugin()).world.spawn(BoxCollider())
        app.update(0)
        assert app.world.run_system(is_blocked) is True


def test_a_search_with_a_polygon_is_refused():
    @compiled
    def probe(physics: Res[Physics], shapes: Query[PolygonCollider]):
        physics.overlapping(shapes.single(), Vec2())

    with App().add_plugins(PhysicsPlugin()) as app, pytest.raises(CompileError, match="a capsule"):
        app.world.run_system(probe)
