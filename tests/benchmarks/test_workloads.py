import math

import pytest

from benchmarks.race import Contender, Disagreement, Scale, race
from benchmarks.workloads import WORKLOADS

NEED_A_DOWNLOAD = ("sprites-arcade", "cubes-pygfx", "commands", "bullet-hell")


@pytest.mark.parametrize("name", [name for name in WORKLOADS if name not in NEED_A_DOWNLOAD])
def test_all_contenders_reach_the_same_result(name, gpu):
    assert list(WORKLOADS[name](Scale(is_tiny=True)))


@pytest.mark.parametrize("wrong", [[1.0, 2.1], [1.0], [1.0, math.nan]])
def test_a_wrong_result_stops_the_race(wrong):
    contenders = [
        Contender("right", lambda: None, lambda: [1.0, 2.0]),
        Contender("wrong", lambda: None, lambda: wrong),
    ]
    with pytest.raises(Disagreement, match="wrong"):
        race(contenders, rounds=2, drift=1e-6)


def test_a_contender_that_stops_working_after_the_first_round_is_caught():
    steady, lazy = [], []
    contenders = [
        Contender("steady", lambda: steady.append(1), lambda: len(steady)),
        Contender("lazy", lambda: lazy or lazy.append(1), lambda: len(lazy)),
    ]
    with pytest.raises(Disagreement, match="lazy"):
        race(contenders, rounds=2)


def test_contenders_that_agree_on_a_wrong_answer_are_caught():
    contenders = [Contender(name, lambda: None, lambda: 199) for name in ("one", "other")]
    with pytest.raises(Disagreement, match="the right answer"):
        race(contenders, rounds=1, expected=200)


def test_a_race_that_is_out_of_time_ends_after_two_rounds():
    rounds = []
    race([Contender("one", lambda: rounds.append(1), lambda: 1)], rounds=50, seconds=0)
    assert len(rounds) == 1 + 2
