"""The AssetServer."""

import os
import weakref
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, Self, TypeVar, overload

from covey import AssetError, EventReader, Headless, World, external
from covey.assets.catalogue import Catalogue
from covey.assets.context import class_of
from covey.assets.entry import AssetEntry, LoadState
from covey.assets.events import AssetFreed
from covey.assets.freeing import CHECK_FRAMES, find_unused, recount_references
from covey.assets.loaders import Loader, kind_of
from covey.assets.paths import CODE
from covey.assets.publisher import Publisher
from covey.assets.sources import Source
from covey.assets.store import assets_class
from covey.ecs import mistakes
from covey.ecs._core import Cursor
from covey.ecs.handle import Handle
from covey.plugin import Cloner

T = TypeVar("T")


@external
class AssetServer:
    """Loads assets off the main thread. `AssetPlugin` makes it a resource and a service."""

    _advice_when_missing: ClassVar[str] = "Call app.add_plugins(AssetPlugin())"

    def __init__(self, world: World, game: Path, folder: Path, watch: bool) -> None:
        self._revision = 0
        self._world = world
        self._game = game
        self._catalogue = Catalogue(folder)
        self._publisher = Publisher(self._catalogue)
        self._choose_ids: Callable[[], Sequence[int]] = self._publisher.ready_ids
        """What each frame publishes. A recording wraps it, and a replay takes its place."""
        self._choose_unused: Callable[[], Sequence[int]] = partial(
            find_unused, self._catalogue, world
        )
        """The same for what is freed, which depends on when Python's collector ran."""
        self._watcher = self._catalogue.files.watcher
        self._headless = world._slot_for(Headless)
        self._frames = 0
        self._count = 0  # of the assets made in code
        self._just_freed: set[int] = set()
        self._freed_events: EventReader[AssetFreed] = EventReader(
            world._queue_for(AssetFreed), Cursor(world, None)
        )
        # It also runs at exit, where a thread in native code could crash the interpreter.
        self._close = weakref.finalize(self, self._catalogue.close)
        if not watch:
            self._watcher.close()

    def __covey_clone__(self, cloner: Cloner) -> "AssetServer":
        twin = cloner.by_attributes(self, _close=None)
        cloner.last(lambda: setattr(twin, "_close", weakref.finalize(twin, twin._catalogue.close)))
        return twin

    @overload
    def load(self, path: str | os.PathLike[str], kind: None = None) -> Handle[Any]: ...
    @overload
    def load(self, path: str | os.PathLike[str], kind: type[T]) -> Handle[T]: ...
    def load(self, path: str | os.PathLike[str], kind: Any = None) -> Handle[Any]:
        """Start to load a path such as `"hero.png"` or `"hero.json#run"`, and return its handle.

        `kind` picks among the loaders of an extension. A bad file fails the handle and does not
        raise, but asking for a path as a second type does.
        """
        kind = None if kind is None else class_of(kind, "kind")
        return Handle.from_id(self._catalogue.request(self._catalogue.address_of(path), kind).id)

    def state(self, handle: Handle[Any]) -> LoadState:
        """Return whether an asset is loading, has loaded or has failed."""
        return self._entry_of(handle, "state").state

    def error(self, handle: Handle[Any]) -> AssetError | None:
        """Return the error of an asset's latest load or reload, or None if that succeeded."""
        return self._entry_of(handle, "error").error

    def wait(self) -> None:
        """Block until all requested files are read. The next frame publishes them."""
        self._catalogue.wait()

    def reload(self, handle: Handle[Any]) -> None:
        """Read an asset's file again. The old value stays until the new one is published."""
        _check_handle(handle, "reload")
        if handle.path is None or handle.path.startswith(f"{CODE}://"):
            raise AssetError(f"{handle} was made in code, and has no file. Use Assets.replace.")
        self._ask_for(handle.id)
        self._catalogue.reload(handle.id)
        self._catalogue.files.measure_again(self._catalogue.address_of(handle.path).whole)

    def add_loader(self, loader: Loader[Any]) -> Self:
        """Add a loader for a file format, and the resource `Assets[loader.kind]`."""
        self._catalogue.loaders.add(loader)
        self._catalogue.retry_unknown()
        return self.add_type(kind_of(loader))

    def add_type(self, kind: type) -> Self:
        """Make the resource `Assets[kind]`, for parts of files or for assets made in code."""
        assets = assets_class(class_of(kind, "add_type"))
        if not self._world.has_resource(assets):
            self._world.insert_resource(assets(self))
        return self

    def add_source(self, name: str, source: Source) -> Self:
        """Read the paths that start with `name://` from this source."""
        if not isinstance(source, Source):
            raise mistakes.wrong_type("add_source", "a Source, such as FolderSource(...)", source)
        self._catalogue.files.add_source(name, source._in_game(self._game))
        return self

    @property
    def revision(self) -> int:
        """A number that rises whenever any asset is published, replaced, failed or freed.

        What a plugin has made from assets is up to date for as long as this stays the same.
        """
        return self._revision

    @overload
    def load_now(self, path: str | os.PathLike[str], kind: None = None) -> Handle[Any]: ...
    @overload
    def load_now(self, path: str | os.PathLike[str], kind: type[T]) -> Handle[T]: ...
    def load_now(self, path: str | os.PathLike[str], kind: Any = None) -> Handle[Any]:
        """Load an asset like `load`, but wait until it and all it needs have loaded or failed.

        Nothing else is published, not even its own reload, so timing plays no part. Call it
        between frames, or from a system that takes the World.
        """
        handle = self.load(path, kind)
        with self._catalogue.lock:
            if ids := self._catalogue.finish_reading(handle.id):
                self._publish(ids)
        return handle

    def handle_of(self, path: str | os.PathLike[str]) -> Handle[Any]:
        """Return the handle that `load` would, but load nothing until the handle is used."""
        return Handle._of_path(str(self._catalogue.address_of(path)))

    def look_up(self, id: int) -> tuple[LoadState, object | None]:
        """Return the state and the value of an asset of any type, by its handle's `id`.

        An asset that was freed, or never loaded, starts to load.
        """
        entry = self._catalogue.entries.get(id) or self._ask_for(id)
        return entry.state, entry.value

    def peek(self, id: int) -> tuple[LoadState | None, object | None]:
        """Return what `look_up` would, but load nothing: an absent asset gives (None, None)."""
        entry = self._catalogue.entries.get(id)
        return (None, None) if entry is None else (entry.state, entry.value)

    def _entry_of(self, handle: Handle[Any], method: str, hint: type | None = None) -> AssetEntry:
        _check_handle(handle, method)
        entry = self._catalogue.entries.get(handle.id)
        if entry is None and handle.id in self._just_freed and handle.path is not None:
            return AssetEntry(handle.id, None)  # A reader of AssetFreed must not bring it back.
        return entry or self._ask_for(handle.id, hint)

    def _ask_for(self, number: int, hint: type | None = None) -> AssetEntry:
        if (path := Handle.from_id(number).path) is None:
            entry = AssetEntry(number, None, state=LoadState.FAILED)
            entry.error = AssetError(
                f"{Handle.from_id(number)} was made in code, and has been freed or belongs to "
                "another app. Add the asset again, and keep its handle."
            )
            return entry
        address = self._catalogue.address_of(path)
        if self._catalogue.loaders.pick(address.file, hint) is None:
            hint = None
        return self._catalogue.request(address, hint, number)

    def _add(self, value: object, kind: type) -> Handle[Any]:
        with self._catalogue.lock:
            self._count += 1
            handle = Handle._counted(self._count)
            entry = self._catalogue.entries[handle.id] = AssetEntry(handle.id, None, kind)
            self._publisher.set_value(entry, value)
            self._revision += 1
        return handle

    def _replace(self, handle: Handle[Any], value: object, kind: type) -> None:
        _check_handle(handle, "Assets.replace")
        with self._catalogue.lock:
            entry = self._catalogue.entries.get(handle.id) or self._ask_for(handle.id, kind)
            if entry.error is not None and entry.address is None:
                raise entry.error
            entry.check_kind(kind)
            if entry.kind is None or not isinstance(value, entry.kind):
                entry.kind = kind
            self._catalogue.cancel(entry.id)
            self._publisher.set_value(entry, value)
            recount_references(self._catalogue, entry)
            self._revision += 1

    def _begin_frame(self) -> None:
        catalogue = self._catalogue
        if self._headless.value is not None:
            self._watcher.close()
            if catalogue.reading:
                catalogue.wait()
        self._watcher.start_if_needed()
        if self._just_freed and not self._freed_events:
            self._just_freed = set()
        self._frames += 1
        if self._frames % CHECK_FRAMES == 0 and catalogue.entries:
            self._free_unused()
        with catalogue.lock:  # A read that began between these two steps would hold up the frame.
            if ids := self._choose_ids():
                self._publish(ids)
            events, count = self._publisher.events, len(self._publisher.events)
        for _ in range(count):
            self._world.send(events[0])
            del events[0]

    def _publish(self, ids: Sequence[int]) -> None:
        """Publish these assets in this order, waiting for those that are still being read."""
        with self._catalogue.lock:
            try:
                for number in ids:
                    self._catalogue.wait([number])
                    self._publisher.publish(number)
            finally:
                self._revision += 1

    def _free_unused(self) -> None:
        with self._catalogue.lock:
            freed = self._catalogue.drop(self._choose_unused())
        for entry in freed:
            self._revision += 1
            if entry.state is LoadState.LOADED:
                self._just_freed.add(entry.id)
                self._world.send(AssetFreed(Handle.from_id(entry.id)))


def _check_handle(handle: object, method: str) -> None:
    if not isinstance(handle, Handle):
        advice = "Get one from AssetServer.load(path)." if isinstance(handle, str) else ""
        raise mistakes.wrong_type(method, "a Handle", handle, advice)
