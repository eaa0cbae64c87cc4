"""Random nests of control flow do the same natively and when they are rebuilt after every step."""

import linecache
import random

import pytest

from covey.resumable import PAUSE, Routine, abandon

COMPOUNDS = [
    ("if {}:", "elif {}:", "else:"),
    ("if {}:",),
    ("for x in range({} % 3):", "else:"),
    ("for y in range({} % 3):",),
    ("while ask() % 3 and {}:", "else:"),
    ("try:", "except KeyError:", "else:"),
    ("try:", "finally:"),
    ("try:", "except KeyError as error:", "finally:"),
    ("with Manager({}) as x:",),
]
SIMPLE = ["x = {}", "y += {}", "{}", "await wait(x)", "x = y + 1"]
EXPRESSIONS = [
    "(await wait({}))",
    "ask({}, {})",
    "({} and {})",
    "({} or {})",
    "({} if {} else {})",
    "({} < {} <= {})",
    "({} - {})",
    "(x := {})",
    "(not {})",
]


def filled(template, dice, depth=2):
    def expression():
        if depth == 0 or dice.random() < 0.3:
            return dice.choice(["x", "y", "1", "ask()", "(await wait(y))"])
        return filled(dice.choice(EXPRESSIONS), dice, depth - 1)

    return template.format(*(expression() for _ in range(template.count("{}"))))


def block(dice, depth, is_in_loop):
    for _ in range(dice.randint(1, 2)):
        if depth and dice.random() < 0.7:
            for header in dice.choice(COMPOUNDS):
                yield filled(header, dice)
                is_loop = is_in_loop or header.startswith(("for", "while"))
                yield from (" " + line for line in block(dice, depth - 1, is_loop))
        else:
            yield filled(dice.choice(SIMPLE), dice)
    if dice.random() < 0.25:
        jumps = ["return {}", "raise KeyError({})", *["break", "continue"] * 2 * is_in_loop]
        yield filled(dice.choice(jumps), dice)


def play(code, take_over):
    log = []

    def ask(*values):
        log.append(values)
        return len(log) * 7 % 5 if len(log) < 300 else 0

    async def wait(value):
        await PAUSE
        return ask("waited", value)

    class Manager:
        def __init__(self, value):
            self.value = value

        def __enter__(self):
            return ask("enter", self.value)

        def __exit__(self, kind, *details):
            return ask("exit", self.value, kind) % 2

    exec(code, names := {"ask": ask, "wait": wait, "Manager": Manager})
    try:
        take_over(names["program"](1, 2), log)
    except (StopIteration, KeyError) as end:
        return log, repr(end)


def natively(coroutine, log):
    while True:
        log.append(coroutine.send(None))


def rebuilding(coroutine, log):
    coroutine = (routine := Routine.of(coroutine)).run()
    while True:
        log.append(coroutine.send(None))
        if routine.obstacle() is None:
            abandon(coroutine)
            coroutine = routine.resume()


@pytest.mark.parametrize("seed", range(40))
def test_a_random_program(seed, monkeypatch):
    lines = ["async def program(x, y):\n"]
    lines += [f" {line}\n" for line in block(random.Random(seed), 3, is_in_loop=False)]
    monkeypatch.setitem(linecache.cache, "<program>", (0, None, lines, "<program>"))
    code = compile("".join(lines), "<program>", "exec")
    assert play(code, rebuilding) == play(code, natively), "".join(lines)
