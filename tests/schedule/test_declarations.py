"""`@system` and `add_module`."""

import types

import pytest

from covey import Commands, Last, ScheduleError, System, Update, World, compiled, system

MODULE = """
from covey import Last, System, Update, system

@system(Last)
@system(Update, order=1)
def twice(): ran.append("twice")

@system(Update)
def first(): ran.append("first")

@system(Update)
class Second(System):
    def update(self): ran.append("Second")

@system(order=-1)
def unscheduled(): ran.append("unscheduled")

def plain(): ran.append("plain")

alias = first
"""


def test_add_module_adds_what_it_defines_with_a_schedule_once(app, named, ran):
    module = types.ModuleType("game")
    vars(module).update(ran=ran, imported=system(Update)(*named("imported")))
    exec(MODULE, vars(module))
    app.add_module(module).update(0)
    assert ran == ["first", "Second", "twice", "twice"]


def test_add_module_takes_no_name(app):
    with pytest.raises(TypeError, match="Import it"):
        app.add_module("game")


def test_the_rules_of_the_definition_and_of_the_call_add_up(app, named, ran):
    a, b, c = named("a b c")
    app.add_systems(Update, c).add_systems(Update, system(after=a)(b), before=c)
    app.add_systems(Update, a).update(0)
    assert ran == ["a", "b", "c"]


def test_a_setting_of_the_call_beats_that_of_the_definition(app, named, ran):
    a, b = named("a b")
    app.add_systems(Update, system(order=-1)(b), order=1).add_systems(Update, a).update(0)
    assert ran == ["a", "b"]


def test_each_schedule_takes_its_own_declaration(app, named, ran):
    (a,) = named("a")
    system(Update, run_if=lambda: False)(system(Last)(a))
    app.add_systems(Update, a).add_systems(Last, a).update(0)
    assert ran == ["a"]


@pytest.mark.parametrize("is_outside", [False, True])
def test_it_goes_on_either_side_of_compiled(app, ran, is_outside):
    def look(world: World):
        ran.append(len(world))

    def spawn(commands: Commands):
        commands.spawn()

    declare = system(before=look)
    app.add_systems(
        Update, look, declare(compiled(spawn)) if is_outside else compiled(declare(spawn))
    )
    app.update(0)
    assert ran == [1]


def test_a_subclass_does_not_inherit_it(app, ran):
    @system(run_if=lambda: False)
    class Base(System):
        def update(self):
            ran.append(type(self).__name__)

    class Derived(Base): ...

    app.add_systems(Update, Base, Derived).update(0)
    assert ran == ["Derived"]


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"aftr": print}, TypeError, "after"),
        ({"order": (1, 2)}, TypeError, "one value"),
        ({"order": float("nan")}, ScheduleError, "a number"),
        ({"after": int}, ScheduleError, "after_writers_of"),
        ({"after_writers_of": print}, ScheduleError, "component or resource types"),
        ({"modes": "edit"}, ScheduleError, "Mode.PLAY"),
        ({"threaded": 1}, ScheduleError, "True or False"),
    ],
    ids=str,
)
def test_a_bad_option_is_refused_at_the_definition(options, error, message):
    with pytest.raises(error, match=message):
        system(Update, **options)
