from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import pytest

from covey import App, Attached, ScheduleError, System, Update

if TYPE_CHECKING:
    from fractions import Fraction


class Sounds: ...


class Loud(Sounds): ...


class Quiet(Sounds): ...


@dataclass
class Player(System):
    sounds: Sounds
    spare: Quiet | None
    rate: float = 2.0
    played: list[str] = field(default_factory=list)


def made(app, cls):
    def fetch(instance):
        return instance

    fetch.__annotations__["instance"] = Attached[cls]
    app.add_systems(Update, cls).update(0)
    return app.world.run_system(fetch)


def test_services_go_by_class_and_other_parameters_keep_their_defaults():
    assert made(App().provide(loud := Loud()), Player) == Player(loud, None)


def test_as_type_settles_which_of_two_is_meant():
    app = App().provide(loud := Loud()).provide(quiet := Quiet())
    with pytest.raises(ScheduleError, match="as_type=Sounds"):
        made(app, Player)
    assert made(app.provide(loud, as_type=Sounds), Player) == Player(loud, quiet)


def test_one_service_under_two_types_is_still_one():
    class Positional(System):
        def __init__(self, rate: float = 2.0, sounds: Sounds | None = None, /):
            self.given = rate, sounds

    app = App().provide(loud := Loud()).provide(loud, as_type=Quiet)
    assert made(app, Positional).given == (2.0, loud)


def test_a_class_may_be_imported_only_for_type_checkers():
    import fractions

    class Halver(System):
        def __init__(self, share: Fraction | None = None):
            self.share = share

    assert made(App().provide(fractions.Fraction(1, 2)), Halver).share == 0.5
    assert made(App(), Halver).share is None


def test_mistakes_are_explained():
    with pytest.raises(ScheduleError, match=r"Player needs 'sounds'.*app\.provide\(Sounds"):
        made(App(), Player)
    with pytest.raises(TypeError, match="Call the class"):
        App().provide(Sounds)
    with pytest.raises(TypeError, match="as_type"):
        App().provide(Sounds(), as_type="Sounds")
