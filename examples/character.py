"""A hero runs off a ledge, jumps a moment too late and is forgiven, and rides a lift.

Output:
    jumps, 0.07 s after leaving the ground
    lands on the lift
    rides it up at 30 a second
    drops through it, and lands on the floor
"""

from covey import App, FixedUpdate, Mut, Name, Query, Res, Vec2
from covey.input import InputPlugin, InputQueue, Key, Keyboard
from covey.physics import (
    BodyKind,
    BoxCollider,
    CharacterController,
    Collider,
    PhysicsPlugin,
    PhysicsSet,
    RigidBody,
)
from covey.transform import Transform

SPEED, JUMP, FORGIVENESS = 120.0, 320.0, 0.1


def steer(keys: Res[Keyboard], heroes: Query[Mut[CharacterController]]) -> None:
    for hero in heroes:
        up = hero.velocity.y
        if keys.just_pressed(Key.SPACE) and hero.air_time < FORGIVENESS and up <= 0:
            print(f"jumps, {hero.air_time:.2f} s after leaving the ground")
            up = JUMP
        hero.velocity = Vec2(SPEED * (keys.held(Key.RIGHT) - keys.held(Key.LEFT)), up)
        hero.drop_through = keys.just_pressed(Key.DOWN)


app = App().add_plugins(InputPlugin(), PhysicsPlugin())
app.add_systems(FixedUpdate, steer, in_set=PhysicsSet.MOVEMENT)
world, inputs = app.world, app.world.resource(InputQueue)
world.spawn(Name("floor"), BoxCollider(Vec2(800, 20)), Transform(y=-110))
world.spawn(Name("ledge"), BoxCollider(Vec2(60, 20)), Transform(y=-10))
world.spawn(
    Name("lift"),
    RigidBody(BodyKind.KINEMATIC, velocity=Vec2(0, 30)),
    BoxCollider(Vec2(80, 6)),
    Collider(one_way=True),
    Transform(x=110, y=-20),
)
player = world.spawn(CharacterController(), BoxCollider(Vec2(12, 24)), Transform(y=12))
hero = world.get(player, CharacterController)


def play(frames: int) -> None:
    for _ in range(frames):
        app.update(1 / 60)


def land() -> Name:
    """Play until the hero stands on something."""
    play(1)
    while hero.ground is None:
        play(1)
    return world.get(hero.ground, Name)


inputs.press(Key.RIGHT)
play(22)
inputs.press(Key.SPACE)
print("lands on the", land())
inputs.release(Key.RIGHT)
play(30)
print(f"rides it up at {hero.ground_velocity.y:.0f} a second")
inputs.press(Key.DOWN)
print("drops through it, and lands on the", land())
