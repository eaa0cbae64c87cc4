import pytest

from covey import (
    App,
    AppExit,
    Commands,
    DeadEntityError,
    EventWriter,
    Last,
    Res,
    Startup,
    Time,
    Update,
    World,
)


def crash():
    raise RuntimeError("crash")


def leave(exits: EventWriter[AppExit]):
    exits.send(AppExit())


def test_the_schedule_finishes_and_the_first_exception_in_linear_order_is_raised():
    ran = []

    def fail_later():
        raise KeyError

    app = App().add_systems(Update, fail_later, after=crash)
    app.add_systems(Update, crash, lambda: ran.append(1))
    with pytest.raises(RuntimeError, match=r"(?s)In the system crash.*fail_later failed too"):
        app.update(0)
    assert ran == [1]


def test_a_failed_command_counts_at_the_place_of_its_system():
    def queue(commands: Commands):
        commands.run(lambda world: 1 / 0)

    with pytest.raises(ZeroDivisionError):
        App().add_systems(Update, queue, crash).update(0)


def test_the_app_stays_usable_and_disables_nothing(mode):
    @mode
    def divide(time: Res[Time], commands: Commands):
        if 1 / max(0, time.frame - 5) > 0:
            commands.spawn()

    app = App().add_systems(Update, divide)
    for _ in range(5):
        with pytest.raises(ZeroDivisionError):
            app.update(0)
    app.update(0)
    assert len(app.world) == 1


def test_the_commands_of_the_other_systems_apply():
    def spawn(commands: Commands):
        commands.spawn()

    app = App().add_systems(Update, spawn, crash, spawn)
    with pytest.raises(RuntimeError):
        app.update(0)
    assert len(app.world) == 2


def test_a_startup_that_failed_does_not_run_again():
    app = App().add_systems(Startup, crash)
    with pytest.raises(RuntimeError):
        app.update(0)
    app.update(0)
    assert app.world.resource(Time).frame == 1


def test_coveys_own_errors_name_the_system():
    def haunt(world: World):
        world.despawn(99)

    with pytest.raises(DeadEntityError, match=r"^In haunt: "):
        App().add_systems(Update, haunt).update(0)


def test_an_isolated_failure_is_logged_and_the_frame_goes_on(caplog):
    ran = []
    App(on_error="isolate").add_systems(Update, crash).add_systems(
        Last, lambda: ran.append(1)
    ).update(0)
    (record,) = caplog.records
    assert (record.name, record.exc_info[0], ran) == ("covey", RuntimeError, [1])
    assert "crash" in record.getMessage()


@pytest.mark.parametrize(
    ("script", "runs"),
    [("xxx..", 3), ("xx.xx.xx.", 9), ("x.xxx..", 5), ("xx-x..", 3)],
    ids=lambda value: value,
)
def test_three_failures_in_a_row_disable_a_system(caplog, script, runs):
    """In each frame of the script the system fails (x), succeeds (.) or is skipped (-)."""
    ran = []

    def flaky(time: Res[Time]):
        ran.append(time.frame)
        if script[time.frame - 1] == "x":
            crash()

    def is_due(time: Res[Time]):
        return script[time.frame - 1] != "-"

    app = App(on_error="isolate").add_systems(Update, flaky, run_if=is_due)
    for _ in script:
        app.update(0)
    assert len(ran) == runs
    assert ("is now disabled" in caplog.text) == (runs < len(script))


def test_a_disabled_system_stays_so_when_others_are_added(caplog):
    app = App(on_error="isolate").add_systems(Update, crash)
    for _ in range(3):
        app.update(0)
    caplog.clear()
    app.add_systems(Update, lambda: None).update(0)
    assert caplog.records == []


def test_run_isolates_by_default(caplog):
    assert App().add_systems(Update, crash, leave).run() == 0
    assert "crash" in caplog.text


def test_run_raises_when_asked_to():
    with pytest.raises(RuntimeError):
        App(on_error="raise").add_systems(Update, crash, leave).run()


@pytest.mark.parametrize("policy", ["raise", "isolate"])
def test_ctrl_c_always_gets_through_and_the_app_stays_usable(policy):
    def interrupt(time: Res[Time], commands: Commands):
        commands.spawn()
        if time.frame == 1:
            raise KeyboardInterrupt

    app = App(on_error=policy).add_systems(Update, interrupt)
    with pytest.raises(KeyboardInterrupt):
        app.update(0)
    app.update(0)
    assert len(app.world) == 1
