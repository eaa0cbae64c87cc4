"""Frames with a pile of bodies, against pymunk's step alone, and frames with bodies at rest.

Each pile settles first, and one body that cannot sleep keeps all of Covey's awake. The two order
their contacts differently, so bodies do not come to the same places: what is compared is the height
of the pile and its number of contacts.
"""

from collections.abc import Iterator

import numpy as np
import pymunk
import pymunk.batch

from benchmarks.race import Contender, Disagreement, Scale, race
from benchmarks.table import Row, time_ratio
from covey import App, Vec2, With
from covey.physics import BoxCollider, CircleCollider, PhysicsPlugin, RigidBody
from covey.physics.resources import PhysicsMemory
from covey.transform import Transform, TransformPlugin

_STEP, _SIZE, _COLUMNS = 1 / 60, 16.0, 100
_LEEWAY = 0.2
_WIDTH = _COLUMNS * _SIZE * 1.1
_WALLS = [  # Each is its middle and its size.
    ((_WIDTH / 2, -50.0), (_WIDTH + 200, 100.0)),
    ((-50.0, 1000.0), (100.0, 2000.0)),
    ((_WIDTH + 50, 1000.0), (100.0, 2000.0)),
]


def pile(scale: Scale) -> Iterator[Row]:
    count = scale.entities(2_000, tiny=400)
    rows, columns = np.divmod(np.arange(count), _COLUMNS)
    places = np.stack([columns + 0.3 + 0.4 * (rows % 2), rows + 0.5], axis=1) * _SIZE * 1.1
    places[:, 0] = places[:, 0].clip(_SIZE / 2, _WIDTH - _SIZE / 2)
    for name, are_boxes in (("circles", False), ("boxes", True)):
        with App(threads=1) as app:
            sides = _Covey(app, places, are_boxes), _Pymunk(places, are_boxes)
            for side in sides:
                for _ in range(300):
                    side.step()
            contenders = [Contender(type(side).__name__, side.step, side.pile) for side in sides]
            ours, theirs = race(contenders, scale.repeats(100), drift=_LEEWAY)
            if not np.allclose(sides[0].pile(), sides[1].pile(), rtol=_LEEWAY):
                raise Disagreement(f"The piles differ: {sides[0].pile()}, {sides[1].pile()}.")
            if sum(each.sleeping for each in app.world.query(RigidBody)) > count // 100:
                raise Disagreement("Some of the pile has fallen asleep.")
        work = f"A frame with {count:,} piled {name}"
        yield time_ratio(work, ours, "pymunk's step", theirs, at_most=1.25)


def rest(scale: Scale) -> Iterator[Row]:
    count = scale.entities(5_000)
    with App(threads=1) as resting, App(threads=1) as static:
        sides = [_beside_drifters(resting, count, RigidBody()), _beside_drifters(static, count)]
        ours, theirs = race(sides, scale.repeats(300), drift=1e-4)
    work = f"A frame with 100 moving bodies and {count:,} at rest"
    yield time_ratio(work, ours, "those as static colliders", theirs, at_most=3)


def _beside_drifters(app: App, count: int, *body: RigidBody) -> Contender:
    world = app.add_plugins(TransformPlugin(), PhysicsPlugin()).world
    world.spawn(BoxCollider(Vec2(24 * count + 100, 20)), Transform(y=-10))
    for at in range(count):
        world.spawn(CircleCollider(4), Transform(x=12 * at, y=3.9), *body)
    for at in range(100):
        drifting = RigidBody(velocity=Vec2(30, 0), gravity_scale=0)
        world.spawn(CircleCollider(4), drifting, Transform(x=30 * at, y=100))
    for _ in range(120):
        app.update(_STEP)
    places = world.query(Transform, where=With[CircleCollider])
    return Contender(
        f"{len(body)} bodies",
        lambda: app.update(_STEP),
        lambda: sorted((each.x, each.y) for each in places),
    )


class _Covey:
    def __init__(self, app: App, places: np.ndarray, are_boxes: bool) -> None:
        self.app = app.add_plugins(TransformPlugin(), PhysicsPlugin(Vec2(0, -980)))
        for (x, y), size in _WALLS:
            app.world.spawn(BoxCollider(Vec2(*size)), Transform(x=x, y=y))
        shape = BoxCollider(Vec2(_SIZE, _SIZE)) if are_boxes else CircleCollider(_SIZE / 2)
        for at, (x, y) in enumerate(places.tolist()):
            app.world.spawn(shape, RigidBody(can_sleep=at != _COLUMNS // 2), Transform(x=x, y=y))

    def step(self) -> None:
        self.app.update(_STEP)

    def pile(self) -> list[float]:
        heights = [each.y for each in self.app.world.query(Transform, where=With[RigidBody])]
        return [float(np.mean(heights)), len(self.app.world.resource(PhysicsMemory).contacts)]


class _Pymunk:
    def __init__(self, places: np.ndarray, are_boxes: bool) -> None:
        self.space = space = pymunk.Space()
        space.gravity, space.collision_slop = (0, -980), 0.2
        self.bodies = [pymunk.Body() for _ in places]
        for middle, size in _WALLS:
            wall = pymunk.Body(body_type=pymunk.Body.STATIC)
            wall.position = middle
            space.add(wall, pymunk.Poly.create_box(wall, size))
        for body, place in zip(self.bodies, places.tolist(), strict=True):
            body.position = place
            shape = (
                pymunk.Poly.create_box(body, (_SIZE, _SIZE))
                if are_boxes
                else pymunk.Circle(body, _SIZE / 2)
            )
            shape.mass = 1
            space.add(body, shape)
        for each in space.shapes:
            each.friction = 0.6**0.5  # pymunk multiplies the two.

    def step(self) -> None:
        self.space.step(_STEP)

    def pile(self) -> list[float]:
        counts = pymunk.batch.Buffer()
        pymunk.batch.get_space_arbiters(
            self.space, pymunk.batch.ArbiterFields.CONTACT_COUNT, counts
        )
        touching = np.count_nonzero(np.frombuffer(counts.int_buf(), np.uintp))
        return [float(np.mean([body.position.y for body in self.bodies])), int(touching)]
