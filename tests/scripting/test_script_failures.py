import pytest

from covey import (
    Commands,
    Event,
    MissingResourceError,
    Name,
    Res,
    Resource,
    ScheduleError,
    Time,
    Update,
    wait_frames,
)
from covey.scripting import Script


class Hit(Event):
    pass


class Absent(Resource):
    pass


@pytest.fixture
def Faulty(seen):
    class Faulty(Script):
        pattern: str = "xxxxxxxxx"

        def fixed_update(self):
            pass

        def update(self, time: Res[Time], commands: Commands):
            seen.append(self.entity)
            commands.spawn(Name(self.pattern))
            if self.pattern[time.frame - 1] == "x":
                raise ValueError(f"bad {int(self.entity)}")

    return Faulty


def test_three_failures_in_a_row_disable_that_one(isolating, frames, seen, caplog, Faulty):
    world = isolating.world
    bad, flaky = world.spawn(Faulty()), world.spawn(Faulty("xx.xx.x"))
    frames(isolating, 6)
    assert (seen.count(bad), seen.count(flaky)) == (3, 6)
    assert not world.get(bad, Faulty).enabled
    assert caplog.messages.count("The script Faulty.update of Entity(1) failed.") == 3
    assert [each for each in caplog.messages if "disabled" in each] == [
        "The script Faulty.update of Entity(1) failed 3 times in a row, and is now disabled."
    ]
    world.get(bad, Faulty).enabled = True
    frames(isolating)
    assert seen.count(bad) == 4 and world.get(bad, Faulty).enabled


def test_under_raise_the_pass_finishes_and_nothing_is_disabled(app, frames, seen, Faulty):
    entities = [app.world.spawn(Faulty(each * 4)) for each in ".x.x"]
    for _ in range(4):
        with pytest.raises(ValueError, match="bad 2") as caught:
            frames(app)
    assert "In the system Faulty.update of Entity(2)." in caught.value.__notes__
    assert seen == entities * 4
    assert [name.value for name in app.world.query(Name)] == ["...."] * 8


def test_a_failing_command_is_a_failure_of_its_script(isolating, frames):
    class Orderer(Script):
        divisor: int = 0

        def update(self, commands: Commands):
            commands.run(lambda world: 1 / self.divisor)

    isolating.world.spawn(Orderer(0)), isolating.world.spawn(Orderer(1))
    frames(isolating, 3)
    assert [each.enabled for each in isolating.world.query(Orderer)] == [False, True]


@pytest.mark.parametrize("is_async", [False, True])
def test_a_failed_start_disables_at_once_and_is_tried_again(isolating, frames, seen, is_async):
    class Shaky(Script):
        divisor: int = 0

        def start(self):
            self.observe(Hit, lambda hit: seen.append("hit"))
            seen.append(1 // self.divisor)

        def update(self):
            seen.append("update")

        def stop(self):
            seen.append("stop")

    class Waiting(Shaky):
        async def start(self):
            super().start()

    world, cls = isolating.world, Waiting if is_async else Shaky
    script, other = world.get(world.spawn(cls()), cls), world.spawn(cls())
    frames(isolating, 2)
    world.despawn(other)
    assert not seen and not script.enabled
    script.divisor, script.enabled = 1, True
    frames(isolating)
    world.trigger(Hit())
    assert seen == [1, "update", "hit"]


def test_a_failing_stop_reaches_who_despawned_unless_isolated(app, isolating, frames, caplog):
    class Grudge(Script):
        def stop(self):
            raise ValueError("no")

    for each in (app, isolating):
        entity = each.world.spawn(Grudge())
        frames(each)
    with pytest.raises(ValueError, match="no"):
        app.world.despawn(entity)
    isolating.world.despawn(entity)
    assert len(app.world) == len(isolating.world) == 0
    assert caplog.messages == ["The script Grudge.stop of Entity(1) failed."]


def test_a_failing_coroutine_names_its_script(app, frames):
    class Sleeper(Script):
        async def start(self):
            await wait_frames()
            raise ValueError("no")

    app.world.spawn(Sleeper())
    with pytest.raises(ValueError, match=r"Sleeper of Entity\(1\)"):
        frames(app, 2)


def test_a_missing_resource_is_logged_once_for_all(isolating, frames, caplog):
    class Needy(Script):
        def update(self, absent: Res[Absent]):
            pass

    isolating.world.spawn_batch(100, Needy())
    frames(isolating, 5)
    assert caplog.messages[:3] == ["The script Needy.update of Entity(1) and 99 more failed."] * 3
    assert caplog.records[0].exc_info[0] is MissingResourceError
    assert len(caplog.messages) == 4


def test_a_parameter_that_cannot_be_supplied_names_its_hook(app, frames):
    class Unclear(Script):
        def update(self, delta):
            pass

    app.world.spawn(Unclear())
    with pytest.raises(ScheduleError, match=r"'delta' of Unclear.update has no annotation"):
        frames(app)


def test_a_script_cannot_run_the_scripts(app, frames):
    class Nested(Script):
        def late_update(self):
            self.world.run_schedule(Update)

    app.world.spawn(Nested())
    with pytest.raises(ScheduleError, match="cannot run the scripts again"):
        frames(app)


def test_ctrl_c_gets_through_and_the_app_goes_on(isolating, frames):
    class Stopped(Script):
        def update(self, time: Res[Time], commands: Commands):
            commands.spawn(Name())
            if time.frame == 1 and self.entity == 2:
                raise KeyboardInterrupt

    isolating.world.spawn_batch(2, Stopped())
    with pytest.raises(KeyboardInterrupt):
        frames(isolating)
    frames(isolating)
    assert len(isolating.world.query(Name)) == 2
