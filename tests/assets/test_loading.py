import gc
import logging
import subprocess
import sys
import threading
from dataclasses import dataclass
from typing import Any

import pytest

from covey import (
    App,
    AssetError,
    Component,
    EventReader,
    First,
    Headless,
    MissingResourceError,
    Mode,
    Query,
    Res,
    ResMut,
    Resource,
    System,
    Update,
)
from covey.assets import AssetLoaded, AssetPlugin, Assets, AssetServer, Handle, LoadState


@dataclass(frozen=True)
class Fixed:
    value: Any
    extensions: tuple[str, ...]

    @property
    def kind(self):
        return type(self.value)

    def load(self, data, context):
        return self.value


class Running:
    kind = int
    extensions = ("run",)

    def __init__(self, load):
        self.load = load


def test_a_load_is_read_off_the_main_thread_and_shows_only_as_a_frame_begins(game):
    game.write("a.txt", "hello")
    handle = game.server.load("a.txt")
    game.server.wait()
    assert game.server.state(handle) is LoadState.LOADING
    assert (game.texts.get(handle), handle in game.texts, len(game.texts)) == (None, False, 0)
    game.frames()
    assert game.server.state(handle) is LoadState.LOADED
    assert (game.texts.get(handle), handle in game.texts, len(game.texts)) == ("hello", True, 1)
    assert game.server.load("a.txt") is handle and game.server.error(handle) is None
    [thread] = game.loader.threads
    assert thread.daemon and thread is not threading.main_thread()


def test_a_slow_read_holds_up_neither_frames_nor_other_assets(game):
    game.write("slow.txt", "slow")
    game.write("quick.txt", "quick")
    slow, quick = game.server.load("slow.txt"), game.server.load("quick.txt")
    game.until(lambda: quick in game.texts)
    assert game.server.state(slow) is LoadState.LOADING


@pytest.mark.parametrize("app_mode", list(Mode))
def test_the_first_systems_of_the_game_see_it_in_every_mode(tmp_path, app_mode):
    seen = []

    def look(numbers: Res[Assets[int]], events: EventReader[AssetLoaded]):
        seen.extend(numbers.get(event.handle) for event in events)

    (tmp_path / "a.one").touch()
    with App(mode=app_mode) as app:
        app.add_systems(First, look, order=-1000, modes=app_mode).add_plugins(AssetPlugin(tmp_path))
        app.insert_resource(Headless())
        app.world.resource(AssetServer).add_loader(Fixed(1, ("one",))).load("a.one")
        app.update(0)
        assert (seen, app.ambiguities()) == ([1], [])


def test_a_headless_frame_waits_for_its_loads(game):
    game.world.insert_resource(Headless())
    game.write("a.pack", {"load": ["a.txt"]})
    game.write("a.txt", "slow")
    handle = game.server.load("a.pack")
    threading.Timer(0.05, game.loader.gate.set).start()
    game.frames()
    assert game.texts.get(game.packs.get(handle).needs[0]) == "slow"


def test_events_come_in_the_order_of_the_paths(game):
    for name in "dacb":
        game.server.load(game.write(f"{name}.txt", name))
    game.settle()
    game.frames(3)
    assert game.events == [("loaded", f"{name}.txt") for name in "abcd"]


def test_a_replay_decides_what_each_frame_publishes(game):
    a, b = game.server.load(game.write("a.txt", "a")), game.server.load(game.write("b.txt", "slow"))
    game.server._choose_ids = iter([[], [b._id], [a._id]]).__next__
    threading.Timer(0.05, game.loader.gate.set).start()
    seen = []
    for _ in range(3):
        game.frames()
        seen.append((a in game.texts, b in game.texts))
    assert seen == [(False, False), (False, True), (True, True)]


class Wanted(Component):
    handle: Handle[Any]


class Count(Resource):
    value: int = 0


def test_a_system_can_match_an_event_with_a_column(game, mode):
    @mode
    def count(events: EventReader[AssetLoaded], rows: Query[Wanted], total: ResMut[Count]):
        for event in events:
            for row in rows:
                if row.handle == event.handle and not event.reloaded:
                    total.value += 1

    game.app.insert_resource(Count()).add_systems(Update, count)
    game.world.spawn(Wanted(game.server.load(game.write("a.txt", "a"))))
    game.loaded(game.write("b.txt", "b"))
    assert game.world.resource(Count).value == 1


def test_the_server_is_a_service(game):
    class Loads(System):
        def __init__(self, server: AssetServer):
            server.load("a.txt")

        def update(self): ...

    game.write("a.txt", "a")
    game.app.add_systems(Update, Loads).insert_resource(Headless())
    game.frames()
    assert game.events == [("loaded", "a.txt")]


def test_add_and_replace_take_effect_at_once(game):
    revisions = [game.server._revision]
    handle = game.texts.add("one")
    revisions.append(game.server._revision)
    assert (game.texts.get(handle), handle.path) == ("one", None)
    game.texts.replace(handle, "two")
    assert game.server.look_up(handle.id) == (LoadState.LOADED, "two")
    assert revisions[0] < revisions[1] < game.server._revision
    game.frames()
    assert game.events == [("loaded", None), ("reloaded", None)]


def test_replace_wins_over_a_read_that_is_under_way(game):
    handle = game.server.load(game.write("a.txt", "slow"))
    assert game.loader.at_gate.acquire(timeout=20)
    game.texts.replace(handle, "mine")
    game.loader.gate.set()
    game.loader.threads[0].join()
    game.settle()
    assert game.texts.get(handle) == "mine"


def test_the_longest_extension_wins_then_the_latest_and_kind_picks(game):
    game.server.add_loader(Fixed(1.5, ("map.json",))).add_loader(Fixed(1, ("json",)))
    game.server.add_loader(Fixed(b"x", (".JSON",)))
    cases = [("a.MAP.json", None), ("b.Json", None), ("c.json", int), ("d.map.json", bytes)]
    handles = [game.loaded(game.write(name, ""), kind) for name, kind in cases]
    assert [game.server.look_up(each._id)[1] for each in handles] == [1.5, b"x", 1, b"x"]


def test_a_path_keeps_its_type_also_after_it_was_freed(game):
    game.server.add_loader(Fixed(1, ("json",))).add_loader(Fixed(b"x", ("json",)))
    number = game.loaded(game.write("a.json", ""), int)._id
    for _ in range(2):
        with pytest.raises(AssetError, match=r"'a\.json' has the type int, but is used as bytes"):
            game.server.load("a.json", bytes)
        game.frames(130)
    assert ("freed", "a.json") in game.events
    game.until(lambda: game.server.look_up(number) == (LoadState.LOADED, 1))


def test_a_handle_of_another_type_is_refused(game):
    for handle in (game.server.load("a.txt"), game.texts.add("a")):
        with pytest.raises(AssetError, match="has the type str, but is used as Pack"):
            game.packs.get(handle)
        assert handle not in game.packs


def test_an_unknown_extension_lists_the_known_ones(game):
    assert game.problem(game.write("a.TGA", "")) == (
        "Cannot load 'a.TGA'. No loader reads .tga files. The known extensions are .pack, .txt. "
        "Add a loader with add_loader."
    )
    assert "reads .pack files as str. The known extensions are .txt." in game.problem("a.pack", str)


def test_a_loader_or_a_source_may_come_after_the_load(game):
    game.memory.write("a.one", "")
    early = [game.loaded(game.write("a.one", "")), game.loaded("late://a.one")]
    game.server.add_loader(Fixed(1, ("one",)))
    game.settle()
    game.server.add_source("late", game.memory)
    game.settle()
    assert [game.world.resource(Assets[int]).get(each) for each in early] == [1, 1]


def test_a_bad_file_is_logged_once_with_no_traceback(game, caplog):
    game.write("a.txt", "!")
    for _ in range(150):
        game.loaded("a.txt")
    [record] = caplog.records
    assert (record.name, record.levelno, record.exc_info) == ("covey", logging.ERROR, None)
    assert record.getMessage() == "Cannot load 'a.txt'. It starts with a bang."
    assert game.events == [("failed", "a.txt")]


@pytest.mark.parametrize(
    ("load", "cause"),
    [
        (lambda data, context: {}["x"], "KeyError: 'x' (in test_loading.py, line"),
        (lambda data, context: sys.exit(), "SystemExit"),
        (lambda data, context: None, "Running.load returned None, but its kind is int."),
        (lambda data, context: [context.add("a", 1), context.add("a", 2)], "two parts called 'a'"),
    ],
)
def test_a_faulty_loader_fails_the_handle(game, load, cause):
    game.server.add_loader(Running(load))
    assert cause in game.problem(game.write("a.run", ""))


def test_a_loader_cannot_wait_for_itself(game):
    game.server.add_loader(Running(lambda data, context: game.server.wait()))
    assert "A loader cannot wait" in game.problem(game.write("a.run", ""))


@pytest.mark.parametrize(
    ("mistake", "error", "message"),
    [
        (lambda g: g.server.load(None), TypeError, "a str or a pathlib.Path"),
        (lambda g: g.server.load("a.txt", "text"), TypeError, "kind takes a class"),
        (lambda g: g.texts.get("a.txt"), TypeError, "Get one from AssetServer.load"),
        (lambda g: g.texts.add(1), TypeError, r"Assets\[str\].add takes a value of the type str"),
        (lambda g: g.texts.replace(Handle._counted(9), ""), AssetError, "has been freed"),
        (lambda g: g.server.reload(g.texts.add("")), AssetError, "made in code"),
        (lambda g: g.server.add_loader(Fixed), TypeError, "Call the class"),
        (lambda g: g.server.add_loader(object()), TypeError, "has no kind"),
        (lambda g: g.server.add_loader(Fixed(1, "png")), TypeError, r'such as \("png",\)'),
        (lambda g: g.server.add_source("mods", "mods/"), TypeError, "FolderSource"),
        (lambda g: g.server.add_source("mem", g.memory), ValueError, "already"),
        (lambda g: g.server.add_source("a/b", g.memory), ValueError, "a word"),
        (lambda g: g.world.resource(Assets[float]), MissingResourceError, r"add_type\(float\)"),
        (lambda g: App().world.resource(AssetServer), MissingResourceError, "AssetPlugin"),
        (lambda g: g.app.add_plugins(AssetPlugin("other")), ValueError, "already"),
    ],
)
def test_a_mistake_in_the_code_raises(game, mistake, error, message):
    with pytest.raises(error, match=message):
        mistake(game)


def test_an_id_that_the_server_never_saw(game, make_game):
    number = make_game().server.load(game.write("a.txt", "a"))._id
    assert game.server.look_up(number) == (LoadState.LOADING, None)
    game.settle()
    assert game.server.look_up(number) == (LoadState.LOADED, "a")
    assert game.server.look_up(Handle._counted(5)._id) == (LoadState.FAILED, None)


def own_threads():
    return {each for each in threading.enumerate() if each.name.startswith("covey-")}


def test_closing_ends_the_threads_and_fails_what_is_left(make_game):
    before, game = own_threads(), make_game(watch=True)
    game.frames()
    assert own_threads() <= before
    game.loaded(game.write("a.txt", "a"))
    slow = [game.server.load(game.write(f"{n}.txt", "slow")) for n in range(8)]
    assert {each.name for each in own_threads() - before} == {"covey-assets", "covey-watcher"}
    threading.Timer(0.2, game.loader.gate.set).start()
    game.app.close()
    assert own_threads() <= before
    game.server.wait()
    for handle in [*slow, game.server.load("b.txt"), game.server.load("b.pack#part")]:
        assert "closed" in str(game.server.error(handle))


def test_an_app_that_is_dropped_ends_its_threads(tmp_path):
    before, app = own_threads(), App().add_plugins(AssetPlugin(tmp_path))
    app.world.resource(AssetServer).add_loader(Fixed(1, ("one",))).load("a.one")
    app.world.resource(AssetServer).wait()
    app.update(0)
    assert own_threads() - before
    del app
    gc.collect()
    assert own_threads() <= before


NEVER_CLOSED = """
import sys, time
from covey import App
from covey.assets import AssetPlugin, AssetServer
assert not {"watchfiles", "http.client", "ssl", "llvmlite"} & sys.modules.keys()

class Stuck:
    kind, extensions = int, ("py",)
    def load(self, data, context):
        time.sleep(1000)

app = App().add_plugins(AssetPlugin())
handle = app.world.resource(AssetServer).add_loader(Stuck()).load("main.py")
while "watchfiles" not in sys.modules:
    app.update()
    time.sleep(0.01)
time.sleep(0.3)
"""


def test_an_app_that_is_never_closed_lets_the_interpreter_exit(tmp_path):
    (tmp_path / "main.py").write_text(NEVER_CLOSED)
    done = subprocess.run([sys.executable, tmp_path / "main.py"], capture_output=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, b"")


def test_peek_and_handle_of_load_nothing_and_look_up_does(game):
    server = game.server
    handle = server.handle_of("./" + str(game.write("a.txt", "text").name))
    revision = server.revision
    assert (handle.path, server.peek(handle.id)) == ("a.txt", (None, None))
    assert server.look_up(handle.id) == (LoadState.LOADING, None)
    assert server.load_now("a.txt") is handle
    assert server.peek(handle.id) == (LoadState.LOADED, "text")
    assert game.texts.revision == server.revision > revision
