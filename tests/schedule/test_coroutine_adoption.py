"""Coroutines of systems that do not run in every frame."""

import enum

import pytest

from covey import (
    App,
    Commands,
    Coroutines,
    Event,
    Mode,
    OnEnter,
    PreUpdate,
    Startup,
    System,
    Update,
    wait_frames,
)


class Game(enum.Enum):
    ON = 1


class Hit(Event): ...


async def spawn_each_frame(commands):
    while True:
        commands.spawn()
        await wait_frames()


def begin(commands: Commands, coroutines: Coroutines):
    coroutines.start(spawn_each_frame(commands))


class Beginner(System):
    def start(self, commands: Commands, coroutines: Coroutines):
        begin(commands, coroutines)


def from_observer(app):
    def on_hit(hit: Hit, commands: Commands, coroutines: Coroutines):
        begin(commands, coroutines)

    app.world.observe(Hit, on_hit)
    app.world.trigger(Hit())


@pytest.mark.parametrize(
    "plugin",
    [
        lambda app: app.add_systems(Startup, begin),
        lambda app: app.add_systems(Update, Beginner),
        lambda app: app.init_state(Game.ON).add_systems(OnEnter(Game.ON), begin),
        lambda app: app.world.run_system(begin),
        from_observer,
    ],
    ids=["Startup", "start", "state", "run_system", "observer"],
)
def test_they_resume_as_update_begins_and_their_commands_apply(app, ran, plugin):
    for schedule in (PreUpdate, Update):
        app.add_systems(schedule, lambda: ran.append(len(app.world)))
    app.add_plugins(plugin)
    for _ in range(3):
        app.update(1 / 60)
    assert ran == [0, 1, 1, 2, 2, 3]


def test_commands_apply_also_when_the_parameters_were_kept_for_later(app):
    class Keeper(System):
        def start(self, commands: Commands, coroutines: Coroutines):
            self.kept = commands, coroutines

    app.add_systems(Update, keeper := Keeper()).update(0)
    begin(*keeper.kept)
    app.update(0)
    assert len(app.world) == 1


def test_they_wait_while_the_app_is_not_playing():
    app = App(mode=Mode.EDIT).add_systems(Startup, begin)
    app.update(0)
    assert len(app.world) == 0
    app.mode = Mode.PLAY
    app.update(0)
    assert len(app.world) == 1


def test_a_failure_is_isolated_under_the_name_of_its_starter(caplog, ran, named):
    async def faulty():
        raise KeyError

    def intro(coroutines: Coroutines):
        coroutines.start(faulty())

    app = App(on_error="isolate").add_systems(Startup, intro).add_systems(Update, *named("a"))
    app.update(0)
    assert ran == ["a"]
    assert "intro" in caplog.text
