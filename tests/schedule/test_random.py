import collections
import copy
import itertools
import math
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


def assert_frequencies(draws, chances):
    """Each count is within five deviations of what its chance gives."""
    counts = collections.Counter(draws)
    for outcome, chance in chances.items():
        expected = chance * len(draws)
        assert abs(counts[outcome] - expected) <= 5 * math.sqrt(expected), outcome


def test_choice_and_choices_go_by_the_weights():
    random = Random(5)
    assert_frequencies([random.choice("abc") for _ in range(3000)], dict.fromkeys("abc", 1 / 3))
    assert_frequencies(random.choices("ab", k=3000), dict.fromkeys("ab", 1 / 2))
    drawn = random.choices("abcde", [0, 1, 0, 3, 0], k=4000)
    assert_frequencies(drawn, {"a": 0, "b": 0.25, "c": 0, "d": 0.75, "e": 0})


def test_sample_and_shuffle_give_each_order_about_equally():
    random, shuffled = Random(6), []
    samples = [tuple(random.sample(range(4), 3)) for _ in range(4000)]
    assert all(len(set(each)) == 3 for each in samples)
    assert_frequencies(samples, dict.fromkeys(itertools.permutations(range(4), 3), 1 / 24))
    for _ in range(3000):
        random.shuffle(items := [0, 1, 2])
        shuffled.append(tuple(items))
    assert_frequencies(shuffled, dict.fromkeys(itertools.permutations(range(3)), 1 / 6))


def test_a_sample_of_a_huge_range_does_not_list_it():
    assert len(set(Random(1).sample(range(2**60), 5))) == 5


def test_exponential_has_its_distribution():
    random = Random(7)
    chances = {n: math.exp(-n / 2) - math.exp(-(n + 1) / 2) for n in range(8)}
    assert_frequencies([int(random.exponential(2.0)) for _ in range(5000)], chances)


@pytest.mark.parametrize("mean", [0.5, 9.9, 10, 25, 300.5])
def test_poisson_has_its_distribution(mean):
    random = Random(8)
    chances = {n: math.exp(n * math.log(mean) - mean - math.lgamma(n + 1)) for n in range(400)}
    likely = {n: chance for n, chance in chances.items() if chance > 0.001}
    assert_frequencies([random.poisson(mean) for _ in range(20_000)], likely)


def test_poisson_at_the_ends_of_its_range():
    random = Random(9)
    assert random.poisson(0) == 0
    scores = [(random.poisson(1e12) - 1e12) / 1e6 for _ in range(3000)]
    assert (statistics.mean(scores), statistics.stdev(scores)) == pytest.approx((0, 1), abs=0.06)


@pytest.mark.parametrize(
    ("draw", "error", "message"),
    [
        (lambda random: random.choice([]), IndexError, "at least one item"),
        (lambda random: random.choices("ab", [1]), ValueError, "2 items and 1 weights"),
        (lambda random: random.choices("ab", [0, 0]), ValueError, "one above 0"),
        (lambda random: random.choices("ab", [-1, 2]), ValueError, "weights of 0 or more"),
        (lambda random: random.choices("ab", [1, math.nan]), ValueError, "finite weights"),
        (lambda random: random.choices("ab", k=-1), ValueError, "cannot give -1 items"),
        (lambda random: random.sample("ab", 3), ValueError, "cannot take 3 of 2 items"),
        (lambda random: random.exponential(-1), ValueError, "mean of 0 or more"),
        (lambda random: random.poisson(math.nan), ValueError, "mean from 0"),
    ],
)
def test_what_cannot_be_drawn_is_refused(draw, error, message):
    with pytest.raises(error, match=message):
        draw(Random())


def test_a_system_chooses_the_same_items(app, mode):
    class Chosen(Resource):
        numbers: list[float]
        names: list[str]

    def choose(random: ResMut[Random], chosen: ResMut[Chosen]):
        for count in range(1, 60):
            chosen.numbers += [random.exponential(count), random.poisson(count / 2)]
            chosen.numbers.append(random.integer(-(2**62), 2**62 - count) % 1000)
            chosen.names.append(random.choice(("imp", "orc", str(count))))
            chosen.names += random.choices(["gem", "key"], (count, 20.5), k=2)
            chosen.names += random.choices("xyz") + random.sample(chosen.names, 2)
        random.shuffle(chosen.names)

    choose(Random(2**63 - 1), expected := Chosen([], []))
    app.insert_resource(Random(2**63 - 1)).insert_resource(Chosen([], []))
    app.add_systems(Update, mode(choose)).update(0)
    assert app.world.resource(Chosen) == expected
