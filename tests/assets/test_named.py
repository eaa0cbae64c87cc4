import gc
import threading

import pytest

from covey import AssetError
from covey.assets import Assets, LoadState, MemorySource


def test_a_name_gives_the_same_handle_in_every_app(make_game):
    first, second = make_game(), make_game()
    second.texts.add("something else")
    handle = first.texts.add("round", name="toys/ball")
    assert handle.path == "code://toys/ball"
    assert first.texts.get(handle) == "round"
    assert second.texts.add("rounder", name="toys/ball") is handle
    assert first.server.load("code://toys/ball", str) is handle
    assert (first.texts.get(handle), second.texts.get(handle)) == ("round", "rounder")


def test_adding_a_name_again_replaces_its_value(game):
    handle = game.texts.add("old", name="ball.txt")
    game.texts.add("new", name="ball.txt")
    game.settle()
    assert game.texts.get(handle) == "new"
    assert game.events == [("loaded", "code://ball.txt"), ("reloaded", "code://ball.txt")]


def test_a_named_asset_is_never_freed(game):
    gc.collect()  # The apps of other tests hold handles too.
    game.texts.add("kept", name="ball")
    game.texts.add("dropped")
    game.frames(200)
    assert game.events[2:] == [("freed", None)]
    assert game.texts.get(game.server.load("code://ball")) == "kept"


def test_a_name_that_nobody_added_fails_and_then_recovers(game):
    assert game.problem("code://ball") == (
        "Cannot load 'code://ball'. No asset has that name. Call Assets.add(value, name='ball')."
    )
    handle = game.texts.add("round", name="ball")
    assert (game.server.state(handle), game.server.error(handle)) == (LoadState.LOADED, None)


def test_a_name_that_is_added_before_the_next_frame_never_fails(game):
    handle = game.server.load("code://ball", str)
    assert game.texts.get(handle) is None
    game.texts.add("round", name="ball")
    game.settle()
    assert game.events == [("loaded", "code://ball")]


def test_mistakes_with_names(game):
    handle = game.texts.add("round", name="ball")
    game.server.add_type(bytes)
    with pytest.raises(AssetError, match="'code://ball' has the type str, but is used as bytes"):
        game.world.resource(Assets[bytes]).add(b"", name="ball")
    with pytest.raises(AssetError, match="has no file"):
        game.server.reload(handle)
    with pytest.raises(ValueError, match="source called 'code'"):
        game.server.add_source("code", MemorySource())
    with pytest.raises(TypeError, match="name"):
        game.texts.add("round", name=3)
    for name in ("", "a.txt#b", "/ball", "a/../b", "../b", "a\\b"):
        with pytest.raises(ValueError, match="Name it like a file"):
            game.texts.add("round", name=name)


def test_loading_now_publishes_an_asset_and_its_needs_and_nothing_else(game):
    other = game.server.load(game.write("other.txt", "other"))
    game.server.wait()
    game.server._choose_ids = list  # as in a replay
    game.write("slow.txt", "slow")
    game.write("b.pack", {"load": ["slow.txt", "a.pack", "missing.txt"]})
    game.write("a.pack", {"load": ["b.pack"], "parts": {"part": "text"}})
    threading.Timer(0.05, game.loader.gate.set).start()
    assert game.texts.get(game.server.load_now("a.pack#part", str)) == "text"
    assert other not in game.texts
    game.frames()
    assert game.events == [
        *(("loaded", path) for path in ("a.pack", "a.pack#part", "b.pack", "slow.txt")),
        ("failed", "missing.txt"),
    ]


def test_loading_now_leaves_a_reload_to_the_frame(game):
    handle = game.server.load_now(game.write("a.txt", "old"), str)
    game.write("a.txt", "new")
    game.server.reload(handle)
    game.server.wait()
    assert game.texts.get(game.server.load_now("a.txt", str)) == "old"
    assert game.server.state(game.server.load_now("none.txt", str)) is LoadState.FAILED
