"""`covey sweep`."""

import json
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from covey.cli.reporting import CommandError, tell
from covey.sweep import SweepError, sweep
from covey.sweep.formats import Csv
from covey.sweep.table import lines_of

_INTERRUPTED = 130
_WORDS = {"True": True, "False": False, "None": None}


def sweep_game(
    game: Path,
    settings: list[str],
    seeds: str,
    out: Path | None,
    scheduler: str | None,
    **rest: Any,
) -> int:
    """Returns the exit status. `rest` goes to `sweep`."""
    parameters, chosen = _parameters(settings), _seeds(seeds)
    try:
        with _connected(scheduler) as client:
            results = sweep(game, parameters, seeds=chosen, out=out, executor=client, **rest)
    except SweepError as error:
        raise CommandError(str(error)) from None
    except KeyboardInterrupt:
        resuming = f"What has finished is in {out}, and the same command does the rest."
        tell(f"Interrupted. {resuming if out else 'With --out, a sweep can be resumed.'}")
        return _INTERRUPTED
    failures = sum(result.error is not None for result in results)
    summary = f"{len(results):,} run{'s' * (len(results) != 1)}, {failures or 'none'} failed."
    if out is None:
        sys.stdout.writelines(lines_of(results, Csv(), None))
        tell(summary)
    else:
        print(f"{out} has {summary}")
    return int(failures > 0)


def _parameters(settings: list[str]) -> dict[str, list[Any]]:
    parameters = {}
    for setting in settings:
        name, _, text = (part.strip() for part in setting.partition("="))
        if not name.isidentifier() or not text:
            raise CommandError(f"Cannot read --set {setting}. Write it as --set speed=1,2,3.")
        if name in parameters:
            raise CommandError(f"--set {name} is given twice. Join its values with commas.")
        try:
            parameters[name] = json.loads(f"[{text}]")
        except ValueError:
            parameters[name] = [_value(each.strip(), setting) for each in text.split(",")]
    return parameters


def _value(text: str, setting: str) -> Any:
    if not text or text[0] in "[{":
        raise CommandError(f"Cannot read --set {setting}. A value is empty, or a list is not JSON.")
    for read in (_WORDS.__getitem__, json.loads, _decimal):
        try:
            return read(text)
        except (KeyError, ValueError):
            pass
    return text


def _decimal(text: str) -> float:
    """For .5 and 2., which JSON does not have."""
    return float(text if "." in text else "")


def _seeds(text: str) -> range:
    match = re.fullmatch(r"(?:(\d+):)?(\d+)", text.strip())
    seeds = range(int(match[1] or 0), int(match[2])) if match else range(0)
    if not seeds:
        raise CommandError(
            f"Cannot read --seeds {text}. Give a count, as 100, or a range, as 100:200."
        )
    return seeds


@contextmanager
def _connected(address: str | None) -> Iterator[Any]:
    if address is None:
        yield None
        return
    try:
        from distributed import Client
    except ImportError:
        raise CommandError("--scheduler needs Dask. Run: pip install 'covey[dask]'") from None
    try:
        client: Any = Client(address, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise CommandError(f"Cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        if not client.nthreads():
            tell(f"The scheduler at {address} has no workers yet. Waiting for one.")
        yield client
