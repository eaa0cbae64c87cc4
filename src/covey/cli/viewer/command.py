"""From the name of a file to a viewer that runs."""

import dataclasses
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from covey import App, AssetError, LateUpdate
from covey.assets import AssetPlugin
from covey.cli.playing import GameToRun, RunOptions, play
from covey.cli.reporting import CommandError
from covey.cli.viewer.captions import Captions
from covey.cli.viewer.file import ViewedFile, split_label
from covey.cli.viewer.maps import MapSubject
from covey.cli.viewer.models import ModelSubject
from covey.cli.viewer.pictures import ImageSubject, SheetSubject, UnknownSubject
from covey.cli.viewer.subject import Subject
from covey.sprite import animate_sprites
from covey.text import TextPlugin
from covey.window import WindowPlugin

KINDS: tuple[type[Subject], ...] = (ImageSubject, MapSubject, ModelSubject, SheetSubject)


def view(name: str, options: RunOptions) -> int:
    """Returns the exit status. Raises CommandError if the file is bad when the viewer ends."""
    with _leaving_asset_errors_to_the_viewer():
        app, subject = create_viewer(name)
        with app:
            _protect_inputs(subject.file, options)
            if problem := subject.problem():
                if options.screenshot is None:
                    raise CommandError(problem)
                options = dataclasses.replace(options, headless=True, frames=1)
            program = GameToRun(app, headless_frames=1, fallback_frames=1, prints_checksum=False)
            try:
                status = play(program, options)
            except CommandError as error:
                raise CommandError(f"{problem}\n{error}".lstrip()) from None
    if problem := subject.problem():
        raise CommandError(problem)
    print(f"{subject.file.name}: {subject.summary()}")
    return status


def create_viewer(name: str) -> tuple[App, Subject]:
    """An app whose file has loaded or failed already, so that its first frame shows it."""
    path, label = split_label(name)
    # With the root as the folder of assets, a file may name any other, such as ../hero.png.
    assets = AssetPlugin(Path(os.path.realpath(path.parent)).anchor)
    app = App().add_plugins(assets, WindowPlugin(f"{path.name} - Covey"), TextPlugin())
    file = ViewedFile(app.world, path, label)
    kinds = [kind for kind in KINDS if kind.takes(path)]
    subject = kinds[0](app, file) if kinds else UnknownSubject(app, file, KINDS)
    file.finish_loading()
    subject.update()
    # After the animation, so that the caption names the frame that is drawn.
    return app.add_systems(LateUpdate, Captions(subject), after=animate_sprites), subject


def _protect_inputs(file: ViewedFile, options: RunOptions) -> None:
    for option, output in options.outputs.items():
        if output is not None and file.has_read(output):
            raise CommandError(
                f"{option} would overwrite {output}, which is being viewed. Give it another path."
            )


@contextmanager
def _leaving_asset_errors_to_the_viewer() -> Iterator[None]:
    """The server would log each of them too, by a path that starts at the root."""

    def is_news(record: logging.LogRecord) -> bool:
        return not any(isinstance(each, AssetError) for each in record.args or ())

    log = logging.getLogger("covey")
    log.addFilter(is_news)
    try:
        yield
    finally:
        log.removeFilter(is_news)
