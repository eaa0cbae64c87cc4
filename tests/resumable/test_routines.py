import gc
import inspect
import linecache
import traceback
import warnings
import weakref
from types import CellType

import pytest

from covey.resumable import PAUSE, NotResumable, Routine, abandon

counter = 0


def copied(routine):
    cells = {}
    for name, cell in routine.cells.items():
        try:
            value = cell.cell_contents
        except ValueError:
            continue
        cells[name] = CellType(copied(value) if isinstance(value, Routine) else value)
    return Routine(routine.code, routine.globals, cells)


def result_of(coroutine):
    try:
        while True:
            coroutine.send(None)
    except StopIteration as stop:
        return stop.value


def test_taking_over_closes_the_coroutine_without_a_warning():
    async def idle(value):
        await PAUSE
        return value

    with warnings.catch_warnings(action="error"):
        routine = Routine.of(original := idle(3))
        assert inspect.getcoroutinestate(original) == inspect.CORO_CLOSED
        with pytest.raises(NotResumable, match="started"):
            Routine.of(original)
    assert not routine.has_begun
    (native := routine.resume()).send(None)
    assert routine.has_begun
    assert result_of(native) == 3


def test_an_unstarted_coroutine_can_be_read_and_made_again():
    async def double(value):
        return value * 2

    again = Routine.read(original := double(2)).run()
    assert (result_of(original), result_of(Routine.of(again).run())) == (4, 4)


def test_free_and_global_variables_stay_shared():
    total = 0

    async def add(other=lambda: None):
        global counter
        nonlocal total
        total += 1
        await PAUSE
        counter = total = total + 1

    (native := Routine.of(add()).run()).send(None)
    total *= 10
    result_of(native)
    assert (total, counter) == (11, 11)


def test_a_state_that_is_taken_from_inside_goes_on_after_that_statement():
    states, log = [], []

    def save():
        states.append(copied(routine))

    async def inner():
        log.append("before")
        save()
        log.append("after")
        return save()

    async def outer():
        try:
            await inner()
        finally:
            save()
            log.append("finally")
        return "end"

    result_of((routine := Routine.of(outer())).run())
    seen = []
    for state in list(states):
        log.clear()
        native = state.resume()
        assert log == []
        seen.append((result_of(native), *log))
    assert seen == [("end", "after", "finally"), ("end", "finally"), ("end", "finally")]


def test_a_state_from_the_middle_of_a_statement_has_an_obstacle():
    found = []

    def save():
        found.append(routine.obstacle())
        return ()

    async def echo(value):
        await PAUSE

    async def saves():
        await PAUSE
        if save():
            pass
        for _ in save():
            pass
        await echo(save())
        return save(), await echo(1)

    result_of((routine := Routine.of(saves())).run())
    assert ["middle of a statement" in each for each in found] == [True] * 4


def test_a_running_coroutine_cannot_be_abandoned():
    async def rash():
        abandon(native)

    native = Routine.of(rash()).run()
    with pytest.raises(ValueError, match="after its step"):
        native.send(None)


def test_a_traceback_is_that_of_the_native_coroutine():
    async def inner():
        for divisor in (1, 0):
            await PAUSE
            print(1 / divisor)

    async def outer():
        with warnings.catch_warnings():
            return 1 + (await inner())

    def frames(coroutine):
        with pytest.raises(ZeroDivisionError) as raised:
            result_of(coroutine)
        lines = traceback.walk_tb(raised.tb)
        return [(each.f_code.co_filename, each.f_code.co_qualname, line) for each, line in lines]

    assert frames(Routine.of(outer()).run()) == frames(outer())


def test_temporaries_are_let_go_as_soon_as_python_would():
    class Endless:
        def __iter__(self):
            return self

        def __next__(self):
            return 1

        def __enter__(self):
            pass

        def __exit__(self, *details):
            return True

    alive = weakref.WeakSet()

    def made():
        alive.add(value := Endless())
        return value

    async def hold(value):
        await PAUSE

    async def work():
        for _ in made():
            await hold(made())
            break
        with made():
            for _ in made():
                raise KeyError(await hold(made()))
        if (made(), await hold(made()))[0]:
            await PAUSE
            return len(alive)

    gc.disable()
    try:
        assert result_of(Routine.of(work()).run()) == 0
    finally:
        gc.enable()


def test_a_coroutine_without_source_is_refused_and_stays_usable():
    exec("async def made(): return 1", names := {})
    with pytest.raises(NotResumable, match="source of made is not available"):
        Routine.of(coroutine := names["made"]())
    assert result_of(coroutine) == 1


def test_a_coroutine_whose_file_has_changed_is_refused(tmp_path):
    (file := tmp_path / "game.py").write_text("async def made(): return 22")
    exec(compile("async def made(): return 1", str(file), "exec"), names := {})
    with pytest.raises(NotResumable, match="no longer has the made"):
        Routine.of(coroutine := names["made"]())
    assert result_of(coroutine) == 1


def test_a_coroutine_that_reads_its_own_frame_is_refused():
    async def curious(value):
        return locals()

    with pytest.raises(NotResumable, match=r"locals\(\)"):
        Routine.of(coroutine := curious(1))
    assert result_of(coroutine) == {"value": 1}


def test_the_source_of_a_notebook_cell_comes_from_linecache(monkeypatch):
    text = """from __future__ import annotations
async def made(pause):
    class Local:
        field: Undefined
    def typed(value: Undefined): pass
    await pause
    return Local.__qualname__, typed.__annotations__
"""
    monkeypatch.setitem(linecache.cache, "<cell>", (0, None, text.splitlines(True), "<cell>"))
    exec(compile(text, "<cell>", "exec"), names := {})
    routine = Routine.of(names["made"](PAUSE))
    assert result_of(routine.run()) == ("made.<locals>.Local", {"value": "Undefined"})
