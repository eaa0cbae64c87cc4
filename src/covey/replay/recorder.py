"""Recording the frames of an app."""

import dataclasses
import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

from covey import App
from covey.assets import AssetServer
from covey.audio import Audio
from covey.input import InputQueue
from covey.plugin import Cloner, RunFrame, resource_slot
from covey.plugin.frames import frame_status
from covey.replay import layout
from covey.replay.errors import ReplayError
from covey.replay.fingerprints import changes, fingerprint, interval_for
from covey.replay.layout import ReplayRecordKind
from covey.replay.outside import Outside
from covey.replay.replacing import replace_until
from covey.replay.start import RunStart, WindowState, window_state
from covey.replay.writer import ReplayWriter
from covey.tooling.audio import FrameAdvance
from covey.tooling.scenes import redirects_of
from covey.tooling.world import mistakes


@contextmanager
def record(
    app: App, path: str | os.PathLike[str], *, checksum_every: int | None = None
) -> Iterator[None]:
    """Write each frame that the app runs within the block. It must not have run one yet.

    An earlier recording at the path is replaced once a frame has run without an error. By default
    every frame gets a checksum, unless the world is so big that it would be felt.
    """
    with Recorder(app, Path(path), checksum_every):
        yield


def check_is_new(app: App, action: str) -> None:
    if not isinstance(app, App):
        raise mistakes.wrong_type(action, "an App", app)
    if frame_status(app).has_started or app._is_closed:
        raise ReplayError(
            f"Cannot {action} an app that has run already: a recording begins with the first "
            "frame. Use a new app, and do not call update() on it before."
        )


class Recorder(ExitStack):
    """All that goes into a frame is written before it is used, so a crash cannot lose it."""

    __covey_clone__ = Cloner.refuse("is being recorded", "Close the recording first.")

    def __init__(
        self,
        app: App,
        path: Path,
        checksum_every: int | None,
        game: str | None = None,
        count: int | None = None,
    ) -> None:
        super().__init__()
        check_is_new(app, "record")
        if not (checksum_every is None or (type(checksum_every) is int and checksum_every > 0)):
            raise ValueError(
                f"checksum_every is None, or a number of frames from 1, not {checksum_every!r}."
            )
        self.frames = 0
        self._app, self._world = app, app.world
        self._describe_start = partial(RunStart.of, app, game, count)
        self._checksum_every = checksum_every
        self._check_due = 1
        self._last_cost = 0.0
        self._awaits_check = False
        self._has_exited = False
        self._type_numbers: dict[str, int] = {}
        self._digests: dict[str, int] = {}
        self._window: WindowState | None = None
        self._queue = resource_slot(app.world, InputQueue)
        self._writer = ReplayWriter(path)
        self.callback(self._writer.close)
        self.callback(self.check_last_frame)
        app.wrap_frame(self._update)
        self.callback(app.unwrap_frame, self._update)

    @property
    def is_complete(self) -> bool:
        return self._writer.problem is None

    @property
    def is_committed(self) -> bool:
        """Whether the path holds this recording, and not an earlier one."""
        return self._writer.is_committed

    def check_last_frame(self) -> None:
        """Give it a checksum if it has none, unless it was cut off or the app has closed since."""
        if self._awaits_check and not self._app._is_closed:
            self._check()

    def _update(self, run: RunFrame, delta: float, elapsed: float | None) -> None:
        self._awaits_check = False
        if self.frames == 0 and self._writer.is_empty:
            self._begin()
        write = self._writer.write
        times = [delta] if elapsed is None else [delta, elapsed]
        write(ReplayRecordKind.FRAME, b"".join(map(layout.SECONDS.pack, times)))
        self.frames += 1
        try:
            self._run_frame(run, delta, elapsed)
        except (Exception, KeyboardInterrupt) as error:
            name = (
                layout.INTERRUPT if isinstance(error, KeyboardInterrupt) else type(error).__name__
            )
            write(ReplayRecordKind.ERROR, name.encode())
            raise
        exits = not self._has_exited and self._app.exit_code is not None
        if exits:
            self._has_exited = True
            write(ReplayRecordKind.EXIT)
        self._awaits_check = True
        if exits or self.frames >= self._check_due:
            self._check()
        self._writer.commit()

    def _run_frame(self, run: RunFrame, delta: float, elapsed: float | None) -> None:
        queue = self._queue.value
        if (window := window_state(self._world)) is not None and window != self._window:
            self._writer.write(ReplayRecordKind.WINDOW, layout.WINDOW.pack(*window))
        waiting, applied = ((), ()) if queue is None else (tuple(queue._waiting), queue.applied)
        if waiting:
            self._writer.write_json(ReplayRecordKind.INPUT, waiting)
        try:
            run(delta, elapsed)
        finally:
            if queue is not None and queue.applied is not applied and queue.applied != waiting:
                # Startup, a change of state or another thread has queued more, just in time.
                self._writer.write_json(ReplayRecordKind.INPUT, queue.applied)
            self._window = window_state(self._world)

    def _begin(self) -> None:
        start = dataclasses.asdict(self._describe_start())
        with ExitStack() as hooks:  # They go again if Ctrl-C comes, and the next frame begins anew.
            self._add_hooks(hooks)
            self._writer.write_json(ReplayRecordKind.START, start)
            self.push(hooks.pop_all())

    def _add_hooks(self, end: ExitStack) -> None:
        replace_until(end, self._world.extension(Outside), "ask", self._write_value)
        replace_until(end, redirects_of(self._world), "to_read", self._write_save)
        replace_until(end, redirects_of(self._world), "header", self._write_value)
        if (server := resource_slot(self._world, AssetServer).value) is not None:
            for hook, kind in (
                ("_choose_ids", ReplayRecordKind.LOADED),
                ("_choose_unused", ReplayRecordKind.FREED),
            ):
                noting = partial(self._write_assets, kind, getattr(server, hook))
                replace_until(end, server, hook, noting)
        if (audio := resource_slot(self._world, Audio).value) is not None:
            replace_until(end, audio, "_choose_progress", self._write_audio)

    def _write_audio(self, usual: float, heard: FrameAdvance) -> FrameAdvance:
        if heard != (usual, {}):
            corrections = (layout.CORRECTION.pack(*each) for each in heard.corrections.items())
            self._writer.write(
                ReplayRecordKind.AUDIO, layout.SECONDS.pack(heard.seconds) + b"".join(corrections)
            )
        return heard

    def _write_assets(
        self, kind: ReplayRecordKind, choose: Callable[[], Sequence[int]]
    ) -> Sequence[int]:
        if ids := choose():
            self._writer.write(kind, b"".join(map(layout.ASSET.pack, ids)))
        return ids

    def _write_value(self, read: Callable[[], object]) -> object:
        result = []
        try:
            result.append(read())
        finally:
            self._writer.write_json(ReplayRecordKind.VALUE, result)
        return result[0]

    def _write_save(self, path: Path) -> Path:
        kind = ReplayRecordKind.SAVE
        with suppress(OSError, ValueError):  # Loading it will say why.
            if path.is_file():
                with path.open("rb") as file:
                    while self.is_complete and (piece := file.read(layout.LARGEST_BODY)):
                        self._writer.write(kind, piece)
                        kind = ReplayRecordKind.MORE_OF_SAVE
        if kind is ReplayRecordKind.SAVE:
            self._writer.write(kind)
        return path

    def _check(self) -> None:
        self._awaits_check = False
        began = time.thread_time()
        checksum, digests = fingerprint(self._world)
        cost = time.thread_time() - began
        # One slow checksum, as with cold caches or a garbage collection, is no big world.
        interval = self._checksum_every or interval_for(min(cost, self._last_cost))
        self._check_due, self._last_cost = self.frames + interval, cost
        changed, numbers = changes(self._digests, digests), self._type_numbers
        if fresh := [n for n in changed if n not in numbers][: layout.MOST_TYPES - len(numbers)]:
            added = {name: number for number, name in enumerate(fresh, len(numbers))}
            self._writer.write_json(ReplayRecordKind.TYPES, fresh)
            numbers |= added
        pairs = [layout.DIGEST.pack(numbers[n], changed[n]) for n in changed if n in numbers]
        self._writer.write(ReplayRecordKind.CHECKSUM, b"".join([checksum, *pairs]))
        self._digests = digests
