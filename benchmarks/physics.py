"""A whole frame with a pile of bodies, against pymunk's step alone on the same pile.

Each lets the pile settle first. The two order their contacts differently, so bodies do not come to
the same places: what is compared is the height of the pile and its number of contacts.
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
        work = f"A frame with {count:,} piled {name}"
        yield time_ratio(work, ours, "pymunk's step", theirs, at_most=1.25)


class _Covey:
    def __init__(self, app: App, places: np.ndarray, are_boxes: bool) -> None:
        self.app = app.add_plugins(TransformPlugin(), PhysicsPlugin(Vec2(0, -980)))
        for (x, y), size in _WALLS:
            app.world.spawn(BoxCollider(Vec2(*size)), Transform(x=x, y=y))
        shape = BoxCollider(Vec2(_SIZE, _SIZE)) if are_boxes else CircleCollider(_SIZE / 2)
        for x, y in places.tolist():
            app.world.spawn(shape, RigidBody(), Transform(x=x, y=y))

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
