import pytest

from covey import AssetError
from covey.assets import LoadState


def test_a_parent_waits_for_all_that_it_asked_for(game):
    game.write("a.pack", {"load": ["b.pack"]})
    game.write("b.pack", {"load": ["c.txt"]})
    game.write("c.txt", "slow")
    parent = game.server.load("a.pack")
    assert game.loader.at_gate.acquire(timeout=20)
    game.frames(3)
    assert game.server.state(parent) is LoadState.LOADING
    game.loader.gate.set()
    game.settle()
    assert game.events == [("loaded", name) for name in ("a.pack", "b.pack", "c.txt")]


def test_a_child_that_fails_does_not_fail_its_parent(game):
    pack = game.packs.get(game.loaded(game.write("a.pack", {"load": ["no.txt"]})))
    assert game.server.state(pack.needs[0]) is LoadState.FAILED


def test_a_file_that_cannot_be_read_fails_the_parent(game):
    problem = game.problem(game.write("a.pack", {"read": ["no.bin"]}))
    assert problem.startswith("Cannot load 'a.pack'. It needs 'no.bin'. There is no file")


def test_circles_finish(game):
    game.write("a.pack", {"load": ["b.pack", "a.pack", "a.pack#x"], "parts": {"x": "x"}})
    game.write("b.pack", {"load": ["a.pack#x"]})
    game.loaded("a.pack")
    assert game.events == [("loaded", name) for name in ("a.pack", "a.pack#x", "b.pack")]


def test_a_long_chain_needs_no_recursion(game):
    for n in range(1500):
        game.memory.write(f"{n}.pack", f'{{"load": ["{(n + 1) % 1500}.pack"]}}')
    game.loaded("mem://0.pack")
    assert len(game.packs) == 1500


def test_a_child_of_the_wrong_type_fails_the_parent(game):
    class Asks:
        kind, extensions = int, ("asks",)

        def load(self, data, context):
            return len([context.load("a.txt", bytes)])

    game.loaded(game.write("a.txt", "a"))
    game.server.add_loader(Asks())
    assert "has the type str, but is used as bytes" in game.problem(game.write("a.asks", ""))


def test_a_part_brings_its_file_and_the_other_parts(game):
    game.write("a.pack", {"parts": {"run": "running", "jump": "jumping"}})
    run = game.loaded("a.pack#run", str)
    assert game.texts.get(run) == "running"
    assert game.texts.get(game.server.load("a.pack#jump")) == "jumping"
    assert game.packs.get(game.server.load("a.pack")).parts["run"] is run
    with pytest.raises(AssetError, match="has the type str, but is used as Pack"):
        game.packs.get(run)


def test_a_missing_part_fails_before_or_after_its_file_has_loaded(game):
    game.write("a.pack", {"parts": {"run": "", "jump": ""}})
    assert game.problem("a.pack#rnu").endswith("no part 'rnu'. Did you mean 'run'?")
    assert game.problem("a.pack#x").endswith("no part 'x'. It has 'run', 'jump'.")
    assert game.events.count(("failed", "a.pack#rnu")) == 1


def test_a_part_of_a_bad_file_has_its_cause_and_mends_with_it(game, caplog):
    assert "no file 'a.pack'" in game.problem("mem://a.pack#run")
    assert len(caplog.records) == 1
    game.memory.write("a.pack", '{"parts": {"run": "running"}}')
    game.settle()
    assert game.texts.get(game.server.load("mem://a.pack#run")) == "running"


def test_a_part_that_a_reload_drops_keeps_its_last_version(game):
    game.memory.write("a.pack", '{"parts": {"run": "1", "jump": "1"}}')
    run, jump = game.loaded("mem://a.pack#run"), game.loaded("mem://a.pack#jump")
    game.memory.write("a.pack", '{"parts": {"run": "2"}}')
    game.settle()
    assert (game.texts.get(run), game.texts.get(jump)) == ("2", "1")
    assert "no part 'jump'" in str(game.server.error(jump))
