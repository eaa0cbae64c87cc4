import weakref

from covey import Coroutines, Update, wait_frames, wait_seconds, wait_until
from covey.resumable import abandon


def started(app, make):
    handles = []

    def start(coroutines: Coroutines):
        if not handles:
            handles.append(coroutines.start(make(coroutines)))

    app.add_systems(Update, start).update(0.25)
    return handles[0]


def test_each_kind_of_wait_can_be_resumed_between_frames(app, ran):
    async def other():
        await wait_frames(2)
        return "result"

    async def scene(coroutines):
        await wait_seconds(0.5)
        ran.append(await coroutines.start(other()))
        await wait_until(lambda: len(ran) > 7)
        ran.append("end")

    handle = started(app, scene)
    driver = handle._owner._driver
    for frame in range(2, 11):
        for each in driver.handles.values():
            abandon(each._coroutine)
            each._coroutine = each._routine.resume()
        driver.handles = {each._coroutine: each for each in driver.handles.values()}
        ran.append(frame)
        app.update(0.25)
    assert ran == [2, 3, 4, 5, 6, "result", 7, 8, "end", 9, 10]


def test_one_without_source_runs_natively(app, ran):
    exec(
        "async def made(): await wait(); ran.append(1)", names := {"wait": wait_frames, "ran": ran}
    )
    handle = started(app, lambda _: names["made"]())
    assert "source of made" in handle._why_not_resumable
    app.update()
    assert (handle.done, ran) == (True, [1])


def test_a_handle_does_not_keep_the_variables_of_a_coroutine_that_has_ended(app):
    class Thing:
        pass

    async def hold(thing):
        alive.add(thing)
        await wait_frames()

    alive = weakref.WeakSet()
    handle = started(app, lambda _: hold(Thing()))
    assert len(alive) == 1
    app.update()
    assert (handle.done, len(alive)) == (True, 0)
