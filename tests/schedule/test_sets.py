import itertools

import pytest

from covey import Component, Last, Mode, Mut, Query, ScheduleError, SystemSet, Update, chain

ONE, TWO, THREE, FOUR = map(SystemSet, ("one", "two", "three", "four"))


@pytest.mark.parametrize("order", list(itertools.permutations(range(4))), ids=str)
def test_the_rules_of_a_set_hold_whenever_they_are_given(app, named, ran, order):
    a, b, c = named("a b c")
    steps = [
        lambda: app.add_systems(Update, a),
        lambda: app.add_systems(Update, b, in_set=SystemSet("one")),
        lambda: app.add_systems(Update, c, after=ONE),
        lambda: app.configure_set(Update, ONE, after=a),
    ]
    for at in order:
        steps[at]()
    app.update(0)
    assert ran == ["a", "b", "c"]


@pytest.mark.parametrize(
    "sets",
    [
        chain(ONE, TWO, THREE, FOUR),
        chain(ONE, chain(TWO, THREE), FOUR),
        (chain(ONE, TWO), chain(TWO, THREE, FOUR)),
        chain(ONE, TWO, (), THREE, FOUR),
        chain(ONE, TWO, SystemSet("empty"), SystemSet("also empty"), THREE, FOUR),
    ],
    ids=["flat", "nested", "in a tuple", "empty link", "empty sets"],
)
def test_sets_can_be_chained(app, named, ran, sets):
    for system, own in zip(named("d c b a"), (FOUR, THREE, TWO, ONE), strict=True):
        app.add_systems(Update, system, in_set=own)
    app.configure_set(Update, sets).update(0)
    assert ran == ["a", "b", "c", "d"]


def test_the_members_of_an_inner_set_belong_to_the_outer_one(app, named, ran):
    first, inner, last = named("first inner last")
    app.add_systems(Update, last, after=THREE).add_systems(Update, inner, in_set=ONE)
    app.configure_set(Update, ONE, in_set=TWO).configure_set(Update, TWO, in_set=THREE)
    app.configure_set(Update, THREE, after=first).add_systems(Update, first).update(0)
    assert ran == ["first", "inner", "last"]


def test_sets_that_contain_each_other_are_one(app, named, ran):
    a, b = named("a b")
    app.configure_set(Update, ONE, in_set=TWO).configure_set(Update, TWO, in_set=ONE, before=b)
    app.add_systems(Update, b).add_systems(Update, a, in_set=ONE).update(0)
    assert ran == ["a", "b"]


def test_a_set_is_configured_for_one_schedule(app, named, ran):
    app.configure_set(Last, ONE, run_if=lambda: False)
    app.add_systems(Update, *named("a"), in_set=ONE).update(0)
    assert ran == ["a"]


def test_a_set_goes_after_the_other_writers_and_not_after_itself(app, ran):
    class Foo(Component): ...

    def writer(name):
        def system(foos: Query[Mut[Foo]]):
            ran.append(name)

        return system

    app.add_systems(Update, writer("a"), writer("b"), in_set=ONE).add_systems(Update, writer("c"))
    app.configure_set(Update, ONE, after_writers_of=Foo).update(0)
    assert ran == ["c", "a", "b"]


@pytest.mark.parametrize("answer", [False, True])
def test_the_condition_of_a_set_is_asked_once_a_run(app, named, ran, answer):
    def ask():
        ran.append("asked")
        return answer

    app.add_systems(Update, chain(*named("a b")), in_set=ONE)
    app.add_systems(Update, *named("c"), in_set=TWO).configure_set(Update, TWO, in_set=ONE)
    app.configure_set(Update, ONE, run_if=ask).update(0)
    assert ran == (["asked", "a", "b", "c"] if answer else ["asked"])


def test_the_setting_of_a_system_beats_that_of_its_set(app, named, ran):
    a, b, c, d = named("a b c d")
    app.configure_set(Update, ONE, order=1, modes=Mode.EDIT)
    app.add_systems(Update, a, in_set=ONE, modes=Mode.PLAY).add_systems(Update, b)
    app.add_systems(Update, c, in_set=ONE, modes=Mode.PLAY, order=-1)
    app.add_systems(Update, d, in_set=ONE).update(0)
    assert ran == ["c", "b", "a"]


def test_a_cycle_names_the_set_that_has_the_rule(app, named):
    a, b = named("a b")
    app.add_systems(Update, a, in_set=ONE).add_systems(Update, b, after=a)
    with pytest.raises(ScheduleError, match=r"b before a: SystemSet\('one'\) has after=b"):
        app.configure_set(Update, ONE, after=b).update(0)


def test_a_set_and_a_system_cannot_stand_in_for_each_other(app, named):
    with pytest.raises(ScheduleError, match="Use in_set="):
        app.add_systems(Update, ONE)
    with pytest.raises(ScheduleError, match="configure_set takes a SystemSet"):
        app.configure_set(Update, *named("a"))
    with pytest.raises(ScheduleError, match="in_set takes a SystemSet"):
        app.add_systems(Update, *named("a"), in_set="one")
