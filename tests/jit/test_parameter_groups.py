"""A NamedTuple of system parameters is a system parameter."""

from typing import NamedTuple

import pytest

from covey import (
    App,
    ChildOf,
    Commands,
    Component,
    Event,
    Local,
    Mut,
    Query,
    Related,
    Res,
    Resource,
    ScheduleError,
    Time,
    Update,
    World,
    compiled,
)
from covey.scene import load, save
from covey.scripting import Script, ScriptPlugin


class Health(Component):
    value: float = 0.0


class Runs(Resource):
    count: int = 0


class Clock(NamedTuple):
    time: Res[Time]
    runs: Local[Runs]

    def tick(self):
        self.runs.count += 1
        return self.time.delta * self.runs.count


class Hospital(NamedTuple):
    patients: "Query[Mut[Health]]"
    clock: Clock
    tree: Related[ChildOf]

    def heal(self):
        amount = self.clock.tick() + len(self.tree)
        for health in self.patients:
            health.value += amount


def heal(commands: Commands, *, hospital: Hospital):
    hospital.heal()
    commands.spawn(Health())


def values(world):
    return [each.value for each in world.query(Health)]


@pytest.mark.parametrize("system", [heal, compiled(heal)], ids=["interpreted", "compiled"])
def test_nested_groups_work_and_their_locals_are_saved(system, tmp_path):
    app, other = (App().add_systems(Update, system) for _ in range(2))
    for _ in range(2):
        app.update(0.125)
    save(app.world, tmp_path / "game.covey")
    load(other.world, tmp_path / "game.covey", replace=True)
    for each in (app, other):
        each.update(0.125)
        assert values(each.world) == [0.625, 0.375, 0]


def test_the_scheduler_sees_what_a_group_uses():
    def hurt(query: Query[Mut[Health]]):
        pass

    assert len(App().add_systems(Update, heal, hurt).ambiguities()) == 1


def test_a_condition_may_not_write_through_a_group():
    def is_open(hospital: Hospital):
        return True

    with pytest.raises(ScheduleError, match=r"'hospital\.patients' of is_open can write"):
        App().add_systems(Update, heal, run_if=is_open).update(0)


def test_a_field_that_is_no_parameter_is_named():
    class Mixed(NamedTuple):
        time: Res[Time]
        speed: float

    def move(mixed: Mixed):
        pass

    with pytest.raises(ScheduleError, match=r"'mixed\.speed' of move is annotated float"):
        World().run_system(move)


def test_scripts_and_observers_take_groups():
    seen = []

    class Rang(Event):
        pass

    class Watcher(Script):
        def update(self, clock: Clock):
            seen.append(clock.tick())

    def hear(event: Rang, clock: Clock):
        seen.append(clock.tick() * 2)

    app = App().add_plugins(ScriptPlugin())
    app.world.spawn(Watcher())
    app.world.observe(Rang, hear)
    app.update(0.125)
    app.world.trigger(Rang())
    assert seen == [0.125, 0.25]
