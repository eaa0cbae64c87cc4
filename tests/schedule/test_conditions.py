import enum

import pytest

from covey import (
    AccessError,
    Commands,
    Component,
    Event,
    EventWriter,
    FixedUpdate,
    Mut,
    Query,
    Res,
    ResMut,
    Resource,
    ScheduleError,
    State,
    Time,
    Update,
    any_of,
    any_with,
    in_state,
    not_,
    on_event,
    on_timer,
    resource_changed,
    resource_exists,
)


class Game(enum.Enum):
    MENU = 1
    PLAYING = 2


class Score(Resource):
    value: int = 0


class Settings: ...


class Hit(Event): ...


class Enemy(Component): ...


def yes():
    return True


def no():
    return False


@pytest.fixture
def watch(app, named, ran):
    """Adds a system under a condition. Gives a function that says whether it runs in a frame."""

    def watch(condition, schedule=Update):
        def runs(delta=1 / 60):
            ran.clear()
            app.update(delta)
            return len(ran)

        app.add_systems(schedule, *named("system"), run_if=condition)
        return runs

    return watch


@pytest.mark.parametrize(
    ("condition", "holds"),
    [
        ((), True),
        ((yes, yes), True),
        ((yes, no), False),
        (any_of(no, yes), True),
        (any_of(no, no), False),
        (not_(no), True),
        (not_(any_of(no, not_(no))), False),
    ],
)
def test_conditions_combine(watch, condition, holds):
    assert watch(condition)() == holds


def test_a_users_condition_takes_parameters(app, watch, mode):
    @mode
    def has_won(score: Res[Score]) -> bool:
        return score.value >= 10

    app.insert_resource(Score(9))
    runs = watch(has_won)
    assert not runs()
    app.world.resource(Score).value = 10
    assert runs()


def test_a_condition_sees_what_earlier_systems_did_in_this_frame(app, watch):
    def score(score: ResMut[Score]):
        score.value = 1

    def has_scored(score: Res[Score]):
        return score.value > 0

    app.insert_resource(Score()).add_systems(Update, score)
    assert watch(has_scored)()


def test_in_state(app, watch):
    runs = watch(in_state(Game.PLAYING))
    app.init_state(Game.MENU)
    assert not runs()
    app.world.resource(State[Game]).set(Game.PLAYING)
    assert runs()


@pytest.mark.parametrize("schedule", [Update, FixedUpdate])
def test_on_timer_holds_once_a_period(watch, schedule):
    runs = watch(on_timer(0.5), schedule)
    assert [frame for frame in range(1, 100) if runs()] == [30, 60, 90]


def test_on_timer_follows_game_time(app, watch):
    runs = watch(on_timer(0.1))
    app.world.resource(Time).paused = True
    assert not runs(0.2)


def test_one_timer_in_two_places_counts_apart(watch):
    condition = on_timer(0.2)
    watch(condition)
    runs = watch(condition)
    assert (runs(0.1), runs(0.1)) == (0, 2)


def test_systems_added_together_get_one_answer(app, named, ran):
    app.add_systems(Update, *named("a b"), run_if=on_timer(0.2)).update(0.1)
    app.update(0.1)
    assert ran == ["a", "b"]


def test_on_event_holds_once_for_any_number(app, watch):
    runs = watch(on_event(Hit))
    assert not runs()
    app.world.send(Hit())
    app.world.send(Hit())
    assert (runs(), runs()) == (1, 0)


def test_an_event_waits_for_a_condition_in_the_fixed_step(app, watch):
    runs = watch(any_of(no, on_event(Hit)), FixedUpdate)
    app.world.send(Hit())
    assert [runs(1 / 240) for _ in range(8)] == [0, 0, 0, 1, 0, 0, 0, 0]


def test_any_with(app, watch, storage):
    class Boss(Component, storage=storage): ...

    runs = watch(any_with(Boss))
    boss = app.world.spawn(Boss())
    assert runs()
    app.world.despawn(boss)
    assert not runs()


@pytest.mark.parametrize("kind", [Score, Settings, list])
def test_resource_exists(app, watch, kind):
    runs = watch(resource_exists(kind))
    assert not runs()
    app.insert_resource(kind())
    assert runs()


def test_resource_changed_follows_writes(app, watch):
    runs = watch(resource_changed(Score))
    assert not runs()
    app.insert_resource(Score())
    assert (runs(), runs()) == (1, 0)
    app.world.resource(Score).value = 0
    assert (runs(), runs()) == (1, 0)


@pytest.mark.parametrize(("access", "changes"), [(Res, 0), (ResMut, 1)])
def test_an_ordinary_object_changes_whenever_it_is_taken_for_writing(app, watch, access, changes):
    def take(settings: access[Settings]): ...

    app.insert_resource(Settings()).add_systems(Update, take)
    runs = watch(resource_changed(Settings))
    assert (runs(), runs(), runs()) == (1, changes, changes)


@pytest.mark.parametrize(
    "annotation", [ResMut[Score], Query[Mut[Enemy]], Commands, EventWriter[Hit]]
)
def test_a_condition_may_not_ask_to_write(watch, annotation):
    def greedy(parameter: annotation):
        return True

    with pytest.raises(ScheduleError, match=r"greedy.*may only read"):
        watch(greedy)


def test_a_condition_may_not_set_the_state(app, watch):
    def sly(game: State[Game]):
        game.set(Game.PLAYING)

    app.init_state(Game.MENU)
    with pytest.raises(AccessError, match="sly"):
        watch(sly)()


def test_a_condition_that_forgets_to_return_is_an_error(watch, ran):
    def forgetful(): ...

    with pytest.raises(ScheduleError, match="forgetful returned None"):
        watch(forgetful)()
    assert ran == []


def test_in_state_takes_a_member_and_not_the_enum():
    with pytest.raises(TypeError, match="member of an Enum"):
        in_state(Game)
