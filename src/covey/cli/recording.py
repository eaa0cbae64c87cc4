"""The --record option."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from covey import App
from covey.cli.hash_seeds import start_again_with
from covey.cli.reporting import CommandError, tell


@dataclass(frozen=True)
class RecordingOptions:
    path: Path
    checksum_every: int | None
    game: str
    count: int | None = None


def prepare(
    path: Path | None,
    checksum_every: int | None,
    game: str,
    outputs: dict[str, Path | None],
    count: int | None = None,
) -> RecordingOptions | None:
    """Call it before the game is loaded, since the process may start again."""
    if path is None:
        if checksum_every is not None:
            raise CommandError("--checksum-every is for a recording. Add --record FILE.")
        return None
    from covey.replay.start import hash_seed
    from covey.replay.writer import check_target

    protect(path, outputs)
    with plain_replay_errors():
        check_target(path)
    start_again_with(hash_seed() or 0)
    return RecordingOptions(path.absolute(), checksum_every, game, count)


def protect(recording: Path, outputs: dict[str, Path | None]) -> None:
    for option, output in outputs.items():
        if output is not None and os.path.realpath(output) == os.path.realpath(recording):
            raise CommandError(f"{option} would overwrite the recording. Give it another path.")


@contextmanager
def recording(app: App, request: RecordingOptions) -> Iterator[None]:
    from covey.replay.recorder import Recorder

    runner = app._runner

    def run_and_check(app: App) -> None:
        """Closing the app stops its systems, and they may change the world."""
        try:
            runner(app)
        finally:
            recorder.check_last_frame()

    with plain_replay_errors():
        recorder = Recorder(app, request.path, request.checksum_every, request.game, request.count)
        try:
            with recorder:
                app.set_runner(run_and_check)
                yield
        finally:
            if recorder.is_complete and recorder.is_committed:
                tell(f"Recorded {counted(recorder.frames)} in {request.path.name}.")
            elif recorder.is_complete:
                tell(f"No frame ran to its end, so {request.path.name} is left as it was.")


@contextmanager
def plain_replay_errors() -> Iterator[None]:
    """They are about a file, and lie in no line of the game."""
    from covey.replay import ReplayError

    try:
        yield
    except ReplayError as error:
        raise CommandError(str(error)) from None


def counted(frames: int) -> str:
    return f"{frames:,} frame{'' if frames == 1 else 's'}"
