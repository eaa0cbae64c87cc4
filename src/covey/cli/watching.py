"""`--watch`: reloading a game's code whenever one of its files is saved."""

import time
from collections.abc import Callable
from pathlib import Path

from covey import App
from covey.cli.game_file import app_in, load_module_and_app
from covey.cli.reporting import CommandError, tell
from covey.plugin import RunFrame
from covey.plugin.frames import frame_status
from covey.reloading.refusal import ReloadError
from covey.reloading.reloader import Reloader
from covey.reloading.saved_files import SavedFiles
from covey.tooling.launching import describe, refusing_to_run


def load_and_watch(path: Path) -> App:
    module, app = load_module_and_app(path)
    return watch(app, path.resolve().parent, lambda: app_in(module, path))


def watch(app: App, folder: Path, find_app: Callable[[], App]) -> App:
    reloader = Reloader(app, folder, find_app)
    watcher = SavedFiles(reloader.files)

    def reload_if_saved(run: RunFrame, delta: float, elapsed: float | None) -> None:
        if frame_status(app).has_started and watcher.has_changed():
            watcher.include_neighbours(not _reload(reloader))
            app._last_update = time.perf_counter()  # No game time passes meanwhile.
        run(delta, elapsed)

    return app.wrap_frame(reload_if_saved, while_paused=True)


def _reload(reloader: Reloader) -> bool:
    start = time.perf_counter()
    try:
        with refusing_to_run():
            notes = reloader.reload()
    except (Exception, SystemExit) as error:
        is_plain = isinstance(error, CommandError | ReloadError)
        lines = [f"Error: {error}", *getattr(error, "__notes__", ())]
        tell("\n".join(lines) if is_plain else describe(error))
        tell("The reload has failed, so the old code goes on.")
        return False
    tell(" ".join([f"Reloaded in {time.perf_counter() - start:.2f} s.", *notes]))
    return True
