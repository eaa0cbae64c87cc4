"""`covey new`: writing a copy of the starter game."""

import io
import json
import shlex
import sys
from importlib import resources
from pathlib import Path

from covey.cli.reporting import CommandError

_COLORS = {
    ".": (0, 0, 0, 0),
    "w": (235, 240, 255, 255),
    "b": (70, 160, 255, 255),
    "o": (255, 140, 50, 255),
    "y": (255, 215, 70, 255),
}
_SHIP = """
    bbb........
    .bbb.......
    ..bww......
    ..wwwww....
    .owwwwwww..
    oowwwbbbwww
    .owwwwwww..
    ..wwwww....
    ..bww......
    .bbb.......
    bbb........
"""
_STAR = """
    ....y....
    ....y....
    ...yyy...
    yyyywyyyy
    .yywwwyy.
    ..yywyy..
    ..yyyyy..
    .yyy.yyy.
    .y.....y.
"""
_README = """\
{title}: collect the stars and dodge the rocks, with the arrow keys or WASD.
Play it with `covey run game.py`.
Test it with `pytest`.
"""


def write_game(folder: Path) -> str:
    """Returns what to tell the user."""
    try:
        if folder.exists() and not _is_vacant(folder):
            raise CommandError(
                f"{folder} is there already, and covey new overwrites nothing. Pick another name."
            )
        files = _files(folder.resolve().name.encode(errors="replace").decode())
        (folder / "assets").mkdir(parents=True)
        for name, data in files.items():
            with (folder / name).open("xb") as file:
                file.write(data)
    except OSError as error:
        raise CommandError(f"Cannot write {folder}: {error.strerror}. Pick another name.") from None
    return (
        f"Wrote {', '.join(files)} in {folder}.\n"
        f"Play it:  covey run {_quoted(folder / 'game.py')}\n"
        f"Test it:  pytest {_quoted(folder / 'test_game.py')}"
    )


def _is_vacant(folder: Path) -> bool:
    """A .git or a .venv may come before the game does."""
    return folder.is_dir() and all(each.name.startswith(".") for each in folder.iterdir())


def _files(title: str) -> dict[str, bytes]:
    starter = resources.files("covey.cli.starter")
    game, test = ((starter / name).read_text("utf-8") for name in ("game.py", "test_game.py"))
    return {
        "game.py": game.replace('"Starter"', json.dumps(title, ensure_ascii=False)).encode(),
        "test_game.py": test.replace("from .game import", "from game import").encode(),
        "README.md": _README.format(title=title).encode(),
        "assets/ship.png": _png(_SHIP),
        "assets/star.png": _png(_STAR),
    }


def _png(drawing: str) -> bytes:
    import PIL.Image

    rows = drawing.split()
    pixels = bytes(part for row in rows for letter in row for part in _COLORS[letter])
    encoded = io.BytesIO()
    PIL.Image.frombytes("RGBA", (len(rows[0]), len(rows)), pixels).save(encoded, "PNG")
    return encoded.getvalue()


def _quoted(path: Path) -> str:
    if sys.platform == "win32":
        return f'"{path}"' if " " in str(path) else str(path)
    return shlex.quote(str(path))
