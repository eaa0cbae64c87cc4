import itertools
import linecache
from types import ModuleType

import pytest

from covey.resumable import MissingSource, Routine, find_code, layout, place_of

GAME = """
import math
table = [lambda: x, lambda: x, lambda: lambda: 2, lambda: 3, lambda: 4]

def hidden(function):
    return lambda: function

@hidden
def decorated(): pass

class Door:
    @property
    def state(self): return 1
    @state.setter
    def state(self, value): pass

    async def open(self, speed):
        def inner(): return speed
        return [inner, lambda: math.sin(self), *[lambda: (n, speed) for n in "a"]]
"""
SCENE = '''
async def scene(actor, *others, speed: float = 1.0):
    """It walks."""
    for step in range(3):
        await actor.walk(f"step {step:>{speed}} of " "3 \\N{SNOWMAN}", lambda: {**others})
    def done(): return None
'''


@pytest.fixture
def load(tmp_path):
    numbers = itertools.count()

    def load(text):
        module = ModuleType("game")
        module.__file__ = str(file := tmp_path / f"game{next(numbers)}.py")
        file.write_text(text)
        exec(compile(text, module.__file__, "exec"), vars(module))
        return module

    return load


def made_by(coroutine):
    with pytest.raises(StopIteration) as stop:
        coroutine.send(None)
    return [each.__code__ for each in stop.value.value]


def codes_of(game):
    functions = [*game.table, game.table[2](), game.decorated(), game.Door.state.fset]
    return [each.__code__ for each in functions] + made_by(game.Door().open(1))


def test_each_function_has_a_place_at_which_another_import_finds_it(load):
    places = [place_of(code) for code in codes_of(load(GAME))]
    assert places == [
        "<lambda>",
        "<lambda>#2",
        "<lambda>#3",
        "<lambda>#4",
        "<lambda>#5",
        "<lambda>.<locals>.<lambda>",
        "decorated",
        "Door.state#2",
        "Door.open.<locals>.inner",
        "Door.open.<locals>.<lambda>",
        "Door.open.<locals>.<lambda>#2",
    ]
    moved = load("# A new first line.\n" + GAME)
    assert [find_code(moved, place) for place in places] == codes_of(moved)


@pytest.mark.parametrize("place", ["gone", "Door.gone", "<lambda>#6", "Door.open#2", ""])
def test_a_place_that_is_gone_is_not_found(load, place):
    assert find_code(load(GAME), place) is None


def test_a_routine_makes_functions_with_the_original_code(load):
    door = load(GAME).Door()
    ours, native = made_by(Routine.of(door.open(1)).run()), made_by(door.open(1))
    assert [*map(id, ours)] == [*map(id, native)]


def test_places_in_a_notebook(monkeypatch):
    monkeypatch.setitem(linecache.cache, "<cell>", (0, None, GAME.splitlines(True), "<cell>"))
    exec(compile(GAME, "<cell>", "exec"), vars(notebook := ModuleType("notebook")))
    for code in made_by(notebook.Door().open(1)):
        assert find_code(notebook, place_of(code)) is code


def test_without_source_only_a_lambda_has_no_place():
    exec(GAME, vars(game := ModuleType("game")))
    inner, nameless, _ = made_by(game.Door().open(1))
    assert find_code(game, place_of(inner)) is inner
    assert layout(inner) != layout(nameless)
    with pytest.raises(MissingSource):
        place_of(nameless)


def test_a_layout_is_the_same_in_every_process_and_version_of_python(load):
    assert layout(load(SCENE).scene.__code__) == "7243d6c0cf6c0246"


@pytest.mark.parametrize(
    ("old", "new", "is_same"),
    [
        ("It walks.", "It runs.", True),
        ('"""It walks."""', "# A comment.\n", True),
        ("async def", "\n\nasync def", True),
        ("float = 1.0", "int = 2", True),
        ("range(3)", "range( (3) )", True),
        ("range(3)", "range(3.0)", False),
        ("*others, speed", "*others, extra, speed", False),
        ("await ", "", False),
        ("return None", "return 0", False),
        (" of ", " in ", False),
    ],
)
def test_a_layout_changes_only_with_the_code(load, old, new, is_same):
    before, after = load(SCENE).scene, load(SCENE.replace(old, new)).scene
    assert (layout(before.__code__) == layout(after.__code__)) == is_same
