import math

import pytest

from covey import Component, Mut, Query, Res, Time, Timer, Update


def test_a_timer_fires_once_as_it_ends():
    timer = Timer(1.0)
    assert [(timer.tick(0.375), timer.done, timer.fraction) for _ in range(4)] == [
        (0, False, 0.375),
        (0, False, 0.75),
        (1, True, 1.0),
        (0, True, 1.0),
    ]


@pytest.mark.parametrize("repeating", [False, True])
def test_a_timer_does_not_fire_again_while_time_stands_still(repeating):
    timer = Timer(1.0, repeating)
    assert [timer.tick(delta) for delta in (1.0, 0.0, 0.0)] == [1, 0, 0]


def test_a_repeating_timer_counts_its_rounds_and_keeps_the_rest():
    timer = Timer(1.0, repeating=True)
    assert (timer.tick(3.25), timer.done, timer.fraction) == (3, True, 0.25)
    assert (timer.tick(0.25), timer.done) == (0, False)


@pytest.mark.parametrize("rate", [10, 60, 144])
def test_rounding_never_makes_a_timer_a_frame_late(rate):
    timer = Timer(1.0, repeating=True)
    fired = [frame for frame in range(1, 50 * rate + 1) if timer.tick(1 / rate)]
    assert fired == list(range(rate, 50 * rate + 1, rate))


@pytest.mark.parametrize(("repeating", "fired"), [(False, [1, 0, 0]), (True, [1, 0, 1])])
def test_a_timer_of_length_zero_is_defined(repeating, fired):
    timer = Timer(0.0, repeating)
    assert [timer.tick(delta) for delta in (0.1, 0.0, 5.0)] == fired
    assert timer.fraction == 1.0


def test_reset_starts_it_again():
    timer = Timer(1.0)
    timer.tick(2.0)
    timer.reset()
    assert timer == Timer(1.0)


@pytest.mark.parametrize("seconds", [-1.0, math.nan])
def test_impossible_times_are_refused(seconds):
    with pytest.raises(ValueError, match="0 seconds or more"):
        Timer(seconds)
    with pytest.raises(ValueError, match="0 or more"):
        Timer(1.0).tick(seconds)


def test_a_timer_in_a_component_is_ticked_in_place(app, mode, storage):
    class Gun(Component, storage=storage):
        cooldown: Timer
        shots: int = 0
        charge: float = 0.0

    @mode
    def fire(time: Res[Time], guns: Query[Mut[Gun]]):
        for gun in guns:
            gun.shots += gun.cooldown.tick(time.delta)
            gun.charge = gun.cooldown.fraction
            if gun.cooldown.done and not gun.cooldown.repeating:
                gun.cooldown.reset()

    app.world.spawn(Gun(Timer(0.375)))
    app.world.spawn(Gun(Timer(0.375, repeating=True)))
    app.add_systems(Update, fire)
    for _ in range(6):
        app.update(0.25)
    assert [(gun.shots, gun.charge) for gun in app.world.query(Gun)] == [(3, 1.0), (4, 0.0)]
