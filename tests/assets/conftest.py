import json
import threading
import time
from dataclasses import dataclass, field
from typing import Any

import pytest

from covey import App, EventReader, Update
from covey.assets import (
    AssetFailed,
    AssetFreed,
    AssetLoaded,
    AssetPlugin,
    Assets,
    AssetServer,
    MemorySource,
    watcher,
)


class TextLoader:
    """Text that starts with `!` is refused. Text that starts with `slow` waits at the gate."""

    kind = str
    extensions = ("txt",)

    def __init__(self):
        self.gate = threading.Event()
        self.at_gate = threading.Semaphore(0)
        self.threads = []

    def load(self, data, context):
        self.threads.append(threading.current_thread())
        if data.startswith(b"!"):
            raise ValueError("It starts with a bang.")
        if data.startswith(b"slow"):
            self.at_gate.release()
            assert self.gate.wait(20)
        return data.decode()


@dataclass
class Pack:
    read: list[bytes] = field(default_factory=list)
    needs: list[Any] = field(default_factory=list)
    parts: dict[str, Any] = field(default_factory=dict)


class PackLoader:
    """JSON that lists files to `read`, assets to `load`, and `parts` by their labels."""

    kind = Pack
    extensions = ("pack",)

    def load(self, data, context):
        plan = json.loads(data)
        return Pack(
            [context.read(path) for path in plan.get("read", ())],
            [context.load(path) for path in plan.get("load", ())],
            {label: context.add(label, part) for label, part in plan.get("parts", {}).items()},
        )


class Game:
    """An app with those loaders, a folder, a source `mem`, and a log of its asset events."""

    def __init__(self, folder, watch):
        self.folder = folder
        self.app = App().add_plugins(AssetPlugin(folder, watch))
        self.world = self.app.world
        self.loader, self.memory = TextLoader(), MemorySource()
        self.server = self.world.resource(AssetServer).add_source("mem", self.memory)
        self.server.add_loader(self.loader).add_loader(PackLoader())
        self.texts, self.packs = self.world.resource(Assets[str]), self.world.resource(Assets[Pack])
        self.events = events = []

        def note(
            loaded: EventReader[AssetLoaded],
            failed: EventReader[AssetFailed],
            freed: EventReader[AssetFreed],
        ):
            events.extend(("reloaded" if e.reloaded else "loaded", e.handle.path) for e in loaded)
            events.extend(("failed", event.handle.path) for event in failed)
            events.extend(("freed", event.handle.path) for event in freed)

        self.app.add_systems(Update, note)

    def write(self, path, content):
        file = self.folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
        return file

    def frames(self, count=1):
        for _ in range(count):
            self.app.update(1 / 60)

    def settle(self):
        self.server.wait()
        for thread in self.server._catalogue._readers._threads:
            thread.join()  # Until it has returned, it holds the handles in what it has read.
        self.frames()

    def loaded(self, path, kind=None):
        handle = self.server.load(path, kind)
        self.settle()
        return handle

    def problem(self, path, kind=None):
        handle = self.loaded(path, kind)
        assert self.server.state(handle).name == "FAILED"
        return str(self.server.error(handle))

    def until(self, condition):
        deadline = time.monotonic() + 20
        while not condition():
            assert time.monotonic() < deadline, "It never happened."
            time.sleep(0.005)
            self.frames()


@pytest.fixture
def make_game(tmp_path, monkeypatch):
    monkeypatch.setattr(watcher, "START_DELAY", 0.0)
    (tmp_path / "game").mkdir()
    games = []

    def make(watch=False):
        games.append(Game(tmp_path / "game", watch))
        return games[-1]

    yield make
    for each in games:
        each.loader.gate.set()
        each.app.close()


@pytest.fixture
def game(make_game):
    return make_game()
