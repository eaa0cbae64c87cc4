"""Which loops threads share, and that sharing them changes no result."""

import math
import signal
import subprocess
import sys
import textwrap

import numpy as np
import pytest

from covey import (
    App,
    Array,
    Changed,
    Commands,
    CompileError,
    Component,
    Entity,
    Event,
    EventReader,
    EventWriter,
    Mut,
    Query,
    Random,
    Res,
    ResMut,
    Resource,
    System,
    Timer,
    Update,
    With,
    Without,
    batch,
    compiled,
    field,
    is_changed,
    u8,
)
from covey.jit.compiler import code


class Body(Component):
    x: float = 0.0
    y: float = 0.0
    next: Entity | None = None
    clock: Timer = Timer(0.05, repeating=True)


class Leader(Component): ...


class Odd(Component): ...


class Hot(Component, storage="sparse"):
    heat: float = 1.0


class Tally(Resource):
    total: float = 0.0
    seen: int = 0
    bins: Array[np.float64] = field(default_factory=lambda: np.zeros(4))


class Ping(Event):
    number: u8 = 0


def churn(x):
    for _ in range(40):
        x = math.sin(x) + 0.5
    return x


def own_row(bodies: Query[Mut[Body]], tally: Res[Tally]):
    gain = tally.bins[0] + 1.5
    for body in bodies:
        if body.x < 0.1:
            step = 1.0
        elif body.clock.tick(0.02):
            continue
        else:
            step = gain
        scratch = np.zeros(2)
        scratch[1] = churn(body.x)
        body.x = scratch[1] * step


def other_field_of_other_rows(bodies: Query[Mut[Body]]):
    for body in bodies:
        if other := bodies.get(body.next):
            body.y = churn(other.x + body.y)


def disjoint_query(bodies: Query[Mut[Body], Without[Leader]], leaders: Query[Body, With[Leader]]):
    leader = leaders.single()
    for body in bodies:
        body.x = churn(body.x + leader.x)


def filtered(bodies: Query[tuple[Mut[Body], Mut[Hot] | None], Changed[Body]]):
    for body, hot in bodies:
        body.y = churn(body.x)
        if hot is not None:
            hot.heat += body.y


def second_of_two_loops(bodies: Query[Mut[Body]]):
    total = 0.0
    for body in bodies:
        total += body.x
    for body in bodies:
        body.x = churn(body.x + total)


def same_field_of_other_rows(bodies: Query[Mut[Body]]):
    for body in bodies:
        if other := bodies.get(body.next):
            body.x = churn(other.x)


def reference_from_before(bodies: Query[Mut[Body]], leaders: Query[Body, With[Leader]]):
    leader = leaders.single()
    for body in bodies:
        body.x = churn(body.x + leader.x)


def writes_other_row(bodies: Query[Mut[Body]]):
    for body in bodies:
        if other := bodies.get(body.next):
            other.y = churn(body.x)


def carries_a_variable(bodies: Query[Mut[Body]]):
    last = 0.0
    for body in bodies:
        if body.x > 0.5:
            last = body.x
        body.y = churn(last)


def leaves_a_variable(bodies: Query[Mut[Body]], tally: ResMut[Tally]):
    for body in bodies:
        body.x = last = churn(body.x)
    tally.total = last


def breaks(bodies: Query[Mut[Body]]):
    for body in bodies:
        if body.x > 0.9999:
            break
        body.y = churn(body.x)


def add_to(tally, amount):
    tally.total += amount


def writes_a_resource_in_a_helper(bodies: Query[Body], tally: ResMut[Tally]):
    for body in bodies:
        add_to(tally, churn(body.x))


def writes_a_shared_array(bodies: Query[Body], tally: ResMut[Tally]):
    for body in bodies:
        tally.bins[1] += churn(body.x)


def writes_an_outer_array(bodies: Query[Mut[Body]]):
    sums = np.zeros(1)
    for body in bodies:
        sums[0] += churn(body.x)
        body.y = sums[0]


def draws(bodies: Query[Mut[Body]], random: ResMut[Random]):
    for body in bodies:
        body.x = churn(random.random())


def sends_and_commands(
    bodies: Query[tuple[Entity, Body]], pings: EventWriter[Ping], commands: Commands
):
    for entity, body in bodies:
        for _ in range(entity % 3):
            pings.send(Ping(entity % 251))
        if churn(body.x) > 0 and body.x > 0.9:
            commands.despawn(entity)
        elif body.x > 0.7:
            commands.insert(entity, Odd(), Hot(body.x))
        elif body.x > 0.5:
            commands.remove(entity, Odd)


def counts_what_it_sends(bodies: Query[Mut[Body]], out: EventWriter[Ping], back: EventReader[Ping]):
    for body in bodies:
        out.send(Ping())
        body.y = churn(body.x) + len(back)


def spawns(bodies: Query[Body], commands: Commands):
    for body in bodies:
        if body.x > 0.99:
            commands.spawn(Hot(churn(body.x)))


def asks_about_other_rows(bodies: Query[Mut[Body]]):
    for body in bodies:
        other = bodies.get(body.next)
        if other is not None and not is_changed(other):
            body.y = churn(body.x)


def counts_changed_rows(bodies: Query[Mut[Body]], moved: Query[Entity, Changed[Body]]):
    for body in bodies:
        if body.next not in moved:
            body.y = churn(body.x)


INDEPENDENT = [
    own_row,
    other_field_of_other_rows,
    disjoint_query,
    filtered,
    second_of_two_loops,
    sends_and_commands,
]
DEPENDENT = [
    same_field_of_other_rows,
    reference_from_before,
    writes_other_row,
    carries_a_variable,
    leaves_a_variable,
    breaks,
    writes_a_resource_in_a_helper,
    writes_a_shared_array,
    writes_an_outer_array,
    draws,
    counts_what_it_sends,
    spawns,
    asks_about_other_rows,
    counts_changed_rows,
]


def watch(tally: ResMut[Tally], moved: Query[Entity, Changed[Body]], pings: EventReader[Ping]):
    tally.seen += len(moved)
    for ping in pings:
        tally.seen = (tally.seen * 31 + ping.number) % 1_000_003


def crowd(system, threads, count=1500):
    """Bodies in four tables, one of them empty, which each point at another."""
    app = App(threads=threads).insert_resource(Tally()).insert_resource(Random(1))
    world, xs = app.world, np.random.default_rng(1).random(count)
    ids = [world.spawn(Body(0.3), Leader())]
    world.despawn(world.spawn(Body(), Leader(), Odd()))
    ids += list(world.spawn_batch(count - 301, batch(Body, x=xs[301:])))
    ids += list(world.spawn_batch(300, batch(Body, x=xs[:300]), Odd()))
    for at, entity in enumerate(ids):
        world.get(entity, Body).next = ids[at * 7 % count]
        if at % 3 == 0:
            world.insert(entity, Hot())
    return app.add_systems(Update, system, watch)


def checksum_of(system, threads):
    with crowd(system, threads) as app:
        for frame in range(3):
            for at, body in enumerate(app.world.query(Body)):
                if at % 5 > frame:
                    body.y += 1
            app.update(1 / 60)
        return app.world.checksum()


@pytest.mark.parametrize("system", INDEPENDENT + DEPENDENT)
def test_a_loop_is_split_exactly_if_its_rows_are_independent(system, monkeypatch):
    called, external = [], code.Code.external

    def spy(self, name, *arguments, **options):
        called.append(name)
        return external(self, name, *arguments, **options)

    monkeypatch.setattr(code.Code, "external", spy)
    checksums = {checksum_of(compiled(system), threads) for threads in (1, 3, 8)}
    assert called
    assert ("split_loop" in called) == (system in INDEPENDENT)
    assert checksums == {checksum_of(system, 1)}


def test_another_thread_takes_shares_of_a_long_loop():
    @compiled
    def heavy(bodies: Query[Mut[Body]]):
        for body in bodies:
            for _ in range(10):
                body.x = churn(body.x)

    with crowd(heavy, threads=2) as app:
        app.profiler.start()
        for _ in range(500):
            app.update(1 / 60)
            runs = app.profiler._recording.schedules[-1].runs
            if shares := [run for run in runs if run.category == "share"]:
                break
    assert {run.name for run in shares} == {"heavy"}


@pytest.mark.parametrize("threads", [1, 2, 8])
def test_a_split_loop_raises_the_failure_of_its_earliest_row(threads):
    @compiled
    def fussy(bodies: Query[tuple[Entity, Mut[Body]]]):
        for entity, body in bodies:
            body.x = churn(body.x)
            if entity >= 700:
                raise ValueError(f"row {int(entity)}")

    with crowd(fussy, threads) as app:
        first = next(entity for entity, _ in app.world.query(Entity, Body) if entity >= 700)
        for _ in range(5):
            with pytest.raises(ValueError, match=f"row {int(first)}") as caught:
                app.update(1 / 60)
    assert [entry.name for entry in caught.traceback].count("fussy") == 1


@pytest.mark.parametrize("threads", [1, 8])
def test_a_split_loop_that_raises_has_sent_the_events_of_the_rows_before(threads):
    heard = []

    @compiled
    def fussy(bodies: Query[tuple[Entity, Body]], pings: EventWriter[Ping]):
        for entity, body in bodies:
            if churn(body.x) > 0 and entity == 700:
                raise ValueError("stop")
            pings.send(Ping(entity % 251))

    def listen(pings: EventReader[Ping]):
        heard.extend(ping.number for ping in pings)

    with crowd(fussy, threads).add_systems(Update, listen) as app:
        order = [entity for entity, _ in app.world.query(Entity, Body)]
        with pytest.raises(ValueError, match="stop"):
            app.update(1 / 60)
    assert heard == [entity % 251 for entity in order[: order.index(700)]]


def test_update_compiles_where_it_leaves_self_alone():
    class Mover(System):
        @compiled
        def update(self, bodies: Query[Mut[Body]]):
            for body in bodies:
                body.y += 2

    with crowd(Mover, threads=2) as app:
        app.update(1 / 60)
        assert {body.y for body in app.world.query(Body)} == {2}


def test_update_that_uses_self_is_refused_with_its_line():
    class Mover(System):
        speed = 2.0

        @compiled
        def update(self, bodies: Query[Mut[Body]]):
            for body in bodies:
                body.y += self.speed

    with pytest.raises(CompileError, match=r"(?s)body.y \+= self.speed.*Resource or a Local"):
        crowd(Mover, threads=1).update(1 / 60)


ENDLESS = """
    import threading, _thread
    from covey import *

    class Body(Component):
        x: float = 0.0

    class Go(Resource):
        loop: int = 0

    @compiled
    def rounds(go: Res[Go], bodies: Query[Mut[Body]]):
        for body in bodies:
            while go.loop == 1:
                body.x += 1
            for step in range(2**62 if go.loop == 2 else 0):
                body.x += step

    @compiled
    def beside(go: Res[Go]):
        while go.loop == 1:
            pass

    for threads in (1, 3):
        with App(threads=threads).insert_resource(Go()).add_systems(Update, rounds, beside) as app:
            app.world.spawn_batch(2000, Body())
            app.update(0.01)
            app.world.run_system(rounds)
            for loop in (1, 2):
                for run in (lambda: app.update(0.01), lambda: app.world.run_system(rounds)):
                    app.world.resource(Go).loop = loop
                    try:
                        threading.Timer(0.1, _thread.interrupt_main).start()
                        run()
                    except KeyboardInterrupt:
                        print("stopped")
            app.world.resource(Go).loop = 0
            app.update(0.01)
"""


def test_ctrl_c_ends_endless_compiled_loops_and_the_app_goes_on(tmp_path):
    game = tmp_path / "endless.py"
    restore = f"import signal; signal.signal({int(signal.SIGINT)}, signal.default_int_handler)\n"
    game.write_text(restore + textwrap.dedent(ENDLESS))
    done = subprocess.run([sys.executable, game], capture_output=True, text=True, timeout=120)
    assert (done.stdout, done.stderr, done.returncode) == ("stopped\n" * 8, "", 0)
