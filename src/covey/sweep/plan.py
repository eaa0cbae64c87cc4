"""Which runs a sweep has, and their order."""

import json
import math
import operator
from collections.abc import Iterable, Mapping
from typing import Any

from covey.plugin import describe_value
from covey.sweep.results import OWN_COLUMNS, Result, SweepError, plain


class SweepPlan:
    """Runs are numbered as nested loops would reach them, with the seeds innermost."""

    def __init__(self, parameters: Mapping[str, Iterable[Any]], seeds: int | Iterable[int]) -> None:
        self.parameters = {name: _values(name, given) for name, given in parameters.items()}
        self._axes = [*self.parameters.values(), _seeds(seeds)]
        self._places = [{_key(value): at for at, value in enumerate(axis)} for axis in self._axes]
        for name, axis, places in zip([*parameters, "seed"], self._axes, self._places, strict=True):
            if not axis:
                raise SweepError(f"There is no value for {name}, and so no run. Give at least one.")
            if len(places) < len(axis):
                twice = next(each for at, each in enumerate(axis) if places[_key(each)] != at)
                raise SweepError(f"{name}={twice!r} is given twice. Leave one out.")

    def __len__(self) -> int:
        return math.prod(map(len, self._axes))

    def run(self, number: int) -> tuple[dict[str, Any], int]:
        """Its parameters and its seed."""
        values: list[Any] = []
        for axis in reversed(self._axes):
            number, at = divmod(number, len(axis))
            values.insert(0, axis[at])
        return dict(zip(self.parameters, values, strict=False)), values[-1]

    def number_of(self, result: Result) -> int | None:
        number = 0
        values = [*(result.parameters[name] for name in self.parameters), result.seed]
        for value, places in zip(values, self._places, strict=True):
            if (at := places.get(_key(value))) is None:
                return None
            number = number * len(places) + at
        return number


def _key(value: object) -> str:
    return json.dumps(value, sort_keys=True)


def _values(name: str, given: Iterable[Any]) -> list[Any]:
    if name in OWN_COLUMNS:
        advice = "Give it as the sweep's seeds" if name == "seed" else "Rename the parameter"
        raise SweepError(f"The results have a column {name!r} of their own. {advice}.")
    if isinstance(given, str | bytes | Mapping) or not isinstance(given, Iterable):
        raise SweepError(
            f"{name} needs a list of values, not {describe_value(given)}. Write [{given!r}]."
        )
    try:
        values: list[Any] = plain(list(given))
    except (TypeError, ValueError) as error:
        raise SweepError(
            f"In {name}: {error} Pass a name, and let create_app look it up."
        ) from None
    return sorted(values, key=_key) if isinstance(given, set | frozenset) else values


def _seeds(given: Any) -> list[int]:
    try:
        seeds = list(map(operator.index, given if isinstance(given, Iterable) else range(given)))
    except TypeError:
        raise SweepError(
            f"seeds is a count, or whole numbers, not {describe_value(given)}."
        ) from None
    if not all(0 <= seed < 2**63 for seed in seeds):
        raise SweepError("A seed is a whole number from 0 to 2**63 - 1.")
    return seeds
