import enum
import math
from typing import NewType

import numpy as np
import pytest

from covey import (
    Array,
    Color,
    Component,
    Entity,
    Event,
    Mut,
    Name,
    Quat,
    Query,
    Resource,
    Timer,
    Update,
    Vec2,
    Vec3,
    f32,
    i8,
    i16,
    i32,
    u8,
    u16,
    u32,
)


class Suit(enum.Enum):
    HEARTS = "h"
    SPADES = "s"


class Size(enum.IntEnum):
    SMALL = -1
    HUGE = 2**40


class Layer(enum.Flag):
    GROUND = 1
    AIR = 2


class Pet: ...


RANGES = {
    "int": (int, -(2**63), 2**63 - 1),
    "i8": (i8, -128, 127),
    "i16": (i16, -(2**15), 2**15 - 1),
    "i32": (i32, -(2**31), 2**31 - 1),
    "u8": (u8, 0, 255),
    "u16": (u16, 0, 2**16 - 1),
    "u32": (u32, 0, 2**32 - 1),
}
SAMPLES = {
    **RANGES,
    "float": (float, 0.1, -1e300),
    "f32": (f32, 0.5, -math.inf),
    "bool": (bool, True, False),
    "enum": (Suit, Suit.HEARTS, Suit.SPADES),
    "int enum": (Size, Size.SMALL, Size.HUGE),
    "flag": (Layer, Layer(0), Layer.GROUND | Layer.AIR),
    "entity": (Entity, Entity(1), Entity(5 << 32 | 7)),
    "optional entity": (Entity | None, Entity(3), None),
    "Vec2": (Vec2, Vec2(1, 2), Vec2(-3, 0.5)),
    "Vec3": (Vec3, Vec3(1, 2, 3), Vec3(4, 5, 6)),
    "Quat": (Quat, Quat(), Quat(0.5, 0.5, -0.5, 0.5)),
    "Color": (Color, Color(), Color(0, 0.25, 0.5, 0.75)),
    "Timer": (Timer, Timer(1.5), Timer(0.1, repeating=True)),
    "new type": (NewType("Metres", f32), 1.0, 2.0),
    "str": (str, "a", "b"),
    "list": (list[int], [1], [2, 3]),
    "class": (Pet, Pet(), Pet()),
    "optional object": (str | None, "a", None),
}


def holder(kind, base=Component, **line):
    """A record type with a field of this kind, and then a byte that shows any overrun."""
    namespace = {"__annotations__": {"value": kind, "guard": u8}, "guard": 171}
    return type(base)("Holder", (base,), namespace, **line)


@pytest.mark.parametrize(("kind", "first", "second"), SAMPLES.values(), ids=SAMPLES)
def test_a_value_survives_writes_moves_and_growth(world, storage, kind, first, second):
    Holder = holder(kind, storage=storage)
    entities = [world.spawn(Holder(first)) for _ in range(10)]
    world.get(entities[4], Holder).value = second
    world.insert(entities[4], Name())
    world.despawn(entities.pop(0))
    expected = [first] * 3 + [second] + [first] * 5
    found = [world.get(entity, Holder) for entity in entities]
    assert [(each.value, each.guard) for each in found] == [(each, 171) for each in expected]
    assert [each.value.__class__ for each in found] == [type(each) for each in expected]


@pytest.mark.parametrize("base", [Resource, Event])
@pytest.mark.parametrize(("kind", "first", "second"), SAMPLES.values(), ids=SAMPLES)
def test_resources_and_events_hold_every_type(base, kind, first, second):
    record = holder(kind, base)(first)
    assert record.value == first
    record.value = second
    assert (record.value, record.guard) == (second, 171)


@pytest.mark.parametrize(("kind", "lowest", "highest"), RANGES.values(), ids=RANGES)
def test_a_whole_number_outside_the_range_is_refused(kind, lowest, highest):
    record = holder(kind)(1)
    for value in (lowest - 1, highest + 1, 10**5000):
        with pytest.raises(OverflowError, match=f"Holder.value holds {lowest} to {highest}.*Clamp"):
            record.value = value
    assert record.value == 1


@pytest.mark.parametrize(
    ("kind", "good", "bad", "message"),
    [
        (float, 1.0, "1", "takes a number"),
        (f32, 1.0, None, "takes a number, not None"),
        (int, 1, 1.0, r"whole number.*int\(...\)"),
        (bool, True, 1, r"True or False.*bool\(...\)"),
        (Suit, Suit.HEARTS, "s", "such as Suit.HEARTS"),
        (Size, Size.HUGE, -1, "such as Size.SMALL"),
        (Entity, Entity(1), None, r"Declare the field as Entity \| None"),
        (Entity | None, None, 1.0, "takes an Entity"),
        (Vec2, Vec2(1, 2), (3, 4), r"Write Vec2\(x, y\)"),
        (Vec3, Vec3(), Vec2(), "takes a Vec3"),
        (Timer, Timer(1), 2.0, "takes a Timer"),
        (str, "a", 1, "takes str"),
        (list[int] | None, None, (1,), "takes list or None"),
    ],
)
def test_a_value_of_the_wrong_type_is_refused(world, storage, kind, good, bad, message):
    Holder = holder(kind, storage=storage)
    reference = world.get(world.spawn(Holder(good)), Holder)
    before = world.checksum()
    with pytest.raises(TypeError, match=f"Holder.value .*{message}"):
        reference.value = bad
    assert world.checksum() == before


@pytest.mark.parametrize("number", [0, -1, 2**63])
def test_an_entity_field_refuses_what_can_be_no_id(number):
    with pytest.raises(OverflowError, match="not the id of one"):
        holder(Entity | None)(number)


@pytest.mark.parametrize(
    ("kind", "given", "stored"),
    [
        (float, np.float32(0.5), 0.5),
        (float, 3, 3.0),
        (int, np.uint8(7), 7),
        (int, True, 1),
        (bool, np.True_, True),
        (Entity, np.int64(9), Entity(9)),
    ],
)
def test_other_numbers_are_converted(kind, given, stored):
    value = holder(kind)(given).value
    assert (value, type(value)) == (stored, type(stored))


def test_a_constructor_rounds_to_32_bits():
    rounded = float(np.float32(0.1))
    assert holder(f32)(0.1).value == rounded != 0.1
    assert holder(Vec2)(Vec2(0.1, -1e300)).value == Vec2(rounded, -math.inf)


def test_a_store_rounds_and_overflows_to_infinity(app, world, mode, Position):
    @mode
    def store(positions: Query[Mut[Position]]):
        for position in positions:
            position.x = 0.1
            position.y = 1e300

    entity = world.spawn(Position())
    app.add_systems(Update, store).update(0)
    assert world.get(entity, Position) == Position(0.1, math.inf)


def test_f32_fields_are_computed_in_64_bits(app, world, mode, Position):
    @mode
    def compute(positions: Query[Mut[Position]]):
        for position in positions:
            position.y = (position.x + position.y) - position.x

    entity = world.spawn(Position(2**25, 1))
    app.add_systems(Update, compute).update(0)
    assert world.get(entity, Position).y == 1.0


def test_native_fields_work_beside_an_object_field(app, world, mode, storage):
    class Body(Component, storage=storage):
        label: str
        position: Vec2
        cooldown: Timer

    @mode
    def step(bodies: Query[Mut[Body]]):
        for body in bodies:
            body.position += Vec2(2.0, 4.0) * 0.5
            body.cooldown.tick(0.25)

    body = world.get(world.spawn(Body("ball", Vec2(1, 1), Timer(1))), Body)
    app.add_systems(Update, step).update(0)
    assert (body.label, body.position, body.cooldown.elapsed) == ("ball", Vec2(2, 3), 0.25)


def test_assigning_part_of_a_vector_says_what_to_write(world):
    Holder = holder(Vec2)
    reference = world.get(world.spawn(Holder(Vec2(1, 2))), Holder)
    with pytest.raises(AttributeError, match=r"immutable.*Vec2\(\.\.\., v\.y\)"):
        reference.value.x = 5
    assert reference.value == Vec2(1, 2)


def test_assigning_to_an_object_field_stores_the_object_itself(world, storage):
    Holder, items = holder(list, storage=storage), [1]
    held = world.get(world.spawn(Holder([])), Holder)
    held.value = items
    assert held.value is items


@pytest.mark.parametrize("base", [Component, Event])
def test_only_a_resource_holds_an_array(base):
    with pytest.raises(TypeError, match="only a Resource"):
        holder(Array[np.float32], base)


def test_an_array_is_converted_to_its_element_type():
    value = holder(Array[np.float32], Resource)([[1, 2], [3, 4]]).value
    assert (value.dtype, value.tolist()) == (np.float32, [[1, 2], [3, 4]])


@pytest.mark.parametrize(
    ("given", "error"), [([0.5], TypeError), ([256], OverflowError), (3, TypeError)]
)
def test_an_array_that_does_not_fit_is_refused(given, error):
    with pytest.raises(error, match=r"Holder\.value"):
        holder(Array[np.uint8], Resource)(given)
