"""The commands and their options. Each imports what only it needs, so that all start quickly."""

import enum
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

from covey import App
from covey.cli.catalogue import DEMOS, find_demo
from covey.cli.playing import GameToRun, RunOptions, play
from covey.cli.recording import prepare
from covey.cli.reporting import CommandError, reporting_mistakes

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
        help="Open no window, run frames of 1/60 s without waiting, and stop at the first error.",
    ),
]
Frames = Annotated[int | None, typer.Option(min=0, metavar="N", help="Stop after N frames.")]
Screenshot = Annotated[
    Path | None, typer.Option(metavar="OUT.png", help="Save the last frame as an image.")
]
Threads = Annotated[
    int | None,
    typer.Option(
        min=1, max=1024, metavar="N", help="Run systems on N threads, whatever the app asks for."
    ),
]
Profile = Annotated[
    Path | None,
    typer.Option(metavar="OUT.json", help="Write a Chrome trace, and print where the time went."),
]
Record = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Write a recording, for `covey replay`.")
]
ChecksumEvery = Annotated[
    int | None,
    typer.Option(
        min=1,
        metavar="N",
        help="With --record: the frames between checksums. By default 1, unless the world is big.",
    ),
]
Watch = Annotated[
    bool, typer.Option("--watch", help="Take up each saved edit of the code, and keep the world.")
]
Remote = Annotated[
    bool,
    typer.Option("--remote", help="Print a URL at which programs can read and change the game."),
]
RemotePort = Annotated[
    int | None,
    typer.Option(
        min=0, max=65535, metavar="PORT", help="As --remote, on this port. 0 is any that is free."
    ),
]
RemoteNoToken = Annotated[
    bool,
    typer.Option(
        "--remote-no-token",
        help="As --remote, with no token, for Bevy's clients. Any local program can connect.",
    ),
]
Game = Annotated[
    Path, typer.Argument(metavar="GAME.py", help="A file with a module-level app or create_app().")
]


class GraphFormat(enum.StrEnum):
    TEXT = "text"
    MERMAID = "mermaid"
    DOT = "dot"


@commands.command()
def demo(
    name: Annotated[str, typer.Argument(metavar="NAME", help=f"One of: {', '.join(DEMOS)}.")],
    headless: Headless = False,
    frames: Frames = None,
    screenshot: Screenshot = None,
    threads: Threads = None,
    profile: Profile = None,
    record: Record = None,
    checksum_every: ChecksumEvery = None,
    watch: Watch = False,
    remote: Remote = False,
    remote_port: RemotePort = None,
    remote_no_token: RemoteNoToken = False,
    count: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="For boids: the number of birds.")
    ] = None,
) -> None:
    """Run one of the games that come with Covey. With --headless, it ends by itself."""
    with reporting_mistakes():
        chosen = find_demo(name)
        options = RunOptions(headless, frames, screenshot, threads, profile)
        _check_watch(watch, record)
        request = prepare(record, checksum_every, name, options.outputs, count)
        app = chosen.create_app(count)
        if watch:
            from covey.cli import watching

            watching.watch(app, chosen.source, lambda: chosen.create_app(count))
        _serve(app, remote, remote_port, remote_no_token)
        program = GameToRun(app, chosen.headless_frames, chosen.fallback_frames, chosen.summary)
        status = play(program, options, request)
    raise typer.Exit(status)


@commands.command()
def run(
    game: Game,
    headless: Headless = False,
    frames: Frames = None,
    screenshot: Screenshot = None,
    threads: Threads = None,
    profile: Profile = None,
    record: Record = None,
    checksum_every: ChecksumEvery = None,
    watch: Watch = False,
    remote: Remote = False,
    remote_port: RemotePort = None,
    remote_no_token: RemoteNoToken = False,
) -> None:
    """Run your game. The code of its AppExit becomes the exit status."""
    from covey.cli.game_file import load_game

    with reporting_mistakes(game):
        options = RunOptions(headless, frames, screenshot, threads, profile)
        _check_watch(watch, record)
        request = prepare(record, checksum_every, game.name, options.outputs)
        if watch:
            from covey.cli.watching import load_and_watch
        app = load_and_watch(game) if watch else load_game(game)
        _serve(app, remote, remote_port, remote_no_token)
        status = play(GameToRun(app), options, request)
    raise typer.Exit(status)


def _serve(app: App, remote: bool, port: int | None, no_token: bool) -> None:
    if remote or port is not None or no_token:
        from covey.cli.serving import serve

        serve(app, port, no_token)


def _check_watch(watch: bool, record: Path | None) -> None:
    if watch and record is not None:
        raise CommandError(
            "A recording cannot hold edits of the code. Leave out --watch or --record."
        )


@commands.command()
def replay(
    game: Annotated[
        Path, typer.Argument(metavar="GAME.py", help="The game's file, or the name of a demo.")
    ],
    file: Annotated[Path, typer.Argument(metavar="FILE", help="What --record wrote.")],
    headless: Annotated[
        bool, typer.Option("--headless", help="Open no window, play no sound, and do not wait.")
    ] = False,
    frames: Frames = None,
    screenshot: Screenshot = None,
    threads: Threads = None,
    profile: Profile = None,
    keep_going: Annotated[
        bool, typer.Option("--keep-going", help="Play on after a difference.")
    ] = False,
) -> None:
    """Play a recording again, and name the first frame that differs."""
    from covey.cli import replaying

    with reporting_mistakes(game):
        options = RunOptions(headless, frames, screenshot, threads, profile)
        replaying.replay(game, file, options, keeps_going=keep_going)


@commands.command()
def view(
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="An image, map, model, or SHEET.json[#TAG].")
    ],
    headless: Headless = False,
    frames: Frames = None,
    screenshot: Screenshot = None,
    threads: Threads = None,
    profile: Profile = None,
) -> None:
    """Show an image, a sprite sheet, a map or a model. It follows changes to the file."""
    from covey.cli.viewer.command import view

    with reporting_mistakes():
        status = view(file, RunOptions(headless, frames, screenshot, threads, profile))
    raise typer.Exit(status)


@commands.command()
def edit(
    game: Annotated[
        Path, typer.Argument(metavar="GAME.py", help="The game's file, or the name of a demo.")
    ],
    scene: Annotated[
        Path | None,
        typer.Argument(metavar="SCENE.json", help="By default, the one that the game begins in."),
    ] = None,
    headless: Annotated[
        bool, typer.Option("--headless", help="Open no window, and stop after a few frames.")
    ] = False,
    frames: Frames = None,
    screenshot: Screenshot = None,
) -> None:
    """Edit one of a game's scenes, and play it. This needs the extra `editor`."""
    from covey.cli import editing

    with reporting_mistakes(game):
        editing.edit(game, scene, headless, frames, screenshot)


@commands.command()
def new(
    name: Annotated[Path, typer.Argument(metavar="NAME", help="The folder to make.")],
) -> None:
    """Write a small game, with a test, to start from."""
    from covey.cli.new_game import write_game

    with reporting_mistakes():
        print(write_game(name))


@commands.command()
def check(
    game: Annotated[
        Path, typer.Argument(metavar="GAME.py", help="The game's file, or the name of a demo.")
    ],
    frames: Annotated[int, typer.Option(min=1, metavar="N", help="Run for N frames.")] = 600,
    json: Annotated[bool, typer.Option("--json", help="Print the findings as JSON.")] = False,
) -> None:
    """Run a game briefly, headless, and report what looks wrong. A warning gives status 1."""
    from covey.cli.checking import check_game

    with reporting_mistakes(game):
        report = check_game(game, frames)
    print(report.as_json() if json else report.as_text())
    raise typer.Exit(int(report.has_failed))


@commands.command()
def sweep(
    game: Annotated[
        Path, typer.Argument(metavar="GAME.py", help="A file with create_app() and measure(world).")
    ],
    seeds: Annotated[
        str, typer.Option(metavar="N", help="Use the seeds from 0 to N - 1, or a range: 100:200.")
    ] = "1",
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=A,B", help="Values for a parameter of create_app."),
    ] = None,
    frames: Annotated[
        int | None,
        typer.Option(min=0, metavar="N", help="End a run after N frames, or at AppExit."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A .csv or .jsonl file, to write or resume.")
    ] = None,
    workers: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Processes. By default, one per core.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
    timeout: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="Stop a run that takes longer.")
    ] = None,
    threads: Annotated[
        int, typer.Option(min=1, max=1024, metavar="N", help="Threads for each run.")
    ] = 1,
    include: Annotated[
        list[Path] | None,
        typer.Option(metavar="PATH", help="Data that the game reads, but its code does not name."),
    ] = None,
) -> None:
    """Run a game headless over seeds and parameters. A run that fails gives status 1."""
    from covey.cli.sweeping import sweep_game

    with reporting_mistakes(game):
        status = sweep_game(
            game,
            settings or [],
            seeds,
            out,
            scheduler,
            frames=frames,
            workers=workers,
            timeout=timeout,
            threads=threads,
            include=include or (),
        )
    raise typer.Exit(status)


@commands.command()
def graph(
    game: Game,
    format: Annotated[
        GraphFormat, typer.Option(help="Text, or the source of a diagram.")
    ] = GraphFormat.TEXT,
) -> None:
    """Print each schedule's order and the reasons for it. The game is not run."""
    from covey.cli.diagrams import as_dot, as_mermaid
    from covey.cli.game_file import load_game
    from covey.cli.listing import as_text
    from covey.cli.outline import outlines_of

    writers = {GraphFormat.TEXT: as_text, GraphFormat.MERMAID: as_mermaid, GraphFormat.DOT: as_dot}
    with reporting_mistakes(game):
        with redirect_stdout(sys.stderr):  # What the game prints would spoil a piped diagram.
            app = load_game(game)
        text = writers[format](list(outlines_of(app)))
    print(text)


@commands.command()
def schema(game: Game) -> None:
    """Print the JSON Schema of the game's scenes. A text editor can check them with it."""
    import json

    from covey.cli.game_file import load_module_and_app
    from covey.scene import json_schema

    with reporting_mistakes(game):
        with redirect_stdout(sys.stderr):
            module, app = load_module_and_app(game)
        text = json.dumps(json_schema(app.world, types=[module]), indent=2)
    print(text)


def main() -> None:
    commands(prog_name="covey")
