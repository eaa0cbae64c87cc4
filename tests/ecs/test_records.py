"""Components, resources and events as plain values."""

import copy
import dataclasses
import inspect
import pickle
from typing import ClassVar

import pytest

from covey import AccessError, Component, Event, Name, Resource, Timer, Vec2, f32, field


class Point(Component):
    x: f32 = 0.0
    y: f32 = 0.0


class Ship(Component):
    heading: Vec2 = Vec2(0, 1)
    reload: Timer = Timer(2.0)
    payload: list[str] = field(default_factory=list)


def test_fields_are_given_by_position_by_name_or_by_default():
    assert Point(1, 2) == Point(y=2, x=1) != Point(1)
    assert (Point().x, Point(1).y) == (0.0, 0.0)


def test_values_of_different_types_are_unequal():
    class Other(Point): ...

    assert Other(1, 2) != Point(1, 2)


def test_repr_shows_the_fields():
    assert repr(Point(1, 2)) == "Point(x=1.0, y=2.0)"


@pytest.mark.parametrize("base", [Component, Resource, Event])
def test_a_field_without_a_default_must_be_given(base):
    class Hit(base):
        damage: int

    assert Hit(3).damage == 3
    with pytest.raises(TypeError, match=r"Hit\(\) needs a value for damage.*default"):
        Hit()


@pytest.mark.parametrize(
    ("arguments", "keywords", "message"),
    [
        ((1, 2, 3), {}, "takes x, y, but was given 3"),
        ((1,), {"x": 2}, "given x twice"),
        ((), {"xx": 2}, "no field 'xx'. Did you mean 'x'"),
    ],
)
def test_bad_arguments_are_explained(arguments, keywords, message):
    with pytest.raises(TypeError, match=message):
        Point(*arguments, **keywords)


def test_a_default_factory_makes_one_object_per_value():
    assert Ship().payload is not Ship().payload


def test_a_default_timer_is_not_shared():
    Ship().reload.tick(1.0)
    assert Ship().reload.elapsed == 0.0


def test_a_mutable_default_is_refused():
    with pytest.raises(TypeError, match="default_factory"):

        class Bag(Component):
            items: list[int] = []


def test_a_default_of_the_wrong_type_is_refused_by_the_class_statement():
    with pytest.raises(TypeError, match=r"Lives\.count takes a whole number"):

        class Lives(Component):
            count: int = 1.5


def test_the_field_function_of_dataclasses_is_refused():
    with pytest.raises(TypeError, match=r"covey\.field"):

        class Bag(Component):
            items: list[int] = dataclasses.field(default_factory=list)


def test_the_dataclass_decorator_is_refused():
    with pytest.raises(TypeError, match="Remove @dataclass from Bag"):

        @dataclasses.dataclass
        class Bag(Component):
            size: int = 1


def test_a_field_without_a_type_is_refused():
    with pytest.raises(TypeError, match="needs a type"):

        class Burning(Component):
            seconds = field(default=3.0)


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"default": 1, "default_factory": int}, TypeError),
        ({"default_factory": 1}, TypeError),
        ({"range": (2, 1)}, ValueError),
    ],
)
def test_contradictory_field_options_are_refused(options, error):
    with pytest.raises(error):
        field(**options)


def test_options_for_tools_restrict_nothing():
    class Burning(Component, name="fire", category="Effects"):
        seconds: float = field(default=3.0, range=(0, 10), tooltip="Time left.", was="left")

    assert (Burning().seconds, Burning(50).seconds) == (3.0, 50.0)


def test_a_misspelt_class_option_gets_a_suggestion():
    with pytest.raises(TypeError, match="Did you mean 'storage'"):

        class Burning(Component, storag="sparse"): ...


def test_an_unknown_storage_is_refused():
    with pytest.raises(ValueError, match="'table' or 'sparse'"):

        class Burning(Component, storage="dense"): ...


def test_a_class_variable_is_no_field():
    class Enemy(Component):
        LIMIT: ClassVar[int] = 5
        level: int = 1

    assert (repr(Enemy(2)), Enemy(2).LIMIT) == ("Enemy(level=2)", 5)


def test_a_subclass_adds_fields_and_changes_defaults():
    class Point3(Point):
        y = 7.0
        z: f32 = 1.0

    assert repr(Point3(5)) == "Point3(x=5.0, y=7.0, z=1.0)"


def test_methods_and_properties_work_on_references(world, storage):
    class Circle(Component, storage=storage):
        radius: float = 1.0

        @property
        def diameter(self):
            return 2 * self.radius

        @diameter.setter
        def diameter(self, value):
            self.radius = value / 2

        def grow(self):
            self.diameter += 4

    entity = world.spawn(Circle())
    world.get(entity, Circle).grow()
    assert world.get(entity, Circle) == Circle(3.0)


def test_post_init_may_write_a_frozen_value():
    class Level(Component, frozen=True):
        number: int = 0

        def __post_init__(self):
            self.number = max(self.number, 1)

    assert Level().number == 1


def test_a_frozen_component_changes_only_by_insert(world, storage):
    class Team(Component, storage=storage, frozen=True):
        number: int

    entity = world.spawn(Team(1))
    for team in (Team(1), world.get(entity, Team), world.query(Team).single()):
        with pytest.raises(AccessError, match=r"frozen\. Insert a new Team"):
            team.number = 2
    world.insert(entity, Team(3))
    assert world.get(entity, Team) == Team(3)


def test_a_field_cannot_be_deleted():
    with pytest.raises(AttributeError, match="cannot be deleted"):
        del Point().x


def test_values_match_by_position():
    match Point(1, 2):
        case Point(x, y):
            matched = (x, y)
    assert matched == (1.0, 2.0)


def test_the_signature_lists_the_fields():
    assert str(inspect.signature(Point)) == "(x=0.0, y=0.0)"


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))])
def test_a_deep_copy_of_a_reference_is_equal_and_shares_nothing(world, clone):
    ship = world.get(world.spawn(Ship(Vec2(3, 4), Timer(5.0), ["ore"])), Ship)
    other = clone(ship)
    assert other == ship
    assert other.payload is not ship.payload


def test_a_type_with_many_fields_keeps_them_apart(world, storage):
    annotations = {f"field{number}": int for number in range(100)}
    Wide = type(Component)("Wide", (Component,), {"__annotations__": annotations}, storage=storage)
    wide = world.get(world.spawn(Wide(*range(100))), Wide)
    assert [getattr(wide, name) for name in annotations] == list(range(100))


def test_name_labels_an_entity(world):
    assert str(world.get(world.spawn(Name("player")), Name)) == "player"
