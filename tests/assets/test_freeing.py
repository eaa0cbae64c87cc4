import gc
import weakref

import pytest

from covey import Component, EventReader, FixedUpdate, Resource, Update
from covey.assets import AssetFreed, AssetLoaded, Handle, LoadState

ENOUGH = 125  # frames


class Label(Component):
    text: Handle[str]


class Title(Resource):
    text: Handle[str] | None = None


@pytest.fixture(autouse=True)
def without_the_handles_of_other_tests():
    gc.collect()


def freed(game):
    return {path for what, path in game.events if what == "freed"}


def test_only_what_nothing_holds_is_freed(game):
    paths = [game.write(f"{name}.txt", name) for name in ("column", "resource", "name", "none")]
    entity = game.world.spawn(Label(game.loaded(paths[0])))
    game.world.insert_resource(Title(game.loaded(paths[1])))
    name = game.loaded(paths[2])
    game.loaded(paths[3])
    revision = game.server._revision
    game.frames(ENOUGH)
    assert freed(game) == {"none.txt"} and game.server._revision > revision
    game.world.despawn(entity)
    game.world.resource(Title).text = None
    del name
    game.frames(ENOUGH)
    assert (len(freed(game)), len(game.texts)) == (4, 0)


def test_the_value_is_let_go(game):
    value = weakref.ref(game.packs.get(game.loaded(game.write("a.pack", {}))))
    game.texts.add("made in code")
    game.frames(ENOUGH)
    assert (value(), freed(game)) == (None, {"a.pack", None})


def test_what_is_asked_for_again_and_again_is_read_once(game):
    game.write("hit.txt", "hit")
    for _ in range(6):
        game.loaded("hit.txt")
        game.frames(50)
    assert len(game.loader.threads) == 1


@pytest.mark.parametrize("schedule", [Update, FixedUpdate])
def test_events_neither_pin_an_asset_nor_bring_it_back(game, schedule):
    answers = []

    def look(loaded: EventReader[AssetLoaded], events: EventReader[AssetFreed]):
        for event in events:
            answers.append((game.texts.get(event.handle), game.server.error(event.handle)))

    game.app.add_systems(schedule, look)
    game.loaded(game.write("a.txt", "a"))
    for _ in range(500):
        game.server.wait()
        game.app.update(1 / 600)
    assert answers == [(None, None)]
    assert game.events == [("loaded", "a.txt"), ("freed", "a.txt")]


def test_a_freed_asset_loads_again(game):
    number = game.loaded(game.write("a.txt", "one"))._id
    game.frames(ENOUGH)
    game.write("a.txt", "two")
    handle = Handle.from_id(number)
    assert game.texts.get(handle) is None
    game.settle()
    assert game.texts.get(handle) == "two"


def test_a_handle_that_is_dropped_in_mid_load_and_asked_for_again_loads(game):
    game.server.load(game.write("a.txt", "slow"))
    game.frames(2 * ENOUGH)
    handle = game.server.load("a.txt")
    game.loader.gate.set()
    game.settle()
    assert game.server.state(handle) is LoadState.LOADED


@pytest.mark.parametrize("held", ["a.pack", "a.pack#run"])
@pytest.mark.parametrize("in_column", [False, True])
def test_a_file_and_its_parts_stay_and_go_together(game, held, in_column):
    game.write("a.pack", {"parts": {"run": "r", "jump": "j"}, "load": ["image.txt"]})
    game.write("image.txt", "image")
    holder = [game.loaded(held)]
    entity = game.world.spawn(Label(holder.pop())) if in_column else game.world.spawn()
    game.frames(2 * ENOUGH)
    assert freed(game) == set()
    holder.clear()
    game.world.despawn(entity)
    game.frames(2 * ENOUGH)
    assert freed(game) == {"a.pack", "a.pack#run", "a.pack#jump", "image.txt"}


def test_a_file_with_a_replaced_part_stays_while_held_and_is_then_freed(game):
    game.write("a.pack", {"parts": {"run": "r"}})
    part = game.loaded("a.pack#run")
    game.texts.replace(part, "mine")
    game.frames(ENOUGH)
    assert game.texts.get(part) == "mine"
    del part
    game.frames(2 * ENOUGH)
    assert freed(game) == {"a.pack", "a.pack#run"}


def test_assets_that_hold_each_other_are_freed(game):
    game.write("a.pack", {"load": ["b.pack"]})
    game.write("b.pack", {"load": ["a.pack"]})
    game.loaded("a.pack")
    game.frames(ENOUGH)
    assert freed(game) == {"a.pack", "b.pack"}


def test_a_value_that_the_game_keeps_holds_its_children(game):
    game.write("image.txt", "image")
    pack = game.packs.get(game.loaded(game.write("a.pack", {"load": ["image.txt"]})))
    game.frames(2 * ENOUGH)
    assert (freed(game), game.texts.get(pack.needs[0])) == ({"a.pack"}, "image")


def test_a_replay_decides_what_is_freed(game):
    held = game.loaded(game.write("held.txt", "held"))
    game.loaded(game.write("unused.txt", "unused"))
    game.server._choose_unused = lambda: [held._id]
    game.frames(ENOUGH)
    assert freed(game) == {"held.txt"}
