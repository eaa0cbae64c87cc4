"""Changing the structure of a world through compiled commands."""

from typing import Any

from benchmarks.bodies import Position, Velocity, spawn_bodies
from benchmarks.field import rules
from benchmarks.field.covey_usual import Data, Game, read, read_moving
from covey import Commands, Component, Entity, Query, Res, Resource, With, chain, compiled, f32


class Burning(Component, storage="sparse"):
    seconds: f32 = 0.0


class Turn(Resource):
    """Frames add and take away by turns, so each finds memory that has been used before."""

    count: int
    is_adding: bool = True


@compiled
def spawn(commands: Commands, turn: Res[Turn]) -> None:
    if turn.is_adding:
        for index in range(turn.count):
            commands.spawn(Position(index, 1.0), Velocity(2.0, 3.0))


@compiled
def despawn(commands: Commands, turn: Res[Turn], bodies: Query[Entity, With[Position]]) -> None:
    if not turn.is_adding:
        for entity in bodies:
            commands.despawn(entity)


@compiled
def ignite(commands: Commands, turn: Res[Turn], bodies: Query[tuple[Entity, Position]]) -> None:
    if turn.is_adding:
        for entity, position in bodies:
            commands.insert(entity, Burning(position.x))


@compiled
def quench(commands: Commands, turn: Res[Turn], bodies: Query[Entity, With[Position]]) -> None:
    if not turn.is_adding:
        for entity in bodies:
            commands.remove(entity, Burning)


@compiled
def add_data(commands: Commands, bodies: Query[tuple[Entity, Position]]) -> None:
    for entity, position in bodies:
        commands.insert(entity, Data(position.x))


@compiled
def remove_data(commands: Commands, bodies: Query[tuple[Entity, Data]]) -> None:
    for entity, data in bodies:
        if data.value < rules.KEPT_FROM:
            commands.remove(entity, Data)


class AddRemove(Game):
    def __init__(self, count: int, threads: int | None) -> None:
        super().__init__(threads, chain(add_data, remove_data))
        spawn_bodies(self.world, rules.values(count))

    def result(self) -> Any:
        return read(self.world, Data, "value") + read(self.world, Position, "x")


class _ByTurns(Game):
    times_adding: bool

    def __init__(self, count: int, threads: int | None, *systems: Any) -> None:
        super().__init__(threads, *systems)
        self.world.insert_resource(Turn(count))

    def prepare(self) -> None:
        self.world.resource(Turn).is_adding = not self.times_adding
        self.frame()
        self.before = self.population()
        self.world.resource(Turn).is_adding = self.times_adding

    def population(self) -> int:
        raise NotImplementedError


class Spawn(_ByTurns):
    times_adding = True

    def __init__(self, count: int, threads: int | None) -> None:
        super().__init__(count, threads, spawn, despawn)

    def population(self) -> int:
        return len(self.world)

    def result(self) -> Any:
        return [[self.before], *read_moving(self.world)]


class Despawn(Spawn):
    times_adding = False


class Insert(_ByTurns):
    times_adding = True

    def __init__(self, count: int, threads: int | None) -> None:
        super().__init__(count, threads, ignite, quench)
        spawn_bodies(self.world, rules.values(count))

    def population(self) -> int:
        return len(self.world.query(Burning))

    def result(self) -> Any:
        return [[self.before], [each.seconds for each in self.world.query(Burning)]]


class Remove(Insert):
    times_adding = False
