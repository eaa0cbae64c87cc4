import pytest

from covey import App, Last, Mode, PreRender, Startup, Update, World
from covey.schedule.labels import FRAME


@pytest.mark.parametrize("current", [Mode.EDIT, Mode.PREVIEW])
def test_only_startup_and_pre_render_run_outside_play(named, ran, current):
    app = App(mode=current)
    for label in (Startup, *FRAME):
        app.add_systems(label, *named(label.name))
    app.update(1 / 60)
    assert ran == ["Startup", "PreRender"]


@pytest.mark.parametrize("label", [Startup, Update, PreRender])
@pytest.mark.parametrize("modes", [Mode.EDIT | Mode.PREVIEW, (Mode.EDIT, Mode.PREVIEW)])
@pytest.mark.parametrize("current", Mode)
def test_a_system_runs_in_just_the_modes_that_it_gives(named, ran, label, modes, current):
    App(mode=current).add_systems(label, *named("tool"), modes=modes).update(0)
    assert ran == ([] if current is Mode.PLAY else ["tool"])


def test_a_new_mode_takes_effect_with_the_next_frame(app, named, ran):
    def edit(world: World):
        world.insert_resource(Mode.EDIT)

    app.add_systems(Update, edit).add_systems(Last, *named("game"))
    app.add_systems(Last, *named("tool"), modes=Mode.EDIT).update(0)
    app.update(0)
    app.mode = Mode.PLAY
    app.update(0)
    assert ran == ["game", "tool", "game"]


def test_the_condition_of_a_system_of_another_mode_is_not_asked(app, named, ran):
    app.add_systems(Update, *named("tool"), modes=Mode.EDIT, run_if=named("asked")).update(0)
    assert ran == []


@pytest.mark.parametrize("bad", [Mode.EDIT | Mode.PLAY, Mode(0), "play"], ids=str)
def test_an_app_is_in_exactly_one_mode(app, bad):
    with pytest.raises(ValueError, match="An app is in"):
        app.mode = bad
