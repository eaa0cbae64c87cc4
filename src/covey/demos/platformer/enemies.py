"""Beetles walk to and fro. Bats circle at home, and go for a hero who comes near."""

import math

from covey import App, FixedUpdate, Mut, Query, Res, Time, Vec2, With, compiled
from covey.demos.platformer.hero import control_hero
from covey.demos.platformer.level import move_rafts
from covey.demos.platformer.model import GROUND, Bat, Beetle, Hero
from covey.physics import CharacterController, Physics, PhysicsSet, RigidBody
from covey.sprite import Sprite
from covey.transform import Transform

BAT_SPEED = 46.0


def walk_beetles(
    physics: Res[Physics],
    beetles: Query[tuple[Mut[Beetle], Mut[CharacterController], Mut[Sprite], Transform]],
) -> None:
    for beetle, legs, sprite, place in beetles:
        feeler = Vec2(place.x + math.copysign(8, beetle.speed), place.y)
        floor = physics.raycast(feeler, feeler - Vec2(0, 8), mask=GROUND)
        if legs.on_wall or (legs.on_ground and floor is None):
            beetle.speed = -beetle.speed
        if legs.velocity.x != beetle.speed:
            legs.velocity = Vec2(beetle.speed, legs.velocity.y)
            sprite.flip_x = beetle.speed < 0


@compiled
def fly_bats(
    time: Res[Time],
    bats: Query[tuple[Bat, Transform, Mut[RigidBody]]],
    heroes: Query[Transform, With[Hero]],
) -> None:
    for bat, place, body in bats:
        goal = bat.home + Vec2(20 * math.sin(time.elapsed * 1.5), 7 * math.sin(time.elapsed * 3))
        for hero in heroes:
            if bat.home.distance(hero.position) < bat.sight:
                goal = hero.position
        wanted = ((goal - place.position) * 4).clamp_length(0, BAT_SPEED)
        body.velocity = body.velocity.lerp(wanted, 3 * time.delta)


def plugin(app: App) -> None:
    # Each pair writes the same type of component, but never on the same entity.
    others = control_hero, move_rafts
    app.add_systems(
        FixedUpdate, walk_beetles, fly_bats, any_order_with=others, in_set=PhysicsSet.MOVEMENT
    )
