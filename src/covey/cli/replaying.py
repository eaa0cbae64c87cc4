"""`covey replay`."""

from contextlib import ExitStack
from functools import partial
from pathlib import Path

from covey import App
from covey.cli import screenshots
from covey.cli.catalogue import DEMOS
from covey.cli.game_file import load_game
from covey.cli.hash_seeds import start_again_with
from covey.cli.playing import GameToRun, RunOptions, set_up
from covey.cli.profiling import profiling
from covey.cli.recording import counted, plain_replay_errors, protect
from covey.cli.reporting import CommandError, tell
from covey.plugin.runners import real_time
from covey.replay.reader import ReplayFile
from covey.replay.replayer import Replayer
from covey.replay.showing import open_for_replay, run_paced, run_shown
from covey.tooling.window import close_window, run_in_window
from covey.window import WindowError


def replay(game: Path, file: Path, options: RunOptions, *, keeps_going: bool) -> None:
    """Raises CommandError if the replay differs."""
    protect(file, options.outputs)
    with plain_replay_errors():
        recording = ReplayFile(file)
    if recording.start.hash_seed is not None:
        start_again_with(recording.start.hash_seed)
    program = _load(game, recording)
    app = program.app
    with plain_replay_errors():
        replayer = Replayer(app, recording, options.frames, keeps_going=keeps_going, game=game.name)
    if options.screenshot is not None and not recording.frame_count:
        raise CommandError(f"{file} has no frames, so there is none for --screenshot.")
    set_up(app, options)
    if not recording.is_finished:
        length = counted(recording.frame_count)
        tell(f"{file} was never finished: its run was killed or crashed. It has {length}.")
    if recording.version == 1:
        tell(
            f"{file} is from an earlier version of Covey, so resources, and components with object "
            "fields, are not compared."
        )
    with replayer, ExitStack() as stack:
        if options.profile is not None:
            stack.enter_context(profiling(app, options.profile))
        stack.callback(close_window, app)
        headless = options.headless or not _go_live(app, replayer)
        if headless:
            app.set_runner(replayer.hurry)
        if options.screenshot is not None:
            screenshots.save_at_end(app, options.screenshot)
        app.run()
    if replayer.difference is not None:
        raise CommandError(str(replayer.difference))
    if program.summary is not None and replayer.frames:
        print(program.summary(app.world))
    print(_outcome(replayer))
    if headless:
        print(f"checksum: {app.world.checksum()}")


def _load(game: Path, recording: ReplayFile) -> GameToRun:
    demo = None if game.is_file() else DEMOS.get(str(game))
    if demo is None:
        return GameToRun(load_game(game))
    count = recording.start.count if demo.takes_count else None
    return GameToRun(demo.create_app(count), summary=demo.summary)


def _go_live(app: App, replayer: Replayer) -> bool:
    """Set the runner for a replay that is watched. False if that needs a window, and gets none."""
    if app._runner is run_in_window:
        try:
            open_for_replay(app)
        except WindowError as error:
            tell(f"No window can be opened. {error}\nReplaying headless instead.")
            return False
        app.set_runner(partial(run_shown, replayer))
    elif app._runner is real_time or replayer.recording.start.headless:
        app.set_runner(partial(run_paced, replayer))
    else:
        replayer.follow_own_runner()
    replayer.is_heard = True
    return True


def _outcome(replayer: Replayer) -> str:
    frames, total = replayer.frames, replayer.recording.frame_count
    text = f"Replayed {'' if frames == total else f'{frames:,} of '}{counted(total)}"
    if replayer.last_match == frames:
        return f"{text}, with no difference."
    if replayer.last_match == 0:
        return f"{text}. None has a checksum to compare."
    return f"{text}, with no difference up to the last checksum, in frame {replayer.last_match}."
