"""Schedules that users add, and running a schedule or a system by hand."""

import pytest

from covey import (
    AccessError,
    Commands,
    LateUpdate,
    Local,
    Resource,
    Schedule,
    ScheduleError,
    Startup,
    Update,
    World,
)

THINK = Schedule("Think")


class Count(Resource):
    value: int = 0


def think_twice(world: World):
    world.run_schedule(THINK)
    world.run_schedule(THINK)


@pytest.mark.parametrize("place", [{"after": Update}, {"before": LateUpdate}], ids=str)
def test_a_schedule_takes_its_place_in_the_frame(app, named, ran, place):
    for label in (LateUpdate, THINK, Update):
        app.add_systems(label, *named(label.name))
    app.update(0)
    assert ran == ["Update", "LateUpdate"]
    app.add_schedule(THINK, **place).update(0)
    assert ran[2:] == ["Update", "Think", "LateUpdate"]


@pytest.mark.parametrize(
    ("label", "place"),
    [
        (THINK, {}),
        (THINK, {"before": Update, "after": Update}),
        (THINK, {"after": Startup}),
        (Update, {"after": LateUpdate}),
        (Startup, {"after": Update}),
        ("Think", {"after": Update}),
    ],
    ids=str,
)
def test_an_impossible_place_is_refused(app, label, place):
    with pytest.raises(ScheduleError):
        app.add_schedule(label, **place)


def test_a_world_system_runs_a_schedule_with_its_commands(app, mode):
    @mode
    def spawn(commands: Commands):
        commands.spawn()

    app.add_systems(THINK, spawn).add_systems(Update, think_twice).update(0)
    assert len(app.world) == 2
    app.world.run_schedule(THINK)
    assert len(app.world) == 3


def test_a_schedule_cannot_run_itself(app):
    app.add_systems(THINK, think_twice)
    with pytest.raises(ScheduleError, match="Think is running already"):
        app.world.run_schedule(THINK)


def test_an_unknown_schedule_is_named(app):
    with pytest.raises(ScheduleError, match="no schedule Think"):
        app.world.run_schedule(THINK)


@pytest.mark.parametrize("what", ["schedule", "system"])
def test_a_threaded_system_cannot_run_others(app, named, ran, what):
    def meddle():
        app.world.run_schedule(THINK) if what == "schedule" else app.world.run_system(think)

    (think,) = named("think")
    app.add_systems(THINK, think).add_systems(Update, meddle, threaded=True)
    with app, pytest.raises(AccessError):
        app.update(0)
    assert ran == []


def test_run_system_keeps_locals_applies_commands_and_returns_the_result():
    def tally(count: Local[Count], commands: Commands):
        count.value += 1
        commands.spawn()
        return count.value

    world = World()
    assert [world.run_system(tally), world.run_system(tally), len(world)] == [1, 2, 2]


def test_run_system_drops_the_commands_of_a_failure(mode):
    @mode
    def fail(commands: Commands):
        commands.spawn()
        raise ValueError("no")

    world = World()
    with pytest.raises(ValueError, match="no"):
        world.run_system(fail)
    assert len(world) == 0
