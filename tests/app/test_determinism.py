"""Random schedules reach one world however they are run, and conflicting systems never overlap."""

import itertools
import json
import random
import time
import types

import pytest

from covey import (
    App,
    Changed,
    Commands,
    Component,
    Entity,
    Event,
    EventReader,
    EventWriter,
    Local,
    Mut,
    Query,
    Removed,
    Res,
    ResMut,
    Resource,
    Time,
    Update,
    With,
    Without,
    World,
    compiled,
    field,
)
from covey.ecs.system import SystemFunction

pytestmark = pytest.mark.usefixtures("watchdog")

FRAMES = 12
PRIME = 1_000_003


class Mass(Component):
    value: int = 0


class Heat(Component):
    value: int = 0


class Tag(Component): ...


class Mark(Component, storage="sparse"):
    value: int = 0


class Ping(Event):
    entity: Entity
    value: int


class Tally(Resource):
    value: int = 0


class Ledger(Resource):
    value: int = 0


class Effort(Resource):
    rounds: int = field(default=0, transient=True)


class Scratch(Resource):
    value: int = 1


def mix(a, b):
    return (a * 31 + b % PRIME + 7) % PRIME


def spin(effort, scratch):
    """Takes long enough for threads to be worth it, and longer in some runs than in others."""
    value = scratch.value
    for _ in range(effort.rounds * (value % 4)):
        value = (value * 31 + 7) % PRIME
    scratch.value = value + 1


def nap(effort, scratch):
    """What the interpreter does in place of `spin`."""
    if effort.rounds:
        time.sleep(random.random() / 2000)


Load, Own = Res[Effort], Local[Scratch]


def grow_tagged(load: Load, own: Own, masses: Query[Mut[Mass], With[Tag]]):
    spin(load, own)
    for mass in masses:
        if mass.value % 3:
            mass.value = mix(mass.value, 1)


def warm_untagged(load: Load, own: Own, rows: Query[tuple[Mut[Mass], Heat], Without[Tag]]):
    spin(load, own)
    for mass, heat in rows:
        mass.value = mix(mass.value, heat.value)


def cool(load: Load, own: Own, heats: Query[tuple[Entity, Mut[Heat]]]):
    spin(load, own)
    for entity, heat in heats:
        heat.value = mix(heat.value, entity)


def burst(load: Load, own: Own, clock: Res[Time], commands: Commands):
    spin(load, own)
    for number in range(clock.frame % 4 * clock.frame % 23):  # Often more than twice the last.
        commands.spawn(Mass(number), Heat(number))


def trickle(load: Load, own: Own, clock: Res[Time], commands: Commands):
    for number in range(3 ** (clock.frame % 4)):
        commands.insert(commands.spawn(Mass(number)), Mark(number))
    spin(load, own)


def cull(load: Load, own: Own, masses: Query[tuple[Entity, Mass]], commands: Commands):
    spin(load, own)
    for entity, mass in masses:
        if mass.value % 5 == 0:
            commands.despawn(entity)
        elif mass.value % 5 == 1:
            commands.insert(entity, Tag(), Mark(mass.value))
        elif mass.value % 5 == 2:
            commands.remove(entity, Tag, Mark)


def report(
    load: Load, own: Own, rows: Query[tuple[Entity, Mass], Changed[Mass]], out: EventWriter[Ping]
):
    spin(load, own)
    for entity, mass in rows:
        out.send(Ping(entity, mass.value))


def mourn(load: Load, own: Own, lost: Removed[Mark], out: EventWriter[Ping]):
    spin(load, own)
    for entity in lost:
        out.send(Ping(entity, 0))


def listen(load: Load, own: Own, pings: EventReader[Ping], tally: ResMut[Tally]):
    spin(load, own)
    for ping in pings:
        tally.value = mix(mix(tally.value, ping.entity), ping.value)


def stumble(load: Load, own: Own, clock: Res[Time], ledger: ResMut[Ledger], commands: Commands):
    spin(load, own)
    for _ in range(clock.frame % 5):
        ledger.value = mix(ledger.value, commands.spawn(Heat(ledger.value)))
    if clock.frame % 3 == 0:
        raise ValueError("on purpose")


def swarm(load: Load, own: Own, tally: Res[Tally], commands: Commands):
    spin(load, own)
    commands.spawn_batch(tally.value % 7, Mass(tally.value), Tag())


def census(world: World):
    world.spawn(Heat(len(world)))


def is_lucky(tally: Res[Tally]) -> bool:
    return tally.value % 4 != 1


COMPILABLE = (
    grow_tagged,
    warm_untagged,
    cool,
    burst,
    trickle,
    cull,
    report,
    mourn,
    listen,
    stumble,
)
SYSTEMS = (*COMPILABLE, swarm, census)


def napping(function):
    copy = types.FunctionType(function.__code__, globals() | {"spin": nap})
    copy.__annotations__ = function.__annotations__
    return copy


def random_app(seed, threads, rounds):
    chance = random.Random(seed)
    app = App(threads=threads, on_error="isolate")
    app.configure_schedule(Update, apply_commands=chance.choice(("ordered",) * 3 + ("end", "each")))
    for resource in (Tally(), Ledger(), Effort(rounds)):
        app.insert_resource(resource)
    for number in range(40):
        app.world.spawn(Mass(number), Heat(number), (Tag(),) * (number % 2))
    added, ranks = [], {}
    for function in chance.sample(SYSTEMS, chance.randint(7, len(SYSTEMS))):
        way = chance.choice(("compiled", "compiled", "threaded", "interpreted"))
        is_compiled = way == "compiled" and function in COMPILABLE
        system = compiled(function) if is_compiled else napping(function)
        ranks[system] = chance.random()
        rules = {"before": [], "after": []}
        for other in (each for each in added if chance.random() < 0.05):
            rules["before" if ranks[system] < ranks[other] else "after"].append(other)
        condition = chance.choice((is_lucky, compiled(is_lucky), *[None] * 8))
        app.add_systems(Update, system, **rules, run_if=condition, threaded=way == "threaded")
        added.append(system)
    return app


def play(seed, threads, rounds=20_000, trace=None):
    """The checksum after each frame."""
    with random_app(seed, threads, rounds) as app:
        if trace:
            app.profiler.start()
        checksums = [app.update(1 / 60) or app.world.checksum() for _ in range(FRAMES)]
        if trace:
            app.profiler.save(trace)
    return checksums


def overlaps(trace):
    """For each two runs that overlap: their names, and whether their threads differ."""
    events = json.loads(trace.read_text())["traceEvents"]
    runs = sorted((each for each in events if each.get("cat") == "system"), key=lambda e: e["ts"])
    for at, run in enumerate(runs):
        end = run["ts"] + run["dur"] - 0.001  # The sum may be rounded upwards.
        for other in itertools.takewhile(lambda each, end=end: each["ts"] < end, runs[at + 1 :]):
            yield run["name"], other["name"], run["tid"] != other["tid"]


@pytest.mark.parametrize("seed", range(16))
def test_any_number_of_threads_and_the_interpreter_give_one_world(seed, monkeypatch):
    expected = play(seed, 1, rounds=0)
    assert len(set(expected)) == FRAMES
    assert play(seed, 2) == expected
    assert play(seed, 8) == expected
    monkeypatch.setenv("COVEY_INTERPRET", "1")
    assert play(seed, 2, rounds=0) == expected


@pytest.mark.parametrize("threads", [2, 8])
def test_systems_overlap_but_never_two_that_conflict(threads, tmp_path):
    claims = {function.__name__: SystemFunction(function).claims() for function in SYSTEMS}
    found = set()
    for seed in range(12):
        play(seed, threads, trace=tmp_path / "trace.json")
        found.update(overlaps(tmp_path / "trace.json"))
    for first, second, _ in found:
        pairs = itertools.product(claims[first], claims[second])
        assert not any(a.conflicts_with(b) for a, b in pairs), (first, second)
    assert sum(is_parallel for *_, is_parallel in found) > 10
