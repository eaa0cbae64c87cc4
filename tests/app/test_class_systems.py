import asyncio

import pytest

from covey import App, AppExit, Commands, Last, ScheduleError, Startup, System, Update, World


class Noting(System):
    """Notes each hook, and raises in the one that it is told to."""

    def __init__(self, name, notes, faulty=None, error=KeyError):
        self.name, self.notes, self.faulty, self.error = name, notes, faulty, error

    def note(self, hook):
        self.notes.append(f"{self.name}.{hook}")
        if hook == self.faulty:
            raise self.error

    async def prepare(self):
        await asyncio.sleep(0)
        self.note("prepare")

    def start(self):
        self.note("start")

    def update(self):
        self.note("update")

    def stop(self):
        self.note("stop")


def test_hooks_go_in_linear_order_and_stop_in_reverse():
    notes = []
    a, b = Noting("a", notes), Noting("b", notes)
    with App() as app:
        app.add_systems(Update, b, after=a).add_systems(Update, a)
        app.add_systems(Startup, lambda: notes.append("Startup")).update(0)
    app.close()
    assert " ".join(notes) == (
        "a.prepare b.prepare a.start b.start Startup a.update b.update b.stop a.stop"
    )


@pytest.mark.parametrize("error", [KeyError, KeyboardInterrupt])
@pytest.mark.parametrize("hook", ["prepare", "start"])
def test_one_that_fails_to_begin_never_updates_or_stops(hook, error):
    notes = []
    with App().add_systems(Update, Noting("a", notes, hook, error), Noting("b", notes)) as app:
        with pytest.raises(error):
            app.update(0)
        app.update(0)
    assert [each for each in notes if each[0] == "a"][-1] == f"a.{hook}"
    assert [each[2:] for each in notes if each[0] == "b"] == ["prepare", "start", "update", "stop"]


def test_enabling_does_not_revive_one_that_failed_to_start():
    notes = []
    broken = Noting("a", notes, "start")
    with App(on_error="isolate").add_systems(Update, broken) as app:
        app.update(0)
        app.set_enabled(broken, True).update(0)
    assert notes == ["a.prepare", "a.start"]


@pytest.mark.parametrize("hook", ["update", "stop"])
def test_all_stop_after_an_error(hook):
    notes = []
    app = App(on_error="raise").add_systems(Update, Noting("a", notes), Noting("b", notes, hook))
    app.world.send(AppExit())
    with pytest.raises(KeyError):
        app.set_runner(lambda app: app.update(0)).run()
    assert notes[-2:] == ["b.stop", "a.stop"]


def test_an_app_that_never_ran_stops_nothing():
    notes = []
    App().add_systems(Update, Noting("a", notes)).close()
    assert notes == []


def test_one_added_later_starts_before_its_first_update():
    notes, app = [], App()
    app.update(0)
    app.add_systems(Update, Noting("a", notes)).update(0)
    assert notes == ["a.prepare", "a.start", "a.update"]


def test_prepare_works_inside_a_running_event_loop():
    notes = []

    async def notebook():
        App().add_systems(Update, Noting("a", notes)).update(0)

    asyncio.run(notebook())
    assert notes[0] == "a.prepare"


def test_a_class_has_one_instance_whose_hooks_take_parameters():
    sizes = []

    class Spawner(System):
        def start(self, commands: Commands):
            self.own = commands.spawn()

        def update(self, world: World):
            sizes.append(len(world))

        def stop(self, commands: Commands):
            commands.despawn(self.own)

    with App().add_systems(Update, Spawner).add_systems(Last, Spawner) as app:
        app.update(0)
    assert (sizes, len(app.world)) == ([1, 1], 0)


def test_a_faulty_signature_is_found_before_anything_starts():
    class Vague(System):
        def stop(self, what): ...

    notes = []
    with pytest.raises(ScheduleError, match=r"Vague\.stop"):
        App().add_systems(Update, Noting("a", notes), Vague).update(0)
    assert notes == []
