"""Each shape of coroutine does the same natively, on a Routine, and resumed at every await."""

import contextlib
import io
import pickle
import sys
from types import CellType, FunctionType

import pytest

from covey.resumable import PAUSE, NotResumable, Routine, abandon, find_code, place_of

MODULE = sys.modules[__name__]
SHAPES, BLOCKED = [], {}
level = "global"


def shape(function):
    SHAPES.append(function)
    return function


def blocked(reason):
    """The shape runs as it is written, but cannot be stored at some of its awaits."""
    return lambda function: BLOCKED.setdefault(function, reason) and shape(function)


class Log(list):
    def __call__(self, *values, **named):
        self.append(repr((values, named)))
        return values[0] if values else None

    async def wait(self, value=None):
        self("before", value)
        await PAUSE
        self("after", value)
        return value


class Noisy:
    """It logs whatever is done with it."""

    def __init__(self, log, value, swallows=False):
        self.log, self.value, self.swallows = log, value, swallows

    def __repr__(self):
        return f"Noisy({self.value})"

    def __bool__(self):
        return bool(self.log(self.value, "bool"))

    def __format__(self, spec):
        return self.log(f"{self.value}{spec}", "format")

    def __iter__(self):
        self.log("iter")
        return Countdown(self.log, self.value)

    def __aiter__(self):
        return Countdown(self.log, self.value)

    def __getitem__(self, key):
        return self.log(self.value, "get", key)

    def __setitem__(self, key, value):
        self.log("set", key, value)

    def __enter__(self):
        return self.log(self.value, "enter")

    def __exit__(self, kind, error, traceback):
        self.log("exit", self.value, kind, error, traceback is None)
        return self.swallows and kind is not GeneratorExit

    async def __aenter__(self):
        return await self.log.wait(self.value)

    async def __aexit__(self, kind, error, traceback):
        if kind is not GeneratorExit:
            await self.log.wait(("exit", kind))
        return self.swallows and kind is not GeneratorExit


class Countdown:
    def __init__(self, log, left):
        self.log, self.left = log, left

    def __next__(self):
        if not self.log(self.left, "next"):
            raise StopIteration
        self.left -= 1
        return self.left

    async def __anext__(self):
        if not await self.log.wait(self.left):
            raise StopAsyncIteration
        self.left -= 1
        return self.left


@shape
async def parameters(log, a=1, /, *rest, b=2, **named):
    """A docstring."""
    total: int = a + b
    unused: int  # noqa: F842
    await PAUSE
    del a
    await PAUSE
    return total, rest, named


@shape
async def branches(log):
    for number in range(4):
        if log(number) == 0:
            await log.wait("a")
            number = 7
        elif log(number) == 1:
            log("no wait")
        elif await log.wait(number == 2):
            await log.wait("c")
        else:
            number += 1
            await log.wait(number)
        log(number)


@shape
async def for_loops(log):
    for outer in Noisy(log, 3):
        for index, (key, _) in enumerate({"a": 1, "b": 2}.items()):
            await log.wait((outer, index, key))
            if outer == 1:
                break
            if outer == 2:
                continue
            log("end of the body")
        else:
            await log.wait("else")
            if outer == 0:
                break
    else:
        log("never")
    total = 0
    for number in await log.wait([1, 2, 3]):
        total += number
    for Noisy(log, 0)[await log.wait("key")] in "xy":
        await PAUSE
    return total


@shape
async def while_loops(log):
    left = 3
    while log(left):
        left -= 1
        await PAUSE
    else:
        await log.wait("else")
    for limit in (2, 9):
        while (left := await log.wait(left + 1)) < limit:
            if left == 4:
                continue
            if await log.wait(left == 5):
                break
        else:
            await log.wait("over")
            continue
        log("broke")


@shape
async def order_of_operands(log):
    x = 1
    log(x, await log.wait(2), (x := 5), await log.wait(x), log(3), k=log(4), j=await log.wait(5))
    log(*Noisy(log, 2), await log.wait(1), *Noisy(log, 1), **{"a": log(1)}, b=await log.wait())
    log(*Noisy(log, 2), k=await log.wait(1))
    log(*await log.wait([1]), **await log.wait({"a": 1}))
    log([log(1), await log.wait(2)], (log(3), -await log.wait(4)), {log(5), await log.wait(6)})
    shared = {"a": 1}
    log({log(1): log(2), **shared, await log.wait(3): shared.clear(), **await log.wait({4: 5})})
    log(Noisy(log, 1)[log(1) : await log.wait(2), log(3) :, await log.wait(4)])
    log(f"{Noisy(log, 1):>3} {await log.wait('a')!r} {log(2):{await log.wait(4)}}{log(3)}")
    log(log(1) + await log.wait(2) * await log.wait(3), (await log.wait(1j)).imag)
    log([each * 2 for each in await log.wait([1, 2])])
    return await (await log.wait(log)).wait(await log.wait("nested"))


@shape
async def short_circuits(log):
    for a in (0, 1):
        for b in (0, 1):
            log(Noisy(log, a) and await log.wait(b) and log("third"))
            log(await log.wait(a) or Noisy(log, b) or await log.wait("last"))
            log(await log.wait("yes") if Noisy(log, a) else log("no"))
            log(log(a) < await log.wait(b) <= log(1) < await log.wait(2))
            if Noisy(log, a) and not (await log.wait(b) or Noisy(log, b)):
                log("taken")
            if Noisy(log, b) if await log.wait(a) else Noisy(log, a):
                log("taken")


@shape
async def assignments(log):
    box, items, count = Noisy(log, 1), [1], 1
    alias = items
    count += await log.wait(count := 10)
    items += await log.wait([2])
    log(box).value += await log.wait(2)
    log(box)[log("key")] *= await log.wait(3)
    box[await log.wait(1) :] += 1
    first = box[await log.wait("key")] = (await log.wait(box)).value = log("value")
    a, *b = await log.wait((1, 2, 3))
    typed: int = await log.wait(4)
    return count, alias, box, first, a, b, typed


@shape
async def matches(log):
    for value in (0, [1, 2, 3], [5, 6], {"a": 1, "b": 2}, Noisy(log, 4), "other"):
        match await log.wait(value):
            case 0:
                await log.wait("zero")
            case [first, *rest] if await log.wait(first > 1):
                await log.wait(rest)
            case {"a": found, **others} if log(found):
                await log.wait(others)
                continue
            case Noisy(value=inner) as whole:
                await log.wait((inner, whole))
        log("after")
    return first


@shape
async def exceptions(log):
    for number in (0, 1, 2):
        try:
            await log.wait(number)
            log(1 // number, [0, 1][number])
        except ZeroDivisionError as error:
            log(error)
        except log(IndexError):
            log(sys.exc_info()[0])
        else:
            await log.wait("else")
        finally:
            log("finally")
    try:
        await log.wait()
        raise ExceptionGroup("both", [KeyError(1), OSError(2)])
    except* KeyError as group:
        log(group)
    except* OSError:
        log("other")
    raise KeyError(await log.wait(1)) from await log.wait(OSError())


@shape
async def assertions(log):
    assert await log.wait(1), await log.wait("unused")
    with contextlib.suppress(AssertionError):
        assert await log.wait(0), await log.wait("message")
    log("end")


@shape
async def waits_in_finally(log):
    for number in range(4):
        try:
            try:
                if number == 1:
                    continue
                for _ in "a":
                    break
                if number == 2:
                    break
            finally:
                await log.wait("inner")
            log("fell through")
        finally:
            log("outer")
    try:
        with Noisy(log, 1):
            return log("result")
    finally:
        await log.wait("last")


@shape
async def managers(log):
    with Noisy(log, 1) as a, Noisy(log, await log.wait(2), swallows=True) as b:
        await log.wait((a, b))
        raise KeyError("swallowed")
    for _ in range(2):
        with Noisy(log, 3), Noisy(log, 4), Noisy(log, 5), Noisy(log, 6), Noisy(log, 7):
            await PAUSE
            continue
    try:
        with Log():
            log("never")
    except TypeError as error:
        log("does not support the context manager protocol" in str(error))
    with Noisy(log, 8):
        await PAUSE
        raise OSError("kept")


@shape
async def asynchronous_statements(log):
    async with Noisy(log, 1) as a, Noisy(log, 2):
        async for number in Noisy(log, 2):
            await log.wait((a, number))
        else:
            await log.wait("else")
        async for number in Noisy(log, 2):
            return number


@shape
async def closures(log):
    count = 0

    def bump(by=1):
        nonlocal count
        count += by

    async def inner():
        nonlocal count
        count += await log.wait(10)
        bump()

    readers = [lambda: 1, lambda: 2, lambda: count, lambda: -count]
    readers += [lambda n=n: n + count for n in (1, 2)]
    await inner()
    bump()
    await PAUSE
    return count, [each() for each in readers], inner.__qualname__, readers[-1].__qualname__


@shape
async def scopes(log):
    import os.path
    from math import pi as half_turn

    iter, next, n = "shadowed", "too", 5
    for _ in "ab":
        await PAUSE
        log([-level for level in (1, 2)], level, {n: n for n in (1, 2)}, n, sum(n for _ in "ab"))
        log([(last := each) for each in (1, 2)], last, [[-n for n in (n, 1)] for n in (3, 4)], n)
        log(os.path.basename("a"), half_turn, iter, next)
        os = __import__("os")


@shape
async def recursion(log, depth=3):
    return depth and await recursion(log, depth - 1) + await log.wait(depth)


class Base:
    async def act(self, log):
        return await log.wait("base")


class _Derived(Base):
    __secret = "private"

    async def act(self, log, __count=1):
        __local = await super().act(log)
        await log.wait((self.__secret, __local, __count, __class__.__name__))
        return (lambda: (self.__secret, __local))(), await super().act(log)


@shape
async def methods(log):
    return await _Derived().act(log)


class Hooked:
    def __init__(self, log):
        self.log = log

    async def __covey_await__(self):
        return await self.log.wait("hook")

    def __await__(self):
        return self.__covey_await__().__await__()


@shape
async def hook(log):
    return await Hooked(log)


@shape
async def faulty_awaits(log):
    try:
        await 3
    except TypeError as error:
        log(error)
    await PAUSE
    raise StopIteration


@blocked("handles an exception")
async def waits_in_except(log):
    try:
        raise KeyError(1)
    except KeyError as error:
        await log.wait(error)
        raise


@blocked("handles an exception")
async def waits_in_finally_with_an_exception(log):
    try:
        await PAUSE
        raise KeyError(1)
    finally:
        if sys.exc_info()[0] is KeyError:
            await PAUSE


@blocked("handles an exception")
async def leaves_asynchronously_with_an_exception(log):
    async with Noisy(log, 1, swallows=True):
        raise KeyError


@blocked("comprehension")
async def waits_in_a_comprehension(log):
    log(log(1), [await log.wait(n) for n in (1, 2)], [n async for n in Noisy(log, 1)])
    await PAUSE


class Foreign:
    def __await__(self):
        yield "foreign"
        return 5


@blocked("awaits a Foreign")
async def foreign_awaitable(log):
    log(await Foreign())
    await PAUSE


async def numbers():
    await PAUSE
    yield 1


@blocked("async.generator")
async def async_generator(log):
    async for number in numbers():
        await log.wait(number)


@blocked("source of made is not available")
async def awaits_what_has_no_source(log):
    names = {}
    exec("async def made(log): return await log.wait(1)", names)
    return await names.pop("made")(log)


def rebuild_function(place, closure, defaults):
    return FunctionType(find_code(MODULE, place), globals(), None, defaults, closure)


def rebuild_routine(place, cells):
    return Routine(find_code(MODULE, place), globals(), cells)


def fill(cell, contents):
    (cell.cell_contents,) = contents


def new_cell():
    return CellType()


def contents_of(cell):
    try:
        return [cell.cell_contents]
    except ValueError:
        return None


class Copier(pickle.Pickler):
    """It stores code by its place, as a save does."""

    def reducer_override(self, value):
        if isinstance(value, Routine):
            return rebuild_routine, (place_of(value.code), value.cells)
        if isinstance(value, CellType):
            return new_cell, (), contents_of(value), None, None, fill
        if isinstance(value, FunctionType) and "<locals>" in value.__qualname__:
            state = place_of(value.__code__), value.__closure__, value.__defaults__
            return rebuild_function, state
        if isinstance(value, type(sys)):
            return __import__, (value.__name__,)
        return NotImplemented


def copied(*values):
    Copier(file := io.BytesIO()).dump(values)
    return pickle.loads(file.getvalue())


def advance(coroutine, log, steps=1000, action=lambda coroutine: coroutine.send(None)):
    """Return whether the coroutine is still suspended after these steps."""
    try:
        for _ in range(steps):
            log("step", type(action(coroutine)))
    except StopIteration as stop:
        log("returned", stop.value)
    except Exception as error:
        log("raised", error, error.__cause__)
    return coroutine.cr_suspended


def each_stop(function):
    """Yield a count of steps, and the routine, its native coroutine and its log after those."""
    for steps in range(1, 1000):
        routine = Routine.of(function(log := Log()))
        if not advance(coroutine := routine.run(), log, steps):
            assert steps > 1
            return
        yield steps, routine, coroutine, log
        if coroutine.cr_suspended:
            advance(coroutine, log)


ENDINGS = {
    "send": lambda coroutine: coroutine.send(None),
    "throw": lambda coroutine: coroutine.throw(ZeroDivisionError("thrown")),
    "close": lambda coroutine: coroutine.close(),
}


def finish(coroutine, log, ending):
    if advance(coroutine, log, 1, ENDINGS[ending]):
        advance(coroutine, log)
    return list(log)


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("function", SHAPES)
def test_a_routine_and_its_copies_do_what_the_native_coroutine_does(function, ending):
    for steps, routine, coroutine, log in each_stop(function):
        advance(native := function(native_log := Log()), native_log, steps)
        expected = finish(native, native_log, ending)
        if routine.obstacle() is None:
            twin, twin_log = copied(routine, log)
            resumed = twin.resume()
            assert twin_log == log
            twin, twin_log = copied(twin, twin_log)  # A resumed routine can be stored at once.
            abandon(resumed)
            assert finish(twin.resume(), twin_log, ending) == expected
        assert finish(coroutine, log, ending) == expected


@pytest.mark.parametrize("function", SHAPES)
def test_only_what_cannot_be_resumed_has_an_obstacle(function):
    obstacles = []
    for _, routine, _, _ in each_stop(function):
        if routine.obstacle():
            with pytest.raises(NotResumable, match=BLOCKED.get(function, "no obstacle")):
                routine.run()
            obstacles.append(routine.obstacle())
    assert bool(obstacles) == (function in BLOCKED)


@pytest.mark.parametrize("function", SHAPES)
def test_abandoning_runs_nothing_and_leaves_the_cells(function):
    def state(routine):
        found = {name: contents_of(cell) for name, cell in routine.cells.items()}
        inner = routine.cells["@awaited"].cell_contents
        return found, state(inner) if isinstance(inner, Routine) else None

    for _, routine, coroutine, log in each_stop(function):
        before = state(routine), list(log)
        abandon(coroutine)
        assert (state(routine), log) == before
        assert coroutine.cr_frame is None
