"""What a plugin's own systems need: the mode, and writes that are no change."""

import pytest

from covey import AccessError, App, Changed, Component, Mode, Mut, Query, Res, Update, Vec2, u8
from covey.plugin import set_untracked


class Clock(Component):
    ticks: u8 = 0
    is_playing: bool = False
    place: Vec2 = Vec2()


def test_a_system_reads_the_mode_and_writes_untracked(mode):
    @mode
    def tick(clocks: Query[Mut[Clock]], now: Res[Mode]):
        for clock in clocks:
            set_untracked(clock, ticks=clock.ticks + 1, is_playing=now is Mode.PLAY)

    app = App().add_systems(Update, tick, modes=Mode.PREVIEW | Mode.PLAY)
    clock = app.world.get(app.world.spawn(Clock(ticks=252)), Clock)
    changed = app.world.query(Clock, where=Changed[Clock])
    assert len(list(changed)) == 1
    for ticks, app.mode in (253, Mode.PLAY), (254, Mode.PREVIEW), (255, Mode.PLAY):
        app.update()
        assert (clock.ticks, clock.is_playing) == (ticks, app.mode is Mode.PLAY)
    assert not list(changed)
    with pytest.raises(OverflowError, match="ticks"):
        app.update()


def read_only(clocks: Query[Clock]):
    for clock in clocks:
        set_untracked(clock, ticks=1)


def vector(clocks: Query[Mut[Clock]]):
    for clock in clocks:
        set_untracked(clock, place=Vec2())


def misspelt(clocks: Query[Mut[Clock]]):
    for clock in clocks:
        set_untracked(clock, tick=1)


def plain_value(clocks: Query[Mut[Clock]]):
    set_untracked(Clock(), ticks=1)


@pytest.mark.parametrize(
    ("system", "error", "words"),
    [
        (read_only, AccessError, r"Mut\[Clock\]"),
        (vector, TypeError, "number fields"),
        (misspelt, AttributeError, "ticks"),
        (plain_value, TypeError, "a component from a query"),
    ],
)
def test_a_wrong_untracked_write_is_refused(mode, system, error, words):
    app = App().add_systems(Update, mode(system))
    app.world.spawn(Clock())
    with pytest.raises(error, match=words):
        app.update()
