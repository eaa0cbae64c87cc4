import itertools

import pytest

from covey import Commands, Last, ScheduleError, Update, chain


def test_systems_run_in_the_order_of_registration(app, named, ran):
    a, b, c = named("a b c")
    app.add_systems(Update, c, (a,)).add_systems(Update, b).update(0)
    assert ran == ["c", "a", "b"]


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))), ids=str)
def test_before_and_after_hold_whatever_the_order_of_registration(app, named, ran, order):
    a, b, c = named("a b c")
    rules = [(a, {"before": b}), (b, {}), (c, {"after": b})]
    for system, options in (rules[index] for index in order):
        app.add_systems(Update, system, **options)
    app.update(0)
    assert ran == ["a", "b", "c"]


def test_an_option_takes_a_tuple(app, named, ran):
    a, b, c = named("a b c")
    app.add_systems(Update, c, after=(a, b)).add_systems(Update, a, b).update(0)
    assert ran == ["a", "b", "c"]


def test_a_chain_carries_a_rule_to_its_later_links(app, named, ran):
    a, b, c, d = named("a b c d")
    app.add_systems(Update, chain(b, (), chain(c, d))).add_systems(Update, a, before=b).update(0)
    assert ran == ["a", "b", "c", "d"]


def test_a_tuple_in_a_chain_has_no_order_within(app, named, ran):
    a, b, c, d, early = named("a b c d early")
    app.add_systems(Update, chain(a, (b, c), d)).add_systems(Update, early, after=c, before=b)
    app.update(0)
    assert ran == ["a", "c", "early", "b", "d"]


def test_a_target_that_is_absent_or_in_another_schedule_is_ignored(app, named, ran):
    a, later, absent = named("a later absent")
    app.add_systems(Last, later).add_systems(Update, a, after=(later, absent)).update(0)
    assert ran == ["a", "later"]


def test_a_bound_method_can_be_a_target(app, named, ran):
    class Player:
        def move(self):
            ran.append("move")

    player = Player()
    app.add_systems(Update, player.move).add_systems(Update, *named("steer"), before=player.move)
    app.update(0)
    assert ran == ["steer", "move"]


def test_a_system_added_later_takes_its_place(app, named, ran):
    a, b = named("a b")
    app.add_systems(Update, b).update(0)
    app.add_systems(Update, a, before=b).update(0)
    assert ran == ["b", "a", "b"]


def test_a_cycle_names_just_its_systems_and_rules_and_nothing_runs(app, named, ran):
    steer, move, collide, upstream, downstream = named("steer move collide upstream downstream")
    app.add_systems(Update, downstream, after=move).add_systems(Update, upstream, before=steer)
    app.add_systems(Update, chain(steer, move))
    app.add_systems(Update, collide, after=move, before=steer)
    with pytest.raises(ScheduleError, match="Update has a cycle") as caught:
        app.update(0)
    assert sorted(line.strip() for line in str(caught.value).splitlines()[1:-1]) == [
        "collide before steer: collide has before=steer",
        "move before collide: collide has after=move",
        "steer before move: they are in that order in a chain",
    ]
    assert ran == []


def test_commands_imply_no_order(app, named, ran):
    def queue(commands: Commands):
        ran.append("queue")

    a, b = named("a b")
    app.add_systems(Update, a, queue, b, queue).update(0)
    assert ran == ["a", "queue", "b", "queue"]


def test_a_long_chain_works(app, named, ran):
    names = [str(number) for number in range(1500)]
    app.add_systems(Update, chain(*named(" ".join(names)))).update(0)
    assert ran == names


def test_a_target_must_be_a_system(app, named):
    with pytest.raises(ScheduleError, match="after takes systems and sets"):
        app.add_systems(Update, *named("a"), after="move")


def test_the_schedule_comes_first(app, named):
    with pytest.raises(ScheduleError, match=r"add_systems\(Update, \.\.\.\)"):
        app.add_systems(*named("a b"))
