import enum
import functools

import pytest

from covey import (
    App,
    Commands,
    Component,
    Mode,
    Mut,
    Query,
    Res,
    State,
    Update,
    With,
    Without,
    World,
    chain,
)


class Foo(Component): ...


class Bar(Component): ...


def write(foos: Query[Mut[Foo], With[Bar]]): ...


def read(foos: Query[Foo]): ...


def test_a_conflict_with_no_stated_order_is_reported(app):
    (found,) = app.add_systems(Update, write, read).ambiguities()
    assert str(found) == (
        "In Update, write and read conflict over Foo, and have no stated order. "
        "Use before, after or any_order_with."
    )


@pytest.mark.parametrize(
    "options",
    [
        {"after": write},
        {"any_order_with": write},
        {"before_writers_of": Foo},
        {"any_order_with_writers_of": Foo},
        {"order": 1},
        {"modes": Mode.EDIT},
    ],
    ids=lambda options: next(iter(options)),
)
def test_any_word_on_the_pair_settles_it(app, options):
    assert app.add_systems(Update, write).add_systems(Update, read, **options).ambiguities() == []


def test_disjoint_filters_and_commands_are_no_conflict(app):
    def other(foos: Query[Mut[Foo], Without[Bar]], commands: Commands): ...

    def spawn(commands: Commands): ...

    assert app.add_systems(Update, write, other, spawn).ambiguities() == []


def test_the_world_and_what_a_condition_reads_count(app, named):
    def everything(world: World): ...

    app.add_systems(Update, write).add_systems(Update, *named("gated"), run_if=read)
    app.add_systems(Update, everything, after=write)
    assert [(each.first, each.second, each.over) for each in app.ambiguities()] == [
        ("write", "gated", ("Foo",)),
        ("gated", "everything", ("the World",)),
    ]


class Game(enum.Enum):
    MENU = 0
    PLAYING = 1


def begin(game):
    game.set(Game.PLAYING)


def sets(game: State[Game]):
    game.set(Game.MENU)


def sets_through_a_helper(game: State[Game]):
    begin(game)


@functools.wraps(sets)
def sets_in_a_wrapper(*arguments):
    begin(*arguments)


def reads_and_builds_a_set(game: State[Game]):
    return set(filter(lambda each: each is game.current, Game))


def only_asks_to_read(game: Res[State[Game]]):
    return set(str(game))


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        (sets_through_a_helper, [("State[Game]",)]),
        (sets_in_a_wrapper, [("State[Game]",)]),
        (reads_and_builds_a_set, []),
        (only_asks_to_read, []),
    ],
)
def test_a_state_is_disputed_only_by_two_that_can_set_it(app, other, expected):
    app.init_state(Game.MENU).add_systems(Update, sets, other)
    assert [each.over for each in app.ambiguities()] == expected


def test_a_shuffle_follows_its_seed_and_moves_only_ties(named, ran):
    a, b, c, last = named("a b c !")

    def shuffled(seed):
        app = App().configure_schedule(Update, shuffle=seed).add_systems(Update, chain(a, b), c)
        ran.clear()
        app.add_systems(Update, last, order=1).update(0)
        return "".join(ran)

    found = [shuffled(seed) for seed in range(30)]
    assert set(found) == {"abc!", "acb!", "cab!"}
    assert found == [shuffled(seed) for seed in range(30)]
