import pytest

GAME = """
    import collections, itertools, random, functools
    import numpy as np
    VERSION = 1
    {setup}
    def play():
        global value
        {change}
    def create_app(): return App().add_systems(Update, play)
"""


def game_with(start, setup, change, **others):
    return start(GAME.format(setup=setup.replace("\n", "\n    "), change=change), **others)


@pytest.mark.parametrize(
    ("setup", "change", "count"),
    [
        ("value = 0", "value += 1", "value"),
        ("value: float = 0.0", "value += 1", "value"),
        ("other, value = 1, ()", "value += (1,)", "len(value)"),
        ("if VERSION:\n  value = []", "value.append(1)", "len(value)"),
        ("value = {'a': [0]}", "value['a'][0] += 1", "value['a'][0]"),
        ("value = ([], 1)", "value[0].append(1)", "len(value[0])"),
        ("value = collections.Counter()", "value['a'] += 1", "value['a']"),
        ("value = np.zeros(3)", "value[1] += 1", "value[1]"),
        ("value = itertools.count()", "next(value)", "next(value)"),
        ("value = (n for n in range(99))", "next(value)", "next(value)"),
        ("class Stats:\n  n = 0\nvalue = Stats()", "value.n += 1", "value.n"),
        ("class Stats(Resource):\n  n: int = 0\nvalue = Stats()", "value.n += 1", "value.n"),
        ("class Stats:\n  n = 0", "Stats.n += 1", "Stats.n"),
        ("class Stats:\n  class In:\n    n = []", "Stats.In.n.append(1)", "len(Stats.In.n)"),
        ("class Stats: ...\nStats.n = 0", "Stats.n += 1", "Stats.n"),
        ("class Stats: ...", "Stats.n = getattr(Stats, 'n', 0) + 1", "Stats.n"),
        ("class Stats(Component):\n  n = 0", "Stats.n += 1", "Stats.n"),
    ],
)
def test_what_the_game_has_changed_outlasts_every_reload(start, setup, change, count):
    game = game_with(start, setup, change)
    game.edit("VERSION = 1", "# A comment.\nVERSION = 2")
    game.edit("VERSION = 2", "VERSION = 3")
    game.step(2)
    game.edit("VERSION = 3", "VERSION = 4")
    assert (eval(count, vars(game.module)), game.VERSION) == (3, 4)


def test_a_random_generator_goes_on(start):
    game = game_with(start, "value = random.Random(1)", "log.append(value.random())")
    first = game.log[:]
    game.edit("VERSION = 1", "VERSION = 2")
    assert game.step() != first


@pytest.mark.parametrize(
    ("setup", "change", "edit", "shown", "expected"),
    [
        ("value = 0", "value += 1", ("value = 0", "value = 10"), "value", 10),
        ("value = [0]", "value.append(1)", ("[0]", "[5]"), "value", [5]),
        ("value = {}\nvalue['a'] = 0", "value['b'] = 1", ("] = 0", "] = 5"), "value", {"a": 5}),
        ("value = []\nvalue.append(0)", "value.append(1)", ("d(0)", "d(5)"), "value", [5]),
        ("value = [0]\nalias = value", "alias.append(1)", ("[0]", "[5]"), "alias", [5]),
        ("class A:\n  n = 0", "A.n += 1", ("n = 0", "n = 5"), "A.n", 5),
        ("class A:\n  __n = 0", "A._A__n += 1", ("n = 0", "n = 5"), "A._A__n", 5),
    ],
)
def test_editing_its_own_statement_sets_it_anew(start, setup, change, edit, shown, expected):
    game = game_with(start, setup, change)
    game.edit(*edit)
    assert eval(shown, vars(game.module)) == expected


def test_what_the_game_has_not_changed_follows_the_edit(start):
    setup = "B = VERSION * 2\nC = [B]\nclass A:\n  n = {'k': B}\nvalue = B\nFIRST = value"
    game = game_with(start, setup, "value += C[0] + A.n['k']")
    game.edit("VERSION = 1", "VERSION = 5")
    assert (game.B, game.C, game.A.n, game.FIRST, game.value) == (10, [10], {"k": 10}, 10, 6)


def test_all_that_the_files_give_a_kept_object_to_shares_it(start):
    game = start(
        """
        from functools import partial
        import state
        from state import seen, grid
        alias, add, table = seen, seen.append, {"seen": (seen,)}
        arrays = {"grid": grid}
        class Holder:
            items = seen
        class Game:
            frames = 0
            def update(self): self.frames += 1
        game = Game()
        def by_default(items=seen): return items
        def note(items):
            items.append(1)
            grid[0] += 1
        def create_app():
            return App().add_systems(Update, partial(note, seen), game.update).add_systems(
                Update, lambda: log.append(game.frames), after=game.update
            )
        """,
        state="import numpy\nseen = []\ngrid = numpy.zeros(2)",
    )
    seen = game.seen
    game.edit("frames += 1", "frames += 10")
    assert game.step() == [11]
    game.add(2)
    holders = game.state.seen, game.alias, game.table["seen"][0], game.Holder.items
    assert all(each is seen for each in (*holders, game.by_default()))
    assert (seen, game.arrays["grid"][0]) == ([1, 1, 2], 2)


def test_a_variable_that_was_set_to_a_constant_still_is_that_constant(start):
    setup = (
        "MENU, PLAYING = object(), object()\nLEVELS = [[1], [2]]\nvalue = MENU\nlevel = LEVELS[0]"
    )
    game = game_with(start, setup, "value = PLAYING; globals()['level'] = LEVELS[1]")
    game.edit("[2]]", "[3]]")
    assert game.value is game.PLAYING and game.level is game.LEVELS[1]
    assert game.LEVELS == [[1], [3]]


def test_a_registry_that_the_top_level_fills_is_filled_once(start):
    setup = "value = []\ndef register(f): value.append(f)\n@register\ndef a(): ..."
    game = game_with(start, setup, "pass")
    game.edit("def a(): ...", "def a(): ...\n@register\ndef b(): ...")
    assert [each.__name__ for each in game.value] == ["a", "b"]


def test_a_kept_record_gains_a_field(start):
    game = game_with(start, "class S(Resource):\n  n: int = 0\nvalue = S()", "value.n += 1")
    game.edit("n: int = 0", "n: int = 0\n  m: int = 7")
    assert game.value == game.S(1, 7)


def test_a_module_that_is_imported_late_keeps_its_changes(start):
    game = game_with(
        start, "", "import late; late.count += 1; log.append(late.count)", late="count = 0"
    )
    game.edit("VERSION = 1", "VERSION = 2")
    assert game.step() == [2]


def test_a_failed_reload_keeps_the_values_for_the_next(start):
    game = game_with(start, "value = 0\nclass A:\n  n = []", "value += 1; A.n.append(1)")
    with pytest.raises(Exception, match="no annotation"):
        game.edit("def play()", "def play(wrong)")
    assert (game.value, game.A.n) == (1, [1])
    game.edit("def play(wrong)", "def play()")
    assert (game.value, game.A.n) == (1, [1])


def test_a_class_system_is_not_restarted_for_a_variable_that_the_game_has_changed(start):
    game = start("""
        level = 0
        class Spawner(System):
            def __init__(self): self.first = level
            def start(self): log.append("start")
            def update(self):
                global level
                level += 1
        def create_app(): return App().add_systems(Update, Spawner)
    """)
    game.log.clear()
    game.edit("level += 1", "level += 2")
    assert game.log + game.step() == []
