"""The --screenshot option, and the picture that a run leaves when it cannot have its window."""

import itertools
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from covey import App
from covey.cli.reporting import CommandError, tell, writing
from covey.plugin.frames import frame_status
from covey.tooling.files import check_replaceable

if TYPE_CHECKING:
    from covey.render import Image

_NAME = "covey-screenshot"


def check(app: App, path: Path, frames: int | None) -> None:
    """Refuse now what would otherwise fail after the whole run."""
    if not _draws(app):
        raise CommandError(
            "This app draws nothing, so it has no screenshot. "
            "Add DefaultPlugins() to it, or leave out --screenshot."
        )
    if frames == 0:
        raise CommandError("With --frames 0 there is no frame for --screenshot. Give 1 or more.")
    from covey.tooling.rendering import _FORMATS

    if path.suffix.lower() not in _FORMATS:
        raise CommandError(
            f"Cannot write {path} as an image. Give --screenshot a name that ends in "
            ".png, .webp or .jpg."
        )
    with writing(path, "--screenshot"):
        check_replaceable(path)
    if problem := _gpu_problem():
        raise CommandError(f"No screenshot can be taken. {problem}")


def save_at_end(app: App, path: Path) -> None:
    path = path.absolute()  # The game may change the working directory.

    def save(image: "Image") -> None:
        with writing(path, "--screenshot"):
            image.save(path)

    _with_last_frame(app, save)


def leave_at_end(app: App, already_said: str) -> None:
    """Save the last frame under a new name, or say why there will be none."""
    if not _draws(app):
        return
    if problem := _gpu_problem():
        cause = "" if problem == already_said else f" {problem}"
        tell(f"There will be no screenshot either.{cause}")
        return
    import tempfile

    folders = (Path().absolute(), Path(tempfile.gettempdir()))

    def leave(image: "Image") -> None:
        for folder in folders:
            try:
                path = _save_under_free_name(image, folder)
            except OSError as error:
                tell(f"Cannot write a screenshot in {folder}: {error.strerror}.")
            else:
                tell(f"The last frame is in {path}")
                return

    _with_last_frame(app, leave)


def _save_under_free_name(image: "Image", folder: Path) -> Path:
    path = _claim_name(folder)
    try:
        image.save(path)
    except OSError:
        path.unlink()
        raise
    return path


def _claim_name(folder: Path) -> Path:
    """Make an empty file whose name was free."""
    numbers = itertools.count(2)
    path = folder / f"{_NAME}.png"
    while True:
        try:
            path.touch(exist_ok=False)
        except FileExistsError:
            path = folder / f"{_NAME}-{next(numbers)}.png"
        else:
            return path


def _with_last_frame(app: App, use: Callable[["Image"], None]) -> None:
    """It is taken as the runner ends, since closing the app stops the systems that draw."""
    from covey.render import screenshot

    runner = app._runner

    def run_and_take(app: App) -> None:
        try:
            runner(app)
        except KeyboardInterrupt:
            if frame_status(app).has_started:
                use(screenshot(app))
            raise
        use(screenshot(app))

    app.set_runner(run_and_take)


def _draws(app: App) -> bool:
    if "covey.render" not in sys.modules:
        return False
    from covey.render import RenderWorld

    return app.world.has_resource(RenderWorld)


def _gpu_problem() -> str | None:
    from covey.render import GpuError
    from covey.render.drawing import shared_gpu

    try:
        shared_gpu()
    except GpuError as error:
        return str(error)
    return None
