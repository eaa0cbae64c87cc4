"""Changing the world one entity at a time. Making the components is part of the work."""

from collections.abc import Iterator
from dataclasses import dataclass

import esper

from benchmarks import esper_bodies
from benchmarks.bodies import Position, Velocity, random_bodies, read_bodies
from benchmarks.race import Contender, Scale, race
from benchmarks.table import Row, time_ratio
from covey import Component, World


class Health(Component):
    points: int


@dataclass(slots=True)
class EsperHealth:
    points: int


def spawn(scale: Scale) -> Iterator[Row]:
    count = scale.entities(10_000)
    rows = random_bodies(count).T.tolist()
    world = World()

    def start_afresh() -> None:
        nonlocal world
        world = World()

    def with_covey() -> None:
        for x, y, speed_x, speed_y in rows:
            world.spawn(Position(x, y), Velocity(speed_x, speed_y))

    def with_esper() -> None:
        position, velocity = esper_bodies.Position, esper_bodies.Velocity
        for x, y, speed_x, speed_y in rows:
            esper.create_entity(position(x, y), velocity(speed_x, speed_y))

    contenders = [
        Contender("Covey", with_covey, lambda: read_bodies(world), start_afresh),
        Contender("esper", with_esper, esper_bodies.read_bodies, esper.clear_database),
    ]
    with esper_bodies.empty_world():
        ours, theirs = race(contenders, scale.repeats(50))
    yield time_ratio(f"`world.spawn`, {count:,}", ours / count, "esper", theirs / count, at_most=1)


def insert_then_remove(scale: Scale) -> Iterator[Row]:
    count = scale.entities(10_000)
    rows = random_bodies(count).T.tolist()
    with esper_bodies.empty_world():
        ours, theirs = race([_covey_health(rows), _esper_health(rows)], scale.repeats(50))
    work = f"`insert` then `remove`, {count:,}"
    yield time_ratio(work, ours / count, "esper", theirs / count, at_most=1)


# A round leaves the world as it was, so each result looks at it after either half of one.


def _covey_health(rows: list[list[float]]) -> Contender:
    world = World()
    entities = [world.spawn(Position(*row[:2]), Velocity(*row[2:])) for row in rows]

    def insert() -> None:
        for points, entity in enumerate(entities):
            world.insert(entity, Health(points))

    def remove() -> None:
        for entity in entities:
            world.remove(entity, Health)

    def run() -> None:
        insert()
        remove()

    def result() -> list[float]:
        insert()
        points = [world.get(entity, Health).points for entity in entities]
        remove()
        return [*points, len(world.query(Health)), *read_bodies(world).flat]

    return Contender("Covey", run, result)


def _esper_health(rows: list[list[float]]) -> Contender:
    position, velocity = esper_bodies.Position, esper_bodies.Velocity
    entities = [esper.create_entity(position(*row[:2]), velocity(*row[2:])) for row in rows]

    def insert() -> None:
        for points, entity in enumerate(entities):
            esper.add_component(entity, EsperHealth(points))

    def remove() -> None:
        for entity in entities:
            esper.remove_component(entity, EsperHealth)

    def run() -> None:
        insert()
        remove()

    def result() -> list[float]:
        insert()
        points = [esper.component_for_entity(entity, EsperHealth).points for entity in entities]
        remove()
        return [*points, len(esper.get_component(EsperHealth)), *esper_bodies.read_bodies().flat]

    return Contender("esper", run, result)
