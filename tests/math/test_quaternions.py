import math

import numpy as np
import pytest

from covey import Quat, Vec2, Vec3

X, Y, Z = Vec3(1, 0, 0), Vec3(0, 1, 0), Vec3(0, 0, 1)
TILT = Quat.from_axis_angle(Vec3(1, 2, 3), 0.7)


def close_to(value):
    return pytest.approx(list(value), abs=1e-12)


def test_the_default_turns_nothing():
    assert Quat() * Vec3(1, 2, 3) == Vec3(1, 2, 3)


@pytest.mark.parametrize(
    ("make", "start", "end"),
    [(Quat.from_rotation_x, Y, Z), (Quat.from_rotation_y, Z, X), (Quat.from_rotation_z, X, Y)],
)
def test_quarter_turns_are_right_handed(make, start, end):
    assert list(make(math.pi / 2) * start) == close_to(end)


def test_a_turn_about_any_axis_follows_rodrigues_formula():
    axis, vector = np.array([1, 2, 3]) / math.sqrt(14), np.array([4.0, -5.0, 6.0])
    cosine, sine = math.cos(0.7), math.sin(0.7)
    turned = vector * cosine + np.cross(axis, vector) * sine + axis * (axis @ vector) * (1 - cosine)
    assert list(TILT * Vec3(*vector)) == close_to(turned)


def test_a_product_turns_by_the_right_factor_first():
    first = Quat.from_axis_angle(Vec3(-2, 1, 5), 1.1)
    assert list((TILT * first) * X) == close_to(TILT * (first * X))


def test_the_inverse_undoes():
    assert list(TILT.inverse() * TILT) == close_to(Quat())


def test_normalize_gives_length_one_even_from_zero():
    assert (Quat(0, 0, 3, 4).normalize(), Quat(0, 0, 0, 0).normalize()) == (
        Quat(0, 0, 0.6, 0.8),
        Quat(),
    )


@pytest.mark.parametrize("fraction", [0, 0.3, 1])
def test_slerp_turns_at_a_steady_rate(fraction):
    between = Quat().slerp(Quat.from_rotation_z(2.0), fraction)
    assert list(between) == close_to(Quat.from_rotation_z(2.0 * fraction))


def test_slerp_takes_the_short_way():
    assert list(Quat().slerp(Quat.from_rotation_z(1.5 * math.pi), 0.5)) == close_to(
        Quat.from_rotation_z(-math.pi / 4)
    )


def test_slerp_between_equal_rotations_stays_put():
    assert list(TILT.slerp(TILT, 0.5)) == close_to(TILT)


def test_the_zero_vector_is_no_axis():
    with pytest.raises(ValueError, match="zero vector"):
        Quat.from_axis_angle(Vec3(), 1.0)


def test_a_flat_vector_cannot_be_turned():
    with pytest.raises(TypeError):
        TILT * Vec2()
