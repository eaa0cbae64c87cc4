import logging
import shutil
import threading

import pytest
import watchfiles

from covey import Headless
from covey.assets import LoadState


@pytest.fixture
def watches(monkeypatch):
    """The folders of each real watch, noted once it is certain to be running."""
    started, watch = [], watchfiles.watch

    def noting(*paths, **options):
        assert options["recursive"] is False
        changes = watch(*paths, **{**options, "rust_timeout": 20, "step": 10})
        for at, each in enumerate(changes):
            yield each
            if at == 0:
                started.append(set(paths))

    monkeypatch.setattr(watchfiles, "watch", noting)
    return started


@pytest.fixture
def game(make_game, watches):
    return make_game(watch=True)


def test_only_the_folders_of_the_files_are_watched(game, watches):
    game.write("unused/a.txt", "")
    first = game.loaded(game.write("art/a.txt", "a"))
    game.until(lambda: watches)
    second = game.loaded(game.write("maps/b.txt", "b"))
    game.until(lambda: len(watches) > 1)
    art, maps = str(game.folder / "art"), str(game.folder / "maps")
    assert watches == [{art}, {art, maps}]
    game.write("maps/b.txt", "B")
    game.until(lambda: game.texts.get(second) == "B")
    assert game.texts.get(first) == "a"
    assert game.events[2:] == [("reloaded", "maps/b.txt")]


def test_a_change_before_the_watch_has_started_is_not_missed(game):
    handle = game.server.load(game.write("a.txt", "1"))
    game.server.wait()
    game.write("a.txt", "2")
    game.until(lambda: game.texts.get(handle) == "2")


def test_a_file_that_is_replaced_by_renaming_is_followed(game, watches):
    handle = game.loaded(game.write("a.txt", "0"))
    game.until(lambda: watches)
    for text in "12":
        game.write("a.txt~", text).replace(game.folder / "a.txt")
        game.until(lambda text=text: game.texts.get(handle) == text)


def test_a_missing_file_in_a_missing_folder_is_followed(game, watches):
    handle = game.loaded("a/b/c.txt")
    game.until(lambda: watches)
    (game.folder / "a").mkdir()
    game.until(lambda: watches[-1] == {str(game.folder / "a")})
    game.write("a/b/c.txt", "!")
    game.until(lambda: "bang" in str(game.server.error(handle)))
    game.write("a/b/c.txt", "good")
    game.until(lambda: game.texts.get(handle) == "good")
    assert game.events[-1] == ("loaded", "a/b/c.txt")


@pytest.mark.parametrize("remove", [shutil.rmtree, lambda art: art.rename(art.with_name("old"))])
def test_a_folder_that_is_made_anew_is_followed(game, watches, remove):
    handle = game.loaded(game.write("art/a.txt", "0"))
    game.until(lambda: watches)
    remove(game.folder / "art")
    for text in "12":
        game.write("art/a.txt", text)
        game.until(lambda text=text: game.texts.get(handle) == text)
        game.until(lambda: len(watches) > 1)


def test_a_file_that_the_loader_read_is_followed(game, watches):
    game.write("shared/b.bin", "1")
    handle = game.loaded(game.write("a.pack", {"read": ["shared/b.bin"]}))
    game.until(lambda: watches)
    game.write("shared/b.bin", "2")
    game.until(lambda: game.packs.get(handle).read == [b"2"])


def test_the_target_of_a_link_is_followed(game, watches):
    (game.folder / "a.txt").symlink_to(game.write("../real/b.txt", "1"))
    handle = game.loaded("a.txt")
    game.until(lambda: watches)
    game.write("../real/b.txt", "2")
    game.until(lambda: game.texts.get(handle) == "2")


def test_files_are_polled_where_they_cannot_be_watched(game, monkeypatch, caplog):
    def refuse(*paths, **options):
        raise OSError("OS file watch limit reached")

    monkeypatch.setattr(watchfiles, "watch", refuse)
    handle = game.loaded(game.write("a.txt", "1"))
    game.write("a.txt", "2")
    game.until(lambda: game.texts.get(handle) == "2")
    assert caplog.messages == [
        "Assets cannot be watched, so they are polled: OS file watch limit reached"
    ]


@pytest.mark.parametrize("headless", [False, True])
def test_with_no_watch_only_reload_reads_again(make_game, headless):
    game = make_game(watch=headless)
    if headless:
        game.world.insert_resource(Headless())
    handle = game.loaded(game.write("a.txt", "1"))
    game.write("a.txt", "2")
    game.settle()
    assert "covey-watcher" not in [each.name for each in threading.enumerate()]
    game.server.reload(handle)
    assert game.texts.get(handle) == "1"
    game.settle()
    assert game.texts.get(handle) == "2"


def test_a_bad_reload_keeps_the_last_good_version(game):
    game.memory.write("a.txt", "good")
    handle = game.loaded("mem://a.txt")
    game.memory.write("a.txt", "!")
    game.settle()
    assert (game.server.state(handle), game.texts.get(handle)) == (LoadState.LOADED, "good")
    assert str(game.server.error(handle)) == (
        "Cannot reload 'mem://a.txt', so its last good version stays. It starts with a bang."
    )
    game.memory.write("a.txt", "better")
    game.settle()
    assert (game.server.error(handle), game.texts.get(handle)) == (None, "better")
    assert [what for what, _ in game.events] == ["loaded", "failed", "reloaded"]


def test_a_slow_read_never_overwrites_a_newer_one(game):
    game.memory.write("a.txt", "slow")
    handle = game.server.load("mem://a.txt")
    assert game.loader.at_gate.acquire(timeout=20)
    game.memory.write("a.txt", "new")
    game.server.wait()  # Settling would wait for the slow read too.
    game.frames()
    game.loader.gate.set()
    game.loader.threads[0].join()
    game.settle()
    assert (game.texts.get(handle), game.events) == ("new", [("loaded", "mem://a.txt")])


@pytest.mark.parametrize("source", ["", "mem://"])
def test_a_file_is_followed_though_its_first_read_was_dropped(game, monkeypatch, source):
    write, jobs = game.memory.write if source else game.write, []
    write("a.txt", "1")
    with monkeypatch.context() as patch:
        patch.setattr(game.server._catalogue._readers, "submit", jobs.append)
        handle = game.server.load(f"{source}a.txt")
    game.texts.replace(handle, "mine")
    jobs.pop()()
    game.settle()
    assert game.texts.get(handle) == "mine"
    write("a.txt", "22")
    game.until(lambda: game.texts.get(handle) == "22")


def test_watching_adds_nothing_to_the_log_which_may_be_a_file_in_that_folder(game, watches, caplog):
    handle = game.loaded(game.write("a.txt", "1"))
    with caplog.at_level(logging.DEBUG):
        game.until(lambda: watches)
        game.write("a.txt", "2")
        game.until(lambda: game.texts.get(handle) == "2")
    assert caplog.records == []
