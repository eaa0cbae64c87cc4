import pytest

from covey import (
    Commands,
    Component,
    Coroutines,
    Local,
    ScheduleError,
    Update,
    current_coroutine,
    wait_frames,
)


@pytest.fixture
def looping(ran):
    async def looping(name):
        try:
            while True:
                ran.append(name)
                await wait_frames()
        finally:
            ran.append(f"{name} ended")

    return looping


@pytest.fixture
def coroutines(app):
    """Those of a system in Update."""
    given = []

    def owner(coroutines: Coroutines):
        given.append(coroutines)

    app.add_systems(Update, owner).update(0)
    return given[0]


@pytest.fixture
def frame(app, ran):
    def frame():
        ran.clear()
        app.update(1 / 60)
        return ran

    return frame


def test_cancelling_runs_finally_through_the_whole_stack(coroutines, frame, looping, ran):
    async def outer():
        try:
            await looping("inner")
        finally:
            ran.append("outer ended")

    handle = coroutines.start(outer())
    frame()
    handle.cancel()
    handle.cancel()
    assert (ran, handle.done) == (["inner", "inner ended", "outer ended"], True)
    assert frame() == []


@pytest.mark.filterwarnings("error")
def test_one_cancelled_before_its_first_step_never_runs(coroutines, frame, looping):
    coroutines.start(looping("a")).cancel()
    assert frame() == []


def test_one_that_cancels_itself_ends_at_its_next_await(coroutines, frame, looping):
    async def quitter():
        current_coroutine().cancel()
        await looping("a")

    coroutines.start(quitter())
    assert frame() == ["a", "a ended"]


def test_conditions_are_all_checked_before_any_resumes(coroutines, frame, looping, ran):
    flags = []

    async def signal():
        flags.append(True)

    coroutines.start(looping("a")).cancel_if(lambda: flags)
    coroutines.start(signal())
    assert frame() == ["a"]
    coroutines.start(looping("b"))
    assert frame() == ["a ended", "b"]


def test_a_condition_that_raises_cancels(coroutines, frame, looping):
    handle = coroutines.start(looping("a")).cancel_if(lambda: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        frame()
    assert handle.done


def test_it_ends_with_its_scope_or_a_component(app, coroutines, frame, looping, storage):
    class Burning(Component, storage=storage): ...

    entity = app.world.spawn(Burning())
    coroutines.start(looping("a"), scope=entity)
    coroutines.start(looping("b"), scope=entity).cancel_if_missing(Burning)
    assert frame() == ["b", "a"]
    app.world.remove(entity, Burning)
    assert frame() == ["b ended", "a"]
    app.world.despawn(entity)
    app.world.spawn(Burning())
    assert frame() == ["a ended"]


@pytest.mark.parametrize("is_dropped", [False, True])
def test_a_reserved_id_is_a_scope_unless_its_spawn_is_dropped(app, frame, looping, is_dropped):
    class Burning(Component): ...

    async def fail():
        raise KeyError

    def ignite(commands: Commands, coroutines: Coroutines, started: Local[list]):
        if not started:
            handle = coroutines.start(looping("a"), scope=commands.spawn(Burning()))
            started.append(handle.cancel_if_missing(Burning))
            if is_dropped:
                coroutines.start(fail())

    app.add_systems(Update, ignite)
    if is_dropped:
        with pytest.raises(KeyError):
            frame()
    else:
        assert frame() == ["a"]
    assert frame() == ["a ended" if is_dropped else "a"]


def test_it_is_superseded_only_by_its_own_system_and_scope(app, coroutines, frame, looping):
    def stranger(own: Coroutines):
        own.start(wait_frames(), scope=entity)

    entity = app.world.spawn()
    coroutines.start(looping("a"), scope=entity).cancel_if_superseded()
    coroutines.start(wait_frames(), scope=app.world.spawn())
    app.world.run_system(stranger)
    assert frame() == ["a"]
    coroutines.start(looping("b"), scope=entity)
    assert frame() == ["a ended", "b"]
    coroutines.start(looping("c"), scope=entity)
    assert frame() == ["c", "b"]


def test_beside_other_threads_finally_waits_for_the_end_of_the_schedule(app, frame, ran):
    handles = []

    async def leave_ashes(commands):
        try:
            await wait_frames(9)
        finally:
            ran.append("ended")
            commands.spawn()

    def owner(commands: Commands, coroutines: Coroutines):
        handles.append(coroutines.start(leave_ashes(commands)))

    def canceller():
        handles[0].cancel()
        ran.append(handles[0].done)

    app.add_systems(Update, owner).add_systems(Update, canceller, after=owner, threaded=True)
    with app:
        assert (frame(), len(app.world)) == ([True, "ended"], 1)


def test_awaiting_while_being_cancelled_raises(coroutines, frame, ran):
    async def clinging():
        try:
            try:
                await wait_frames(9)
            finally:
                await wait_frames()
        finally:
            ran.append("ended")

    handle = coroutines.start(clinging())
    frame()
    with pytest.raises(ScheduleError, match="being cancelled"):
        handle.cancel()
    assert ran == ["ended"]


def test_closing_cancels_all_even_if_one_raises(app, coroutines, frame, looping, ran):
    async def faulty():
        try:
            await wait_frames(9)
        finally:
            ran.append(coroutines.start(looping("late")).done)
            raise KeyError

    coroutines.start(looping("a"))
    coroutines.start(faulty())
    frame()
    with pytest.raises(KeyError):
        app.close()
    assert ran == ["a", True, "a ended"]
