import copy
import math
import pickle

import numpy as np
import pytest

from covey import Color, Quat, Vec2, Vec3

VALUES = [Vec2(1, 2), Vec3(1, 2, 3), Quat(1, 2, 3, 4), Color(1, 2, 3, 4)]


@pytest.fixture(params=[Vec2, Vec3, Color])
def pair(request):
    """Two vectors of one type."""
    kind = request.param
    size = len(kind())
    return kind(*[0.1, -2.5, 3.0, 7.0][:size]), kind(*[4.0, 0.3, -6.0, 1.5][:size])


def test_arithmetic_goes_part_by_part_in_64_bits(pair):
    first, second = pair
    a, b = np.array(list(first)), np.array(list(second))
    results = [first + second, first - second, first * second, first / second, -first]
    assert [list(each) for each in results] == [list(e) for e in (a + b, a - b, a * b, a / b, -a)]


@pytest.mark.parametrize("two", [2, 2.0, np.float32(2), np.float64(2), np.int64(2)], ids=type)
def test_a_number_scales_from_either_side(pair, two):
    vector, _ = pair
    assert vector * two == two * vector == vector + vector
    assert (vector + vector) / two == vector


def test_lerp_runs_from_one_to_the_other():
    assert [Vec2(0, 4).lerp(Vec2(8, 0), t) for t in (0, 0.25, 1)] == [
        Vec2(0, 4),
        Vec2(2, 3),
        Vec2(8, 0),
    ]


@pytest.mark.parametrize("other", [Vec3(), (1, 2), 1.0, "a"], ids=repr)
def test_only_vectors_of_one_type_add(other):
    with pytest.raises(TypeError):
        Vec2() + other


def test_dividing_by_zero_raises():
    with pytest.raises(ZeroDivisionError):
        Vec2(1, 1) / 0


def test_parts_must_be_numbers():
    with pytest.raises(TypeError, match="made of numbers"):
        Vec2("1", 2)


@pytest.mark.parametrize("value", VALUES, ids=repr)
def test_a_value_cannot_be_changed(value):
    with pytest.raises(AttributeError, match=r"immutable.*Assign a whole new one"):
        setattr(value, value.__match_args__[0], 5.0)


@pytest.mark.parametrize("value", VALUES, ids=repr)
def test_a_value_is_a_sequence_of_floats(value):
    assert (
        list(value) == [value[index] for index in range(len(value))] == [1, 2, 3, 4][: len(value)]
    )
    assert {type(part) for part in value} == {float}


@pytest.mark.parametrize("value", VALUES, ids=repr)
def test_copies_are_equal_and_hash_alike(value):
    assert len({value, copy.copy(value), pickle.loads(pickle.dumps(value)), eval(repr(value))}) == 1


def test_values_of_different_types_are_unequal():
    assert Quat(1, 2, 3, 4) != Color(1, 2, 3, 4)
    assert Vec2(1, 2) != (1, 2)


def test_only_the_zero_vector_is_false():
    assert [bool(each) for each in (Vec2(), Vec3(), Vec2(0, 1))] == [False, False, True]


def test_lengths_and_distances():
    assert (Vec2(3, 4).length(), Vec3(2, 3, 6).length_squared()) == (5, 49)
    assert Vec3(1, 1, 1).distance(Vec3(3, 4, 7)) == 7


def test_normalize_keeps_the_direction_and_leaves_zero():
    assert (Vec2(3, -4).normalize(), Vec3().normalize()) == (Vec2(0.6, -0.8), Vec3())


@pytest.mark.parametrize(("length", "clamped"), [(0, 0), (1, 2), (3, 3), (8, 4)])
def test_clamp_length(length, clamped):
    assert Vec2(0, -length).clamp_length(2, 4) == Vec2(0, -clamped)


def test_products_are_right_handed():
    assert (Vec2(1, 2).dot(Vec2(3, 4)), Vec2(1, 0).cross(Vec2(0, 1))) == (11, 1)
    assert list(Vec3(1, 2, 3).cross(Vec3(-4, 5, 7))) == np.cross([1, 2, 3], [-4, 5, 7]).tolist()


def test_angles_run_anticlockwise():
    assert list(Vec2(2, 0).rotate(math.pi / 2)) == pytest.approx([0, 2])
    assert Vec2.from_angle(-2.0).angle() == pytest.approx(-2.0)
    assert Vec2(0, 1).angle() == math.pi / 2
