"""Getting the App out of a user's game file."""

import sys
from pathlib import Path
from types import ModuleType

from covey import App
from covey.cli.reporting import CommandError
from covey.plugin import describe_value
from covey.tooling.launching import refusing_to_run


def load_game(path: Path) -> App:
    return load_module_and_app(path)[1]


def load_module_and_app(path: Path) -> tuple[ModuleType, App]:
    """Run the file as a module. The app is its `app`, or else what its `create_app()` makes."""
    with refusing_to_run():
        module = import_file(path)
        return module, app_in(module, path)


def app_in(module: ModuleType, path: Path) -> App:
    names = vars(module)
    app = names.get("app")
    if isinstance(app, App):
        return app
    if callable(create_app := names.get("create_app")):
        if isinstance(app := create_app(), App):
            return app
        raise CommandError(
            f"create_app() in {path} returned {describe_value(app)}, not an App. "
            "End it with `return app`."
        )
    if "app" in names:
        raise CommandError(
            f"In {path}, app is {describe_value(app)}, not an App. Write `app = App()`."
        )
    raise CommandError(
        f"{path} has no app. Write `app = App()` at its top level, outside any "
        '`if __name__ == "__main__"`, or define a create_app() that returns one.'
    )


def import_file(path: Path) -> ModuleType:
    try:
        source = path.read_bytes()  # compile() deals with a BOM, a coding line and CRLF.
    except OSError as error:
        raise CommandError(
            f"Cannot read {path}: {error.strerror}. Give the path of a game's Python file."
        ) from None
    location = path.resolve()
    module = ModuleType(_module_name(location))
    module.__file__ = str(location)
    # The game sees what it would under `python GAME.py`, apart from its __name__.
    sys.argv = [str(path)]
    sys.path.insert(0, str(location.parent))
    sys.modules[module.__name__] = module
    exec(compile(source, location, "exec", dont_inherit=True), vars(module))
    return module


def _module_name(path: Path) -> str:
    """The file's own name where that is free, so that a sibling can import the running game."""
    name = path.stem
    is_taken = name in sys.modules or name in sys.stdlib_module_names
    return "__game__" if is_taken or "." in name else name
