"""What cannot be compiled is a CompileError that shows the line and a way out."""

import ast
import linecache
from pathlib import Path

import pytest

from covey import AccessError, App, CompileError, Update

HEAD = """
import math, time as clock
import numpy as np
from covey import *

class Body(Component):
    x: float = 0.0
    count: int = 0
    at: Vec2 = Vec2()
    label: str = ""
    extras: list = field(default_factory=list)

SCORES = [1.0]

@compiled
def system(bodies: Query[Mut[Body]], time: Res[Time]):
    for body in bodies:
        """
UNSUPPORTED = {
    "body.x = clock.time()": "Time resource",
    "with open('log'): pass": "`try` and `finally`",
    "class Inner: pass": "out of the function",
    "body.extras.append(1)": "list[str]",
    "SCORES.append(body.x)": "through ResMut or Local",
    "global SCORES; SCORES = []": "Keep what changes in a Resource",
    "body.x = max(1, 2, **{})": "Name each argument",
    "body.x = body.label is body.label": "Use ==",
    "body.label = body.label % 1": "Use .format()",
    "body.x = math.hypot(*[body.x] * body.count)": "Unpack it first",
}
MISTAKES = {
    "body.y = 1.0": AttributeError,
    "body.at.x = 1.0": AttributeError,
    "body.x = body.x.length()": AttributeError,
    "body.count = 0.5": TypeError,
    "body.at += 1.0": TypeError,
    "body.x = len(body.x)": TypeError,
    "body.x = body[0]": TypeError,
    "body.x = body.count()": TypeError,
    "for _ in body.count: pass": TypeError,
    "body.x = missing": NameError,
    "a, b, c = body.at": ValueError,
    "body.x = (1, 2)[2]": IndexError,
    "time.delta = 1.0": AccessError,
}


def refusal_of(system):
    with pytest.raises(CompileError) as caught:
        App().add_systems(Update, system).update()
    return caught.value


@pytest.mark.parametrize("line", UNSUPPORTED)
def test_an_unsupported_construct_shows_its_line_and_a_way_out(load, line):
    message = str(refusal_of(load(HEAD + line).system))
    assert "line 18, in system" in message
    assert line.splitlines()[0] in message
    assert UNSUPPORTED[line] in message
    assert "remove @compiled" in message


def test_one_error_has_every_refusal_at_the_users_own_expression(load):
    module = load("""
        import time
        from covey import *

        def stamp(names):
            return sorted(names, key=lambda name: time.time())

        @compiled
        def system(world: World, names: Query[Name]):
            first = id(names)
            for name in names:
                print(first, stamp([name.value]), name.value.encode())
                with name:
                    pass
    """)
    lines = str(refusal_of(module.system)).splitlines()
    marked = [lines[at - 1][m.index("^") : len(m)] for at, m in enumerate(lines) if "^" in m]
    assert marked == [
        "world: World",
        "id(names)",
        "stamp([name.value])",
        "sorted(names, key=lambda name: time.time())",
        "time.time()",
        "name.value.encode()",
    ]
    assert sum("has no `with`" in line for line in lines) == 1


@pytest.mark.parametrize("line", MISTAKES)
def test_a_certain_mistake_is_also_the_interpreters_exception(load, line):
    module = load(HEAD + line)
    error = refusal_of(module.system)
    assert isinstance(error, MISTAKES[line])
    assert "line 18, in system" in str(error)


def test_a_function_without_source_says_so():
    names = {"__name__": "__main__"}
    exec(compile(HEAD + "pass", "<typed>", "exec"), names)
    assert "file or a notebook cell" in str(refusal_of(names["system"]))


def test_a_notebook_cell_compiles(monkeypatch):
    text, name, names = HEAD + "if body: body.x = math.sqrt(9)\n", "<cell 1>", {"__name__": "cell"}
    monkeypatch.setitem(linecache.cache, name, (len(text), None, text.splitlines(True), name))
    for statement in ast.parse(text).body:
        exec(compile(ast.Module([statement], []), name, "exec"), names)
    app = App().add_systems(Update, names["system"])
    entity = app.world.spawn(names["Body"]())
    app.update()
    assert app.world.get(entity, names["Body"]).x == 3.0


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("body.x = 1.0", "body.x = 22.0"),
        ("body.x = body.count in {1, 2}", "body.x = body.count in {1, 33}"),
        ("body.at = Vec2(y=1.0)", "body.at =  Vec2(x=1.0)"),
        (
            "if body.x:\n            body.x = 1\n            body.x += 2\n        body.x += 3",
            "if body.x:\n            body.x = 1\n        body.x += 2\n        body.x += 3",
        ),
    ],
)
def test_an_edit_after_the_import_is_reported(load, before, after):
    module = load(HEAD + before)
    Path(module.__file__).write_text(HEAD + after)
    assert "Start the program again" in str(refusal_of(module.system))
