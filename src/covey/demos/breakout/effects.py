"""Trails, debris, wobbles and shakes. None of it changes how the game goes."""

import math

from covey import (
    App,
    Color,
    Commands,
    Component,
    Entity,
    EventReader,
    FixedUpdate,
    Mut,
    Query,
    Random,
    Res,
    ResMut,
    Resource,
    Time,
    Timer,
    Update,
    Vec2,
    Vec3,
    With,
    compiled,
    f32,
    in_state,
    not_,
    on_event,
)
from covey.demos.breakout.art import FIRE, NEON, RAINBOW, STEEL, Art
from covey.demos.breakout.model import SHOW, Ball, Game, Hit, Impact, LevelCleared, Position
from covey.demos.breakout.scene import dress
from covey.render import Camera2D
from covey.sprite import Blend, Sprite
from covey.text import Text
from covey.transform import Transform

GRAVITY = -900.0
SHAKES = {Hit.ARMOUR: 2.0, Hit.BRICK: 3.5, Hit.FLOOR: 12.0}


class Particle(Component):
    """It flies, turns and shrinks, and is gone when its time is up."""

    life: Timer
    velocity: Vec2 = Vec2()
    gravity: f32 = 0.0
    spin: f32 = 0.0


class Wobble(Component):
    """It is squashed flat, and springs back."""

    life: Timer = Timer(0.4)


class Shake(Resource):
    reach: float = 0.0


def burst(
    commands: Commands, random: Random, place: Vec2, color: Color, count: int, speed: float
) -> None:
    for _ in range(count):
        way = Vec2.from_angle(random.uniform(0, math.tau)) * random.uniform(0.2, 1)
        life = Timer(random.uniform(0.4, 0.9))
        commands.spawn(
            Particle(life, way * speed + Vec2(0, 80), GRAVITY, random.uniform(-12, 12)),
            Sprite(color=color, size=Vec2(random.uniform(4, 12), random.uniform(3, 7))),
            Transform(x=place.x + way.x * 24, y=place.y + way.y * 8, z=1),
        )


def react(
    commands: Commands,
    art: Res[Art],
    random: ResMut[Random],
    shake: ResMut[Shake],
    impacts: EventReader[Impact],
    sprites: Query[Mut[Sprite]],
) -> None:
    for impact in impacts:
        place, color = impact.place, impact.color
        shake.reach = max(shake.reach, SHAKES.get(impact.hit, 0.0))
        flash = Sprite(art.glow, color=color.with_alpha(0.7), size=Vec2(130, 130), blend=Blend.ADD)
        commands.spawn(Particle(Timer(0.2)), flash, Transform(position=place, z=1))
        if impact.hit is Hit.BRICK:
            burst(commands, random, place, color, count=14, speed=260)
            rising, points = Particle(Timer(0.9), Vec2(0, 50)), Text(f"+{impact.points}", 22)
            commands.spawn(rising, points, Transform(position=place, z=3))
        elif impact.hit is Hit.FLOOR:
            burst(commands, random, place, RAINBOW[0], count=40, speed=600)
        elif impact.entity is not None and impact.entity in sprites:
            commands.insert(impact.entity, Wobble())
            if impact.hit is Hit.ARMOUR:
                burst(commands, random, place, STEEL, count=6, speed=200)
                sprites[impact.entity].color = color


def celebrate(commands: Commands, random: ResMut[Random]) -> None:
    for index, color in enumerate(RAINBOW):
        burst(commands, random, Vec2(120 * index - 300, 60), color, count=30, speed=520)


def leave_trail(
    commands: Commands, art: Res[Art], balls: Query[tuple[Ball, Position, Mut[Sprite]]]
) -> None:
    ball, position, glow = balls.single()
    glow.color = FIRE if ball.on_fire else NEON
    if not ball.held:
        size = Vec2(1, 1) * (64 if ball.on_fire else 40)
        puff = Sprite(art.glow, color=glow.color.with_alpha(0.6), size=size, blend=Blend.ADD)
        commands.spawn(Particle(Timer(0.25)), puff, Transform(x=position.x, y=position.y, z=1))


@compiled
def animate(
    time: Res[Time],
    commands: Commands,
    shake: ResMut[Shake],
    particles: Query[tuple[Entity, Mut[Particle], Mut[Transform]]],
    wobblers: Query[tuple[Mut[Wobble], Mut[Transform]]],
    cameras: Query[Mut[Transform], With[Camera2D]],
) -> None:
    for entity, particle, transform in particles:
        if particle.life.tick(time.delta):
            commands.despawn(entity)
        particle.velocity += Vec2(0, particle.gravity * time.delta)
        transform.position += particle.velocity * time.delta
        transform.angle = particle.spin * particle.life.elapsed
        size = 1 - particle.life.fraction**3
        transform.scale = Vec3(size, size, 1)

    for wobble, transform in wobblers:
        wobble.life.tick(time.delta)
        squash = (1 - wobble.life.fraction) ** 2 * math.cos(wobble.life.fraction * 12)
        transform.scale = Vec3(1 + 0.18 * squash, 1 - 0.4 * squash, 1)

    shake.reach = max(shake.reach - 25 * time.delta, 0.0)
    camera = cameras.single()
    camera.x = shake.reach * math.sin(time.elapsed * 71)
    camera.y = shake.reach * math.cos(time.elapsed * 53)


def plugin(app: App) -> None:
    app.insert_resource(Random(seed=1)).insert_resource(Shake())
    playing, not_paused = in_state(Game.PLAYING), not_(in_state(Game.PAUSED))
    app.add_systems(FixedUpdate, leave_trail, run_if=playing, after_writers_of=Position)
    app.add_systems(Update, celebrate, run_if=on_event(LevelCleared), before=react, in_set=SHOW)
    app.add_systems(Update, react, after=dress, in_set=SHOW)
    app.add_systems(Update, animate, run_if=not_paused, after=react, in_set=SHOW)
