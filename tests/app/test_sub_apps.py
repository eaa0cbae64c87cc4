import pytest

from covey import (
    App,
    FixedUpdate,
    Last,
    Mode,
    Name,
    PreRender,
    Res,
    ScheduleError,
    Startup,
    System,
    Time,
    Update,
)


def test_it_extracts_and_runs_after_each_frame():
    ran = []

    def extract(main, own):
        ran.append("extract")
        own.spawn(main.query(Name).single())

    sub = App().add_systems(Startup, lambda: ran.append("Startup"))
    sub.add_systems(Update, lambda: ran.append(len(sub.world)))
    app = App().add_sub_app("render", sub, extract).add_systems(Last, lambda: ran.append("Last"))
    app.world.spawn(Name("hero"))
    app.update(0)
    app.update(0)
    assert ran == ["Last", "Startup", "extract", 1, "Last", "extract", 2]
    assert (app.sub_app("render"), len(app.world)) == (sub, 1)


@pytest.mark.parametrize("scale", [0.0, 0.5, 10.0])
def test_it_has_the_game_time_of_its_owner(scale):
    def clocks(app):
        def note(time: Res[Time]):
            seen.append((time.delta, time.elapsed, time.frame))

        seen = []
        app.add_systems(FixedUpdate, note).add_systems(Update, note)
        return seen

    app, sub = App(), App()
    own, followed = clocks(app), clocks(sub)
    app.add_sub_app("render", sub).world.resource(Time).scale = scale
    app.update(0.1)
    app.update(0.1)
    assert own == followed


def test_it_has_the_mode_and_the_failure_policy_of_its_owner(caplog):
    ran = []
    sub = App().add_systems(Update, lambda: ran.append("Update"))
    sub.add_systems(PreRender, lambda: 1 / 0)
    app = App(mode=Mode.EDIT, on_error="isolate").add_sub_app("render", sub, lambda a, b: [][0])
    app.update(0)
    assert ran == []
    assert [record.exc_info[0] for record in caplog.records] == [IndexError, ZeroDivisionError]


def test_they_nest_and_close_before_their_owners():
    stopped = []

    class Stopper(System):
        def __init__(self, name):
            self.name = name

        def stop(self):
            stopped.append(self.name)

    outer, middle, inner = (App().add_systems(Update, Stopper(name)) for name in "abc")
    with outer.add_sub_app("middle", middle.add_sub_app("inner", inner)):
        outer.update(0)
    assert stopped == ["c", "b", "a"]


def test_mistakes_are_explained():
    app = App().add_sub_app("render", sub := App())
    with pytest.raises(ScheduleError, match="with its owner"):
        sub.update(0)
    with pytest.raises(ValueError, match="already"):
        app.add_sub_app("render", App())
    for owner, owned in ((App(), sub), (sub, app), (app, app)):
        with pytest.raises(ValueError, match="no other owner"):
            owner.add_sub_app("again", owned)
    with pytest.raises(KeyError, match="render"):
        app.sub_app("rendr")
