import asyncio
import contextlib

import pytest

from covey import (
    AccessError,
    Commands,
    Component,
    Coroutines,
    FixedUpdate,
    Local,
    Mut,
    Query,
    Res,
    ScheduleError,
    Time,
    Update,
    World,
    current_coroutine,
    wait_frames,
    wait_seconds,
    wait_until,
)


class Health(Component):
    value: int = 100


def play(app, frames, delta=1 / 60):
    for _ in range(frames):
        app.update(delta)


def starter(*waiting):
    waiting = list(waiting)

    def start(coroutines: Coroutines):
        while waiting:
            coroutines.start(waiting.pop(0))

    return start


async def note_frame_after(wait, app, ran):
    await wait
    ran.append(app.world.resource(Time).frame)


def test_they_run_after_the_body_newest_first_and_only_when_it_runs(app, ran, named):
    async def count(name):
        while True:
            ran.append(name)
            await wait_frames()

    def owner(coroutines: Coroutines, time: Res[Time]):
        coroutines.start(count(time.frame))
        ran.append("body")

    def is_odd(time: Res[Time]):
        return time.frame % 2 == 1

    app.add_systems(Update, owner, run_if=is_odd).add_systems(Update, *named("next"))
    play(app, 3)
    assert ran == ["body", 1, "next", "next", "body", 3, 1, "next"]


@pytest.mark.parametrize(
    ("wait", "amount", "frame"),
    [
        (wait_frames, 0, 1),
        (wait_frames, 3, 4),
        (wait_seconds, 0, 2),
        (wait_seconds, 1, 61),
        (wait_until, lambda: True, 1),
    ],
)
def test_how_long_each_wait_lasts(app, ran, wait, amount, frame):
    play(app.add_systems(Update, starter(note_frame_after(wait(amount), app, ran))), 70)
    assert ran == [frame]


def test_waiting_goes_by_game_time(app, ran):
    play(app.add_systems(Update, starter(note_frame_after(wait_seconds(1), app, ran))), 1)
    time = app.world.resource(Time)
    time.paused = True
    play(app, 100)
    time.paused, time.scale = False, 2.0
    play(app, 40)
    assert ran == [131]


def test_in_fixed_update_they_resume_with_each_step(app, ran):
    async def wait():
        await wait_seconds(0.05)
        ran.append(app.world.resource(Time).elapsed)

    play(app.add_systems(FixedUpdate, starter(wait())), 1, 0.2)
    assert ran == [4 / 60]


def test_they_nest_and_can_await_a_handle(app, ran):
    async def inner(value):
        await wait_frames()
        return value

    async def outer(coroutines):
        ran.append(await inner("nested"))
        ran.append(await coroutines.start(inner("started")))

    def owner(coroutines: Coroutines, handles: Local[list]):
        if not handles:
            handles.append(coroutines.start(outer(coroutines)))
        ran.append(handles[0].done)

    play(app.add_systems(Update, owner), 5)
    assert ran == [False, False, "nested", False, False, "started", True]


def test_they_have_the_access_of_their_system(app):
    async def poison(health, commands):
        await wait_frames()
        health.value -= 1
        commands.spawn()

    def writer(healths: Query[Mut[Health]], commands: Commands, coroutines: Coroutines):
        coroutines.start(poison(healths.single(), commands))

    def reader(healths: Query[Health], commands: Commands, coroutines: Coroutines):
        coroutines.start(poison(healths.single(), commands))

    entity = app.world.spawn(Health())
    play(app.add_systems(Update, writer), 2)
    assert (app.world.get(entity, Health).value, len(app.world)) == (99, 2)
    with pytest.raises(AccessError, match="reader"):
        play(app.add_systems(Update, reader), 2)


@pytest.mark.parametrize("source", ["parameter", "world"])
@pytest.mark.parametrize("is_adopted", [False, True])
def test_awaiting_in_a_query_loop_raises_and_frees_the_world(app, source, is_adopted):
    async def crawl(query):
        for _ in query:
            await wait_frames()

    def owner(healths: Query[Health], coroutines: Coroutines):
        coroutines.start(crawl(healths if source == "parameter" else app.world.query(Health)))

    app.world.spawn(Health())
    app.world.run_system(owner) if is_adopted else app.add_systems(Update, owner)
    with pytest.raises(AccessError, match=r"list\(query\)"):
        play(app, 1)
    app.world.spawn(Health())


def test_one_that_swallows_the_error_of_a_faulty_await_is_ended(app):
    async def stubborn():
        while True:
            with contextlib.suppress(Exception):
                await asyncio.sleep(0)

    with pytest.raises(ScheduleError, match=r"asyncio\.sleep"):
        play(app.add_systems(Update, starter(stubborn())), 1)
    play(app, 1)


def test_one_that_raises_ends_and_the_others_go_on(app, ran):
    async def faulty():
        raise KeyError

    app.add_systems(Update, starter(note_frame_after(wait_frames(), app, ran), faulty()))
    with pytest.raises(KeyError) as raised:
        play(app, 1)
    play(app, 1)
    assert (ran, raised.value.__notes__) == ([2], ["In the system start."])


def test_mistakes_are_explained(app):
    async def vain():
        await current_coroutine()

    def misuse(coroutines: Coroutines):
        with pytest.raises(TypeError, match="Call it"):
            coroutines.start(vain)
        with pytest.raises(TypeError, match="not an entity"):
            coroutines.start(vain(), scope="player")
        handle = coroutines.start(once := vain())
        with pytest.raises(ScheduleError, match="started already"):
            coroutines.start(once)
        with pytest.raises(ScheduleError, match="scope=entity"):
            handle.cancel_if_missing(Health)

    with pytest.raises(ScheduleError, match="its own handle"):
        play(app.add_systems(Update, misuse), 1)
    with pytest.raises(ScheduleError, match="No coroutine"):
        current_coroutine()
    with pytest.raises(ScheduleError, match="no App"):
        World().run_system(starter(vain()))
