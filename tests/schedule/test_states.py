import enum

import pytest

from covey import (
    DespawnOnExit,
    First,
    Last,
    MissingResourceError,
    OnEnter,
    OnExit,
    OnTransition,
    Startup,
    State,
    Time,
    Update,
    World,
)


class Game(enum.IntEnum):
    MENU = 1
    PLAYING = 2
    OVER = 3


class Weather(enum.IntEnum):
    SUN = 1
    RAIN = 2


def go_to(app, state):
    app.world.resource(State[type(state)]).set(state)
    app.update(0)


def test_the_first_state_is_entered_after_startup(app, named, ran):
    first, enter, start = named("first enter start")
    app.add_systems(First, first).add_systems(OnEnter(Game.MENU), enter).init_state(Game.MENU)
    app.add_systems(Startup, start).update(0)
    assert ran == ["start", "enter", "first"]


def test_set_waits_for_the_next_frame(app, mode):
    seen = []

    @mode
    def advance(game: State[Game]):
        if game.current == Game.MENU:
            game.set(Game.PLAYING)

    def look(game: State[Game]):
        seen.append(game.current)

    app.init_state(Game.MENU).add_systems(Update, advance).add_systems(Last, look).update(0)
    app.update(0)
    assert seen == [Game.MENU, Game.PLAYING]


def test_a_change_exits_despawns_transitions_and_enters_after_the_clock_advances(app):
    seen = []

    def note(label):
        def system(world: World):
            current = world.resource(State[Game]).current
            seen.append((label, current, len(world), world.resource(Time).frame))

        app.add_systems(label, system)

    labels = [
        OnExit(Game.MENU),
        OnTransition(Game.MENU, Game.PLAYING),
        OnEnter(Game.PLAYING),
        First,
    ]
    app.init_state(Game.MENU).update(0)
    app.world.spawn(DespawnOnExit(Game.MENU))
    for label in (*reversed(labels), OnTransition(Game.OVER, Game.PLAYING), OnExit(Game.PLAYING)):
        note(label)
    go_to(app, Game.PLAYING)
    assert seen == [(labels[0], Game.MENU, 1, 2)] + [(e, Game.PLAYING, 0, 2) for e in labels[1:]]


def test_setting_the_current_state_does_nothing(app, named, ran):
    app.init_state(Game.MENU).update(0)
    app.add_systems(OnExit(Game.MENU), *named("exit")).add_systems(OnEnter(Game.MENU), *named("in"))
    go_to(app, Game.MENU)
    assert ran == []


def test_the_last_set_of_a_frame_counts(app, named, ran):
    app.init_state(Game.MENU).add_systems(OnEnter(Game.PLAYING), *named("playing"))
    app.world.resource(State[Game]).set(Game.PLAYING)
    go_to(app, Game.OVER)
    assert (ran, app.world.resource(State[Game]).current) == ([], Game.OVER)


def test_a_state_set_on_entering_another_follows_a_frame_later(app):
    def give_up(game: State[Game]):
        game.set(Game.OVER)

    app.init_state(Game.MENU).add_systems(OnEnter(Game.PLAYING), give_up)
    go_to(app, Game.PLAYING)
    assert app.world.resource(State[Game]).current is Game.PLAYING
    app.update(0)
    assert app.world.resource(State[Game]).current is Game.OVER


def test_types_of_state_coexist_even_where_their_members_are_equal(app, named, ran):
    app.init_state(Game.MENU).init_state(Weather.SUN)
    app.add_systems(OnEnter(Game.PLAYING), *named("playing"))
    app.add_systems(OnEnter(Weather.RAIN), *named("rain"))
    ties = [
        app.world.spawn(DespawnOnExit(state)) for state in (Game.MENU, Weather.SUN, Weather.RAIN)
    ]
    go_to(app, Weather.RAIN)
    assert ran == ["rain"]
    assert [app.world.is_alive(entity) for entity in ties] == [True, False, True]


def test_a_change_is_completed_after_one_of_its_systems_fails(app, named, ran):
    app.init_state(Game.MENU).add_systems(OnExit(Game.MENU), lambda: 1 / 0)
    app.add_systems(OnEnter(Game.PLAYING), *named("playing"))
    with pytest.raises(ZeroDivisionError):
        go_to(app, Game.PLAYING)
    app.update(0)
    assert ran == ["playing"]


def test_a_member_of_another_enum_is_refused(app):
    with pytest.raises(TypeError, match=r"such as Game\.MENU"):
        app.init_state(Game.MENU).world.resource(State[Game]).set(Weather.RAIN)


def test_a_state_that_was_never_added_is_explained(app):
    def look(game: State[Game]): ...

    with pytest.raises(MissingResourceError, match=r"init_state\(Game\.MENU\)"):
        app.add_systems(Update, look).update(0)


def test_a_state_has_one_first_value(app):
    with pytest.raises(ValueError, match="first state already"):
        app.init_state(Game.MENU).init_state(Game.OVER)


@pytest.mark.parametrize("user", [OnEnter, OnExit, DespawnOnExit])
def test_a_state_is_a_member_of_an_enum(user):
    with pytest.raises(TypeError, match="member of an Enum"):
        user("menu")


def test_a_transition_stays_within_one_enum():
    with pytest.raises(TypeError, match="can never happen"):
        OnTransition(Game.MENU, Weather.RAIN)
