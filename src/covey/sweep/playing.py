"""One run of a game, and the checks that come before the first."""

import importlib
import inspect
import os
import random
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from covey import App, Headless, Random
from covey.plugin import describe_value, did_you_mean
from covey.plugin.frames import FRAME_SECONDS
from covey.sweep.importing import Importer
from covey.sweep.job import Job, Reference
from covey.sweep.results import OWN_COLUMNS, Result, SweepError, plain
from covey.tooling.launching import describe, refusing_to_run
from covey.tooling.schedules import POLICIES

_FITTING = {"int": (int,), "float": (int, float), "bool": (bool,), "str": (str,)}


class GameRunner:
    def __init__(self, job: Job, roots: list[str]) -> None:
        self._job, self._roots = job, roots
        self._importer = Importer(job, roots)

    def check(self) -> str | None:
        """Why no run could work, if there is a reason."""
        try:
            with self._importer.afresh(), refusing_to_run():
                create, measure = self._load()
                _check_parameters(create, self._job.parameters)
                _check_measure(measure)
        except SweepError as error:
            return str(error)
        except BaseException as error:
            return f"The game cannot be loaded.\n{self._describe(error)}"
        return None

    def play(self, parameters: dict[str, Any], seed: int) -> Result:
        random.seed(seed)
        np.random.seed([seed % 2**32, seed >> 32] if seed >> 32 else seed)
        frames = 0
        with self._importer.afresh():
            try:
                with refusing_to_run():
                    create, measure = self._load()
                    app = self._create(create, parameters, seed)
                with app:
                    while app.exit_code is None and frames != self._job.frames:
                        app.update(FRAME_SECONDS)
                        frames += 1
                    exit_code = app.exit_code
                    measurements = _measurements(measure(app.world), parameters)
                checksum = app.world.checksum()
            except BaseException as error:
                return Result(parameters, seed, frames, error=self._describe(error))
        return Result(parameters, seed, frames, exit_code, checksum, measurements)

    def _load(self) -> tuple[Callable[..., Any], Callable[..., Any]]:
        create, measure = _find(self._job.game), _find(self._job.measure)
        if not callable(create):
            app = _find(Reference(self._job.game.module, "app"))
            if not isinstance(app, App):
                raise SweepError(
                    f"The game has no {self._job.game.name}() and no app at its top level. Define "
                    'one, outside any `if __name__ == "__main__"`.'
                )
            if self._job.parameters:
                raise SweepError(
                    "The game has a module-level app, which takes no parameters. Make it in "
                    f"`def create_app({', '.join(self._job.parameters)})`."
                )
            create = lambda: app  # noqa: E731
        if not callable(measure):
            raise SweepError(
                f"The game has no {self._job.measure.name}(world) at its top level. Define one "
                "that returns a number or a dict, such as the score."
            )
        return create, measure

    def _create(self, create: Callable[..., Any], parameters: dict[str, Any], seed: int) -> App:
        seeding = {"seed": seed} if "seed" in inspect.signature(create).parameters else {}
        app = create(**plain(parameters), **seeding)  # A copy, since it may change a list.
        if not isinstance(app, App):
            raise SweepError(
                f"{self._job.game.name}() returned {describe_value(app)}, not an App. "
                "End it with `return app`."
            )
        app._set_threads(self._job.threads)
        app.insert_resource(Headless())
        app._schedules.on_failure = POLICIES["raise"]
        # One that has this seed stays, so that numbers it has given already do not come again.
        if not (app.world.has_resource(Random) and app.world.resource(Random).seed == seed):
            app.insert_resource(Random(seed))
        return app

    def _describe(self, error: BaseException) -> str:
        """Paths are relative to the game, so that the text is the same on every machine."""
        text = str(error) if isinstance(error, SweepError) else describe(error)
        for root in sorted(self._roots, key=len, reverse=True):
            text = text.replace(root + os.sep, "")
        return text


def _find(reference: Reference) -> Any:
    return getattr(importlib.import_module(reference.module), reference.name, None)


def _check_parameters(create: Callable[..., Any], given: dict[str, list[Any]]) -> None:
    every = inspect.signature(create).parameters.values()
    named = {p.name: p for p in every if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)}
    function = f"{getattr(create, '__name__', 'create_app')}()"
    for name, values in given.items():
        if name in named:
            kind = getattr(named[name].annotation, "__name__", str(named[name].annotation))
            for value in values if kind in _FITTING else ():
                if type(value) not in _FITTING[kind] and value is not named[name].default:
                    raise SweepError(
                        f"{function} takes {name}: {kind}, not {describe_value(value)}."
                    )
        elif not any(each.kind is each.VAR_KEYWORD for each in every):
            raise SweepError(
                f"{function} has no parameter {name!r}.{did_you_mean(name, named)} "
                f"It takes {', '.join(named) or 'none'}."
            )
    for name, parameter in named.items():
        if parameter.default is parameter.empty and name not in (*given, "seed"):
            raise SweepError(f"{function} needs {name}. Give the sweep its values, or a default.")


def _check_measure(measure: Callable[..., Any]) -> None:
    try:
        inspect.signature(measure).bind(None)
    except TypeError:
        raise SweepError("measure takes the world alone. Write `def measure(world)`.") from None


def _measurements(value: object, parameters: dict[str, Any]) -> dict[str, Any]:
    if value is None:
        raise SweepError("measure() returned None. Return a number or a dict.")
    try:
        named = plain(dict(value) if isinstance(value, Mapping) else {"value": value})
    except (TypeError, ValueError) as error:
        raise SweepError(f"In what measure() returned: {error}") from None
    for name in named:
        if name in OWN_COLUMNS or name in parameters:
            raise SweepError(f"The results have a column {name!r} already. Rename it in measure().")
        if not name.isprintable() or not name or name != name.strip():
            raise SweepError(f"{name!r} cannot be the name of a column. Rename it in measure().")
    return {name: named[name] for name in sorted(named) if named[name] is not None}
