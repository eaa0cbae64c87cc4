"""The move loop: position += velocity * delta, timed in whole frames."""

import types
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import esper
import numpy as np

from benchmarks import c_loop, esper_bodies
from benchmarks.bodies import (
    DELTA,
    Bodies,
    Position,
    Velocity,
    random_bodies,
    read_bodies,
    spawn_bodies,
)
from benchmarks.race import Contender, Disagreement, Scale, race
from benchmarks.table import Row, share, speed_up, time_ratio
from covey import (
    App,
    Changed,
    Commands,
    Component,
    Entity,
    First,
    Mut,
    Query,
    Res,
    ResMut,
    Resource,
    Time,
    Update,
    compiled,
    resource_exists,
)

MARKERS = [types.new_class(f"Marker{bit}", (Component,)) for bit in range(8)]
ROUNDING = float(np.finfo(np.float32).eps)  # the most that one frame takes two contenders apart


def move(time: Res[Time], bodies: Query[tuple[Mut[Position], Velocity]]) -> None:
    for position, velocity in bodies:
        position.x += velocity.x * time.delta
        position.y += velocity.y * time.delta


def spawn_one(commands: Commands) -> None:
    commands.spawn(Position(0.0, 0.0), Velocity(1.0, 2.0))


class Move(esper.Processor):
    def process(self, delta: float) -> None:
        for _, (position, velocity) in esper.get_components(
            esper_bodies.Position, esper_bodies.Velocity
        ):
            position.x += velocity.x * delta
            position.y += velocity.y * delta


class SpawnOne(esper.Processor):
    def process(self, delta: float) -> None:
        esper.create_entity(esper_bodies.Position(0.0, 0.0), esper_bodies.Velocity(1.0, 2.0))


class Changes(Resource):
    """The reader of changes runs only while this exists, which keeps it out of timed frames."""

    count: int = 0


class Total(Resource):
    value: float = 0.0


def count_changes(changes: ResMut[Changes], moved: Query[Entity, Changed[Position]]) -> None:
    changes.count = len(moved)


def against_c(scale: Scale) -> Iterator[Row]:
    count, frames = scale.entities(1_000_000), scale.repeats(10)
    bodies = random_bodies(count)
    watched = _app([bodies], compiled(move))
    watched.add_systems(First, count_changes, run_if=resource_exists(Changes))
    _read_changes(watched)  # A first run sees everything, stamped or not.
    contenders = [
        _covey(_app([bodies], compiled(move)), frames),
        replace(_covey(watched, frames), name="Covey with a reader"),
        c_loop.contender([bodies], frames),
        _numpy(bodies, frames),
    ]
    plain, stamping, c, numpy = _per_entity(contenders, count, frames, scale.repeats(60))
    if (seen := _read_changes(watched)) != count:
        raise Disagreement(f"The reader saw {seen} changes, and {count} entities moved.")
    work = f"Move, compiled, {count:,}"
    yield time_ratio(work, plain, "C", c, at_most=1.5)
    yield time_ratio(f"{work}, with a `Changed[Position]` reader", stamping, "C", c, at_most=1.8)
    yield time_ratio(work, plain, "NumPy", numpy, at_most=None)


def with_fastmath(scale: Scale) -> Iterator[Row]:
    for count, frames in ((10_000, 200), (1_000_000, 10)):
        count, frames = scale.entities(count), scale.repeats(frames)
        bodies = random_bodies(count)
        contenders = [
            _covey(_app([bodies], compiled(fastmath=True)(move)), frames),
            replace(_covey(_app([bodies]), frames), name="Covey with no systems", result=None),
            replace(_covey(_app([], compiled(fastmath=True)(move)), frames), result=None),
            c_loop.contender([bodies], frames),
        ]
        whole, empty, idle, c = _per_entity(contenders, count, frames, scale.repeats(100))
        work = f"Move, `fastmath=True`, {count:,}, less"
        yield time_ratio(f"{work} the empty frame", whole - empty, "C", c, at_most=1.1)
        if count <= 10_000:
            yield time_ratio(f"{work} a frame with no entities", whole - idle, "C", c, at_most=None)


def add_changed(total: ResMut[Total], moved: Query[Position, Changed[Position]]) -> None:
    total.value = sum(position.x for position in moved)


def few_changed(scale: Scale) -> Iterator[Row]:
    """The reader alone is timed. In the full pass it finds that all have changed."""
    count = scale.entities(1_000_000)
    chosen = np.random.default_rng(2).choice(count, 12, replace=False)

    def contender(is_full: bool) -> Contender:
        app = App(threads=1).insert_resource(Total()).add_systems(Update, compiled(add_changed))
        world = app.world
        ids = world.spawn_batch(count, Position(), Velocity())
        app.update(DELTA)

        def change() -> None:
            for entity in ids[chosen]:
                world.get(entity, Position).x += 1
            for positions in world.query(Position).columns() if is_full else ():
                positions.y += 1

        def total() -> list[float]:
            return [world.resource(Total).value]

        return Contender("Covey", lambda: world.run_schedule(Update), total, change)

    # Each has a race of its own, so that the full pass does not empty the cache for the other.
    rounds = scale.repeats(100)
    few, full = (race([contender(is_full)], rounds)[0] for is_full in (False, True))
    yield share(f"`Changed`, with 12 of {count:,} changed", few, "all changed", full, at_most=0.02)


def against_esper(scale: Scale) -> Iterator[Row]:
    count = scale.entities(100_000)
    ours, theirs = _race_esper(scale, count, [compiled(move)], [Move()])
    yield speed_up(f"Move, compiled, {count:,}", ours, "esper", theirs, at_least=150)
    bodies, frames = random_bodies(count), scale.repeats(10)
    contenders = [
        _covey(_app([bodies], compiled(move)), frames),
        c_loop.contender([bodies], frames, "double"),
    ]
    ours, exact = _per_entity(contenders, count, frames, scale.repeats(60))
    yield time_ratio(f"Move, compiled, {count:,}", ours, "C in 64 bits", exact, at_most=None)
    ours, theirs = _race_esper(scale, count, [compiled(fastmath=True)(move)], [Move()])
    yield speed_up(f"Move, `fastmath=True`, {count:,}", ours, "esper", theirs, at_least=None)


def over_many_tables(scale: Scale) -> Iterator[Row]:
    count, frames = scale.entities(10_240, tiny=768), scale.repeats(100)
    tables = np.hsplit(random_bodies(count), 2 ** len(MARKERS))
    contenders = [
        _covey(_app(tables, compiled(move)), frames),
        replace(_covey(_app(tables), frames), name="Covey with no systems", result=None),
        c_loop.contender(tables, frames),
        replace(_covey(_app(tables, compiled(fastmath=True)(move)), frames), name="fastmath"),
        c_loop.contender(tables, frames, "double"),
    ]
    whole, empty, c, fast, exact = _per_entity(contenders, count, frames, scale.repeats(200))
    work = f"Move, compiled, {count:,} over {len(tables)} tables"
    yield time_ratio(f"{work}, less the empty frame", whole - empty, "C", c, at_most=2)
    yield time_ratio(
        f"{work}, less the empty frame", whole - empty, "C in 64 bits", exact, at_most=None
    )
    yield time_ratio(f"{work}, the whole frame", whole, "C", c, at_most=None)
    work = f"Move, `fastmath=True`, {count:,} over {len(tables)} tables, less the empty frame"
    yield time_ratio(work, fast - empty, "C", c, at_most=None)


def interpreted(scale: Scale) -> Iterator[Row]:
    count = scale.entities(10_000)
    ours, theirs = _race_esper(scale, count, [move], [Move()])
    yield time_ratio(f"Move, interpreted, {count:,}", ours, "esper", theirs, at_most=2)


def interpreted_while_spawning(scale: Scale) -> Iterator[Row]:
    count = scale.entities(10_000)
    ours, theirs = _race_esper(scale, count, [move, spawn_one], [Move(), SpawnOne()])
    work = f"Move, interpreted, {count:,}, one spawn a frame"
    yield speed_up(work, ours, "esper", theirs, at_least=2)


def _race_esper(
    scale: Scale,
    count: int,
    systems: Sequence[Callable[..., None]],
    processors: Sequence[esper.Processor],
) -> list[float]:
    bodies, frames = random_bodies(count), scale.repeats(10)
    with esper_bodies.empty_world():
        esper_bodies.spawn_bodies(bodies)
        contenders = [
            _covey(_app([bodies], *systems), frames),
            esper_bodies.contender(frames, *processors),
        ]
        return _per_entity(contenders, count, frames, scale.repeats(25))


def _per_entity(contenders: list[Contender], count: int, frames: int, rounds: int) -> list[float]:
    return [best / (count * frames) for best in race(contenders, rounds, frames * ROUNDING)]


def _app(tables: Sequence[Bodies], *systems: Callable[..., None]) -> App:
    """Each set of bodies gets another mix of markers, and so a table of its own."""
    app = App(threads=1)
    for number, bodies in enumerate(tables):
        markers = [marker() for bit, marker in enumerate(MARKERS) if number >> bit & 1]
        spawn_bodies(app.world, bodies, *markers)
    for system in systems:
        app.add_systems(Update, system)
    return app


def _covey(app: App, frames: int) -> Contender:
    def run() -> None:
        for _ in range(frames):
            app.update(DELTA)

    return Contender("Covey", run, lambda: read_bodies(app.world))


def _numpy(bodies: Bodies, frames: int) -> Contender:
    copy = bodies.copy()

    def run() -> None:
        x, y, speed_x, speed_y = copy
        for _ in range(frames):
            x += speed_x * DELTA
            y += speed_y * DELTA

    return Contender("NumPy", run, lambda: copy)


def _read_changes(app: App) -> int:
    """Let the reader run, in a frame too short to move anything."""
    changes = Changes()
    app.insert_resource(changes).update(0.0)
    app.world.remove_resource(Changes)
    return changes.count
