"""Snapshots of an app that is running."""

import enum

import pytest

from covey import (
    Added,
    App,
    AppExit,
    Changed,
    ChildOf,
    Commands,
    Component,
    Coroutines,
    DespawnOnExit,
    Entity,
    Event,
    EventReader,
    EventWriter,
    First,
    FixedUpdate,
    Last,
    Local,
    Mut,
    OnEnter,
    Query,
    Random,
    Removed,
    Res,
    ResMut,
    Resource,
    Startup,
    State,
    Time,
    Update,
    World,
    chain,
    in_state,
    on_timer,
    wait_frames,
)

DELTAS = [1 / 144, 1 / 60, 1 / 25, 1 / 90]


class Phase(enum.Enum):
    CALM = 0
    STORM = 1


class Burst(Event):
    entity: Entity


class Tally(Resource):
    value: int = 0


def sparks(storage, mode, threads):
    """All that its systems are told ends up in the checksum."""

    class Spark(Component, storage=storage):
        life: float = 0.0

    class Hot(Component, storage=storage): ...

    @mode
    def kindle(random: ResMut[Random], commands: Commands, own: Local[Tally]):
        own.value += 1
        for _ in range(random.integer(0, 9) + own.value % 3):
            commands.spawn(Spark(random.uniform(0.05, 0.4)))

    @mode
    def burn(
        time: Res[Time],
        every: Query[tuple[Entity, Mut[Spark]]],
        bursts: EventWriter[Burst],
        commands: Commands,
    ):
        for entity, spark in every:
            if (entity + time.frame) % 3 != 0:
                spark.life -= time.delta
            if spark.life < 0:
                bursts.send(Burst(entity))
                commands.despawn(entity)
            elif spark.life > 0.37:
                commands.insert(entity, Hot())
                commands.spawn(ChildOf(entity))

    @mode
    def count(
        tally: ResMut[Tally],
        bursts: EventReader[Burst],
        changed: Query[Entity, Changed[Spark]],
        added: Query[Entity, Added[Hot]],
        removed: Removed[Spark],
    ):
        for burst in bursts:
            tally.value = (tally.value * 3 + burst.entity) % 1_000_003
        for entity in changed:
            tally.value = (tally.value * 5 + entity) % 1_000_003
        for entity in added:
            tally.value = (tally.value * 7 + entity) % 1_000_003
        for entity in removed:
            tally.value = (tally.value * 11 + entity) % 1_000_003

    def turn(phase: State[Phase]):
        phase.set(Phase(1 - phase.current.value))

    def cloud(commands: Commands):
        commands.spawn(DespawnOnExit(Phase.STORM))

    def first_spark(commands: Commands):
        commands.spawn(Spark(9.0))

    app = App(threads=threads).init_state(Phase.CALM)
    app.insert_resource(Random(3)).insert_resource(Tally())
    app.add_systems(Startup, first_spark).add_systems(OnEnter(Phase.STORM), cloud)
    app.add_systems(FixedUpdate, kindle, burn).add_systems(First, count)
    app.add_systems(Update, turn, run_if=on_timer(0.07))
    return app.add_systems(Last, cloud, run_if=in_state(Phase.STORM))


def play(app, frames):
    trace = []
    for _ in range(frames):
        app.update(DELTAS[app.world.resource(Time).frame % 4])
        trace.append((app.world.checksum(), list(app.world.query(Entity))))
    return trace


@pytest.mark.parametrize("threads", [1, 2])
def test_running_on_from_any_frame_gives_the_same_worlds(storage, mode, threads, watchdog):
    with sparks(storage, mode, threads) as app:
        snapshots, trace = [], []
        for _ in range(40):
            snapshots.append(app.world.snapshot())
            trace += play(app, 1)
        for frame in [*range(0, 30, 2), *range(29, 0, -2)]:
            app.world.restore(snapshots[frame])
            assert play(app, 10) == trace[frame : frame + 10], frame
    with sparks(storage, lambda system: system, 1) as plain:
        assert play(plain, 40) == trace


@pytest.mark.parametrize("schedule", [First, FixedUpdate, Update, Last])
def test_a_system_can_loop_time(schedule, storage):
    saved, laps = [], [[]]

    def loop(world: World):
        if world.resource(Time).frame == 30:
            world.restore(saved[0])
            laps.append([])
        elif world.resource(Time).frame == 10 and not saved:
            saved.append(world.snapshot())
        elif saved:
            laps[-1].append(world.checksum())

    with sparks(storage, lambda system: system, 1).add_systems(schedule, loop) as app:
        for _ in range(71):
            app.update(1 / 60)
    assert len(laps[0]) == 19 and laps[0] == laps[1] == laps[2]


def test_a_restore_in_a_fixed_step_ends_the_frames_steps():
    steps = []

    def step(world: World):
        steps.append(round(world.resource(Time).elapsed * 60))
        if len(steps) == 4:
            world.restore(saved)

    app = App().add_systems(FixedUpdate, step)
    app.update(2 / 60)
    saved = app.world.snapshot()
    app.update(5 / 60)
    assert app.world.resource(Time).elapsed == 2 / 60
    app.update(2 / 60)
    assert steps == [1, 2, 3, 4, 3, 4]


def test_a_queued_change_of_state_is_queued_again():
    entered = []
    app = App().init_state(Phase.CALM)
    app.add_systems(OnEnter(Phase.STORM), lambda: entered.append("storm"))
    app.add_systems(OnEnter(Phase.CALM), lambda: entered.append("calm")).update(0)
    app.world.resource(State[Phase]).set(Phase.STORM)
    saved = app.world.snapshot()
    app.update(0)
    app.world.restore(saved)
    assert app.world.resource(State[Phase]).current is Phase.CALM
    app.update(0)
    assert entered == ["calm", "storm", "storm"]


def test_newer_coroutines_are_cancelled_and_what_they_leave_behind_goes_too():
    steps, handles = [], []

    async def wander(world, commands):
        try:
            await wait_frames(3)
            steps.append("arrived")
        finally:
            steps.append("ended")
            world.insert_resource(Tally())
            commands.spawn()

    def begin(world: World, coroutines: Coroutines, commands: Commands):
        if not handles:
            handles.append(coroutines.start(wander(world, commands)))

    app = App().add_systems(Update, begin)
    before = app.world.snapshot()
    app.update(0)
    app.world.restore(before)
    for _ in range(5):
        app.update(0)
    assert steps == ["ended"] and handles[0].done
    assert len(app.world) == 0 and not app.world.has_resource(Tally)


def test_a_coroutine_that_restores_goes_on_from_that_call():
    steps = []

    async def retry(world):
        saved = world.snapshot()
        world.spawn()
        await wait_frames(1)
        world.restore(saved)
        steps.append("restored")
        await wait_frames(1)
        steps.append("went on")

    def begin(world: World, coroutines: Coroutines):
        coroutines.start(retry(world))

    app = App().add_systems(Startup, begin)
    for _ in range(5):
        app.update(0)
    assert steps == ["restored", "went on"] and len(app.world) == 0


def test_a_restore_does_not_take_back_a_request_to_exit():
    def leave(exits: EventWriter[AppExit]):
        exits.send(AppExit(3))

    def rewind(world: World):
        world.restore(saved)

    app = App().add_systems(Update, chain(leave, rewind))
    saved = app.world.snapshot()
    app.update(0)
    assert app.exit_code == 3
