"""Running an app through the frames of a recording, and comparing."""

import os
from contextlib import ExitStack
from pathlib import Path

from covey import App, AppExit
from covey.audio import Audio
from covey.input import InputQueue
from covey.plugin import Cloner, RunFrame, resource_slot
from covey.replay import differences, format_1, layout
from covey.replay.errors import ReplayError
from covey.replay.feeding import ClosedQueue, Feeder
from covey.replay.fingerprints import changes, fingerprint
from covey.replay.reader import RecordedFrame, ReplayFile
from covey.replay.recorder import check_is_new
from covey.replay.replacing import replace_until
from covey.replay.start import own_systems, set_window_state
from covey.tooling.audio import FrameAdvance


def replay(
    app: App, path: str | os.PathLike[str], *, frames: int | None = None, check: bool = True
) -> None:
    """Run a new app through a recording, or its first `frames`, with no window, sound or waiting.

    It raises ReplayError at the first checksum that differs, unless `check` is False. The app
    stays open, to be examined or to run on.
    """
    if not (frames is None or (type(frames) is int and frames >= 0)):
        raise ValueError(f"frames is None, or a whole number from 0, not {frames!r}.")
    check_is_new(app, "replay")
    with Replayer(app, ReplayFile(Path(path)), frames, keeps_going=not check) as replayer:
        replayer.checks = check
        replayer.hurry(app)
    if check and replayer.difference is not None:
        raise replayer.difference


class Replayer(ExitStack):
    """Until it is closed, each `update` of the app runs the next recorded frame."""

    __covey_clone__ = Cloner.refuse("is playing a recording", "Close the replay first.")

    def __init__(
        self,
        app: App,
        recording: ReplayFile,
        limit: int | None,
        *,
        keeps_going: bool,
        game: str | None = None,
    ) -> None:
        super().__init__()
        check_is_new(app, "replay")
        self.recording = recording
        self.frames = 0
        self.length = recording.frame_count if limit is None else min(limit, recording.frame_count)
        self.last_match = 0
        """The latest frame whose checksum was compared, before any difference."""
        self.difference: ReplayError | None = None
        self.checks = True
        self.is_heard = False
        self.queue = ClosedQueue()
        self._app, self._world = app, app.world
        self._systems = own_systems(app)
        self._refuse_another_game(game)
        self._keeps_going = keeps_going
        self._rest = recording.frames()
        self._frame = RecordedFrame(0.0)
        self.coming = next(self._rest, None) if self.length else None
        """The next frame, or None when the replay is over."""
        self._digests: dict[str, int] = {}
        self._interrupted: list[int] = []  # the frames that Ctrl-C cut short in the recorded run
        self._may_exit = self._sends_exit = False
        self._audio = resource_slot(app.world, Audio)
        app.wrap_frame(self._update)
        self.callback(app.unwrap_frame, self._update)
        if app.world.has_resource(InputQueue):
            replace_until(self, app.world.resource(InputQueue), "_waiting", self.queue)

    def hurry(self, app: App) -> None:
        """A runner that does not wait."""
        while self.coming is not None:
            app.update()

    def follow_own_runner(self) -> None:
        """Let the game's runner call `update`, and end it by AppExit."""
        self._sends_exit = True
        self._end_if_over()

    def _refuse_another_game(self, game: str | None) -> None:
        start = self.recording.start
        has_same_name = game is not None and game == start.game
        missing = sorted(set(start.systems) - set(self._systems))
        if 2 * len(missing) > len(start.systems) and not has_same_name:
            name = differences.printable(start.game or "another game")
            raise ReplayError(
                f"{self.recording.path} is a recording of {name}, whose systems this game does "
                f"not have: {differences.listed(missing)}. Replay it with its own game."
            )

    def _begin(self) -> None:
        app = self._app
        replace_until(self, app._schedules, "on_failure", app._schedules.on_failure)
        self.recording.start.apply(app)
        if (audio := self._audio.value) is not None:
            replace_until(self, audio, "_is_heard", self.is_heard)
            replace_until(self, audio, "_choose_progress", self._recorded_progress)
        Feeder(lambda: self._frame, self).attach(self._world)

    def _recorded_progress(self, usual: float, heard: FrameAdvance) -> FrameAdvance:
        return self._frame.audio or FrameAdvance(usual, {})

    def _update(self, run: RunFrame, *_: float | None) -> None:
        if (frame := self.coming) is None:
            return
        if self.frames == 0:
            self._begin()
        self.frames += 1
        self._frame = frame
        self.coming = next(self._rest) if self.frames < self.length else None
        self._may_exit |= frame.exits
        if frame.error == layout.INTERRUPT:
            self._interrupted.append(self.frames)
        if frame.window is not None:
            set_window_state(self._world, frame.window)
        self.queue.feed(frame.entries)
        try:
            run(frame.delta, frame.elapsed)
        except Exception as error:
            was_survived = self.frames < self.recording.frame_count
            if not (type(error).__name__ == frame.error and was_survived):
                error.add_note(self._note_on(error, frame))
                self.coming = None
                raise
        else:
            self._compare(frame)
        finally:
            self._end_if_over()

    def _end_if_over(self) -> None:
        if self.coming is None and self._sends_exit:
            self._world.send(AppExit())

    def _note_on(self, error: Exception, frame: RecordedFrame) -> str:
        if type(error).__name__ == frame.error:
            return f"The recorded run ended in the same way, in frame {self.frames}."
        note = f"That was in frame {self.frames} of the replay. The recorded run had no such error."
        if self.checks and self.difference:
            return f"{note}\n{self.difference}"
        interrupts = differences.interrupts(self._interrupted)
        return "\n".join([note, *interrupts, *differences.environments(self.recording.start)])

    def _compare(self, frame: RecordedFrame) -> None:
        self._digests.update(frame.digests)
        if frame.checksum is not None and self.checks and self.difference is None:
            if self.recording.version == 1:
                recorded, replayed = format_1.comparable_digests(self._digests, self._world)
                matches = not changes(recorded, replayed)
            else:
                checksum, replayed = fingerprint(self._world)
                recorded, matches = self._digests, checksum == frame.checksum
            if matches:
                self.last_match = self.frames
            else:
                self._differ(*differences.types(recorded, replayed))
        if frame.error is not None and frame.error != layout.INTERRUPT:
            self._differ(f"The recorded frame raised {differences.printable(frame.error)}.")
        has_ended = self._app._is_closed or (self._app.exit_code is not None and not self._may_exit)
        if has_ended and self.coming is not None:
            self._differ(f"The game ends here, and the recording has {self.length:,} frames.")
            self.coming = None

    def _differ(self, *details: str) -> None:
        if self.difference is None:
            lines = [*details, *differences.interrupts(self._interrupted)]
            if self._interrupted and self._interrupted[-1] > self.last_match:
                lines.insert(0, f"Frame {self.frames} differs from the recording.")
            else:
                lines.insert(0, differences.place(self.frames, self.last_match))
                lines += differences.suspects(self.recording.start, self._systems)
            self.difference = ReplayError("\n  ".join(lines), self.frames)
        if not self._keeps_going:
            self.coming = None
