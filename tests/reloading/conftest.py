import sys
import textwrap

import pytest

from covey.cli.game_file import app_in, import_file
from covey.reloading.reloader import Reloader

PRELUDE = """\
import enum
from dataclasses import dataclass
from covey import *
from reload_journal import log
"""


class Game:
    """A game in files, which a test edits while it runs."""

    def __init__(self, folder, log, source, others):
        self.folder, self.log = folder, log
        for name, text in {"game": source, **others}.items():
            self.write(name, text)
        path = folder / "game.py"
        self.module = import_file(path)
        self.app = app_in(self.module, path)
        self.world = self.app.world
        self.reloader = Reloader(self.app, folder, lambda: app_in(self.module, path))
        self.step()

    def __getattr__(self, name):
        return getattr(self.module, name)

    def write(self, name, text):
        path = self.folder / f"{name}.py"
        path.parent.mkdir(exist_ok=True)
        path.write_text(PRELUDE + textwrap.dedent(text), encoding="utf-8")

    def change(self, *pairs, file="game"):
        path = self.folder / f"{file}.py"
        text = path.read_text(encoding="utf-8")
        for old, new in zip(pairs[::2], pairs[1::2], strict=True):
            assert old in text
            text = text.replace(old, new)
        path.write_text(text, encoding="utf-8")

    def edit(self, *pairs, file="game"):
        self.change(*pairs, file=file)
        return self.reloader.reload()

    def step(self, frames=1):
        """What was logged in these frames."""
        self.log.clear()
        for _ in range(frames):
            self.app.update(1 / 60)
        return self.log[:]

    def all(self, name, field):
        rows = self.world.query(self.Entity, getattr(self.module, name))
        return [getattr(each, field) for _, each in sorted(rows, key=lambda row: row[0])]


@pytest.fixture
def start(tmp_path, monkeypatch):
    journal = type(sys)("reload_journal")
    journal.log = []
    monkeypatch.setitem(sys.modules, "reload_journal", journal)
    monkeypatch.setattr(sys, "path", sys.path[:])
    monkeypatch.setattr(sys, "argv", sys.argv[:])
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    games = []

    def start(source, **others):
        games.append(Game(tmp_path, journal.log, source, others))
        return games[-1]

    yield start
    for game in games:
        game.app.close()
