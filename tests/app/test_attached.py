import pytest

from covey import App, Attached, Event, ScheduleError, System, Update


class Waves(System):
    number = 0


class BigWaves(Waves): ...


class Hit(Event): ...


class Ping(System):
    def update(self, other: "Attached[Pong]"):
        self.other = other


class Pong(System):
    def start(self, other: Attached[Ping]):
        self.first = other

    def update(self, other: Attached[Ping]):
        self.other = other


def advance(waves: Attached[Waves]):
    waves.number += 1


def test_systems_may_attach_in_a_circle():
    ping, pong = Ping(), Pong()
    App().add_systems(Update, ping, pong).update(0)
    assert (ping.other, pong.other, pong.first) == (pong, ping, ping)


def test_systems_that_may_reach_one_instance_conflict():
    def advance_big(waves: Attached[BigWaves]): ...

    assert len(App().add_systems(Update, Ping, Pong).ambiguities()) == 1
    assert len(App().add_systems(Update, advance, advance_big, BigWaves).ambiguities()) == 1


def test_a_base_class_finds_its_one_subclass():
    App().add_systems(Update, advance, waves := BigWaves()).update(0)
    assert waves.number == 1


def test_none_or_two_are_refused():
    with pytest.raises(ScheduleError, match=r"In advance: Attached\[Waves\] needs that system"):
        App().add_systems(Update, advance).update(0)
    with pytest.raises(ScheduleError, match="any of 2"):
        App().add_systems(Update, advance, Waves(), Waves()).update(0)


def test_an_optional_one_is_none_until_it_is_added():
    seen = []

    def look(outside: Attached[Waves] | None, inside: Attached[Waves | None]):
        seen.append((outside, inside))

    app = App().add_systems(Update, look)
    app.update(0)
    app.add_systems(Update, waves := Waves()).update(0)
    assert seen == [(None, None), (waves, waves)]


def test_an_observer_may_be_older_than_the_instance():
    def on_hit(hit: Hit, waves: Attached[Waves]):
        waves.number += 1

    app = App()
    app.world.observe(Hit, on_hit)
    with pytest.raises(ScheduleError, match="needs that system"):
        app.world.trigger(Hit())
    app.add_systems(Update, waves := Waves()).update(0)
    app.world.trigger(Hit())
    assert waves.number == 1
