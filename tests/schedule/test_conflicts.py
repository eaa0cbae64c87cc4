"""Which earlier systems a system waits for. One thread hides this, so it is asked directly."""

import pytest

from covey import (
    Changed,
    Commands,
    Component,
    Entity,
    Mut,
    Query,
    Res,
    ResMut,
    Resource,
    With,
    Without,
    World,
)
from covey.ecs.access import Conflicts
from covey.ecs.system import SystemFunction


class Foo(Component): ...


class Bar(Component): ...


class Score(Resource): ...


def waits(*annotations):
    """For a row of systems with one parameter each, the earlier ones that each waits for."""
    conflicts, result = Conflicts(), []
    for position, annotation in enumerate(annotations):

        def system(parameter: annotation): ...

        result.append(conflicts.add(position, SystemFunction(system).claims()))
    return result


@pytest.mark.parametrize(
    ("first", "second", "conflict"),
    [
        (Query[Foo], Query[Foo], False),
        (Query[Mut[Foo]], Query[Foo], True),
        (Query[Mut[Foo]], Query[Mut[Foo]], True),
        (Query[Mut[Foo]], Query[Mut[Bar]], False),
        (Query[Mut[Foo]], Query[Entity, Changed[Foo]], True),
        (Query[Mut[Foo]], Query[Entity, With[Foo]], False),
        (Query[Mut[Foo], With[Bar]], Query[Mut[Foo], Without[Bar]], False),
        (Query[tuple[Mut[Foo], Bar | None]], Query[Foo, Without[Bar]], True),
        (Res[Score], Res[Score], False),
        (ResMut[Score], Res[Score], True),
        (Commands, Commands, False),
        (World, Res[Score], True),
    ],
)
def test_two_systems_conflict_when_one_writes_what_the_other_touches(first, second, conflict):
    assert waits(first, second) == waits(second, first) == [set(), {0} if conflict else set()]


def test_a_writer_waits_for_all_readers_since_the_last_writer():
    write, read = Query[Mut[Foo]], Query[Foo]
    assert waits(write, read, read, write, read) == [set(), {0}, {0}, {0, 1, 2}, {3}]
