import math

import pytest

from covey.window import pacing
from covey.window.pacing import Pacer, frame_rate


class Clock:
    """Every sleep lasts a millisecond too long."""

    now = 100.0

    def perf_counter(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds + 0.001


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(pacing, "time", Clock())
    return pacing.time


def test_the_cap_is_met_though_sleeps_overshoot(clock):
    pacer = Pacer()
    for _ in range(1 + 1440):
        pacer.wait(144)
        clock.now += 0.003
    assert clock.now - 100 == pytest.approx(10, abs=0.005)


def test_no_burst_of_frames_follows_a_stall(clock):
    pacer = Pacer()
    pacer.wait(50)
    clock.now += 5
    for _ in range(3):
        pacer.wait(50)
    assert clock.now == pytest.approx(105.041)


def test_there_is_no_wait_without_a_cap_or_behind_a_working_vsync(clock):
    pacer = Pacer()
    for rate in [math.inf] * 10 + [frame_rate(None, True, 60, is_drawn=True)] * 10:
        pacer.wait(rate)
        clock.now += 1 / 60
    assert clock.now == pytest.approx(100 + 20 / 60)


@pytest.mark.parametrize(
    ("max_fps", "vsync", "is_drawn", "rate"),
    [
        (None, False, True, math.inf),
        (None, True, True, 180),
        (30, True, True, 30),
        (500, False, True, 500),
        (None, False, False, 60),
        (120, True, False, 120),
        (math.inf, False, False, 60),
    ],
)
def test_the_rate(max_fps, vsync, is_drawn, rate):
    assert frame_rate(max_fps, vsync, 144, is_drawn) == rate
