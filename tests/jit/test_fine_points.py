"""Corners of the language in which a compiler could easily give another answer."""

import pytest

from covey import CompileError, Vec2


def test_each_caught_exception_is_a_value_of_its_own(same):
    script = """
    first, every = None, []
    for number in (1, 2, 3):
        try:
            raise ValueError(f"number {number}")
        except ValueError as error:
            first = first or error
            every.append(error)
            show = lambda: print(error)
            show()
    print(first, every[1])
    try:
        show()
    except NameError:
        print("The name is gone.")
    try:
        try:
            [].pop()
        except IndexError:
            try:
                {}[1]
            finally:
                raise
    except KeyError:
        raise first
    """
    assert same(script, may_raise=True)[-1] == "raised ValueError number 1"


def test_generators_and_exceptions(same):
    same("""
    def endless(source):
        while True:
            yield next(source)

    def recovering():
        try:
            yield 1 // 0
        except ZeroDivisionError as error:
            yield 2
            print(error)

    print(list(recovering()))
    try:
        print(list(endless(iter([1, 2]))))
    except StopIteration:
        print("stopped")
    except RuntimeError as error:
        print(error)
    """)


def test_a_written_list_stays_a_list(same):
    script = """
    print(max([1, 2], [3, 4]), next((n for n in ()), [1]), sum([[1], [2]], []))
    print(1 in [1, 2] == [1, 2], [1, 2, 3][1:], [1, "a"][-1])
    for at in range(3):
        print([1, 2][at])
    """
    assert same(script, may_raise=True)[-1] == "raised IndexError list index out of range"


def test_a_star_takes_its_items_before_later_calls(same):
    same("""
    items, table = [1, 2, 3], {1: 2}
    print([*items, items.pop()], (*items, items.pop()), {**table, 5: table.pop(1)})
    """)


def test_a_function_that_is_handed_out_sees_later_assignments(same):
    script = """
    x = 1
    def make():
        return lambda: x, (x + n for n in range(2))
    function, generator = make()
    x = 5
    print(function(), list(generator))
    del x
    try:
        function()
    except NameError:
        print("gone")
    """
    assert same(script) == ["5 [5, 6]", "gone"]


def test_a_dict_is_reversed_as_it_is_gone_through(same):
    script = """
    table = {1: 1, 2: 2, 3: 3, 4: 4}
    del table[2]
    for key, value in reversed(table.items()):
        table[1] = key
        print(key, value)
    print([*reversed(table.values())], [*reversed(table.keys())])
    for key in reversed(table):
        del table[key]
    """
    same(script, may_raise=True)


def test_special_methods_are_chosen_as_python_does(same):
    script = """
    class Base:
        def __add__(self, other): return "add"
        def __radd__(self, other): return "radd"
        def __lt__(self, other): return "lt"
        def __str__(self): return "str"
        def __repr__(self): return "repr"
        def __len__(self): return -1
        def __getitem__(self, at): return (1, 2)[at]
        def act(self): return 1

    class Same(Base): ...

    class Derived(Base):
        def __radd__(self, other): return "derived"
        def __gt__(self, other): return "gt"

    def run():
        base = Base()
        print(base + Same(), base + Derived(), base < Derived(), base, (base, 1))
        print([each for each in base], 2 in base, base.act())
        base.act = lambda: 2
        print(base.act(), Base().act())
        for attempt in (lambda: len(base), lambda: {}[base]):
            try:
                attempt()
            except (ValueError, KeyError) as error:
                print(error)
        raise ValueError(f"{base} {base!r}")
    """
    same(script, may_raise=True)


def test_an_attribute_that_a_class_gets_later_is_seen(same):
    script = """
    class Base:
        speed = 1

    class Derived(Base): ...

    def before_frame(app, frame):
        if frame == 1:
            Derived.speed = 2
        if frame == 2:
            Base.size = 3
        if frame == 3:
            del Derived.speed, Base.size

    def run():
        print(Derived.speed, Derived().speed, getattr(Base, "size", 0))
    """
    assert same(script, frames=4) == ["1 1 0", "2 2 0", "2 2 3", "1 1 0"]


def test_adding_to_an_empty_global_is_refused_for_the_true_reason(same):
    script = """
    LOG = []

    def run():
        try:
            LOG.append(1)
        except Exception:
            pass

    def before_frame(app, frame):
        LOG.clear()
    """
    with pytest.raises(CompileError, match="cannot change it"):
        same(script)


def test_a_list_is_empty_to_the_key_that_sorts_it(same):
    script = """
    items = [3, 1, 1, 2]
    items.sort(key=lambda each: each * items.count(each))
    print(items)
    for key in (lambda each: items.append(each) or each, lambda each: items[0]):
        try:
            items.sort(key=key)
        except (ValueError, IndexError) as error:
            print(error, items)
    """
    assert same(script)[0] == "[3, 1, 1, 2]"


def test_a_combination_of_flags_has_a_length_and_members(same):
    lines = same("""
        class Ill(enum.Flag):
            NONE, COLD, HOT, BOTH, WEAK = 0, 4, 1, 5, 2

        def run():
            for bits in range(8):
                print(len(Ill(bits)), [each.name for each in Ill(bits)])
    """)
    assert lines[5] == "2 ['COLD', 'HOT']"


def test_the_mean_of_points_that_may_be_none_can_be_spread(same):
    script = """
        for count in (2, 0):
            points = np.array([(at, 1.0) for at in range(count)])
            try:
                print(Vec2(*points.mean(axis=0)))
            except TypeError:
                print("none")
    """
    assert same(script) == [str(Vec2(0.5, 1)), "none"]


def test_medians(same):
    same("""
        for count in range(7):
            floats = np.array([random.random() for _ in range(count * 6)]).reshape(2, 3, count)
            for array in (floats, floats.astype(np.float32), (floats * 200).astype(np.uint8)):
                print(repr(np.median(array)), np.median(array[0, 0], axis=0), np.median(array, 1))
                print(np.median(array[1], axis=-1, keepdims=True), np.median(array, 2).tolist())
        print(np.median([3, 1, 2, 9]), np.median(np.array([[1, math.nan, 0], [-0.0, 1, -2]]), 1))
    """)


def test_an_object_with_no_repr_can_be_a_key(same):
    script = """
        class Node: ...

        START = Node()

        def run():
            costs = {START: 1, (other := Node()): 2}
            print(costs[other] + costs[START], repr(other).split()[0][-5:])
            del costs[START]
            costs[START]
    """
    assert same(script, may_raise=True)[0] == "3 .Node"


def test_a_dict_can_give_the_keywords_of_a_call(same):
    script = """
        class Unit(Component):
            hp: int
            name: str = "orc"
            tags: list[str] = field(default_factory=list)

        @dataclass
        class Loot:
            hp: int
            name: str = "coin"
            tags: list = dataclasses.field(default_factory=list)

            def scaled(self, by, hp=0, *, name="", tags=None):
                return by * hp, name, tags

        KINDS = [{"hp": 3}, {"name": "imp", "hp": 1, "tags": ["x"]}, {"name": "x"}, {"mp": 1}]

        def run():
            for kind in KINDS:
                try:
                    print(Loot(**kind), Loot(0).scaled(2, **kind), Unit(**kind).tags)
                    print("{hp:>3} {0}{mark}".format(1, mark="!", **kind), "{hp}".format_map(kind))
                    Loot(1, **kind)
                except TypeError:
                    print("wrong")
            print(Vec2(**{"y": 2}))
    """
    assert same(script)[:3] == [
        "Loot(hp=3, name='coin', tags=[]) (6, '', None) []",
        "  3 1! 3",
        "wrong",
    ]


def test_total_ordering_gives_the_other_comparisons(same):
    script = """
        @functools.total_ordering
        class Rank:
            def __init__(self, value):
                self.value = value

            def __eq__(self, other):
                return self.value == other.value

            def __lt__(self, other):
                return self.value < other.value

        def run():
            for value in range(3):
                print(Rank(value) >= Rank(1), Rank(value) <= Rank(1), Rank(value) > Rank(1))
    """
    assert same(script) == ["False True False", "True True False", "True False True"]


def test_what_has_no_eq_of_its_own_equals_only_itself(same):
    script = """
        class Unit:
            def __lt__(self, other):
                return False

            def idle(self): ...

            def walk(self): ...

        @dataclass(eq=False)
        class Tag:
            number: int

        ORC = Unit()
        KINDS, STATE = [Unit(), ORC], ORC.idle

        def run():
            units, tags, dice = [Unit(), Unit()], (Tag(1), Tag(1)), random.Random(1)
            print(units[0] == units[1], units[0] != units[1], units[1] == units[1])
            print(units.index(units[1]), units.count(units[0]), Unit() in units, tags[0] == tags[1])
            print([each == ORC for each in KINDS], (1, units[0]) == (1, units[1]), ORC == units[0])
            print(units[0].idle == units[0].idle, units[0].idle == units[1].idle)
            print(STATE == ORC.idle, STATE != ORC.walk, dice == random.Random(1), dice == dice)
    """
    assert same(script)[:3] == ["False True True", "1 1 False False", "[False, True] False False"]


def test_a_numpy_scalar_is_not_taken_for_unequal_to_a_sequence(same):
    with pytest.raises(CompileError, match="NumPy would make an array"):
        same("print(deque([1]) == np.int64(1))")
