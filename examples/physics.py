"""A wrecking ball on a rope swings into a tower of crates.

Output:
    a ray finds the tower 96 high
    the ball hits a crate
    the tower has fallen
"""

from covey import App, Commands, Component, EventReader, FixedUpdate, Local, Query, Startup, Vec2
from covey.physics import (
    BoxCollider,
    CircleCollider,
    Collider,
    ContactBegan,
    DistanceJoint,
    Physics,
    PhysicsPlugin,
    PhysicsSet,
    RigidBody,
)
from covey.transform import Transform


class Crate(Component): ...


def build(commands: Commands) -> None:
    commands.spawn(BoxCollider(Vec2(2000, 20)), Transform(y=-10))  # With no body, it is static.
    for level in range(3):
        commands.spawn(
            Crate(), RigidBody(), BoxCollider(Vec2(32, 32)), Transform(y=16 + 32 * level)
        )
    ball = commands.spawn(
        RigidBody(mass=10),
        CircleCollider(16),
        Collider(report_contacts=True),
        Transform(x=-200, y=250),
    )
    commands.spawn(DistanceJoint(None, ball, first_anchor=Vec2(0, 250), max_length=200))


def crash(contacts: EventReader[ContactBegan], crates: Query[Crate], hit: Local[list[int]]) -> None:
    for contact in contacts:
        if contact.second in crates:
            hit.append(contact.second)
            if len(hit) == 1:
                print("the ball hits a crate")


def height_of_tower() -> float:
    hit = app.world.resource(Physics).raycast(Vec2(0, 200), Vec2(0, -10))
    return 0.0 if hit is None else hit.point.y


app = App().add_plugins(PhysicsPlugin()).add_systems(Startup, build)
app.add_systems(FixedUpdate, crash, in_set=PhysicsSet.CONTACTS)
app.update(0)
print(f"a ray finds the tower {height_of_tower():.0f} high")
for _ in range(90):
    app.update(1 / 60)
print("the tower", "stands" if height_of_tower() > 90 else "has fallen")
