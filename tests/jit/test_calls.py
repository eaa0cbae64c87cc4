"""Compiled functions that Python calls."""

import contextlib
import copy
import io
import random
import signal
import sys
import threading
import traceback
from collections import deque

import numpy as np
import pytest

from covey import AccessError, App, CompileError, Random, ResMut, Update, Vec2, compiled
from covey.jit import linking

HEAD = """
import copy, dataclasses, enum, math, random
from collections import Counter, OrderedDict, defaultdict, deque
from dataclasses import dataclass
from typing import NamedTuple
import numpy as np
from covey import *

class Tile(enum.Enum):
    WALL = "#"
    FLOOR = "."

class Point(NamedTuple):
    x: int
    y: int

@dataclass
class Room:
    x: int
    y: int
    name: str = "room"
    doors: list = dataclasses.field(default_factory=list)

class Health(Component):
    value: f32 = 1.0
    tile: Tile = Tile.WALL
    at: Vec2 = Vec2(0, 0)
    cooldown: Timer = field(default_factory=lambda: Timer(1.0))

class Pack(Component):
    weight: int = 0
    items: list[str] = field(default_factory=list)

class Level(Resource):
    tiles: Array[np.int32]
    depth: int = 0
"""


def picture(value, seen):
    """It shows classes, order and sharing."""
    if isinstance(value, list | dict | set | deque | np.ndarray) or hasattr(value, "__dict__"):
        if id(value) in seen:
            return "again", seen[id(value)][0]
        seen[id(value)] = len(seen), value
    if isinstance(value, np.ndarray):
        others = [each for _, each in seen.values() if isinstance(each, np.ndarray)]
        shares = [np.shares_memory(value, each) for each in others]
        return value.dtype, value.shape, value.tolist(), value.flags.writeable, shares
    if isinstance(value, random.Random):
        return value.getstate()
    if isinstance(value, dict):
        return (
            value.__class__,
            getattr(value, "default_factory", 0),
            picture([*value.items()], seen),
        )
    if isinstance(value, list | tuple | set | frozenset | deque):
        return value.__class__, getattr(value, "maxlen", 0), [picture(v, seen) for v in value]
    if hasattr(value, "__schema__"):
        return type(value), [picture(getattr(value, f.name), {}) for f in value.__schema__.fields]
    if type(value).__name__ in ("Room", "Node"):
        return type(value), picture(sorted(vars(value).items()), seen)
    return type(value), repr(value)


def outcome(function, arguments):
    random.seed(3)
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        try:
            result = function(*arguments)
        except CompileError:
            raise
        except Exception as error:
            result = type(error), str(error)
    return picture([arguments, result], {}), printed.getvalue(), random.getstate()


@pytest.fixture
def alike(load):
    """The script's `f` does the same both ways, with each tuple of arguments in `cases()`."""

    def check(script):
        module = load(HEAD, script)
        fast = compiled(module.f)
        for ours, theirs in zip(module.cases(), module.cases(), strict=True):
            assert outcome(fast, ours) == outcome(module.f, theirs)
        return module

    return check


@pytest.fixture
def programs(monkeypatch):
    """Each Program that is read from now on."""
    made, plain = [], linking.KernelProgram
    monkeypatch.setattr(linking, "KernelProgram", lambda *a: made.append(plain(*a)) or made[-1])
    return made


def test_a_level_is_generated_as_by_the_interpreter(alike):
    alike("""
    def f(width, height, seed):
        rng = random.Random(seed)
        tiles = [[Tile.WALL] * width for _ in range(height)]
        rooms = []
        for n in range(8):
            room = Room(rng.randrange(width - 3), rng.randrange(height - 3), f"room {n}")
            for y in range(room.y, room.y + 3):
                for x in range(room.x, room.x + 3):
                    tiles[y][x] = Tile.FLOOR
            if rooms:
                room.doors.append(rooms[-1])
                rooms[-1].doors.append(room)
            rooms.append(room)
        print("rooms:", len(rooms), random.random())
        return tiles, rooms, {room.name: room for room in rooms}, rng

    def cases():
        return [(20, 10, 1), (9, 30, 2), (3, 3, 0), (12, 12, 2**64 - 5), (12, 12, 7)]
    """)


def test_every_sort_of_result_comes_back(alike):
    alike("""
    TABLE = {"a": [1, 2]}
    START = Health(3.0)

    class Node:
        def __init__(self, n):
            self.next = None
            if n % 2:
                self.odd = n > 2

    def f(n):
        chain = Node(0)
        for each in range(n):
            node = Node(each)
            node.next, chain = chain, node
        groups = defaultdict(list)
        groups[n % 2].append(n / 2)
        row, pack = [n > 1, False], Pack(n, ["a"])
        mixed = [n, 0.5, None, "é", Vec2(n, 1), Point(n, 2), (row, Tile.FLOOR), True]
        health = Health(0.1 * n, Tile.FLOOR)
        numbers = (np.float32(n), np.uint8(n), np.bool(n), random.getrandbits(100), Color(1, 0, 0))
        sets = ({n * 37 % 11, 8, 16, 0}, frozenset([n]), deque(row, 5), Counter("aab"))
        records = ([health, health], pack, Pack(0, ["b"]).items, Health().cooldown, START)
        rest = (TABLE["a"] is None, OrderedDict(b=row), tuple(row), [], f, Room)
        return [chain], groups, mixed, [numbers], [sets], [records], [rest]

    def cases():
        return [(0,), (1,), (5,)]
    """)


def test_every_sort_of_argument_goes_in(alike):
    alike("""
    def f(value, scale=2, *rest, key="k"):
        return value, repr(value), scale, rest, key

    def cases():
        room = Room(1, 2, "hall", [3])
        values = [1, 2.5, True, None, "text", Vec2(1, 2), Tile.WALL, Point(1, 2), np.int16(3)]
        values += [[], [1, 2], [1, None], {"a": {3, 1}}, deque([1], 4), [room, room], -(2**100)]
        return [(each,) for each in values] + [(1, 0.5, "a", [2])]
    """)


def test_an_attribute_that_an_earlier_argument_lacked_is_seen(alike):
    module = alike("""
    class Node:
        def __init__(self, **given):
            vars(self).update(given)

        def cost(self):
            return self.base + getattr(self, "extra", 0)

    def f(node):
        return node.cost()

    def cases():
        nodes = [Node(base=1), Node(base=1, extra=5), Node(base=2), Node(base=2, cost=int)]
        return [(each,) for each in nodes]
    """)
    mixed = module.Node(base=module.Node(base=1), extra=1)
    with pytest.raises(TypeError, match=r"give \.extra to all or to none"):
        compiled(module.f)(mixed)


def test_arrays_are_changed_in_place_and_keep_their_sharing(alike):
    module = alike("""
    MASKS = {"cross": np.eye(3)}

    def f(grid, others):
        grid[1:] += grid[:-1]
        others[0][0] = 7
        made = np.zeros((3, 4), np.float32)
        return grid, grid[1], made, made, made[::-1, 1], [grid * 2], np.zeros(0), others[0]

    def mask(n):
        return MASKS["cross"], MASKS["cross"][n], n

    def cases():
        grid = np.arange(12).reshape(3, 4)
        turned = np.arange(20).reshape(4, 5)
        return [(grid, [grid[2]]), (turned.T[::2], [np.ones(2, int)]), (grid.copy(), [grid[0, :0]])]
    """)
    whole, row, _ = compiled(module.mask)(1)
    assert whole is module.MASKS["cross"] is row.base


def test_records_and_generators_get_their_changes_also_after_a_failure(alike):
    alike("""
    def f(rng, own, healths, pack, fails):
        for health in healths:
            health.value += rng.random() + own.gauss(0, 1)
            health.tile, health.at = Tile.FLOOR, health.at + Vec2(1, 2)
            health.cooldown.tick(0.25)
        pack.weight += len(pack.items)
        if fails:
            raise KeyError(pack.weight)
        return healths[0], own, pack.items, copy.copy(pack), healths[0] is healths[-1]

    def cases():
        one = Health()
        groups = [([one, Health(), one], False), ([Health(2.0)], True)]
        return [(Random(4), random.Random(5), h, Pack(1, ["a", "b"]), x) for h, x in groups]
    """)


def test_a_resource_with_an_array_is_changed(alike):
    alike("""
    def f(level, anew):
        level.tiles[0, 0] = 5
        level.depth += 1
        if anew:
            level.tiles = np.ones((3, 3), np.int32)
        return level.tiles.sum()

    def cases():
        return [(Level(np.zeros((2, 2), np.int32)), anew) for anew in (False, True)]
    """)


def test_new_values_need_no_new_program(load, programs):
    module = load(
        HEAD,
        """
    @compiled
    def f(n, text, rooms, rng, grid):
        return n + len(text) + sum(room.x for room in rooms) + rng.integer(0, 1) + len(grid)
    """,
    )

    def call(n):
        rooms = [module.Room(n, 0)] * n
        return module.f(n, "a" * n, rooms, Random(n), np.zeros(n))

    assert call(1) == 4
    programs.clear()
    assert [call(n) for n in range(5)] == [n * n + 3 * n for n in range(5)]
    assert not programs


def test_changed_globals_and_new_code_are_seen(load):
    module = load("""
    from covey import compiled
    SCALE = 2
    def helper(n): return n + 1
    def other(n): return n + 100

    @compiled
    def f(n, extra=0): return helper(n) * SCALE + extra
    """)
    assert module.f(1) == 4
    for module.SCALE in (3, 4, 0.5):
        assert module.f(extra=0, n=1) == 2 * module.SCALE
    module.helper.__code__ = module.other.__code__
    module.f.__wrapped__.__defaults__ = (1000,)
    assert module.f(2) == 1051


@compiled
def divide(a, b):
    return a // b


def runs_natively(function, *arguments):
    frames = []
    sys.setprofile(lambda frame, *_: frames.append(frame.f_code))
    try:
        function(*arguments)
    finally:
        sys.setprofile(None)
    return getattr(function, "__wrapped__", function).__code__ not in frames


def test_the_environment_switches_it_off(monkeypatch):
    assert divide(7, 2) == 3
    assert runs_natively(divide, 7, 2)
    monkeypatch.setenv("COVEY_INTERPRET", "1")
    assert not runs_natively(divide, 7, 2)


def test_failures_are_pythons():
    with pytest.raises(ZeroDivisionError) as caught:
        divide(1, 0)
    assert traceback.extract_tb(caught.value.__traceback__)[-1].line == "return a // b"
    with pytest.raises(TypeError, match=r"divide\(\) missing 1 required positional argument: 'b'"):
        divide(1)


def test_what_takes_a_systems_parameters_stays_a_plain_function(load):
    module = load(
        HEAD,
        """
    @compiled
    def heal(query: "Query[Mut[Later]]"): return len(query)

    @compiled
    def table(): return [n * n for n in range(4)]
    """,
    )
    assert module.heal([1, 2]) == 2
    assert not runs_natively(module.heal, [])
    assert module.table() == [0, 1, 4, 9]
    assert runs_natively(module.table)


@compiled
def roll(rng, sides):
    return rng.integer(0, sides)


@pytest.mark.parametrize("prepare", [compiled, lambda system: system])
def test_systems_of_both_sorts_call_it_also_in_a_clone(prepare, capsys):
    def play(rng: ResMut[Random]):
        print(roll(rng, 1000))

    app = App().insert_resource(Random(9)).add_systems(Update, prepare(play))
    for _ in range(3):
        app.update()
        app = copy.deepcopy(app)
    expected = Random(9)
    assert capsys.readouterr().out.split() == [str(expected.integer(0, 1000)) for _ in range(3)]


def test_references_to_one_component_share_their_copy(load):
    module = load(
        HEAD,
        """
    @compiled
    def hurt(one, other, pack):
        one.value -= len(pack)
        other.value *= 2

    @compiled
    def both(health, timer): timer.tick(0.5)
    """,
    )
    world = App().world
    entity = world.spawn(module.Health(10.0), module.Pack(0, ["a", "b"]))
    health, pack = world.get(entity, module.Health), world.get(entity, module.Pack)
    module.hurt(health, world.get(entity, module.Health), pack.items)
    assert world.get(entity, module.Health).value == 16
    with pytest.raises(AccessError, match="Pass only the Health"):
        module.both(health, health.cooldown)


@pytest.mark.parametrize(
    ("body", "argument", "cause"),
    [
        ("x.append(1)", "[1]", "gets a copy of each container"),
        ("x.append('a')", "[]", "gets a copy of each container"),
        ("x.x = 'a'", "Room(0, 0)", "gets a copy of each container"),
        ("x.items.clear()", "Pack()", "gets a copy of each container"),
        ("x[0] = 1", "np.broadcast_to(1, 3)", "read-only"),
        ("return (n for n in x)", "[1]", "Return a list of its items"),
        ("return lambda: x", "1", "cannot return the function <lambda>"),
        ("return defaultdict(lambda: x)", "1", "whose factory it has made"),
        ("a = []; a.append(a); return a", "1", "nested to any depth"),
    ],
)
def test_refusals_name_their_cause(load, body, argument, cause):
    module = load(HEAD, f"@compiled\ndef f(x): {body}\ngiven = {argument}")
    with pytest.raises(CompileError, match=cause):
        module.f(module.given)


@compiled
def squares(count, offset):
    return {n: [n * n + offset] for n in range(count)}


def test_threads_call_it_at_once():
    results = {}

    def work(offset):
        results[offset] = [squares(2000, offset) for _ in range(10)]

    threads = [threading.Thread(target=work, args=(n,)) for n in range(4)]
    for step in (threading.Thread.start, threading.Thread.join):
        for thread in threads:
            step(thread)
    assert results == {n: [squares.__wrapped__(2000, n)] * 10 for n in range(4)}


@compiled
def wait_for(flags):
    flags[1] = 1
    while flags[0] == 0:
        flags[2] += 1
    return True


def test_ctrl_c_ends_it_and_other_threads_run_meanwhile():
    flags = np.zeros(3, int)

    def press():
        while not flags[1]:
            pass
        signal.raise_signal(signal.SIGINT)

    thread = threading.Thread(target=press, daemon=True)
    thread.start()
    with pytest.raises(KeyboardInterrupt):
        wait_for(flags)
    thread.join()
    assert wait_for(np.ones(3, int))


def test_a_local_function_survives_cloudpickle():
    cloudpickle = pytest.importorskip("cloudpickle")
    scale = 3

    @compiled
    def scaled(vector):
        return vector * scale

    assert scaled(Vec2(1, 2)) == Vec2(3, 6)
    again = cloudpickle.loads(cloudpickle.dumps(scaled))
    assert again(Vec2(2, 2)) == Vec2(6, 6)
    assert runs_natively(again, Vec2(0, 0))
