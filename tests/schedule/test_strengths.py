"""The five strengths of rule. Each case holds under every order of registration."""

import itertools

import pytest

from covey import (
    App,
    Commands,
    Component,
    Event,
    EventReader,
    EventWriter,
    Mut,
    Query,
    Res,
    ResMut,
    Resource,
    ScheduleError,
    Update,
    With,
    Without,
)


class Foo(Component): ...


class Bar(Component): ...


class Score(Resource): ...


class Hit(Event): ...


READS, WRITES, NEITHER = Query[Foo], Query[Mut[Foo]], Query[Bar]


def orders(parameters, options=None, infer=False):
    """Every order that the systems can run in. They have one letter each for a name."""

    def make(name):
        def system(parameter: parameters[name]):
            ran.append(name)

        system.__qualname__ = name
        return system

    ran, found = [], set()
    systems = {name: make(name) for name in parameters}
    for registration in itertools.permutations(parameters):
        app = App(threads=1).insert_resource(Score()).configure_schedule(Update, infer_order=infer)
        for name in registration:
            given = (options or {}).get(name, {})
            named = {k: systems[v] for k, v in given.items() if isinstance(v, str)}
            app.add_systems(Update, systems[name], **given | named)
        app.update(0)
        found.add("".join(ran))
        ran.clear()
    return found


@pytest.mark.parametrize(
    ("option", "expected"),
    [
        ("before_readers_of", {"xrw", "xwr"}),
        ("after_readers_of", {"rwx", "wrx"}),
        ("before_writers_of", {"xrw", "xwr", "rxw"}),
        ("after_writers_of", {"rwx", "wrx", "wxr"}),
    ],
)
@pytest.mark.parametrize(
    ("kind", "reads", "writes"), [(Foo, READS, WRITES), (Score, Res[Score], ResMut[Score])]
)
def test_a_writer_is_also_a_reader(option, expected, kind, reads, writes):
    assert orders({"r": reads, "w": writes, "x": NEITHER}, {"x": {option: kind}}) == expected


def test_a_rule_about_a_type_passes_over_its_own_system():
    assert orders({"a": WRITES, "b": WRITES}, {"a": {"after_writers_of": Foo}}) == {"ba"}


def test_a_mere_filter_makes_no_reader():
    parameters = {"a": Query[Bar, With[Foo]], "x": NEITHER}
    assert orders(parameters, {"x": {"after_readers_of": Foo}}) == {"ax", "xa"}


@pytest.mark.parametrize(
    ("own", "expected"),
    [
        ({}, {"wr"}),
        ({"any_order_with_writers_of": Foo}, {"wr", "rw"}),
        ({"any_order_with_readers_of": Foo}, {"wr", "rw"}),
        ({"any_order_with_writers_of": Bar}, {"wr"}),
        ({"before_writers_of": Foo}, {"rw"}),
        ({"before_writers_of": Foo, "any_order_with_writers_of": Foo}, {"rw"}),
        ({"before_writers_of": Foo, "any_order_with": "w"}, {"wr", "rw"}),
        ({"before_writers_of": Foo, "after": "w"}, {"wr"}),
        ({"any_order_with": "w", "before": "w"}, {"rw"}),
        ({"order": -1}, {"wr"}),
    ],
    ids=lambda each: str(sorted(each) if isinstance(each, set) else each),
)
def test_the_strongest_rule_about_a_pair_decides(own, expected):
    assert orders({"r": READS, "w": WRITES}, {"r": own}, infer=True) == expected


def test_either_side_can_cancel():
    options = {"r": {"after_writers_of": Foo}, "w": {"any_order_with": "r"}}
    assert orders({"r": READS, "w": WRITES}, options) == {"rw", "wr"}


def test_no_order_is_inferred_unless_asked():
    assert orders({"r": READS, "w": WRITES}) == {"rw", "wr"}


@pytest.mark.parametrize(
    ("options", "infer"),
    [
        ({"x": {"after": "r", "before": "w"}, "r": {"after_writers_of": Foo}}, False),
        ({"x": {"after": "r", "before": "w"}}, True),
        ({"x": {"after": "r", "before_writers_of": Foo}}, True),
    ],
)
def test_a_chain_of_stronger_edges_overrides_a_weaker_edge(options, infer):
    assert orders({"r": READS, "w": WRITES, "x": NEITHER}, options, infer) == {"rxw"}


FIVE = {"A": READS, "B": WRITES, "C": READS, "D": NEITHER, "E": WRITES}
STATED = {"E": {"any_order_with": "B"}, "A": {"after": "C"}}


def test_a_system_after_the_writers_is_free_of_the_readers():
    found = orders(FIVE, STATED | {"D": {"after_writers_of": Foo}}, infer=True)
    assert found == {first + rest for first in ("BE", "EB") for rest in ("DCA", "CDA", "CAD")}


def test_a_system_after_the_readers_is_last():
    assert orders(FIVE, STATED | {"D": {"after_readers_of": Foo}}, True) == {"BECAD", "EBCAD"}


@pytest.mark.parametrize("second", [WRITES, Query[Mut[Foo], Without[Bar]]])
def test_two_unsettled_writers_are_a_cycle_when_order_is_inferred(second):
    with pytest.raises(ScheduleError) as caught:
        orders({"a": Query[Mut[Foo], With[Bar]], "b": second, "r": READS}, infer=True)
    assert sorted(str(caught.value).splitlines()) == [
        "  a before b: infer_order, as a writes Foo and b uses it",
        "  b before a: infer_order, as b writes Foo and a uses it",
        "Settle one of these pairs with before, after or any_order_with.",
        "The order of Update has a cycle:",
    ]


def test_rules_of_equal_strength_against_each_other_are_a_cycle():
    options = {"r": {"before_writers_of": Foo}, "w": {"before_readers_of": Foo}}
    with pytest.raises(ScheduleError) as caught:
        orders({"r": READS, "w": WRITES}, options)
    assert "r before w: r has before_writers_of=Foo" in str(caught.value)
    assert "w before r: w has before_readers_of=Foo" in str(caught.value)


def test_two_senders_are_no_cycle_and_both_precede_the_reader():
    parameters = {"a": EventWriter[Hit], "b": EventWriter[Hit], "r": EventReader[Hit]}
    assert orders(parameters, infer=True) == {"abr", "bar"}


def test_commands_imply_no_order_even_when_it_is_inferred():
    assert len(orders({"a": Commands, "b": Commands, "r": READS}, infer=True)) == 6


def test_order_breaks_ties_and_no_more():
    parameters = dict.fromkeys("abc", NEITHER)
    assert orders(parameters, {"a": {"order": 0.5}, "c": {"order": -1}}) == {"cba"}
    assert orders(parameters, {"a": {"order": 1}, "c": {"order": -1, "after": "a"}}) == {"bac"}
