"""The whole frame of a bullet-hell game, in Covey."""

from typing import Any

import numpy as np

from benchmarks.bodies import Position, Velocity, spawn_bodies
from benchmarks.field import rules
from benchmarks.field.covey_usual import Game
from benchmarks.field.rules import CELL_SIZE, LIFE, RADIUS, aim
from covey import (
    Changed,
    Commands,
    Component,
    Entity,
    Event,
    EventReader,
    EventWriter,
    Mut,
    Query,
    Res,
    ResMut,
    Resource,
    Time,
    Vec2,
    With,
    batch,
    chain,
    compiled,
    f32,
)
from covey.spatial import Grid


class Bullet(Component):
    life: f32 = 0.0


class Ship(Component):
    damage: int = 0


class Hit(Event):
    ship: Entity


class Guns(Resource):
    shots: int
    rate: int
    side: int


class Display(Resource):
    redrawn: int = 0


@compiled
def fly(time: Res[Time], bullets: Query[tuple[Mut[Position], Velocity]]) -> None:
    for position, velocity in bullets:
        position.x += velocity.x * time.delta
        position.y += velocity.y * time.delta


@compiled
def locate(grid: ResMut[Grid], ships: Query[tuple[Entity, Position], With[Ship]]) -> None:
    grid.clear()
    for ship, position in ships:
        grid.add(ship, Vec2(position.x, position.y))


@compiled
def collide(
    grid: Res[Grid], bullets: Query[Position, With[Bullet]], hits: EventWriter[Hit]
) -> None:
    for position in bullets:
        for ship, _ in grid.near(Vec2(position.x, position.y), RADIUS):
            hits.send(Hit(ship))


@compiled
def hurt(hits: EventReader[Hit], ships: Query[Mut[Ship]]) -> None:
    for hit in hits:
        ships[hit.ship].damage += 1


@compiled
def redraw(display: ResMut[Display], ships: Query[Ship, Changed[Ship]]) -> None:
    for ship in ships:
        display.redrawn += ship.damage


@compiled
def expire(commands: Commands, bullets: Query[tuple[Entity, Mut[Bullet]]]) -> None:
    for entity, bullet in bullets:
        bullet.life -= 1
        if bullet.life <= 0:
            commands.despawn(entity)


@compiled
def fire(commands: Commands, guns: ResMut[Guns]) -> None:
    for _ in range(guns.rate):
        x, y, speed_x, speed_y = aim(guns.shots, guns.side)
        commands.spawn(Position(x, y), Velocity(speed_x, speed_y), Bullet(LIFE))
        guns.shots += 1


class BulletHell(Game):
    def __init__(self, count: int, threads: int | None) -> None:
        super().__init__(threads, chain(fly, locate, collide, hurt, redraw), expire, fire)
        self.world.insert_resource(Grid(CELL_SIZE))
        self.world.insert_resource(Guns(count, count // LIFE, rules.arena_side(count)))
        self.world.insert_resource(Display())
        bullets = rules.first_bullets(count)
        spawn_bodies(self.world, bullets[:4], batch(Bullet, life=bullets[4]))
        x, y = rules.ships(count)
        self.world.spawn_batch(len(x), batch(Position, x=x, y=y), Ship())

    def result(self) -> Any:
        tables = self.world.query(Position, Velocity, Bullet).columns()
        bullets = np.hstack([[p.x, p.y, v.x, v.y, b.life] for p, v, b in tables])
        # `columns()` would count as a change to every ship.
        damage = [ship.damage for ship in self.world.query(Ship)]
        return [*bullets, damage, [self.world.resource(Display).redrawn]]
