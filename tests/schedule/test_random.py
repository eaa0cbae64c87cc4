import collections
import copy
import itertools
import statistics

import numpy as np
import pytest

from covey import Array, Random, ResMut, Resource, Update


def split_mix_64(state):
    while True:
        state = (state + 0x9E3779B97F4A7C15) % 2**64
        mixed = (state ^ state >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EB % 2**64
        yield mixed ^ mixed >> 31


def test_the_first_number_is_split_mix_64s_well_known_one():
    assert Random(0).random() == (0xE220A8397B1DCDAF >> 11) / 2**53


@pytest.mark.parametrize("seed", [0, 1, -1, 1234567, 2**63 - 1, -(2**63)])
def test_random_gives_the_top_53_bits_of_split_mix_64(seed):
    random = Random(seed)
    expected = [(bits >> 11) / 2**53 for bits in itertools.islice(split_mix_64(seed), 500)]
    assert [random.random() for _ in expected] == expected


def test_uniform_stretches_random():
    assert Random(3).uniform(-2.0, 6.0) == -2.0 + 8.0 * Random(3).random()


def test_integer_gives_each_value_below_high_about_equally():
    random = Random(1)
    counts = collections.Counter(random.integer(-2, 3) for _ in range(5000))
    assert sorted(counts) == [-2, -1, 0, 1, 2]
    assert all(900 < count < 1100 for count in counts.values())


def test_integer_is_unbiased_over_a_huge_range():
    random = Random(1)
    low = sum(random.integer(0, 3 * 2**61) < 2**61 for _ in range(3000))
    assert 900 < low < 1100  # A plain remainder would give 1,500.


@pytest.mark.parametrize(("low", "high"), [(1, 1), (2, 1), (-(2**62), 2**62)])
def test_an_empty_or_oversized_range_is_refused(low, high):
    with pytest.raises(ValueError, match="needs low < high"):
        Random().integer(low, high)


def test_normal_has_its_mean_and_deviation():
    random = Random(2)
    numbers = [random.normal(10.0, 3.0) for _ in range(5000)]
    assert (statistics.mean(numbers), statistics.stdev(numbers)) == pytest.approx((10, 3), abs=0.15)


def test_a_copy_goes_on_alike():
    random = Random(4)
    random.random()
    assert copy.copy(random).random() == random.random()


def test_its_state_is_part_of_the_checksum(app):
    before = app.insert_resource(Random(1)).world.checksum()
    app.world.resource(Random).random()
    assert app.world.checksum() != before


def test_a_system_draws_the_same_numbers(app, mode):
    class Drawn(Resource):
        numbers: Array[np.float64]

    def draw(random: ResMut[Random], drawn: ResMut[Drawn]):
        for row in range(100):
            drawn.numbers[row, 0] = random.random()
            drawn.numbers[row, 1] = random.uniform(-1.0, 5.0)
            drawn.numbers[row, 2] = random.integer(-7, 1000)
            drawn.numbers[row, 3] = random.normal(1.0, 2.0)

    expected = Drawn(np.zeros((100, 4)))
    draw(Random(-5), expected)
    app.insert_resource(Random(-5)).insert_resource(Drawn(np.zeros((100, 4))))
    app.add_systems(Update, mode(draw)).update(0)
    assert app.world.resource(Drawn) == expected
