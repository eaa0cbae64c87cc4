"""The commands and their options."""

from pathlib import Path
from typing import Annotated

import typer

from covey.cli.catalogue import DEMOS, find_demo
from covey.cli.game_file import load_game
from covey.cli.playing import play
from covey.cli.reporting import reporting_mistakes

commands = typer.Typer(
    help="Covey, an entity-component-system game engine.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # Plain help needs no import of rich, and no boxes break up a message.
)

Headless = Annotated[
    bool,
    typer.Option(
        "--headless",
        help="Run frames of 1/60 s without waiting, stop at the first error, and print a checksum.",
    ),
]
Frames = Annotated[int | None, typer.Option(min=0, metavar="N", help="Stop after N frames.")]
# The executor has one thread, which is within every limit, so nothing reads this option.
Threads = Annotated[int | None, typer.Option(min=1, metavar="N", help="Use at most N threads.")]


@commands.command()
def demo(
    name: Annotated[str, typer.Argument(metavar="NAME", help=f"One of: {', '.join(DEMOS)}.")],
    headless: Headless = False,
    frames: Frames = None,
    threads: Threads = None,
    count: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="For boids: the number of birds.")
    ] = None,
) -> None:
    """Run one of the games that come with Covey. With --headless, it ends by itself."""
    with reporting_mistakes():
        chosen = find_demo(name)
        app = chosen.create_app(count)
        if headless and frames is None:
            frames = chosen.headless_frames
        status = play(app, headless=headless, frames=frames, summary=chosen.summary)
    raise typer.Exit(status)


@commands.command()
def run(
    game: Annotated[
        Path,
        typer.Argument(metavar="GAME.py", help="A file with a module-level app or create_app()."),
    ],
    headless: Headless = False,
    frames: Frames = None,
    threads: Threads = None,
) -> None:
    """Run a game until it sends AppExit, whose code becomes the exit status."""
    with reporting_mistakes(game):
        status = play(load_game(game), headless=headless, frames=frames)
    raise typer.Exit(status)


def main() -> None:
    commands(prog_name="covey")
