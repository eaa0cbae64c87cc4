import pytest

from covey import App, EventReader, FixedUpdate, Vec2
from covey.physics import (
    BoxCollider,
    ContactBegan,
    ContactEnded,
    JointBroke,
    Physics,
    PhysicsPlugin,
    PhysicsSet,
)
from covey.transform import Transform


class Lab:
    """A bare app with physics, at one step a frame, that lists the events."""

    def __init__(self, gravity=-1000, **options):
        self.app = App(**options).add_plugins(PhysicsPlugin(Vec2(0, gravity)))
        self.world = self.app.world
        self.spawn, self.get = self.world.spawn, self.world.get
        self.physics = self.world.resource(Physics)
        self.began, self.ended, self.broke = [], [], []

        def listen(
            began: EventReader[ContactBegan],
            ended: EventReader[ContactEnded],
            broke: EventReader[JointBroke],
        ):
            self.began += began
            self.ended += [(each.first, each.second) for each in ended]
            self.broke += [each.entity for each in broke]

        self.app.add_systems(FixedUpdate, listen, in_set=PhysicsSet.CONTACTS)

    def run(self, steps=1):
        for _ in range(steps):
            self.app.update(1 / 60)

    def block(self, left, bottom, right, top, *more):
        middle = Transform(x=(left + right) / 2, y=(bottom + top) / 2)
        return self.spawn(BoxCollider(Vec2(right - left, top - bottom)), middle, *more)

    def floor(self, *more):
        return self.block(-2000, -50, 2000, 0, *more)

    def at(self, entity):
        transform = self.get(entity, Transform)
        return transform.x, transform.y

    def angle(self, entity):
        rotation = self.get(entity, Transform).rotation
        return Vec2(rotation.w**2 - rotation.z**2, 2 * rotation.w * rotation.z).angle()


@pytest.fixture
def new_lab():
    labs = []
    yield lambda *arguments, **options: labs.append(Lab(*arguments, **options)) or labs[-1]
    for each in labs:
        each.app.close()


@pytest.fixture
def lab(new_lab):
    return new_lab()


@pytest.fixture
def space(new_lab):
    """With no gravity."""
    return new_lab(0)
