"""`set_enabled`."""

import pytest

from covey import (
    App,
    Changed,
    Component,
    Last,
    Query,
    ScheduleError,
    System,
    SystemSet,
    Update,
    chain,
)


def test_a_disabled_system_is_skipped_in_every_schedule_and_keeps_its_order(app, named, ran):
    a, b, c = named("a b c")
    app.add_systems(Update, c, after=b).add_systems(Update, chain(a, b)).add_systems(Last, b)
    app.set_enabled(b, False).update(0)
    assert ran == ["a", "c"]
    app.set_enabled(b, True).update(0)
    assert ran[2:] == ["a", "b", "c", "b"]


def test_a_system_needs_itself_and_all_its_sets_enabled(app, named, ran):
    (a, b), inner, outer = named("a b"), SystemSet("inner"), SystemSet("outer")
    app.add_systems(Update, a, b, in_set=inner).configure_set(Update, inner, in_set=outer)
    app.set_enabled((a, outer), False).update(0)
    assert ran == []
    app.set_enabled(outer, True).update(0)
    assert ran == ["b"]


def test_a_system_that_joins_a_disabled_set_is_off(app, named, ran):
    app.set_enabled(SystemSet("debug"), False).update(0)
    app.add_systems(Update, *named("a"), in_set=SystemSet("debug")).update(0)
    assert ran == []


def test_a_switch_counts_from_the_next_run_of_a_schedule(app, named, ran):
    now, later = named("now later")
    app.add_systems(Update, lambda: app.set_enabled((now, later), False), now)
    app.add_systems(Last, later).update(0)
    app.update(0)
    assert ran == ["now"]


def test_a_class_system_is_switched_by_its_class_or_its_instance(app, ran):
    class Say(System):
        def __init__(self, word):
            self.word = word

        def update(self):
            ran.append(self.word)

    first = Say("first")
    app.add_systems(Update, first, Say("second")).set_enabled(first, False).update(0)
    app.set_enabled(Say, False).update(0)
    assert ran == ["second"]


def test_a_system_sees_what_changed_while_it_was_off(app, ran):
    class Health(Component):
        value: int = 0

    def watch(changed: Query[Health, Changed[Health]]):
        ran.append(len(changed))

    entity, _ = app.world.spawn(Health()), app.world.spawn(Health())
    app.add_systems(Update, watch).update(0)
    app.world.get(entity, Health).value = 1
    for enabled in (False, False, False, True, True):
        app.set_enabled(watch, enabled).update(0)
    assert ran == [2, 1, 0]


def test_enabling_gives_a_system_that_failed_three_more_tries(ran):
    def fail():
        ran.append("try")
        raise ValueError

    app = App(on_error="isolate").add_systems(Update, fail)
    for tries in (3, 6):
        for _ in range(5):
            app.update(0)
        assert len(ran) == tries
        app.set_enabled(fail, True)


def test_an_unknown_system_cannot_be_switched(app, named):
    with pytest.raises(ScheduleError, match="stranger is not a system of this app"):
        app.set_enabled(*named("stranger"), False)
