"""Values and saves that a game reads from outside its world."""

import pytest

from covey import App, Resource, Time, Update, World
from covey.replay import layout, record, recorded, replay
from covey.scene import load, save


class Facts(Resource):
    text: str = ""


def asking(read):
    def ask(world: World):
        try:
            answer = recorded(world, read)
        except OSError:
            answer = "failed"
        world.resource(Facts).text += f"{answer!r} "

    return App(threads=1).insert_resource(Facts()).add_systems(Update, ask)


def test_a_replay_gets_the_recorded_values_and_repeats_only_a_call_that_raised(path):
    answers = [None, 2**70, OSError(), 0.1, "é", True]

    def read():
        if isinstance(answer := answers.pop(0), OSError):
            raise answer
        return answer

    with asking(read) as app, record(app, path):
        for _ in range(6):
            app.update(0.02)
    answers += [OSError(), "later"]
    with asking(read) as app:
        replay(app, path)
        app.update(0.02)
        assert app.world.resource(Facts).text == f"None {2**70} 'failed' 0.1 'é' True 'later' "


def test_what_cannot_be_kept_is_refused_even_with_no_recording():
    with pytest.raises(TypeError, match="bool, int, float, str or None"):
        recorded(World(), lambda: (1, 2))
    with pytest.raises(TypeError, match="without calling it"):
        recorded(World(), 1.5)


@pytest.mark.parametrize("is_deleted", [False, True])
def test_a_replay_loads_the_save_of_that_time_and_leaves_the_file_alone(
    path, monkeypatch, is_deleted
):
    file = path.with_name("slot.covey")

    def write(text):
        world = World()
        world.insert_resource(Facts(text))
        save(world, file)

    def resume_and_save(world: World):
        if world.resource(Time).frame == 1:
            load(world, file)
        world.resource(Facts).text += "+"
        save(world, file)

    def create():
        return App(threads=1).insert_resource(Facts()).add_systems(Update, resume_and_save)

    write("old" * 400)
    monkeypatch.setattr(layout, "LARGEST_BODY", 500)  # It takes several records.
    with create() as app, record(app, path):
        app.update(0.02)
        app.update(0.02)
    write("new")
    newest = file.read_bytes()
    if is_deleted:
        file.unlink()
    with create() as app:
        replay(app, path)
        assert app.world.resource(Facts).text == "old" * 400 + "++"
    assert not file.exists() if is_deleted else file.read_bytes() == newest
