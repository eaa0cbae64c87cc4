"""`covey edit`."""

import contextlib
import importlib.util
import itertools
import os
import signal
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from covey import App, SceneError
from covey.cli.catalogue import DEMOS, Demo
from covey.cli.game_file import app_in, import_file
from covey.cli.reporting import CommandError, tell, writing
from covey.editor.editor import Editor
from covey.editor.model.game import GameProject
from covey.reloading.refusal import ReloadError
from covey.render import GpuError
from covey.tooling.launching import describe, refusing_to_run
from covey.tooling.rendering import _FORMATS
from covey.window import WindowError

_SIZE = 1440, 860
_HEADLESS_FRAMES = 10


class _Described(GameProject):
    def describe(self, error: BaseException) -> str:
        if isinstance(error, CommandError | ReloadError):
            return "\n".join([str(error), *getattr(error, "__notes__", ())])
        return describe(error)


class _GameFile(_Described):
    def __init__(self, path: Path) -> None:
        super().__init__(path.name, path.resolve().parent)
        self._path = path.absolute()

    def import_code(self) -> None:
        with refusing_to_run():
            self.types = (import_file(self._path),)
        sys.path[:] = dict.fromkeys(sys.path)

    def find_app(self) -> App:
        with refusing_to_run():
            return app_in(self.types[0], self._path)


class _DemoGame(_Described):
    def __init__(self, demo: Demo) -> None:
        folder = demo.source if demo.source.is_dir() else demo.source.parent
        super().__init__(demo.name, folder, is_installed=True)
        self._demo = demo

    def import_code(self) -> None:
        self.types = (self._demo.module(),)

    def find_app(self) -> App:
        return self._demo.create_app(None)


def game_at(path: Path) -> GameProject:
    demo = None if path.is_file() else DEMOS.get(str(path))
    return _GameFile(path) if demo is None else _DemoGame(demo)


def edit(
    game: Path, scene: Path | None, headless: bool, frames: int | None, screenshot: Path | None
) -> None:
    if importlib.util.find_spec("imgui_bundle") is None:
        raise CommandError('The editor is not installed. Run: pip install "covey[editor]"')
    from covey.editor.display import Display
    from covey.editor.workbench import Workbench

    if screenshot is not None and (screenshot.suffix.lower() not in _FORMATS or frames == 0):
        raise CommandError(
            "--screenshot needs a frame, and a name that ends in .png, .webp or .jpg."
        )
    try:
        display = Display(*_SIZE)
        editor = Editor(game_at(game), scene, headless=headless, autosaves=True)
    except (GpuError, SceneError) as error:
        raise CommandError(str(error)) from None
    try:
        if headless:
            editor.recoveries.clear()  # Nobody is there to answer an offer.
        else:
            display.open_window(editor.world)
    except WindowError as error:
        editor.close()
        raise CommandError(f"No window can be opened. {error}") from None
    workbench = Workbench(editor, display)
    frames = _HEADLESS_FRAMES if headless and frames is None else frames
    try:
        with _interrupted_by_signals():
            for _ in itertools.count() if frames is None else range(frames):
                workbench.frame()
                if workbench.dialogs.has_quit:
                    break
        if screenshot is not None:
            with writing(screenshot, "--screenshot"):
                workbench.screenshot().save(screenshot)
    finally:
        try:
            if editor.draft.is_changed and not workbench.dialogs.has_quit:
                _keep_unsaved_work(editor)
        finally:
            workbench.close()
    if headless and editor.journal.errors:
        raise CommandError("The game has failed, as is shown above.")


@contextlib.contextmanager
def _interrupted_by_signals() -> Iterator[None]:
    """A closed terminal, or a shutdown, is as Ctrl-C. One that is ignored stays so."""
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    numbers = [each for each in numbers if signal.getsignal(each) is signal.SIG_DFL]
    for each in numbers:
        signal.signal(each, signal.default_int_handler)
    try:
        yield
    finally:
        for each in numbers:
            signal.signal(each, signal.SIG_DFL)


def _keep_unsaved_work(editor: Editor) -> None:
    """After Ctrl-C or a fault, write the recovery file, or else a copy wherever there is room."""
    editor.autosave.flush(editor.draft)
    if not editor.autosave.problem:
        tell("Your unsaved changes are kept. The editor offers them when it next opens this game.")
        return
    try:
        _save_copy(editor)
    except (SceneError, OSError) as error:
        tell(f"Your latest unsaved changes could not be written anywhere. {error}")


def _save_copy(editor: Editor) -> None:
    draft, folder = editor.draft, editor.draft.path.parent

    def save_in(folder: Path) -> None:
        names = (folder / f"unsaved-{number}.{draft.path.name}" for number in itertools.count(1))
        draft.save(free := next(each for each in names if not os.path.lexists(each)))
        editor.autosave.discard(draft)
        tell(f"Your unsaved changes are in {free}")

    if not editor.is_protected and os.path.isdir(folder):
        with contextlib.suppress(SceneError):  # It may be read-only, or full.
            return save_in(folder)
    return save_in(Path(tempfile.mkdtemp(prefix="covey-")))
