"""Annotations that are strings. The other files have the same in their evaluated form."""

from __future__ import annotations

import enum
from typing import TYPE_CHECKING, ClassVar

import pytest

from covey import (
    Component,
    Entity,
    Event,
    EventReader,
    Mut,
    Query,
    Res,
    ResMut,
    Resource,
    ScheduleError,
    State,
    Update,
    Without,
    f32,
)

if TYPE_CHECKING:
    from decimal import Decimal

    from covey import Vec2


class Node(Component):
    LIMIT: ClassVar[int] = 3
    weight: f32 = 0.0
    parent: Entity | None = None
    later: Later | None = None
    price: Decimal | None = None


class Later: ...


def test_fields_get_their_native_types(world):
    world.spawn(Node(0.5))
    (node,) = world.query(Node).columns()
    assert (node.weight.dtype, node.parent.dtype) == ("f4", "i8")


def test_a_name_that_is_not_known_yet_gives_an_object_field():
    later = Later()
    assert Node(later=later).later is later


def test_a_class_variable_is_no_field():
    assert "LIMIT" not in repr(Node())


def test_a_native_type_must_be_imported():
    with pytest.raises(NameError, match="Vec2, which is not imported"):

        class Body(Component):
            position: Vec2


def test_a_field_may_name_a_local_enum():
    class Mood(enum.Enum):
        CALM = 1

    class Actor(Component):
        mood: Mood

    with pytest.raises(TypeError, match=r"Mood\.CALM"):
        Actor(1)


def test_a_system_may_name_local_types(app, world, mode, storage):
    class Game(enum.Enum):
        ON = 1

    class Counter(Component, storage=storage):
        value: int = 0

    class Frozen(Component): ...

    class Step(Resource):
        size: int = 2

    class Tick(Event): ...

    @mode
    def count(
        counters: Query[Mut[Counter], Without[Frozen]],
        step: Res[Step],
        ticks: EventReader[Tick],
        game: State[Game],
    ) -> None:
        for _tick in ticks:
            counters.single().value += step.size

    world.spawn(Counter())
    world.send(Tick())
    app.init_state(Game.ON).insert_resource(Step()).add_systems(Update, count).update(0)
    assert world.query(Counter).single().value == 2


def make_counter():
    class Total(Resource):
        value: int = 0

    def count(total: ResMut[Total]) -> None:
        total.value += 1

    return Total, count


def test_a_system_may_come_from_a_factory_that_has_returned(app, world):
    kind, count = make_counter()
    app.insert_resource(kind()).add_systems(Update, count).update(0)
    assert world.resource(kind).value == 1


def test_a_type_that_the_body_names_is_that_of_its_own_call_of_the_factory(app, world):
    def make():
        class Total(Resource):
            value: int = 0

        def count(total: ResMut[Total]) -> None:
            total.value += Total(1).value

        return Total, count

    made = [make() for _ in range(3)]
    for kind, count in made:
        app.insert_resource(kind()).add_systems(Update, count)
    app.update(0)
    assert [world.resource(kind).value for kind, _ in made] == [1, 1, 1]


def test_a_name_imported_only_for_type_checking_is_explained(app):
    def price(prices: Res[Decimal]) -> None: ...

    with pytest.raises(ScheduleError, match=r"'prices' of price.*Decimal.*TYPE_CHECKING"):
        app.add_systems(Update, price)
