import os
import unicodedata
from pathlib import Path

import pytest

from covey.assets import FolderSource, sources


def test_every_spelling_of_a_path_is_one_handle(game):
    file = game.write("art/héro 1.TXT", "hero")
    spellings = [
        "art\\héro 1.TXT",
        "./art//héro 1.TXT",
        "sound/../art/héro 1.TXT",
        "../game/art/héro 1.TXT",
        unicodedata.normalize("NFD", "art/héro 1.TXT"),
        Path("art", "héro 1.TXT"),
        file,
    ]
    [handle] = {game.loaded(each) for each in spellings}
    assert (handle.path, game.texts.get(handle)) == ("art/héro 1.TXT", "hero")
    assert len(game.loader.threads) == 1


def test_a_name_that_is_decomposed_on_disk_is_found(game):
    game.write(unicodedata.normalize("NFD", "été/é.txt"), "summer")
    assert game.texts.get(game.loaded("été/é.txt")) == "summer"


@pytest.mark.parametrize("name", ["take #2.txt", "c#/a.txt", "#.txt", "v1.2#3.txt", "a.b#c/d.txt"])
def test_a_hash_may_be_in_a_name(game, name):
    game.write(name, "text")
    assert game.texts.get(game.loaded(name.replace("/", "\\"))) == "text"


@pytest.mark.parametrize("label", ["run", "walk/01.txt", "a/../b", "hero #1.txt#2"])
def test_a_label_is_taken_as_it_is(game, label):
    game.write("set #1.pack", {"parts": {label: "part"}})
    assert game.texts.get(game.loaded(f"./set #1.pack#{label}")) == "part"


def test_the_game_may_name_a_file_anywhere(game):
    file = game.write("../elsewhere/a.txt", "far").resolve()
    assert [game.texts.get(game.loaded(p)) for p in (file, "../elsewhere/a.txt")] == ["far", "far"]


def test_a_relative_folder_source_is_relative_to_the_game(game, tmp_path, monkeypatch):
    game.write("a.txt", "a")
    source = FolderSource(os.path.relpath(game.folder, Path(__file__).resolve().parent))
    monkeypatch.chdir(game.write("deep/er/and/deeper/still/b.txt", "").parent)
    game.server.add_source("mods", source)
    assert game.texts.get(game.loaded("mods://a.txt")) == "a"


@pytest.mark.parametrize("typo", ["art/Hero.txt", "ART/hero.txt", "art/heor.txt", "arts/hero.txt"])
def test_a_missing_file_gets_a_suggestion(game, typo):
    game.write("art/hero.txt", "")
    if (game.folder / typo).exists():
        pytest.skip("The file system ignores case.")
    assert game.problem(typo) == (
        f"Cannot load {typo!r}. There is no file {game.folder / typo}. Did you mean 'art/hero.txt'?"
    )
    assert "Did you mean" not in game.problem("art/background.txt")


def test_what_is_no_readable_file_fails_clearly(game):
    (game.folder / "folder.txt").mkdir()
    os.mkfifo(game.folder / "pipe.txt")
    (game.folder / "loop.txt").symlink_to("loop.txt")
    with (game.folder / "huge.txt").open("wb") as sparse:
        sparse.truncate(sources.SIZE_LIMIT + 1)
    assert "It is a folder" in game.problem("folder.txt")
    assert "It is a folder" in game.problem("")
    assert "It is a pipe" in game.problem("pipe.txt")
    assert "The system cannot read" in game.problem("loop.txt")
    assert "The system cannot read" in game.problem("long" * 100 + ".txt")
    assert "over the limit of 1,073,741,824 bytes" in game.problem("huge.txt")
    assert "null character" in game.problem("a\0.txt")


def test_a_file_gives_paths_relative_to_itself(game):
    game.write("art/a.txt", "a")
    game.write("maps/b.bin", "b")
    game.write("maps/m.pack", {"load": ["..\\art\\a.txt"], "read": ["./b.bin"]})
    pack = game.packs.get(game.loaded("maps/m.pack"))
    assert (pack.needs, pack.read) == ([game.server.load("art/a.txt")], [b"b"])


@pytest.mark.parametrize("verb", ["read", "load"])
@pytest.mark.parametrize("owner", ["a.pack", "mods://a.pack", "../other/a.pack"])
def test_a_file_cannot_name_what_is_outside_its_source(game, verb, owner):
    outside = game.write("../outside.txt", "outside").resolve()
    game.memory.write("a.txt", "memory")
    game.server.add_source("mods", FolderSource(game.folder))
    file = game.write(owner.removeprefix("mods://"), "")
    (file.parent / "link.txt").symlink_to(outside)
    handle = game.loaded(owner)
    paths = ["../outside.txt", "x/../../outside.txt", "..\\outside.txt", "link.txt"]
    for path in [*paths, str(outside), "C:\\outside.txt", "mem://a.txt"]:
        game.write(file, {verb: [path]})
        game.server.reload(handle)
        game.settle()
        assert "It names" in str(game.server.error(handle)), path
    assert not game.loader.threads


def test_a_linked_folder_works_as_any_other(game):
    game.write("../art/images/a.txt", "a")
    game.write("../art/sheets/a.pack", {"read": ["../images/a.txt"]})
    (game.folder / "art").symlink_to("../art")
    assert game.packs.get(game.loaded("art/sheets/a.pack")).read == [b"a"]


def test_a_path_cannot_leave_a_named_source(game):
    game.write("a.txt", "a")
    game.server.add_source("mods", FolderSource(game.folder / "mods"))
    assert "leads out of the source 'mods'" in game.problem("mods://../a.txt")
    assert "There is no file" in game.problem(f"mods://{game.folder}/a.txt")
